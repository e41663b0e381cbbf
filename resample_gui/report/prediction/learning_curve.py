"""The report of a learning curve."""

from dataclasses import replace

import numpy as np

from resample_gui.core.methods.learning_curve import LearningCurveResult
from resample_gui.core.prediction.error_intervals import error_interval
from resample_gui.core.prediction.scores import mean_of_known
from resample_gui.core.problems import counted, listed
from resample_gui.core.rounding import interval_decimals, number, written
from resample_gui.report.chart import Axis, Chart, Intervals, Line, Points
from resample_gui.report.content import Cell, Grid, Report
from resample_gui.report.focus import model_in_focus
from resample_gui.report.model_names import in_sentence, model_phrase, model_title
from resample_gui.report.prediction.cross_validation import design_sentences, interval_sentence
from resample_gui.report.prediction.findings import chance_sentence, metric_phrase, task
from resample_gui.report.prediction.score_plot import score_trace, with_chance
from resample_gui.report.wording import capital, dependence, figure, provenance, whole, with_interval


def report(result: LearningCurveResult, focus: int | None, full: bool, along: str | None) -> Report:
    last, sizes = result.by_size[-1], result.sizes
    titles = [model_title(candidate) for candidate in last.evaluation.comparison.candidates]
    focus = model_in_focus(focus, last, "one_se")
    curves = np.array(
        [[each.estimates, each.se, mean_of_known(each.own_training)] for each in result.by_size]
    ).transpose(2, 1, 0)
    rows: list[list[Cell]] = [
        [title, whole(size), figure(estimate, se), figure(se, se), figure(training, se)]
        for title, curve in zip(titles, curves)
        for size, (estimate, se, training) in zip(sizes, curve.T)
    ]
    thinned = (
        f" This was repeated with {counted(len(sizes), 'training size')}, from {sizes[0]:,} to {sizes[-1]:,} rows."
    )
    return Report(
        title=f"Learning curve of {result.method.response}",
        headline=_headline(result, focus, curves[focus]),
        results=_results(result, focus, curves[focus]),
        methods=f"{design_sentences(result.method, result.study)}{thinned}{interval_sentence(last)}"
        f"{dependence(result.method)} {provenance(result)}",
        charts=[_chart(result, focus, titles[focus], curves[focus])],
        grids=[Grid("Results", ["Model", "Training rows", last.metric.title, "Standard error", "Training"], rows)],
        subjects=titles,
        focus=focus,
    )


def _subject(result: LearningCurveResult, focus: int, most: int) -> str:
    name = model_phrase(result.by_size[-1].evaluation.comparison.candidates[focus])
    return f"the {metric_phrase(result.study)} of predicting {task(result.method, most)} by {name}"


def _headline(result: LearningCurveResult, focus: int, curve: np.ndarray) -> str:
    metric, sizes, (estimates, se, _) = result.study.metric, result.sizes, curve
    half, ends = int(np.abs(np.array(sizes) - sizes[-1] / 2).argmin()), error_interval(result.by_size[-1], focus)
    start, last = capital(_subject(result, focus, 3)), with_interval(estimates[-1], *ends)
    if half == len(sizes) - 1 or not result.complete or not np.isfinite(estimates[[half, -1]]).all():
        return f"{start} is {last} with {counted(sizes[-1], 'training row')}."
    # The two scores share their test rows, so their difference is far surer than either.
    helps = metric.sign * (estimates[half] - estimates[-1]) > max(0.02 * abs(estimates[-1]), np.nan_to_num(se[-1]) / 2)
    verdict = "more rows would probably help" if helps else "more rows would help little"
    places = interval_decimals(estimates[-1], *ends)
    before = f"{written(estimates[half], places)} with {counted(sizes[half], 'training row')}"
    return f"{start} goes from {before} to {last} with {sizes[-1]:,}, so {verdict}."


def _results(result: LearningCurveResult, focus: int, curve: np.ndarray) -> str:
    last, sizes, (estimates, _, training) = result.by_size[-1], result.sizes, curve
    ends = error_interval(last, focus)
    places = interval_decimals(estimates[-1], *ends)
    fewer = [
        f"{written(value, places)} with {size:,}" for size, value in zip(sizes[:-1], estimates) if np.isfinite(value)
    ]
    own = f", and {written(training[-1], places)} on those rows themselves" if np.isfinite(training[-1]) else ""
    sentences = [
        f"By {result.study.splits.describe()} (n = {result.rows_used:,}), {_subject(result, focus, 20)} was "
        f"{with_interval(estimates[-1], *ends)} with {counted(sizes[-1], 'training row')}{own}.",
        f"With fewer training rows it was {listed(fewer, 20)}." if fewer else "",
        chance_sentence(last),
    ]
    return " ".join(filter(None, sentences))


def _chart(result: LearningCurveResult, focus: int, title: str, curve: np.ndarray) -> Chart:
    last, sizes, (estimates, se, training) = result.by_size[-1], result.sizes, curve
    sign, limits = last.metric.sign, None
    shown = np.concatenate([estimates - np.nan_to_num(se), estimates + np.nan_to_num(se), training])
    # A flexible model on very few rows can be wild, and must not flatten the rest.
    shown = shown[sign * shown <= np.fmax(sign * last.chance, sign * estimates[-1]) + abs(estimates[-1])]
    if len(shown) and (margin := 0.08 * np.ptp(shown)):
        limits = (shown.min() - margin, shown.max() + margin)
    tips = [f"n = {size:,}: {number(estimate, error)}" for size, estimate, error in zip(sizes, estimates, se)]
    marks = [
        Line(sizes, training, colour="training", label="Training"),
        Points(sizes, training, colour="training", size=4.5),
        Intervals(sizes, estimates - se, estimates + se, colour="validation"),
        Line(sizes, estimates, colour="validation", width=2.5, label="Validation ± 1 SE"),
        Points(sizes, estimates, colour="validation", tips=tips),
    ]
    trace = replace(
        score_trace(last, focus, title),
        curve=Line(sizes, estimates),
        sweep="training rows",
        worth_showing=estimates[np.isin(estimates, shown)].tolist(),
    )
    chart = Chart(
        "Learning curve",
        f"Predicting {result.method.response} by {in_sentence(title)}",
        Axis("Training rows", whole_numbers=True),
        Axis(last.metric.title, limits),
        marks,
        caption="More rows would help if the validation curve is still improving at the right. Its gap from the "
        "training curve is overfitting.",
        traces=[trace],
        layout="curves",
    )
    return with_chance(chart, last)
