"""Opening data, analyses and projects, and saving them, with the questions that those raise."""

import time
from dataclasses import replace
from pathlib import Path
from typing import cast

from PySide6.QtCore import QEventLoop, QObject, QSettings, QTimer, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from resample_gui.core.analysis import Analysis, as_reading
from resample_gui.core.methods.base import DataMethod
from resample_gui.core.problems import InputError, quoted
from resample_gui.files import project, saved
from resample_gui.files.assets import ASSETS
from resample_gui.files.atomic import write_atomic
from resample_gui.gui.dialogs import messages
from resample_gui.gui.dialogs.messages import DATA_FILES
from resample_gui.gui.state import edits
from resample_gui.gui.state.dataset import Dataset
from resample_gui.gui.state.draft import Draft
from resample_gui.gui.state.folders import own_folder
from resample_gui.gui.state.openings import DataOpening, Opening, ProjectOpening, Rereading
from resample_gui.gui.state.recovery import Locker, Recovery, abandoned
from resample_gui.gui.state.running import RunRecord
from resample_gui.gui.state.runs import analysis_of
from resample_gui.gui.state.session import Session
from resample_gui.gui.state.watcher import stamp_of
from resample_gui.gui.state.work import Workspace
from resample_gui.gui.state.worker import Lane, Publish

_MOST_RECENT = 10
_IMPORT = "Import settings…"


