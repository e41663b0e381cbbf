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
    for first in range(0, counts.shape[1], 2048):
        for k in range(len(features)):
            values = features[k, first : first + 2048]
            for resample in range(len(counts)):
                weights = counts[resample, first : first + 2048]
                total = 0.0
                for i in range(len(values)):
                    total += weights[i] * values[i]
                sums[resample, k] += total


def training_totals(batch: Batch, features: Floats, total: Floats) -> Floats:
    """(splits, k): the sums of features (k, rows) over each split's training rows. `total` is over all rows."""
    if batch.counts is not None:
        return totals(batch.counts, features)
    return total - np.array([np.bincount(batch.owners, values[batch.rows], len(batch)) for values in features]).T
