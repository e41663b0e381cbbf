"""Intervals that have a formula. Each takes a level such as 0.95, and gives its two ends."""

from math import exp, log, nan, sqrt
from statistics import NormalDist

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.theory.first_order import Spread

Ends = tuple[float, float]
NO_ENDS: Ends = (nan, nan)
# A level that rounds to 0 still has a quantile to divide by.
_LEAST_REACH = 1e-12
# For each unit of squared skewness. This keeps the level for exponential data in simulations.
_KURTOSIS_OF_SKEW = 5


def normal_quantile(level: float) -> float:
    """How many standard errors a normal interval reaches to each side."""
    return max(-NormalDist().inv_cdf((1 - level) / 2), _LEAST_REACH)


def t_quantile(level: float, freedom: float) -> float:
    from scipy.special import stdtrit

    return float(np.maximum(-stdtrit(freedom, (1 - level) / 2), _LEAST_REACH))


def wider(first: Ends, second: Ends) -> Ends:
    """At each end, whichever reaches further. An end that is NaN is passed over."""
    return float(np.fmin(first[0], second[0])), float(np.fmax(first[1], second[1]))


def student(x: Floats, level: float) -> Ends:
    reach = t_quantile(level, len(x) - 1) * float(x.std(ddof=1)) / sqrt(len(x))
    return float(x.mean()) - reach, float(x.mean()) + reach


def wilson(share: float, rows: float, level: float) -> Ends:
    """Wilson's (1927) score interval. `rows` may be an effective number, which need not be whole.

    Within three events of 0 or 1, the nearer end is the Poisson bound where that reaches further, which fills the
    dips in coverage there (Brown, Cai and DasGupta, 2001, section 4.1.1).
    """
    from scipy.special import gammaincinv

    def low_end(share: float) -> float:
        if share <= 0:
            return 0.0
        z_squared = normal_quantile(level) ** 2 / rows
        reach = sqrt(z_squared * share * (1 - share) + z_squared**2 / 4)
        end = share**2 / (share + z_squared / 2 + reach)
        if share * rows < 3.5:
            return min(end, float(gammaincinv(share * rows, 1 - level)) / rows)
        return end

    share = min(max(share, 0.0), 1.0)
    return low_end(share), 1 - low_end(1 - share)


def paired_proportions(differences: Floats, level: float) -> Ends:
    """Bonett and Price (2012): Wald's interval once a pair is added to each kind that disagrees."""
    rows = len(differences) + 2
    up, down = ((np.count_nonzero(differences == sign) + 1) / rows for sign in (1, -1))
    reach = normal_quantile(level) * sqrt((up + down - (up - down) ** 2) / rows)
    return max(up - down - reach, -1), min(up - down + reach, 1)


def difference_from_ends(first: float, first_ends: Ends, second: float, second_ends: Ends) -> Ends:
    """From the intervals of two independent estimates (Newcombe, 1998; Zou and Donner, 2008)."""
    below = np.hypot(first - first_ends[0], second_ends[1] - second)
    above = np.hypot(first_ends[1] - first, second - second_ends[0])
    return float(first - second - below), float(first - second + above)


def ratio_from_ends(first: float, first_ends: Ends, second: float, second_ends: Ends) -> Ends:
    """The ratios r for which the interval of first − r × second holds 0 (Donner and Zou, 2012), as in Fieller's.

    There is none unless the second's interval excludes 0.
    """
    if not second_ends[0] * second_ends[1] > 0:
        return NO_ENDS
    if second < 0:
        return ratio_from_ends(-first, _negated(first_ends), -second, _negated(second_ends))
    if first < 0:
        return _negated(ratio_from_ends(-first, _negated(first_ends), second, second_ends))
    # Each end is a root of (first − r × second)² = (first − its end)² + r² × (second − its end)².
    product = first * second
    low, high = (end * (2 * first - end) for end in first_ends)
    second_low, second_high = (end * (2 * second - end) for end in second_ends)
    opposite = second_high if first_ends[0] >= 0 else second_low
    lowest = low / (product + sqrt(max(product**2 - low * opposite, 0))) if low else 0.0
    return lowest, (product + sqrt(max(product**2 - high * second_low, 0))) / second_low


def _negated(ends: Ends) -> Ends:
    return -ends[1], -ends[0]


def bonett_variance(x: Floats, level: float) -> Ends:
    """Bonett (2006): a normal interval for the log of the variance, which allows for the kurtosis.

    A skewed sample has seldom reached far into its tail, so the upper end takes the kurtosis to be higher than seen.
    """
    rows, z = len(x), normal_quantile(level)
    if rows <= z + 1:
        return NO_ENDS
    cut = min(int(rows / (2 * sqrt(max(rows - 4, 1)))), (rows - 1) // 2)
    standard = np.sort((x - x.mean()) / x.std())
    kurtosis = float(np.mean((standard - standard[cut : rows - cut].mean()) ** 4))
    adjustment = rows / (rows - z)
    # Without any skew, most samples have a squared skewness below 4/n, so only the rest counts.
    skewed = _KURTOSIS_OF_SKEW * max(float(np.mean(standard**3)) ** 2 - 4 / rows, 0)
    below, above = (
        min(z * adjustment * sqrt((each - (rows - 3) / rows) / (rows - 1)), 100)
        for each in (kurtosis, kurtosis + skewed)
    )
    centre = adjustment * float(x.var(ddof=1))
    return centre * exp(-below), centre * exp(above)


def quantile_ranks(q: float, rows: float, level: float) -> Ends:
    """The ranks, from 1 and not whole, between which the q quantile lies (Hutson, 1999).

    The number of rows below the true quantile is binomial whatever their distribution. A rank is NaN where even
    the most extreme row does not reach far enough.
    """
    from scipy.special import bdtrik

    def lower_rank(q: float) -> float:
        tail = (1 - level) / 2
        return nan if (1 - q) ** rows > tail else 1 + float(bdtrik(tail, rows, q))

    return lower_rank(q), rows + 1 - lower_rank(1 - q)


def rows_for_quantile(q: float, level: float) -> int:
    """The fewest rows whose extremes enclose the q quantile."""
    return int(np.ceil(log((1 - level) / 2) / log(max(q, 1 - q))))


def newcombe_auc(auc: float, positives: float, negatives: float, level: float) -> Ends:
    """Newcombe's (2006) score interval: the values from which the estimate lies z of their own standard errors."""
    half, z_squared = max((positives + negatives) / 2 - 1, 0), normal_quantile(level) ** 2

    def inside(value: float) -> bool:
        variance = value * (1 - value) * (1 + half * ((1 - value) / (2 - value) + value / (1 + value)))
        return (auc - value) ** 2 <= z_squared * variance / (positives * negatives)

    def end(far: float) -> float:
        near = auc
        for _ in range(40):
            middle = (near + far) / 2
            near, far = (middle, far) if inside(middle) else (near, middle)
        return near

    return end(0), end(1)


def product_of_t(first: float, first_spread: Spread, second: float, second_spread: Spread, level: float) -> Ends:
    """The quantiles of a product of two independent t distributions (MacKinnon, Lockwood and Williams, 2004)."""
    from scipy.special import stdtrit

    steps = 600
    shares = (np.arange(steps) + 0.5) / steps
    a, b = (
        centre + each.se * stdtrit(each.freedom, shares)
        for centre, each in ((first, first_spread), (second, second_spread))
    )
    low, high = np.quantile(np.outer(a, b), [(1 - level) / 2, (1 + level) / 2], method="hazen")
    return float(low), float(high)
