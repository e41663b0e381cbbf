"""The report of a cross-validation."""

from collections.abc import Sequence

import numpy as np

from resample_gui.core.methods.cross_validation_result import CrossValidationResult
from resample_gui.core.methods.prediction import Prediction
from resample_gui.core.methods.study import Study
from resample_gui.core.metrics.sums import ROWS
from resample_gui.core.models.base import Candidate
from resample_gui.core.prediction.comparison import told_apart
from resample_gui.core.prediction.differences import ScoreDifference
from resample_gui.core.prediction.scores import Scores
from resample_gui.core.problems import listed, quoted
from resample_gui.core.result import Entry
from resample_gui.core.rounding import as_given, interval_decimals, written
from resample_gui.report.chart import Axis, Chart, Rule
from resample_gui.report.content import FORMULA_SHEET, Cell, Grid, Report, Sheet, later
from resample_gui.report.dots import dots, rows_axis
from resample_gui.report.fit import drawn_along, fit_chart, shown_design
from resample_gui.report.focus import model_in_focus
from resample_gui.report.model.importance import NOT_MEASURED, importance_of
from resample_gui.report.model.view import ModelView, chart_names, model_view
from resample_gui.report.model_names import curve_phrase, exported_title, in_sentence, model_title, setting
from resample_gui.report.prediction import findings
from resample_gui.report.prediction.error_curve import error_chart
from resample_gui.report.prediction.held_out import held_out_charts, held_out_sheets, shown_threshold
from resample_gui.report.prediction.splits_diagram import splits_diagram
from resample_gui.report.prediction.tables import each_fold_grids, each_fold_sheet, naive_grid, performance_grid
from resample_gui.report.wording import (
    capital,
    dependence,
    figure,
    figure_to,
    p_figure,
    provenance,
    span_figures,
    whole,
    with_interval,
)


def report(result: CrossValidationResult, focus: int | None, full: bool, along: str | None) -> Report:
    scores, study = result.scores, result.study
    evaluation = scores.evaluation
    titles = [model_title(candidate) for candidate in evaluation.comparison.candidates]
    focus = model_in_focus(focus, scores, result.method.select)
    comparison, candidate = evaluation.comparison, evaluation.comparison.candidates[focus]
    view = model_view(result, focus, along) if full else ModelView([later(name) for name in chart_names(candidate)])
    importance, further = later("Importance") if result.method.importance else NOT_MEASURED, list(view.grids)
    if full and result.method.importance:
        importance, grid = importance_of(result, focus)
        further.append(grid)
    charts = [
        error_chart(result.by_splits, full),
        *view.charts,
        fit_chart(comparison, focus, study.positive, along) if full else later("Fit"),
        importance,
        *([] if evaluation.plan.apart else [splits_diagram(evaluation.plan) if full else later("Splits")]),
        *held_out_charts(study, evaluation, focus, titles[focus], full),
    ]
    grids = [_scores_grid(result, titles, full)]
    if full:
        grids += [performance_grid(result, focus), *further, *each_fold_grids(result, focus)]
    if result.naive:
        grids.append(naive_grid(result))
    if evaluation.plan.names:
        grids.append(_folds_grid(result, titles))
    sheets = [*held_out_sheets(study, evaluation, result.names), each_fold_sheet(result)]
    if view.spreadsheet:
        sheets.append(Sheet(FORMULA_SHEET, view.spreadsheet.records))
    if result.differences:
        charts.append(_comparison(scores, result.differences, titles))
        grids.append(_differences_grid(result.differences, titles))
    return Report(
        title=f"Predicting {result.method.response}: {study.splits.describe()}",
        headline=findings.headline(result, focus),
        results=findings.results(result),
        methods=f"{design_sentences(result.method, study)}{dependence(result.method)}{interval_sentence(scores)}"
        f"{_choice_sentences(result)} {provenance(result)}",
        charts=charts,
        grids=grids,
        sheets=sheets,
        subjects=titles,
        focus=focus,
        predictors=candidate.sweep.predictors or result.method.all_predictors,
        along=drawn_along(shown_design(comparison, focus), along),
        equation=view.equation,
        spreadsheet=view.spreadsheet,
        threshold=shown_threshold(study),
    )


def design_sentences(method: Prediction, study: Study) -> str:
    """What was predicted from what, by which models, and how they were scored."""
    curves: dict[int, list[Candidate]] = {}
    for candidate in told_apart(method.models, method.predictors):
        curves.setdefault(candidate.curve, []).append(candidate)
    models = listed(map(curve_phrase, curves.values()), 20)
    positive = f', with "{study.positive_name}" as the positive class,' if study.metric.of_positive else ""
    stratified = ", stratified by class" if study.design.classes and hasattr(study.splits, "repeats") else ""
    terms = dict.fromkeys(shape.name for model in method.models if len(model.shapes) > 2 for shape in model.shapes)
    shapes = f" The terms were {listed(terms, 20)}." if terms else ""
    called = (
        f" A row was called positive at a probability of {as_given(study.threshold)} or more."
        if study.threshold
        else ""
    )
    return (
        f'We predicted "{method.response}" from {quoted(method.all_predictors, 20)} by {models}.{shapes}{called} '
        f"The {study.metric.label}"
        f"{positive} was estimated by {study.splits.describe()}{stratified}. Everything learnt from the data was "
        "learnt from training rows only."
    )


