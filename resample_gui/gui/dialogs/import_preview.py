"""Shows a file's cells beside the table that is read from them, and lets the user say how to read it."""

import os
import threading
from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QHBoxLayout,
    QLabel,
    QRadioButton,
    QSplitter,
    QVBoxLayout,
    QWidget,
)

from resample_gui.core.data.table import Table
from resample_gui.core.problems import InputError, counted, warning
from resample_gui.core.spec.reading import BY_COLUMN, MOST_HEADER_ROWS, Area, Reading
from resample_gui.files.reader import FilePreview, preview
from resample_gui.gui.dialogs.import_grid import RawGrid
from resample_gui.gui.dialogs.import_settings import ImportSettings
from resample_gui.gui.widgets.basic import Text
from resample_gui.gui.widgets.problem_list import ProblemList
from resample_gui.gui.widgets.table_views import DataView

_UNMARKED = {"range": None, "header_row": None, "header_rows": None}
# The style's own outline is darker than the window, and so is lost in the dark theme.
_UNTICKED = """QRadioButton::indicator:unchecked { background: palette(base);
    border: 1px solid palette(placeholder-text); border-radius: 7px; width: 12px; height: 12px; }"""


class ImportPreview(QDialog):
    """`reading` is the reading that was passed in, with the user's choices."""

    def __init__(self, path: str | os.PathLike[str], reading: Reading | None = None, parent: QWidget | None = None):
        super().__init__(parent)
        self._path, self.reading = Path(path), reading or Reading()
        self._pending: Future[FilePreview] | None = None
        self.seen = FilePreview()
        self.setWindowTitle(f"Import {self._path.name}")
        self.settings, self.grid, self.rows = ImportSettings(), RawGrid(), DataView(with_kinds=True)
        self.marks_table, self.marks_header = QRadioButton("the &table"), QRadioButton("its header ro&ws")
        self.summary, self.messages = Text(bold=True), ProblemList("Messages")
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Open | QDialogButtonBox.StandardButton.Cancel)
        self.open_button = self.buttons.button(QDialogButtonBox.StandardButton.Open)
        self._file_side, self._timer = QWidget(), QTimer(self, interval=15)
        self._lay_out()
        self.settings.changed.connect(self._change)
        self.grid.marked.connect(self._mark)
        self.messages.fix_chosen.connect(lambda changes: self._change(changes["reading"]))
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self._timer.timeout.connect(self._collect)
        self._refresh()

    @property
    def busy(self) -> bool:
        return self._timer.isActive()

    def _lay_out(self) -> None:
        self.marks_table.setChecked(True)
        for button in (self.marks_table, self.marks_header):
            button.setStyleSheet(_UNTICKED)
        marking = QHBoxLayout()
        for widget in (QLabel("In the file. Drag to mark"), self.marks_table, self.marks_header):
            marking.addWidget(widget)
        marking.addStretch()
        file_side, read_side = QVBoxLayout(self._file_side), QVBoxLayout(table_side := QWidget())
        file_side.addLayout(marking)
        file_side.addWidget(self.grid)
        self.summary.setMinimumHeight(self.marks_table.sizeHint().height())
        read_side.addWidget(self.summary)
        read_side.addWidget(self.rows, 1)
        self.rows.setAccessibleName("As read")
        sides = QSplitter(childrenCollapsible=False)
        for side, inner in ((self._file_side, file_side), (table_side, read_side)):
            inner.setContentsMargins(0, 6, 0, 0)
            sides.addWidget(side)
        sides.setSizes([580, 480])
        # The room for messages stays as it is, or the cells would move under the pointer.
        below = QVBoxLayout(room := QWidget())
        below.setContentsMargins(0, 0, 0, 0)
        below.addWidget(self.messages, 0, Qt.AlignmentFlag.AlignTop)
        room.setFixedHeight(7 * self.fontMetrics().height())
        layout = QVBoxLayout(self)
        for part in (self.settings, sides, room, self.buttons):
            layout.addWidget(part, 1 if part is sides else 0)
        self.resize(1080, 660)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Enter in a field applies what was typed. It must not also open the table unseen.
        typed = self.settings.isAncestorOf(self.focusWidget()) and (self.busy or self.settings.range.hasFocus())
        if not (typed and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)):
            super().keyPressEvent(event)

    def _mark(self, area: Area) -> None:
        """A range's letters depend on the separator, so that is fixed with it."""
        changes: dict[str, Any] = dict(_UNMARKED)
        if self.seen.format == "text":
            changes["separator"] = self.seen.detected.separator
        if self.marks_header.isChecked():
            rows = sum(area.top <= line < (area.bottom or line + 1) for line, _ in self.seen.cells)
            changes["header_rows"] = min(rows, MOST_HEADER_ROWS)
            area = _with_header(self.reading.area if self.seen.table else None, area)
        self._change(changes | {"range": str(area)})

    def _change(self, changes: Mapping[str, Any]) -> None:
        before = self.reading.model_dump()
        merged = {name: before[name] | new if isinstance(new, dict) else new for name, new in changes.items()}
        # What was marked on one sheet means nothing on another.
        lapsed = _UNMARKED if changes.get("sheet", before["sheet"]) != before["sheet"] else {}
        if (reading := Reading.model_validate(before | lapsed | merged)) != self.reading:
            self.reading = reading
            self._refresh()

    def _refresh(self) -> None:
        self.settings.show_settings(self.reading, self.seen)
        self.open_button.setEnabled(False)
        self.summary.setText("Reading…")
        self._pending = Future()
        # A large sheet takes seconds to unpack. The thread touches no widget, so the dialog may close before it ends.
        threading.Thread(target=_look, args=(self._path, self.reading, self._pending), daemon=True).start()
        self._timer.start()

    def _collect(self) -> None:
        if not self._pending or not self._pending.done():
            return
        self._timer.stop()
        seen = self._pending.result()
        # After a slip such as a mistyped range, the cells and the sheets stay there to choose from.
        self.seen = seen if seen.error is None or seen.cells else _refused(self.seen, seen)
        if seen.table is not None:
            self.reading = _about_columns_of(seen.table, self.reading)
        self._show(self.seen)

    def _show(self, seen: FilePreview) -> None:
        self.settings.show_settings(self.reading, seen)
        self._file_side.setVisible(seen.format in ("text", "workbook"))
        self.grid.show_cells(seen)
        self.rows.show_table(table := seen.table or Table(()))
        if seen.error:
            self.summary.setText("Not read")
            self.messages.show_problems([warning(str(seen.error), seen.error.fix)])
        else:
            size = f"{counted(table.rows, 'row')} and {counted(len(table.columns), 'column')}"
            self.summary.setText(f"As read: {size}{'' if seen.whole else ' at the start of the file'}")
            self.messages.show_problems(sorted(table.problems, key=lambda problem: problem.severity != "warning"))
        self.open_button.setEnabled(seen.table is not None)
        self.open_button.setDefault(True)


