"""Fixed blocks of rows, which stand for folds where a plan has too few of its own to show how a score varies."""

import numpy as np

from resample_gui.core.arrays import Floats, Ints
from resample_gui.core.data.rows import stable_order
from resample_gui.core.metrics.sums import Scorer
from resample_gui.core.prediction.plans import Forward, Plan, units_of

BLOCKS = 10
_ENOUGH_FOLDS = 5


def needs_blocks(plan: Plan) -> bool:
    return plan.one_out or (plan.folds < _ENOUGH_FOLDS and not plan.names)


def block_labels(plan: Plan) -> Ints:
    """Each row's block: stretches of time, or else rows or whole groups dealt in turn, class by class."""
    rows = plan.design.rows
    if isinstance(plan, Forward):
        first = plan.first_tested(0)
        return np.maximum(np.arange(rows) - first, 0) * BLOCKS // (rows - first)
    units = units_of(plan.design)
    return units.to_rows((np.arange(len(units)) % BLOCKS).astype(np.uint8))


def sums_by_block(scorer: Scorer, predictions: Floats, rows: Ints, splits: Ints, labels: Ints) -> Floats:
    """(sums, candidates, blocks), added over `splits`, which gives each tested row's split from 0."""
    cells, count = splits * BLOCKS + labels.take(rows), (int(splits.max(initial=0)) + 1) * BLOCKS
    order, starts = stable_order(cells, count), np.concatenate([[0], np.bincount(cells, minlength=count).cumsum()])
    sums = scorer(predictions.take(order, axis=2), scorer.y.take(rows.take(order)), starts)
    return sums.reshape(*sums.shape[:2], -1, BLOCKS).sum(axis=2)
