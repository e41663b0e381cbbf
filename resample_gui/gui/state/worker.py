"""Work on a QThread, whose progress and outcome arrive as signals on the main thread."""

import os
import sys
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, QThread, Signal

from resample_gui.core.problems import InputError
from resample_gui.core.running.memory import OUT_OF_MEMORY
from resample_gui.core.running.stopping import Stopped, stop_when

Publish = Callable[[Any], None]
Work = Callable[[Publish], Any]
# Enough for the window to win a core. Much more, and any other busy program would starve the run.
_NICENESS = 3


class _Worker(QThread):
    """Keeps only the latest update, and signals again only once that has been read, so nothing can pile up."""

    updated = Signal()

    def __init__(self, work: Work, parent: QObject) -> None:
        super().__init__(parent)
        self.work: Work | None = work
        self.latest: Any = None
        self.outcome: Any = None
        self.unread = self.unwanted = False

    def run(self) -> None:
        work, self.work = self.work, None
        assert work is not None
        if sys.platform == "linux":
            # Here niceness belongs to a thread and those it starts, so the window keeps first call on the cores.
            os.nice(_NICENESS)
        try:
            with stop_when(lambda: self.unwanted):
                self.outcome = work(self._publish)
        except Stopped:
            pass
        except Exception as error:
            # Qt would only print it, where someone who double-clicked never looks.
            self.outcome = error

    def _publish(self, update: Any) -> None:
        self.latest = update
        if not self.unread:
            self.unread = True
            self.updated.emit()


class Lane(QObject):
    """Runs one piece of work at a time. Starting another abandons the last, which is never heard from again."""

    updated = Signal(object)
    finished = Signal(object)
    refused = Signal(object)
    crashed = Signal(object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._current: _Worker | None = None
        self._alive: set[_Worker] = set()

    @property
    def busy(self) -> bool:
        return self._current is not None

    def start(self, work: Work) -> None:
        """`work` is given a function to publish updates with, and should call `checkpoint` often."""
        self.stop()
        self._current = worker = _Worker(work, self)
        self._alive.add(worker)
        worker.updated.connect(self._read)
        worker.finished.connect(self._reap)
        worker.start()

    def stop(self) -> None:
        """Returns at once. The thread ends at its next checkpoint."""
        if self._current is not None:
            self._current.unwanted, self._current = True, None

    def wait(self) -> None:
        """Qt aborts the program if a thread is destroyed while it runs, so this must come before closing."""
        for worker in self._alive:
            worker.wait()

    def _read(self) -> None:
        if (worker := self._current) is not None and worker.unread:
            worker.unread = False
            self.updated.emit(worker.latest)

    def _reap(self) -> None:
        worker = self.sender()
        assert isinstance(worker, _Worker)
        worker.wait()
        self._alive.discard(worker)
        outcome, worker.outcome, worker.latest = worker.outcome, None, None
        worker.deleteLater()
        if worker is not self._current:
            return
        self._current = None
        if isinstance(outcome, MemoryError):
            outcome = InputError(OUT_OF_MEMORY)
        failed = self.refused if isinstance(outcome, InputError) else self.crashed
        (failed if isinstance(outcome, Exception) else self.finished).emit(outcome)
