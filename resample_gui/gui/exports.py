"""Taking a result out of the window. Whatever is exported is the result on show, with its own settings."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from resample_gui.core.analysis import Analysis
from resample_gui.core.problems import InputError
from resample_gui.files.tables import as_text, write_table
from resample_gui.gui.dialogs import messages as dialogs
from resample_gui.gui.panels.results import METHODS, ResultsPanel
from resample_gui.gui.state.session import Session
from resample_gui.gui.state.worker import Lane
from resample_gui.report.content import Grid, Sheet


class Exports(QObject):
    """`done` carries a few words for the status line."""

    done = Signal(str)

    def __init__(self, window: QWidget, session: Session, results: ResultsPanel) -> None:
        super().__init__(window)
        self._window, self._session, self._results = window, session, results

    @property
    def tables(self) -> list[Grid | Sheet]:
        report = self._results.report
        return [*report.grids, *report.sheets] if report else []

    @property
    def _data(self) -> Path:
        assert self._session.outcome is not None
        return self._session.outcome.dataset.path

    def plot(self) -> None:
        from resample_gui.gui.dialogs.export_dialog import ExportDialog

        if (report := self._results.report) is None:
            return
        charts, shown = report.drawn, self._results.view.chart
        dialog = ExportDialog(
            charts, charts.index(shown) if shown in charts else 0, dialogs.last_folder(), self._data, self._window
        )
        dialog.exec()
        dialogs.remember_folder(dialog.folder)
        dialog.deleteLater()

    def copy_plot(self) -> None:
        from resample_gui.plot.images import to_image

        if report := self._results.report:
            QGuiApplication.clipboard().setImage(to_image(self._results.view.chart or report.charts[0]))
            self.done.emit("Copied the plot")

    def copy_table(self) -> None:
        if report := self._results.report:
            name = self._results.table_tabs.name
            grid = next((grid for grid in report.grids if grid.name == name), report.grids[0])
            QGuiApplication.clipboard().setText(report.methods if name == METHODS else as_text(grid.records(), "\t"))
            self.done.emit("Copied the paragraph" if name == METHODS else "Copied the table")

    def copy_code(self, spell: Callable[[Analysis], str]) -> None:
        if outcome := self._session.outcome:
            QGuiApplication.clipboard().setText(spell(outcome.analysis))
            self.done.emit("Copied")

    def table(self, table: Grid | Sheet) -> None:
        data = self._data
        if not (
            path := dialogs.file_to_save(
                self._window, "Save the table", f"{data.stem} {table.name.lower()}", {".csv": "CSV"}
            )
        ):
            return
        # A lane for each, so that one long export never cancels another.
        lane = Lane(self)
        lane.finished.connect(lambda: self.done.emit(f"Saved {path.name}"))
        lane.refused.connect(lambda error: dialogs.tell(self._window, str(error)))
        lane.crashed.connect(self._session.crashed)
        lane.start(lambda _: write_table(table.records(), path, data))
        self.done.emit(f"Saving {path.name}…")

    def report(self) -> None:
        from resample_gui.export import write_report

        if (report := self._results.report) is None:
            return
        data, kinds = self._data, {".html": "Web page", ".pdf": "PDF document"}
        if path := dialogs.file_to_save(self._window, "Save the report", f"{data.stem} report", kinds):
            try:
                write_report(report, path, data)
                self.done.emit(f"Saved {path.name}")
            except InputError as error:
                dialogs.tell(self._window, str(error))

    def close(self) -> None:
        for lane in self.findChildren(Lane):
            lane.wait()
