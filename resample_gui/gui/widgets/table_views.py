"""Tables on screen: the data, of which only visible cells are ever formatted, and a report's grids."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTableView

from resample_gui.core.data.table import Table
from resample_gui.report.content import Grid

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_MOST_MEASURED = 200
ROOT = QModelIndex()
_DISPLAY, _ALIGNMENT = int(Role.DisplayRole), int(Role.TextAlignmentRole)
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class _DataModel(QAbstractTableModel):
    table = Table(())
    with_kinds = False

    def rowCount(self, parent: Index = ROOT) -> int:
        return self.table.rows

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.table.columns)

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role not in (_DISPLAY, _ALIGNMENT):
            return None
        column = self.table.columns[index.column()]
        if role == _ALIGNMENT:
            return _RIGHT if column.kind == "number" else None
        value = column.values[index.row()]
        digits = 6 if column.origin and abs(value) < 1e5 else 12
        return f"{value:.{digits}g}" if column.kind == "number" and value % 1 > 0 else column.spell(value)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if role != _DISPLAY:
            return None
        if orientation == Qt.Orientation.Horizontal:
            column = self.table.columns[section]
            return f"{column.name}\n{column.kind}" if self.with_kinds else column.name
        return str(1 + (section if self.table.kept is None else self.table.kept[section]))


class _GridModel(QAbstractTableModel):
    grid = Grid("", (), ())
    numeric: Sequence[bool] = ()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.grid.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.grid.headers)

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role not in (_DISPLAY, _ALIGNMENT):
            return None
        cell = self.grid.rows[index.row()][index.column()]
        return str(cell) if role == _DISPLAY else None if isinstance(cell, str) else _RIGHT

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if role == _ALIGNMENT and section < len(self.numeric):
            return _RIGHT if self.numeric[section] else _LEFT
        return self.grid.headers[section] if role == _DISPLAY and orientation == Qt.Orientation.Horizontal else None


class CompactView(QTableView):
    def __init__(self, model: QAbstractTableModel, name: str) -> None:
        super().__init__()
        model.setParent(self)
        self.setModel(model)
        self.setAccessibleName(name)
        self.setAlternatingRowColors(True)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.horizontalHeader().setHighlightSections(False)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)

    def fit_column(self, column: int, texts: list[str]) -> None:
        """Qt would measure through the model, cell by cell and role by role, which is too slow while streaming."""
        self.setColumnWidth(column, min(max(map(self.fontMetrics().horizontalAdvance, texts)) + 22, 420))


class DataView(CompactView):
    def __init__(self, with_kinds: bool = False) -> None:
        self._model = _DataModel()
        self._model.with_kinds = with_kinds
        super().__init__(self._model, "The data")

    def show_table(self, table: Table) -> None:
        if table is not self._model.table:
            self._model.beginResetModel()
            self._model.table = table
            self._model.endResetModel()
            for position, column in enumerate(table.columns[:_MOST_MEASURED]):
                self.fit_column(
                    position, [column.name, "0" * (17 if column.kind == "date" else 8), *column.levels[:20]]
                )


class GridView(CompactView):
    row_chosen = Signal(int)

    def __init__(self) -> None:
        self._model = _GridModel()
        super().__init__(self._model, "Table of results")
        self.verticalHeader().hide()
        self.setProperty("look", "results")
        self.setShowGrid(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        if self._model.grid.follows_focus and current.row() != previous.row():
            self.row_chosen.emit(current.row())

    def show_grid(self, grid: Grid, focus: int) -> None:
        self.blockSignals(True)
        if grid.name != self._model.grid.name:
            self.scrollToTop()
        self._fill(grid)
        chooses = grid.follows_focus and len(grid.rows) > 1
        if chooses:
            self.selectRow(focus)
        else:
            self.clearSelection()
        self.setToolTip("Click a row to show it in the plots." if chooses else "")
        self.blockSignals(False)

    def _fill(self, grid: Grid) -> None:
        model = self._model
        model.numeric = grid.numeric
        if (len(grid.rows), grid.headers) == (len(model.grid.rows), model.grid.headers):
            model.grid = grid
            self.viewport().update()
        else:
            model.beginResetModel()
            model.grid = grid
            model.endResetModel()
        for column, header in enumerate(grid.headers):
            self.fit_column(
                column, [header, max((str(row[column]) for row in grid.rows[:_MOST_MEASURED]), key=len, default="")]
            )
