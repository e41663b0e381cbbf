"""The whole table, with each column's kind and histogram over it."""

from typing import get_args

from PySide6.QtCore import QPoint, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QFont, QPainter
from PySide6.QtWidgets import QHeaderView, QMenu

from resample_gui.core.arrays import Floats
from resample_gui.core.data.table import Column, Kind, Table
from resample_gui.core.design.design import MOST_LEVELS
from resample_gui.gui.state.dataset import bars
from resample_gui.gui.widgets.table_views import DataView
from resample_gui.plot.theme import theme_for

_MARGIN, _BARS_HEIGHT = 8, 26


class _Header(QHeaderView):
    def __init__(self, view: DataView) -> None:
        super().__init__(Qt.Orientation.Horizontal, view)
        self.table, self.bars = Table(()), dict[int, Floats]()
        self.setSectionsClickable(True)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setToolTip("Click a column to read it as another kind, or to change its levels.")

    def sizeHint(self) -> QSize:
        return QSize(100, 2 * self.fontMetrics().height() + _BARS_HEIGHT + 2 * _MARGIN)

    def paintSection(self, painter: QPainter, rectangle: QRect, position: int) -> None:
        if position >= len(self.table.columns):
            return
        column, palette, line = self.table.columns[position], self.palette(), self.fontMetrics().height()
        box = rectangle.adjusted(_MARGIN, _MARGIN // 2, -_MARGIN, -_MARGIN // 2)
        painter.save()
        painter.fillRect(rectangle, palette.window())
        painter.setPen(palette.mid().color())
        painter.drawPolyline([rectangle.bottomLeft(), rectangle.bottomRight(), rectangle.topRight()])
        for at, (text, colour) in enumerate(
            [(column.name, palette.windowText()), (kind_text(column), palette.placeholderText())]
        ):
            font = QFont(self.font())
            font.setBold(not at)
            painter.setFont(font)
            painter.setPen(colour.color())
            shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, box.width())
            painter.drawText(
                QRect(box.left(), box.top() + at * line, box.width(), line), Qt.TextFlag.TextSingleLine, shown
            )
        if position not in self.bars:
            self.bars[position] = bars(column)
        heights, blue = self.bars[position], theme_for(palette).colour("training", 0.65)
        step = min(box.width(), 110) / len(heights)
        for at, share in enumerate(heights.tolist()):
            height = max(share * _BARS_HEIGHT, 1) if share else 0
            painter.fillRect(QRectF(box.left() + at * step, box.bottom() - height, step - 1, height), blue)
        painter.restore()


def kind_text(column: Column) -> str:
    return f"{column.kind} ▾  {column.missing:,} missing" if column.missing else f"{column.kind} ▾"


class DataTable(DataView):
    kind_chosen = Signal(str, str)
    levels_asked = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._header = _Header(self)
        self.setHorizontalHeader(self._header)
        self.setAccessibleDescription("The menu key changes a column's kind.")
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(self._menu_at)
        self._header.sectionClicked.connect(self._offer_kinds)

    def show_table(self, table: Table) -> None:
        self._header.table, self._header.bars = table, {}
        self._header.setDefaultSectionSize(self.fontMetrics().horizontalAdvance("category ▾ 000"))
        super().show_table(table)
        for position, column in enumerate(table.columns[:200]):
            widest = max(self.fontMetrics().horizontalAdvance(text) for text in (kind_text(column), f"{column.name}  "))
            self.setColumnWidth(
                position, max(self.columnWidth(position), min(round(1.1 * widest) + 2 * _MARGIN, 260), 96)
            )

    def _menu_at(self, position: QPoint) -> None:
        index = self.indexAt(position) if self.underMouse() else self.currentIndex()
        if index.isValid():
            self._offer_kinds(index.column())

    def _offer_kinds(self, position: int) -> None:
        column, menu = self._header.table.columns[position], QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for kind in get_args(Kind):
            action = menu.addAction(f"Read as a &{kind}")
            action.setCheckable(True)
            action.setChecked(kind == column.kind)
            action.triggered.connect(lambda _=False, kind=kind: self.kind_chosen.emit(column.name, kind))
        menu.addSeparator()
        levels = menu.addAction("Reorder, rename or merge &levels…")
        levels.setEnabled(
            column.kind != "date" and 0 < column.distinct <= (MOST_LEVELS if column.kind == "category" else 100)
        )
        levels.triggered.connect(lambda: self.levels_asked.emit(column.name))
        corner = QPoint(self._header.sectionViewportPosition(position), self._header.height())
        menu.popup(self._header.mapToGlobal(corner))
