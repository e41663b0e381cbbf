"""Where each candidate stands in an error curve: a panel for each sweep, and one for the models without any."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.models.base import Candidate
from resample_gui.core.rounding import as_given
from resample_gui.report.chart import Axis, Chart, Mark, Panel
from resample_gui.report.dots import columns_axis
from resample_gui.report.model_names import axis_title, fixed_settings, kind_title, short_title

_MOST_TICKS = 12
_MOST_IN_A_ROW = 4


@dataclass(frozen=True, eq=False)
class CurvePanel:
    """Each of `curves` is positions of candidates, from left to right. `x` has a value for every candidate."""

    title: str
    axis: Axis
    curves: list[list[int]]
    x: Floats

    @property
    def members(self) -> list[int]:
        return [position for curve in self.curves for position in curve]

    def joined(self, values: Floats) -> tuple[Floats, Floats]:
        """One line for each curve and each column of values (candidates, lines), with gaps between them."""
        order = [position for curve in self.curves for position in (*curve, len(self.x))]
        padded = np.vstack([values.reshape(len(self.x), -1), np.full(values.size // len(self.x), np.nan)])
        return np.tile(np.append(self.x, np.nan)[order], padded.shape[1]), padded[order].T.ravel()


def has_sweep(candidates: Sequence[Candidate]) -> bool:
    return len({candidate.curve for candidate in candidates}) < len(candidates)


def curve_panels(candidates: Sequence[Candidate]) -> list[CurvePanel]:
    curves: dict[int, list[int]] = {}
    for position, candidate in enumerate(candidates):
        curves.setdefault(candidate.curve, []).append(position)
    by_model: dict[int, list[list[int]]] = {}
    for curve in curves.values():
        if len(curve) > 1:
            in_order = sorted(curve, key=lambda position: candidates[position].value)
            by_model.setdefault(id(candidates[curve[0]].sweep), []).append(in_order)
    panels = [_of_sweep(candidates, own) for own in by_model.values()]
    if singles := [curve for curve in curves.values() if len(curve) == 1]:
        x = np.full(len(candidates), np.nan)
        x[np.ravel(singles)] = np.arange(len(singles))
        axis = columns_axis("", [short_title(candidates[position]) for [position] in singles])
        title = "Single models" if len(singles) > 1 else "Single model"
        panels.append(CurvePanel(title, axis, singles, x))
    return panels


def _of_sweep(candidates: Sequence[Candidate], curves: list[list[int]]) -> CurvePanel:
    x, first = np.array([candidate.value for candidate in candidates], float), candidates[curves[0][0]]
    values = x[curves[0]].tolist()
    log = values[0] > 0 and values[-1] > 30 * values[0]
    ticks = [(value, as_given(value)) for value in values] if len(values) <= _MOST_TICKS and not log else None
    axis = Axis(axis_title(first), ticks=ticks, log=log, whole_numbers=all(value % 1 == 0 for value in values))
    shared = [
        word for word in fixed_settings(first) if all(word in fixed_settings(candidates[at]) for at, *_ in curves)
    ]
    return CurvePanel(", ".join([kind_title(first.sweep), *shared, *first.particulars]), axis, curves, x)


def in_panels(chart: Chart, panels: Sequence[CurvePanel], marks: Sequence[Sequence[Mark]]) -> Chart:
    """The chart with each panel's marks. All share its y axis, and one panel alone is the chart itself."""
    if len(panels) == 1:
        return replace(chart, x=panels[0].axis, marks=[*chart.marks, *marks[0]])
    drawn = [Panel(panel.title, own, x=panel.axis) for panel, own in zip(panels, marks)]
    return replace(chart, panels=drawn, columns=len(panels) if len(panels) <= _MOST_IN_A_ROW else None)
