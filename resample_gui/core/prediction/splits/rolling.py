"""Splits for rows in time order."""

from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from resample_gui.core.arrays import Ints
from resample_gui.core.data.table import Column
from resample_gui.core.design.design import Design
from resample_gui.core.prediction.plans import Forward, Plan
from resample_gui.core.prediction.splits.base import Splits
from resample_gui.core.problems import InputError, Problem, counted, note
from resample_gui.core.running.draws import Draws
from resample_gui.core.spec.markers import Rare


class Rolling(Splits):
    """Predict each block of time from the rows before it."""

    label = "Rolling origin"
    about = (
        "Predicts each block of time from the rows before it, so that no fit sees the future. Use it for time series."
    )
    respects_time = True
    respects_groups: ClassVar[bool] = False
    kind: Literal["rolling"] = "rolling"
    folds: int = Field(10, ge=1, title="Folds", description="How many blocks of time are tested.")
    gap: Annotated[int, Rare()] = Field(
        0, ge=0, title="Gap", description="How many rows to skip between training and testing."
    )
    window: int | None = Field(
        None, ge=1, title="Window", description="Train on only this many recent rows. Left empty, the window expands."
    )
    season: Annotated[int | None, Rare()] = Field(
        None,
        ge=2,
        title="Season",
        description="How many rows make one cycle, such as 12 months. Dates imply their own.",
    )

    def describe(self) -> str:
        window = f"a sliding window of {counted(self.window, 'row')}" if self.window else "an expanding window"
        gap = f" and a gap of {counted(self.gap, 'row')}" if self.gap else ""
        return f"{counted(self.folds, 'rolling-origin split')} with {window}{gap}"

    def plan(self, design: Design, draws: Draws, columns: list[Column]) -> Plan:
        if design.groups is not None:
            raise InputError(
                "Rolling splits would separate groups. Use k-fold, or put the rows in time order.", "splits"
            )
        if not (tested := design.rows // (self.folds + 1)):
            raise InputError(
                f"{self.folds:,} rolling folds need at least {self.folds + 1:,} rows, but there are only "
                f"{design.rows:,}. Use {design.rows - 1:,} folds or fewer.",
                "folds",
            )
        first = design.rows - self.folds * tested
        if self.gap >= first:
            raise InputError(
                f"A gap of {self.gap:,} leaves none of the first {counted(first, 'row')} to train on. "
                "Use a smaller gap or fewer folds.",
                "gap",
            )
        stops, problems = self._training_stops(design, np.arange(first, design.rows, tested))
        return Forward(
            design=design,
            folds=self.folds,
            tested=tested,
            training=min(int(stops[0]), self.window or first),
            stops=stops,
            window=self.window,
            problems=problems,
        )

    def _training_stops(self, design: Design, starts: Ints) -> tuple[Ints, tuple[Problem, ...]]:
        """A row that shares its time with a tested one does not come before it, so it cannot train."""
        stops, times = starts - self.gap, design.times
        if times is None:
            return stops, (note("No time column is chosen, so the order of the rows is taken as their order in time."),)
        earlier = np.searchsorted(times.values, times.values[starts])
        if not earlier[0]:
            raise InputError(
                f'The first {starts[0] + 1:,} rows all have the same "{times.name}", so the first fold has nothing '
                "earlier to train on. Use fewer folds, or a finer column of times.",
                "folds",
            )
        tied = note(f'Rows with the same "{times.name}" as a tested row were left out of that fold\'s training.')
        return np.minimum(stops, earlier), ((tied,) if (earlier < stops).any() else ())
