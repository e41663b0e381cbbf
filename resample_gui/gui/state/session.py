"""The state behind the window: the workspace with its history, its table, and a run for each analysis."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, Literal

from PySide6.QtCore import QObject, Signal

from resample_gui.core.analysis import as_reading, as_recipe
from resample_gui.core.data.table import Table
from resample_gui.core.problems import InputError, Problem
from resample_gui.files.data_copy import DataCopy, copy_data
from resample_gui.files.project import MOST_ANALYSES
from resample_gui.gui.state import edits
from resample_gui.gui.state.dataset import Dataset
from resample_gui.gui.state.draft import Draft, Place, Values, put
from resample_gui.gui.state.openings import Opened, Opening, ProjectOpening, Rereading
from resample_gui.gui.state.presets import Presets
from resample_gui.gui.state.project_runs import Runs
from resample_gui.gui.state.running import RunRecord
from resample_gui.gui.state.runs import LONG_SECONDS, Run
from resample_gui.gui.state.work import Tab, Workspace
from resample_gui.gui.state.worker import Lane
from resample_gui.report.content import Report
from resample_gui.report.figure_edits import with_edits

_MOST_UNDONE = 200
# Keystrokes in one field this close together are undone as one.
_TYPING_SECONDS = 1.5
# Given the titles of long runs that a change would stop, and whether it could be made to a copy instead.
Interruption = Callable[[list[str], bool], Literal["stop", "copy", "cancel"]]


class Session(QObject):
    """`draft`, `run` and their signals are those of the tab in front."""

    data_changed = Signal()
    # Any part of the workspace has changed, or another tab is in front.
    draft_changed = Signal()
    outcome_changed = Signal()
    # A run or the loading has started, moved on or ended.
    status_changed = Signal()
    opened = Signal(object)
    not_opened = Signal(object, object)
    crashed = Signal(object)

    def __init__(self, folder: Path, ask: Interruption, parent: QObject | None = None) -> None:
        """`folder` is for copies of data files."""
        super().__init__(parent)
        self._folder, self._ask = folder, ask
        self.dataset: Dataset | None = None
        self.workspace = self.saved = Workspace()
        self.saved_results: set[str] = set()
        self.file: Path | None = None
        self.notices: Sequence[Problem] = ()
        self.opening: Opening | None = None
        self.share_loaded = 0.0
        self.undone: list[Workspace] = []
        self.history: list[Workspace] = []
        # The keys below these are those of an opened project's tabs.
        self.runs, self._keys = Runs(self), count(MOST_ANALYSES)
        self.runs.record_changed.connect(self._record_changed)
        self.runs.status_changed.connect(self.status_changed)
        self.runs.crashed.connect(self.crashed)
        self._typing: tuple[Place, float] = ((), 0.0)
        self.loader = Lane(self)
        self.loader.updated.connect(self._loading)
        self.loader.finished.connect(self._loaded)
        self.loader.refused.connect(self._not_loaded)
        self.loader.crashed.connect(self._crashed)
        self._copier = Lane(self)
        self._copier.finished.connect(self._copied)
        self._copier.refused.connect(lambda error: self.not_opened.emit(None, error))
        self._copier.crashed.connect(self.crashed)

    @property
    def tab(self) -> Tab | None:
        return self.workspace.tab(self.workspace.shown)

    @property
    def draft(self) -> Draft:
        return self.tab.draft if self.tab else Draft()

    @property
    def run(self) -> Run:
        return self.runs[self.workspace.shown]

    @property
    def presets(self) -> Presets:
        assert self.dataset is not None
        return Presets(self.dataset.sample, self.draft.roles, self.draft.method)

    @property
    def busy(self) -> bool:
        return self.loader.busy or self._copier.busy or self.runs.busy

    @property
    def unsaved(self) -> bool:
        """Whether closing would lose settings, or a result that is slow to come by."""
        slow = {each.key for each in self.finished_records() if each and each.seconds > LONG_SECONDS}
        running = any(self.runs[tab.key].is_long for tab in self.workspace.tabs)
        return self.workspace != self.saved or not slow <= self.saved_results or running

    def finished_records(self) -> list[RunRecord | None]:
        return [self.runs.finished(tab) for tab in self.workspace.tabs]

    def report_of(self, tab: Tab, edited: bool = True) -> Report | None:
        report = self.runs.report_of(self.workspace, tab)
        return with_edits(report, tab.figures) if report and edited else report

    def mark_saved(self, file: Path, workspace: Workspace, records: Sequence[RunRecord | None]) -> None:
        self.file, self.saved, self.saved_results = file, workspace, {each.key for each in records if each}
        self.draft_changed.emit()

    def close(self) -> None:
        self.loader.stop()
        for run in self.findChildren(Run):
            run.stop()
        for lane in self.findChildren(Lane):
            lane.wait()

    def open(self, opening: Opening) -> None:
        """Nothing changes until the data has loaded, so a failure leaves the last data and results in place."""
        self.opening, self.share_loaded = opening, 0.0
        self.loader.start(partial(opening.load, self._folder, self.dataset))
        self.status_changed.emit()

    def _loading(self, share: float) -> None:
        self.share_loaded = share
        self.status_changed.emit()

    def _loaded(self, opened: Opened) -> None:
        opening, self.opening, workspace = self.opening, None, opened.workspace
        assert opening is not None
        if isinstance(opening, Rereading):
            (opening.then or self._remember)()
            shown = workspace.shown if opening.then or opening.new_tab else self.workspace.shown
            workspace, self.notices = replace(workspace, shown=shown), ()
        else:
            self.runs.begin_anew(opened.records)
            self.history, self.undone, self.notices = [], [], opened.notices
            self.file = opening.path if isinstance(opening, ProjectOpening) and not opening.unsaved else None
            self.saved, self.saved_results = Workspace() if opening.unsaved else workspace, set()
        self.dataset = opened.dataset
        self._become(workspace, new_data=True, asked=isinstance(opening, Rereading) and opening.afresh)
        self.opened.emit(opening)

    def _not_loaded(self, error: InputError) -> None:
        opening, self.opening = self.opening, None
        self.draft_changed.emit()
        self.status_changed.emit()
        self.not_opened.emit(opening, error)

    def _crashed(self, error: Exception) -> None:
        self.opening = None
        self.status_changed.emit()
        self.crashed.emit(error)

    def stop(self) -> None:
        self.loader.stop()
        self.run.stop()
        if self.opening is not None:
            self.opening = None
            self.draft_changed.emit()
        self.status_changed.emit()

    def show(self, key: int | None) -> None:
        if key != self.workspace.shown:
            self.workspace, self._typing = replace(self.workspace, shown=key), ((), 0.0)
            for signal in (self.draft_changed, self.outcome_changed, self.status_changed):
                signal.emit()

    def change(self, workspace: Workspace, place: Place = ()) -> None:
        """One step, which Undo takes back. `place` is the field being typed in, if any."""
        if workspace != self.workspace and self._answer(workspace) == "stop":
            self._record(workspace, place)

    def _record(self, workspace: Workspace, place: Place) -> None:
        if not place or place != self._typing[0] or time.monotonic() - self._typing[1] > _TYPING_SECONDS:
            self._remember()
        self._typing = (place, time.monotonic())
        self._become(workspace)

    def change_tab(self, place: Place = (), **changes: Any) -> None:
        """Of the tab in front."""
        if self.tab is not None:
            self.change(self.workspace.with_tab(replace(self.tab, **changes)), place)

    def add(self, draft: Draft) -> None:
        self.change(self.workspace.with_new(Tab(next(self._keys), draft)))

    def remove(self, key: int) -> None:
        self.change(self.workspace.without(key))

    def add_after_step(self, step: Values, draft_for: Callable[[Table], Draft]) -> None:
        """A step that prepares the table and a new analysis of what it gives, which Undo takes back together."""
        steps, key = as_recipe(None, [*self.workspace.prepare, step]).plain_steps, next(self._keys)
        self._reread(
            replace(self.workspace, prepare=steps), mend=True, new_tab=lambda table: Tab(key, draft_for(table))
        )

    def duplicate(self, draft: Draft | None = None) -> None:
        if (tab := self.tab) is not None:
            self.runs.shelve(tab.key)
            name = f"{tab.name} (copy)" if tab.name else ""
            copy = replace(tab, key=next(self._keys), draft=draft or tab.draft, name=name)
            self.change(self.workspace.with_new(copy, after=tab.key))

    def edit(self, draft: Draft, place: Place = ()) -> None:
        if self.tab is None or draft == self.draft:
            return
        workspace = self.workspace.with_tab(replace(self.tab, draft=draft))
        if (answer := self._answer(workspace, can_copy=True)) == "copy":
            self.duplicate(draft)
        elif answer == "stop":
            self._record(workspace, place)

    def set_field(self, place: Place, value: Any, typed: bool = False) -> None:
        """`place` leads from the top of the analysis."""
        changed = put(self.draft.to_dict(), place, value)
        self.edit(replace(self.draft, seed=changed["seed"], method=changed["method"]), place if typed else ())

    def set_roles(self, **changes: Any) -> None:
        if self.tab is not None:
            self.edit(edits.with_roles(self.draft, self.presets.table, changes))

    def set_method(self, kind: str, splits: str | None = None) -> None:
        if self.tab is not None and (kind, splits) != self.draft.choice:
            self.edit(edits.with_method(self.draft, self.presets, kind, splits))

    def set_focus(self, focus: int) -> None:
        if (record := self.run.record) is not None and 0 <= focus < len(record.report.subjects):
            self.run.look_at(self.run.view._replace(focus=focus))

    def set_reading(self, reading: Values) -> None:
        """Every analysis is of the one table, so all of them follow."""
        if (reading := as_reading(reading).chosen) != self.workspace.reading:
            self._reread(replace(self.workspace, reading=reading), mend=True)

    def set_steps(self, steps: Sequence[Values]) -> None:
        if (plain := as_recipe(None, steps).plain_steps) != self.workspace.prepare:
            self._reread(replace(self.workspace, prepare=plain), mend=True)

    def set_kind(self, name: str, kind: str) -> None:
        """A computed column has its kind from its step, and any other from how it is read."""
        steps = [
            step | {"as_category": kind == "category"} if step.get("name") == name else step
            for step in self.workspace.prepare
        ]
        if any(step.get("name") == name for step in steps):
            self.set_steps(steps)
        else:
            self.set_reading(edits.with_reading(self.workspace.reading, {"reading": {"kinds": {name: kind}}}))

    def set_file(self, place: Place, path: Path) -> None:
        """For the field at `place`, once a copy has been taken, so that the file cannot change under the result."""
        key = self.workspace.shown
        self._copier.start(lambda _: (key, place, copy_data(path.absolute(), self._folder)))

    def _copied(self, what: tuple[int, Place, DataCopy]) -> None:
        key, place, copy = what
        splits = self.draft.method.get("splits") or {}
        if key == self.workspace.shown and splits.get("kind") == "test_file":
            self.set_field(place[:-1], splits | {"data": str(copy.source), "fingerprint": copy.fingerprint})

    def reload(self) -> None:
        """Take the data file as it now is, and run every analysis again as it is set."""
        self._reread(self.workspace, afresh=True)

    def apply_fix(self, changes: Mapping[str, Any]) -> None:
        if "method" in changes and self.tab is not None:
            self.edit(edits.with_fix(self.draft, self.presets.table, changes))
        if "reading" in changes:
            self.set_reading(edits.with_reading(self.workspace.reading, changes))

    def undo(self) -> None:
        self._step(self.history, self.undone)

    def redo(self) -> None:
        self._step(self.undone, self.history)

    def _step(self, source: list[Workspace], target: list[Workspace]) -> None:
        def move() -> None:
            source.pop()
            target.append(self.workspace)

        if not source or self.opening:
            return
        workspace, self._typing = source[-1], ((), 0.0)
        if workspace.table_key != self.workspace.table_key:
            self._reread(workspace, then=move)
        elif self._answer(workspace) == "stop":
            move()
            self._become(workspace)

    def _reread(self, workspace: Workspace, **how: Any) -> None:
        if workspace.data is not None and self._answer(Workspace()) == "stop":
            self.open(Rereading(path=workspace.data.source, workspace=workspace, **how))

    def _remember(self) -> None:
        self.history, self.undone = [*self.history[-_MOST_UNDONE:], self.workspace], []

    def _answer(self, workspace: Workspace, can_copy: bool = False) -> str:
        """What to do about the long runs that becoming this workspace would stop. With "stop" they are stopped."""
        tabs = [
            tab
            for tab in self.workspace.tabs
            if self.runs[tab.key].is_long
            and ((after := workspace.tab(tab.key)) is None or after.draft.to_dict() != tab.draft.to_dict())
        ]
        answer = self._ask([tab.title for tab in tabs], can_copy) if tabs else "stop"
        if answer == "stop":
            for tab in tabs:
                self.runs[tab.key].stop()
        elif answer == "cancel":
            # The widget that was changed goes back to what is so.
            self.draft_changed.emit()
        return answer

    def _become(self, workspace: Workspace, new_data: bool = False, asked: bool = False) -> None:
        assert self.dataset is not None
        if isinstance(self.opening, Rereading):
            # The data that is still loading was asked for by a workspace that this one replaces.
            self.loader.stop()
            self.opening = None
        before, self.workspace = self.workspace, workspace
        if new_data:
            self.data_changed.emit()
        # The panels first, or they would be rebuilt while competing with the runs for the GIL.
        self.draft_changed.emit()
        self.runs.follow(workspace, self.dataset, asked)
        # Redrawing the last result would only hold up the next.
        if new_data or _drawn_from(before) != _drawn_from(workspace):
            self.outcome_changed.emit()
        self.status_changed.emit()

    def _record_changed(self, key: int) -> None:
        if (tab := self.tab) is not None and key in (tab.key, *tab.overlays):
            self.outcome_changed.emit()


def _drawn_from(workspace: Workspace) -> object:
    """All that decides what the result panel shows, besides the results themselves."""
    tab = workspace.tab(workspace.shown)
    overlaid = [each for each in workspace.tabs if tab and each.key in tab.overlays]
    return workspace.shown, len(workspace.tabs), tab and tab.figures, overlaid
