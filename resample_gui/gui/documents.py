"""Opening data and analyses, and saving analyses, with the questions that those raise."""

import time
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, QSettings, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from resample_gui.core.analysis import Analysis, as_reading
from resample_gui.core.methods.base import DataMethod
from resample_gui.core.problems import InputError
from resample_gui.files import saved
from resample_gui.files.assets import ASSETS
from resample_gui.files.atomic import write_atomic
from resample_gui.gui.dialogs import messages as dialogs
from resample_gui.gui.state import edits
from resample_gui.gui.state.draft import Draft
from resample_gui.gui.state.folders import own_folder
from resample_gui.gui.state.recovery import Recovery
from resample_gui.gui.state.session import Opening, Session

EXAMPLES = {
    "Auto": "Auto: which degree of polynomial predicts fuel use best?",
    "Portfolio": "Portfolio: how sure is the best mix of two investments?",
    "Default": "Default: how sure are the coefficients of a logistic regression?",
    "penguins": "Penguins: which classifier tells the species apart best?",
}
_DATA = "*.csv *.tsv *.txt *.dat *.data *.xlsx *.xls *.ods *.sav *.zsav *.por *.dta *.sas7bdat *.xpt *.arff *.gz *.zip"
_MOST_RECENT = 10
_IMPORT = "Import settings…"


class Documents(QObject):
    filter_refused = Signal(object)
    simulation_opened = Signal(object)

    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self._window, self._session = window, session
        self.recovery = Recovery(session)
        session.opened.connect(self._opened)
        session.not_opened.connect(self._not_opened)

    @property
    def recent(self) -> list[Path]:
        return [Path(name) for name in map(str, QSettings().value("recent", [], list))]  # type: ignore[call-overload]

    def choose(self) -> None:
        if path := dialogs.file_to_open(
            self._window, "Open", f"Data and analyses ({_DATA} *{saved.SUFFIX});;All files (*)"
        ):
            self.open(path)

    def open(self, path: Path) -> None:
        path = path.absolute()
        if path.suffix.lower() != saved.SUFFIX:
            if self.may_discard():
                self._session.open(Opening(Draft(path), is_new=True))
            return
        try:
            analysis = saved.read_analysis(path)
        except InputError as error:
            dialogs.tell(self._window, str(error))
            return
        self.open_analysis(analysis, None if path.is_relative_to(ASSETS) else path)

    def open_example(self, name: str) -> None:
        self.open(ASSETS / "examples" / f"{name}{saved.SUFFIX}")

    def open_analysis(self, analysis: Analysis, file: Path | None = None, unsaved: bool = False) -> None:
        if not isinstance(analysis.method, DataMethod):
            self.simulation_opened.emit(analysis)
            return
        draft = Draft.of(analysis)
        if draft.data is None or not draft.data.is_file():
            lost = (
                f'The data file "{draft.data}" is no longer there.'
                if draft.data
                else "This analysis names no data file."
            )
            if not dialogs.ask(self._window, f"{lost} Do you want to locate it?", "Locate…"):
                return
            if not (found := dialogs.file_to_open(self._window, "Locate the data", f"Data ({_DATA});;All files (*)")):
                return
            draft, unsaved = replace(draft, data=found), True
        if self.may_discard():
            self._session.open(Opening(draft, True, file, analysis.fingerprint, unsaved))

    def paste(self) -> None:
        """The cells are kept as a file, so that a saved analysis can find them again."""
        if not (text := QGuiApplication.clipboard().text()).strip():
            dialogs.tell(self._window, "The clipboard holds no text. Copy some cells in a spreadsheet first.")
            return
        path = own_folder("pasted") / f"Pasted {time.strftime('%Y-%m-%d %H.%M.%S')}.tsv"
        try:
            write_atomic(path, text.encode(errors="replace"))
        except InputError as error:
            dialogs.tell(self._window, str(error))
            return
        self.open(path)

    def offer_recovery(self) -> None:
        if (analysis := self.recovery.abandoned()) is not None:
            name = Path(analysis.data or "").name
            if dialogs.ask(
                self._window,
                f'Resample did not close properly. Bring back your unsaved analysis of "{name}"?',
                "Restore",
            ):
                self.open_analysis(analysis, unsaved=True)

    def preview(self, opening: Opening | None = None, refused: bool = False) -> None:
        """Let the user say how a file is read: the one that is open, or one that could not be."""
        from resample_gui.gui.dialogs.import_preview import ImportPreview

        opening = opening or Opening(self._session.draft)
        if opening.draft.data is None:
            return
        before = as_reading(opening.draft.reading)
        dialog = ImportPreview(opening.draft.data, before, self._window)
        accepted = dialog.exec()
        dialog.deleteLater()
        if accepted and (dialog.reading != before or refused):
            draft = replace(opening.draft, reading=dialog.reading.model_dump(mode="json", exclude_defaults=True))
            self._session.open(replace(opening, draft=draft))

    def _opened(self, opening: Opening) -> None:
        dataset = self._session.dataset
        assert dataset is not None
        if opening.is_new and not (path := opening.file or dataset.path).is_relative_to(ASSETS):
            self._note_recent(path)
        if opening.is_new and dataset.doubtful and not opening.draft.method and not opening.draft.reading:
            self.preview(opening)

    def _note_recent(self, path: Path) -> None:
        QSettings().setValue("recent", [str(each) for each in dict.fromkeys([path, *self.recent])][:_MOST_RECENT])

    def _not_opened(self, opening: Opening, error: InputError) -> None:
        from resample_gui.files.reader import needs_preview

        if error.field == "filter" and not opening.is_new:
            self.filter_refused.emit(error)
            return
        answers = ([error.fix.label] if error.fix else []) + [_IMPORT] * needs_preview(error)
        answer = dialogs.ask(self._window, str(error), *answers, icon=dialogs.Icon.Warning)
        if answer == _IMPORT:
            self.preview(opening, refused=True)
        elif answer and error.fix:
            self._session.open(replace(opening, draft=edits.with_reading(opening.draft, error.fix.changes)))

    def save(self, ask_name: bool = False) -> bool:
        session = self._session
        if session.dataset is None:
            return False
        try:
            analysis, path = session.analysis(), None if ask_name else session.file
            stem = session.file.stem if session.file else session.dataset.path.stem
            if not (
                path := path
                or dialogs.file_to_save(self._window, "Save the analysis", stem, {saved.SUFFIX: "Analysis"})
            ):
                return False
            saved.write_analysis(analysis, path)
        except InputError as error:
            dialogs.tell(self._window, f"The analysis was not saved. {error}")
            return False
        session.mark_saved(path)
        self._note_recent(path)
        return True

    def may_discard(self) -> bool:
        if not self._session.unsaved:
            return True
        answer = dialogs.ask(
            self._window, "The analysis has changes that are not saved. Save them?", "Save", "Don't save"
        )
        return answer == "Don't save" or (answer == "Save" and self.save())