def interval_sentence(scores: Scores) -> str:
    """With a space before it."""
    design = scores.evaluation.plan.design
    allowances = ["the overlap of training sets"] if len(scores.evaluation.plan) > 1 else []
    if design.groups is not None or design.times is not None or scores.evaluation.plan.names:
        allowances.append("the dependence between rows")
    allowed = f", with the number of rows reduced for {listed(allowances)}" if allowances else ""
    return f" The 95% interval is {scores.metric.interval_name}{allowed}."


def _choice_sentences(result: CrossValidationResult) -> str:
    sentences = []
    if len(result.names) > 1:
        simplest = result.method.select == "one_se" and result.scores.one_se is not None
        rule = "the simplest model within one standard error of the best" if simplest else "the best model"
        sentences.append(
            f" We chose {rule}, and allowed for that by choosing again without each part of the held-out rows and "
            "scoring the choice on that part."
        )
    if result.differences:
        by = "" if result.judging == result.study.splits else f", from {result.judging.describe()}"
        sentences.append(f" Differences between models have the corrected t interval of Nadeau and Bengio (2003){by}.")
        if len(result.differences) > 1:
            sentences.append(" Their intervals and p-values allow for every pair of models, by Bonferroni's method.")
    return "".join(sentences)


def _folds_grid(result: CrossValidationResult, titles: list[str]) -> Grid:
    names, sizes = result.scores.evaluation.plan.names, result.scores.tested[ROWS, 0, 0]
    rows: list[list[Cell]] = [
        [name, whole(int(size)), *map(figure, own)] for name, size, own in zip(names, sizes, result.by_fold.T)
    ]
    first, candidates = f"Held out: {result.study.splits.columns[0]}", result.scores.evaluation.comparison.candidates
    return Grid(
        "Folds", [first, "n", *titles], rows, exported_headers=[first, "Rows", *map(exported_title, candidates)]
    )


def _scores_grid(result: CrossValidationResult, titles: list[str], full: bool) -> Grid:
    scores, overlays = result.scores, list(result.by_splits.items())[1:]
    spread = scores.repeats.shape[1] > 1 and scores.estimator is None
    headers = ["Model", scores.metric.title, "95% low", "95% high", "Standard error"]
    headers += [*(["SD of repeats"] if spread else []), "Training"]
    candidates, rows = scores.evaluation.comparison.candidates, list[list[Cell]]()
    if len(candidates) > 1 and candidates[0].axis and len({each.curve for each in candidates}) == 1:
        titles = [capital(setting(each)) for each in candidates]
    for position, (title, entry, places) in enumerate(
        zip(titles, result.entries, table_decimals(scores, result.entries))
    ):
        marks = {"chosen": result.selected, "best": scores.best}
        if scores.one_se != scores.best:
            marks["simplest within 1 SE"] = scores.one_se
        chosen = [word for word, at in marks.items() if at == position and len(titles) > 1]
        repeats = np.ma.masked_invalid(scores.repeats[position])
        values = [entry.estimate, entry.low, entry.high, entry.se]
        if spread:
            values.append(repeats.std(ddof=1) if repeats.count() > 1 else None)
        values.append(scores.training[position] if full else None)
        values += [other.estimates[position] for _, other in overlays]
        rows.append([title, *(figure_to(value, places) for value in values), ", ".join(chosen)])
    return Grid("Results", [*headers, *(splits.label for splits, _ in overlays), "Choice"], rows, follows_focus=True)


def table_decimals(scores: Scores, entries: Sequence[Entry]) -> list[int]:
    """The best model's for every row but a wild one, with one more if the best would otherwise look tied."""
    own = [interval_decimals(each.estimate, each.low, each.high, each.se) for each in entries]
    if scores.best is None:
        return own
    places, best = own[scores.best], entries[scores.best].estimate
    tied = any(each.estimate != best and written(each.estimate, places) == written(best, places) for each in entries)
    shared = max(places, 0) + 1 if tied else places
    return [shared if each >= places - 1 else each for each in own]


def _differences_grid(differences: list[ScoreDifference], titles: list[str]) -> Grid:
    rows: list[list[Cell]] = [
        [
            titles[each.first],
            titles[each.second],
            *span_figures(each.estimate, each.low, each.high),
            p_figure(each.p_value),
        ]
        for each in differences
    ]
    figures = ["Difference", "95% low", "95% high", "p-value"]
    return Grid(
        "Differences", ["Model", "Compared with", *figures], rows, exported_headers=["Model", "Less the best", *figures]
    )


def _comparison(scores: Scores, differences: list[ScoreDifference], titles: list[str]) -> Chart:
    spans = [(each.estimate, each.low, each.high) for each in differences]
    tips, label = [with_interval(*span) for span in spans], "Corrected 95% interval"
    marks = [
        Rule(0, upright=True, colour="faint", label="No difference"),
        *dots(np.arange(len(spans)), spans, upright=False, colour="validation", label=label, tips=tips),
    ]
    return Chart(
        "Comparison",
        f"Paired differences from the best, {in_sentence(titles[differences[0].second])}",
        Axis(f"Difference in {scores.metric.label}"),
        rows_axis([titles[each.first] for each in differences]),
        marks,
        caption="Each dot is a model's score minus the best model's, on the same splits. Where its bar crosses the "
        "zero line, the data cannot tell the two apart.",
    )
