"""Warnings about a response and its predictors."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from resample_gui.core.arrays import Floats, Ints
from resample_gui.core.data.units import cross_table
from resample_gui.core.design.association import associations
from resample_gui.core.design.design import Design
from resample_gui.core.prediction.splits.base import Splits
from resample_gui.core.prediction.splits.usual import KFold
from resample_gui.core.problems import Fix, Problem, counted, note, warning

_SAMPLE = 2_000
_FEWEST_ROWS, _FEWEST_IN_CLASS = 20, 5
_EXACT = 0.999
# Below these, an honest strong marker often makes no mistake. A category or 0/1 column that is right 95% of the time
# does so in under 5% of samples of 60 rows, and a number 3 SD apart in as few of those with 700 pairs of rows.
_ROWS_FOR_CATEGORY, _PAIRS_FOR_NUMBER = 60, 700
# Classes that only touch were cut from one range, if curves of their means and SDs would overlap by this many rows.
_EXPECTED_OVERLAP = 3.0


def about_design(design: Design, splits: Splits, predictors: tuple[str, ...]) -> Iterator[Problem]:
    response = design.response
    if design.classes and isinstance(splits, KFold) and splits.folds < design.rows:
        sizes = np.bincount(design.y)
        if (fewest := int(sizes.min())) < splits.folds:
            fix = Fix(f"Use {fewest} folds", {"method": {"splits": splits.model_dump() | {"folds": fewest}}})
            yield warning(
                f'The class "{response.levels[int(sizes.argmin())]}" has {counted(fewest, "row")}, fewer than the '
                f"{splits.folds} folds, so some folds cannot test it.",
                fix if fewest > 1 else None,
            )
    sample = design.sample(_SAMPLE)
    if sample.y.min() == sample.y.max():
        if design.y.min() == design.y.max():
            yield warning(f'"{response.name}" is the same in every row, so there is nothing to predict.')
        return
    for name, beyond_luck in _perfect_predictors(sample) if design.rows >= _FEWEST_ROWS else ():
        others = [other for other in predictors if other != name]
        fix_for_it = Fix(f'Remove "{name}"', {"method": {"predictors": others}}) if others else None
        if beyond_luck:
            yield warning(
                f'"{name}" alone gives "{response.name}" away almost exactly. If it is made from the response, or '
                "known only afterwards, the error is far too low.",
                fix_for_it,
            )
        else:
            yield note(
                f'"{name}" alone sorts these rows into their classes without a mistake. With so few rows a strong '
                "predictor can, but so would one made from the response.",
                fix_for_it,
            )


def _perfect_predictors(design: Design) -> Iterator[tuple[str, bool]]:
    """Each that alone determines the response, and whether there are too many rows for that to be luck."""
    strengths = associations(design)
    if not design.classes:
        yield from ((name, True) for name, strength in zip(design.predictors, strengths) if strength > _EXACT)
        return
    enough_of_each = np.bincount(design.y).min() >= _FEWEST_IN_CLASS
    for position in np.flatnonzero(strengths[: len(design.names)] > 0.2).tolist():
        x = design.numbers[position]
        if strengths[position] > _EXACT:
            yield design.names[position], design.rows >= _ROWS_FOR_CATEGORY
        elif enough_of_each and (runs := _one_run_each(x, design.y, design.classes)):
            yield design.names[position], _were_cut(runs)
    for position, factor in enumerate(design.factors, len(design.names)):
        determines = (np.count_nonzero(cross_table(factor.values, design.y), axis=1) <= 1).all()
        if determines if enough_of_each else strengths[position] > _EXACT:
            yield factor.name, design.rows - len(factor.levels) + 2 >= _ROWS_FOR_CATEGORY


def _one_run_each(x: Floats, y: Ints, classes: int) -> list[Floats]:
    """Each class's values, in order, if no two classes overlap or share a value."""
    order = np.argsort(x)
    changes = np.flatnonzero(np.diff(y[order]))
    return np.split(x[order], changes + 1) if len(changes) < classes and np.diff(x[order])[changes].all() else []


def _were_cut(runs: list[Floats]) -> bool:
    """Whether the classes seem to have been made by cutting this number into ranges."""
    from scipy.special import ndtr

    pairs, overlap = 0, 0.0
    for lower, upper in pairwise(runs):
        pairs += len(lower) * len(upper)
        cut = (lower[-1] + upper[0]) / 2
        overlap += sum(len(run) * ndtr(-abs(run.mean() - cut) / run.std()) for run in (lower, upper))
    return pairs >= _PAIRS_FOR_NUMBER or overlap >= _EXPECTED_OVERLAP
