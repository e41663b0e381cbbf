"""Shows a file's lines beside the table that is read from them, and lets the user say how to read it."""

import os
import threading
from collections.abc import Mapping
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, QTimer
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QGridLayout,
    QLabel,
    QPlainTextEdit,
    QPushButton,
    QSpinBox,
    QSplitter,
    QTableView,
    QVBoxLayout,
    QWidget,
)

from resample_gui.core.data.table import Table
from resample_gui.core.problems import Fix, InputError, counted
from resample_gui.core.spec.reading import SEPARATOR_LABELS, Reading
from resample_gui.files.reader import Preview, preview

SHOWN_LINES = 300
SHOWN_CHARACTERS = 400
_CHOICES: dict[str, Mapping[str, str]] = {
    "separator": SEPARATOR_LABELS,
    "decimal": {".": "Point (1.5)", ",": "Comma (1,5)"},
    "encoding": {
        "utf-8": "UTF-8",
        "utf-16": "UTF-16",
        "utf-16-le": "UTF-16, unmarked",
        "cp1252": "Western European",
        "cp1250": "Central European",
        "cp1251": "Cyrillic",
        "cp1253": "Greek",
        "cp1254": "Turkish",
        "cp1255": "Hebrew",
        "cp1256": "Arabic",
        "cp1257": "Baltic",
        "cp932": "Japanese",
        "gb18030": "Chinese, simplified",
        "cp950": "Chinese, traditional",
        "cp949": "Korean",
        "mac-roman": "Old Mac",
    },
    "sheet": {},
}
Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()


class _Rows(QAbstractTableModel):
    table = Table(())

    def show(self, table: Table | None) -> None:
        self.beginResetModel()
        self.table = table or Table(())
        self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return self.table.rows

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self.table.columns)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        column = self.table.columns[index.column()]
        if role == Qt.ItemDataRole.TextAlignmentRole and column.kind == "number":
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        return column.spell(column.values[index.row()]) if role == Qt.ItemDataRole.DisplayRole else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role != Qt.ItemDataRole.DisplayRole or orientation == Qt.Orientation.Vertical:
            return super().headerData(section, orientation, role)
        column = self.table.columns[section]
        return f"{column.name}\n{column.kind}"


