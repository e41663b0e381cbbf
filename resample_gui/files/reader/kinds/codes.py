"""Finds numbers such as 999 and -77, which may stand for a missing value."""

import numpy as np

from resample_gui.core.arrays import Floats

_NINES = [10**digits - less for digits in range(2, 10) for less in (1, 2, 3, 4)]
_REPEATS = [int(digit * count) for digit in "678" for count in range(2, 7)]
_FRACTIONS = [99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99]
_LARGE = [*_NINES, *_REPEATS, *_FRACTIONS]
_HIGH = frozenset(map(float, [7, 8, 9, *_LARGE]))
_LOW = frozenset(-float(code) for code in [*range(1, 10), 9.9, 9.99, *_LARGE])
# A code of one digit is common as a true value too, so it must recur, and lie this far from the rest.
_LEAST_SMALL_GAP = 3
_LEAST_SMALL_COUNT = 3


def suspected_codes(values: Floats, lowest: float, highest: float) -> tuple[str, ...]:
    """The usual codes that lie at either end of the column, well apart from its other values."""
    if lowest not in _LOW and (highest not in _HIGH or highest < 9):
        return ()
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    ordered = distinct.tolist()
    start = next((place for place, value in enumerate(ordered) if value not in _LOW), len(ordered))
    end = next((place for place in range(len(ordered), start, -1) if ordered[place - 1] not in _HIGH), start)
    # On a scale from 1 to 7, the 7 looks like a code, but follows on from the rest.
    while start < end < len(ordered) and ordered[end] - ordered[end - 1] <= 1:
        end += 1
    while 0 < start < end and ordered[start] - ordered[start - 1] <= 1 and ordered[start - 1] > -7:
        start -= 1
    if end - start < 2:
        return ()
    rest, found = ordered[start:end], []
    if start and (lowest == -1 or lowest <= -7) and _are_low_codes(ordered[start - 1], int(counts[:start].sum()), rest):
        found += ordered[:start]
    if (
        end < len(ordered)
        and highest >= 9
        and _are_high_codes(ordered[end], int(counts[end:].sum()), rest, int(counts[end - 1]))
    ):
        found += ordered[end:]
    return tuple(f"{code:.12g}" for code in found)


def _are_low_codes(nearest: float, count: int, rest: list[float]) -> bool:
    gap = rest[0] - nearest
    if nearest > -10:
        return rest[0] >= 0 and gap >= _LEAST_SMALL_GAP and count >= _LEAST_SMALL_COUNT
    return rest[0] >= 0 or gap > -rest[0]


def _are_high_codes(nearest: float, count: int, rest: list[float], count_of_top: int) -> bool:
    gap, span = nearest - rest[-1], rest[-1] - min(rest[0], 0)
    if nearest < 10:
        is_scale = all(value % 1 == 0 for value in rest) and span < len(rest) + 1
        return is_scale and gap >= _LEAST_SMALL_GAP and min(count, count_of_top) >= _LEAST_SMALL_COUNT
    return gap > span
