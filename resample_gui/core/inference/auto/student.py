"""The general rule: Student's t on a small-sample standard error, widened by a resampled interval."""

from dataclasses import replace
from math import isfinite, sqrt

import numpy as np

from resample_gui.core.estimators.base import Combined, Estimator, Within
from resample_gui.core.estimators.contrast import Contrast, SignedSum
from resample_gui.core.estimators.moments import Moment
from resample_gui.core.estimators.spearman import Spearman
from resample_gui.core.inference.auto.links import BELOW_ONE, FISHER, IDENTITY, LOG, SQUARE, Link
from resample_gui.core.inference.auto.rules import (
    BootstrapT,
    ByFormula,
    IntervalRule,
    NoInterval,
    WithBca,
    WithStudentized,
    t_ends,
)
from resample_gui.core.inference.auto.spreads import Dependence, Linearised, by_influence, by_jackknife
from resample_gui.core.theory.closed_form import Ends, bonett_variance
from resample_gui.core.theory.first_order import Spread

# With this many rows, groups or degrees of freedom, BCa keeps its level.
PLENTY = 1_000
# How many t half-widths the studentized bootstrap may reach. Its pivot is exact for means. Otherwise it is linearised,
# and is allowed in full only from this many degrees of freedom, below which t is wide enough by itself.
_MOST_FOR_MEANS, _MOST_FOR_VARIANCES, _MOST_OTHERWISE, _FREEDOM_FOR_MOST = 3.0, 3.0, 1.4, 12
# Past this AR(1) coefficient, a series is taken to drift or wander.
_WANDERING = 0.9
_SOURCES = {
    "Student's t": "Student's t interval",
    "Welch's t": "Welch's t interval",
    "jackknife t": "the jackknife's t interval{}",
    "delta-method t": "a t interval by the delta method",
    "HC2 t": "Bell and McCaffrey's t interval from HC2 standard errors",
    "cluster-robust t": "Bell and McCaffrey's cluster-robust t interval{} (CR2)",
    "cosine t": "a t interval{} from the equal-weighted cosine variance, rescaled under an AR(1)",
}
NO_VARIATION = "the values do not vary, which does not make the estimate certain. More rows are needed"
_FAILS = "it has no value in too many resamples, or without some row or group. More rows are needed"


def by_t(estimate: float, found: Linearised, link: Link, dependence: Dependence, name: str) -> ByFormula:
    """`name` is a key of `_SOURCES`."""
    name, caution = "cosine t" if dependence.in_time else name, ""
    if found.memory > _WANDERING:
        caution = "The series drifts or wanders, so the interval for {} is wide, and may still be too narrow."
    return ByFormula(
        name,
        _SOURCES[name].format(link.phrase),
        lambda level: t_ends(estimate, found.spread, link, level),
        lambda level: NO_VARIATION if found.spread.se == 0 else _FAILS,
        caution,
        found.spread.freedom,
    )


def is_mean(estimator: Estimator) -> bool:
    return isinstance(estimator, Moment) and estimator.name == "mean"


def _is_correlation(estimator: Estimator) -> bool:
    return isinstance(estimator, Spearman) or (isinstance(estimator, Moment) and estimator.name == "cor")


def _is_spread(estimator: Estimator) -> bool:
    return isinstance(estimator, Moment) and estimator.name in ("sd", "var")


def is_positive_ratio(estimator: Estimator) -> bool:
    if not (isinstance(estimator, Contrast) and estimator.comparison == "ratio" and estimator.original[0] > 0):
        return False
    return all(
        _is_spread(centre) or (isinstance(centre, Moment) and is_mean(centre) and centre.columns[0].min() >= 0)
        for centre in estimator.centres
    )


def _link(estimator: Estimator) -> Link:
    if _is_correlation(estimator):
        return FISHER
    if estimator.bound is not None and estimator.original[0] != estimator.bound:
        return BELOW_ONE if estimator.bound else LOG
    return LOG if is_positive_ratio(estimator) or (_is_spread(estimator) and estimator.original[0] > 0) else IDENTITY


def _t_name(estimator: Estimator, dependence: Dependence) -> str:
    """For the means of independent rows, the jackknife's t interval is one that has a name of its own."""
    if dependence.groups is not None:
        return "cluster-robust t"
    if dependence.strata is None and is_mean(estimator):
        return "Student's t"
    two_means = isinstance(estimator, Contrast) and estimator.comparison == "difference"
    if dependence.strata is None and two_means and all(map(is_mean, getattr(estimator, "centres", ()))):
        return "Welch's t"
    return "jackknife t"


