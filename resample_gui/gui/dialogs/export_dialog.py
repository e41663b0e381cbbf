"""Choose a plot's size, lettering and format beside a preview, then save or copy it."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path

from PySide6.QtCore import QSettings, Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QGridLayout,
    QLabel,
    QLineEdit,
    QMessageBox,
    QPushButton,
    QWidget,
)

from resample_gui.core.problems import InputError, counted, quoted
from resample_gui.files.atomic import write_atomic
from resample_gui.plot.images import Format, render, to_image
from resample_gui.plot.page_form import PageForm
from resample_gui.plot.preview import Preview
from resample_gui.plot.theme import theme_for
from resample_gui.report.chart import Chart

_FORMATS: dict[Format, str] = {"png": "PNG image", "svg": "SVG drawing", "pdf": "PDF document"}


class ExportDialog(QDialog):
    """`charts` holds the user's edits to titles and labels; `folder` follows the last save."""

    # The name of a chart, and its new title, x label and y label.
    relabelled = Signal(str, str, str, str)

    def __init__(
        self,
        charts: Sequence[Chart],
        current: int,
        folder: Path,
        protect: Path | None = None,
        parent: QWidget | None = None,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export plot")
        self.charts, self.folder, self._protect = list(charts), folder, protect
        self.chart_box, self.format_box = QComboBox(), QComboBox()
        self.title_edit, self.x_edit, self.y_edit = QLineEdit(), QLineEdit(), QLineEdit()
        self.page_form, self.preview, self.message = PageForm(), Preview(), QLabel()
        self.save_button, self.all_button = QPushButton("&Save…"), QPushButton("Export &all…")
        self.copy_button = QPushButton("&Copy")

        self.chart_box.addItems([chart.name for chart in charts])
        self.chart_box.setCurrentIndex(current)
        self.format_box.addItems(list(_FORMATS.values()))
        self.format_box.setCurrentText(str(QSettings().value("export/format")))
        self._arrange()
        self._show_chosen()

        self.chart_box.currentIndexChanged.connect(self._show_chosen)
        self.format_box.currentIndexChanged.connect(self._refresh)
        self.page_form.changed.connect(self._refresh)
        for edit in (self.title_edit, self.x_edit, self.y_edit):
            edit.textEdited.connect(self._relabel)
        self.save_button.clicked.connect(self._save)
        self.all_button.clicked.connect(self._save_all)
        self.copy_button.clicked.connect(self._copy)

    @property
    def chart(self) -> Chart:
        return self.charts[self.chart_box.currentIndex()]

    @property
    def format(self) -> Format:
        return list(_FORMATS)[self.format_box.currentIndex()]

    def done(self, result: int) -> None:
        self._remember()
        super().done(result)

    def _arrange(self) -> None:
        form = QFormLayout()
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        rows = {"&Plot": self.chart_box, "&Title": self.title_edit, "&X axis": self.x_edit, "&Y axis": self.y_edit}
        for label, field in (rows | self.page_form.rows | {"&Format": self.format_box}).items():
            field.setAccessibleName(label.replace("&", ""))
            form.addRow(label, field)
        self.chart_box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.chart_box.setMinimumContentsLength(22)
        self.message.setTextFormat(Qt.TextFormat.PlainText)
        self.message.setWordWrap(True)
        # A long path must not widen the dialog past the screen.
        self.message.setMinimumWidth(1)

        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        for button in (self.save_button, self.all_button, self.copy_button):
            buttons.addButton(button, QDialogButtonBox.ButtonRole.ActionRole)
        buttons.rejected.connect(self.reject)

        grid = QGridLayout(self)
        grid.addLayout(form, 0, 0)
        grid.addWidget(self.preview, 0, 1)
        grid.addWidget(self.message, 1, 0, 1, 2)
        grid.addWidget(buttons, 2, 0, 1, 2)
        grid.setColumnStretch(1, 1)
        grid.setRowStretch(0, 1)
        self.save_button.setDefault(True)
        self.resize(1000, 540)

    def _show_chosen(self) -> None:
        chart = self.chart
        for edit, text in ((self.title_edit, chart.title), (self.x_edit, chart.x.label), (self.y_edit, chart.y.label)):
            edit.setText(text)
            edit.setCursorPosition(0)
        self._refresh()

    def _relabel(self) -> None:
        chart = self.chart
        x, y = replace(chart.x, label=self.x_edit.text()), replace(chart.y, label=self.y_edit.text())
        self.charts[self.chart_box.currentIndex()] = replace(chart, title=self.title_edit.text(), x=x, y=y)
        self.relabelled.emit(chart.name, self.title_edit.text(), x.label, y.label)
        self._refresh()

    def _refresh(self) -> None:
        page = self.page_form.page
        self.preview.show_page(self.chart, page)
        width, height = page.pixels
        self._say(f"{width:,} × {height:,} pixels." if self.format == "png" else "Sharp at any size, with real text.")

    def _save(self) -> None:
        suggested = self.folder / _file_names(self.charts, self.format)[self.chart_box.currentIndex()]
        kind = f"{_FORMATS[self.format]} (*.{self.format})"
        name, _ = QFileDialog.getSaveFileName(self, "Save plot", str(suggested), kind)
        if not name:
            return
        path = Path(name)
        typed = [ending for ending in _FORMATS if path.suffix.lower() == f".{ending}"]
        if typed:
            self.format_box.setCurrentText(_FORMATS[typed[0]])
        else:
            # The file dialog asked about replacing the name as typed, not this one.
            path = Path(f"{name}.{self.format}")
            if not self._may_replace([path]):
                return
        self._write({path: self.chart}, f'Saved "{path}".')

    def _save_all(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, "Export all plots to a folder", str(self.folder)):
            paths = [Path(name, file) for file in _file_names(self.charts, self.format)]
            if self._may_replace(paths):
                self._write(dict(zip(paths, self.charts)), f'Saved {counted(len(paths), "plot")} in "{name}".')

    def _copy(self) -> None:
        with self._reporting("Copied the plot as an image."):
            QGuiApplication.clipboard().setImage(to_image(self.chart, self.page_form.page))

    def _may_replace(self, paths: Sequence[Path]) -> bool:
        taken = [path.name for path in paths if os.path.exists(path)]
        if not taken:
            return True
        answers = QMessageBox.StandardButton
        question = f"This folder already has {quoted(taken)}. Replace {'it' if len(taken) == 1 else 'them'}?"
        return (
            QMessageBox.question(self, "Replace files", question, answers.Yes | answers.No, answers.No) == answers.Yes
        )

    def _write(self, files: dict[Path, Chart], success: str) -> None:
        with self._reporting(success):
            for path, chart in files.items():
                write_atomic(path, render(chart, self.format, self.page_form.page), self._protect)
                self.folder = path.parent

    @contextmanager
    def _reporting(self, success: str) -> Iterator[None]:
        self._remember()
        QGuiApplication.setOverrideCursor(Qt.CursorShape.WaitCursor)
        try:
            yield
        except InputError as error:
            self._say(str(error), failed=True)
        else:
            self._say(success)
        finally:
            QGuiApplication.restoreOverrideCursor()

    def _say(self, text: str, failed: bool = False) -> None:
        self.message.setText(text)
        self.message.setStyleSheet(f"color: {theme_for(self.palette()).accent}; font-weight: bold" if failed else "")

    def _remember(self) -> None:
        self.page_form.remember()
        QSettings().setValue("export/format", self.format_box.currentText())


def _file_names(charts: Sequence[Chart], ending: str) -> list[str]:
    """A different name for each chart, legal on every system."""
    names: list[str] = []
    for chart in charts:
        stem = "-".join(re.findall(r"\w+", chart.name.lower()))[:60] or "plot"
        candidates = (f"{stem}-{number}.{ending}" if number > 1 else f"{stem}.{ending}" for number in count(1))
        names.append(next(name for name in candidates if name not in names))
    return names
