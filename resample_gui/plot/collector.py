"""Garbage collection on the main thread only: Qt crashes when a worker's collection destroys its objects."""

import gc
import sys

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import QCoreApplication

# Often, so that each collection has little to look at.
_SECONDS = 0.2


class _Collector(GarbageCollector):
    def __init__(self) -> None:
        super().__init__(interval=_SECONDS)
        self._modules = 0

    def check(self) -> None:
        # A library brings objects by the hundred thousand that never die, and scanning them would stall the window.
        # Frozen objects are still freed when their last reference goes; only cycles among them stay.
        if len(sys.modules) != self._modules:
            self._modules = len(sys.modules)
            gc.freeze()
        super().check()


_running: list[GarbageCollector] = []


def start_garbage_collector() -> GarbageCollector:
    """Call on the main thread once the application exists. Calling again returns the same collector."""
    if not _running:
        _running.append(_Collector())
        _running[0].timer.setParent(QCoreApplication.instance())
    return _running[0]
