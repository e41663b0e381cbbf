"""The report of a nested cross-validation."""

from dataclasses import replace

import numpy as np

from resample_gui.core.methods.nested import NestedResult
from resample_gui.core.problems import counted
from resample_gui.core.rounding import interval_decimals, shown_difference, written
from resample_gui.report.chart import Axis, Boxes, Chart, Rule
from resample_gui.report.content import Cell, Grid, Report, later
from resample_gui.report.dots import rows_axis
from resample_gui.report.model_names import model_phrase, model_title
from resample_gui.report.overlays import covering
from resample_gui.report.prediction.cross_validation import design_sentences, interval_sentence
from resample_gui.report.prediction.error_curve import error_chart
from resample_gui.report.prediction.findings import chance_sentence, metric_phrase, no_value, task
from resample_gui.report.prediction.held_out import held_out_charts, held_out_sheets, shown_threshold
from resample_gui.report.prediction.score_plot import score_trace
from resample_gui.report.prediction.splits_diagram import splits_diagram
from resample_gui.report.wording import dependence, figure_to, provenance, whole, with_interval

_PROCEDURE = "The whole selection procedure"
_MOST_BARS = 20


def report(result: NestedResult, focus: int | None, full: bool, along: str | None) -> Report:
    scores, study, wins = result.scores, result.study, result.wins
    evaluation = scores.evaluation
    titles = [model_title(candidate) for candidate in evaluation.comparison.candidates]
    places = _decimals(result)
    figures = [[figure_to(value, places) for value in pair] for pair in zip(scores.estimates, scores.se)]
    rows: list[list[Cell]] = [[_PROCEDURE, *figures[-1], ""]]
    rows += [[title, *own, whole(count)] for title, own, count in zip(titles, figures, wins)]
    rule = "the best score" if result.method.select == "best" else "the simplest model within one standard error"
    inner = f" Within each training set, {result.inner.describe()} chose {rule}"
    inner += ", and that choice was scored on the held-out rows."
    names = [candidate.name for candidate in evaluation.comparison.candidates]
    return Report(
        title=f"Nested cross-validation of {result.method.response}",
        headline=_headline(result),
        results=_results(result),
        methods=f"{design_sentences(result.method, study)}{inner}{interval_sentence(scores)}"
        f"{dependence(result.method)} {provenance(result)}",
        charts=[
            _curve(result),
            _wins(wins, titles),
            splits_diagram(evaluation.plan) if full else later("Splits"),
            *held_out_charts(study, evaluation, -1, _PROCEDURE, full),
        ],
        grids=[Grid("Results", ["Model", scores.metric.title, "Standard error", "Times chosen"], rows)],
        threshold=shown_threshold(study),
        sheets=held_out_sheets(study, evaluation, [*names, _PROCEDURE.lower()]),
    )


def _decimals(result: NestedResult) -> int:
    entry = result.entries[0]
    return interval_decimals(entry.estimate, entry.low, entry.high, entry.se)


def _headline(result: NestedResult) -> str:
    entry = result.entries[0]
    if entry.estimate is None or result.selected is None:
        return no_value(result.method, result.study)
    return (
        f"A model chosen this way predicts {task(result.method)} with an estimated {metric_phrase(result.study)} of "
        f"{with_interval(entry.estimate, entry.low, entry.high)} on new data. {_about_winner(result, result.selected)}"
    )


def _about_winner(result: NestedResult, winner: int) -> str:
    places = _decimals(result)
    plain, name = result.scores.estimates[winner], model_phrase(result.scores.evaluation.comparison.candidates[winner])
    optimism = result.scores.metric.sign * shown_difference(result.scores.estimates[-1], plain, places)
    verdict = f"was optimistic by {written(optimism, places)}" if optimism > 0 else "was not optimistic here"
    return f"The plain score of the winner, {name}, was {written(plain, places)}, which {verdict}."


def _results(result: NestedResult) -> str:
    entry, wins, candidates = result.entries[0], result.wins, result.scores.evaluation.comparison.candidates
    if entry.estimate is None or result.selected is None:
        return no_value(result.method, result.study)
    sentences = [
        f"By nested cross-validation (n = {result.rows_used:,}), choosing among {counted(len(wins), 'candidate')} "
        f"predicted {task(result.method, 20)} with an estimated {metric_phrase(result.study)} of "
        f"{with_interval(entry.estimate, entry.low, entry.high)}.",
        chance_sentence(result.scores),
        f"The commonest choice was {model_phrase(candidates[wins.argmax()])}, in {wins.max():,} of "
        f"{counted(wins.sum(), 'split')}.",
        _about_winner(result, result.selected),
    ]
    return " ".join(filter(None, sentences))


def _curve(result: NestedResult) -> Chart:
    scores, nested = result.scores, result.scores.estimates[-1]
    title = f"Each candidate's plain score for {result.method.response}, and the nested estimate"
    chart = error_chart({result.study.splits: scores}, False, title)
    label = f"Nested, {written(nested, _decimals(result))}"
    upright = chart.layout == "list"
    chart = replace(chart, x=covering(chart.x, [nested])) if upright else replace(chart, y=covering(chart.y, [nested]))
    return replace(
        chart,
        marks=[*chart.marks, Rule(nested, upright=upright, colour="ink", width=2, dash="solid", label=label)],
        caption="Each dot is a candidate's own score on held-out rows, which flatters whichever is chosen. The solid "
        "line is the score of the whole procedure of choosing.",
        traces=[score_trace(scores, len(result.wins), "Nested estimate"), *chart.traces],
    )


def _wins(wins: np.ndarray, titles: list[str]) -> Chart:
    shown = np.sort(np.argsort(-wins, kind="stable")[:_MOST_BARS])
    places = np.arange(len(shown))
    y = rows_axis([titles[i] for i in shown])
    x = Axis("Times chosen", (0, 1.05 * wins.max()), whole_numbers=True)
    return Chart(
        "Wins",
        "How often each candidate won",
        x,
        y,
        [Boxes(0, wins[shown], places - 0.38, places + 0.38, colour="training")],
        caption="Each bar counts the outer splits in which a candidate was chosen. Scattered wins mean that the "
        "choice is unsure.",
    )
