"""The state behind the Learn window: a lesson's run, and the scene of the step on show."""

import time
from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import QObject, Signal

from resample_gui.core.problems import InputError
from resample_gui.core.running.runner import computing
from resample_gui.core.running.stopping import checkpoint
from resample_gui.gui.state.worker import Lane, Publish
from resample_gui.report.lessons.base import Scene, Showing

_FRAME_SECONDS = 0.1


class Stage(QObject):
    """One lane runs the lesson and another makes scenes, so that stepping never restarts a run."""

    shown = Signal()
    refused = Signal(object)
    crashed = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.showing: Showing | None = None
        self.scene: Scene | None = None
        self.step = 0
        # The step that the user chose, which outlasts a change of settings.
        self._chosen: int | None = None
        self._latest: Showing | None = None
        self._stale = False
        self._runner, self._drawer = Lane(self), Lane(self)
        self._runner.updated.connect(self._arrived)
        self._runner.finished.connect(self._arrived)
        self._drawer.finished.connect(self._drawn)
        for lane in (self._runner, self._drawer):
            lane.refused.connect(self._refuse)
            lane.crashed.connect(self.clear)
            lane.crashed.connect(self.crashed)

    @property
    def busy(self) -> bool:
        return self._runner.busy or self.behind

    @property
    def behind(self) -> bool:
        """Whether a later scene than the one on show is being made."""
        return self._drawer.busy

    def run(self, showings: Iterator[Showing]) -> None:
        """`showings` is a generator that has not started. The last scene stays until the first new one is ready."""
        self._latest = None
        self._drawer.stop()
        self._runner.start(partial(_follow, showings))

    def go_to(self, step: int) -> None:
        self._chosen = step
        self._draw()

    def clear(self) -> None:
        self.stop()
        self.showing = self.scene = self._latest = self._chosen = None
        self.shown.emit()

    def stop(self) -> None:
        self._runner.stop()
        self._drawer.stop()

    def close(self) -> None:
        self.stop()
        self._runner.wait()
        self._drawer.wait()

    def _arrived(self, showing: Showing) -> None:
        if showing is not self._latest:
            self._latest = showing
            self._draw()

    def _draw(self) -> None:
        self._stale = self._drawer.busy
        if (showing := self._latest) is not None and not self._stale:
            step = showing.start if self._chosen is None else min(self._chosen, showing.steps - 1)
            self._drawer.start(partial(_scene, showing, step))

    def _drawn(self, drawn: tuple[Showing, int, Scene]) -> None:
        self.showing, self.step, self.scene = drawn
        if self._stale:
            self._draw()
        self.shown.emit()

    def _refuse(self, error: InputError) -> None:
        self.clear()
        self.refused.emit(error)


def _follow(showings: Iterator[Showing], publish: Publish) -> Showing:
    due = 0.0
    with computing():
        for showing in showings:
            checkpoint()
            if time.monotonic() >= due:
                publish(showing)
                due = time.monotonic() + _FRAME_SECONDS
    return showing


def _scene(showing: Showing, step: int, publish: Publish) -> tuple[Showing, int, Scene]:
    with computing():
        return showing, step, showing.scene(step)
