"""The one rule that rounds every number that users read.

A number ends at the second significant digit of its error or, if it has none, at its own third. Whole digits are
never replaced by zeros. Numbers that are read together, such as an estimate and its interval, share their decimals.
"""

import math
from collections.abc import Sequence

UNDEFINED = "–"

# An error that is a smaller share of its value than this comes from the arithmetic, and not from the data.
_NOISE = 1e-12
# Past these a number is written with an exponent.
_LARGE, _SMALL, _MOST_DECIMALS = 1e12, 1e-3, 7
_MOST_EXTRA_DECIMALS = 3
_LEAST_P_VALUE = 0.0001


def _decimals_for(value: float, digits: int) -> int:
    """Where a value's first `digits` significant digits end, once it has been rounded to them."""
    return digits - 1 - int(f"{value:.{digits - 1}e}".partition("e")[2])


def _finite(value: float | None) -> float | None:
    return float(value) if value is not None and math.isfinite(value) else None


def decimals(value: float | None, error: float | None = None) -> int:
    """The place that a value is rounded to. It is negative for tens and beyond, which only an exponent can show."""
    size, error = abs(_finite(value) or 0.0), _finite(error)
    if error is not None and error > _NOISE * size:
        return _decimals_for(error, 2)
    return _decimals_for(size, 3) if size else 0


def interval_decimals(estimate: float | None, low: float | None, high: float | None, se: float | None = None) -> int:
    """The place for an estimate and both ends. Half the way to the nearer end stands for the error, or else `se`."""
    estimate, low, high = _finite(estimate), _finite(low), _finite(high)
    if low is None or high is None or high - low <= _NOISE * max(abs(low), abs(high)):
        return decimals(estimate, se)
    reaches = [] if estimate is None else [estimate - low, high - estimate]
    reach = min([(high - low) / 2, *(each for each in reaches if each > 1e-3 * (high - low))])
    # An end that printed as 0 or 1 would hide whether the interval holds "no effect".
    return _clear_of((0, 1), (low, high), _decimals_for(reach / 2, 2))


def _clear_of(landmarks: Sequence[float], values: Sequence[float], places: int) -> int:
    """`places`, or a few more if those keep every value from rounding to a landmark that it is not."""
    for more in range(places, max(places, 0) + _MOST_EXTRA_DECIMALS + 1):
        if all(value in landmarks or round(value, max(more, 0)) not in landmarks for value in values):
            return more
    return places


def written(value: float | None, places: int) -> str:
    if (value := _finite(value)) is None:
        return UNDEFINED
    rounded = round(value, places if abs(value) >= _LARGE else max(places, 0)) + 0.0
    if rounded == 0 and places > _MOST_DECIMALS:
        return "0"
    if abs(rounded) >= _LARGE or (places > _MOST_DECIMALS and abs(rounded) < _SMALL):
        digits = min(max(places - _decimals_for(rounded, 15) + 14, 0), 14)
        return f"{rounded:.{digits}e}".replace("-", "−")
    return f"{rounded:,.{max(places, 0)}f}".replace("-", "−")


def number(value: float | None, error: float | None = None) -> str:
    return written(value, decimals(value, error))


def shown_difference(first: float, second: float, places: int) -> float:
    """The difference of two values as they are written, so that the three add up on the page."""
    places = max(places, 0)
    return round(float(first), places) - round(float(second), places)


def as_given(value: float | None) -> str:
    """A setting or a value of the data, which has no error: up to six significant digits, and no trailing zeros."""
    if (value := _finite(value)) is None:
        return UNDEFINED
    text = written(value, _decimals_for(value, 6))
    if abs(value) < _SMALL and round(value, _MOST_DECIMALS) == float(f"{value:.5e}"):
        text = written(value, _MOST_DECIMALS)
    digits, mark, exponent = text.partition("e")
    return (digits.rstrip("0").rstrip(".") if "." in digits else digits) + mark + exponent


def percent(share: float) -> str:
    """A share that was asked for, such as an interval's level."""
    return f"{as_given(100 * share)}%"


def measured_percent(share: float) -> str:
    """In whole percents, unless that would turn some into none or most into all."""
    return f"{written(100 * share, _clear_of((0, 100), [100 * share], 0))}%"


def p_value(value: float | None) -> str:
    """Two significant digits, or more to keep it on its own side of 0.05."""
    if (value := _finite(value)) is None:
        return UNDEFINED
    if value < _LEAST_P_VALUE:
        return f"< {as_given(_LEAST_P_VALUE)}"
    return written(value, _clear_of([0.05], [value], max(_decimals_for(value, 2), 2)))


def upper_bound(value: float) -> str:
    """Two significant digits, rounded up so that the bound stays true."""
    places = _decimals_for(value, 2)
    return as_given(math.ceil(round(value * 10**places, 6)) / 10**places)
