"""A model's fit, drawn over the data."""

from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from resample_gui.core.arrays import Floats, Ints, Mask
from resample_gui.core.data.table import SECONDS_A_DAY
from resample_gui.core.design.association import associations
from resample_gui.core.design.design import Design
from resample_gui.core.prediction.comparison import Comparison
from resample_gui.core.steps.impute import filled_in
from resample_gui.report.chart import Axis, Boxes, Chart, Colour, Line, Mark, Points
from resample_gui.report.dots import columns_axis
from resample_gui.report.model_names import model_title

MOST_POINTS = 3_000
_STEPS = 200
_CELLS = (70, 50)
_HELD = "The other predictors are held at their mean or commonest value."
_RANKED: WeakKeyDictionary[Design, list[int]] = WeakKeyDictionary()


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


def strongest(design: Design) -> list[int]:
    """Positions among the predictors: the numeric ones first, each kind from the most associated down."""
    if design not in _RANKED:
        strengths = associations(design.take(some_rows(design.rows)))
        _RANKED[design] = sorted(range(len(strengths)), key=lambda i: (i >= len(design.names), -strengths[i]))
    return _RANKED[design]


def drawn_along(design: Design, asked: str | None) -> str:
    """The predictor on the x axis: the one asked for, if it is one, or else the strongest."""
    if asked is not None and asked in design.predictors:
        return asked
    # A map of classes keeps its two predictors in the order given.
    count = 2 if design.classes and len(design.names) > 1 else 1
    return design.predictors[min(strongest(design)[:count])]


def axis_of(design: Design, along: int) -> tuple[Axis, float]:
    """A numeric predictor's axis, and the factor from the design's units to the axis's."""
    name = design.names[along]
    return (Axis(name, dates=True), SECONDS_A_DAY) if name in design.dates else (Axis(name), 1)


@dataclass(frozen=True, eq=False)
class Slice:
    """The data against one predictor, and a `grid` of rows along that one with the rest held typical."""

    sample: Design
    grid: Design
    x: Floats
    data_x: Floats
    axis: Axis
    note: str

    @classmethod
    def of(cls, design: Design, along: str | None = None, steps: int = _STEPS) -> "Slice":
        sample, at = design.take(some_rows(design.rows)), design.predictors.index(drawn_along(design, along))
        note = _note(design, sample, 1)
        if at < len(design.names):
            data_x = sample.matrix[at]
            x, grid = np.linspace(data_x.min(), data_x.max(), steps), typical_rows(sample, steps)
            grid.numbers[at][:] = x
            axis, unit = axis_of(design, at)
            return cls(sample, grid, x * unit, data_x * unit, axis, note)
        factor = sample.factors[at - len(design.names)]
        levels, grid = np.arange(len(factor.levels)), typical_rows(sample, len(factor.levels))
        grid.factors[at - len(design.names)].values[:] = levels
        data_x = factor.values + jitter(sample.rows, 0.5)
        return cls(sample, grid, levels.astype(float), data_x, columns_axis(factor.name, factor.levels), note)

    @property
    def by_category(self) -> bool:
        return self.axis.ticks is not None

    @property
    def caption(self) -> str:
        height = ", at 1 if it is in the class and at 0 if not" if self.sample.classes else ""
        fit = "the diamonds are" if self.by_category else "the line is"
        return f"Each grey point is a row{height}, and {fit} the fit to all rows. {self.held}".strip()

    @property
    def held(self) -> str:
        return _HELD if len(self.sample.predictors) > 1 else ""

    def fitted(self, y: Floats, colour: Colour, label: str) -> Mark:
        """Nothing lies between two categories, so their fits are not joined."""
        if self.by_category:
            return Points(self.x, y, colour=colour, symbol="diamond", size=11, label=label)
        return Line(self.x, y, colour=colour, width=2.5, label=label)

    def data(self, positive: int) -> tuple[Mark, Axis]:
        """The rows as points, and the y axis: the response, or the chance of the positive class."""
        response = self.sample.response
        if not self.sample.classes:
            return Points(self.data_x, response.values, colour="faint", size=5, opacity=0.55), Axis(response.name)
        # Steps of another size than those along x, or the points would fall in lines.
        y = (response.values == positive) + 0.05 * (np.arange(self.sample.rows) * 2**0.5 % 1 - 0.5)
        label = f"Probability that {response.name} = {response.levels[positive]}"
        return Points(self.data_x, y, colour="faint", size=4, opacity=0.4), Axis(label, (-0.06, 1.06))


