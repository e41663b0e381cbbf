"""The list of columns: each one's kind, missing count and histogram, with a tick for each predictor."""

from typing import Any, get_args

from PySide6.QtCore import QAbstractTableModel, QPoint, QRectF, QSortFilterProxyModel, Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QHeaderView, QMenu, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from resample_gui.core.arrays import Floats
from resample_gui.core.data.table import Column, Kind
from resample_gui.gui.state.dataset import Dataset, bars
from resample_gui.gui.widgets.basic import tooltip
from resample_gui.gui.widgets.table_views import ROOT, Index, Role
from resample_gui.plot.theme import theme_for

NAME, KIND, MISSING, SHAPE = range(4)
_HEADERS = ("Column", "Kind", "Missing", "")


class _Columns(QAbstractTableModel):
    ticked = Signal(str, bool)

    dataset: Dataset | None = None
    response: str | None = None
    predictors: frozenset[str] | None = None
    bars: dict[int, Floats]

    def column(self, row: int) -> Column:
        assert self.dataset is not None
        return self.dataset.table.columns[row]

    def bars_of(self, row: int) -> Floats:
        if row not in self.bars:
            self.bars[row] = bars(self.column(row))
        return self.bars[row]

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.dataset.table.columns) if self.dataset else 0

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(_HEADERS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        return _HEADERS[section] if role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        return Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsUserCheckable

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        column, part = self.column(index.row()), index.column()
        is_response = column.name == self.response and self.predictors is not None
        if role == Role.DisplayRole:
            return (
                f"{column.name} (response)" if is_response else column.name,
                f"{column.kind} ▾",
                f"{column.missing:,}",
                None,
            )[part]
        if role == Role.CheckStateRole and part == NAME and self.predictors is not None and not is_response:
            return Qt.CheckState.Checked if column.name in self.predictors else Qt.CheckState.Unchecked
        if role == Role.TextAlignmentRole and part == MISSING:
            return Qt.AlignmentFlag.AlignCenter
        if role == Role.ToolTipRole:
            return tooltip("Click to read this column as another kind." if part == KIND else column.name)
        if role == Role.UserRole:
            return column.name
        return None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        self.ticked.emit(self.column(index.row()).name, Qt.CheckState(value) == Qt.CheckState.Checked)
        return True


class _Histograms(QStyledItemDelegate):
    def __init__(self, view: "ColumnList") -> None:
        super().__init__(view)
        self._view = view

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        heights = self._view.columns.bars_of(self._view.row_of(index))
        box, colour = QRectF(option.rect).adjusted(3, 4, -3, -3), theme_for(option.palette).colour("faint")
        step = box.width() / len(heights)
        for position, share in enumerate(heights.tolist()):
            height = max(share * box.height(), share > 0)
            painter.fillRect(
                QRectF(box.left() + position * step, box.bottom() - height, step - (step > 4), height), colour
            )


class ColumnList(QTableView):
    kind_chosen = Signal(str, str)

    def __init__(self) -> None:
        super().__init__()
        self.columns, self.matching = _Columns(self), QSortFilterProxyModel(self)
        self.matching.setSourceModel(self.columns)
        self.matching.setFilterRole(Role.UserRole)
        self.matching.setFilterCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.setModel(self.matching)
        self.setItemDelegateForColumn(SHAPE, _Histograms(self))
        self.setAccessibleName("Columns")
        self.setAccessibleDescription("Space ticks a predictor. The menu key changes a column's kind.")
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.horizontalHeader().setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        for part, widest in ((KIND, "category ▾"), (MISSING, "Missing"), (SHAPE, "00000")):
            self.setColumnWidth(part, self.fontMetrics().horizontalAdvance(widest) + 10)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(self._menu_at)
        self.clicked.connect(self._clicked)

    def row_of(self, index: Index) -> int:
        return self.matching.mapToSource(index).row()

    @property
    def listed(self) -> list[Column]:
        return [
            self.columns.column(self.row_of(self.matching.index(row, 0))) for row in range(self.matching.rowCount())
        ]

    def show_dataset(self, dataset: Dataset | None) -> None:
        self.columns.beginResetModel()
        self.columns.dataset, self.columns.bars = dataset, {}
        self.columns.endResetModel()

    def show_roles(self, response: str | None, predictors: list[str] | None) -> None:
        """`predictors` is None where the method has none."""
        self.columns.response, self.columns.predictors = response, None if predictors is None else frozenset(predictors)
        self.viewport().update()

    def _clicked(self, index: Index) -> None:
        if index.column() == KIND:
            self._offer_kinds(index)

    def _menu_at(self, position: QPoint) -> None:
        index = self.indexAt(position) if self.underMouse() else self.currentIndex()
        if index.isValid():
            self._offer_kinds(index.siblingAtColumn(KIND))

    def _offer_kinds(self, index: Index) -> None:
        column, menu = self.columns.column(self.row_of(index)), QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for kind in get_args(Kind):
            action = menu.addAction(f"Read as a &{kind}")
            action.setCheckable(True)
            action.setChecked(kind == column.kind)
            action.triggered.connect(lambda _=False, kind=kind: self.kind_chosen.emit(column.name, kind))
        menu.popup(self.viewport().mapToGlobal(self.visualRect(index).bottomLeft()))
