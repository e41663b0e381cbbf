"""A model's fit, drawn over the data."""

from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from resample_gui.core.arrays import Floats, Ints, Mask
from resample_gui.core.data.table import SECONDS_A_DAY
from resample_gui.core.design.association import associations
from resample_gui.core.design.design import Design
from resample_gui.core.prediction.comparison import Comparison
from resample_gui.report.chart import Axis, Boxes, Chart, Line, Mark, Points
from resample_gui.report.wording import model_title

MOST_POINTS = 3_000
_STEPS = 200
_CELLS = (70, 50)
# Changing the metric refits nothing, and that holds for this picture too.
_DRAWN: WeakKeyDictionary[Comparison, dict[tuple[int, int], Chart]] = WeakKeyDictionary()


def some_rows(rows: int, most: int = MOST_POINTS) -> Ints:
    """As many as a plot can show, spread evenly."""
    return np.linspace(0, rows - 1, min(rows, most)).round().astype(np.intp)


def jitter(count: int, width: float) -> Floats:
    """Offsets that scatter evenly, by steps of the golden ratio."""
    return (np.arange(count) * 0.6180339887 % 1 - 0.5) * width


def runs(cells: Mask) -> tuple[Ints, Ints, Ints]:
    """The row, start and stop of each unbroken run of true cells along a row."""
    steps = np.diff(cells.astype(np.int8), axis=1, prepend=0, append=0)
    rows, starts = np.nonzero(steps == 1)
    return rows, starts, np.nonzero(steps == -1)[1]


def sample_note(shown: int, rows: int) -> str:
    return f" ({shown:,} of {rows:,} rows drawn)" if shown < rows else ""


def typical_rows(sample: Design, count: int) -> Design:
    """Rows with each numeric predictor at its mean and each category at its commonest level."""
    factors = tuple(
        replace(each, values=np.full(count, np.bincount(each.values).argmax(), np.int32)) for each in sample.factors
    )
    means = sample.matrix.mean(axis=1, keepdims=True).repeat(count, axis=1)
    return replace(sample.take(np.zeros(count, np.intp)), numbers=means, factors=factors)


def _strongest(sample: Design) -> list[int]:
    """Positions among the predictors: the numeric ones first, each kind from the most associated down."""
    strengths = associations(sample)
    return sorted(range(len(strengths)), key=lambda i: (i >= len(sample.names), -strengths[i]))


def _axis_of(design: Design, along: int) -> tuple[Axis, float]:
    """A numeric predictor's axis, and the factor from the design's units to the axis's."""
    name = design.names[along]
    return (Axis(name, dates=True), SECONDS_A_DAY) if name in design.dates else (Axis(name), 1)


@dataclass(frozen=True, eq=False)
class Slice:
    """The data against its strongest predictor, and a `grid` of rows along that one with the rest held typical."""

    sample: Design
    grid: Design
    x: Floats
    data_x: Floats
    axis: Axis
    caption: str

    @classmethod
    def of(cls, design: Design, steps: int = _STEPS) -> "Slice":
        sample = design.take(some_rows(design.rows))
        along = _strongest(sample)[0]
        caption = (", other predictors held typical" if len(design.predictors) > 1 else "") + sample_note(
            sample.rows, design.rows
        )
        if along < len(design.names):
            data_x = sample.matrix[along]
            x, grid = np.linspace(data_x.min(), data_x.max(), steps), typical_rows(sample, steps)
            grid.numbers[along][:] = x
            axis, unit = _axis_of(design, along)
            return cls(sample, grid, x * unit, data_x * unit, axis, caption)
        factor = sample.factors[along]
        levels = np.arange(len(factor.levels))
        grid = typical_rows(sample, 2 * len(levels))
        grid.factors[along].values[:] = levels.repeat(2)
        axis = Axis(factor.name, ticks=list(enumerate(factor.levels)))
        return cls(
            sample,
            grid,
            (levels[:, None] + [-0.5, 0.5]).ravel(),
            factor.values + jitter(sample.rows, 0.5),
            axis,
            caption,
        )

    def data(self, positive: int) -> tuple[Mark, Axis]:
        """The rows as points, and the y axis: the response, or the chance of the positive class."""
        response = self.sample.response
        if not self.sample.classes:
            return Points(self.data_x, response.values, colour="faint", size=5, opacity=0.55), Axis(response.name)
        y = (response.values == positive) + jitter(self.sample.rows, 0.05)
        label = f"Probability that {response.name} = {response.levels[positive]}"
        return Points(self.data_x, y, colour="faint", size=4, opacity=0.4), Axis(label, (-0.06, 1.06))


