"""The pyqtgraph item for each kind of mark. An item is given each new mark in turn, and is never rebuilt."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPolygonF

from resample_gui.core.arrays import Floats
from resample_gui.plot.axis.scale import HUGE, Scale
from resample_gui.plot.geometry import complete, confined, pairs, unbroken
from resample_gui.plot.lettering import LINE, lines_of, typeset, widest
from resample_gui.plot.theme import Style
from resample_gui.report.chart import Band, Boxes, Intervals, Line, Points, Rule, Texts

# The screen takes shortcuts with more points than this, and with lines this thin or this long.
_MANY = 50
_THIN = 1.25
_TANGLE = 4000.0
_CAP_WIDTH = 7.0
_SYMBOL_STROKE = 1.8
# Shapes are cut off this far outside the plot, where the cut cannot show.
_BLEED = 20.0


@dataclass(frozen=True)
class Frame:
    """The scales and the style that marks are drawn with."""

    x: Scale
    y: Scale
    style: Style

    def area(self, bleed: float) -> QRectF:
        (left, right), (bottom, top) = self.x.padded(bleed), self.y.padded(bleed)
        return QRectF(left, bottom, right - left, top - bottom)

    def points(self, x: ArrayLike, y: ArrayLike) -> Floats:
        return pairs(self.x.coordinates(x), self.y.coordinates(y))

    def covers(self, points: Floats) -> np.ndarray:
        return self.x.covers(points[:, 0]) & self.y.covers(points[:, 1])

    def confined(self, points: Floats) -> Floats:
        return confined(points, self.x.padded(_BLEED), self.y.padded(_BLEED))


class _InFrame:
    """Bounds an item by its plot. The stock items scan their data for bounds and for hits at each move."""

    _bounds = _clip = QRectF()
    clipped = True
    prepareGeometryChange: Any

    def set_frame(self, frame: Frame) -> None:
        self.prepareGeometryChange()
        self._bounds, self._clip = frame.area(_BLEED), frame.area(0.5)

    def boundingRect(self) -> QRectF:
        return self._bounds

    def viewTransformChanged(self) -> None:
        """A new frame follows every change of view."""

    def shape(self) -> QPainterPath:
        return QPainterPath()

    def paint(self, painter: QPainter, *options: object) -> None:
        if self.clipped:
            painter.setClipRect(self._clip, Qt.ClipOperation.IntersectClip)
        super().paint(painter, *options)  # type: ignore[misc]


class LineItem(_InFrame, pg.PlotCurveItem):
    def draw(self, mark: Line, frame: Frame) -> None:
        self.set_frame(frame)
        x, y = frame.confined(frame.points(mark.x, mark.y)).T
        length = np.nansum(np.hypot(np.diff(x) / frame.x.step, np.diff(y) / frame.y.step))
        # Qt smooths separate segments far faster than a joined path, and only a wide, simple curve shows its joins.
        segmented = frame.style.on_screen and mark.dash == "solid" and (mark.width <= _THIN or length > _TANGLE)
        self.setSegmentedLineMode("on" if segmented else "off")
        pen = frame.style.pen(mark.colour, mark.opacity, mark.width, mark.dash)
        if not length:
            x = y = np.empty(0)
        self.setData(x, y, pen=pen, connect="finite", antialias=True)


class GridLines(_InFrame, pg.PlotCurveItem):
    """An axis with the stock grid has no ticks, and draws its lines over the marks."""

    clipped = False

    def draw(self, heights: list[float], frame: Frame) -> None:
        self.set_frame(frame)
        self.setSegmentedLineMode("on")
        x, y = np.tile(frame.x.span, len(heights)), np.repeat(heights, 2)
        # Smoothing would blur a level line over two rows of a screen's pixels.
        self.setData(x, y, pen=frame.style.pen("faint", 0.18), connect="pairs", antialias=False)


def _outline(*corners: tuple[float, float]) -> QPainterPath:
    path = QPainterPath()
    path.addPolygon(QPolygonF([QPointF(*corner) for corner in corners]))
    return path


# Each shape in a unit square, and how much larger it must be to look the size of a dot.
_SYMBOLS = {
    "dot": ("o", 1.0),
    "ring": ("o", 1.0),
    "diamond": (_outline((-0.5, 0), (0, -0.5), (0.5, 0), (0, 0.5), (-0.5, 0)), 1.25),
    "cross": (_outline((-0.5, -0.5), (0.5, 0.5), (0, 0), (-0.5, 0.5), (0.5, -0.5)), 0.85),
}


class PointsItem(_InFrame, pg.ScatterPlotItem):
    # A point on the edge is drawn whole, and one beyond it not at all.
    clipped = False
    _look: object = None

    def draw(self, mark: Points, frame: Frame) -> None:
        self.set_frame(frame)
        if self._look != (look := (mark.symbol, mark.size, mark.colour, mark.opacity, frame.style)):
            self._look = look
            self._set_look(mark, frame.style)
        points = frame.points(mark.x, mark.y)
        points = points[frame.covers(points)]
        # The cache copies one picture of the symbol, to the nearest pixel.
        self.setData(pos=points, antialias=True, useCache=frame.style.on_screen and len(points) > _MANY)

    def _set_look(self, mark: Points, style: Style) -> None:
        symbol, enlargement = _SYMBOLS[mark.symbol]
        if mark.symbol in ("dot", "diamond"):
            pen, brush = None, style.theme.colour(mark.colour, mark.opacity)
        else:
            pen, brush = style.pen(mark.colour, mark.opacity, min(_SYMBOL_STROKE, mark.size / 4)), None
        self.fragmentAtlas.clear()
        self.setSymbol(symbol, update=False)
        self.setSize(mark.size * enlargement * style.magnification, update=False)
        self.setPen(pen, update=False)
        self.setBrush(brush, update=False)

    def mouseClickEvent(self, event: Any) -> None:
        # The view finds the nearest point of all the marks.
        event.ignore()

    def _maskAt(self, area: object) -> np.ndarray:
        # Only points in view are given to the item, so it need not look for them again at each paint.
        return self.data["visible"]

    def updateSpots(self, dataSet: object = None) -> None:
        # The stock item looks up the picture of each point in turn, and here they all have the same.
        if self.opts["useCache"] and len(self.data):
            look = tuple(self.opts[name] for name in ("symbol", "size", "pen", "brush"))
            self.data["sourceRect"] = self.fragmentAtlas[[look]][0]


class IntervalsItem(_InFrame, pg.ErrorBarItem):
    _segments: Sequence[QLineF] = ()

    def draw(self, mark: Intervals, frame: Frame) -> None:
        self.set_frame(frame)
        across, along = (frame.x, frame.y) if mark.upright else (frame.y, frame.x)
        bars = np.broadcast_arrays(_near(across, mark.at), _near(along, mark.low), _near(along, mark.high))
        at, low, high = complete(np.column_stack(bars)).T
        if mark.upright:
            sides = {"x": at, "y": low, "bottom": 0, "top": high - low, "left": None, "right": None}
        else:
            sides = {"x": low, "y": at, "left": 0, "right": high - low, "bottom": None, "top": None}
        self.setData(**sides, beam=_CAP_WIDTH * across.step, pen=frame.style.pen(mark.colour, mark.opacity, mark.width))
        self.drawPath()
        self._segments = [QLineF(ends.first(), ends.last()) for ends in self.path.toSubpathPolygons()]

    def paint(self, painter: QPainter, *_: object) -> None:
        # Smoothing the stock item's single path takes a tenth of a second for 500 bars.
        painter.setClipRect(self._clip, Qt.ClipOperation.IntersectClip)
        painter.setPen(self.opts["pen"])
        painter.drawLines(self._segments)


class BoxesItem(_InFrame, pg.BarGraphItem):
    def __init__(self) -> None:
        super().__init__(x0=[], y0=[], width=0, height=0, pen=None)

    def draw(self, mark: Boxes, frame: Frame) -> None:
        self.set_frame(frame)
        left, right, bottom, top = np.broadcast_arrays(mark.left, mark.right, mark.bottom, mark.top)
        sides = [_near(frame.x, left), _near(frame.y, bottom), _near(frame.x, right), _near(frame.y, top)]
        corners, steps = complete(np.column_stack(sides)), np.array([frame.x.step, frame.y.step])
        sizes = np.abs(corners[:, 2:] - corners[:, :2]) / steps
        solid = (sizes > 0).all(axis=1)
        centres, sizes = (corners[solid, 2:] + corners[solid, :2]) / 2, sizes[solid]
        # Wide bars stand a hair apart, and no box is too thin to see.
        if sizes.size and np.median(sizes[:, 0]) > 5:
            sizes[:, 0] -= 1
        sizes = np.maximum(sizes, 1 / frame.style.dots if frame.style.on_screen else 0.4) * steps
        (x0, y0), (width, height) = (centres - sizes / 2).T, sizes.T
        self.setOpts(
            x0=x0, y0=y0, width=width, height=height, brush=frame.style.theme.colour(mark.colour, mark.opacity)
        )

    def paint(self, painter: QPainter, *options: object) -> None:
        # Smoothed edges would leave seams between neighbours.
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        super().paint(painter, *options)


class BandItem(_InFrame, pg.FillBetweenItem):
    def __init__(self) -> None:
        super().__init__(pg.PlotCurveItem(connect="finite"), pg.PlotCurveItem(connect="finite"))

    def draw(self, mark: Band, frame: Frame) -> None:
        self.set_frame(frame)
        along, across = (frame.x, frame.y) if mark.upright else (frame.y, frame.x)
        x, low, high = along.coordinates(mark.x), across.coordinates(mark.low), across.coordinates(mark.high)
        rows = np.column_stack(np.broadcast_arrays(x, low, high)).clip(-HUGE, HUGE)
        # The fill pairs the two edges' runs in order, and a run out of view could vanish from one edge alone.
        left, right = along.span
        runs = [run for run in unbroken(rows) if max(run[:, 0].min(), left) < min(run[:, 0].max(), right)]
        for curve, columns in zip(self.curves, ([0, 1], [0, 2]) if mark.upright else ([1, 0], [2, 0])):
            parts = [part for run in runs for part in (frame.confined(run[:, columns]), np.full((1, 2), np.nan))]
            curve.setData(*np.vstack([np.empty((0, 2)), *parts[:-1]]).T)
        self.setBrush(frame.style.theme.colour(mark.colour, mark.opacity))


class RuleItem(pg.InfiniteLine):
    def draw(self, mark: Rule, frame: Frame) -> None:
        across = frame.x if mark.upright else frame.y
        [at] = across.coordinates(mark.at)
        self.setVisible(in_view := bool(across.covers(at)))
        if in_view:
            self.setPen(frame.style.pen(mark.colour, mark.opacity, mark.width, mark.dash))
            self.setAngle(90 if mark.upright else 0)
            self.setPos(float(at))
            self.viewTransformChanged()


class TextsItem(pg.ItemGroup):
    def __init__(self) -> None:
        super().__init__()
        self._texts: list[_PlainText] = []

    def draw(self, mark: Texts, frame: Frame) -> None:
        points = frame.points(mark.x, mark.y)
        shown = [(point, text) for point, text, covered in zip(points, mark.texts, frame.covers(points)) if covered]
        self._texts += [_PlainText(self) for _ in shown[len(self._texts) :]]
        for item, ((x, y), text) in zip(self._texts, shown):
            lines = lines_of(text)
            item.write(lines, mark, frame.style)
            item.setPos(_inside(frame.x, x, widest(lines)), _inside(frame.y, y, LINE * len(lines)))
            item.setVisible(True)
        for item in self._texts[len(shown) :]:
            item.setVisible(False)


class _PlainText(pg.TextItem):
    def __init__(self, parent: pg.GraphicsObject) -> None:
        super().__init__(anchor=(0.5, 0.5))
        self.setParentItem(parent)

    def write(self, lines: list[str], mark: Texts, style: Style) -> None:
        self.setColor(style.theme.colour(mark.colour, mark.opacity))
        if (text := "\n".join(lines)) != self.toPlainText():
            typeset(self.textItem, lines)
            self.setPlainText(text)


def _near(scale: Scale, values: ArrayLike) -> Floats:
    """Coordinates for the ends of level or upright edges, which clamping does not tilt."""
    return scale.coordinates(values).clip(*scale.padded(_BLEED))


def _inside(scale: Scale, centre: float, size: float) -> float:
    low, high = scale.padded(-size / 2)
    return max(min(centre, high), low)
