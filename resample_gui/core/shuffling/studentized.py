"""Test statistics that are divided by their own standard error, with rows or whole groups as the units.

Shuffling is exact only if the shuffled units are alike in every way. A studentized statistic also keeps its level when
they differ in spread (Janssen, 1997; Chung and Romano, 2013; DiCiccio and Romano, 2017).
"""

from dataclasses import dataclass, replace

import numpy as np

from resample_gui.core.arrays import Array, Floats, Mask
from resample_gui.core.data.rows import Rows
from resample_gui.core.data.units import Units, group_centres, groups_own
from resample_gui.core.estimators.moments import from_sums
from resample_gui.core.estimators.ranks import QuantileEstimator
from resample_gui.core.linalg.scaling import rounding_of, standardised, typical
from resample_gui.core.linalg.totals import totals
from resample_gui.core.shuffling.arrangements import Arrangements, SignFlips
from resample_gui.core.shuffling.null import Null

# The normal score of the smallest p-value that a float can hold. It stands for a difference with no spread at all.
LARGEST_SCORE = 38.0
_TIED = 1e-10
EFFICIENCY_OF_ORDER_STATISTICS = 1 / 3


def normal_score(difference: Floats, variances: Floats, freedoms: Floats) -> Floats:
    """The normal score with the same p-value as Welch's t.

    The difference is a sum of independent parts, whose `variances` and their degrees of freedom lie along the first
    axis.
    """
    from scipy.special import ndtri, stdtr

    total = variances.sum(axis=0)
    shares = np.nan_to_num(variances / total, nan=1 / len(variances))
    freedom = 1 / (np.square(shares) / freedoms).sum(axis=0)
    t = np.where(difference == 0, 0, difference / np.sqrt(total))
    return np.sign(t) * np.minimum(-ndtri(stdtr(freedom, -np.abs(t))), LARGEST_SCORE)


def _welch_score(difference: Floats, variances: list[Floats], sizes: list[int], efficiency: float = 1) -> Floats:
    """`variances` are those of single rows, and have `efficiency` times the degrees of freedom of a sample's own."""
    if min(sizes) == 1:
        # A single row shows no spread, so it is taken to have the other side's, or any if that is single too.
        variances = [variances[int(sizes[0] == 1)] if max(sizes) > 1 else np.ones_like(difference)] * 2
    rows = np.array(sizes)[:, None]
    return normal_score(difference, np.array(variances) / rows, np.maximum(efficiency * rows - 1, 1))


def median_reach(rows: int) -> float:
    """A median's standard error comes from the quantiles this far to each side of it (McKean and Schrader, 1984)."""
    return min(0.98 / float(np.sqrt(rows)), 0.5)


@dataclass(frozen=True, eq=False)
class _TwoMeans:
    powers: Floats
    sizes: list[int]

    def __call__(self, labels: Array) -> Floats:
        # Both sides are added up alike, so that an arrangement and its mirror image tie exactly.
        sums = [totals(side, self.powers).T for side in (labels, 1 - labels)]
        means = [each[0] / size for each, size in zip(sums, self.sizes)]
        variances = [from_sums("var", np.array(size), each) for each, size in zip(sums, self.sizes)]
        return _welch_score(means[0] - means[1], variances, self.sizes)


class _TwoMedians:
    def __init__(self, x: Floats, sizes: list[int]) -> None:
        self.sizes, self.median = sizes, QuantileEstimator(x, 0.5)
        self.reaches = [median_reach(size) for size in sizes]
        self.around = [(QuantileEstimator(x, 0.5 - reach), QuantileEstimator(x, 0.5 + reach)) for reach in self.reaches]

    def __call__(self, labels: Array) -> Floats:
        sides = (labels, 1 - labels)
        first, second = (self.median.values(side)[:, 0] for side in sides)
        variances = [
            np.square((high.values(side) - low.values(side))[:, 0] / (4 * reach))
            for side, (low, high), reach in zip(sides, self.around, self.reaches)
        ]
        return _welch_score(first - second, variances, self.sizes, EFFICIENCY_OF_ORDER_STATISTICS)


def of_two_samples(x: Floats, first: Mask, medians: bool, description: str) -> Null:
    labels, sizes = first.astype(np.uint8), [int(first.sum()), int((~first).sum())]
    centred = x - typical(x)
    size = np.abs(centred).max() or 1.0
    scaled = centred / size
    statistic = _TwoMedians(scaled, sizes) if medians else _TwoMeans(np.array([scaled, scaled**2]), sizes)
    rounding = np.nan_to_num(10 * np.sqrt(len(x)) * rounding_of(x) / size / scaled.std(), posinf=0)
    return Null(
        Arrangements(labels, Units.of(len(x)), description),
        statistic,
        labels,
        float(rounding),
        _TIED,
        f"Welch's t{' of the medians' if medians else ''}, as a normal score",
    )


