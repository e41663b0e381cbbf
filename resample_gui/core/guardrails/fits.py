"""Warnings about the fits of a cross-validation and their scores."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress

import numpy as np
from pydantic import ValidationError

from resample_gui.core.metrics.sums import LEAST_PROBABILITY, PAIRS, RULED_OUT
from resample_gui.core.models.base import Candidate, Model
from resample_gui.core.models.fitted import check_model
from resample_gui.core.models.remarks import Message, Remark
from resample_gui.core.prediction.evaluation import Evaluation
from resample_gui.core.prediction.scores import Scores
from resample_gui.core.problems import Fix, InputError, Problem, counted, listed, note, quoted, warning
from resample_gui.core.rounding import as_given


def about_fits(remarks: Iterable[Remark]) -> Iterator[Problem]:
    subjects: dict[Message, list[str]] = {}
    for message, subject in sorted(
        remarks, key=lambda each: (each.message.rank, len(each.subject), each.subject, each)
    ):
        subjects.setdefault(message, []).append(subject)
    for message, own in subjects.items():
        yield warning(message.text.format(quoted=quoted(own), listed=listed(own)))


def about_scores(scores: Scores) -> Iterator[Problem]:
    metric, comparison = scores.metric, scores.evaluation.comparison
    if np.isnan(scores.estimates).any():
        cause = (
            "the held-out responses do not vary"
            if metric.suits == "number"
            else "the held-out rows, or the predictions, lack a class"
        )
        names = [each.name for each, value in zip(comparison.candidates, scores.estimates) if np.isnan(value)]
        yield warning(
            f"The {metric.label} of {quoted(names)} has no value: {cause}, or the errors overflow. "
            "Use another metric or fewer folds."
        )
    elif failed := max(scores.failed):
        yield warning(
            f"The {metric.label} had no value in {counted(failed, 'repeat')}, which tested too few rows or classes "
            "and were left out."
        )
    if np.isnan(scores.se).any():
        yield note(
            f"The {metric.label} has no standard error here: that needs a finite value on each of several rows or "
            "folds."
        )
    pairs = scores.tested[PAIRS, 0, 0] if metric.of_pairs else np.ones(1)
    if pairs.any() and not pairs.all():
        yield warning(
            f"{np.count_nonzero(pairs == 0):,} of {len(pairs):,} folds lack one of the classes, so their rows add "
            "nothing to the AUC. Use fewer folds, or the Brier score.",
            Fix("Use the Brier score", {"method": {"metric": "brier"}}),
        )
    if scores.evaluation.complete and scores.parts.shape[3] < 2 and scores.evaluation.plan.design.groups is not None:
        yield warning("Only one group was tested, so there is no interval. Hold out more groups.")
    yield from _about_memorising(scores)
    held_out = scores.evaluation.held_out
    if metric.name == "poisson_deviance" and held_out is not None and (held_out.predictions <= 0).any():
        yield warning(
            "Some predictions are 0 or less, which no count can have as its mean. That would make the Poisson deviance "
            f"infinite, so they count as {as_given(LEAST_PROBABILITY)}. The MSE needs no such limit.",
            Fix("Use the MSE", {"method": {"metric": "mse"}}),
        )
    if metric.name == "log_loss" and scores.tested[RULED_OUT].any():
        yield warning(
            f"Some rows were given no chance of their true class. That would make the log loss infinite, so it counts "
            f"as a chance of {as_given(LEAST_PROBABILITY)}. The Brier score needs no such limit.",
            Fix("Use the Brier score", {"method": {"metric": "brier"}}),
        )


def _about_memorising(scores: Scores) -> Iterator[Problem]:
    if not (names := [each.name for each in compress(scores.evaluation.comparison.candidates, scores.memorises)]):
        return
    cause = f"{quoted(names, 3)} follows its own training rows so closely that"
    splits = {"kind": "bootstrap", "resamples": len(scores.evaluation.plan), "estimator": "632+"}
    fix = Fix("Use .632+", {"method": {"splits": splits}})
    if scores.estimator == "optimism":
        yield warning(f"{cause} the optimism correction would flatter it, so its estimate is that of .632+.", fix)
    else:
        yield warning(f"{cause} the .632 estimate flatters it. Its interval reaches to that of .632+.", fix)


def about_edge(scores: Scores, models: Sequence[Model]) -> Iterator[Problem]:
    """The best value is the last of its sweep, and the curve was still clearly improving there."""
    if (best := scores.best) is None:
        return
    candidates = scores.evaluation.comparison.candidates
    winner = candidates[best]
    family = sorted(
        (i for i, each in enumerate(candidates) if each.curve == winner.curve), key=lambda i: candidates[i].value
    )
    if len(family) < 3 or best not in (family[0], family[-1]):
        return
    neighbour = family[1] if best == family[0] else family[-2]
    gain = abs(scores.estimates[best] - scores.estimates[neighbour])
    if gain <= max(0.01 * abs(scores.estimates[best]), 0.25 * np.nan_to_num(scores.se[best])):
        return
    axis = winner.axis or ""
    if more := [value for value in _beyond(winner, best == family[-1]) if _allowed(winner, value, scores.evaluation)]:
        widened = [
            model.model_dump() | ({axis: sorted({*getattr(model, axis), *more})} if compared is winner.sweep else {})
            for model, compared in zip(models, scores.evaluation.comparison.models)
        ]
        title = type(winner.sweep).model_fields[axis].title
        yield warning(
            f'The best value of "{title}", {as_given(winner.value)}, is at the edge of the sweep, so a better one '
            "may lie beyond it.",
            Fix("Widen the sweep", {"method": {"models": widened}}),
        )


def _allowed(candidate: Candidate, value: float, evaluation: Evaluation) -> bool:
    """Whether the model's bounds and the data allow the sweep one more value."""
    model, axis = candidate.sweep, candidate.axis or ""
    try:
        check_model(
            model.model_validate(dict(model) | {axis: (*getattr(model, axis), value)}),
            evaluation.comparison.design,
            evaluation.plan.training,
        )
    except (ValidationError, InputError):
        return False
    return True


def _beyond(candidate: Candidate, upward: bool) -> list[float]:
    value = candidate.value
    if isinstance(value, float):
        return [float(f"{value * step ** (1 if upward else -1):.3g}") for step in (3, 10)] if value else []
    further = (value + 1, value + 2) if value < 12 else (value * 3 // 2, value * 2)
    return [each for each in (further if upward else (value // 2, value - 1)) if each >= 1]