def fit_chart(comparison: Comparison, position: int, positive: int) -> Chart:
    drawn = _DRAWN.setdefault(comparison, {})
    if (position, positive) not in drawn:
        two_numbers = comparison.design.classes and len(comparison.design.names) > 1
        drawn[position, positive] = (
            _regions(comparison, position) if two_numbers else _curve(comparison, position, positive)
        )
    return drawn[position, positive]


def _curve(comparison: Comparison, position: int, positive: int) -> Chart:
    view = Slice.of(comparison.design)
    fitted, (points, axis) = comparison.fitted_model(position).predict_design(view.grid), view.data(positive)
    marks = [points, Line(view.x, fitted[max(positive, 0)], colour="training", width=2.5, label="Fit to all rows")]
    if comparison.design.classes > 2:
        levels = comparison.design.response.levels
        marks = [
            Line(view.x, shares, colour=level, width=2.5, label=levels[level]) for level, shares in enumerate(fitted)
        ]
        axis = Axis(f"Probability of each {comparison.design.response.name}", axis.limits)
    elif (
        not comparison.design.classes
        and (span := np.ptp(view.sample.y))
        and np.ptp(np.append(fitted, view.sample.y)) > 1.5 * span
    ):
        axis = Axis(axis.label, (view.sample.y.min() - span / 4, view.sample.y.max() + span / 4))
    return Chart("Fit", model_title(comparison.candidates[position]) + view.caption, view.axis, axis, marks)


def _regions(comparison: Comparison, position: int) -> Chart:
    """The class that is predicted at each place, over the two strongest predictors."""
    design = comparison.design
    sample = design.take(some_rows(design.rows))
    pair = sorted(_strongest(sample)[:2])
    data = sample.matrix[pair]
    margins = 0.03 * np.ptp(data, axis=1) + (np.ptp(data, axis=1) == 0)
    edges = [
        np.linspace(x.min() - margin, x.max() + margin, cells + 1) for x, margin, cells in zip(data, margins, _CELLS)
    ]
    column, row = np.indices(_CELLS).reshape(2, -1)
    grid = typical_rows(sample, len(row))
    for along, edge, cell in zip(pair, edges, (column, row)):
        grid.numbers[along][:] = (edge[cell] + edge[cell + 1]) / 2
    winners = comparison.fitted_model(position).predict_design(grid).argmax(axis=0).reshape(_CELLS).T
    axes, units = zip(*(_axis_of(design, along) for along in pair))
    data, edges = data * np.array(units)[:, None], [edge * unit for edge, unit in zip(edges, units)]
    marks: list[Mark] = []
    for level in range(design.classes):
        j, first, stop = runs(winners == level)
        marks.append(Boxes(edges[0][first], edges[0][stop], edges[1][j], edges[1][j + 1], colour=level, opacity=0.16))
    for level in np.argsort(-np.bincount(sample.y, minlength=design.classes), kind="stable").tolist():
        x, y = data[:, sample.y == level]
        marks.append(Points(x, y, colour=level, size=5, opacity=0.75, label=design.response.levels[level]))
    caption = (", other predictors held typical" if len(design.predictors) > 2 else "") + sample_note(
        sample.rows, design.rows
    )
    x_axis, y_axis = (replace(axis, limits=(edge[0], edge[-1])) for axis, edge in zip(axes, edges))
    return Chart(
        "Fit", f"{model_title(comparison.candidates[position])}: predicted class{caption}", x_axis, y_axis, marks
    )
