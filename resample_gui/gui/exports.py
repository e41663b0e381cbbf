"""Taking results out of the window. Whatever is exported is the result on show, with its own settings."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QMimeData, QObject, QPoint, QTimer, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from resample_gui.core.analysis import Analysis
from resample_gui.core.problems import InputError, quoted
from resample_gui.files.document import pasteable
from resample_gui.files.tables import as_text, inert, write_table
from resample_gui.gui.dialogs import messages
from resample_gui.gui.panels.results import WRITE_UP, ResultsPanel, paragraphs
from resample_gui.gui.state.session import Session
from resample_gui.gui.state.work import Tab
from resample_gui.gui.state.worker import Lane
from resample_gui.report.chart import Chart
from resample_gui.report.content import Grid, Section, Sheet
from resample_gui.report.figure_edits import FigureEdits

if TYPE_CHECKING:
    from resample_gui.gui.dialogs.export_dialog import ExportDialog
    from resample_gui.gui.dialogs.figure_editor import FigureEditor
    from resample_gui.gui.dialogs.predict_dialog import PredictDialog


class Exports(QObject):
    """`done` carries a few words for the status line."""

    done = Signal(str)

    def __init__(self, window: QWidget, session: Session, results: ResultsPanel) -> None:
        super().__init__(window)
        self._window, self._session, self._results = window, session, results
        self.editor: FigureEditor | None = None
        self.dialog: ExportDialog | None = None
        self.predicting: PredictDialog | None = None
        self._reports: list[tuple[Path, Iterator[float]]] = []
        self._writer = QTimer(self, interval=0)
        self._writer.timeout.connect(self._write_some)
        results.chart_changed.connect(self._show_figure)

    @property
    def tables(self) -> list[Grid | Sheet]:
        report = self._results.report
        return [*report.grids, *report.sheets] if report else []

    @property
    def busy(self) -> bool:
        return bool(self._reports) or any(lane.busy for lane in self.findChildren(Lane))

    @property
    def _data(self) -> Path:
        assert self._session.dataset is not None
        return self._session.dataset.path

    def edit_figure(self) -> None:
        from resample_gui.gui.dialogs.figure_editor import FigureEditor

        if self.editor is None:
            self.editor = FigureEditor(self._window)
            self.editor.changed.connect(
                lambda name, edits: self._keep_edits(self._session.workspace.shown, name, edits)
            )
            # Over the settings, where it hides none of the figure.
            self.editor.move(self._window.mapToGlobal(self._window.rect().topLeft() + QPoint(4, 70)))
        self.editor.show()
        self.editor.raise_()
        self._show_figure()

    def _unedited(self, tab: Tab | None, name: str) -> Chart | None:
        report = self._session.report_of(tab, edited=False) if tab else None
        return next((chart for chart in report.drawn if chart.name == name), None) if report else None

    def _show_figure(self) -> None:
        if self.editor is not None and self.editor.isVisible():
            tab, name = self._session.tab, self._results.plot_tabs.name
            self.editor.show_figure(self._unedited(tab, name), tab.figures.get(name) if tab else None)

    def _keep_edits(self, key: int | None, name: str, edits: FigureEdits) -> None:
        workspace = self._session.workspace
        if (tab := workspace.tab(key)) is not None:
            figures = {each: own for each, own in {**tab.figures, name: edits}.items() if own != FigureEdits()}
            self._session.change(workspace.with_tab(replace(tab, figures=figures)), ("figures", name))

    def _keep_labels(self, key: int, name: str, title: str, x: str, y: str) -> None:
        tab = self._session.workspace.tab(key)
        if tab is None or (chart := self._unedited(tab, name)) is None:
            return
        edits = tab.figures.get(name, FigureEdits())
        changes: dict[str, Any] = {"title": None if title == chart.title else title}
        for side, text in (("x", x), ("y", y)):
            changes[side] = getattr(edits, side).model_copy(
                update={"text": None if text == getattr(chart, side).label else text}
            )
        self._keep_edits(key, name, edits.model_copy(update=changes))

    def plot(self) -> None:
        from resample_gui.gui.dialogs.export_dialog import ExportDialog

        if (report := self._results.report) is None or (tab := self._session.tab) is None:
            return
        if self.dialog is not None:
            self.dialog.close()
        charts, shown = report.drawn, self._results.view.chart
        self.dialog = ExportDialog(
            charts, charts.index(shown) if shown in charts else 0, messages.last_folder(), self._data, self._window
        )
        self.dialog.relabelled.connect(partial(self._keep_labels, tab.key))
        self.dialog.finished.connect(self._plot_closed)
        self.dialog.show()

    def _plot_closed(self) -> None:
        if self.dialog is not None:
            messages.remember_folder(self.dialog.folder)
            self.dialog.deleteLater()
            self.dialog = None

    def copy_plot(self) -> None:
        from resample_gui.plot.images import to_image

        if report := self._results.report:
            QGuiApplication.clipboard().setImage(to_image(self._results.view.chart or report.charts[0]))
            self.done.emit("Copied the plot")

    def copy_table(self) -> None:
        """A word processor takes it as a table, rounded as on screen. As plain text it has every digit."""
        if not (report := self._results.report):
            return
        name, content = self._results.table_tabs.name, QMimeData()
        if name == WRITE_UP:
            content.setText(paragraphs(report))
        else:
            grid = next((grid for grid in report.grids if grid.name == name), report.grids[0])
            content.setText(as_text(replace(grid, exported_headers=()).records(), "\t"))
            content.setHtml(pasteable(grid))
        QGuiApplication.clipboard().setMimeData(content)
        self.done.emit("Copied the write-up" if name == WRITE_UP else "Copied the table")

    def copy_formula(self) -> None:
        if (report := self._results.report) and report.spreadsheet:
            # Quoting, as in a CSV file, would break the formula's own quotes.
            lines = (
                "\t".join(re.sub(r"[\t\r\n]", " ", str(inert(cell))) for cell in row)
                for row in report.spreadsheet.records()
            )
            QGuiApplication.clipboard().setText("\n".join(lines))
            self.done.emit("Copied. Paste it at cell A1, type new rows under the headings, and fill the formula down.")

    def predict(self) -> None:
        from resample_gui.gui.dialogs.predict_dialog import PredictDialog

        if (record := self._session.run.record) is not None:
            if self.predicting is not None:
                self.predicting.reject()
                self.predicting.deleteLater()
            self.predicting = PredictDialog(record, self._session, self._window)
            self.predicting.show()

    def copy_code(self, spell: Callable[[Analysis], str]) -> None:
        if record := self._session.run.record:
            try:
                QGuiApplication.clipboard().setText(spell(record.analysis))
                self.done.emit("Copied")
            except InputError as error:
                messages.tell(self._window, str(error))

    def table(self, table: Grid | Sheet) -> None:
        data = self._data
        if not (
            path := messages.file_to_save(
                self._window, "Save the table", f"{data.stem} {table.name.lower()}", {".csv": "CSV"}
            )
        ):
            return
        # A lane for each, so that one long export never cancels another.
        lane = Lane(self)
        lane.finished.connect(lambda: self.done.emit(f"Saved {path.name}"))
        lane.refused.connect(lambda error: messages.tell(self._window, str(error)))
        lane.crashed.connect(self._session.crashed)
        lane.start(lambda _: write_table(table.records(), path, data))
        self.done.emit(f"Saving {path.name}…")

    def report(self) -> None:
        """Of every analysis that has a result for its settings as they stand."""
        from resample_gui.export import writing_report

        session, sections, missing = self._session, [], []
        for tab in session.workspace.tabs:
            if session.runs[tab.key].current and (report := session.report_of(tab)) is not None:
                sections.append(Section(tab.title, report, tab.notes))
            else:
                missing.append(tab.title)
        if missing:
            text = f"{quoted(missing)} {'has' if len(missing) == 1 else 'have'} no result for the present settings."
            if not messages.ask(self._window, text, *(["Report the others"] if sections else [])):
                return
        data, kinds = self._data, {".html": "Web page", ".pdf": "PDF document"}
        if path := messages.file_to_save(
            self._window, "Save the report", f"{(session.file or data).stem} report", kinds
        ):
            self._reports.append((path, writing_report(sections, path, data)))
            self._writer.start()

    def _write_some(self) -> None:
        path, steps = self._reports.pop(0)
        # A message may be shown meanwhile, and must not start the next step.
        self._writer.stop()
        try:
            self.done.emit(f"Writing {path.name}… {next(steps):.0%}")
            self._reports.insert(0, (path, steps))
        except StopIteration:
            self.done.emit(f"Saved {path.name}")
        except InputError as error:
            self.done.emit("")
            messages.tell(self._window, str(error))
        if self._reports:
            self._writer.start()

    def close(self) -> None:
        """What was asked for is finished first."""
        while self._reports:
            self._write_some()
        for lane in self.findChildren(Lane):
            lane.wait()
