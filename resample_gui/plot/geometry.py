"""Turns arrays of places into shapes that Qt can draw safely and quickly."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyqtgraph as pg
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPolygonF

from resample_gui.core.arrays import Floats


def pairs(x: Floats, y: Floats) -> Floats:
    """(points, 2), with a single value standing for all."""
    return np.column_stack(np.broadcast_arrays(x, y))


def confined(points: Floats, box: QRectF) -> Floats:
    """A line of (points, 2) that is unchanged inside `box`, and runs along the box's edge where it was outside.

    Qt and other renderers overflow on distant coordinates, and merely clamping a point would tilt the line to it.
    Points that are not finite come back as NaN.
    """
    points = np.where(np.isfinite(points).all(axis=1, keepdims=True), points, np.nan)
    for column, edge, sign in ((0, box.left(), -1), (0, box.right(), 1), (1, box.top(), -1), (1, box.bottom(), 1)):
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


def polygon(points: Floats) -> QPolygonF:
    result = pg.functions.create_qpolygonf(len(points))
    pg.functions.ndarray_from_qpolygonf(result)[:] = points
    return result


def draw_all(method: Any, kind: type, rows: Floats, *more: object) -> None:
    """Give a painter's `method` one `kind` of shape for each row, without a Python object for each."""
    if len(rows):
        shapes = PrimitiveArray(kind, rows.shape[1])
        shapes.resize(len(rows))
        shapes.ndarray()[:] = rows
        method(*shapes.drawargs(), *more)
