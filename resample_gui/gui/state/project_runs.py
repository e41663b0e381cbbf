"""The runs of all the tabs, kept in step with the workspace."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import QObject, Signal

from resample_gui.gui.state.dataset import Dataset
from resample_gui.gui.state.running import RunRecord, key_of
from resample_gui.gui.state.runs import Run, Shelf
from resample_gui.gui.state.work import Tab, Workspace
from resample_gui.report.content import Report, overlaid


class Runs(QObject):
    """`record_changed` carries the key of the tab."""

    record_changed = Signal(int)
    status_changed = Signal()
    crashed = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._by_key: dict[int, Run] = {}
        self._shelf = Shelf()
        self._idle = Run(self._shelf, self)

    def __getitem__(self, key: int | None) -> Run:
        """Where there is no such tab, a run that never starts."""
        return self._idle if key is None else self._by_key.get(key, self._idle)

    @property
    def busy(self) -> bool:
        return any(run.busy for run in self._by_key.values())

    def begin_anew(self, saved: Mapping[int, RunRecord]) -> None:
        self._forget(set(self._by_key))
        self._shelf = Shelf()
        for key, record in saved.items():
            self._add(key).record = record

    def follow(self, workspace: Workspace, dataset: Dataset, asked: bool) -> None:
        self._forget(self._by_key.keys() - {tab.key for tab in workspace.tabs})
        for tab in workspace.tabs:
            run = self._by_key.get(tab.key) or self._add(tab.key)
            turned, run.view = run.view.along != tab.along, run.view._replace(along=tab.along)
            if run.key != key_of(dataset, tab.draft):
                run.follow(dataset, tab.draft, asked)
            elif turned:
                run.look_at(run.view)

    def shelve(self, key: int) -> None:
        """So that a copy of the tab finds its result."""
        self._shelf.put(self[key].record)

    def finished(self, tab: Tab) -> RunRecord | None:
        """The finished result of the tab's settings as they stand."""
        run = self[tab.key]
        records = (run.record if run.current else None, self._shelf.find(run.key))
        return next((each for each in records if each is not None and each.finished), None)

    def report_of(self, workspace: Workspace, tab: Tab) -> Report | None:
        """With its overlays."""
        if (record := self[tab.key].record) is None:
            return None
        others = [(other.title, self.finished(other)) for other in workspace.tabs if other.key in tab.overlays]
        return overlaid(record.report, [(title, each.report) for title, each in others if each is not None])

    def _add(self, key: int) -> Run:
        run = self._by_key[key] = Run(self._shelf, self)
        run.record_changed.connect(partial(self.record_changed.emit, key))
        run.status_changed.connect(self.status_changed)
        run.crashed.connect(self.crashed)
        return run

    def _forget(self, keys: set[int]) -> None:
        """Each lives on, without its result, since its threads may not have ended."""
        for key in keys:
            run = self._by_key.pop(key)
            run.stop()
            run.forget()
