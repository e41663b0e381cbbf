"""Cuts lines down to what is in view, so that Qt can draw them safely."""

from collections.abc import Iterator

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.plot.axis.scale import Span


def pairs(x: Floats, y: Floats) -> Floats:
    """(points, 2), with a single value standing for all."""
    return np.column_stack(np.broadcast_arrays(x, y))


def confined(points: Floats, x: Span, y: Span) -> Floats:
    """A line of (points, 2) that is unchanged inside the two spans, and runs along their edge where it was outside.

    Qt and other renderers overflow on distant coordinates, and merely clamping a point would tilt the line to it.
    Points that are not finite come back as NaN.
    """
    points = np.where(np.isfinite(points).all(axis=1, keepdims=True), points, np.nan)
    if not ((points < (x[0], y[0])) | (points > (x[1], y[1]))).any():
        return points
    for column, edge, sign in ((0, x[0], -1), (0, x[1], 1), (1, y[0], -1), (1, y[1], 1)):
        beyond = sign * (points[:, column] - edge)
        if not (beyond > 0).any():
            continue
        before = np.flatnonzero(np.sign(beyond[:-1]) * np.sign(beyond[1:]) < 0)
        # Measured from the end inside, since the end outside may be too large to have any digits left.
        inner, outer = before + (beyond[before] > 0), before + (beyond[before] < 0)
        share = beyond[inner] / (beyond[inner] - beyond[outer])
        crossings = points[inner] + share[:, None] * (points[outer] - points[inner])
        crossings[:, column] = edge
        points[beyond > 0, column] = edge
        points = np.insert(points, before + 1, crossings, axis=0)
    return points


def unbroken(rows: Floats) -> Iterator[Floats]:
    """The runs of two or more rows without a NaN."""
    whole = ~np.isnan(rows).any(axis=1)
    ends = np.flatnonzero(np.diff(whole, prepend=False, append=False))
    return (rows[start:stop] for start, stop in ends.reshape(-1, 2) if stop - start > 1)


def complete(rows: Floats) -> Floats:
    return rows[~np.isnan(rows).any(axis=1)]
