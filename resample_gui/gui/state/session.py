"""The state behind the window: the data, the draft with its history, and the run that follows them."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QSettings, Signal

from resample_gui.core.analysis import Analysis, as_analysis, as_reading
from resample_gui.core.problems import InputError, Problem
from resample_gui.core.running.forecast import Forecast
from resample_gui.core.spec.reading import Reading
from resample_gui.files.saved import about_change
from resample_gui.gui.state import edits
from resample_gui.gui.state.dataset import Dataset, about_rereading, likely_roles, load_dataset
from resample_gui.gui.state.draft import Draft, Place, Values, put
from resample_gui.gui.state.presets import Presets
from resample_gui.gui.state.running import Request, RunRecord, refocused
from resample_gui.gui.state.worker import Lane, Publish

SCHEDULER_SETTING = "cluster/scheduler"
_MOST_UNDONE = 200
# Keystrokes in one field this close together are undone as one.
_TYPING_SECONDS = 1.5


@dataclass(frozen=True)
class Opening:
    """A draft that waits for its data. `file` is the analysis that it came from."""

    draft: Draft
    is_new: bool = False
    file: Path | None = None
    fingerprint: str | None = None
    unsaved: bool = False
    on_loaded: Callable[[Draft], None] | None = None


class Session(QObject):
    data_changed = Signal()
    draft_changed = Signal()
    outcome_changed = Signal()
    # The run or the loading has started, moved on or ended.
    status_changed = Signal()
    opened = Signal(object)
    not_opened = Signal(object, object)
    crashed = Signal(object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.dataset: Dataset | None = None
        self.draft = self.saved = Draft()
        self.file: Path | None = None
        self.outcome: RunRecord | None = None
        # Why the outcome is not that of the draft, if it is not.
        self.error: InputError | None = None
        self.forecast: Forecast | None = None
        self.notices: list[Problem] = []
        self.focus: int | None = None
        self.opening: Opening | None = None
        self.share_loaded = 0.0
        self.undone: list[Draft] = []
        self.history: list[Draft] = []
        self._typing: tuple[Place, float] = ((), 0.0)
        self.loader, self.runner = Lane(self), Lane(self)
        self.loader.updated.connect(self._loading)
        self.loader.finished.connect(self._loaded)
        self.loader.refused.connect(self._not_loaded)
        self.runner.updated.connect(self._arrived)
        self.runner.finished.connect(self._arrived)
        self.runner.refused.connect(self._arrived)
        for lane in (self.loader, self.runner):
            lane.crashed.connect(self._crashed)

    @property
    def presets(self) -> Presets:
        assert self.dataset is not None
        return Presets(self.dataset.sample, self.draft.roles, self.draft.method)

    @property
    def unsaved(self) -> bool:
        return self.draft.to_dict() != self.saved.to_dict()

    @property
    def current(self) -> bool:
        """Whether the outcome is that of the form as it stands."""
        outcome = self.outcome
        return (
            outcome is not None and outcome.dataset is self.dataset and outcome.draft.to_dict() == self.draft.to_dict()
        )

    def analysis(self) -> Analysis:
        return as_analysis(self.draft.to_dict() | {"fingerprint": self.dataset and self.dataset.fingerprint})

    def mark_saved(self, file: Path) -> None:
        self.file, self.saved, self.notices = file, self.draft, []
        self.draft_changed.emit()

    def close(self) -> None:
        for lane in (self.loader, self.runner):
            lane.stop()
            lane.wait()

    def open(self, opening: Opening) -> None:
        """Nothing changes until the data has loaded, so a failure leaves the last data and result in place."""
        draft, before = opening.draft, self.dataset

        def load(publish: Publish) -> tuple[Dataset, Draft]:
            assert draft.data is not None
            same_file = before is not None and before.path == draft.data and not opening.is_new
            dataset = load_dataset(draft.data, as_reading(draft.reading), publish, before if same_file else None)
            return dataset, _fitted_to(dataset, opening, before)

        self.opening, self.share_loaded = opening, 0.0
        self.loader.start(load)
        self.status_changed.emit()

    def _loading(self, share: float) -> None:
        self.share_loaded = share
        self.status_changed.emit()

    def _loaded(self, loaded: tuple[Dataset, Draft]) -> None:
        opening, self.opening = self.opening, None
        assert opening is not None
        before, (self.dataset, draft) = self.dataset, loaded
        if opening.is_new:
            self.history, self.undone, self.outcome = [], [], None
            self.file, self.saved = opening.file, Draft() if opening.unsaved else draft
            self.notices = about_change(opening.fingerprint, self.dataset.fingerprint, self.dataset.path)
        else:
            (opening.on_loaded or self._remember)(self.draft)
            self.notices = about_rereading(before, self.dataset) or self.notices
        self.draft, self.focus = draft, None
        self.data_changed.emit()
        self.outcome_changed.emit()
        self._follow()
        self.opened.emit(opening)

    def _not_loaded(self, error: InputError) -> None:
        opening, self.opening = self.opening, None
        self.draft_changed.emit()
        self.status_changed.emit()
        self.not_opened.emit(opening, error)

    def edit(self, draft: Draft, place: Place = ()) -> None:
        """Make `draft` the present one. `place` is the field being typed in, if any."""
        if self.dataset is None or draft == self.draft:
            return
        if draft.reading != self.draft.reading:
            self.open(Opening(draft))
            return
        if not place or place != self._typing[0] or time.monotonic() - self._typing[1] > _TYPING_SECONDS:
            self._remember(self.draft)
        self._typing = (place, time.monotonic())
        self._become(draft)

    def set_field(self, place: Place, value: Any, typed: bool = False) -> None:
        """`place` leads from the top of the analysis."""
        changed = put(self.draft.to_dict(), place, value)
        self.edit(replace(self.draft, seed=changed["seed"], method=changed["method"]), place if typed else ())

    def set_roles(self, **changes: Any) -> None:
        self.edit(edits.with_roles(self.draft, self.presets.table, changes))

    def set_method(self, kind: str, splits: str | None = None) -> None:
        if (kind, splits) != self.draft.choice:
            self.edit(edits.with_method(self.draft, self.presets, kind, splits))

    def set_reading(self, reading: Values) -> None:
        self.edit(
            replace(
                self.draft,
                reading={name: value for name, value in reading.items() if value != getattr(Reading(), name)},
            )
        )

    def apply_fix(self, changes: Mapping[str, Any]) -> None:
        self.edit(edits.with_fix(self.draft, self.presets.table, changes))

    def _remember(self, draft: Draft) -> None:
        self.history, self.undone = [*self.history[-_MOST_UNDONE:], draft], []

    def undo(self) -> None:
        self._step(self.history, self.undone)

    def redo(self) -> None:
        self._step(self.undone, self.history)

    def _step(self, source: list[Draft], target: list[Draft]) -> None:
        def move(present: Draft) -> None:
            source.pop()
            target.append(present)

        if not source or self.opening:
            return
        draft, self._typing = source[-1], ((), 0.0)
        if (draft.data, draft.reading) != (self.draft.data, self.draft.reading):
            self.open(Opening(draft, on_loaded=move))
        else:
            move(self.draft)
            self._become(draft)

    def _become(self, draft: Draft) -> None:
        if self.opening is not None and not self.opening.is_new:
            # The data that is still loading was asked for by a draft that this one replaces.
            self.loader.stop()
            self.opening = None
        if any(
            draft.method.get(name) != self.draft.method.get(name)
            for name in ("models", "statistic", "predictors", "for_each")
        ):
            self.focus = None
        self.draft = draft
        self._follow()

    def revisit(self, outcome: RunRecord) -> None:
        """Go back to a pinned result, with its data and settings, without running it again."""
        self.stop()
        self._remember(self.draft)
        if self.dataset is not None and outcome.dataset.path != self.dataset.path:
            self.file = None
        new_data, self.dataset = outcome.dataset is not self.dataset, outcome.dataset
        self.draft, self.outcome, self.focus, self.error, self.forecast = outcome.draft, outcome, None, None, None
        for signal in [self.data_changed] * new_data + [self.draft_changed, self.outcome_changed, self.status_changed]:
            signal.emit()

    def _follow(self) -> None:
        # The panels first, or they would be rebuilt while competing with the run for the GIL.
        self.draft_changed.emit()
        self.run(asked=False)

    def run(self, asked: bool = True) -> None:
        if self.dataset is None:
            return
        self.runner.stop()
        self.error = self.forecast = None
        try:
            scheduler = str(QSettings().value(SCHEDULER_SETTING, ""))
            self.runner.start(
                Request(self.dataset, self.draft, self.analysis(), self.outcome, self.focus, scheduler, asked)
            )
        except InputError as error:
            self.error = error
        self.status_changed.emit()

    def stop(self) -> None:
        """What has arrived stays on show, marked as partial."""
        self.loader.stop()
        self.runner.stop()
        if self.opening is not None:
            self.opening = None
            self.draft_changed.emit()
        self.status_changed.emit()

    def set_focus(self, focus: int) -> None:
        outcome = self.outcome
        if outcome is None or not 0 <= focus < len(outcome.report.subjects):
            return
        self.focus = focus
        if focus == outcome.report.focus:
            return
        if self.runner.busy and not outcome.full:
            # The run in hand is left alone, and its report is redrawn when it ends.
            return
        if self.current or not self.runner.busy:
            self.runner.start(lambda _: refocused(outcome, focus))
            self.status_changed.emit()

    def _arrived(self, news: RunRecord | Forecast | InputError) -> None:
        if isinstance(news, RunRecord):
            self.outcome = news
            self.outcome_changed.emit()
            if news.full and self.focus is not None:
                self.set_focus(self.focus)
        elif isinstance(news, Forecast):
            self.forecast = news
        else:
            self.error = news
        self.status_changed.emit()

    def _crashed(self, error: Exception) -> None:
        if not self.loader.busy:
            self.opening = None
        self.status_changed.emit()
        self.crashed.emit(error)


def _fitted_to(dataset: Dataset, opening: Opening, before: Dataset | None) -> Draft:
    """The draft for newly loaded data. One from a file or from the history is left exactly as it was."""
    draft, (response, predictors) = opening.draft, likely_roles(dataset.sample)
    guessed: Values = {"response": response, "predictors": predictors}
    if not draft.method:
        draft = replace(draft, roles=guessed)
        return edits.with_method(
            draft, Presets(dataset.sample, guessed), "cross_validation" if predictors else "bootstrap"
        )
    if opening.is_new or opening.on_loaded:
        return replace(draft, roles=guessed | draft.roles)
    lost = draft.roles.get("response") not in dataset.table.by_name
    return edits.with_roles(draft, dataset.sample, guessed if lost else {}, before.sample if before else None)
