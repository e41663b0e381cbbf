"""What happens when something goes wrong: a log and a dialog for an exception, and the last state after a crash."""

import logging
import traceback
import uuid
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QStandardPaths, QTimer
from PySide6.QtWidgets import QWidget

from resample_gui.core.analysis import Analysis
from resample_gui.core.problems import InputError
from resample_gui.core.version import __version__
from resample_gui.files.saved import read_analysis, write_analysis
from resample_gui.gui import dialogs
from resample_gui.gui.session import Session
from resample_gui.gui.worker import Lane

_SETTLE_MS = 500
_telling: list[BaseException] = []


def own_folder(name: str) -> Path:
    """A folder among the user's application data."""
    folder = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation), name)
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder


def report_exception(parent: QWidget | None, error: BaseException) -> None:
    path, details = own_folder("logs") / "resample.log", "".join(traceback.format_exception(error))
    handler = RotatingFileHandler(path, maxBytes=1 << 20, backupCount=1, encoding="utf-8", delay=True)
    handler.setFormatter(logging.Formatter(f"%(asctime)s Resample {__version__}\n%(message)s"))
    handler.emit(logging.makeLogRecord({"msg": details}))
    handler.close()
    # A fault in painting would otherwise raise dialog upon dialog.
    if not _telling:
        _telling.append(error)
        text = (
            f"Something went wrong inside Resample. Your data and settings are unchanged.\n\nThe details are in {path}"
        )
        dialogs.ask(parent, text, icon=dialogs.Icon.Critical, details=details)
        _telling.clear()


class Recovery(QObject):
    """Keeps unsaved settings in a file that a clean exit removes. A lock tells a crash from another open window."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session, self._folder = session, own_folder("recovery")
        self.path = self._folder / f"{uuid.uuid4().hex}.json"
        self._lock, self._lane, self._timer = (
            _lock_of(self.path),
            Lane(self),
            QTimer(self, singleShot=True, interval=_SETTLE_MS),
        )
        self._lock.tryLock(0)
        self._timer.timeout.connect(self._write)
        session.draft_changed.connect(self._timer.start)

    def _write(self) -> None:
        if self._lane.busy:
            self._timer.start()
        elif not self._session.unsaved:
            self.path.unlink(missing_ok=True)
        else:
            # Settings that are not valid at the moment leave the last valid ones in the file.
            with suppress(InputError):
                analysis = self._session.analysis()
                self._lane.start(lambda _: write_analysis(analysis, self.path))

    def abandoned(self) -> Analysis | None:
        """Take the latest analysis that a crash left behind."""
        for path in sorted(self._folder.glob("*.json"), key=lambda path: path.stat().st_mtime, reverse=True):
            if path != self.path and (lock := _lock_of(path)).tryLock(0):
                try:
                    with suppress(InputError):
                        return read_analysis(path)
                finally:
                    path.unlink(missing_ok=True)
                    lock.unlock()
        return None

    def close(self) -> None:
        self._timer.stop()
        self._lane.wait()
        self.path.unlink(missing_ok=True)
        self._lock.unlock()


def _lock_of(path: Path) -> QLockFile:
    lock = QLockFile(str(path.with_suffix(".lock")))
    # Only the death of its owner frees a lock, however old it is.
    lock.setStaleLockTime(0)
    return lock
