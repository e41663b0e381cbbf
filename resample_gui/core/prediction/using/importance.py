"""How much a model rests on each predictor: how much worse it scores held-out rows once that one is shuffled."""

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.metrics.base import LEVEL
from resample_gui.core.metrics.sums import ROWS, Scorer
from resample_gui.core.prediction.blocks import block_labels, sums_by_block
from resample_gui.core.prediction.scores import Scores, jackknife_variance
from resample_gui.core.prediction.using.fold_fits import FoldFits, fold_fits
from resample_gui.core.result import Entry
from resample_gui.core.running.draws import Draws
from resample_gui.core.running.runner import on_threads
from resample_gui.core.theory.closed_form import t_quantile

_MOST_ROWS, _MOST_CELLS = 20_000, 20_000_000
# Few rows are shuffled several times, so that the luck of one shuffle matters little.
_ENOUGH_ROWS, _MOST_SHUFFLES = 3_000, 10
_ENOUGH_FOLDS = 5


def importances(scores: Scores, position: int) -> list[Entry]:
    """From the most important down. An estimate is above 0 if shuffling does harm, whichever way the metric runs."""
    evaluation = scores.evaluation
    scorer = evaluation.comparison.scorer
    calls = scorer.threshold if scores.metric.of_calls else "any threshold"
    key = ("importance", position, evaluation.plan, scorer.positive, calls, scorer.own_loss)
    folds = fold_fits(evaluation, position)
    by_fold, by_part = evaluation.comparison.kept(key, lambda: _sums(folds, scorer, evaluation.comparison.draws))
    whole, without = scores.value(by_fold.sum(axis=-1)), scores.without_each_part(by_part[..., by_part[ROWS, 0] > 0])
    estimates = scores.metric.sign * (whole[1:] - whole[0])
    # As for a difference between two models, the folds share training rows (Nadeau and Bengio, 2003).
    overlap = 1 + len(folds.fits) * folds.plan.tested / folds.plan.training if len(folds.fits) > 1 else 1
    errors = np.sqrt(min(overlap, 3) * jackknife_variance(without[1:] - without[0]))
    reaches = errors * (t_quantile(LEVEL, without.shape[1] - 1) if without.shape[1] > 1 else np.nan)
    entries = [
        Entry(name, estimate, error, estimate - reach, estimate + reach)
        for name, estimate, error, reach in zip(folds.design.predictors, estimates + 0.0, errors, reaches)
    ]
    return sorted(entries, key=lambda entry: np.inf if entry.estimate is None else -entry.estimate)


def _sums(folds: FoldFits, scorer: Scorer, draws: Draws) -> tuple[Floats, Floats]:
    """(sums, 1 + predictors, folds), the first of no shuffle; and the same for the parts that show how they vary."""
    design, names, tested = folds.design, folds.design.predictors, folds.batch.rows
    most = min(_MOST_ROWS, max(_MOST_CELLS // (len(names) * design.outcome.width), 500))
    step, shuffles = -(-len(tested) // most), int(np.clip(_ENOUGH_ROWS // len(tested), 1, _MOST_SHUFFLES))
    # A row takes another's value from any fold, since a predictor may be constant within its own.
    donors = draws.of("importance").shuffles(range(shuffles), tested.astype(np.int32))
    blocks = block_labels(folds.plan) if len(folds.fits) < _ENOUGH_FOLDS else None

    def of_fold(split: int) -> tuple[Floats, Floats]:
        span, fit = folds.batch.span(split), folds.fits[split]
        rows = tested[span][::step]
        test, copies = design.take(rows), np.tile(rows, shuffles)
        shuffled = fit.shuffled(design.take(copies), design.take(donors[:, span][:, ::step].ravel()), names)
        predictions = np.concatenate([np.tile(fit.predict(test), shuffles), shuffled])
        whole = scorer(predictions, design.y[copies], len(rows) * np.arange(shuffles + 1)).sum(axis=2, keepdims=True)
        if blocks is None:
            return whole, whole
        return whole, sums_by_block(scorer, predictions, copies, np.arange(shuffles).repeat(len(rows)), blocks)

    wholes, parts = zip(*on_threads(of_fold, range(len(folds.fits))))
    return np.concatenate(wholes, axis=2), np.concatenate(parts, axis=2) if blocks is None else np.sum(parts, axis=0)
