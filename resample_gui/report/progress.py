"""How far a run has come, in words."""

import time

from resample_gui.core.result import Result
from resample_gui.report.wording import duration


class Pace:
    """Measures from the first result, since start-up and work from an earlier run say nothing of the rest."""

    def __init__(self) -> None:
        self._first: tuple[float, int] | None = None

    def describe(self, result: Result) -> str:
        now = time.monotonic()
        started, done_then = self._first = self._first or (now, result.done)
        text = f"{result.done:,} of {result.total:,}"
        if done_then < result.done < result.total:
            text += f" · {duration((now - started) * (result.total - result.done) / (result.done - done_then))} left"
        return text
