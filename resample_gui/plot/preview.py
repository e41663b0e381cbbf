"""A page as it will be exported, scaled to fit."""

from PySide6.QtCore import QRect, QSizeF, Qt
from PySide6.QtGui import QPalette, QResizeEvent
from PySide6.QtWidgets import QWidget

from resample_gui.plot.canvas import Canvas
from resample_gui.plot.images import Page
from resample_gui.plot.theme import LIGHT, Style
from resample_gui.report.chart import Chart

_MARGIN = 24


class Preview(QWidget):
    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._shown: tuple[Chart, Page] | None = None
        self._canvas = Canvas(self)
        self._canvas.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._canvas.hide()
        self.setAccessibleName("Preview")
        self.setMinimumSize(320, 240)
        self.setBackgroundRole(QPalette.ColorRole.Mid)
        self.setAutoFillBackground(True)

    def show_page(self, chart: Chart, page: Page) -> None:
        self._shown = chart, page
        room = QSizeF(self.width() - _MARGIN, self.height() - _MARGIN)
        pixels = page.units.scaled(room, Qt.AspectRatioMode.KeepAspectRatio)
        sheet = QRect()
        sheet.setSize(pixels.toSize())
        sheet.moveCenter(self.rect().center())
        style = Style(LIGHT, pixels.width() / page.units.width(), self.devicePixelRatioF(), on_screen=True)
        self._canvas.setGeometry(sheet)
        self._canvas.draw(chart, pixels, style)
        self._canvas.show()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._shown:
            self.show_page(*self._shown)
