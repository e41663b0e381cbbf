"""This window's own folder, with its copies of data and its unsaved work, and those that a crash left behind."""

import shutil
import uuid
from collections.abc import Iterator
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer

from resample_gui.files.project import write_project
from resample_gui.gui.state.folders import own_folder
from resample_gui.gui.state.runs import SLOW_SECONDS
from resample_gui.gui.state.session import Session
from resample_gui.gui.state.worker import Lane

_SETTLE_MS = 500
_UNSAVED, _DATA = "unsaved.resample", "data"


class Locker:
    """A folder whose lock tells a crash from another open window."""

    def __init__(self, path: Path) -> None:
        self.path, self.project, self.data = path, path / _UNSAVED, path / _DATA
        self._lock = QLockFile(str(path.with_suffix(".lock")))
        # Only the death of its owner frees a lock, however old it is.
        self._lock.setStaleLockTime(0)
        self.is_ours = self._lock.tryLock(0)

    @classmethod
    def new(cls) -> "Locker":
        return cls(own_folder("recovery") / uuid.uuid4().hex)

    def leave(self) -> None:
        self._lock.unlock()

    def remove(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)
        self.leave()


def abandoned() -> Iterator[Locker]:
    """Those with unsaved work, the latest first. Each must then be left or removed."""
    folders = [path for path in own_folder("recovery").glob("*") if path.is_dir()]
    for path in sorted(folders, key=lambda path: path.stat().st_mtime, reverse=True):
        if (locker := Locker(path)).is_ours:
            if locker.project.exists():
                yield locker
            else:
                locker.remove()


class Recovery(QObject):
    """Keeps the session's unsaved work in its locker, which a clean exit removes."""

    def __init__(self, session: Session, locker: Locker) -> None:
        super().__init__(session)
        self._session, self.locker = session, locker
        self._restored: list[Locker] = []
        self._written: object = None
        self._lane, self._timer = Lane(self), QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._timer.timeout.connect(self._write)
        self._lane.finished.connect(self._remove_restored)
        for signal in (session.draft_changed, session.status_changed):
            signal.connect(self._soon)

    def take_over(self, restored: Locker) -> None:
        """Its work is now this session's. It is removed only once that has been written here."""
        self._restored.append(restored)
        self._soon()

    def _soon(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _write(self) -> None:
        session = self._session
        if self._lane.busy:
            self._timer.start()
        elif not session.unsaved:
            self.locker.project.unlink(missing_ok=True)
            self._written = None
            self._remove_restored()
        else:
            # A quick result is as soon made again as read.
            records = [
                each if each and (each.result is None or each.seconds > SLOW_SECONDS) else None
                for each in session.finished_records()
            ]
            if (state := (session.workspace, [each and each.key for each in records])) != self._written:
                self._written, project = state, session.workspace.as_project(records)
                self._lane.start(lambda _: write_project(project, self.locker.project, with_data=False))

    def _remove_restored(self) -> None:
        while self._restored:
            self._restored.pop().remove()

    def close(self) -> None:
        self._timer.stop()
        self._timer.timeout.disconnect()
        self._lane.wait()
        self._remove_restored()
        self.locker.remove()
