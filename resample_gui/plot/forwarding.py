"""Passes a scene's drawing on to a page, as shapes that every format and every reader draws alike.

pyqtgraph draws in the data's coordinates with cosmetic pens. Those come out as hairlines in a PNG or a PDF, and as
solid blocks in most readers of SVG. Here shapes are mapped to the chart's units, and pens get real widths.
"""

from typing import Any

from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QPaintDevice, QPaintEngine, QPaintEngineState, QPainter, QPainterPath, QTextItem, QTransform

from resample_gui.plot.lettering import font

_Metric = QPaintDevice.PaintDeviceMetric
_DPI = 96


class ForwardingDevice(QPaintDevice):
    """Whatever is painted on this, in a space of `size`, is drawn by `target`."""

    def __init__(self, target: QPainter, size: QSizeF) -> None:
        super().__init__()
        self._engine, self._size = _ForwardingEngine(target), size.toSize()

    def paintEngine(self) -> QPaintEngine:
        return self._engine

    def metric(self, metric: QPaintDevice.PaintDeviceMetric) -> int:
        sizes = {
            _Metric.PdmWidth: self._size.width(),
            _Metric.PdmHeight: self._size.height(),
            _Metric.PdmDepth: 32,
            _Metric.PdmDevicePixelRatio: 1,
            _Metric.PdmDevicePixelRatioScaled: int(QPaintDevice.devicePixelRatioFScale()),
        }
        return sizes.get(metric, _DPI)


class _ForwardingEngine(QPaintEngine):
    def __init__(self, target: QPainter) -> None:
        super().__init__(QPaintEngine.PaintEngineFeature.AllFeatures)
        self._target = target
        self._state: object = None

    def begin(self, device: QPaintDevice) -> bool:
        self._target.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)
        self._target.save()
        return True

    def end(self) -> bool:
        self._target.restore()
        return True

    def type(self) -> QPaintEngine.Type:
        return QPaintEngine.Type.User

    def updateState(self, state: QPaintEngineState) -> None:
        """Each shape reads the painter's state as it is drawn."""

    def drawPath(self, path: QPainterPath) -> None:
        transform = self._forward_state()
        if path == Symbols["o"]:
            # A quarter the size of its curves in a file.
            self._target.drawEllipse(transform.mapRect(path.boundingRect()))
        elif self._target.brush().style() == Qt.BrushStyle.NoBrush:
            # One at a time, so that faint lines darken where they cross, as on screen.
            for line in path.toSubpathPolygons(transform):
                self._target.drawPolyline(line)
        else:
            self._target.drawPath(transform.map(path))

    def drawPolygon(self, points: Any, *_: Any) -> None:
        """The axes, their ticks and the rules. Qt sends lines here unless drawLines is overridden, which crashes."""
        transform = self._forward_state()
        self._target.drawPolyline([transform.map(QPointF(point)) for point in points])

    def drawRects(self, rectangles: Any, *_: Any) -> None:
        """Smoothed edges leave seams between neighbours, unless all are filled as one shape."""
        transform, target = self._forward_state(), self._target
        if target.brush().style() == Qt.BrushStyle.NoBrush:
            return
        mapped = [transform.mapRect(QRectF(rectangle)) for rectangle in rectangles]
        if target.paintEngine().type() == QPaintEngine.Type.Raster:
            target.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            target.drawRects(mapped)
            target.setRenderHint(QPainter.RenderHint.Antialiasing, True)
        else:
            path = QPainterPath()
            path.setFillRule(Qt.FillRule.WindingFill)
            for rectangle in mapped:
                path.addRect(rectangle)
            target.drawPath(path)

    def drawTextItem(self, position: Any, text: QTextItem) -> None:
        source, target = self.painter(), self._target
        self._reset(None)
        target.setTransform(source.transform(), combine=True)
        target.setPen(source.pen().color())
        # The item's own font no longer says which of its properties were chosen, so the page would replace them.
        target.setFont(font(text.font().bold()))
        target.drawText(position, text.text())

    def _forward_state(self) -> QTransform:
        """Give the page the painter's pen, brush and clip. Only on a change, since SVG writes out each one."""
        source = self.painter()
        transform, pen, brush = source.transform(), source.pen(), source.brush()
        clip = transform.mapRect(source.clipBoundingRect())
        pen.setCosmetic(False)
        if self._state != (state := (pen, brush, clip)):
            self._reset(state)
            self._target.setPen(pen)
            self._target.setBrush(brush)
            if source.hasClipping():
                self._target.setClipRect(clip, Qt.ClipOperation.IntersectClip)
        return transform

    def _reset(self, state: object) -> None:
        self._state = state
        self._target.restore()
        self._target.save()
