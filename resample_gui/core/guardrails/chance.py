"""Warnings that set a model beside ignoring the predictors."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.metrics import METRICS
from resample_gui.core.prediction.blocks import block_labels, sums_by_block
from resample_gui.core.prediction.error_intervals import error_interval
from resample_gui.core.prediction.scores import Scores, jackknife_variance
from resample_gui.core.problems import Fix, Problem, note, warning
from resample_gui.core.result import Entry
from resample_gui.core.rounding import decimals, interval_decimals, written
from resample_gui.core.theory.closed_form import newcombe_auc

# A gain of this many unpaired standard errors is clear without pairing.
_CLEAR = 4
# A gain of fewer paired standard errors than this is none. Noise nearly always does worse than chance.
_NO_GAIN = 0.5


def about_chance(scores: Scores, position: int, estimate: float, what: str) -> Iterator[Problem]:
    """`estimate` is that of the candidate at `position`, once it allows for any choice."""
    metric = scores.metric
    gain = metric.sign * (scores.chance - estimate)
    if metric.one_sided or np.isnan(gain) or gain > _CLEAR * scores.se[position]:
        return
    by_block = _beside_chance(scores, position)
    if gain > _NO_GAIN * np.nan_to_num(_paired_se(scores, by_block)):
        return
    own, chance = _with_chance(scores, position, estimate)
    figures = f"its {metric.label} is {own}, against {chance} by chance"
    if metric.of_votes and _ranks_better_than_chance(scores, by_block):
        better = METRICS["brier" if scores.evaluation.plan.tested <= 1 else "auc"]
        yield note(
            f"{what} ranks the rows better than chance, but {figures}. That hides a model's skill where a class is "
            f"rare, since it is seldom the likeliest. The {better.label} shows it.",
            Fix(f"Use the {better.label}", {"method": {"metric": better.name}}),
        )
    else:
        yield warning(f"{what} is no better than ignoring the predictors: {figures}.")


def _with_chance(scores: Scores, position: int, estimate: float, gap: float | None = None) -> tuple[str, str]:
    """A score and chance's, to the score's own decimals or as many as show the `gap` between them."""
    places = interval_decimals(estimate, *error_interval(scores, position, estimate), scores.se[position])
    if gap is not None:
        places = max(places, decimals(estimate, gap) - 1)
    return written(estimate, places), written(scores.chance, places)


def _beside_chance(scores: Scores, position: int) -> Floats:
    """(sums, 2, blocks): the first repeat's sums of one candidate, and of guessing, on the same rows."""
    evaluation, held_out = scores.evaluation, scores.evaluation.held_out
    assert held_out is not None
    own = held_out.predictions[position]
    both = np.array([own, np.broadcast_to(evaluation.comparison.design.chance[:, None], own.shape)])
    pooled = np.zeros(len(held_out.rows), np.intp)
    return sums_by_block(evaluation.comparison.scorer, both, held_out.rows, pooled, block_labels(evaluation.plan))


def _paired_se(scores: Scores, by_block: Floats) -> float:
    """A row that is hard to predict is hard for both, so their difference is far surer than either score."""
    assert scores.evaluation.held_out is not None
    own, guess = scores.without_each_part(by_block[..., by_block[0, 0] > 0])
    return float(np.sqrt(jackknife_variance(own - guess) * len(scores.evaluation.held_out.rows) / scores.distinct_rows))


def _ranks_better_than_chance(scores: Scores, by_block: Floats) -> bool:
    held_out = scores.evaluation.held_out
    assert held_out is not None
    auc = float(replace(scores, metric=METRICS["auc"]).value(by_block[:, :1].sum(axis=2))[0])
    positives = int(np.count_nonzero(scores.evaluation.plan.design.y[held_out.rows] == scores.positive))
    negatives = len(held_out.rows) - positives
    return np.isfinite(auc) and newcombe_auc(auc, positives, negatives, 0.98)[0] > 0.5


def about_baseline(scores: Scores) -> Iterator[Problem]:
    """Why the baseline, which should score as chance does, is worse."""
    plan, metric = scores.evaluation.plan, scores.metric
    baselines = [at for at, each in enumerate(scores.evaluation.comparison.candidates) if each.sweep.kind == "baseline"]
    if not baselines or plan.counted or plan.folds == 1:
        return
    estimate = float(scores.estimates[baselines[0]])
    shortfall = metric.sign * (estimate - scores.chance)
    if shortfall > (1e-9 if plan.single_rows else 0.05) * (abs(scores.chance) or 1):
        held = "a row" if plan.single_rows else "a fold"
        effect = (
            "makes its class rarer among the rest" if plan.design.classes else "moves the mean of the rest away from it"
        )
        own, chance = _with_chance(scores, baselines[0], estimate, shortfall)
        yield note(
            f"The baseline's {metric.label}, {own}, is worse than chance, {chance}. Holding "
            f"out {held} {effect}, so the baseline always leans the wrong way. Judge models against chance."
        )


def about_naive(scores: Scores, position: int, estimate: float, naive: Sequence[Entry], what: str) -> Iterator[Problem]:
    sign = scores.metric.sign
    known = [(each.estimate, each.name) for each in naive if each.estimate is not None]
    if known and sign * (best := min(known, key=lambda pair: sign * pair[0]))[0] <= sign * estimate:
        places = interval_decimals(estimate, *error_interval(scores, position, estimate), scores.se[position])
        yield warning(
            f"{what} is no better than repeating {best[1]}: its {scores.metric.label} is {written(estimate, places)}, "
            f"against {written(best[0], places)}. A lag of the response may help as a predictor."
        )