class ImportPreview(QDialog):
    """`reading` is the reading that was passed in, with the user's choices."""

    def __init__(self, path: str | os.PathLike[str], reading: Reading | None = None, parent: QWidget | None = None):
        super().__init__(parent)
        self._path, self._reading = Path(path), reading or Reading()
        self._pending: Future[Preview] | None = None
        self._fix: Fix | None = None
        self.seen: Preview | None = None
        self.setWindowTitle(f"Import {self._path.name}")
        self.boxes = {name: QComboBox() for name in _CHOICES}
        self.header_row = QSpinBox(minimum=-1, maximum=1_000_000)
        self.header_row.setKeyboardTracking(False)
        self.lines = QPlainTextEdit(readOnly=True, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap)
        self.lines.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.rows, self._model = QTableView(), _Rows(self)
        self.rows.setModel(self._model)
        self.messages = QPlainTextEdit(readOnly=True)
        self.messages.setFixedHeight(5 * self.fontMetrics().lineSpacing() + 12)
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Open | QDialogButtonBox.StandardButton.Cancel)
        self.open_button = self.buttons.button(QDialogButtonBox.StandardButton.Open)
        self.fix_button = QPushButton(autoDefault=False)
        self.buttons.addButton(self.fix_button, QDialogButtonBox.ButtonRole.ResetRole)
        self._timer = QTimer(self, interval=15)
        self._lay_out()
        self._connect()
        self._refresh()

    @property
    def reading(self) -> Reading:
        return self._reading

    def _lay_out(self) -> None:
        settings, self._labels = QGridLayout(), {}
        controls: dict[str, QWidget] = {"sheet": self.boxes["sheet"], **self.boxes, "header_row": self.header_row}
        for place, (name, control) in enumerate(controls.items()):
            field = Reading.model_fields[name]
            self._labels[name] = label = QLabel(f"&{field.title}")
            label.setBuddy(control)
            control.setToolTip(field.description or "")
            control.setMinimumWidth(24 * self.fontMetrics().averageCharWidth())
            settings.addWidget(label, 0, place)
            settings.addWidget(control, 1, place)
        settings.setColumnStretch(len(controls), 1)
        sides = QSplitter(childrenCollapsible=False)
        for title, view in (("In the file", self.lines), ("As read", self.rows)):
            side = QVBoxLayout(panel := QWidget())
            side.setContentsMargins(0, 6, 0, 0)
            side.addWidget(QLabel(title))
            side.addWidget(view)
            view.setAccessibleName(title)
            sides.addWidget(panel)
        sides.setSizes([430, 570])
        self.messages.setAccessibleName("Messages")
        layout = QVBoxLayout(self)
        layout.addLayout(settings)
        layout.addWidget(sides, 1)
        layout.addWidget(self.messages)
        layout.addWidget(self.buttons)
        self.resize(1000, 600)

    def _connect(self) -> None:
        for box in self.boxes.values():
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
            box.activated.connect(self._read_controls)
        self.header_row.valueChanged.connect(self._read_controls)
        self.fix_button.clicked.connect(self._apply_fix)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self._timer.timeout.connect(self._collect)

    def _read_controls(self) -> None:
        row = self.header_row.value()
        chosen = {name: box.currentData() for name, box in self.boxes.items()}
        self._change(chosen | {"header_row": None if row < 0 else row})

    def _apply_fix(self) -> None:
        if self._fix:
            self._change(self._fix.changes["reading"])

    def _change(self, changes: Mapping[str, Any]) -> None:
        kinds = self._reading.kinds | changes.get("kinds", {})
        self._reading = Reading.model_validate({**self._reading.model_dump(), **changes, "kinds": kinds})
        self._refresh()

    def _refresh(self) -> None:
        self._show_settings(self.seen or Preview())
        self.open_button.setEnabled(False)
        self.fix_button.hide()
        self.messages.setPlainText("Reading…")
        self._pending = Future()
        # A large sheet takes seconds to unpack. The thread touches no widget, so the dialog may close before it ends.
        threading.Thread(target=_look, args=(self._path, self._reading, self._pending), daemon=True).start()
        self._timer.start()

    def _collect(self) -> None:
        if not self._pending or not self._pending.done():
            return
        self._timer.stop()
        self.seen = seen = self._pending.result()
        if seen.table is not None:
            self._reading = _about_columns_of(seen.table, self._reading)
        self._show_settings(seen)
        self.lines.setPlainText(_numbered(seen.lines))
        self._model.show(seen.table)
        for column in range(min(self._model.columnCount(), 20)):
            self.rows.setColumnWidth(
                column,
                min(
                    240,
                    max(70, self.rows.horizontalHeader().sectionSizeHint(column), self.rows.sizeHintForColumn(column)),
                ),
            )
        self.messages.setPlainText("\n".join(_told(seen)))
        self.open_button.setEnabled(seen.table is not None)
        self.open_button.setDefault(True)
        warnings = [problem.fix for problem in (seen.table or Table(())).problems if problem.severity == "warning"]
        self._fix = seen.error.fix if seen.error else next(filter(None, warnings), None)
        self.fix_button.setText(self._fix.label.replace("&", "&&") if self._fix else "")
        self.fix_button.setVisible(self._fix is not None)

    def _show_settings(self, seen: Preview) -> None:
        for name, box in self.boxes.items():
            choices = dict(_CHOICES[name] or {sheet: sheet for sheet in seen.sheets})
            chosen, found = getattr(self._reading, name), getattr(seen.detected, name, None)
            if chosen is not None:
                choices.setdefault(chosen, chosen)
            box.clear()
            box.addItem(f"Automatic: {choices.get(found, found)}" if found and chosen is None else "Automatic", None)
            for value, label in choices.items():
                box.addItem(label, value)
            box.setCurrentIndex(0 if chosen is None else box.findData(chosen))
            applies = name == "decimal" or (name == "sheet") == bool(seen.sheets)
            box.setVisible(applies)
            self._labels[name].setVisible(applies)
        chosen, found = self._reading.header_row, getattr(seen.detected, "header_row", None)
        automatic = "" if chosen is not None or found is None else f": line {found}" if found else ": none"
        self.header_row.blockSignals(True)
        self.header_row.setSpecialValueText(f"Automatic{automatic}")
        self.header_row.setSuffix(" (no header)" if chosen == 0 else "")
        self.header_row.setValue(-1 if chosen is None else chosen)
        self.header_row.blockSignals(False)


def _about_columns_of(table: Table, reading: Reading) -> Reading:
    """Another sheet or header has other columns, and choices about the old ones would only be refused."""
    kept: dict[str, Any] = {"kinds": {name: kind for name, kind in reading.kinds.items() if name in table.by_name}}
    for field in ("keep_case", "keep_markers"):
        kept[field] = tuple(name for name in getattr(reading, field) if name in table.by_name)
    return reading.model_copy(update=kept)


def _look(path: Path, reading: Reading, answer: "Future[Preview]") -> None:
    try:
        answer.set_result(preview(path, reading))
    except Exception as error:
        # Left alone, it would reach only standard error, and the dialog would wait for ever.
        answer.set_result(Preview(error=InputError(f"The preview failed: {error!r}. Try other settings.")))


def _numbered(lines: tuple[str, ...]) -> str:
    shown = (line[:SHOWN_CHARACTERS].replace("\t", " → ") for line in lines[:SHOWN_LINES])
    return "\n".join(f"{number:>3} │ {line}" for number, line in enumerate(shown, 1))


def _told(seen: Preview) -> list[str]:
    if seen.table is None:
        return [f"⚠ {seen.error}"]
    size = f"{counted(seen.table.rows, 'row')} and {counted(len(seen.table.columns), 'column')}"
    problems = sorted(seen.table.problems, key=lambda problem: problem.severity != "warning")
    told = [("⚠ " if problem.severity == "warning" else "") + problem.message for problem in problems]
    return [f"{size}{'' if seen.whole else ' at the start of the file'}.", *told]
