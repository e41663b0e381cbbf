"""The widget that shows a chart."""

import html
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QResizeEvent, QTransform
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from resample_gui.plot.figure import Figure, lay_out
from resample_gui.plot.hover import coordinates_at, pick_at, tip_at
from resample_gui.plot.lettering import EM
from resample_gui.plot.scale import Span, full_spans
from resample_gui.plot.theme import LIGHT, Theme, theme_for
from resample_gui.plot.zoom import ZoomBox
from resample_gui.report.chart import Chart


class _FigureItem(pg.GraphicsObject):
    """The scene's one drawing. A new result changes what it holds, so streaming creates and destroys no items."""

    def __init__(self) -> None:
        super().__init__()
        self.figure: Figure | None = None
        self.theme = LIGHT

    def hold(self, figure: Figure | None, theme: Theme) -> None:
        self.prepareGeometryChange()
        self.figure, self.theme = figure, theme
        self.update()

    def boundingRect(self) -> QRectF:
        return QRectF(0, 0, self.figure.width, self.figure.height) if self.figure else QRectF()

    def paint(self, painter: QPainter, *_: object) -> None:
        if self.figure:
            self.figure.draw(painter, self.theme, live=True)


class ChartView(QWidget):
    """The wheel, a drag, + and − zoom. Shift-drag and the arrow keys pan. A double click or Home resets."""

    picked = Signal(int)

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._chart: Chart | None = None
        self._magnification = 1.0
        self._full: tuple[Span, Span] = ((0, 1), (0, 1))
        self._item, self._zoom = _FigureItem(), ZoomBox()
        self._canvas = pg.GraphicsView(self)
        self._canvas.addItem(self._item)
        self._canvas.addItem(self._zoom)
        self._canvas.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        # A file dropped on the plot is meant for the window.
        self._canvas.setAcceptDrops(False)
        self._canvas.viewport().setAcceptDrops(False)
        self._canvas.viewport().installEventFilter(self)
        self._canvas.scene().sigMouseClicked.connect(self._clicked)
        self._zoom.sigRangeChanged.connect(self._redraw)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.show_chart(None)

    @property
    def chart(self) -> Chart | None:
        return self._chart

    @property
    def figure(self) -> Figure | None:
        """The chart as it is laid out now."""
        return self._item.figure

    @property
    def theme(self) -> Theme:
        return theme_for(self.palette())

    @property
    def zoomed(self) -> bool:
        return self._zoom.zoomed

    def show_chart(self, chart: Chart | None) -> None:
        """A zoom holds, on the same values, for as long as the chart keeps its name and its axes."""
        keeps_zoom = self.zoomed and _identity(chart) == _identity(self._chart)
        self._chart = chart
        self.setAccessibleName(chart.name if chart else "Plot")
        self.setAccessibleDescription(chart.title if chart else "")
        if self.zoomed and not keeps_zoom:
            self.reset_zoom()
        else:
            self._redraw()

    def reset_zoom(self) -> None:
        self._zoom.reset()

    def set_magnification(self, factor: float) -> None:
        """Enlarge text, lines and points, for a projector."""
        self._magnification = factor
        self._redraw()

    def position_of(self, x: float, y: float) -> QPoint:
        """Where a pair of values is drawn, in this widget's pixels."""
        assert self.figure is not None
        return self._item.mapToScene(QPointF(self.figure.x.place(x)[0], self.figure.y.place(y)[0])).toPoint()

    def sizeHint(self) -> QSize:
        return QSize(640, 400)

    def minimumSizeHint(self) -> QSize:
        return QSize(240, 160)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._canvas.setGeometry(self.rect())
        self._redraw()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.FontChange):
            self._redraw()
        super().changeEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._chart is None or not self._zoom.press(event.key()):
            super().keyPressEvent(event)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A point answers the pointer at once; empty space gives its coordinates once the pointer rests."""
        if isinstance(event, QHelpEvent) and self.figure:
            place = self._item.mapFromScene(QPointF(event.pos()))
            self._show_tip(tip_at(self.figure, place) or coordinates_at(self.figure, place), event.globalPos())
            return True
        if isinstance(event, QMouseEvent) and event.type() == QEvent.Type.MouseMove and self.figure:
            place = self._item.mapFromScene(event.position())
            clickable = pick_at(self.figure, place) is not None
            self._canvas.viewport().setCursor(
                Qt.CursorShape.PointingHandCursor if clickable else Qt.CursorShape.ArrowCursor
            )
            self._show_tip("" if event.buttons() else tip_at(self.figure, place), event.globalPosition().toPoint())
        return False

    def _show_tip(self, text: str, position: QPoint) -> None:
        # A tooltip guesses whether its text is markup, so it is always given markup.
        QToolTip.showText(position, text and f'<p style="white-space: pre">{html.escape(text)}</p>', self)

    def _clicked(self, event: Any) -> None:
        if event.button() != Qt.MouseButton.LeftButton or self.figure is None:
            return
        if event.double():
            self.reset_zoom()
        elif (pick := pick_at(self.figure, self._item.mapFromScene(event.scenePos()))) is not None:
            self.picked.emit(pick)

    def _redraw(self, *_: object) -> None:
        theme, figure = self.theme, None
        scale = self._magnification * max(self.fontInfo().pixelSize() / EM, 1.0)
        if self._chart is not None:
            if not self.zoomed:
                self._full = full_spans(self._chart)
            figure = lay_out(self._chart, self.width() / scale, self.height() / scale, self._zoom.spans(self._full))
        self._canvas.setBackground(theme.background)
        self._item.setTransform(QTransform.fromScale(scale, scale))
        self._item.hold(figure, theme)
        self._zoom.setVisible(figure is not None)
        if figure is not None:
            self._zoom.setGeometry(self._item.mapRectToScene(figure.plot))
            # Otherwise it waits for a repaint, and a wheel turned before then zooms about the wrong point.
            self._zoom.updateMatrix()


def _identity(chart: Chart | None) -> object:
    return chart and (chart.name, [(axis.label, axis.log, axis.reversed) for axis in (chart.x, chart.y)])