def _with_header(table: Area | None, header: Area) -> Area:
    """The table that was marked, if the header belongs to it. Otherwise the table runs down from the header."""
    if table and header.bottom and header.left < table.right and table.left < header.right:
        within = table.top <= header.bottom and (table.bottom is None or header.bottom < table.bottom)
        if within and (table.bottom or header.top <= table.top + 1):
            return replace(table, top=header.top)
    return replace(header, bottom=None)


def _refused(before: FilePreview, seen: FilePreview) -> FilePreview:
    if seen.error is not None and seen.error.field == "range":
        return replace(before, table=None, area=None, error=seen.error)
    return seen


def _about_columns_of(table: Table, reading: Reading) -> Reading:
    """Another sheet or header has other columns, and choices about the old ones would only be refused."""
    kept: dict[str, Any] = {}
    for field in BY_COLUMN:
        chosen = getattr(reading, field)
        names = [name for name in chosen if name in table.by_name]
        kept[field] = {name: chosen[name] for name in names} if isinstance(chosen, dict) else tuple(names)
    return reading.model_copy(update=kept)


def _look(path: Path, reading: Reading, answer: "Future[FilePreview]") -> None:
    try:
        answer.set_result(preview(path, reading))
    except Exception as error:
        # Left alone, it would reach only standard error, and the dialog would wait for ever.
        answer.set_result(FilePreview(error=InputError(f"The preview failed: {error!r}. Try other settings.")))