@dataclass(frozen=True, eq=False)
class _SignedSum:
    terms: Floats

    def __call__(self, kept: Array) -> Floats:
        return totals(kept, self.terms[None])[:, 0] - totals(1 - kept, self.terms[None])[:, 0]


def of_signs(terms: Floats, rounding: float, description: str, test: str) -> Null:
    """Independent terms that are each as likely to be negative as positive. `rounding` is that of one of them."""
    largest = np.abs(terms).max() or 1.0
    size = largest * float(np.linalg.norm(terms / largest)) or 1.0
    kept = np.ones(len(terms), np.uint8)
    arrangements = SignFlips(kept, Units.of(len(terms)), description)
    return Null(arrangements, _SignedSum(terms / size), kept, len(kept) * rounding / size, _TIED, test)


@dataclass(frozen=True, eq=False)
class _Correlation:
    """Σxy / √Σx²y², of centred columns."""

    x: Floats
    y: Floats

    def __call__(self, orders: Array) -> Floats:
        products = self.y.take(orders)
        products *= self.x
        return products.sum(axis=1) / np.sqrt(np.vecdot(products, products) + 1e-300)


def of_two_columns(x: Floats, y: Floats, description: str) -> Null:
    (x, x_rounding), (y, y_rounding) = standardised(x), standardised(y)
    order = np.arange(len(x), dtype=np.int32)
    arrangements = Arrangements(order, Units.of(len(x)), description)
    rounding = float(np.nan_to_num(10 * np.sqrt(len(x)) * (x_rounding + y_rounding)))
    return Null(arrangements, _Correlation(x, y), order, rounding, _TIED, "Studentized correlation")


def _of_products(x: Floats, y: Floats, rows: Rows) -> Null:
    """Each group's share of the covariance, with a random sign: the wild cluster bootstrap's test."""
    assert rows.groups is not None
    (x, x_rounding), (y, y_rounding) = standardised(x), standardised(y)
    terms = np.bincount(rows.groups.values, x * y).astype(float)
    description = f'giving a random sign to the share of each group of "{rows.groups.name}"'
    rounding = (x_rounding + y_rounding) * len(x) / len(terms)
    return of_signs(terms, float(np.nan_to_num(rounding)), description, "Studentized sum over groups")


def of_grouped_samples(x: Floats, first: Mask, medians: bool, by: str, rows: Rows) -> Null:
    assert rows.groups is not None
    groups, name, count = rows.groups.values, rows.groups.name, len(rows.groups.levels)
    centres, centre = "medians" if medians else "means", typical(x)
    if (arms := groups_own(first, groups)) is not None:
        own = centre + group_centres(x - centre, groups, count, medians)
        null = of_two_samples(own, arms, False, f'shuffling the labels in "{by}" among whole groups of "{name}"')
        difference = float(own[arms].mean() - own[~arms].mean())
        return replace(null, adjusted=(f'Between the {centres} of each "{name}", the difference', difference))
    in_first, in_second = (group_centres(x[side] - centre, groups[side], count, medians) for side in (first, ~first))
    differences = (in_first - in_second)[np.isfinite(in_first - in_second)]
    if 2 * len(differences) < count:
        return _of_products(first.astype(float), np.sign(x - np.median(x)) if medians else x, rows)
    which = "each group" if len(differences) == count else f"each of the {len(differences):,} groups with both labels"
    description = f'giving a random sign to the difference within {which} of "{name}"'
    null = of_signs(differences, 2 * rounding_of(x), description, "Studentized mean difference")
    return replace(null, adjusted=(f'Within each "{name}", the mean difference', float(differences.mean())))


def of_grouped_columns(x: Floats, y: Floats, moved: str, rows: Rows) -> Null:
    assert rows.groups is not None
    groups, name, count = rows.groups.values, rows.groups.name, len(rows.groups.levels)
    if groups_own(x, groups) is None and groups_own(y, groups) is None:
        return _of_products(x, y, rows)
    x, y = (typical(each) + group_centres(each - typical(each), groups, count) for each in (x, y))
    null = of_two_columns(x, y, f'shuffling "{moved}" among whole groups of "{name}"')
    correlation = float(np.mean(standardised(x)[0] * standardised(y)[0]))
    return replace(null, adjusted=(f'Between the means of each "{name}", the correlation', correlation))
