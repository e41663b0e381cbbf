"""What the worker does with an analysis: run it, and turn results into reports as fast as anyone can look."""

import time
from dataclasses import dataclass, replace

from resample_gui.core.analysis import Analysis, steps
from resample_gui.core.result import Result
from resample_gui.core.running.cluster import connected, runner_for
from resample_gui.core.running.forecast import Forecast
from resample_gui.core.running.stopping import checkpoint
from resample_gui.gui.state.dataset import Dataset
from resample_gui.gui.state.draft import Draft
from resample_gui.gui.state.worker import Publish
from resample_gui.report import build_report
from resample_gui.report.content import Report
from resample_gui.report.progress import Pace

# A run that is expected to take longer waits for Run.
PROMPT_SECONDS = 4.0
_FRAME_SECONDS = 0.05


@dataclass(frozen=True, eq=False)
class RunRecord:
    """A result with all that it came from, so that it can be exported or revisited whatever the form holds by then."""

    dataset: Dataset
    draft: Draft
    analysis: Analysis
    result: Result
    report: Report
    full: bool
    progress: str = ""


@dataclass(frozen=True, eq=False)
class Request:
    dataset: Dataset
    draft: Draft
    analysis: Analysis
    earlier: RunRecord | None
    focus: int | None
    scheduler: str
    asked: bool

    def __call__(self, publish: Publish) -> RunRecord | Forecast:
        """The outcome or, for a long run that nobody has asked for yet, only its forecast."""
        pace, due, started = Pace(), 0.0, time.monotonic()
        # Connecting takes longer than most runs, so only those that wait for Run go to a cluster.
        with connected(self.scheduler if self.asked else None) as client:
            for step in steps(self.analysis, self.dataset.table, runner_for(client), self._reusable()):
                checkpoint()
                if isinstance(step, Forecast):
                    if not self.asked and step.waiting > PROMPT_SECONDS:
                        return step
                    due = (started := time.monotonic()) + _FRAME_SECONDS / 2
                    continue
                result, now = step, time.monotonic()
                if now >= due or (result.complete and now - started > _FRAME_SECONDS):
                    publish(self._outcome(result, False, pace.describe(result)))
                    # Reports of many replicates are slow to make, and must not take over from the run itself.
                    due = time.monotonic() + max(_FRAME_SECONDS, 4 * (time.monotonic() - now))
        return self._outcome(
            result, True, f"Finished {result.done:,} resamples in {max(time.monotonic() - started, 0.01):,.2f} s"
        )

    def _reusable(self) -> Result | None:
        earlier = self.earlier
        return earlier.result if earlier and earlier.dataset.table is self.dataset.table else None

    def _outcome(self, result: Result, full: bool, progress: str) -> RunRecord:
        return RunRecord(
            self.dataset, self.draft, self.analysis, result, build_report(result, self.focus, full), full, progress
        )


def refocused(outcome: RunRecord, focus: int | None) -> RunRecord:
    return replace(outcome, report=build_report(outcome.result, focus), full=True)