class Documents(QObject):
    filter_refused = Signal(object)
    simulation_opened = Signal(object)
    # A few words for the status line.
    done = Signal(str)

    def __init__(self, window: QWidget, session: Session, locker: Locker) -> None:
        super().__init__(window)
        self._window, self._session = window, session
        self.recovery, self.saver = Recovery(session, locker), Lane(self)
        self._restoring: Locker | None = None
        # How the project's file stood when it was last opened or saved here.
        self._stamp: object = None
        self.saver.refused.connect(self._not_saved)
        self.saver.crashed.connect(session.crashed)
        self.saver.finished.connect(self._saved)
        session.opened.connect(self._opened)
        session.not_opened.connect(self._not_opened)

    @property
    def recent(self) -> list[Path]:
        """Those that are still there."""
        names = QSettings().value("recent", [], list)
        return [path for name in cast(list[str], names) if (path := Path(str(name))).is_file()]

    def choose(self) -> None:
        kinds = f"Data, projects and analyses ({DATA_FILES} *{project.SUFFIX} *{saved.SUFFIX});;All files (*)"
        if path := messages.file_to_open(self._window, "Open", kinds):
            self.open(path)

    def open(self, path: Path) -> None:
        path, suffix = path.absolute(), path.suffix.lower()
        if suffix != saved.SUFFIX:
            if self.may_discard():
                self._session.open(ProjectOpening(path=path) if suffix == project.SUFFIX else DataOpening(path=path))
            return
        try:
            analysis = saved.read_analysis(path)
        except InputError as error:
            messages.tell(self._window, str(error))
            return
        self.open_analysis(analysis, path)

    def open_example(self, name: str) -> None:
        self.open(ASSETS / "examples" / f"{name}{saved.SUFFIX}")

    def open_analysis(self, analysis: Analysis, file: Path | None = None) -> None:
        """An analysis of the table that is open joins the project. Any other starts a new one."""
        if not isinstance(analysis.method, DataMethod):
            self.simulation_opened.emit(analysis)
            return
        data, dataset, located = Path(analysis.data) if analysis.data else None, self._session.dataset, False
        if dataset is not None and _is_of(analysis, dataset):
            self._session.add(Draft.of(analysis))
            return
        if data is None or not data.is_file():
            lost = f'The data file "{data}" is no longer there.' if data else "This analysis names no data file."
            if not messages.ask(self._window, f"{lost} Do you want to locate it?", "Locate…"):
                return
            data = messages.data_to_open(self._window, "Locate the data")
            located = True
        if data is not None and self.may_discard():
            reading = analysis.reading.chosen
            self._session.open(DataOpening(path=data, reading=reading, analysis=analysis, file=file, unsaved=located))

    def paste(self) -> None:
        """The cells are kept as a file, so that an exported analysis can find them again."""
        text, dataset = QGuiApplication.clipboard().text(), self._session.dataset
        if (lines := len(text.strip().splitlines())) < 2:
            messages.tell(self._window, "The clipboard holds no table. Copy some rows in a spreadsheet first.")
            return
        if dataset is not None:
            question = f'Close "{dataset.path.name}", and start anew with the {lines:,} lines on the clipboard?'
            if not messages.ask(self._window, question, "Use the clipboard"):
                return
        path = own_folder("pasted") / f"Pasted {time.strftime('%Y-%m-%d %H.%M.%S')}.tsv"
        try:
            write_atomic(path, text.encode(errors="replace"))
        except InputError as error:
            messages.tell(self._window, str(error))
            return
        self.open(path)

    def start(self, file: Path | None) -> None:
        """Offer what a crash left behind, and otherwise open the file that the program was started with."""
        for locker in abandoned():
            when = time.strftime("%d %B at %H:%M", time.localtime(locker.project.stat().st_mtime)).lstrip("0")
            instead = f' You can open "{file.name}" afterwards.' if file else ""
            text = f"Resample did not close properly on {when}. Bring back the work that was not saved?{instead}"
            answer = messages.ask(self._window, text, "Restore", "Delete it", cancel="Not now")
            if answer == "Restore":
                self._restoring = locker
                self._session.open(ProjectOpening(path=locker.project, data_folder=locker.data, unsaved=True))
                if file is not None:
                    self._note_recent(file.absolute())
                return
            if answer is None:
                locker.leave()
                break
            locker.remove()
        if file is not None:
            self.open(file)

    def preview(self, refused: DataOpening | None = None) -> None:
        """Let the user say how a file is read: the one that is open, or one that could not be."""
        from resample_gui.gui.dialogs.import_preview import ImportPreview

        dataset = self._session.dataset
        if refused is not None:
            dialog = ImportPreview(refused.path, as_reading(refused.reading), self._window)
        elif dataset is not None:
            dialog = ImportPreview(dataset.copy.path, dataset.reading, self._window)
        else:
            return
        accepted = dialog.exec()
        dialog.deleteLater()
        reading = dialog.reading.chosen
        if accepted and refused is not None:
            self._session.open(replace(refused, reading=reading))
        elif accepted:
            self._session.set_reading(reading)

    def _opened(self, opening: Opening) -> None:
        dataset = self._session.dataset
        assert dataset is not None
        if self._restoring is not None and opening.path == self._restoring.project:
            self.recovery.take_over(self._restoring)
            self._restoring = None
        elif opening.is_new:
            self._stamp = stamp_of(opening.path)
            path = opening.file or opening.path if isinstance(opening, DataOpening) else opening.path
            if not path.is_relative_to(ASSETS):
                self._note_recent(path)
        if isinstance(opening, DataOpening) and dataset.doubtful and opening.analysis is None and not opening.reading:
            self.preview()

    def _note_recent(self, path: Path) -> None:
        QSettings().setValue("recent", [str(each) for each in dict.fromkeys([path, *self.recent])][:_MOST_RECENT])

    def _not_opened(self, opening: Opening | None, error: InputError) -> None:
        from resample_gui.files.reader import needs_preview

        if self._restoring is not None:
            self._restoring.leave()
            self._restoring = None
        if error.field == "filter" and isinstance(opening, Rereading) and not opening.afresh:
            self.filter_refused.emit(error)
            return
        can_mend = isinstance(opening, DataOpening | Rereading)
        answers = [error.fix.label] if error.fix and can_mend else []
        if isinstance(opening, DataOpening) and needs_preview(error):
            answers.append(_IMPORT)
        answer = messages.ask(self._window, str(error), *answers, icon=messages.Icon.Warning)
        if isinstance(opening, DataOpening) and answer == _IMPORT:
            self.preview(opening)
        elif isinstance(opening, DataOpening) and answer and error.fix:
            self._session.open(replace(opening, reading=edits.with_reading(opening.reading, error.fix.changes)))
        elif isinstance(opening, Rereading) and answer and error.fix:
            reading = edits.with_reading(opening.workspace.reading, error.fix.changes)
            self._session.open(replace(opening, workspace=replace(opening.workspace, reading=reading)))

    def save(self, ask_name: bool = False) -> bool:
        """Start saving the project. Returns whether it has started."""
        session = self._session
        self.finish_saving()
        if session.dataset is None:
            return False
        path = None if ask_name else session.file
        if path is not None and stamp_of(path) not in (None, self._stamp):
            text = f'"{path.name}" has been changed by something else since it was opened or saved here.'
            if not (
                answer := messages.ask(
                    self._window, text, "Save under another name…", "Replace it", icon=messages.Icon.Warning
                )
            ):
                return False
            path = path if answer == "Replace it" else None
        stem, kinds = (session.file or session.dataset.path).stem, {project.SUFFIX: "Project, which contains the data"}
        if not (path := path or messages.file_to_save(self._window, "Save the project, with its data", stem, kinds)):
            return False
        workspace, records = session.workspace, session.finished_records()
        content = workspace.as_project(records)

        def write(_: Publish) -> tuple[Path, Workspace, list[RunRecord | None]]:
            project.write_project(content, path)
            return path, workspace, records

        self.saver.start(write)
        self.done.emit(f"Saving {path.name}…")
        return True

    def finish_saving(self) -> None:
        """The window is painted meanwhile, but takes no input."""
        while self.saver.busy:
            QGuiApplication.processEvents(
                QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents | QEventLoop.ProcessEventsFlag.WaitForMoreEvents
            )

    def _saved(self, what: tuple[Path, Workspace, list[RunRecord | None]]) -> None:
        path = what[0]
        self._stamp = stamp_of(path)
        self._note_recent(path)
        self._session.mark_saved(*what)
        self.done.emit(f"Saved {path.name}. It contains the data, so share it only as you would share those.")

    def _not_saved(self, error: InputError) -> None:
        self.done.emit("")
        QTimer.singleShot(0, self, lambda: messages.tell(self._window, f"The project was not saved. {error}"))

    def export_analysis(self) -> None:
        """The settings of the analysis in front, without the data."""
        dataset, tab = self._session.dataset, self._session.tab
        if dataset is None or tab is None:
            return
        try:
            analysis = analysis_of(dataset, tab.draft)
            if path := messages.file_to_save(
                self._window, "Export the settings, without the data", dataset.path.stem, {saved.SUFFIX: "Analysis"}
            ):
                saved.write_analysis(analysis, path)
                self.done.emit(f"Saved {path.name}")
        except InputError as error:
            messages.tell(self._window, f"The analysis was not exported. {error}")

    def may_discard(self) -> bool:
        session = self._session
        self.finish_saving()
        if not session.unsaved:
            return True
        running = [tab.title for tab in session.workspace.tabs if session.runs[tab.key].is_long]
        still = f" {quoted(running)} is still running, and only its settings would be saved." if running else ""
        answer = messages.ask(
            self._window, f"The project has work that is not saved.{still} Save it?", "Save", "Don't save"
        )
        if answer != "Save" or not self.save():
            return answer == "Don't save"
        before = session.saved, self._stamp
        self.finish_saving()
        return (session.saved, self._stamp) != before


def _is_of(analysis: Analysis, dataset: Dataset) -> bool:
    same_file = analysis.data == str(dataset.path) and analysis.fingerprint in (None, dataset.copy.fingerprint)
    return same_file and analysis.recipe == dataset.recipe
