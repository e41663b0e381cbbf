"""Warnings about a prediction problem and its result. They stay quiet on clean data."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from pydantic import ValidationError

from resample_gui.core.design import Design, associations, cross_table
from resample_gui.core.models.base import Candidate, Model, Remark
from resample_gui.core.plans import Plan
from resample_gui.core.problems import Fix, InputError, Problem, counted, listed, note, quoted, warning
from resample_gui.core.scores import Scores
from resample_gui.core.splits import KFold, Splits
from resample_gui.core.table import Column, Table
from resample_gui.core.tallies import LEAST_PROBABILITY, RULED_OUT

_SAMPLE = 2_000
_ID_WORDS = {
    "id",
    "subject",
    "patient",
    "participant",
    "person",
    "animal",
    "mouse",
    "household",
    "customer",
    "user",
    "cluster",
}

_REMARKS = {
    "undetermined": "In some or all training sets, {quoted} was constant, had too few values, or followed from the "
    "other predictors. What they left undetermined adds nothing to the prediction.",
    "unseen level": "Some training sets never saw {listed}. Rows with such a level are predicted at that predictor's "
    "training average. Merge rare levels, or leave the predictor out.",
    "unseen class": "Some training sets had no row of the class {quoted}, so it got probability 0 there. Merge or "
    "filter out rare classes.",
    "separated": "In some training sets the predictors separate the classes perfectly ({listed}), so logistic "
    "regression has no best fit and some probabilities are pushed to 0 or 1. The error rate still holds; for "
    "probabilities use LDA, a lower degree or fewer predictors.",
    "pooled": "The class {quoted} has too few rows, or a predictor that does not vary within it, so it was given "
    "the spread of all classes together.",
}


def about_fits(remarks: Iterable[Remark]) -> Iterator[Problem]:
    remarks = sorted(remarks, key=lambda remark: (len(remark.subject), remark.subject))
    for kind, text in _REMARKS.items():
        if subjects := [remark.subject for remark in remarks if remark.kind == kind]:
            yield warning(text.format(quoted=quoted(subjects), listed=listed(subjects)))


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
    for name in _give_away(sample) if design.rows >= 20 else ():
        others = [other for other in predictors if other != name]
        yield warning(
            f'"{name}" alone gives "{response.name}" away almost exactly. If it is made from the response, or known '
            "only afterwards, the error is far too low.",
            Fix(f'Remove "{name}"', {"method": {"predictors": others}}) if others else None,
        )


def _give_away(design: Design) -> list[str]:
    strengths = associations(design)
    exact = strengths > 0.999
    if design.classes and np.bincount(design.y).min() >= 5:
        # A class made by cutting a number into ranges: in that number's order, each class is one run.
        for position in np.flatnonzero(strengths[: len(design.names)] > 0.2).tolist():
            order = np.argsort(design.numbers[position])
            changes = np.flatnonzero(np.diff(design.y[order]))
            exact[position] |= len(changes) < design.classes and np.diff(design.numbers[position][order])[changes].all()
        for position, factor in enumerate(design.factors, len(design.names)):
            exact[position] = (np.count_nonzero(cross_table(factor.values, design.y), axis=1) <= 1).all()
    return [name for name, flagged in zip(design.predictors, exact) if flagged]


def about_repeated_ids(table: Table, used: Iterable[str]) -> Iterator[Problem]:
    """A column named like an ID whose values repeat."""
    for column in table.columns:
        if _named_like_id(column.name) and column.name not in used and _repeats(column):
            yield warning(
                f'Each "{column.name}" appears in {len(column.values) / column.distinct:.2g} rows on average. If those '
                "rows belong together, treating them as independent makes the result look better than it is.",
                Fix(f'Group by "{column.name}"', {"method": {"group_by": column.name}}),
            )
            return


def _named_like_id(name: str) -> bool:
    spaced = "".join(
        f" {letter}" if letter.isupper() and before.islower() else letter for before, letter in zip(f" {name}", name)
    )
    words = "".join(letter if letter.isalnum() else " " for letter in spaced).casefold().split()
    while len(words) > 1 and words[-1] in ("no", "nr", "number", "code", "name"):
        words.pop()
    return bool(words) and (words[-1] in _ID_WORDS or words[-1].removesuffix("id") in _ID_WORDS)


def _repeats(column: Column) -> bool:
    return column.kind != "date" and 4 <= column.distinct <= (len(column.values) - column.missing) / 1.2


def about_scores(scores: Scores) -> Iterator[Problem]:
    metric, contest = scores.metric, scores.evaluation.contest
    if np.isnan(scores.estimates).any():
        cause = "the held-out responses do not vary" if metric.suits == "number" else "the held-out rows lack a class"
        names = [each.name for each, value in zip(contest.candidates, scores.estimates) if np.isnan(value)]
        yield warning(
            f"The {metric.label} of {quoted(names)} has no value: {cause}, or the errors overflow. "
            "Use another metric or fewer folds."
        )
    elif failed := max(scores.failed):
        yield warning(
            f"The {metric.label} had no value in {counted(failed, 'repeat')}, which tested too few rows or classes "
            "and were left out."
        )
    if np.isnan(scores.se).any():
        yield note(
            f"The {metric.label} has no standard error here: that needs a finite value "
            "on each of several rows or folds."
        )
    if metric.name == "log_loss" and scores.tested[RULED_OUT].any():
        yield warning(
            f"Some rows were given no chance of their true class. That would make the log loss infinite, so it counts "
            f"as a chance of {LEAST_PROBABILITY:g}. The Brier score needs no such limit.",
            Fix("Use the Brier score", {"method": {"metric": "brier"}}),
        )


def about_winner(scores: Scores, winner: int, what: str) -> Iterator[Problem]:
    metric = scores.metric
    margin = np.nan_to_num(scores.se[winner])
    # Always guessing one class is perfect on these two, so no model can beat it.
    comparable = metric.name not in ("sensitivity", "specificity")
    if comparable and metric.sign * (scores.estimates[winner] - scores.chance) >= -margin:
        yield warning(
            f"{what} is no better than ignoring the predictors, within one standard error: its {metric.label} is "
            f"{scores.estimates[winner]:.3g}, against {scores.chance + 0.0:.3g} by chance."
        )


def about_edge(scores: Scores, models: Sequence[Model]) -> Iterator[Problem]:
    """The best value is the last of its sweep, and the curve was still clearly improving there."""
    if (best := scores.best) is None:
        return
    candidates = scores.evaluation.contest.candidates
    winner = candidates[best]
    family = sorted(
        (i for i, each in enumerate(candidates) if each.family == winner.family), key=lambda i: candidates[i].value
    )
    if len(family) < 3 or best not in (family[0], family[-1]):
        return
    neighbour = family[1] if best == family[0] else family[-2]
    gain = abs(scores.estimates[best] - scores.estimates[neighbour])
    if gain <= max(0.01 * abs(scores.estimates[best]), 0.25 * np.nan_to_num(scores.se[best])):
        return
    axis = winner.axis or ""
    if more := [
        value for value in _beyond(winner, best == family[-1]) if _allowed(winner, value, scores.evaluation.plan)
    ]:
        widened = [
            dict(model) | ({axis: sorted({*getattr(model, axis), *more})} if model == winner.sweep else {})
            for model in models
        ]
        title = type(winner.sweep).model_fields[axis].title
        yield warning(
            f'The best value of "{title}", {winner.value:g}, is at the edge of the sweep, so a better one '
            "may lie beyond it.",
            Fix("Widen the sweep", {"method": {"models": widened}}),
        )


def _allowed(candidate: Candidate, value: float, plan: Plan) -> bool:
    """Whether the model's bounds and the data allow the sweep one more value."""
    model, axis = candidate.sweep, candidate.axis or ""
    try:
        model.model_validate(dict(model) | {axis: (*getattr(model, axis), value)}).check(plan.design, plan.training)
    except (ValidationError, InputError):
        return False
    return True


def _beyond(candidate: Candidate, upward: bool) -> list[float]:
    value = candidate.value
    if isinstance(value, float):
        return [float(f"{value * step ** (1 if upward else -1):.3g}") for step in (3, 10)] if value else []
    further = (value + 1, value + 2) if value < 12 else (value * 3 // 2, value * 2)
    return [each for each in (further if upward else (value // 2, value - 1)) if each >= 1]
