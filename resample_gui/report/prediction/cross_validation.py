"""The report of a cross-validation."""

import numpy as np

from resample_gui.core.methods.cross_validation import CrossValidationResult
from resample_gui.core.methods.prediction import Prediction, Study
from resample_gui.core.metrics.sums import ROWS
from resample_gui.core.models.base import Candidate
from resample_gui.core.prediction.comparison import told_apart
from resample_gui.core.prediction.differences import ScoreDifference
from resample_gui.core.prediction.scores import Scores
from resample_gui.core.problems import listed, quoted
from resample_gui.report.chart import Axis, Chart, Intervals, Points, Rule
from resample_gui.report.content import Cell, Grid, Report, later
from resample_gui.report.fit import fit_chart
from resample_gui.report.focus import model_in_focus
from resample_gui.report.prediction import error_curve
from resample_gui.report.prediction.held_out import held_out_charts, held_out_sheets
from resample_gui.report.prediction.splits_diagram import splits_diagram
from resample_gui.report.wording import (
    capital,
    dependence,
    family_title,
    figure,
    in_sentence,
    model_title,
    number,
    provenance,
    setting,
    span_figures,
    whole,
    with_interval,
)

_MOST_FOLDS_NAMED = 4


def report(result: CrossValidationResult, focus: int | None, full: bool) -> Report:
    scores, study = result.scores, result.study
    evaluation = scores.evaluation
    titles = [model_title(candidate) for candidate in evaluation.comparison.candidates]
    focus = model_in_focus(focus, scores, result.method.select)
    charts = [
        error_curve.error_curve(result.by_splits, full),
        fit_chart(evaluation.comparison, focus, study.positive) if full else later("Fit"),
        splits_diagram(evaluation.plan) if full else later("Splits"),
        *held_out_charts(study, evaluation, focus, titles[focus], full),
    ]
    grids = [_scores_grid(result, titles, full)]
    if evaluation.plan.names:
        grids.append(_folds_grid(result, titles))
    if result.differences:
        charts.append(_comparison(scores, result.differences, titles))
        grids.append(_differences_grid(result.differences, titles))
    return Report(
        title=f"Predicting {result.method.response}: {study.splits.describe()}",
        headline=_headline(result, titles, focus),
        methods=f"{design_sentences(result.method, study)}{dependence(result.method)}{interval_sentence(scores)}"
        f"{_choice_sentences(result)} {provenance(result)}",
        charts=charts,
        grids=grids,
        sheets=held_out_sheets(study, evaluation, result.names),
        subjects=titles,
        focus=focus,
        trace=error_curve.trace(scores),
    )


def design_sentences(method: Prediction, study: Study) -> str:
    """What was predicted from what, by which models, and how they were scored."""
    curves: dict[int, list[Candidate]] = {}
    for candidate in told_apart(method.models):
        curves.setdefault(candidate.curve, []).append(candidate)
    models = listed(map(_with_settings, curves.values()), 20)
    positive = f', with "{study.positive_name}" as the positive class,' if study.metric.of_positive else ""
    stratified = ", stratified by class" if study.design.classes and hasattr(study.splits, "repeats") else ""
    return (
        f'We predicted "{method.response}" from {quoted(method.predictors, 20)} by {models}. The {study.metric.label}'
        f"{positive} was estimated by {study.splits.describe()}{stratified}. Everything learnt from the data was "
        "learnt from training rows only."
    )


def _with_settings(curve: list[Candidate]) -> str:
    name = in_sentence(family_title(curve[0]))
    values = [setting(curve[0]), *(f"{each.value:g}" for each in curve[1:])] if curve[0].axis else []
    return f"{name} ({', '.join(values)})" if values else name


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
    return "".join(sentences)


def _headline(result: CrossValidationResult, titles: list[str], focus: int) -> str:
    scores, chosen, selected = result.scores, result.chosen, result.selected
    metric, candidates = scores.metric.label, scores.evaluation.comparison.candidates
    if chosen is None or selected is None:
        return f"The {metric} has no value on these splits."
    error = with_interval(chosen.estimate, chosen.low, chosen.high)
    if len(titles) == 1:
        return f"{capital(titles[0])}: the estimated {metric} on new data is {error}.{_each_fold(result, 0)}"
    one_curve = len({candidate.curve for candidate in candidates}) == 1
    names = [setting(each) if one_curve else in_sentence(title) for each, title in zip(candidates, titles)]
    sentences = [
        _why_chosen(scores, selected, names),
        f"Allowing for that choice, its {metric} on new data is {error}.",
    ]
    sentences += [_verdict(result, names), _each_fold(result, selected).strip()]
    if focus != selected:
        shown = result.entries[focus]
        own = with_interval(shown.estimate, shown.low, shown.high)
        sentences.append(f"The plots now show {names[focus]}, whose own {metric} is {own}.")
    return " ".join(filter(None, sentences))


def _why_chosen(scores: Scores, selected: int, names: list[str]) -> str:
    assert scores.best is not None
    if selected == scores.best:
        return f"{capital(names[selected])} has the best {scores.metric.label}."
    best = setting(scores.evaluation.comparison.candidates[scores.best])
    return f"{capital(names[selected])} is the simplest model within one standard error of the best ({best})."


