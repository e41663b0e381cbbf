"""The scene of a whole chart. The screen, the preview and every export draw one of these."""

import pyqtgraph as pg
from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QPainter, QTransform
from PySide6.QtWidgets import QGraphicsScene, QWidget

from resample_gui.plot.legend import Legend
from resample_gui.plot.lettering import LINE, room_for, widest, wrapped, write
from resample_gui.plot.panel_grid import PanelGrid
from resample_gui.plot.theme import Style
from resample_gui.report.chart import Chart

_PAD = 8.0
_NARROWEST = 20.0


class Canvas(pg.GraphicsView):
    """A title, the panels and a legend, in a scene whose units are the chart's."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.title, self.grid, self.legend = pg.LabelItem(), PanelGrid(), Legend()
        # Every result moves every item, so an index would only cost time, and the items' own updates a second paint.
        self.scene().setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self.setViewportUpdateMode(self.ViewportUpdateMode.NoViewportUpdate)
        self.setCacheMode(self.CacheModeFlag.CacheNone)
        self.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)
        self.setAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop)
        self.setResizeAnchor(self.ViewportAnchor.NoAnchor)
        # The background covers everything, so nothing beneath it need be painted.
        self.viewport().setAutoFillBackground(False)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        for item in (self.title, self.grid, self.legend):
            self.addItem(item)
        # A file dropped on the plot is meant for the window.
        self.setAcceptDrops(False)
        self.viewport().setAcceptDrops(False)

    def draw(self, chart: Chart | None, pixels: QSizeF, style: Style, keep_zoom: bool = False) -> None:
        size = pixels / style.magnification
        self.setBackground(style.theme.background)
        # Rounded down, or the view would have a pixel to scroll.
        self.setSceneRect(0, 0, size.width() - 1e-6, size.height() - 1e-6)
        self.setTransform(QTransform.fromScale(style.magnification, style.magnification))
        for item in (self.title, self.grid, self.legend):
            item.setVisible(chart is not None)
        if chart is not None:
            self.grid.set_chart(chart, keep_zoom)
            self._lay_out(chart, size.width(), size.height(), style)
        self.viewport().update()

    def _lay_out(self, chart: Chart, width: float, height: float, style: Style) -> None:
        """Give the text the room it needs and the panels the rest."""
        inner = max(width - 2 * _PAD, _NARROWEST)
        title = wrapped(chart.title, inner, max(int(height / 4 / LINE), 1), bold=True)
        top = _PAD + room_for(title) + LINE / 2
        legend_top = height - _PAD / 2 - self.legend.fit(chart.all_marks if chart.legend else [], inner, height * 0.3)
        self.grid.draw(QRectF(_PAD, top, inner, legend_top - top), width * 0.35, height * 0.3, style)

        centre, title_width = self.grid.plot_area.center().x(), widest(title, bold=True)
        write(self.title, title, style.theme.ink, bold=True)
        self.title.setGeometry(max(min(centre - title_width / 2, width - _PAD - title_width), _PAD), _PAD, 0, 0)
        self.legend.setPos(_PAD, legend_top)
        self.legend.draw(centre - _PAD, inner, style)

    def updateMatrix(self, propagate: bool = True) -> None:
        """The stock view resets its transform whenever it is resized, which would undo the magnification."""
