"""Whether predicted probabilities of two classes can be taken at face value (Cox, 1958; Van Calster and others, 2019).

The slope is that of a logistic regression on the predicted log-odds, and is 1 at best. The intercept is that of one
with them as an offset, and is 0 at best.
"""

from collections.abc import Iterator
from itertools import islice, pairwise

import numpy as np

from resample_gui.core.arrays import Floats, Ints, Mask
from resample_gui.core.linalg.logistic_likelihood import Likelihood
from resample_gui.core.metrics.base import LEVEL
from resample_gui.core.models.remarks import FitContext
from resample_gui.core.prediction.blocks import block_labels
from resample_gui.core.prediction.plans import Plan
from resample_gui.core.prediction.scores import Scores, mean_of_known
from resample_gui.core.prediction.split_predictor import SplitPredictor
from resample_gui.core.result import Entry
from resample_gui.core.running.stopping import checkpoint
from resample_gui.core.theory.closed_form import t_quantile
from resample_gui.core.theory.first_order import NO_SPREAD, Spread

# Set by simulation: splits that share training rows multiply the variance by the first, plus the second over the rows.
_OVERLAP, _OVERLAP_OF_FEW = 1.1, 40
_LEAST_CHANCE = 1e-10
_MOST_POOLED, _MOST_RESAMPLES = 100_000, 200


def log_odds_of(chances: Floats) -> Floats:
    chances = np.clip(chances, _LEAST_CHANCE, 1 - _LEAST_CHANCE)
    return np.log(chances / (1 - chances))


def slope_and_intercept(log_odds: Floats, truth: Mask) -> tuple[Floats, Floats]:
    """The two estimates, which are NaN where there is no maximum; and each row's influence on them, (2, rows)."""
    from scipy.optimize import brentq
    from scipy.special import expit

    estimates, influence = np.full(2, np.nan), np.full((2, len(truth)), np.nan)
    if truth.all() or not truth.any() or not np.isfinite(log_odds).all():
        return estimates, influence
    estimates[1] = brentq(lambda shift: expit(log_odds + shift).mean() - truth.mean(), -60, 60)
    chances = expit(log_odds + estimates[1])
    influence[1] = (truth - chances) / (chances @ (1 - chances))
    x = np.column_stack([np.ones(len(truth)), log_odds - log_odds.mean()])
    likelihood = Likelihood(x, truth.astype(int), 2)
    if np.ptp(log_odds) > 1e-9 and (fit := likelihood.of_all_rows()).sound[0] and not fit.separated[0]:
        chances = likelihood.fitted(fit.coefficients)[0, 0]
        estimates[0] = fit.coefficients[0, 0, 1]
        influence[0] = np.linalg.pinv((x.T * chances * (1 - chances)) @ x)[1] @ x.T * (truth - chances)
    return estimates, influence


def calibration(scores: Scores, position: int) -> list[Entry]:
    """From the held-out predictions of the repeats together or, under the optimism correction, corrected alike."""
    evaluation, plan = scores.evaluation, scores.evaluation.plan
    truth = plan.design.y == scores.positive
    if scores.estimator == "optimism" and not scores.memorises[position]:
        rows: Ints = np.arange(plan.design.rows)
        apparent, influence = slope_and_intercept(
            log_odds_of(evaluation.comparison.fitted[position, scores.positive]), truth
        )
        estimates = apparent + _optimism(scores, position, truth)
        influence[0] *= abs(estimates[0] / apparent[0])
    else:
        rows, chances = _pooled(scores, position)
        estimates, influence = slope_and_intercept(log_odds_of(chances), truth[rows])
    spreads = [_spread(plan, rows, each) for each in influence]
    reaches = [
        spread.se * t_quantile(LEVEL, spread.freedom) if np.isfinite(spread.se) else np.nan for spread in spreads
    ]
    return [
        Entry(name, estimate, None, estimate - reach, estimate + reach)
        for name, estimate, reach in zip(("calibration_slope", "calibration_intercept"), estimates, reaches)
    ]


def _parts(scores: Scores, position: int) -> Iterator[tuple[Ints, Floats]]:
    """The rows and the chances of each part that was scored, in order. What was not kept is predicted again."""
    evaluation, comparison = scores.evaluation, scores.evaluation.comparison
    for piece in evaluation.pieces:
        checkpoint()
        (batch, starts), predictions = evaluation.plan.scored(piece.splits), evaluation.predictions_in(piece)
        if predictions is None:
            predictor = comparison.kept(
                ("alone", position), lambda: SplitPredictor(comparison.candidates[position].model, comparison.design)
            )
            own = predictor.predict(batch, FitContext(comparison.draws, set()))[0]
        else:
            own = predictions[position]
        yield from ((batch.rows[first:stop], own[scores.positive, first:stop]) for first, stop in pairwise(starts))


def _pooled(scores: Scores, position: int) -> tuple[Ints, Floats]:
    evaluation, plan = scores.evaluation, scores.evaluation.plan
    repeats = min(int(_MOST_POOLED / (plan.tested * plan.folds)), plan.repeats, _MOST_RESAMPLES)
    if repeats < 2 or evaluation.pieces[0].predictions is None:
        assert evaluation.held_out is not None
        return evaluation.held_out.rows, evaluation.held_out.predictions[position, scores.positive]
    rows, chances = zip(*islice(_parts(scores, position), 0, repeats * plan.folds * plan.parts_each, plan.parts_each))
    return np.concatenate(rows), np.concatenate(chances)


def _optimism(scores: Scores, position: int, truth: Mask) -> Floats:
    """The mean over resamples of the figures on all rows, less those on the resample's own."""
    parts, gaps = _parts(scores, position), []
    for _, *scored in islice(zip(parts, parts, parts), _MOST_RESAMPLES):
        own, every = (slope_and_intercept(log_odds_of(chances), truth[rows])[0] for rows, chances in scored)
        gaps.append(every - own)
    return mean_of_known(np.transpose(gaps))


def _spread(plan: Plan, rows: Ints, influence: Floats) -> Spread:
    """By the sandwich over rows, which count once however often they were tested, or over groups or times."""
    design = plan.design
    by_row = np.bincount(rows, influence, design.rows)
    variance, parts = float(by_row @ by_row), len(np.unique(rows))
    if design.groups is not None or design.times is not None:
        labels = design.groups.values if design.groups is not None else block_labels(plan)
        by_part, parts = np.bincount(labels, by_row), len(np.unique(labels[rows]))
        variance = max(variance, float(by_part @ by_part) * parts / max(parts - 1, 1))
    overlap = _OVERLAP + _OVERLAP_OF_FEW / design.rows if len(plan) > 1 else 1
    return Spread(float(np.sqrt(variance * overlap)), parts - 1) if parts > 1 else NO_SPREAD
