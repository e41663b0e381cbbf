"""Rules for proportions and quantiles, which both rest on counting rows, and for comparing two of them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import ceil, floor, isfinite

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.estimators.base import Estimator
from resample_gui.core.estimators.concordance import Concordance
from resample_gui.core.estimators.contrast import Contrast
from resample_gui.core.estimators.moments import Moment
from resample_gui.core.estimators.ranks import QuantileEstimator
from resample_gui.core.inference.auto.rules import ByFormula, IntervalRule, NoInterval
from resample_gui.core.inference.auto.spreads import Dependence, by_jackknife
from resample_gui.core.theory.closed_form import (
    NO_ENDS,
    Ends,
    difference_from_ends,
    newcombe_auc,
    normal_quantile,
    quantile_ranks,
    ratio_from_ends,
    rows_for_quantile,
    t_quantile,
    wider,
    wilson,
)
from resample_gui.core.theory.first_order import Spread

_EFFECTIVE = ", on the effective number of rows (Korn and Graubard, 1998)"
NEAR_ZERO = "the denominator may well be 0, so the ratio has no bounds. Use the difference"


@dataclass(frozen=True)
class Worth:
    """How much a dependent row is worth: `design_effect` rows count as one, and that is known to `freedom`."""

    design_effect: float = 1.0
    freedom: float = np.inf

    def effective(self, rows: int, level: float) -> float:
        return rows / self.design_effect * (normal_quantile(level) / t_quantile(level, self.freedom)) ** 2


def indicators_of(estimator: Estimator) -> Floats | None:
    """The 0s and 1s, if it is a mean of nothing else."""
    if not isinstance(estimator, Moment) or estimator.name != "mean" or estimator.paired_indicators:
        return None
    x = estimator.columns[0]
    return x if x[0] in (0, 1) and ((x == 0) | (x == 1)).all() else None


def _worth(proportions: Estimator, sides: list[Floats], dependence: Dependence) -> Worth | None:
    """From the variance of a proportion, or of a difference of two, over what independent rows would give."""
    if dependence.independent:
        return Worth()
    spread: Spread = by_jackknife(proportions, dependence)[0].spread
    if not isfinite(spread.se):
        return None
    if (independent := sum(x.var(ddof=1) / len(x) for x in sides)) > 0:
        return Worth(max(spread.se**2 / independent, 1), spread.freedom)
    # Rows that are all alike do not show how far a group's rows go together, so each group counts as one.
    return Worth() if dependence.groups is None else Worth(len(dependence.groups) / (dependence.groups.max() + 1))


def for_proportion(estimator: Estimator, x: Floats, dependence: Dependence, too_few: str) -> IntervalRule:
    if (worth := _worth(estimator, [x], dependence)) is None:
        return NoInterval(too_few)
    return ByFormula(
        "Wilson",
        f"Wilson's score interval{'' if dependence.independent else _EFFECTIVE}",
        lambda level: wilson(float(x.mean()), worth.effective(len(x), level), level),
        lambda level: too_few,
    )


def for_auc(auc: Concordance, dependence: Dependence, too_few: str) -> IntervalRule:
    """Dependent rows are worth as much less as the jackknife's variance is larger for them."""
    worth = Worth()
    if not dependence.independent:
        as_independent = replace(dependence, groups=None, in_time=False)
        spread, plain = (by_jackknife(auc, each)[0].spread for each in (dependence, as_independent))
        if not isfinite(spread.se):
            return NoInterval(too_few)
        worth = Worth(float(np.fmax((spread.se / plain.se) ** 2, 1)) if plain.se > 0 else 1.0, spread.freedom)
    sizes = np.bincount(auc.positive)[::-1].tolist()
    return ByFormula(
        "Newcombe",
        f"Newcombe's score interval{'' if dependence.independent else _EFFECTIVE}",
        lambda level: newcombe_auc(
            float(auc.original[0]), worth.effective(sizes[0], level), worth.effective(sizes[1], level), level
        ),
        lambda level: too_few,
    )


def for_two_proportions(contrast: Contrast, sides: list[Floats], dependence: Dependence, too_few: str) -> IntervalRule:
    if (worth := _worth(Contrast("difference", contrast.first, contrast.centres), sides, dependence)) is None:
        return NoInterval(too_few)
    name, source = ("Newcombe", "Newcombe's") if contrast.comparison == "difference" else ("MOVER", "Donner and Zou's")
    return from_each_side(
        contrast,
        name,
        f"{source} combination of each group's Wilson interval{'' if dependence.independent else _EFFECTIVE}",
        lambda side, level: wilson(float(sides[side].mean()), worth.effective(len(sides[side]), level), level),
        lambda level: NEAR_ZERO,
    )


