"""What a cross-validation found, as a headline and as a paragraph for a paper."""

import numpy as np

from resample_gui.core.methods.cross_validation_result import CrossValidationResult
from resample_gui.core.methods.prediction import Prediction
from resample_gui.core.methods.study import Study
from resample_gui.core.models.base import Candidate
from resample_gui.core.prediction.scores import Scores
from resample_gui.core.problems import counted, listed
from resample_gui.core.rounding import number
from resample_gui.report.model_names import model_phrase, setting
from resample_gui.report.prediction.score_plot import chance_text
from resample_gui.report.wording import capital, named, p_phrase, with_interval

_MOST_FOLDS_NAMED = 4
_MOST_COMPARED = 8


def task(method: Prediction, most: int = 3, of: Candidate | None = None) -> str:
    """`mpg from horsepower and weight`, with the predictors `of` one candidate if that is given."""
    return f"{method.response} from {named((of and of.sweep.predictors) or method.all_predictors, most)}"


def metric_phrase(study: Study) -> str:
    return f"{study.metric.label} for {study.positive_name}" if study.metric.of_positive else study.metric.label


def no_value(method: Prediction, study: Study) -> str:
    return f"The {study.metric.label} of predicting {task(method)} has no value on these splits."


def chance_sentence(scores: Scores) -> str:
    return f"Ignoring the predictors gave {chance_text(scores)}." if np.isfinite(scores.chance) else ""


def headline(result: CrossValidationResult, focus: int) -> str:
    chosen, selected, metric = result.chosen, result.selected, metric_phrase(result.study)
    if chosen is None or selected is None:
        return no_value(result.method, result.study)
    names = [model_phrase(candidate) for candidate in result.scores.evaluation.comparison.candidates]
    score = with_interval(chosen.estimate, chosen.low, chosen.high)
    what = task(result.method, of=result.scores.evaluation.comparison.candidates[selected])
    where = f"the second file's {counted(second[1].rows, 'row')}" if (second := result.study.second) else "new data"
    finding = f"{capital(names[selected])} predicts {what} with an estimated {metric} of {score} on {where}"
    if len(names) == 1:
        return " ".join(filter(None, [f"{finding}.", _each_fold(result, 0), _naive(result)]))
    sentences = [
        f"{finding}, allowing for its having been chosen.",
        f"It is {_why_chosen(result.scores, selected)}.",
        _verdict(result, names),
        _each_fold(result, selected),
        _naive(result),
    ]
    if focus != selected:
        shown = result.entries[focus]
        own = with_interval(shown.estimate, shown.low, shown.high)
        sentences.append(f"The plots now show {names[focus]}, whose own {metric} is {own}.")
    return " ".join(filter(None, sentences))


def results(result: CrossValidationResult) -> str:
    scores, chosen, selected = result.scores, result.chosen, result.selected
    if chosen is None or selected is None:
        return no_value(result.method, result.study)
    names = [model_phrase(candidate) for candidate in scores.evaluation.comparison.candidates]
    own, metric = result.entries[selected], metric_phrase(result.study)
    score = with_interval(own.estimate, own.low, own.high)
    tested = f" to fit and {second[1].rows:,} to test" if (second := result.study.second) else ""
    what = task(result.method, 20, scores.evaluation.comparison.candidates[selected])
    sentences = [
        f"By {result.study.splits.describe()} (n = {result.rows_used:,}{tested}), {names[selected]} predicted "
        f"{what} with an estimated {metric} of {score}.",
        chance_sentence(scores),
        _naive(result),
    ]
    if len(names) > 1:
        allowed = with_interval(chosen.estimate, chosen.low, chosen.high)
        effect = "left the estimate as it was" if allowed == score else f"gave {allowed}"
        why = _why_chosen(scores, selected)
        sentences.append(f"Of the {len(names):,} candidates, it was {why}. Allowing for that choice {effect}.")
    if differences := result.differences:
        each = [
            f"{with_interval(one.estimate, one.low, one.high, p_phrase(one.p_value))} for {names[one.first]}"
            for one in differences
        ]
        best = names[differences[0].second]
        sentences.append(f"The difference in {metric} from the best, {best}, was {listed(each, _MOST_COMPARED)}.")
    return " ".join(filter(None, [*sentences, _each_fold(result, selected)]))


def _why_chosen(scores: Scores, selected: int) -> str:
    assert scores.best is not None
    if selected == scores.best:
        return f"the one with the best {scores.metric.label}"
    best = setting(scores.evaluation.comparison.candidates[scores.best])
    return f"the simplest within one standard error of the best ({best})"


def _verdict(result: CrossValidationResult, names: list[str]) -> str:
    if not (differences := result.differences):
        return ""
    sign, it = result.scores.metric.sign, "it" if result.selected == result.scores.best else "that best"
    close = [names[each.first] for each in differences if min(sign * each.low, sign * each.high) <= 0]
    if close:
        return f"The data cannot tell {it} apart from {listed(close, 3)}."
    return f"The data can tell {it} apart from {'the others' if len(differences) > 1 else names[differences[0].first]}."


def _each_fold(result: CrossValidationResult, position: int) -> str:
    """Folds from a column may be sites or cohorts, whose own scores the pooled one hides."""
    names, own = result.scores.evaluation.plan.names, result.by_fold[position]
    if not names or not result.complete or not np.isfinite(own).any():
        return ""
    column = result.study.splits.columns[0]
    if len(names) > _MOST_FOLDS_NAMED:
        low, high = (f"{number(own[at])} ({names[int(at)]})" for at in (np.nanargmin(own), np.nanargmax(own)))
        return f'That pools {len(names):,} values of "{column}", which each held out give from {low} to {high}.'
    each = listed(f"{number(value)} for {name}" for name, value in zip(names, own))
    return f'That pools the values of "{column}", which each held out give {each}.'


def _naive(result: CrossValidationResult) -> str:
    each = listed(f"{forecast.name} gives {number(forecast.estimate)}" for forecast in result.naive)
    return f"Repeating {each}." if each and result.complete else ""