def _note(design: Design, sample: Design, drawn: int) -> str:
    """For the title of a chart that shows `drawn` of the predictors."""
    held = ", other predictors held typical" if len(design.predictors) > drawn else ""
    return held + sample_note(sample.rows, design.rows)


def shown_design(comparison: Comparison, position: int) -> Design:
    """One candidate's own predictors, with any gaps filled so that they can be drawn."""
    model = comparison.candidates[position].sweep
    return comparison.kept(
        ("shown", model.predictors), lambda: filled_in(replace(model.own(comparison.design), shapes=()))
    )


def fit_chart(comparison: Comparison, position: int, positive: int, along: str | None = None) -> Chart:
    design = shown_design(comparison, position)
    across = drawn_along(design, along)

    def draw() -> Chart:
        mapped = design.classes and len(design.names) > 1 and across in design.names
        return _regions(comparison, position, across) if mapped else _curve(comparison, position, positive, across)

    return comparison.kept(("Fit", position, positive, across), draw)


def _curve(comparison: Comparison, position: int, positive: int, along: str) -> Chart:
    view, response = Slice.of(shown_design(comparison, position), along), comparison.design.response
    fitted, (points, axis) = comparison.fitted_model(position).predict_design(view.grid), view.data(positive)
    marks, caption = [points, view.fitted(fitted[max(positive, 0)], "training", "Fit to all rows")], view.caption
    if len(response.levels) > 2:
        marks = [view.fitted(shares, level, response.levels[level]) for level, shares in enumerate(fitted)]
        axis = Axis(f"Probability of each {response.name}", axis.limits)
        caption = f"Each colour is the probability of one class, from the fit to all rows. {view.held}".strip()
    elif (
        not response.levels
        and (span := np.ptp(view.sample.y))
        and np.ptp(np.append(fitted, view.sample.y)) > 1.5 * span
    ):
        axis = Axis(axis.label, (view.sample.y.min() - span / 4, view.sample.y.max() + span / 4))
    title = model_title(comparison.candidates[position]) + view.note
    return Chart("Fit", title, view.axis, axis, marks, caption=caption)


def _regions(comparison: Comparison, position: int, across: str) -> Chart:
    """The class that is predicted at each place, over one predictor and the strongest of the others."""
    design = shown_design(comparison, position)
    sample, first = design.take(some_rows(design.rows)), design.names.index(across)
    pair = [first, next(at for at in strongest(design) if at != first)]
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
    axes, units = zip(*(axis_of(design, along) for along in pair))
    data, edges = data * np.array(units)[:, None], [edge * unit for edge, unit in zip(edges, units)]
    marks: list[Mark] = []
    for level in range(design.classes):
        j, start, stop = runs(winners == level)
        marks.append(Boxes(edges[0][start], edges[0][stop], edges[1][j], edges[1][j + 1], colour=level, opacity=0.16))
    for level in np.argsort(-np.bincount(sample.y, minlength=design.classes), kind="stable").tolist():
        x, y = data[:, sample.y == level]
        marks.append(Points(x, y, colour=level, size=5, opacity=0.75, label=design.response.levels[level]))
    x_axis, y_axis = (replace(axis, limits=(edge[0], edge[-1])) for axis, edge in zip(axes, edges))
    title = (
        f"{model_title(comparison.candidates[position])}: predicted {design.response.name}{_note(design, sample, 2)}"
    )
    caption = (
        "Each point is a row in the colour of its class, and the shading is the class that the fit predicts there."
    )
    return Chart(
        "Fit", title, x_axis, y_axis, marks, caption=f"{caption} {_HELD}" if len(design.predictors) > 2 else caption
    )