def from_each_side(
    contrast: Contrast,
    name: str,
    description: str,
    ends_of: Callable[[int, float], Ends],
    lacking: Callable[[float], str],
) -> IntervalRule:
    combine = difference_from_ends if contrast.comparison == "difference" else ratio_from_ends
    first, second = (float(centre.original[0]) for centre in contrast.centres)
    return ByFormula(
        name, description, lambda level: combine(first, ends_of(0, level), second, ends_of(1, level)), lacking
    )


def _quantile_ends(quantile: QuantileEstimator, worth: Worth, level: float) -> Ends:
    x, rows = quantile.sorted, worth.effective(quantile.rows, level)
    ranks = quantile_ranks(quantile.q, rows, level)
    if not isfinite(ranks[1] - ranks[0]):
        if quantile.q != 0.5 or x[0] == x[-1]:
            return NO_ENDS
        # Even the range of five rows misses a median 6% of the time. Student's t makes up for that.
        return _beyond_range(x, worth, level)
    low, high = (np.clip(rank * (len(x) + 1) / (rows + 1) - 1, 0, len(x) - 1) for rank in ranks)
    if (x[1:] == x[:-1]).any():
        # A value between two tied ones cannot be the quantile, so interpolating would only lose coverage.
        return float(x[floor(low)]), float(x[ceil(high)])
    return float(np.interp(low, np.arange(len(x)), x)), float(np.interp(high, np.arange(len(x)), x))


def _beyond_range(x: Floats, worth: Worth, level: float) -> Ends:
    reach = t_quantile(level, min(worth.freedom, len(x) - 1)) * x.std(ddof=1) * np.sqrt(worth.design_effect / len(x))
    return wider((x[0], x[-1]), (x.mean() - reach, x.mean() + reach))


def _about_reach(quantile: QuantileEstimator, dependence: Dependence, level: float) -> str:
    if quantile.q in (0, 1):
        return "new rows can always lie beyond the most extreme one. Use a quantile nearer the middle"
    if quantile.sorted[0] == quantile.sorted[-1]:
        return "the values do not vary, which does not make the estimate certain. More rows are needed"
    needed = f"at least {rows_for_quantile(quantile.q, level):,} independent rows"
    held = f"there are {quantile.rows:,}" if dependence.independent else f"these {quantile.rows:,} are worth fewer"
    return f"it takes {needed} to be sure of one beyond that quantile, but {held}. Use a quantile nearer the middle"


def _order_statistics(quantiles: list[QuantileEstimator]) -> tuple[str, str]:
    """The name and the description of one quantile's interval."""
    name, description = "order statistics", "Hutson's interval between order statistics"
    if all(each.rows >= (needed := rows_for_quantile(0.5, 0.95)) for each in quantiles):
        return name, description
    return f"{name} with Student's t", f"{description} (below {needed} rows, the wider of the range and Student's t)"


def for_quantile(quantile: QuantileEstimator, dependence: Dependence, too_few: str) -> IntervalRule:
    """With dependent rows this is Woodruff's (1952) interval: that of the share below, read off the data."""
    x = quantile.sorted[quantile.ranks]
    below = 1.0 * (x <= quantile.original[0] if quantile.original[0] < x.max() else x < x.max())
    if (worth := _worth(Moment("mean", below), [below], dependence)) is None:
        return NoInterval(too_few)
    name, description = _order_statistics([quantile])
    return ByFormula(
        name,
        f"{description}{'' if dependence.independent else _EFFECTIVE}",
        lambda level: _quantile_ends(quantile, worth, level),
        lambda level: _about_reach(quantile, dependence, level),
    )


def for_two_quantiles(contrast: Contrast, quantiles: list[QuantileEstimator], dependence: Dependence) -> IntervalRule:
    """Of independent rows."""

    def lacking(level: float) -> str:
        short = [each for each in quantiles if np.isnan(_quantile_ends(each, Worth(), level)[0])]
        return _about_reach(short[0], dependence, level) if short else NEAR_ZERO

    name, description = _order_statistics(quantiles)
    return from_each_side(
        contrast,
        name,
        f"Zou and Donner's combination, over the two groups, of {description}",
        lambda side, level: _quantile_ends(quantiles[side], Worth(), level),
        lacking,
    )
