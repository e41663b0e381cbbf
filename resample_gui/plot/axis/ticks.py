"""Round values along an axis, and how they are written."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

# A value and its label.
Tick = tuple[float, str]


@lru_cache(maxsize=1024)
def written(value: float, step: float, largest: float = 0.0) -> str:
    """`value` with the digits needed to tell it from a neighbour `step` away, in the style of the `largest`."""
    last = math.floor(math.log10(max(step, 1e-300)) + 1e-9)
    if abs(value) < step / 2:
        return "0" if last >= 0 or last < -5 else f"{0:.{-last}f}"
    first = math.floor(math.log10(abs(value)) + 1e-9)
    if (first >= 7 and last >= 4) or first >= 15 or (first < -3 and last < -5):
        text = np.format_float_scientific(value, min(max(first - last, 0), 15), trim="-", exp_digits=1)
    else:
        # No comma below ten thousand, where a number may be a year.
        text = f"{value:{',' if max(abs(value), largest) >= 1e4 else ''}.{max(-last, 0)}f}"
    return text.replace("+", "").replace(".e", "e").replace("-", "−")


def number_ticks(low: float, high: float, count: float, log: bool, whole: bool) -> Sequence[Tick]:
    """Roughly `count` round values that cover `low` to `high`."""
    if low == high:
        return []
    if log and high > 8 * low:
        return _logarithmic(math.log10(low), math.log10(high), count, whole)
    step = _round_step((high - low) / count)
    if whole:
        # Whole numbers are mostly degrees or folds, where a reader looks for each one.
        step = max(_round_step((high - low) / (2 * count)), 1.0) if high - low < 25 else max(step, 1.0)
    multiples = range(math.floor(low / step), math.ceil(high / step) + 1)
    return [(multiple * step, written(multiple * step, step, max(-low, high))) for multiple in multiples]


def _logarithmic(low: float, high: float, count: float, whole: bool) -> list[Tick]:
    stride = max(round(_round_step((high - low) / count)), 1)
    leads = (1, 2, 5) if high - low <= max(count / 2.5, 2) else (1,)
    powers = [power for power in range(math.floor(low), math.ceil(high) + 1) if power % stride == 0]
    values = [(lead * 10.0**power, 10.0**power) for power in powers for lead in leads if power >= 0 or not whole]
    return [(value, written(value, step, 10.0**high)) for value, step in values]


def _round_step(rough: float) -> float:
    """The nearest of 1, 2 and 5 times a power of ten."""
    rough = max(rough, 1e-300)
    power = 10.0 ** math.floor(math.log10(rough))
    return min((lead * power for lead in (1, 2, 5, 10)), key=lambda step: abs(math.log(step / rough)))
