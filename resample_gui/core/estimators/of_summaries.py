"""Summaries of values that themselves depend on the resample."""

from typing import Any

import numpy as np

from resample_gui.core.arrays import Counts, Floats
from resample_gui.core.data.expressions import Call, Node, evaluate
from resample_gui.core.estimators.base import Estimator
from resample_gui.core.estimators.expanding import positions
from resample_gui.core.estimators.moments import features, from_sums
from resample_gui.core.estimators.ranks import interpolate


class OfSummaries(Estimator):
    """A summary of values that depend on the resample, as in mean(abs(x - median(x)))."""

    def __init__(
        self,
        name: Any,
        arguments: tuple[Node, ...],
        q: float | None,
        columns: dict[str | Call, Floats],
        inner: dict[Call, Estimator],
        rows: int,
    ) -> None:
        self.name, self.arguments, self.q = name, arguments, q
        self.columns, self.inner, self.rows = columns, inner, rows
        self.jumps = q is not None or any(part.jumps for part in inner.values())

    def values(self, counts: Counts) -> Floats:
        leaves = self.columns | {node: estimator.values(counts) for node, estimator in self.inner.items()}
        values = [np.broadcast_to(evaluate(argument, leaves), counts.shape) for argument in self.arguments]
        if self.q is not None:
            return _quantiles(values[0], counts, self.q)[:, None]
        # A value that is not finite matters only where its row was drawn.
        values = [x if np.isfinite(x).all() else np.where(counts, x, 0) for x in values]
        weights = counts.astype(float)
        rows = weights.sum(axis=1)
        if self.name != "mean":
            values = [x - (np.vecdot(weights, x) / rows)[:, None] for x in values]
        sums = np.array([np.vecdot(weights, each) for each in features(self.name, *values)])
        return from_sums(self.name, rows, sums)[:, None]


def _quantiles(x: Floats, counts: Counts, q: float) -> Floats:
    """Resamples of one size are stacked, and only partitioned."""
    sizes, found = counts.sum(axis=1, dtype=np.uint32), np.full(len(x), np.nan)
    for size in np.unique(sizes[sizes > 0]).tolist():
        alike = slice(None) if (sizes == size).all() else sizes == size
        drawn = x[alike].take(positions(counts[alike])).reshape(-1, size)
        lower, share = divmod(q * (size - 1), 1)
        drawn.partition(int(lower))
        # NaN sorts last, so one anywhere in a resample reaches this minimum.
        high = drawn[:, int(lower) + (share > 0) :].min(axis=1)
        found[alike] = interpolate(drawn[:, int(lower)], high, share)
    return found
