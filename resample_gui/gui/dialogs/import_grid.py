"""A file's cells as they stand, with the table shaded. Dragging over them marks a range."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QFont, QGuiApplication, QMouseEvent
from PySide6.QtWidgets import QTableView

from resample_gui.core.spec.reading import Area, column_letters
from resample_gui.files.reader import FilePreview
from resample_gui.gui.widgets.basic import tooltip
from resample_gui.gui.widgets.table_views import ROOT, CompactView, Index, Role

_SHOWN_CHARACTERS = 400
_HEADER_SHADE, _TABLE_SHADE = 0.4, 0.13
_SETTLE_MILLISECONDS = 60


class _Cells(QAbstractTableModel):
    seen = FilePreview()
    width = 0

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.seen.cells)

    def columnCount(self, parent: Index = ROOT) -> int:
        return self.width

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role != Role.DisplayRole:
            return None
        if orientation == Qt.Orientation.Horizontal:
            return column_letters(section)
        return str(self.seen.cells[section][0] + 1)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        (line, row), place, area = self.seen.cells[index.row()], index.column(), self.seen.area
        if role in (Role.DisplayRole, Role.ToolTipRole):
            text = row[place - self.seen.left][:_SHOWN_CHARACTERS] if 0 <= place - self.seen.left < len(row) else ""
            return text if role == Role.DisplayRole else tooltip(text) if text else None
        if area is None or not (area.top <= line < (area.bottom or 0) and area.left <= place < area.right):
            return None
        in_header = line in self.seen.header_lines
        if role == Role.BackgroundRole:
            shade = QColor(QGuiApplication.palette().highlight().color())
            shade.setAlphaF(_HEADER_SHADE if in_header else _TABLE_SHADE)
            return shade
        if role == Role.FontRole and in_header:
            font = QFont()
            font.setBold(True)
            return font
        return None


class RawGrid(CompactView):
    marked = Signal(object)

    def __init__(self) -> None:
        self._cells = _Cells()
        super().__init__(self._cells, "In the file")
        self.setAccessibleDescription("Shift and the arrow keys mark a range, as dragging does.")
        self.setAlternatingRowColors(False)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setSelectionMode(QTableView.SelectionMode.ContiguousSelection)
        self.horizontalHeader().setDefaultSectionSize(self.fontMetrics().horizontalAdvance("0" * 11))
        self._settling = QTimer(self, interval=_SETTLE_MILLISECONDS)
        self._settling.timeout.connect(self._finish_marking)
        self.selectionModel().selectionChanged.connect(lambda: self._settling.start())

    def show_cells(self, seen: FilePreview) -> None:
        cells, width = self._cells, seen.left + max((len(row) for _, row in seen.cells), default=0)
        # A reset would lose the place that the user has scrolled to.
        if (len(seen.cells), width) == (cells.rowCount(), cells.width):
            cells.seen = seen
            self.viewport().update()
            return
        cells.beginResetModel()
        cells.seen, cells.width = seen, width
        cells.endResetModel()
        self.horizontalHeader().setStretchLastSection(width == 1)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        # Qt stops scrolling when the pointer leaves the grid, which is just where people drag it to scroll.
        edge, at = self.viewport().rect(), event.position()
        inside = QPointF(min(max(at.x(), 0), edge.right()), min(max(at.y(), 0), edge.bottom()))
        where = self.viewport().mapToGlobal(inside)
        super().mouseMoveEvent(
            QMouseEvent(event.type(), inside, where, event.button(), event.buttons(), event.modifiers())
        )

    def _finish_marking(self) -> None:
        """Marking ends when the button or the Shift key is let go. One cell alone is only a click."""
        shift = QGuiApplication.queryKeyboardModifiers() & Qt.KeyboardModifier.ShiftModifier
        if QGuiApplication.mouseButtons() != Qt.MouseButton.NoButton or shift:
            return
        self._settling.stop()
        selection = self.selectionModel().selection()
        parts = [selection.at(place) for place in range(selection.count())]
        if sum(part.width() * part.height() for part in parts) < 2:
            return
        top, bottom = min(part.top() for part in parts), max(part.bottom() for part in parts)
        left, right = min(part.left() for part in parts), max(part.right() for part in parts)
        seen = self._cells.seen
        runs_on = not seen.whole and bottom == len(seen.cells) - 1
        self.clearSelection()
        self.marked.emit(Area(seen.cells[top][0], left, None if runs_on else seen.cells[bottom][0] + 1, right + 1))
