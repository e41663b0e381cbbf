"""The marks of an estimation plot: values as a swarm, and a distribution as half a violin."""

from collections.abc import Sequence

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.report.chart import Band, Colour, Points

MOST_IN_SWARM = 300
# The plot is taken to be about this many dots high and wide. The true size is known only when it is drawn.
_DOTS_HIGH, _DOTS_WIDE = 34, 40
_WIDEST = 0.36


def swarm(values: Floats, span: float, places: int) -> Floats:
    """Sideways offsets that keep each dot as near its line as it can be without covering another.

    `span` is the range of the y axis, and `places` the number of swarms along x. A crowded swarm is squeezed.
    """
    heights, offsets = values / (span or 1.0) * _DOTS_HIGH, np.zeros(len(values))
    order = np.argsort(heights, kind="stable")
    for rank, at in enumerate(order):
        near = order[:rank][heights[at] - heights[order[:rank]] < 1]
        gaps = np.sqrt(1 - np.square(heights[at] - heights[near]))
        options = np.concatenate([[0], offsets[near] + gaps, offsets[near] - gaps])
        free = options[(np.abs(options[:, None] - offsets[near]) > gaps - 1e-9).all(axis=1)]
        offsets[at] = free[np.abs(free).argmin()]
    return offsets * min(places / _DOTS_WIDE, _WIDEST / max(np.abs(offsets).max(initial=0), 1))


def swarmed(samples: Sequence[Floats], places: Sequence[float]) -> tuple[Floats, Floats]:
    """x and y of samples that stand side by side, at these places."""
    y = np.concatenate(samples)
    span = float(np.ptp(y)) if len(y) else 0.0
    return np.concatenate([place + swarm(each, span, len(places)) for each, place in zip(samples, places)]), y


def as_points(x: Floats, y: Floats, colour: Colour, label: str, places: int) -> Points:
    size, opacity = (7, 0.85) if len(y) <= 40 * places else (4.5, 0.5)
    return Points(x, y, colour=colour, size=size, opacity=opacity, label=label)


def half_violin(place: float, replicates: Floats, upright: bool = True, log: bool = False) -> Band:
    """A smoothed histogram beside its place. The furthest 0.2% on each side are left out."""
    values = replicates[:20_000]
    values = np.log(values[np.isfinite(values) & (values > 0)]) if log else values[np.isfinite(values)]
    low, high = np.quantile(values, [0.002, 0.998]) if len(values) else (0, 0)
    along, widths = np.empty((2, 0))
    if high - low > 1e-9 * abs(high):
        counts, edges = np.histogram(values, 100, (low - (high - low) / 8, high + (high - low) / 8))
        smooth = np.convolve(counts, np.exp(-np.square(np.arange(-10, 11) / 3.5) / 2), "same")
        along, widths = (edges[1:] + edges[:-1]) / 2, 0.42 * smooth / smooth.max()
    # The first row of a list is at the top, so there a distribution rises toward the row before.
    tops = place + (widths if upright else -widths)
    return Band(
        np.exp(along) if log else along,
        np.full(len(widths), place),
        tops,
        not upright,
        colour="training",
        opacity=0.35,
        label="Bootstrap distribution",
    )
