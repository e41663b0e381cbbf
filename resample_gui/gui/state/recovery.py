"""The last unsaved state, kept for after a crash."""

import uuid
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer

from resample_gui.core.analysis import Analysis
from resample_gui.core.problems import InputError
from resample_gui.files.saved import read_analysis, write_analysis
from resample_gui.gui.state.folders import own_folder
from resample_gui.gui.state.session import Session
from resample_gui.gui.state.worker import Lane

_SETTLE_MS = 500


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
