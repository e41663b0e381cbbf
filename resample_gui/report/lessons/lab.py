"""The simulation lab: the three methods against a known test error. The steps are the candidates."""

from collections.abc import Iterator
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
from resample_gui.core.running.runner import in_turn
from resample_gui.core.simulation.truths import CURVES, table_of
from resample_gui.report import simulation
from resample_gui.report.lessons.base import Control, Lesson, Options, OwnData, Scene, Setup, Showing, Slider, Values
from resample_gui.report.wording import capital

_ROWS = (20, 30, 40, 50, 60, 80, 100, 150, 200, 300, 500, 1000)


def settings_of(method: Simulation, seed: int) -> tuple[str, dict[str, Any]]:
    """The lesson that shows this simulation, and the values of its controls."""
    name = "classification" if method.task == "classification" else "lab" if method.datasets == 1 else "trade_off"
    return name, dict(method) | {"seed": seed}


def _run(values: Values, own: OwnData | None) -> Iterator[Showing]:
    method = Simulation(**{name: value for name, value in values.items() if name != "seed"})
    for result in method.stream(RunContext(None, values["seed"], in_turn)):
        if isinstance(result, SimulationResult):
            design, steps = result.trials.first.design, len(result.trials.first.candidates)
            ordinary = CrossValidation(
                response=design.response.name,
                predictors=design.names,
                models=method.models,
                splits=KFold(),
                overlay=True,
            )
            setup = Setup(ordinary, result.seed, partial(table_of, design))
            yield Showing(partial(_scene, result), setup, steps, result.best, result.done, result.total, method)


def _scene(result: SimulationResult, focus: int) -> Scene:
    many = result.done > 1
    drawings = (
        (simulation.mean_curves, simulation.spread_chart) if many else (simulation.first_fit, simulation.first_curves)
    )
    caption = capital(simulation.short_names(result)[focus])
    problems = result.problems if many and result.complete else ()
    return Scene([draw(result, focus) for draw in drawings], simulation.finding(result, focus), caption, problems)


def _controls(curve: str, models: Options, rows: int, datasets: int, fewest: int = 20) -> list[Control]:
    """With `fewest` rows, half of them still carry the most demanding of the models."""
    return [
        Options("truth", "True curve", {name: name.capitalize() for name in sorted(CURVES, key=curve.__ne__)}),
        Slider("noise", "Noise", (0.1, 0.25, 0.5, 0.75, 1, 1.5, 2, 3), 1),
        Slider("rows", "Rows", [each for each in _ROWS if each >= fewest], rows),
        models,
        Slider("datasets", "Data sets", (1, 20, 50, 100, 200, 500, 1000, 2000, 5000), datasets),
    ]


def _regressions(degree: int) -> Options:
    return Options(
        "models",
        "Model",
        {
            (Linear(degree=tuple(range(1, degree + 1))),): "Polynomial",
            (Spline(df=tuple(range(1, 10))),): "Spline",
            (Knn(neighbors=(1, 2, 3, 4, 5, 6, 8, 10)),): "Nearest neighbours",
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
    "With real data the test error is unknown. Here we chose the true curve, so it can be worked out.\n\n"
    "A stiff model misses the curve, and a very flexible one chases the noise. The true error is least in between, "
    "and never falls below the noise itself.\n\n"
    "Press New data a few times. The estimates often sit too high or too low, yet they usually pick a model whose "
    "true error is near the least. Finding the best model is easier than measuring its error.",
    _controls("wave", _regressions(9), 100, 1),
    _run,
)
TRADE_OFF = Lesson(
    "Repeat the experiment on many data sets, and each method shows its bias and its spread.\n\n"
    "The validation set trains on half of the rows, so it overestimates the error, and it varies the most. "
    "Leave-one-out is nearly unbiased. In bias and in cost, 5 and 10 folds lie between.\n\n"
    "Leave-one-out averages highly correlated fits, which can make it vary more than k-fold. For a stable fit such "
    "as least squares there is little difference. The line above the plots says what this run shows.",
    _controls("bend", _regressions(4), 80, 2000),
    _run,
)
CLASSIFICATION = Lesson(
    "For classes, the error is the share of rows that are classified wrongly. Noise carries some rows across the "
    "true boundary, so even that boundary makes mistakes. Its error rate is the Bayes error, and no classifier can "
    "beat it on new data.\n\n"
    "One neighbour chases single rows, and very many blur the boundary. An estimate may dip below the Bayes error by "
    "luck; the true error never does. Raise the number of data sets to see each method's bias and spread.",
    _controls("wave", _CLASSIFIERS, 200, 1, fewest=100),
    _run,
    fixed={"task": "classification"},
)
