"""The columns that could be predictors, each with a tick."""

from collections.abc import Mapping, Sequence
from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPoint, QSize, QSortFilterProxyModel, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QLineEdit, QListView, QSizePolicy, QWidget

from resample_gui.core.data.table import Column
from resample_gui.gui.widgets.basic import across, button, down, quiet, styled, tooltip
from resample_gui.gui.widgets.table_views import ROOT, Index, Role

_MOST_LEVELS_TICKED = 30
_SEARCH_FROM = 13
_ARROW_WIDTH = 34


class _Ticks(QAbstractListModel):
    row_height = 20
    columns: Sequence[Column] = ()
    ticked: frozenset[str] = frozenset()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.columns)

    def flags(self, index: Index) -> Qt.ItemFlag:
        # A click anywhere on the row ticks it, so the view must not do so too.
        return Qt.ItemFlag.ItemIsEnabled

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        column = self.columns[index.row()]
        if role == Role.DisplayRole:
            return column.name
        if role == Role.CheckStateRole:
            return Qt.CheckState.Checked if column.name in self.ticked else Qt.CheckState.Unchecked
        if role == Role.SizeHintRole:
            return QSize(0, self.row_height)
        if role == Role.ToolTipRole:
            return tooltip(f"{column.name}: a {column.kind}, with {column.missing:,} missing")
        return None


class _View(QListView):
    """If it has `remarks`, a ticked row ends in its own and in an arrow, which opens the predictor's menu."""

    pressed_space = Signal(object)
    remarks: Mapping[str, str] | None = None

    def _has_arrow(self, index: QModelIndex) -> bool:
        return self.remarks is not None and index.data(Role.CheckStateRole) == Qt.CheckState.Checked

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self.viewport()) as painter:
            painter.setPen(self.palette().link().color())
            index = self.indexAt(QPoint(1, 1))
            while index.isValid() and (box := self.visualRect(index)).top() < self.viewport().height():
                if self._has_arrow(index) and self.remarks is not None:
                    box.setRight(self.viewport().width() - 6)
                    room = box.width() - self.fontMetrics().horizontalAdvance(f"{index.data()}    ▾") - 2 * box.height()
                    remark = self.fontMetrics().elidedText(
                        self.remarks.get(index.data(), ""), Qt.TextElideMode.ElideRight, room
                    )
                    painter.drawText(box, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, f"{remark}  ▾")
                index = index.siblingAtRow(index.row() + 1)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        position = event.position().toPoint()
        if position.x() > self.viewport().width() - _ARROW_WIDTH and self._has_arrow(self.indexAt(position)):
            self.customContextMenuRequested.emit(position)
        else:
            super().mouseReleaseEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and self.currentIndex().isValid():
            self.pressed_space.emit(self.currentIndex())
        else:
            super().keyPressEvent(event)


class PredictorList(QWidget):
    """`changed` carries the names that are now wanted, in the order ticked."""

    changed = Signal(list)
    # With a ticked predictor's name, and a place on the screen.
    menu_asked = Signal(str, QPoint)

    def __init__(self, most_rows: int) -> None:
        super().__init__()
        self._most_rows, self._ticked = most_rows, list[str]()
        self._model, self._matching = _Ticks(self), QSortFilterProxyModel(self)
        self._model.row_height = self.fontMetrics().height() + 5
        self._matching.setSourceModel(self._model)
        self._matching.setFilterCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.view, self.search, self.count = _View(), QLineEdit(), quiet()
        self.view.setModel(self._matching)
        self.view.setUniformItemSizes(True)
        self.view.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.view.setAccessibleName("Predictors")
        self.view.setAccessibleDescription("Space ticks a predictor.")
        self.search.setPlaceholderText("Find a column")
        self.search.setAccessibleName("Find a column")
        self.search.setClearButtonEnabled(True)
        self.count.setWordWrap(False)
        self.all = styled(button("All", self._tick_all, "Tick every listed column that can be a predictor"), "link")
        self.none = styled(button("None", self._tick_none, "Untick every listed column"), "link")
        self.setLayout(down(self.search, self.view, across(self.count, None, self.all, self.none), spacing=2))
        self.setFocusProxy(self.view)
        self.search.textChanged.connect(self._matching.setFilterFixedString)
        for signal in (self.view.clicked, self.view.pressed_space):
            signal.connect(lambda index: self.toggle(index.data()))
        self.view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.view.customContextMenuRequested.connect(self._ask_menu)

    def _ask_menu(self, position: QPoint) -> None:
        index = self.view.indexAt(position) if self.view.underMouse() else self.view.currentIndex()
        if index.isValid() and index.data() in self._ticked:
            corner = self.view.visualRect(index).bottomLeft()
            self.menu_asked.emit(index.data(), self.view.viewport().mapToGlobal(corner))

    @property
    def listed(self) -> list[Column]:
        matching = self._matching
        return [
            self._model.columns[matching.mapToSource(matching.index(at, 0)).row()] for at in range(matching.rowCount())
        ]

    def offer(self, columns: Sequence[Column], ticked: Sequence[str], remarks: Mapping[str, str] | None = None) -> None:
        self.view.remarks = remarks
        self._ticked, self._model.ticked = list(ticked), frozenset(ticked)
        if list(columns) != list(self._model.columns):
            self._model.beginResetModel()
            self._model.columns = columns
            self._model.endResetModel()
            self.search.setVisible(len(columns) >= _SEARCH_FROM)
            self.search.clear()
            rows = min(max(len(columns), 1), self._most_rows + 0.5)
            self.view.setFixedHeight(round(rows * self._model.row_height) + 6)
            if first := next((at for at, column in enumerate(columns) if column.name in self._model.ticked), 0):
                self.view.scrollTo(self._matching.index(first, 0))
        self.count.setText(f"{len(ticked):,} of {len(columns):,} ticked")
        self.view.viewport().update()

    def toggle(self, name: str) -> None:
        others = [other for other in self._ticked if other != name]
        self.changed.emit(others if name in self._ticked else [*others, name])

    def _tick_all(self) -> None:
        usable = [
            each.name
            for each in self.listed
            if len(each.levels) <= min(_MOST_LEVELS_TICKED, max(len(each.values) // 2, 4))
            and each.missing < len(each.values)
        ]
        self.changed.emit(list(dict.fromkeys([*self._ticked, *usable])))

    def _tick_none(self) -> None:
        listed = {column.name for column in self.listed}
        self.changed.emit([name for name in self._ticked if name not in listed])
