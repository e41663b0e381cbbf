"""The report of a learning curve."""

import numpy as np

from resample_gui.core.methods.learning_curve import LearningCurveResult
from resample_gui.core.prediction.error_intervals import error_interval
from resample_gui.core.prediction.scores import mean_of_known
from resample_gui.core.theory.closed_form import Ends
from resample_gui.report.chart import Axis, Chart, Intervals, Line, Points
from resample_gui.report.content import Cell, Grid, Report
from resample_gui.report.focus import model_in_focus
from resample_gui.report.prediction.cross_validation import design_sentences, interval_sentence
from resample_gui.report.prediction.error_curve import chance_line
from resample_gui.report.wording import (
    dependence,
    figure,
    in_sentence,
    model_title,
    number,
    provenance,
    whole,
    with_interval,
)


def report(result: LearningCurveResult, focus: int | None, full: bool) -> Report:
    last, sizes = result.by_size[-1], result.sizes
    titles = [model_title(candidate) for candidate in last.evaluation.comparison.candidates]
    focus = model_in_focus(focus, last, "one_se")
    curves = np.array(
        [[each.estimates, each.se, mean_of_known(each.own_training)] for each in result.by_size]
    ).transpose(2, 1, 0)
    rows: list[list[Cell]] = [
        [title, whole(size), figure(estimate), figure(se, digits=2), figure(training)]
        for title, curve in zip(titles, curves)
        for size, (estimate, se, training) in zip(sizes, curve.T)
    ]
    thinned = f" This was repeated with {len(sizes)} training sizes, from {sizes[0]:,} to {sizes[-1]:,} rows."
    return Report(
        title=f"Learning curve of {result.method.response}",
        headline=_headline(result, titles[focus], curves[focus], error_interval(last, focus)),
        methods=f"{design_sentences(result.method, result.study)}{thinned}{interval_sentence(last)}"
        f"{dependence(result.method)} {provenance(result)}",
        charts=[_chart(result, titles[focus], curves[focus])],
        grids=[Grid("Results", ["Model", "Training rows", last.metric.title, "Standard error", "Training"], rows)],
        subjects=titles,
        focus=focus,
        trace=Line(sizes, curves[focus, 0]),
    )


def _headline(result: LearningCurveResult, title: str, curve: np.ndarray, ends: Ends) -> str:
    metric, sizes, (estimates, se, _) = result.study.metric, result.sizes, curve
    half = int(np.abs(np.array(sizes) - sizes[-1] / 2).argmin())
    start, last = f"For {in_sentence(title)}, the {metric.label}", with_interval(estimates[-1], *ends)
    if half == len(sizes) - 1 or not result.complete or not np.isfinite(estimates[[half, -1]]).all():
        return f"{start} is {last} with {sizes[-1]:,} training rows."
    # The two scores share their test rows, so their difference is far surer than either.
    helps = metric.sign * (estimates[half] - estimates[-1]) > max(0.02 * abs(estimates[-1]), np.nan_to_num(se[-1]) / 2)
    verdict = "more rows would probably help" if helps else "more rows would help little"
    before = f"{number(estimates[half], digits=3)} with {sizes[half]:,} rows"
    return f"{start} goes from {before} to {last} with {sizes[-1]:,} rows, so {verdict}."


def _chart(result: LearningCurveResult, title: str, curve: np.ndarray) -> Chart:
    last, sizes, (estimates, se, training) = result.by_size[-1], result.sizes, curve
    sign, limits = last.metric.sign, None
    shown = np.concatenate([estimates - np.nan_to_num(se), estimates + np.nan_to_num(se), training])
    # A flexible model on very few rows can be wild, and must not flatten the rest.
    shown = shown[sign * shown <= np.fmax(sign * last.chance, sign * estimates[-1]) + abs(estimates[-1])]
    if len(shown) and (margin := 0.08 * np.ptp(shown)):
        limits = (shown.min() - margin, shown.max() + margin)
    tips = [f"{size:,} rows: {number(estimate)}" for size, estimate in zip(sizes, estimates)]
    marks = [
        chance_line(last),
        Line(sizes, training, colour="training", label="Training"),
        Points(sizes, training, colour="training", size=4.5),
        Intervals(sizes, estimates - se, estimates + se, colour="validation"),
        Line(sizes, estimates, colour="validation", width=2.5, label="Validation ± 1 SE"),
        Points(sizes, estimates, colour="validation", tips=tips),
    ]
    return Chart(
        "Learning curve", title, Axis("Training rows", whole_numbers=True), Axis(last.metric.title, limits), marks
    )
