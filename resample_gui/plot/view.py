"""The widget that shows a chart."""

import html
from typing import Any

from PySide6.QtCore import QEvent, QObject, QPoint, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import QHelpEvent, QKeyEvent, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from resample_gui.plot.canvas import Canvas
from resample_gui.plot.hover import pick_at, tip_at, values_at
from resample_gui.plot.lettering import EM
from resample_gui.plot.panel import PanelItem
from resample_gui.plot.theme import Style, Theme, theme_for
from resample_gui.report.chart import Axis, Chart

_RESTYLING = (QEvent.Type.PaletteChange, QEvent.Type.FontChange, QEvent.Type.DevicePixelRatioChange)


class ChartView(QWidget):
    """The wheel, a drag, + and − zoom. Shift-drag and the arrow keys pan. A double click or Home resets."""

    picked = Signal(int)

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._chart: Chart | None = None
        self._magnification = 1.0
        self.canvas = Canvas(self)
        self.canvas.viewport().installEventFilter(self)
        self.canvas.scene().sigMouseClicked.connect(self._clicked)
        self.canvas.grid.zoom_changed.connect(self._redraw)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.show_chart(None)

    @property
    def chart(self) -> Chart | None:
        return self._chart

    @property
    def panels(self) -> list[PanelItem]:
        """The plots on show: one, unless the chart has panels."""
        return self.canvas.grid.panels if self._chart else []

    @property
    def theme(self) -> Theme:
        return theme_for(self.palette())

    @property
    def zoomed(self) -> bool:
        return self._chart is not None and self.canvas.grid.zoomed

    def show_chart(self, chart: Chart | None) -> None:
        """A zoom holds, on the same values, for as long as the chart keeps its name, its panels and its axes."""
        keep_zoom = self.zoomed and _identity(chart) == _identity(self._chart)
        self._chart = chart
        self.setAccessibleName(chart.name if chart else "Plot")
        self.setAccessibleDescription(chart.title if chart else "")
        self._draw(keep_zoom)

    def reset_zoom(self) -> None:
        self._draw(keep_zoom=False)

    def set_magnification(self, factor: float) -> None:
        """Enlarge text, lines and points, for a projector."""
        self._magnification = factor
        self._redraw()

    def position_of(self, x: float, y: float, panel: int = 0) -> QPoint:
        """Where a pair of values is drawn, in this widget's pixels."""
        return self.canvas.mapFromScene(self.panels[panel].scene_position(x, y))

    def sizeHint(self) -> QSize:
        return QSize(640, 400)

    def minimumSizeHint(self) -> QSize:
        return QSize(240, 160)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.canvas.setGeometry(self.rect())
        self._redraw()

    def event(self, event: QEvent) -> bool:
        if event.type() in _RESTYLING:
            self._redraw()
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._chart is not None and event.key() in (Qt.Key.Key_Home, Qt.Key.Key_0):
            self.reset_zoom()
        elif self._chart is None or not self.canvas.grid.press(event.key()):
            super().keyPressEvent(event)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A point answers the pointer at once; empty space gives its values once the pointer rests."""
        if isinstance(event, QHelpEvent) and self._chart:
            place = self.canvas.mapToScene(event.pos())
            panel = self.canvas.grid.nearest(place)
            self._show_tip(tip_at(panel, place) or values_at(panel, place), event.globalPos())
            return True
        if isinstance(event, QMouseEvent) and event.type() == QEvent.Type.MouseMove and self._chart:
            place = self.canvas.mapToScene(event.position().toPoint())
            panel = self.canvas.grid.nearest(place)
            clickable = pick_at(panel, place) is not None
            self.canvas.viewport().setCursor(
                Qt.CursorShape.PointingHandCursor if clickable else Qt.CursorShape.ArrowCursor
            )
            self._show_tip("" if event.buttons() else tip_at(panel, place), event.globalPosition().toPoint())
        return False

    def _show_tip(self, text: str, position: QPoint) -> None:
        # A tooltip guesses whether its text is markup, so it is always given markup.
        markup = f'<p style="white-space: pre">{html.escape(text)}</p>' if text else ""
        QToolTip.showText(position, markup, self)

    def _clicked(self, event: Any) -> None:
        if event.button() != Qt.MouseButton.LeftButton or self._chart is None:
            return
        if event.double():
            self.reset_zoom()
        elif (pick := pick_at(self.canvas.grid.nearest(event.scenePos()), event.scenePos())) is not None:
            self.picked.emit(pick)

    def _redraw(self) -> None:
        self._draw(self.zoomed)

    def _draw(self, keep_zoom: bool) -> None:
        magnification = self._magnification * max(self.fontInfo().pixelSize() / EM, 1.0)
        style = Style(self.theme, magnification, self.devicePixelRatioF(), on_screen=True)
        self.canvas.draw(self._chart, QSizeF(self.size()), style, keep_zoom)


def _identity(chart: Chart | None) -> object:
    if chart is None:
        return None
    axes: list[Axis | None] = [chart.x, chart.y, *(axis for panel in chart.panels for axis in (panel.x, panel.y))]
    kinds = [(axis.label, axis.log, axis.reversed, axis.dates) if axis else None for axis in axes]
    return chart.name, kinds
