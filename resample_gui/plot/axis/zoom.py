"""Zooming and panning."""

from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt

from resample_gui.plot.axis.scale import Span

_SMALLEST_DRAG = 6
_STEPS: dict[int, tuple[float, float]] = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Down: (0, -1),
    Qt.Key.Key_Up: (0, 1),
}
_FACTORS: dict[int, float] = {Qt.Key.Key_Plus: 0.8, Qt.Key.Key_Equal: 0.8, Qt.Key.Key_Minus: 1.25}


class ZoomBox(pg.ViewBox):
    """A view box in which a drag zooms to a box, and Shift or the middle button pans."""

    def __init__(self) -> None:
        super().__init__(enableMenu=False, defaultPadding=0)
        # Each mark clips itself, so that a point on the edge can be drawn whole.
        self.setFlag(self.GraphicsItemFlag.ItemClipsChildrenToShape, False)
        self.disableAutoRange()
        self._home: tuple[Span, Span] = ((0, 1), (0, 1))

    @property
    def spans(self) -> tuple[Span, Span]:
        (left, right), (bottom, top) = self.viewRange()
        return (left, right), (bottom, top)

    @property
    def zoomed(self) -> bool:
        return self.spans != self._home

    def set_home(self, x: Span, y: Span) -> None:
        """Show these spans, and keep any zoom within reach of them."""
        if (x, y) == self._home == self.spans:
            return
        self._home = x, y
        for name, (low, high) in zip("xy", self._home):
            # The narrowest view still has digits to tell its ticks apart.
            narrowest = max((high - low) * 1e-6, max(-low, high) * 1e-13)
            reach = 2 * (high - low)
            self.setLimits(
                **{f"{name}Min": low - reach, f"{name}Max": high + reach, f"min{name.upper()}Range": narrowest}
            )
        self.setRange(xRange=x, yRange=y, padding=0)

    def press(self, key: int) -> bool:
        """Whether the key is one that zooms or pans."""
        if key in _FACTORS:
            self.scaleBy((_FACTORS[key], _FACTORS[key]))
        elif key in _STEPS and self.zoomed:
            across, up = _STEPS[key]
            across, up = -across if self.xInverted() else across, -up if self.yInverted() else up
            self.translateBy((across * self.viewRect().width() / 10, up * self.viewRect().height() / 10))
        else:
            return False
        return True

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        if event.isStart():
            shifted = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            pans = shifted or event.button() == Qt.MouseButton.MiddleButton
            self.setMouseMode(self.PanMode if pans else self.RectMode)
        super().mouseDragEvent(event, axis)
        # The canvas does not repaint for its items, and the dragged box has moved.
        self.getViewWidget().viewport().update()

    def updateScaleBox(self, start: QPointF, end: QPointF) -> None:
        area = self.rect()
        end = QPointF(min(max(end.x(), area.left()), area.right()), min(max(end.y(), area.top()), area.bottom()))
        super().updateScaleBox(start, end)
        self.rbScaleBox.setPen(pg.mkPen(128, 128, 128))
        self.rbScaleBox.setBrush(pg.mkBrush(128, 128, 128, 50))

    def showAxRect(self, box: QRectF, **options: Any) -> None:
        # A click from an unsteady hand is not a request to zoom in on one pixel.
        dragged = self.childGroup.mapRectToParent(box.normalized())
        if min(dragged.width(), dragged.height()) >= _SMALLEST_DRAG:
            super().showAxRect(box, **options)
