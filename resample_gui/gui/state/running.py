"""What the worker does with an analysis: run it, and turn results into reports as fast as anyone can look."""

import json
import time
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

from resample_gui.core.analysis import Analysis, steps
from resample_gui.core.data.table import Table
from resample_gui.core.prediction.splits.second_file import SecondFile
from resample_gui.core.problems import counted
from resample_gui.core.result import Result
from resample_gui.core.running.cluster import connected, runner_for
from resample_gui.core.running.forecast import Forecast
from resample_gui.core.running.stopping import checkpoint
from resample_gui.files.data_copy import copy_of_second
from resample_gui.files.other_tables import second_table
from resample_gui.gui.state.dataset import Dataset
from resample_gui.gui.state.draft import Draft
from resample_gui.gui.state.worker import Publish
from resample_gui.report import build_report
from resample_gui.report.content import FORMULA_SHEET, Report, Sheet
from resample_gui.report.progress import Pace

# A run that is expected to take longer waits for Run.
PROMPT_SECONDS = 4.0
_FRAME_SECONDS = 0.05


def key_of(dataset: Dataset, draft: Draft) -> str:
    """The same for any two runs that give the same result."""
    return f"{dataset.key} {json.dumps(draft.to_dict(), sort_keys=True)}"


class View(NamedTuple):
    """Which model or statistic is shown in detail, and along which predictor. None leaves it to the report."""

    focus: int | None = None
    along: str | None = None


@dataclass(frozen=True, eq=False)
class RunRecord:
    """A result with all that it came from, so that it can be exported whatever the form holds by then.

    One that was saved or put aside has only its report and its `numbers`. `full` says that every chart is drawn.
    """

    dataset: Dataset
    draft: Draft
    analysis: Analysis
    result: Result | None
    report: Report
    done: int
    total: int
    full: bool = True
    progress: str = ""
    seconds: float = 0.0
    numbers: dict[str, Any] | None = None

    @cached_property
    def key(self) -> str:
        return key_of(self.dataset, self.draft)

    @property
    def finished(self) -> bool:
        return self.full and self.done >= self.total

    def shows(self, view: View) -> bool:
        report = self.report
        return view.focus in (None, report.focus) and (
            view.along == report.along or view.along not in report.predictors
        )

    def without_result(self) -> "RunRecord":
        """What takes little memory. Its long tables are made by running it again."""
        bare = replace(self, result=None, report=replace(self.report, sheets=()))
        sheets = [Sheet(each.name, partial(bare.records_of, each.name)) for each in self.report.sheets]
        return replace(bare, report=replace(self.report, sheets=sheets))

    def whole_result(self) -> Result:
        """The finished result, which is made again if it was not kept. That is work for another thread."""
        if self.result is not None and self.result.complete:
            return self.result
        last = deque(
            steps(self.analysis, self.dataset.table, second=_second_of(self.dataset, self.analysis)), maxlen=1
        )[0]
        assert isinstance(last, Result)
        return last

    def records_of(self, sheet: str) -> Iterable[Sequence[Any]]:
        if self.report.spreadsheet is not None and sheet == FORMULA_SHEET:
            return self.report.spreadsheet.records()
        return next(
            each for each in build_report(self.whole_result(), full=False).sheets if each.name == sheet
        ).records()


def _second_of(dataset: Dataset, analysis: Analysis) -> Table | None:
    splits = getattr(analysis.method, "splits", None)
    kept = copy_of_second(splits, dataset.copy.folder) if isinstance(splits, SecondFile) else None
    return second_table(analysis, dataset.table, kept.path if kept else None)


@dataclass(frozen=True, eq=False)
class Request:
    dataset: Dataset
    draft: Draft
    analysis: Analysis
    earlier: RunRecord | None
    view: View
    scheduler: str
    asked: bool

    def __call__(self, publish: Publish) -> RunRecord | Forecast:
        """The record or, for a long run that nobody has asked for yet, only its forecast."""
        pace, due, started = Pace(), 0.0, time.monotonic()
        # Connecting takes longer than most runs, so only those that wait for Run go to a cluster.
        with connected(self.scheduler if self.asked else None) as client:
            second = _second_of(self.dataset, self.analysis)
            for step in steps(self.analysis, self.dataset.table, runner_for(client), self._reusable(), second):
                checkpoint()
                if isinstance(step, Forecast):
                    if not self.asked and step.waiting > PROMPT_SECONDS:
                        return step
                    due = (started := time.monotonic()) + _FRAME_SECONDS / 2
                    continue
                result, now = step, time.monotonic()
                if now >= due or (result.complete and now - started > _FRAME_SECONDS):
                    publish(self._record(result, False, pace.describe(result), now - started))
                    # Reports of many replicates are slow to make, and must not take over from the run itself.
                    due = time.monotonic() + max(_FRAME_SECONDS, 4 * (time.monotonic() - now))
        seconds = max(time.monotonic() - started, 0.01)
        return self._record(result, True, f"Finished {counted(result.done, 'resample')} in {seconds:,.2f} s", seconds)

    def _reusable(self) -> Result | None:
        earlier = self.earlier
        return earlier.result if earlier and earlier.dataset.key == self.dataset.key else None

    def _record(self, result: Result, full: bool, progress: str, seconds: float) -> RunRecord:
        report = build_report(result, self.view.focus, full, self.view.along)
        if (earlier := self.earlier) and self._reusable() and earlier.draft.choice == self.draft.choice:
            # It may have taken over slow work, and is then as dear to lose as that was.
            seconds = max(seconds, earlier.seconds)
        numbers = result.to_dict() if full else None
        return RunRecord(
            self.dataset,
            self.draft,
            self.analysis,
            result,
            report,
            result.done,
            result.total,
            full,
            progress,
            seconds,
            numbers,
        )


def redrawn(record: RunRecord, view: View) -> RunRecord:
    assert record.result is not None
    report = build_report(record.result, view.focus, True, view.along)
    return replace(record, report=report, full=True, numbers=record.numbers or record.result.to_dict())
