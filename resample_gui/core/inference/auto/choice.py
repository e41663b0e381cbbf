"""Picks the automatic interval's rule for each value of a sample's statistics."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from resample_gui.core.arrays import Ints
from resample_gui.core.estimators.base import Estimator
from resample_gui.core.estimators.concordance import Concordance
from resample_gui.core.estimators.contrast import Contrast
from resample_gui.core.estimators.curve import CurveParameters
from resample_gui.core.estimators.moments import Moment
from resample_gui.core.estimators.parts import statistics_in, with_positions
from resample_gui.core.estimators.paths import Paths
from resample_gui.core.estimators.pivots import Pivots
from resample_gui.core.estimators.ranks import QuantileEstimator
from resample_gui.core.estimators.regression import LinearCoefficients, LogisticCoefficients
from resample_gui.core.inference.auto import counted
from resample_gui.core.inference.auto.curves import for_curves
from resample_gui.core.inference.auto.regression import for_linear, for_logistic, for_paths
from resample_gui.core.inference.auto.rules import ByFormula, IntervalRule, NoInterval, Plentiful, without_replicates
from resample_gui.core.inference.auto.spreads import Dependence, sides_of
from resample_gui.core.inference.auto.student import PLENTY, general_rules, is_mean, is_positive_ratio
from resample_gui.core.inference.sample import Sample
from resample_gui.core.running.stopping import checkpoint
from resample_gui.core.statistics.contrasts import Family
from resample_gui.core.theory.closed_form import paired_proportions, student
from resample_gui.core.theory.series import FEWEST_ROWS


@dataclass(frozen=True, eq=False)
class IntervalChoice:
    """A rule for each of the sample's names, and the pivots that those which studentize need from each resample."""

    rules: list[IntervalRule]
    pivots: dict[int, Pivots]
    dependence: Dependence


def choose(sample: Sample, dependence: Dependence) -> IntervalChoice:
    rules: list[IntervalRule] = []
    pivots = {}
    for estimator, positions, own, held_together in _apart(sample, dependence):
        checkpoint()
        bca_suits = not held_together and _drawn_in_own_strata(sample, estimator, positions, own)
        for rule in rules_for(estimator, own, bca_suits):
            if rule.influence is not None and not held_together:
                pivots[len(rules)] = Pivots(rule.influence, sides_of(estimator), positions, sample.table.rows)
            rules.append(without_replicates(rule) if held_together else rule)
    return IntervalChoice(rules, pivots, dependence)


def _apart(sample: Sample, dependence: Dependence) -> Iterator[tuple[Estimator, Ints, Dependence, bool]]:
    """Each estimator with the positions of its own rows, how those depend, and whether it is one of a family."""
    for estimator, positions in statistics_in(sample.estimator):
        if not isinstance(estimator, Family):
            own = dependence if len(positions) == sample.table.rows else dependence.take(positions)
            yield estimator, positions, own, False
            continue
        for member, rows in map(with_positions, estimator.parts):
            # One row stands for each whole group.
            own = replace(dependence, groups=None).take(positions[rows])
            yield member, positions[rows], own, len(estimator.parts) > 1


def _drawn_in_own_strata(sample: Sample, estimator: Estimator, positions: Ints, dependence: Dependence) -> bool:
    """Another statistic's groups are strata too, and the replicates then leave out the variation between them."""
    if len(sample.units.edges) == 2 or len(sample.estimator.names) == 1:
        return True
    units = positions if sample.units.of_row is None else sample.units.of_row[positions]
    strata = np.count_nonzero(np.bincount(np.searchsorted(sample.units.edges, units, "right")))
    return bool(strata < len(dependence.units(estimator).edges))


def rules_for(estimator: Estimator, dependence: Dependence, bca_suits: bool) -> list[IntervalRule]:
    """`bca_suits` says that the replicates show all of the estimator's variation."""
    bca_suits = bca_suits and not dependence.in_time
    if isinstance(estimator, LinearCoefficients):
        return for_linear(estimator, dependence, bca_suits)
    if isinstance(estimator, LogisticCoefficients):
        return for_logistic(estimator, dependence, bca_suits)
    if isinstance(estimator, Paths):
        return for_paths(estimator, dependence, bca_suits)
    if isinstance(estimator, CurveParameters):
        return for_curves(estimator, dependence)
    count = len(estimator.original)
    if reason := _too_few(estimator, dependence):
        return [NoInterval(reason)] * count
    if not (bca_suits and _plentiful(estimator, dependence)):
        return _for_few(estimator, dependence)
    otherwise = cache(lambda: _for_few(estimator, dependence))
    return [Plentiful(lambda at=at: otherwise()[at]) for at in range(count)]  # type: ignore[misc]


