"""Spearman's correlation, with the rows ranked anew in every resample but sorted only once."""

import numpy as np

from resample_gui.core.arrays import Counts, Floats, Ints
from resample_gui.core.estimators.base import Estimator
from resample_gui.core.estimators.moments import NO_CORRELATION
from resample_gui.core.running.compiled import kernel
from resample_gui.core.running.stopping import checkpoint


class Ranking:
    """`level` numbers a column's distinct values in order. `ranks` are measured from the middle, and ties share one."""

    def __init__(self, x: Floats) -> None:
        checkpoint()
        self.order = np.argsort(x)
        ordered = x[self.order]
        self.level = np.empty(len(x), np.int32)
        self.level[self.order] = np.concatenate([[0], np.cumsum(ordered[1:] != ordered[:-1])])
        self.ranks = -self.above_less_below(np.ones(len(x))) / 2

    def above_less_below(self, values: Floats) -> Floats:
        """For each row, the sum of `values` over the rows that are larger, less the sum over the smaller."""
        checkpoint()
        own = np.bincount(self.level, values)
        reached = np.cumsum(own)
        return (reached[-1] - 2 * reached + own)[self.level]

    def scatter_without_each(self) -> Floats:
        untied = len(self.level) - np.bincount(self.level)[self.level]
        return self.ranks @ self.ranks - self.ranks**2 - self.above_less_below(self.ranks) + untied / 4


class Spearman(Estimator):
    failure = NO_CORRELATION

    def __init__(self, x: Floats, y: Floats) -> None:
        self.rows, self.x, self.y = len(x), Ranking(x), Ranking(y)

    def values(self, counts: Counts) -> Floats:
        sums, ranks = np.empty((3, len(counts))), np.empty((2, self.rows), np.int32)
        _rank_sums(np.ascontiguousarray(counts), self.x.level, self.y.level, ranks, sums)
        return _correlation(*sums)

    def leaving_out(self, groups: Ints | None, count: int) -> Floats | None:
        """Without a row, the ranks above it fall by ½ and those below it rise by ½, as measured from the middle."""
        if groups is not None:
            return None
        x, y, concordance = self.x, self.y, np.zeros(self.rows)
        for order, levels in ((x.order, y.level), (x.order[::-1], y.level.max() - y.level)):
            checkpoint()
            concordance[order] += _concordance_with_earlier(x.level[order], levels[order])
        shifts = x.above_less_below(y.ranks) + y.above_less_below(x.ranks)
        product = x.ranks @ y.ranks - x.ranks * y.ranks - shifts / 2 + concordance / 4
        return _correlation(x.scatter_without_each(), y.scatter_without_each(), product)


def _correlation(x_scatter: Floats, y_scatter: Floats, product: Floats) -> Floats:
    return np.clip(product / np.sqrt(x_scatter * y_scatter), -1, 1)[:, None]


@kernel(reorder_sums=True)
def _rank_sums(counts: Counts, x: Ints, y: Ints, ranks: Ints, sums: Floats) -> None:
    """`ranks` is scratch: first how often each level was drawn, then twice its rank."""
    x_ranks, y_ranks = ranks[0], ranks[1]
    for resample in range(len(counts)):
        drawn, rows = counts[resample], 0
        for i in range(len(drawn)):
            x_ranks[i] = y_ranks[i] = 0
            rows += drawn[i]
        for i in range(len(drawn)):
            x_ranks[np.uint32(x[i])] += drawn[i]
            y_ranks[np.uint32(y[i])] += drawn[i]
        for column in range(2):
            own, passed, scatter = ranks[column], 0, 0.0
            for level in range(len(own)):
                tied = own[level]
                own[level] = rank = 2 * passed + tied - rows
                scatter += tied * np.float64(rank * rank)
                passed += tied
            sums[column, resample] = scatter
        product = 0.0
        for i in range(len(drawn)):
            product += drawn[i] * np.float64(x_ranks[np.uint32(x[i])]) * y_ranks[np.uint32(y[i])]
        sums[2, resample] = product


def _concordance_with_earlier(x: Ints, y: Ints) -> Ints:
    """For rows in order of `x`: how many rows before its ties have a smaller `y`, less how many have a larger."""
    found = np.empty(len(x), np.int32)
    _sweep(x, y, np.zeros((2, len(x) + 1), np.int32), found)
    return found


@kernel()
def _sweep(x: Ints, y: Ints, scratch: Ints, found: Ints) -> None:
    # A Fenwick tree counts the entered rows below any level.
    tree, equal, entered = scratch[0], scratch[1], 0
    for i in range(len(x)):
        while x[entered] != x[i]:
            equal[y[entered]] += 1
            node = y[entered] + 1
            while node < len(tree):
                tree[node] += 1
                node += node & -node
            entered += 1
        below, node = 0, y[i] + 0
        while node:
            below += tree[node]
            node &= node - 1
        found[i] = 2 * below + equal[y[i]] - entered
