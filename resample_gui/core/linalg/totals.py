"""Sums of a few columns under many resamples' counts."""

import numpy as np

from resample_gui.core.arrays import Array, Floats
from resample_gui.core.data.batch import Batch
from resample_gui.core.running.compiled import kernel


def totals(counts: Array, features: Floats) -> Floats:
    """counts (resamples, rows) times features (k, rows), as (resamples, k)."""
    sums = np.zeros((len(counts), len(features)))
    _add_totals(np.ascontiguousarray(counts), np.ascontiguousarray(features), sums)
    return sums


@kernel(reorder_sums=True)
def _add_totals(counts: Array, features: Floats, sums: Floats) -> None:
    """Two features at a time, since turning a count into a float costs more than multiplying by it."""
    for first in range(0, counts.shape[1], 1024):
        for k in range(0, len(features), 2):
            other = min(k + 1, len(features) - 1)
            values, others = features[k, first : first + 1024], features[other, first : first + 1024]
            for resample in range(len(counts)):
                weights = counts[resample, first : first + 1024]
                total = other_total = 0.0
                for i in range(len(values)):
                    total += weights[i] * values[i]
                    other_total += weights[i] * others[i]
                sums[resample, k] += total
                if other > k:
                    sums[resample, other] += other_total


def training_totals(batch: Batch, features: Floats, total: Floats) -> Floats:
    """(splits, k): the sums of features (k, rows) over each split's training rows. `total` is over all rows."""
    if batch.counts is not None:
        return totals(batch.counts, features)
    return total - np.array([np.bincount(batch.owners, values[batch.rows], len(batch)) for values in features]).T
