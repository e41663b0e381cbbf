"""Draws each kind of mark."""

from dataclasses import dataclass
from functools import singledispatchmethod

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPaintEngine, QPainter, QPainterPath, QPen

from resample_gui.core.arrays import Floats
from resample_gui.plot.geometry import complete, confined, draw_all, pairs, polygon, unbroken
from resample_gui.plot.lettering import LINE, Label, lines_of
from resample_gui.plot.scale import HUGE, Scale
from resample_gui.plot.symbols import draw_symbols, stamp_symbols
from resample_gui.plot.theme import Theme
from resample_gui.report.chart import Band, Boxes, Dash, Intervals, Line, Mark, Points, Rule, Texts

# The screen takes shortcuts with more points than this, and with lines this thin or this long.
_MANY = 50
_THIN = 1.25
_TANGLE = 4000.0
_CAP = 3.5
# Shapes are cut off this far outside the plot, where the cut cannot show.
_BLEED = 20.0
_DASHES = {"dashed": [4.0, 2.5], "dotted": [1.0, 2.0]}


@dataclass(frozen=True)
class Canvas:
    """A painter and the two scales that place marks on it."""

    painter: QPainter
    theme: Theme
    x: Scale
    y: Scale
    live: bool

    def draw(self, mark: Mark) -> None:
        self.painter.save()
        # A point on the edge is drawn whole, and one beyond it not at all.
        if not isinstance(mark, Points | Texts):
            self.painter.setClipRect(self._area(0.5), Qt.ClipOperation.IntersectClip)
        self.painter.setPen(Qt.PenStyle.NoPen)
        self._draw(mark)
        self.painter.restore()

    @singledispatchmethod
    def _draw(self, mark: Mark) -> None:
        raise TypeError(f"Cannot draw {type(mark).__name__}")

    @_draw.register
    def _line(self, mark: Line) -> None:
        points = confined(pairs(self.x.place(mark.x), self.y.place(mark.y)), self._area(_BLEED))
        self._set_pen(mark, mark.width, mark.dash)
        # Qt smooths separate segments far faster than a joined path, and only a wide, simple curve shows its joins.
        if self.live and mark.dash == "solid" and (mark.width <= _THIN or _length(points) > _TANGLE):
            self._segments(np.hstack([points[:-1], points[1:]]))
        else:
            for run in unbroken(points):
                self.painter.drawPolyline(polygon(run))

    @_draw.register
    def _points(self, mark: Points) -> None:
        centres = pairs(self.x.place(mark.x), self.y.place(mark.y))
        centres = centres[self._covers(centres)]
        draw = stamp_symbols if self.live and len(centres) > _MANY else draw_symbols
        draw(self.painter, mark, self.theme.colour(mark.colour, mark.opacity), centres)

    @_draw.register
    def _intervals(self, mark: Intervals) -> None:
        across, along = (self.x, self.y) if mark.upright else (self.y, self.x)
        bars = np.broadcast_arrays(_near(across, mark.at), _near(along, mark.low), _near(along, mark.high))
        at, low, high = complete(np.column_stack(bars)).T
        sides = [(at, low, at, high), (at - _CAP, low, at + _CAP, low), (at - _CAP, high, at + _CAP, high)]
        segments = np.vstack([np.column_stack(side) for side in sides])
        self._set_pen(mark, mark.width)
        self._segments(segments if mark.upright else segments[:, [1, 0, 3, 2]])

    @_draw.register
    def _boxes(self, mark: Boxes) -> None:
        left, right, bottom, top = np.broadcast_arrays(mark.left, mark.right, mark.bottom, mark.top)
        sides = [_near(self.x, left), _near(self.y, top), _near(self.x, right), _near(self.y, bottom)]
        corners = complete(np.column_stack(sides))
        sizes = np.abs(corners[:, 2:] - corners[:, :2])
        solid = (sizes > 0).all(axis=1)
        centres, sizes = (corners[solid, 2:] + corners[solid, :2]) / 2, sizes[solid]
        # Wide bars stand a hair apart, and no box is too thin to see.
        sizes[:, 0] -= sizes.size and np.median(sizes[:, 0]) > 5
        sizes = np.maximum(sizes, 1 / self.painter.deviceTransform().m11() if self.live else 0.4)
        self.painter.setBrush(self.theme.colour(mark.colour, mark.opacity))
        self._rectangles(np.hstack([centres - sizes / 2, sizes]))

    @_draw.register
    def _band(self, mark: Band) -> None:
        x, low, high = np.broadcast_arrays(self.x.place(mark.x), self.y.place(mark.low), self.y.place(mark.high))
        self.painter.setBrush(self.theme.colour(mark.colour, mark.opacity))
        for run in unbroken(np.column_stack([x, low, high]).clip(-HUGE, HUGE)):
            outline = np.vstack([run[:, :2], run[::-1, ::2], run[:1, :2]])
            self.painter.drawPolygon(polygon(confined(outline, self._area(_BLEED))))

    @_draw.register
    def _rule(self, mark: Rule) -> None:
        across, along = (self.x, self.y) if mark.upright else (self.y, self.x)
        ends = pairs(_near(across, mark.at), np.array([along.start, along.end]))
        self._set_pen(mark, mark.width, mark.dash)
        if mark.beyond and np.isfinite(mark.at) and not across.covers(ends[0, 0]):
            area = self._area(-1)
            above = ends[0, 0] < area.top()
            ends[:, 0] = edge = area.top() if above else area.bottom()
            text = f"{'↑' if above else '↓'} {mark.beyond}"
            Label([text], area.right(), edge, across=1, down=float(not above)).draw(self.painter)
        self._segments((ends if mark.upright else ends[:, ::-1]).reshape(1, 4))

    @_draw.register
    def _texts(self, mark: Texts) -> None:
        centres, area = pairs(self.x.place(mark.x), self.y.place(mark.y)), self._area(0)
        self.painter.setPen(self.theme.colour(mark.colour, mark.opacity))
        for (x, y), text, shown in zip(centres.tolist(), mark.texts, self._covers(centres)):
            if shown:
                lines = lines_of(text)
                half = LINE * len(lines) / 2
                y = max(min(y, area.bottom() - half), area.top() + half)
                Label(lines, x, y).within(area.left(), area.right()).draw(self.painter)

    def _area(self, bleed: float) -> QRectF:
        area = QRectF(QPointF(self.x.start, self.y.start), QPointF(self.x.end, self.y.end)).normalized()
        return area.adjusted(-bleed, -bleed, bleed, bleed)

    def _covers(self, points: Floats) -> np.ndarray:
        return self.x.covers(points[:, 0]) & self.y.covers(points[:, 1])

    def _set_pen(self, mark: Mark, width: float, dash: Dash = "solid") -> None:
        pen = QPen(self.theme.colour(mark.colour, mark.opacity), width)
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
        pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        if dash != "solid":
            pen.setDashPattern(_DASHES[dash])
        self.painter.setPen(pen)

    def _segments(self, ends: Floats) -> None:
        draw_all(self.painter.drawLines, QLineF, complete(ends))

    def _rectangles(self, rectangles: Floats) -> None:
        """Smoothed edges leave seams between neighbours, unless all are filled as one shape."""
        if self.painter.paintEngine().type() == QPaintEngine.Type.Raster:
            self.painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            draw_all(self.painter.drawRects, QRectF, rectangles)
        elif len(rectangles):
            path = QPainterPath()
            path.setFillRule(Qt.FillRule.WindingFill)
            for rectangle in rectangles.tolist():
                path.addRect(*rectangle)
            self.painter.drawPath(path)


def _near(scale: Scale, values: ArrayLike) -> Floats:
    """Places for the ends of level or upright edges, which clamping does not tilt."""
    low, high = sorted((scale.start, scale.end))
    return scale.place(values).clip(low - _BLEED, high + _BLEED)


def _length(points: Floats) -> float:
    return float(np.nansum(np.hypot(*np.diff(points, axis=0).T)))
