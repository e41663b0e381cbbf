"""From the data's units to the coordinates of pyqtgraph's view box."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from resample_gui.core.arrays import Floats, Mask
from resample_gui.plot.axis.dates import DAY
from resample_gui.report.chart import Axis, Boxes, Mark, fields_along

# The least and the greatest coordinate in view.
Span = tuple[float, float]

MARGIN = 0.04
# Differences of numbers this large are still finite.
HUGE = 1e300


@dataclass(frozen=True)
class Scale:
    """An axis that shows `span` over `length` of the chart's units.

    A coordinate is a value, or its logarithm on a log axis, over `divisor`. That is 1 unless the range is very large
    or very small, where Qt would take the view's transform for singular.
    """

    axis: Axis
    span: Span
    divisor: float = 1.0
    length: float = 1.0

    @property
    def step(self) -> float:
        """How far the coordinate moves in one of the chart's units."""
        return (self.span[1] - self.span[0]) / self.length

    @property
    def limits(self) -> tuple[float, float]:
        """The least and the greatest value in view."""
        return self.value(self.span[0]), self.value(self.span[1])

    def coordinates(self, values: ArrayLike) -> Floats:
        """An infinite value stays infinite, and a finite one stays finite however far outside it is."""
        along = _along(self.axis, values)
        if self.divisor == 1 and np.abs(along).max(initial=0) < HUGE:
            return along
        with np.errstate(over="ignore"):
            return np.where(np.isfinite(along), (along / self.divisor).clip(-HUGE, HUGE), along)

    def value(self, coordinate: float) -> float:
        along = float(coordinate) * self.divisor
        return 10.0 ** min(max(along, -300), 300) if self.axis.log else min(max(along, -HUGE), HUGE)

    def padded(self, units: float) -> Span:
        return self.span[0] - units * self.step, self.span[1] + units * self.step

    def covers(self, coordinates: Floats) -> Mask:
        low, high = self.padded(0.01)
        return (low <= coordinates) & (coordinates <= high)


def full_scale(axis: Axis, marks: Sequence[Mark], direction: int) -> Scale:
    """What the x axis (direction 0) or the y axis (1) shows before any zoom."""
    limits = np.full(2, np.nan) if axis.limits is None else _along(axis, axis.limits)
    if not np.isfinite(limits).all():
        limits = np.where(np.isfinite(limits), limits, _covering(axis, marks, direction))
    low, high = _widened(axis, *sorted(limits.clip(-HUGE, HUGE).tolist()))
    # A power of two divides without rounding.
    divisor = 1.0 if 1e-4 < high - low < 1e6 else 2.0 ** round(math.log2(high - low))
    return Scale(axis, (low / divisor, high / divisor), divisor)


def _along(axis: Axis, values: ArrayLike) -> Floats:
    numbers = np.asarray(values, dtype=float).ravel()
    if not axis.log:
        return numbers
    # Zero and less lie infinitely far down a log axis, so that a bar from zero starts at the edge.
    with np.errstate(divide="ignore"):
        return np.log10(np.maximum(numbers, 0.0))


def _covering(axis: Axis, marks: Sequence[Mark], direction: int) -> Span:
    positions = (getattr(mark, name) for mark in marks for name in fields_along(mark, "xy"[direction]))
    values = np.concatenate([[], *(_along(axis, each) for each in positions)])
    values = values[np.isfinite(values)].clip(-HUGE, HUGE)
    if not values.size:
        return 0.0, 1.0
    low, high = _widened(axis, float(values.min()), float(values.max()))
    margin = MARGIN * (high - low)
    stands_on_axis = low == 0 and not axis.log and any(isinstance(mark, Boxes) for mark in marks)
    return low if stands_on_axis else low - margin, high + margin


def _widened(axis: Axis, low: float, high: float) -> Span:
    """A range that is only rounding error counts as a single value."""
    if not math.isclose(low, high, rel_tol=1e-12, abs_tol=1e-12 if axis.log else 1 / HUGE):
        return low, high
    if axis.log:
        half = 0.5
    elif axis.dates:
        half = max(DAY, abs(low) * 1e-9)
    elif axis.whole_numbers or abs(low) <= 1 / HUGE:
        half = max(abs(low) / 10, 1.0)
    else:
        half = abs(low) / 10
    return low - half, high + half
