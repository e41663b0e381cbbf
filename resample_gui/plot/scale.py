"""From the data's units to places on a figure."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from resample_gui.core.arrays import Floats
from resample_gui.report.chart import Axis, Band, Boxes, Chart, Intervals, Line, Mark, Points, Rule, Texts

# What an axis shows at its left and right, or bottom and top: the data's units, or their logarithms on a log axis.
Span = tuple[float, float]

MARGIN = 0.04
# Differences of numbers this large are still finite.
HUGE = 1e300


@dataclass(frozen=True)
class Scale:
    """An axis showing `span` between two places on the figure."""

    axis: Axis
    span: Span
    start: float
    end: float

    @property
    def length(self) -> float:
        return abs(self.end - self.start)

    def place(self, values: ArrayLike) -> Floats:
        """An infinite value stays infinite, and a finite one stays finite however far outside it is."""
        along = _along(self.axis, values)
        first, last = self.span
        with np.errstate(over="ignore"):
            places = self.start + (along - first) / (last - first) * (self.end - self.start)
        return np.where(np.isfinite(along), places.clip(-HUGE, HUGE), places)

    def value(self, place: float) -> float:
        first, last = self.span
        along = first + (place - self.start) / (self.end - self.start) * (last - first)
        return 10.0 ** min(max(along, -300), 300) if self.axis.log else min(max(along, -HUGE), HUGE)

    def covers(self, places: Floats) -> np.ndarray:
        return np.abs(places - (self.start + self.end) / 2) <= self.length / 2 + 0.01


def full_spans(chart: Chart) -> tuple[Span, Span]:
    """What the x and y axes show before any zoom."""
    return _full_span(chart, chart.x, 0), _full_span(chart, chart.y, 1)


def part_of(span: Span, fractions: Span) -> Span:
    first, last = (min(max(span[0] + fraction * (span[1] - span[0]), -HUGE), HUGE) for fraction in fractions)
    return span if first == last else (first, last)


def _along(axis: Axis, values: ArrayLike) -> Floats:
    numbers = np.asarray(values, dtype=float).ravel()
    if not axis.log:
        return numbers
    # Zero and less lie infinitely far down a log axis, so that a bar from zero starts at the edge.
    with np.errstate(divide="ignore"):
        return np.log10(np.maximum(numbers, 0.0))


def _full_span(chart: Chart, axis: Axis, direction: int) -> Span:
    low, high = _covering(chart, axis, direction)
    if axis.limits is not None:
        limits = _along(axis, axis.limits)
        low, high = sorted(np.where(np.isfinite(limits), limits.clip(-HUGE, HUGE), (low, high)).tolist())
    low, high = _widened(axis, low, high)
    return (high, low) if axis.reversed else (low, high)


def _covering(chart: Chart, axis: Axis, direction: int) -> Span:
    values = np.concatenate([[], *(_along(axis, part) for mark in chart.marks for part in _reach(mark, direction))])
    values = values[np.isfinite(values)].clip(-HUGE, HUGE)
    if not values.size:
        return 0.0, 1.0
    low, high = _widened(axis, float(values.min()), float(values.max()))
    margin = MARGIN * (high - low)
    stands_on_axis = low == 0 and not axis.log and any(isinstance(mark, Boxes) for mark in chart.marks)
    return low if stands_on_axis else low - margin, high + margin


def _widened(axis: Axis, low: float, high: float) -> Span:
    """A range that is only rounding error counts as a single value."""
    if not math.isclose(low, high, rel_tol=1e-12, abs_tol=1e-12 if axis.log else 1 / HUGE):
        return low, high
    half = 0.5 if axis.log else max(abs(low) / 10, float(axis.whole_numbers or abs(low) <= 1 / HUGE))
    return low - half, high + half


def _reach(mark: Mark, direction: int) -> Iterator[ArrayLike]:
    """The mark's coordinates along x (direction 0) or y (1)."""
    match mark:
        case Line() | Points() | Texts():
            yield (mark.x, mark.y)[direction]
        case Boxes():
            yield from ((mark.left, mark.right), (mark.bottom, mark.top))[direction]
        case Band():
            yield from (mark.low, mark.high) if direction else (mark.x,)
        case Intervals():
            yield from (mark.low, mark.high) if mark.upright == bool(direction) else (mark.at,)
        case Rule() if mark.upright != bool(direction):
            yield mark.at
