"""The report of a simulation: each method's estimate beside the true test error."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.methods.simulation import SimulationResult
from resample_gui.core.problems import counted, listed
from resample_gui.core.rounding import as_given, decimals, number, written
from resample_gui.core.simulation.trials import ESTIMATORS
from resample_gui.core.version import __version__
from resample_gui.report.chart import Axis, Chart, Colour, Dash, Intervals, Line, Mark, Points, Rule, Texts
from resample_gui.report.content import Cell, Grid, Report, Sheet
from resample_gui.report.fit import drawn_along, fit_chart, jitter
from resample_gui.report.model_names import model_phrase, model_title, setting
from resample_gui.report.prediction.curve_panels import CurvePanel, curve_panels, in_panels
from resample_gui.report.wording import capital, error_figure, figure

TRUTH, VALIDATION, FIVE_FOLD, TEN_FOLD, ONE_OUT, TRAINING = EVERY_CURVE = range(6)
METHOD_COLOURS: dict[str, Colour] = {"validation_set": "validation", "k_fold": 0, "leave_one_out": 3}
COLOURS: tuple[Colour, ...] = (
    "ink",
    *(METHOD_COLOURS[kind] for kind in ("validation_set", "k_fold", "k_fold", "leave_one_out")),
    "training",
)
# Standard deviations within this share of one another are called alike.
ALIKE = 0.1
_MOST_DOTS = 300


def report(result: SimulationResult, focus: int | None, full: bool, along: str | None) -> Report:
    candidates = result.trials.first.candidates
    focus = result.best if focus is None else min(focus, len(candidates) - 1)
    charts = [first_curves(result, focus), first_fit(result, focus, along)]
    if result.done > 1:
        charts = [mean_curves(result, focus), spread_chart(result, focus), *charts]
    return Report(
        title="Simulation",
        headline=finding(result, focus),
        results=_results(result, focus),
        methods=_methods(result),
        charts=charts,
        grids=[_grid(result)],
        sheets=[Sheet("Data sets", lambda: _records(result))],
        subjects=[model_title(candidate) for candidate in candidates],
        focus=focus,
        predictors=result.trials.first.design.predictors,
        along=drawn_along(result.trials.first.design, along),
    )


def finding(result: SimulationResult, focus: int) -> str:
    return _choices(result) if result.done == 1 else f"{_about_bias(result, focus)} {_about_spread(result, focus)}"


def short_names(result: SimulationResult) -> list[str]:
    """Each candidate for mid-sentence, by its setting alone where that is all that tells them apart."""
    candidates = result.trials.first.candidates
    if len(candidates) == 1 or len({each.curve for each in candidates}) > 1:
        return [model_phrase(each) for each in candidates]
    return [counted(int(each.value), "neighbour") if each.axis == "neighbors" else setting(each) for each in candidates]


def _choices(result: SimulationResult) -> str:
    names, errors = short_names(result), result.errors[0]
    best, *picks = errors.argmin(axis=1).tolist()
    backers = {pick: [method for method, own in zip(ESTIMATORS, picks) if own == pick] for pick in picks}
    chosen = "; ".join(f"{names[pick]} by {listed(methods)}" for pick, methods in backers.items())
    least = number(errors[TRUTH, best])
    return f"The {result.quantities[TRUTH]} is least at {names[best]}, where it is {least}. Chosen: {chosen}."


def _signed(value: float, error: float) -> str:
    text = number(value, error)
    return f"+{text}" if value > 0 and text.strip("0.") else text


def _about_bias(result: SimulationResult, focus: int) -> str:
    biases, errors = result.biases[:, focus], result.bias_errors[:, focus]
    verdicts = [
        f"{name} shows no clear bias"
        if abs(biases[i]) <= 2 * errors[i]
        else f"{name} is {number(abs(biases[i]), errors[i])} too {'high' if biases[i] > 0 else 'low'}"
        for i, name in ((VALIDATION, "the validation set"), (ONE_OUT, "leave-one-out"))
    ]
    if (np.abs(biases) <= 2 * errors)[[VALIDATION, ONE_OUT]].all():
        verdicts = ["any bias of the validation set or of leave-one-out is too small to tell from chance"]
    return f"Over {result.done:,} data sets, at {short_names(result)[focus]}, {' and '.join(verdicts)}."


def _about_spread(result: SimulationResult, focus: int) -> str:
    ten, one_out = result.spreads[[TEN_FOLD, ONE_OUT], focus]
    places = decimals(ten, min(ten, one_out))
    figures = f"(SD {written(one_out, places)} against {written(ten, places)})"
    if abs(one_out - ten) <= ALIKE * max(one_out, ten):
        return f"Leave-one-out varies about as much as 10-fold {figures}."
    return f"Leave-one-out varies {'more' if one_out > ten else 'less'} than 10-fold here {figures}."


def _results(result: SimulationResult, focus: int) -> str:
    name = model_phrase(result.trials.first.candidates[focus])
    means = result.means[:, focus]
    spreads = result.spreads[:, focus]
    if result.done == 1:
        figures = [written(mean, decimals(means[TRUTH])) for mean in means]
    else:
        places = decimals(means[TRUTH], spreads[TEN_FOLD])
        figures = [f"{written(mean, places)} (SD {written(sd, places)})" for mean, sd in zip(means, spreads)]
    estimates = listed(f"{text} by {method}" for method, text in zip(ESTIMATORS, figures[1:]))
    average = " on average" if result.done > 1 else ""
    return (
        f"In {counted(result.done, 'simulated data set')} (n = {result.method.rows:,}), "
        f"the {result.quantities[TRUTH]} of {name} was {figures[TRUTH]}{average}. It was estimated at {estimates}."
    )


def _methods(result: SimulationResult) -> str:
    method = result.method
    drawn = (
        f'x was uniform on [0, 1], and y was the curve "{method.truth}" plus'
        if method.task == "regression"
        else f'Two predictors were uniform on [0, 1], and the curve "{method.truth}" divided two classes, blurred by'
    )
    return (
        f"We simulated {counted(result.done, 'data set')} of {method.rows:,} rows. {drawn} normal noise with SD "
        f"{as_given(method.noise)}. The {result.quantities[TRUTH]} is that of the fit to all rows of a data set, "
        "integrated over the population. It was estimated by a validation set holding half of the rows, and by 5-fold, "
        f"10-fold and leave-one-out cross-validation, with seed {result.seed}, in Resample {__version__}."
    )


def _grid(result: SimulationResult) -> Grid:
    rows: list[list[Cell]] = []
    for j, candidate in enumerate(result.trials.first.candidates):
        for i, quantity in enumerate(result.quantities):
            sd, bias_error = result.spreads[i, j], result.bias_errors[i, j]
            error = sd / np.sqrt(result.done)
            mean = [figure(result.means[i, j], error), error_figure(error), figure(sd, error)]
            bias = [figure(result.biases[i, j], bias_error), error_figure(bias_error)] if i else [figure(None)] * 2
            rows.append([model_title(candidate), capital(quantity), *mean, *bias])
    return Grid("Results", ["Model", "Quantity", "Mean", "SE of mean", "SD", "Bias", "SE of bias"], rows)


def _records(result: SimulationResult) -> Iterator[Sequence[object]]:
    yield ["data set", "model", *result.quantities]
    for position, errors in enumerate(result.errors, 1):
        for candidate, values in zip(result.trials.first.candidates, errors.T.tolist()):
            yield [position, candidate.name, *values]


def first_fit(result: SimulationResult, focus: int, along: str | None = None) -> Chart:
    comparison, x = result.trials.first, np.linspace(0, 1, 200)
    chart = fit_chart(comparison, focus, comparison.scorer.positive, along)
    label = "Bayes boundary" if comparison.design.classes else "True curve"
    # The rows must show from the back of a lecture hall.
    marks = [replace(mark, size=6, opacity=0.9) if isinstance(mark, Points) else mark for mark in chart.marks]
    y = result.trials.population.line(x)
    if chart.x.label != comparison.design.names[0]:
        x, y = y, x
    marks.append(Line(x, y, dash="dashed", label=label))
    return replace(chart, title=f"{capital(short_names(result)[focus])}, fitted to one data set", marks=marks)


def mean_errors(result: SimulationResult) -> Floats:
    """(curves, candidates)."""
    return np.vstack([result.means, result.training_errors.mean(axis=0)])


def first_curves(result: SimulationResult, focus: int, shown: Sequence[int] = EVERY_CURVE) -> Chart:
    errors = np.vstack([result.errors[0], result.training_errors[0]])
    return _curves(result, errors, focus, shown, "One data set", "The true error and its estimates")


def mean_curves(result: SimulationResult, focus: int, shown: Sequence[int] = EVERY_CURVE) -> Chart:
    return _curves(result, mean_errors(result), focus, shown, "Error curves", f"Means over {result.done:,} data sets")


def _curves(result: SimulationResult, errors: Floats, focus: int, shown: Sequence[int], name: str, title: str) -> Chart:
    """`errors` is (curves, candidates). The axes are the same whichever are `shown`."""
    population, panels = result.trials.population, curve_panels(result.trials.first.candidates)
    floor, classifies = population.least_error, result.method.task == "classification"
    limits = _limits(errors, floor, classifies)
    least = Rule(
        floor, colour="faint", label=f"{'Bayes error' if classifies else 'Irreducible error'}, {number(floor)}"
    )
    marks = [[*_panel_marks(result, errors, focus, shown, panel, limits[1]), least] for panel in panels]
    caption = (
        "The thick line is the true error, and each method's line is its estimate of that. The training error is "
        "measured on the rows that made the fit. A cross marks the least of each."
    )
    return in_panels(Chart(name, title, Axis(), Axis(population.metric.title, limits), caption=caption), panels, marks)


def _panel_marks(
    result: SimulationResult, errors: Floats, focus: int, shown: Sequence[int], panel: CurvePanel, top: float
) -> Iterator[Mark]:
    members, x, names = panel.members, panel.x, [*map(capital, result.quantities), "Training error"]
    for i in shown:
        tips = [f"{names[i]}: {number(value)}" for value in errors[i, members]]
        dash: Dash = "dashed" if i == FIVE_FOLD else "solid"
        yield Line(*panel.joined(errors[i]), colour=COLOURS[i], width=1.8 if i else 4.5, dash=dash, label=names[i])
        yield Points(x[members], errors[i, members], colour=COLOURS[i], size=5, tips=tips, picks=members)
    if len(x) > 1 and focus in members:
        yield Rule(x[focus], upright=True, colour="faint", width=10, opacity=0.15, dash="solid")
    for i in shown:
        if len(x) > 1 and (at := errors[i].argmin()) in members:
            yield Points(
                [x[at]], [errors[i, at]], colour=COLOURS[i], symbol="cross", size=12, label="" if i else "Minimum"
            )
    beyond = x[members][(errors[np.ix_(shown, members)] > top).any(axis=0)]
    yield Texts(beyond, np.full(len(beyond), top), ["↑"] * len(beyond))


def _limits(errors: Floats, floor: float, bounded: bool) -> tuple[float, float]:
    """A range that shows the valley of the curves, whatever a wild fit does."""
    low, best = min(errors.min(), floor), errors.min(axis=1).max()
    high = errors.max() if bounded else min(errors.max(), 2.5 * best, max(1.2 * errors[TRUTH].max(), 1.5 * best))
    margin = 0.08 * (high - low) or 0.01
    return float(low - margin), float(high + margin)


def spread_chart(result: SimulationResult, focus: int) -> Chart:
    errors, means, spreads = result.errors[..., focus], result.means[:, focus], result.spreads[:, focus]
    dots, places = errors[:_MOST_DOTS], np.arange(5)
    lower, upper = np.quantile(errors[:, VALIDATION], [0.25, 0.75])
    low, high = dots.min(), max(min(dots.max(), upper + 3 * (upper - lower)), np.median(errors, axis=0).max())
    span = high - low or 0.01
    # The band under the dots holds each column's figures.
    limits = (low - 0.22 * span, high + 0.08 * span)
    marks: list[Mark] = [Rule(means[TRUTH], colour="faint", label="Mean true error")]
    size, opacity = (4, 0.4) if len(dots) > 100 else (5, 0.65)
    for i, colour in enumerate(("faint", *COLOURS[VALIDATION:TRAINING])):
        marks.append(Points(i + jitter(len(dots), 0.55), dots[:, i], colour=colour, size=size, opacity=opacity))
    biases = ["Bias →", *map(_signed, result.biases[1:, focus], result.bias_errors[1:, focus])]
    figures = [f"{bias}\nSD {number(sd, sd)}" for bias, sd in zip(biases, spreads)]
    above = [(f"↑{count}" if count else "") for count in (dots > limits[1]).sum(axis=0)]
    marks += [
        Intervals(places, means - spreads, means + spreads, width=2, label="Mean ± 1 SD"),
        Points(places, means, symbol="diamond", size=10, label="Mean ± 1 SD"),
        Texts(places, np.full(5, low - 0.13 * span), figures),
        Texts(places + 0.25, np.full(5, limits[1]), above),
    ]
    shown = f"the first {_MOST_DOTS} data sets" if result.done > _MOST_DOTS else "a dot for each data set"
    x = Axis(limits=(-0.5, 4.5), ticks=list(enumerate(("Truth", "Validation", "5-fold", "10-fold", "LOOCV"))))
    y = Axis(result.trials.population.metric.title, limits)
    caption = (
        "Each dot is the true error of one data set, or one method's estimate of it. A diamond away from the dashed "
        "line is bias, and a tall cloud is variance."
    )
    return Chart("Bias and spread", f"{capital(short_names(result)[focus])}: {shown}", x, y, marks, caption=caption)
