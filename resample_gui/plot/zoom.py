"""Zooming and panning."""

from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt

from resample_gui.plot.scale import Span, part_of

_WHOLE = (0.0, 1.0)
_SMALLEST_DRAG = 6
_STEPS: dict[int, tuple[float, float]] = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Down: (0, -1),
    Qt.Key.Key_Up: (0, 1),
}
_FACTORS: dict[int, float] = {Qt.Key.Key_Plus: 0.8, Qt.Key.Key_Equal: 0.8, Qt.Key.Key_Minus: 1.25}


class ZoomBox(pg.ViewBox):
    """Lies over the plot and takes the wheel and drags: left zooms to a box, and Shift or middle pans.

    Its range is a fraction of the unzoomed chart, so that no data, however large or small, upsets Qt's transforms.
    """

    def __init__(self) -> None:
        super().__init__(enableMenu=False, defaultPadding=0)
        self.setLimits(xMin=-2, xMax=3, yMin=-2, yMax=3, minXRange=1e-6, minYRange=1e-6)
        self.reset()

    @property
    def zoomed(self) -> bool:
        return any(tuple(fractions) != _WHOLE for fractions in self.viewRange())

    def reset(self) -> None:
        self.setRange(xRange=_WHOLE, yRange=_WHOLE, padding=0)

    def spans(self, full: tuple[Span, Span]) -> tuple[Span, Span]:
        across, up = self.viewRange()
        return part_of(full[0], across), part_of(full[1], up)

    def press(self, key: int) -> bool:
        """Whether the key is one that zooms, pans or resets."""
        if key in _FACTORS:
            self.scaleBy((_FACTORS[key], _FACTORS[key]))
        elif key in _STEPS and self.zoomed:
            across, up = _STEPS[key]
            self.translateBy((across * self.viewRect().width() / 10, up * self.viewRect().height() / 10))
        elif key in (Qt.Key.Key_Home, Qt.Key.Key_0):
            self.reset()
        else:
            return False
        return True

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        if event.isStart():
            shifted = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            pans = shifted or event.button() == Qt.MouseButton.MiddleButton
            self.setMouseMode(self.PanMode if pans else self.RectMode)
        super().mouseDragEvent(event, axis)

    def updateScaleBox(self, start: QPointF, end: QPointF) -> None:
        super().updateScaleBox(start, end)
        self.rbScaleBox.setPen(pg.mkPen(128, 128, 128))
        self.rbScaleBox.setBrush(pg.mkBrush(128, 128, 128, 50))

    def showAxRect(self, box: QRectF, **options: Any) -> None:
        # A click from an unsteady hand is not a request to zoom in on one pixel.
        dragged = self.childGroup.mapRectToParent(box.normalized())
        if min(dragged.width(), dragged.height()) >= _SMALLEST_DRAG:
            super().showAxRect(box, **options)
