"""The report of a cross-validation."""

import numpy as np

from resample_gui.core.methods.cross_validation import CrossValidationResult
from resample_gui.core.methods.prediction import Prediction, Study
from resample_gui.core.problems import listed, quoted
from resample_gui.core.scores import Difference, Scores
from resample_gui.report import error_curve
from resample_gui.report.chart import Axis, Chart, Intervals, Points, Rule
from resample_gui.report.content import Cell, Grid, Report, later
from resample_gui.report.fit import fit_chart
from resample_gui.report.focus import model_in_focus
from resample_gui.report.held_out import held_out_charts, held_out_sheets
from resample_gui.report.splits_diagram import splits_diagram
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
)


def report(result: CrossValidationResult, focus: int | None, full: bool) -> Report:
    scores, study = result.scores, result.study
    evaluation = scores.evaluation
    titles = [model_title(candidate) for candidate in evaluation.contest.candidates]
    focus = model_in_focus(focus, scores)
    charts = [
        error_curve.error_curve(result.by_splits, full),
        fit_chart(evaluation.contest, focus, study.positive) if full else later("Fit"),
        splits_diagram(evaluation.plan) if full else later("Splits"),
        *held_out_charts(study, evaluation, focus, titles[focus], full),
    ]
    grids = [_scores_grid(result, titles, full)]
    if result.differences:
        charts.append(_comparison(scores, result.differences, titles))
        grids.append(_differences_grid(result.differences, titles))
    compared = " Differences between models have the corrected t interval of Nadeau and Bengio (2003)."
    return Report(
        title=f"Predicting {result.method.response}: {study.splits.describe()}",
        headline=_headline(result, titles),
        methods=f"{design_sentences(result.method, study)}{dependence(result.method)}"
        f"{compared * bool(result.differences)} {provenance(result)}",
        charts=charts,
        grids=grids,
        sheets=held_out_sheets(study, evaluation, result.names),
        subjects=titles,
        focus=focus,
        trace=error_curve.trace(scores),
    )


def design_sentences(method: Prediction, study: Study) -> str:
    """What was predicted from what, by which models, and how they were scored."""
    families: dict[str, list[str]] = {}
    for candidate in (candidate for model in method.models for candidate in model.candidates()):
        value = f"{candidate.value:g}" if family_title(candidate) in families else setting(candidate)
        families.setdefault(family_title(candidate), []).extend([value] if candidate.axis else [])
    models = listed(
        (in_sentence(name) + f" ({', '.join(values)})" * bool(values) for name, values in families.items()), 20
    )
    positive = f', with "{study.positive_name}" as the positive class,' * study.metric.of_positive
    stratified = ", stratified by class" * bool(study.design.classes and hasattr(study.splits, "repeats"))
    return (
        f'We predicted "{method.response}" from {quoted(method.predictors, 20)} by {models}. The {study.metric.label}'
        f"{positive} was estimated by {study.splits.describe()}{stratified}. Everything learnt from the data was "
        "learnt from training rows only."
    )


def _headline(result: CrossValidationResult, titles: list[str]) -> str:
    scores = result.scores
    metric, candidates = scores.metric.label, scores.evaluation.contest.candidates
    if (best := scores.best) is None:
        return f"The {metric} has no value on these splits."
    score = number(scores.estimates[best], digits=3)
    if len(titles) == 1:
        error = f" (standard error {number(scores.se[best], digits=2)})" * bool(np.isfinite(scores.se[best]))
        return f"{capital(titles[0])}: the estimated {metric} on new data is {score}{error}."
    if len({candidate.family for candidate in candidates}) > 1:
        return f"{capital(titles[best])} has the best {metric}, {score}{_verdict(result.differences, titles)}."
    names = list(map(setting, candidates))
    if (simplest := scores.one_se) is None or simplest == best:
        simpler = any(each.flexibility < candidates[best].flexibility for each in candidates) and simplest is not None
        alone = ", and no simpler model comes within one standard error" * simpler
        return f"{capital(names[best])} has the best {metric}, {score}{alone}."
    return (
        f"{capital(names[simplest])} is the simplest model within one standard error of the best: its {metric} is "
        f"{number(scores.estimates[simplest], digits=3)}, against {score} at {names[best]}."
    )


def _verdict(differences: list[Difference], titles: list[str]) -> str:
    if close := [
        in_sentence(titles[each.first]).replace(", ", " with ") for each in differences if each.low <= 0 <= each.high
    ]:
        return f", but the data cannot tell it apart from {listed(close, 3)}"
    return f", and the data can tell it apart from {'the others' if len(differences) > 1 else 'the other'}" * bool(
        differences
    )


def _scores_grid(result: CrossValidationResult, titles: list[str], full: bool) -> Grid:
    scores, overlays = result.scores, list(result.by_splits.items())[1:]
    spread = scores.repeats.shape[1] > 1 and scores.estimator is None
    headers = ["Model", scores.metric.title, "Standard error", *["SD of repeats"] * spread, "Training"]
    candidates, rows = scores.evaluation.contest.candidates, list[list[Cell]]()
    if len(candidates) > 1 and candidates[0].axis and len({each.family for each in candidates}) == 1:
        titles = [capital(setting(each)) for each in candidates]
    for position, title in enumerate(titles):
        chosen = ["best"] * (position == scores.best) + ["simplest within 1 SE"] * (
            position == scores.one_se != scores.best
        )
        repeats = np.ma.masked_invalid(scores.repeats[position])
        rows.append(
            [
                title,
                figure(scores.estimates[position]),
                figure(scores.se[position], digits=2),
                *([figure(repeats.std(ddof=1) if repeats.count() > 1 else None, digits=2)] if spread else []),
                figure(scores.training[position] if full else None),
                *(figure(other.estimates[position]) for _, other in overlays),
                ", ".join(chosen) * (len(titles) > 1),
            ]
        )
    return Grid("Results", [*headers, *(splits.label for splits, _ in overlays), "Choice"], rows, follows_focus=True)


def _differences_grid(differences: list[Difference], titles: list[str]) -> Grid:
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


def _comparison(scores: Scores, differences: list[Difference], titles: list[str]) -> Chart:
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
