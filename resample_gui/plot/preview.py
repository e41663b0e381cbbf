"""A page as it will be exported, scaled to fit."""

from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from resample_gui.plot.images import Page, paint
from resample_gui.report.chart import Chart

_MARGIN = 24


class Preview(QWidget):
    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._shown: tuple[Chart, Page] | None = None
        self.setAccessibleName("Preview")
        self.setMinimumSize(320, 240)

    def show_page(self, chart: Chart, page: Page) -> None:
        self._shown = chart, page
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().mid())
            if self._shown:
                chart, page = self._shown
                room = QSizeF(self.width() - _MARGIN, self.height() - _MARGIN)
                sheet = QRectF()
                sheet.setSize(page.units.scaled(room, Qt.AspectRatioMode.KeepAspectRatio))
                sheet.moveCenter(QRectF(self.rect()).center())
                paint(chart, painter, sheet, page, live=True)
