"""k nearest neighbours. One search serves every k."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from resample_gui.core.arrays import Floats, Ints, Mask
from resample_gui.core.data.batch import Batch
from resample_gui.core.design.basis import Standardiser
from resample_gui.core.design.design import Design
from resample_gui.core.linalg.neighbours import Nearest, query_seconds
from resample_gui.core.models.base import Model, Shortcut, declined
from resample_gui.core.models.fits import Fit
from resample_gui.core.models.remarks import UNDETERMINED, FitContext
from resample_gui.core.problems import InputError, counted
from resample_gui.core.running.compiled import kernel
from resample_gui.core.running.runner import once, ranges
from resample_gui.core.running.stopping import checkpoint
from resample_gui.core.spec.declaration import Sweep

# Distances this close are equal but for rounding.
_TIED = 1 + 1e-9


class Knn(Model):
    """Average, or let vote, the nearest training rows. Rows tied for the last places share them."""

    label = "k nearest neighbours"
    sweeps = stiffening = ("neighbors",)
    kind: Literal["knn"] = "knn"
    neighbors: Sweep[Annotated[int, Field(ge=1)]] = Field(
        (5,), title="Neighbours", description="How many of the nearest training rows make each prediction."
    )

    @classmethod
    def preset(cls, design: Design) -> dict[str, Any]:
        return {"neighbors": [k for k in (1, 3, 5, 7, 11, 15, 21, 31, 51, 75, 101) if k <= max(design.rows // 4, 1)]}

    def check(self, design: Design, training_rows: int) -> None:
        if max(self.neighbors) > training_rows:
            raise InputError(
                f"{max(self.neighbors):,} neighbours cannot be found when a fit has only "
                f"{counted(training_rows, 'row')}. Use {training_rows:,} or fewer.",
                "neighbors",
            )

    def fit(self, train: Design, context: FitContext) -> Fit:
        search = _Search(train, self.neighbors)
        context.remark(UNDETERMINED, search.scaler.undetermined())
        return search

    def shortcut(self, design: Design) -> Shortcut:
        return _OneOut(self, design)


class _Search(Fit):
    """The distinct training points, with how many rows stand at each and the sum of their responses."""

    def __init__(self, train: Design, neighbors: tuple[int, ...]) -> None:
        self.scaler = Standardiser(train)
        self.ks, self.asked = np.unique(np.minimum(neighbors, train.rows), return_inverse=True)
        x = self._padded(self.scaler.training)
        # Sorting along an arbitrary direction brings equal rows together, so heavy ties cost no more than none.
        order = np.argsort(x @ np.sqrt(np.arange(2, x.shape[1] + 2)))
        checkpoint()
        x = x.take(order, axis=0)
        checkpoint()
        is_first = np.concatenate([[True], (x[1:] != x[:-1]).any(axis=1)])
        firsts = np.flatnonzero(is_first)
        self.point_of = np.empty(train.rows, np.intp)
        self.point_of[order] = np.cumsum(is_first) - 1
        self.points, self.sizes = x.take(firsts, axis=0), np.diff(firsts, append=train.rows).astype(float)
        checkpoint()
        self.targets = np.ascontiguousarray(train.outcome.targets(train.y).T)
        self.sums = np.add.reduceat(self.targets.take(order, axis=0), firsts)
        self.nearest = Nearest(self.points)

    def predict(self, test: Design) -> Floats:
        return self.averages(self.scaler.matrix(test))

    @staticmethod
    def _padded(x: Floats) -> Floats:
        return x if x.shape[1] else np.zeros((len(x), 1))

    def averages(self, x: Floats, own: Ints | None = None, stretch: Floats | None = None) -> Floats:
        """(candidates, targets, rows). Each row may leave out its `own` training row, and `stretch` each axis."""
        # Held short of overflow: from so far away every point is as near as any other.
        x = self._padded(np.clip(x, -1e100, 1e100))
        averages = np.empty((len(x), len(self.ks), self.sums.shape[1]))
        # Neighbouring queries visit the same part of the tree.
        pending, wanted = np.argsort(x[:, 0]), int(self.ks[-1]) + (1 if own is None else 4)
        while len(pending):
            wanted, unsure = min(wanted, len(self.points)), []
            # A search by tree cannot be interrupted, and trying all points needs enough rows for matrix products.
            seconds = query_seconds(len(self.points), x.shape[1], wanted)
            step = min(2000, int(0.02 / seconds)) if self.nearest.tree is not None else 128
            for block in ranges(0, len(pending), max(min(step, 2_000_000 // (wanted * x.shape[1])), 4)):
                checkpoint()
                rows = pending[block.start : block.stop]
                distances, found, beyond = self.nearest.query(
                    x[rows], wanted, None if stretch is None else stretch[rows]
                )
                mine = np.full(len(rows), -1) if own is None else self.point_of[own[rows]]
                removed = self.targets[np.zeros(len(rows), int) if own is None else own[rows]]
                part, reached = np.zeros((len(rows), *averages.shape[1:])), np.empty(len(rows))
                _average(distances, found, self.sizes, self.sums, mine, removed, self.ks, part, reached)
                averages[rows] = part
                if wanted < len(self.points):
                    unsure.append(rows[~(reached * _TIED < beyond)])
            pending, wanted = np.concatenate([pending[:0], *unsure]), 2 * wanted
        return averages.transpose(1, 2, 0)[self.asked]


@kernel()
def _average(
    distances: Floats,
    found: Ints,
    sizes: Floats,
    sums: Floats,
    mine: Ints,
    removed: Floats,
    ks: Ints,
    out: Floats,
    reached: Floats,
) -> None:
    """Walk outward one ring of equal distances at a time. A ring that straddles k counts in proportion."""
    for row in range(len(out)):
        for target in range(sums.shape[1]):
            position, candidate, inside, total = 0, 0, 0.0, 0.0
            while candidate < len(ks) and position < found.shape[1]:
                radius, ring, ring_total = distances[row, position], 0.0, 0.0
                while position < found.shape[1] and not distances[row, position] > radius * _TIED:
                    point = found[row, position]
                    ring += sizes[point] - (point == mine[row])
                    ring_total += sums[point, target] - (point == mine[row]) * removed[row, target]
                    position += 1
                while candidate < len(ks) and inside + ring >= ks[candidate]:
                    out[row, candidate, target] = (total + ring_total * (ks[candidate] - inside) / ring) / ks[candidate]
                    candidate += 1
                inside, total = inside + ring, total + ring_total
                reached[row] = radius if candidate == len(ks) else np.inf


class _OneOut:
    """Leaving out a row changes only the SDs, so one search of all rows serves, with each row's axes rescaled."""

    def __init__(self, model: Knn, design: Design) -> None:
        self.model, self.design = model, design

    @once
    def search(self) -> _Search:
        return _Search(self.design, self.model.neighbors)

    def predict(self, batch: Batch, context: FitContext) -> tuple[Floats, Mask]:
        if not batch.leaves_one_out or self.design.terms() == 1:
            return declined(batch, self.model.count, self.design.outcome.width)
        search = self.search
        context.remark(UNDETERMINED, search.scaler.undetermined())
        x, rows = search.scaler.training[batch.rows], self.design.rows
        variances = 1 - np.square(x) / (rows - 1)
        trusted = variances.min(axis=1) > 1e-4
        return search.averages(x, batch.rows, np.where(trusted[:, None], 1 / variances, 1)), trusted
