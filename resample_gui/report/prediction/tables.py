"""The tables of one model: every metric, and its score in each fold and each group."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from resample_gui.core.methods.cross_validation_result import CrossValidationResult
from resample_gui.core.metrics import METRICS
from resample_gui.core.metrics.sums import ROWS
from resample_gui.core.prediction.scores import Scores
from resample_gui.core.prediction.using.performance import by_group
from resample_gui.core.rounding import as_given, decimals
from resample_gui.core.running.runner import computing
from resample_gui.report.content import Cell, Grid, Sheet
from resample_gui.report.prediction.held_out import shown_threshold
from resample_gui.report.wording import capital, figure, figure_to, span_figures, whole

_MOST_SHOWN = 2_000
_FOLD_HEADERS = ("Repeat", "Fold", "n")
_CALIBRATION = {
    "calibration_slope": "Calibration slope (1 is best)",
    "calibration_intercept": "Calibration intercept (0 is best)",
}


def performance_grid(result: CrossValidationResult, position: int) -> Grid:
    study, rows = result.study, list[list[Cell]]()
    for entry in result.performance(position):
        metric = METRICS.get(entry.name)
        title = metric.title if metric else _CALIBRATION[entry.name]
        if metric and metric.of_positive:
            title += f" for {study.positive_name}"
        if metric and metric.of_calls and (threshold := shown_threshold(study)):
            title += f", at {as_given(threshold)}"
        rows.append([title, *span_figures(entry.estimate, entry.low, entry.high)])
    return Grid("Performance", ["Metric", "Estimate", "95% low", "95% high"], rows)


def each_fold_grids(result: CrossValidationResult, position: int) -> list[Grid]:
    """Folds from a column have a table of their own, for all the models."""
    scores, plan, grids = result.scores, result.scores.evaluation.plan, []
    places = decimals(scores.estimates[position], scores.se[position])
    if len(plan) > 1 and not plan.names and not plan.one_out:
        rows: list[list[Cell]] = [
            [whole(repeat), whole(fold), whole(size), figure_to(own[position], places)]
            for repeat, fold, size, *own in islice(_each_fold(scores), _MOST_SHOWN)
        ]
        grids.append(Grid("Folds", [*_FOLD_HEADERS, scores.metric.title], rows, is_detail=True))
    if groups := by_group(scores, position):
        rows = [[each.name, whole(int(each.more["rows"] or 0)), figure_to(each.estimate, places)] for each in groups]
        grids.append(
            Grid("Groups", [result.method.group_by or "", "n", scores.metric.title], rows, is_detail=len(rows) > 40)
        )
    return grids


def each_fold_sheet(result: CrossValidationResult) -> Sheet:
    return Sheet("Every fold's score", lambda: chain([[*_FOLD_HEADERS, *result.names]], _each_fold(result.scores)))


def _each_fold(scores: Scores) -> Iterator[list[Any]]:
    for repeat in range(scores.tested.shape[2]):
        sums = scores.tested[:, :, repeat]
        with computing():
            values = scores.value(sums).T.tolist()
        yield from (
            [repeat + 1, fold, int(size), *own] for fold, (size, own) in enumerate(zip(sums[ROWS, 0], values), 1)
        )


def naive_grid(result: CrossValidationResult) -> Grid:
    scores = result.scores
    rows: list[list[Cell]] = [[capital(each.name), figure(each.estimate)] for each in result.naive]
    return Grid(
        "Baselines", ["Forecast", scores.metric.title], [*rows, ["Ignoring the predictors", figure(scores.chance)]]
    )