def _too_few(estimator: Estimator, dependence: Dependence) -> str:
    """Why the rows cannot show any variation, if they cannot."""
    if dependence.in_time and estimator.rows < FEWEST_ROWS:
        return f"a series needs at least {FEWEST_ROWS} rows to show its memory. Use a longer one"
    first, unit = sides_of(estimator), "row" if dependence.groups is None else "group"
    labels = np.arange(estimator.rows) if dependence.groups is None else dependence.groups
    samples = estimator.samples if first is None else first
    for side in [labels] if samples is None else [labels[samples == each] for each in range(int(samples.max()) + 1)]:
        if side.min() == side.max():
            whose = "it" if samples is None else "one side of the comparison"
            return f"{whose} has only one {unit}, so nothing shows how much {unit}s vary. At least two are needed"
    if dependence.strata is not None and np.diff(dependence.units(estimator).edges).min() < 2:
        return f"a stratum has only one {unit}, so nothing shows how much it varies. Merge strata, or remove them"
    return ""


def _plentiful(estimator: Estimator, dependence: Dependence) -> bool:
    """Whether every part of the estimate rests on plenty of rows, or of groups of no great size."""
    if dependence.groups is not None:
        first = sides_of(estimator)
        for side in [slice(None)] if first is None else [first, ~first]:
            sizes = np.bincount(dependence.groups[side]).astype(float)
            if sizes.sum() ** 2 < PLENTY * (sizes @ sizes):
                return False
    return _telling_rows(estimator) >= PLENTY


def _telling_rows(estimator: Estimator) -> float:
    """The rows behind its weakest part. For a count, that is twice those on the rarer side."""
    if isinstance(estimator, QuantileEstimator):
        return 2 * min(estimator.q, 1 - estimator.q) * estimator.rows
    x = estimator.positive if isinstance(estimator, Concordance) else counted.indicators_of(estimator)
    if x is not None:
        return 2 * min(float(x.sum()), len(x) - float(x.sum()))
    return min([estimator.rows, *map(_telling_rows, getattr(estimator, "parts", ()))])


def _for_few(estimator: Estimator, dependence: Dependence) -> list[IntervalRule]:
    too_few = "there are too few rows or groups to show how much it varies. More are needed"
    if (x := counted.indicators_of(estimator)) is not None:
        return [counted.for_proportion(estimator, x, dependence, too_few)]
    if isinstance(estimator, Concordance):
        return [counted.for_auc(estimator, dependence, too_few)]
    if isinstance(estimator, QuantileEstimator):
        return [counted.for_quantile(estimator, dependence, too_few)]
    if isinstance(estimator, Moment) and estimator.paired_indicators and dependence.independent:
        differences = estimator.columns[0]
        description = "Bonett and Price's interval for paired proportions"
        return [ByFormula("Bonett–Price", description, lambda at: paired_proportions(differences, at), lambda _: "")]
    comparing = isinstance(estimator, Contrast) and _for_comparison(estimator, dependence, too_few)
    return [comparing] if comparing else general_rules(estimator, dependence)


def _for_comparison(contrast: Contrast, dependence: Dependence, too_few: str) -> IntervalRule | None:
    """Where it is best made from each side's own interval."""
    if contrast.comparison == "cohens_d":
        return None
    sides = [x for centre in contrast.centres if (x := counted.indicators_of(centre)) is not None]
    if len(sides) == 2:
        return counted.for_two_proportions(contrast, sides, dependence, too_few)
    if not dependence.independent:
        return None
    if len(quantiles := [centre for centre in contrast.centres if isinstance(centre, QuantileEstimator)]) == 2:
        return counted.for_two_quantiles(contrast, quantiles, dependence)
    means = [centre.columns[0] for centre in contrast.centres if isinstance(centre, Moment) and is_mean(centre)]
    if len(means) < 2 or contrast.comparison != "ratio" or is_positive_ratio(contrast):
        return None
    return counted.from_each_side(
        contrast,
        "Fieller",
        "Fieller's interval, from each group's t interval",
        lambda side, level: student(means[side], level),
        lambda level: counted.NEAR_ZERO,
    )
