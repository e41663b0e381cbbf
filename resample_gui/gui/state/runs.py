"""Each analysis's own run, and the slow results that are kept once their settings have been left."""

import time
from dataclasses import replace

from PySide6.QtCore import QObject, QSettings, Signal

from resample_gui.core.analysis import Analysis, as_analysis
from resample_gui.core.problems import InputError
from resample_gui.core.running.forecast import Forecast
from resample_gui.gui.state.dataset import Dataset
from resample_gui.gui.state.draft import Draft
from resample_gui.gui.state.running import Request, RunRecord, View, key_of, redrawn
from resample_gui.gui.state.worker import Lane

SCHEDULER_SETTING = "cluster/scheduler"
# A quicker result is made again in less time than anyone minds.
SLOW_SECONDS = 0.5
# A run that has gone on for this long is not stopped without a question.
LONG_SECONDS = 3.0
_MOST_KEPT_WHOLE = 6


class Shelf:
    """Results by their settings. All but the latest keep only their reports."""

    def __init__(self) -> None:
        self._records: dict[str, RunRecord] = {}

    def find(self, key: str) -> RunRecord | None:
        return self._records.get(key)

    def put(self, record: RunRecord | None) -> None:
        if record is None or (record.result is not None and record.seconds < SLOW_SECONDS):
            return
        if (known := self._records.pop(record.key, None)) and known.finished and not record.finished:
            record = known
        self._records[record.key] = record
        for old in [each for each in self._records.values() if each.result is not None][:-_MOST_KEPT_WHOLE]:
            if old.finished:
                self._records[old.key] = old.without_result()
            else:
                del self._records[old.key]


class Run(QObject):
    """`error` and `forecast` say why the record is not that of the settings, if it is not."""

    record_changed = Signal()
    status_changed = Signal()
    crashed = Signal(object)

    def __init__(self, shelf: Shelf, parent: QObject) -> None:
        super().__init__(parent)
        self.record: RunRecord | None = None
        self.error: InputError | None = None
        self.forecast: Forecast | None = None
        self.view, self.key = View(), ""
        self._request: Request | None = None
        self._shelf, self._started = shelf, 0.0
        # Redrawing has a lane of its own, so that looking at a result never stops a run.
        self.lane, self._drawing = Lane(self), Lane(self)
        for signal in (self.lane.updated, self.lane.finished, self.lane.refused):
            signal.connect(self._arrived)
        self._drawing.finished.connect(self._drawn)
        for lane in (self.lane, self._drawing):
            lane.crashed.connect(self.status_changed)
            lane.crashed.connect(self.crashed)

    @property
    def busy(self) -> bool:
        return self.lane.busy or self._drawing.busy

    @property
    def current(self) -> bool:
        """Whether the record is that of the settings as they stand."""
        return self.record is not None and self.record.key == self.key

    @property
    def is_long(self) -> bool:
        asked = self._request is not None and self._request.asked
        return self.lane.busy and (asked or time.monotonic() - self._started > LONG_SECONDS)

    def follow(self, dataset: Dataset, draft: Draft, asked: bool = False) -> None:
        """Show the result of these settings: from the shelf if it is there, and otherwise by running them."""
        self.stop()
        before, self.key = self._request, key_of(dataset, draft)
        self.error = self.forecast = self._request = None
        if before is not None and any(draft.method.get(name) != before.draft.method.get(name) for name in _SUBJECTS):
            self.view = self.view._replace(focus=None)
        try:
            self._request = Request(dataset, draft, analysis_of(dataset, draft), None, self.view, "", False)
        except InputError as error:
            self.error = error
        own = self.record if self.current and self.record is not None and self.record.finished else None
        if (kept := own or self._shelf.find(self.key)) is None:
            self.start(asked)
        else:
            self._show(kept)
            self.look_at(self.view._replace(focus=None))
        self.status_changed.emit()

    def start(self, asked: bool = True) -> None:
        if self._request is None:
            return
        self.stop()
        self.error = self.forecast = None
        scheduler, self._started = str(QSettings().value(SCHEDULER_SETTING, "")), time.monotonic()
        self._request = replace(self._request, earlier=self.record, view=self.view, scheduler=scheduler, asked=asked)
        self.lane.start(self._request)
        self._request = replace(self._request, earlier=None)
        self.status_changed.emit()

    def stop(self) -> None:
        """What has arrived stays on show, marked as partial."""
        self.lane.stop()
        self._drawing.stop()
        self._shelf.put(self.record)

    def forget(self) -> None:
        self.record = self.forecast = self._request = None
        self._shelf = Shelf()

    def look_at(self, view: View) -> None:
        self.view = view
        # A run in hand is left alone, and its report is redrawn when it ends.
        if (record := self.record) is None or self.lane.busy:
            return
        self._drawing.stop()
        if record.shows(view):
            self.forecast = None if self.current else self.forecast
        elif record.result is not None:
            self._drawing.start(lambda _: redrawn(record, view))
        elif self.current:
            self.start(asked=False)
        self.status_changed.emit()

    def _show(self, record: RunRecord) -> None:
        self.record = record
        self.record_changed.emit()

    def _drawn(self, record: RunRecord) -> None:
        self._show(record)
        self.status_changed.emit()

    def _arrived(self, news: RunRecord | Forecast | InputError) -> None:
        if isinstance(news, RunRecord):
            self._show(news)
            if news.full and self._request is not None and self._request.view != self.view:
                self.look_at(self.view)
        elif isinstance(news, Forecast):
            self.forecast = news
        else:
            self.error = news
        self.status_changed.emit()


# The settings that decide what a report's subjects are.
_SUBJECTS = ("models", "statistic", "predictors", "for_each")


def analysis_of(dataset: Dataset, draft: Draft) -> Analysis:
    of_data = {"data": str(dataset.path), "fingerprint": dataset.copy.fingerprint, **dict(dataset.recipe)}
    return as_analysis(draft.to_dict() | of_data)