def _verdict(result: CrossValidationResult, names: list[str]) -> str:
    if not (differences := result.differences):
        return ""
    sign, it = result.scores.metric.sign, "it" if result.selected == result.scores.best else "that best"
    close = [
        names[each.first].replace(", ", " with ") for each in differences if min(sign * each.low, sign * each.high) <= 0
    ]
    if close:
        return f"The data cannot tell {it} apart from {listed(close, 3)}."
    return f"The data can tell {it} apart from {'the others' if len(differences) > 1 else 'the other'}."


def _each_fold(result: CrossValidationResult, position: int) -> str:
    """Folds from a column may be sites or cohorts, whose own scores the pooled one hides. With a space before it."""
    names, own = result.scores.evaluation.plan.names, result.by_fold[position]
    if not names or not result.complete or not np.isfinite(own).any():
        return ""
    column = result.study.splits.columns[0]
    if len(names) > _MOST_FOLDS_NAMED:
        low, high = (f"{number(own[at], digits=3)} ({names[int(at)]})" for at in (np.nanargmin(own), np.nanargmax(own)))
        return f' That pools {len(names):,} values of "{column}", which each held out give from {low} to {high}.'
    each = listed(f"{number(value, digits=3)} for {name}" for name, value in zip(names, own))
    return f' That pools the values of "{column}", which each held out give {each}.'


def _folds_grid(result: CrossValidationResult, titles: list[str]) -> Grid:
    names, sizes = result.scores.evaluation.plan.names, result.scores.tested[ROWS, 0, 0]
    rows: list[list[Cell]] = [
        [name, whole(int(size)), *map(figure, own)] for name, size, own in zip(names, sizes, result.by_fold.T)
    ]
    return Grid("Folds", [f"Held out: {result.study.splits.columns[0]}", "Rows", *titles], rows)


def _scores_grid(result: CrossValidationResult, titles: list[str], full: bool) -> Grid:
    scores, overlays = result.scores, list(result.by_splits.items())[1:]
    spread = scores.repeats.shape[1] > 1 and scores.estimator is None
    headers = ["Model", scores.metric.title, "95% low", "95% high", "Standard error"]
    headers += [*(["SD of repeats"] if spread else []), "Training"]
    candidates, rows = scores.evaluation.comparison.candidates, list[list[Cell]]()
    if len(candidates) > 1 and candidates[0].axis and len({each.curve for each in candidates}) == 1:
        titles = [capital(setting(each)) for each in candidates]
    for position, (title, entry) in enumerate(zip(titles, result.entries)):
        marks = {"chosen": result.selected, "best": scores.best}
        if scores.one_se != scores.best:
            marks["simplest within 1 SE"] = scores.one_se
        chosen = [word for word, at in marks.items() if at == position and len(titles) > 1]
        repeats = np.ma.masked_invalid(scores.repeats[position])
        rows.append(
            [
                title,
                figure(scores.estimates[position]),
                *span_figures(entry.estimate, entry.low, entry.high)[1:],
                figure(scores.se[position], digits=2),
                *([figure(repeats.std(ddof=1) if repeats.count() > 1 else None, digits=2)] if spread else []),
                figure(scores.training[position] if full else None),
                *(figure(other.estimates[position]) for _, other in overlays),
                ", ".join(chosen),
            ]
        )
    return Grid("Results", [*headers, *(splits.label for splits, _ in overlays), "Choice"], rows, follows_focus=True)


def _differences_grid(differences: list[ScoreDifference], titles: list[str]) -> Grid:
    rows: list[list[Cell]] = [
        [
            titles[each.first],
            titles[each.second],
            *(figure(value, digits=3) for value in (each.estimate, each.low, each.high)),
            figure(each.p_value, digits=2),
        ]
        for each in differences
    ]
    return Grid("Differences", ["Model", "Less the best", "Difference", "95% low", "95% high", "p-value"], rows)


def _comparison(scores: Scores, differences: list[ScoreDifference], titles: list[str]) -> Chart:
    places, (estimates, lows, highs) = (
        np.arange(len(differences)),
        zip(*((each.estimate, each.low, each.high) for each in differences)),
    )
    tips = [
        f"{number(each.estimate, digits=3)} ({number(each.low, digits=3)} to {number(each.high, digits=3)})"
        for each in differences
    ]
    marks = [
        Rule(0, upright=True, colour="faint", label="No difference"),
        Intervals(places, lows, highs, upright=False, colour="validation", width=2, label="Corrected 95% interval"),
        Points(estimates, places, colour="validation", tips=tips),
    ]
    y = Axis(
        "",
        (-0.7, len(places) - 0.3),
        [(place, titles[each.first]) for place, each in enumerate(differences)],
        reversed=True,
    )
    title = f"Paired differences from the best, {in_sentence(titles[differences[0].second])}"
    return Chart("Comparison", title, Axis(f"Difference in {scores.metric.label}"), y, marks)