def _with_fewest_freedom(estimator: Estimator, found: Linearised) -> Linearised:
    """Where a formula's columns have gaps, its error may all come from the one with fewest rows."""
    if not isinstance(estimator, Combined) or isinstance(estimator, Contrast | SignedSum):
        return found
    fewest = [part.part.rows - 1 for part in estimator.parts if isinstance(part, Within)]
    return replace(found, spread=Spread(found.spread.se, min([found.spread.freedom, *fewest])))


def general_rules(estimator: Estimator, dependence: Dependence) -> list[IntervalRule]:
    if _is_correlation(estimator) and abs(estimator.original[0]) > 1 - 1e-12:
        return [_for_perfect_correlation(estimator, dependence)]
    if _is_spread(estimator) and dependence.independent and dependence.strata is None:
        assert isinstance(estimator, Moment)
        return [_for_spread(estimator, dependence)]
    if _is_cohens_d(estimator) and dependence.independent:
        # In small samples the jackknife overstates the error of a ratio to an SD.
        found = by_influence(estimator, dependence)
        return [WithBca(by_t(float(estimator.original[0]), found, IDENTITY, dependence, "delta-method t"))]
    link, name = _link(estimator), _t_name(estimator, dependence)
    rules: list[IntervalRule] = []
    for estimate, found in zip(estimator.original.tolist(), by_jackknife(estimator, dependence, link)):
        found = _with_fewest_freedom(estimator, found)
        guard = by_t(estimate, found, link, dependence, name)
        # Only a function can be sensitive to order, and nothing is known of whether one is smooth.
        if (estimator.jumps or estimator.ordered) and not dependence.in_time and found.spread.freedom >= 1:
            rules.append(WithBca(BootstrapT(found.spread.freedom, NO_VARIATION if found.spread.se == 0 else _FAILS)))
        elif found.influence is None or not found.spread.se > 0 or link is FISHER:
            rules.append(WithBca(guard, guard.caution))
        else:
            exact = name != "jackknife t" or is_mean(estimator)
            most = _MOST_FOR_MEANS if exact else _most_correction(_MOST_OTHERWISE, found.spread)
            rules.append(WithStudentized(guard, found.spread, link, most, found.influence))
    return rules


def _most_correction(most: float, spread: Spread) -> float:
    return round(1 + (most - 1) * min(spread.freedom / _FREEDOM_FOR_MOST, 1), 1)


def _is_cohens_d(estimator: Estimator) -> bool:
    return isinstance(estimator, Contrast) and estimator.comparison == "cohens_d"


def _for_spread(estimator: Moment, dependence: Dependence) -> IntervalRule:
    """Bonett's interval holds for normal data, and studentizing the variance follows a long tail."""
    if not estimator.original[0] > 0:
        return NoInterval(NO_VARIATION)
    link = SQUARE if estimator.name == "sd" else IDENTITY

    def ends(level: float) -> Ends:
        low, high = bonett_variance(estimator.columns[0], level)
        return float(link.back(low)), float(link.back(high))

    guard = ByFormula(
        "Bonett's interval",
        "Bonett's interval, widened for skew",
        ends,
        lambda level: "there are too few rows. Add some",
    )
    (found,) = by_jackknife(estimator, dependence, link)
    if not found.spread.se > 0:
        return guard
    return WithStudentized(
        guard, found.spread, link, _most_correction(_MOST_FOR_VARIANCES, found.spread), found.influence, upper_only=True
    )


def _for_perfect_correlation(estimator: Estimator, dependence: Dependence) -> IntervalRule:
    """A few ranks often agree perfectly. Half a swap of two neighbours then stands for the distance from 1."""
    rows, sign = estimator.rows, float(np.sign(estimator.original[0]))
    if not isinstance(estimator, Spearman) or not dependence.independent or rows < 4:
        return NoInterval("the rows lie exactly on a line, so nothing shows how much it varies. More rows are needed")
    nearest = 1 - 6 / (rows * (rows**2 - 1))
    spread = Spread(sqrt((1 + nearest**2 / 2) / (rows - 3)), np.inf)

    def ends(level: float) -> Ends:
        weakest = t_ends(nearest, spread, FISHER, level)[0]
        return (weakest, 1.0) if sign > 0 and isfinite(weakest) else (-1.0, -weakest)

    return ByFormula("Fisher's z", "Bonett and Wright's interval on Fisher's z", ends, lambda level: _FAILS)
