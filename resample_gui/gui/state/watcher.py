"""Notices when the data file no longer holds what is being analysed."""

from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from resample_gui.files.saved import fingerprint
from resample_gui.gui.state.session import Session
from resample_gui.gui.state.worker import Lane

LOOK_MS = 1500


class DataWatcher(QObject):
    """It looks again and again, because programs save by replacing a file, which ends a watch on it."""

    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session, self._lane, self._timer = session, Lane(self), QTimer(self, interval=LOOK_MS)
        self._seen: tuple[object, str | None] = (None, None)
        self.differs = False
        self._timer.timeout.connect(self._look)
        self._lane.finished.connect(self._compare)
        session.data_changed.connect(self._start)

    def _start(self) -> None:
        self._lane.stop()
        self._timer.start()
        self._say(False)

    def _look(self) -> None:
        if (data := self._session.workspace.data) is not None and not self._lane.busy:
            seen = self._seen
            self._lane.start(lambda _: _state_of(data.source, seen))

    def _compare(self, seen: tuple[object, str | None]) -> None:
        self._seen, data = seen, self._session.workspace.data
        self._say(data is not None and seen[1] not in (None, data.fingerprint))

    def _say(self, differs: bool) -> None:
        if differs != self.differs:
            self.differs = differs
            self.changed.emit()

    def close(self) -> None:
        self._timer.stop()
        self._lane.stop()
        self._lane.wait()


def _state_of(path: Path, seen: tuple[object, str | None]) -> tuple[object, str | None]:
    """The file's stamp and its fingerprint, which is worked out again only if the stamp is new."""
    stamp = stamp_of(path)
    return seen if stamp == seen[0] else (stamp, fingerprint(path) if path.is_file() else None)


def stamp_of(path: Path) -> object:
    """Changes when the file does. None if there is none."""
    try:
        status = path.stat()
    except OSError:
        return None
    return path, status.st_mtime_ns, status.st_size
