"""The validation set, leave-one-out and k-fold, one split at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from resample_gui.core.data.table import Table
from resample_gui.core.lab.walks import SplitWalk
from resample_gui.core.methods.cross_validation import CrossValidation
from resample_gui.core.prediction.splits.usual import LeaveOneOut
from resample_gui.core.problems import InputError, Problem, counted, note
from resample_gui.core.rounding import number
from resample_gui.core.running.draws import seeded
from resample_gui.core.simulation.truths import Curve, table_of
from resample_gui.report.chart import Axis, Boxes, Chart, Line, Mark, Points, Rule
from resample_gui.report.fit import Slice, runs, some_rows
from resample_gui.report.lessons.base import (
    SOURCE,
    Lesson,
    OwnData,
    Scene,
    Setup,
    Showing,
    Slider,
    Values,
    first_number,
    required,
)
from resample_gui.report.simulation import METHOD_COLOURS

REPEATS = 10
MOST_ROWS = 400
_EXAMPLE_ROWS = 30
_MOST_STRIPS = 30
# With this seed leave-one-out lands near the true error, so the sample's luck is not mistaken for a method's bias.
_POPULATION = Curve("wave", 0.8, seeded(4))
_SAID_OF = {"True error": "The fit to all rows has a true error of", "Leave-one-out": "Leave-one-out gives"}
_HELD_OUT = "Validation row and its error"


def example() -> Table:
    """The same rows whatever the seed, so that reshuffling shows the randomness of the splits alone."""
    return table_of(_POPULATION.sample(range(1), _EXAMPLE_ROWS))


def _own_question(own: OwnData) -> tuple[Table, dict[str, Any], list[Problem]]:
    roles = own.roles
    if roles.get("order_by") is not None:
        raise InputError(
            f'Your rows are in time order by "{roles["order_by"]}", so shuffled splits would train on the future. '
            "Use the small example here, and rolling splits in the main window."
        )
    if roles.get("response") is None:
        raise InputError("This lesson needs a response, but none is chosen. Choose one in the main window.")
    predictor = first_number(own, roles.get("predictors") or (), "predictor")
    table, notes = own.table.take(some_rows(own.table.rows, MOST_ROWS)), []
    if len(roles["predictors"]) > 1:
        notes.append(note(f'A curve has one predictor, so only "{predictor}" is used.'))
    if table.rows < own.table.rows:
        notes.append(note(f"This uses {table.rows:,} evenly spaced rows of your {own.table.rows:,}."))
    return table, {"response": roles["response"], "predictors": predictor, "group_by": roles.get("group_by")}, notes


def _run(kind: str, values: Values, own: OwnData | None) -> Iterator[Showing]:
    table, question, notes = (
        _own_question(required(own)) if values["own"] else (example(), {"response": "y", "predictors": "x"}, [])
    )
    splits = {"kind": kind} | {name: values[name] for name in ("folds", "train_fraction", "repeats") if name in values}
    model = "logistic" if table.column(question["response"]).kind == "category" else "linear"
    method = CrossValidation.model_validate(
        question | {"models": {"kind": model, "degree": values["degree"]}, "splits": splits}
    )
    walk = SplitWalk(method, table, values["seed"])
    if not values["own"]:
        true = _POPULATION.test_error(walk.predict_from_all(_POPULATION.grid))
        reference = Rule(float(true[0]), label="True error")
    elif kind != "leave_one_out":
        one_out = SplitWalk(method.model_copy(update={"splits": LeaveOneOut()}), table, values["seed"])
        reference = Rule(float(one_out.estimates[0]), colour=METHOD_COLOURS["leave_one_out"], label="Leave-one-out")
    else:
        reference = None
    scenes = _Scenes(walk, kind, reference, [*notes, *(each for each in walk.notes if each not in table.problems)])
    yield Showing(scenes.at, Setup(method, values["seed"], None if values["own"] else example), len(scenes.scores))


@dataclass(frozen=True, eq=False)
class _Scenes:
    """The steps are the repeats of a validation set, or else the folds of the first repeat.

    `reference` is the error of the fit to all rows: the true one if that is known, or else the least biased estimate.
    """

    walk: SplitWalk
    kind: str
    reference: Rule | None
    problems: list[Problem]

    @property
    def by_repeat(self) -> bool:
        return self.walk.scores.shape[1] == 1

    @property
    def scores(self) -> np.ndarray:
        return self.walk.estimates if self.by_repeat else self.walk.scores[0]

    @property
    def running(self) -> np.ndarray:
        return self.scores.cumsum() / np.arange(1, len(self.scores) + 1) if self.by_repeat else self.walk.running[0]

    @property
    def unit(self) -> str:
        return "Split" if self.by_repeat else "Fold"

    @cached_property
    def view(self) -> Slice:
        return Slice.of(self.walk.study.design)

    def at(self, step: int) -> Scene:
        caption = f"{self.unit} {step + 1} of {len(self.scores)}"
        charts = [self._fit(step, caption), self._average(step)]
        return Scene(charts, self._finding(step), caption, self.problems, self._strips(step))

    def _finding(self, step: int) -> str:
        walk, metric = self.walk, self.walk.study.metric.label
        score, running = (number(each[step]) for each in (self.scores, self.running))
        if step + 1 < len(self.scores):
            sizes = f"Fit to {counted(len(walk.training(step)), 'row')}, test on {len(walk.tested(step)):,}"
            return f"{sizes}: the {metric} is {score}. The average so far is {running}."
        if self.reference is None:
            return self._conclusion()
        gives = _SAID_OF[self.reference.label]
        return f"{self._conclusion()} {gives} {number(self.reference.at)}."

    def _conclusion(self) -> str:
        walk, metric, running = self.walk, self.walk.study.metric.label, number(self.running[-1])
        if len(walk.estimates) == 1:
            return f"After {len(self.scores):,} fits the estimate of the {metric} is {running}. No shuffle changes it."
        reach = f"from {number(walk.estimates.min())} to {number(walk.estimates.max())}"
        if self.by_repeat:
            return f"On the same data, {REPEATS} splits put the {metric} anywhere {reach}. Their average is {running}."
        return f"The estimate of the {metric} is {running}. Over {REPEATS} shuffles of the rows it runs {reach}."

    def _fit(self, step: int, caption: str) -> Chart:
        walk, view, design = self.walk, self.view, self.walk.study.design
        points, axis = view.data(walk.study.positive)
        assert isinstance(points, Points)
        x, y, size = view.data_x, np.asarray(points.y), 9 if design.rows <= 60 else 5
        trained, tested = walk.training(step), walk.tested(step)
        predicted, gaps = walk.predict(step, design.take(tested)), np.full(len(tested), np.nan)
        sticks = np.column_stack([y[tested], predicted, gaps]).ravel()
        before = walk.predict(step - 1, view.grid) if step else np.full(len(view.x), np.nan)
        marks: list[Mark] = [
            Line(view.x, before, colour="faint", width=1.2, label="Previous fit"),
            Line(view.x, walk.predict(step, view.grid), colour="training", width=2.5, label="Fit"),
            Points(x[trained], y[trained], colour="training", size=size, opacity=0.8, label="Training row"),
            Line(x[tested].repeat(3), sticks, colour="validation", width=size / 4.5, label=_HELD_OUT),
            Points(x[tested], y[tested], colour="validation", size=size + 1, symbol="diamond", label=_HELD_OUT),
        ]
        if axis.limits is None:
            margin = 0.15 * np.ptp(y) or 1.0
            axis = replace(axis, limits=(y.min() - margin, y.max() + margin))
        return Chart("Split", f"{caption}: fit and errors", view.axis, axis, marks)

    def _strips(self, step: int) -> Chart:
        """A strip for each split, or for those near this one. The one on show is in full colour."""
        walk, count, rows = self.walk, len(self.scores), self.walk.study.design.rows
        first = step // _MOST_STRIPS * _MOST_STRIPS
        splits = range(first, min(first + _MOST_STRIPS, count))
        order = np.arange(rows) if self.by_repeat else np.concatenate([walk.tested(each) for each in range(count)])
        tested, marks = np.array([np.isin(order, walk.tested(each)) for each in splits]), list[Mark]()
        for cells, colour in ((~tested, "training"), (tested, "validation")):
            strips, starts, stops = runs(cells)
            for chosen, opacity in ((first + strips == step, 1.0), (first + strips != step, 0.3)):
                y = first + strips[chosen] + 1
                marks.append(Boxes(starts[chosen], stops[chosen], y - 0.4, y + 0.4, colour=colour, opacity=opacity))
        x = Axis("Rows, shuffled" if self.kind == "k_fold" else "Rows", (0, rows), whole_numbers=True)
        y_axis = Axis(self.unit, (first + 0.4, splits.stop + 0.6), whole_numbers=True, reversed=True)
        return Chart("Splits", "The splits", x, y_axis, marks)

    def _average(self, step: int) -> Chart:
        metric, places = self.walk.study.metric, np.arange(1, step + 2)
        left, right, scores = places - 0.4, places + 0.4, self.scores[: step + 1]
        colour, references = METHOD_COLOURS[self.kind], [self.reference] if self.reference else []
        marks: list[Mark] = [
            Boxes(left[:-1], right[:-1], 0, scores[:-1], colour=colour, opacity=0.4),
            Boxes(left[-1:], right[-1:], 0, scores[-1:], colour=colour, label=f"Held-out {metric.label}"),
            Line(places, self.running[: step + 1], width=2.5, label="Running average"),
            Points(places[-1:], self.running[step : step + 1], size=9, label="Running average"),
            *references,
        ]
        x = Axis(self.unit, (0.4, len(self.scores) + 0.6), whole_numbers=True)
        y = Axis(metric.title, (0, 1.08 * max([float(self.scores.max()), *(each.at for each in references)]) or 1.0))
        return Chart("Running average", f"The average so far: {number(self.running[step])}", x, y, marks)


_DEGREE = Slider("degree", "Degree", range(1, 9), 3)

VALIDATION_SET = Lesson(
    "Set some rows aside at random, fit to the rest, and measure the error on the rows that the fit never saw.\n\n"
    "One fit is all it costs, but it has two faults. The answer depends on which rows were set aside: step through "
    "ten splits of the same data and watch it jump. And a fit to half of the rows is worse than a fit to all of "
    "them, so it tends to overestimate the error of the model that you will really use. The dashed line stands for "
    "that error.",
    [SOURCE, _DEGREE, Slider("train_fraction", "Training share", (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9), 0.5)],
    partial(_run, "validation_set"),
    "Reshuffle",
    {"repeats": REPEATS},
)
LEAVE_ONE_OUT = Lesson(
    "Hold out one row, fit to all the others, and record the error on that row. Do so for every row, and average.\n\n"
    "Each fit sees almost all of the data, so the estimate is nearly unbiased. Nothing is random: Reshuffle changes "
    "nothing. But see how little the curve moves. The fits are highly correlated, so averaging them steadies the "
    "estimate less than their number suggests. It also costs one fit per row, unless the model has a shortcut, as "
    "least squares does.",
    [SOURCE, _DEGREE],
    partial(_run, "leave_one_out"),
    "Reshuffle",
)
K_FOLD = Lesson(
    "Deal the rows into k folds. Hold out each fold in turn, fit to the rest, and average the errors. Every row is "
    "tested exactly once.\n\n"
    "With 5 or 10 folds this lies between the other two methods. Each fit sees 80% or 90% of the rows, so there is "
    "little bias. A new shuffle moves the answer, but much less than it moves a validation set's. And it takes only "
    "k fits. With as many folds as rows, it is leave-one-out.",
    [SOURCE, _DEGREE, Slider("folds", "Folds", (2, 3, 4, 5, 6, 10, 15, 20, _EXAMPLE_ROWS), 5)],
    partial(_run, "k_fold"),
    "Reshuffle",
    {"repeats": REPEATS},
)
