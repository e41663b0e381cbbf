"""The report of a nested cross-validation."""

from dataclasses import replace

import numpy as np

from resample_gui.core.methods.nested import NestedResult
from resample_gui.report.chart import Axis, Boxes, Chart, Rule
from resample_gui.report.content import Cell, Grid, Report, later
from resample_gui.report.prediction.cross_validation import design_sentences, interval_sentence
from resample_gui.report.prediction.error_curve import error_curve, trace
from resample_gui.report.prediction.held_out import held_out_charts, held_out_sheets
from resample_gui.report.prediction.splits_diagram import splits_diagram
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

_PROCEDURE = "The whole selection procedure"
_MOST_BARS = 20


def report(result: NestedResult, focus: int | None, full: bool) -> Report:
    scores, study, wins = result.scores, result.study, result.wins
    evaluation = scores.evaluation
    titles = [model_title(candidate) for candidate in evaluation.comparison.candidates]
    rows: list[list[Cell]] = [[_PROCEDURE, figure(scores.estimates[-1]), figure(scores.se[-1], digits=2), ""]]
    rows += [
        [title, figure(scores.estimates[i]), figure(scores.se[i], digits=2), whole(wins[i])]
        for i, title in enumerate(titles)
    ]
    rule = "the best score" if result.method.select == "best" else "the simplest model within one standard error"
    inner = f" Within each training set, {result.inner.describe()} chose {rule}"
    inner += ", and that choice was scored on the held-out rows."
    names = [candidate.name for candidate in evaluation.comparison.candidates]
    return Report(
        title=f"Nested cross-validation of {result.method.response}",
        headline=_headline(result, titles),
        methods=f"{design_sentences(result.method, study)}{inner}{interval_sentence(scores)}"
        f"{dependence(result.method)} {provenance(result)}",
        charts=[
            _curve(result),
            _wins(wins, titles),
            splits_diagram(evaluation.plan) if full else later("Splits"),
            *held_out_charts(study, evaluation, -1, _PROCEDURE, full),
        ],
        grids=[Grid("Results", ["Model", scores.metric.title, "Standard error", "Times chosen"], rows)],
        sheets=held_out_sheets(study, evaluation, [*names, _PROCEDURE.lower()]),
        trace=trace(scores),
    )


def _headline(result: NestedResult, titles: list[str]) -> str:
    entry, metric = result.entries[0], result.scores.metric.label
    if entry.estimate is None or result.winner is None:
        return f"The {metric} has no value on these splits."
    optimism = entry.more["optimism"] or 0.0
    verdict = f"was optimistic by {number(optimism, digits=2)}" if optimism > 0 else "was not optimistic here"
    return (
        f"Choosing a model this way has an estimated {metric} on new data of "
        f"{with_interval(entry.estimate, entry.low, entry.high)}. The plain score of the winner "
        f"({in_sentence(titles[result.winner])}), {number(entry.more['plain_estimate'], digits=3)}, {verdict}."
    )


def _curve(result: NestedResult) -> Chart:
    chart, nested = error_curve({result.study.splits: result.scores}, False), result.scores.estimates[-1]
    rule = Rule(nested, colour=0, width=2.5, dash="solid", label=f"Nested estimate, {number(nested, digits=3)}")
    y = chart.y
    if y.limits is not None and np.isfinite(nested):
        margin = 0.05 * (y.limits[1] - y.limits[0])
        y = replace(y, limits=(min(y.limits[0], nested - margin), max(y.limits[1], nested + margin)))
    return replace(
        chart, title="Each candidate's plain score, and the nested estimate", y=y, marks=[*chart.marks, rule]
    )


def _wins(wins: np.ndarray, titles: list[str]) -> Chart:
    shown = np.sort(np.argsort(-wins, kind="stable")[:_MOST_BARS])
    places = np.arange(len(shown))
    y = Axis("", (-0.7, len(shown) - 0.3), [(place, titles[i]) for place, i in enumerate(shown)], reversed=True)
    x = Axis("Times chosen", (0, 1.05 * wins.max()), whole_numbers=True)
    return Chart(
        "Wins",
        "How often each candidate won",
        x,
        y,
        [Boxes(0, wins[shown], places - 0.38, places + 0.38, colour="training")],
    )
