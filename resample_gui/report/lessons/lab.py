"""The simulation lab: the three methods against a known test error.

The first steps bring in the curves one at a time, and the rest go through the candidates.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from resample_gui.core.methods.base import RunContext
from resample_gui.core.methods.cross_validation import CrossValidation
from resample_gui.core.methods.simulation import Simulation, SimulationResult
from resample_gui.core.models.knn import Knn
from resample_gui.core.models.regression.linear import Linear
from resample_gui.core.models.regression.logistic import Logistic
from resample_gui.core.models.regression.spline import Spline
from resample_gui.core.prediction.splits.usual import KFold
from resample_gui.core.rounding import number
from resample_gui.core.running.runner import in_turn
from resample_gui.core.simulation.truths import CURVES, table_of
from resample_gui.report import simulation
from resample_gui.report.chart import Chart
from resample_gui.report.lessons.base import Control, Lesson, Options, OwnData, Scene, Setup, Showing, Slider, Values
from resample_gui.report.lessons.boundary import with_boundary
from resample_gui.report.simulation import FIVE_FOLD, ONE_OUT, TEN_FOLD, TRAINING, TRUTH, VALIDATION
from resample_gui.report.wording import capital

_ROWS = (20, 30, 40, 50, 60, 80, 100, 150, 200, 300, 500, 1000)
_ORDER = (TRAINING, TRUTH, VALIDATION, ONE_OUT, TEN_FOLD, FIVE_FOLD)
_FIRST_TITLES = {0: "The training error", 1: "The training error and the true error"}
# The true error turns up clearly only once a fit has nearly half as many parameters as there are rows.
_SUPPLE = Spline(df=(1, 2, 3, 5, 8, 12, 18, 27, 39))


def settings_of(method: Simulation, seed: int) -> tuple[str, dict[str, Any]]:
    """The lesson that shows this simulation, and the values of its controls."""
    name = "classification" if method.task == "classification" else "lab" if method.datasets == 1 else "trade_off"
    return name, dict(method) | {"seed": seed}


def _run(values: Values, own: OwnData | None) -> Iterator[Showing]:
    method = Simulation(**{name: value for name, value in values.items() if name != "seed"})
    if method.models == (_SUPPLE,):
        # The validation set fits to half of the rows, which bounds the degrees of freedom.
        carried = tuple(df for df in _SUPPLE.df if df < method.rows // 2)
        method = method.model_copy(update={"models": (Spline(df=carried),)})
    for result in method.stream(RunContext(None, values["seed"], in_turn)):
        if isinstance(result, SimulationResult):
            design, steps = result.trials.first.design, len(_ORDER) + len(result.trials.first.candidates)
            ordinary = CrossValidation(
                response=design.response.name,
                predictors=design.names,
                models=method.models,
                splits=KFold(),
                overlay=True,
            )
            setup = Setup(ordinary, result.seed, partial(table_of, design))
            start = 0 if result.total == 1 else len(_ORDER) + result.best
            yield Showing(partial(_scene, result), setup, steps, start, result.done, result.total, method, len(_ORDER))


def _scene(result: SimulationResult, step: int) -> Scene:
    """A curve comes in beside the fit that it favours."""
    shown, many = _ORDER[: step + 1], result.done > 1
    if step < len(_ORDER):
        focus = int(simulation.mean_errors(result)[shown[-1]].argmin())
        caption = capital([*result.quantities, "training error"][shown[-1]])
        finding = _about_curve(result, shown[-1], focus)
    else:
        focus = step - len(_ORDER)
        caption, finding = capital(simulation.short_names(result)[focus]), simulation.finding(result, focus)
    if not many:
        curves = simulation.first_curves(result, focus, shown)
        charts = [_fit(result, focus), replace(curves, title=_FIRST_TITLES.get(step, curves.title))]
    else:
        beside = _fit(result, focus) if step < len(_ORDER) else simulation.spread_chart(result, focus)
        charts = [simulation.mean_curves(result, focus, shown), beside]
    return Scene(charts, finding, caption, result.problems if many and result.complete else ())


def _fit(result: SimulationResult, focus: int) -> Chart:
    chart, comparison = simulation.first_fit(result, focus), result.trials.first
    return with_boundary(chart, comparison, focus) if comparison.design.classes else chart


def _about_curve(result: SimulationResult, curve: int, least: int) -> str:
    errors, name = simulation.mean_errors(result)[:, least], simulation.short_names(result)[least]
    mean = "mean " if result.done > 1 else ""
    lowest = f"is least at {name}, where it is {number(errors[curve])}."
    if curve == TRAINING:
        return f"The {mean}training error {lowest} But it is measured on the very rows that made the fit."
    if curve == TRUTH:
        favourite = int(simulation.mean_errors(result)[TRAINING].argmin())
        cost = f" The training error's favourite scores {number(result.means[TRUTH, favourite])}."
        return f"On new rows, the {mean}true error {lowest}{cost if favourite != least else ''}"
    method = result.quantities[curve].replace("validation set", "validation-set")
    return f"The {mean}{method} estimate {lowest} The {mean}true error there is {number(errors[TRUTH])}."


def _controls(curve: str, models: Options, rows: int, datasets: int, fewest: int = 20) -> list[Control]:
    """With `fewest` rows, half of them still carry the most demanding of the models."""
    return [
        Options("truth", "True curve", {name: name.capitalize() for name in sorted(CURVES, key=curve.__ne__)}),
        Slider("noise", "Noise", (0.1, 0.25, 0.5, 0.75, 1, 1.5, 2, 3), 1),
        Slider("rows", "Rows", [each for each in _ROWS if each >= fewest], rows),
        models,
        Slider("datasets", "Data sets", (1, 20, 50, 100, 200, 500, 1000, 2000, 5000), datasets),
    ]


_NEIGHBOURS = Knn(neighbors=(1, 2, 3, 4, 5, 6, 8, 10))
_WIDE_RANGE = Options(
    "models",
    "Model",
    {(_SUPPLE,): "Spline", (Linear(degree=tuple(range(1, 10))),): "Polynomial", (_NEIGHBOURS,): "Nearest neighbours"},
)
_NARROW_RANGE = Options(
    "models",
    "Model",
    {
        (Linear(degree=(1, 2, 3, 4)),): "Polynomial",
        (Spline(df=tuple(range(1, 10))),): "Spline",
        (_NEIGHBOURS,): "Nearest neighbours",
    },
)
_CLASSIFIERS = Options(
    "models",
    "Model",
    {
        (Knn(neighbors=(1, 3, 5, 9, 15, 25, 35, 49)),): "Nearest neighbours",
        (Logistic(degree=(1, 2, 3, 4)),): "Logistic polynomial",
    },
)

LAB = Lesson(
    "With real data the test error is unknown. Here we chose the true curve, so it can be worked out. Step to "
    "bring in the curves.\n\n"
    "The training error falls as the model grows more flexible. The true error is a U: a stiff model misses the "
    "curve, and a very flexible one chases the noise. It never falls below the noise itself.\n\n"
    "Then press New data a few times. The estimates often sit too high or too low, yet they usually pick a model whose "
    "true error is near the least. Finding the best model is easier than measuring its error.",
    _controls("wave", _WIDE_RANGE, 80, 1),
    _run,
)
TRADE_OFF = Lesson(
    "Repeat the experiment on many data sets, and each method shows its bias and its spread.\n\n"
    "The validation set trains on half of the rows, so it overestimates the error, and it varies the most. "
    "Leave-one-out is nearly unbiased. In bias and in cost, 5 and 10 folds lie between.\n\n"
    "Leave-one-out averages highly correlated fits, which can make it vary more than k-fold. For a stable fit such "
    "as least squares there is little difference. The line above the plots says what this run shows.",
    _controls("bend", _NARROW_RANGE, 80, 2000),
    _run,
)
CLASSIFICATION = Lesson(
    "For classes, the error is the share of rows that are classified wrongly. Noise carries some rows across the "
    "true boundary, so even that boundary makes mistakes. Its error rate is the Bayes error, and no classifier can "
    "beat it on new data.\n\n"
    "One neighbour chases single rows, and so has no training error. Very many blur the boundary. An estimate may "
    "dip below the Bayes error by luck; the true error never does. Raise the number of data sets to see each "
    "method's bias and spread.",
    _controls("wave", _CLASSIFIERS, 200, 1, fewest=100),
    _run,
    fixed={"task": "classification"},
)
