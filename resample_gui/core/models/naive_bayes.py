"""Naive Bayes: a normal curve for each numeric predictor and class, and shares for each categorical one."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from resample_gui.core.arrays import Floats, Ints, Mask
from resample_gui.core.data.batch import Batch
from resample_gui.core.design.design import Design
from resample_gui.core.linalg.blocks import row_blocks, summed
from resample_gui.core.linalg.scaling import softmax, typical
from resample_gui.core.models.base import Model, Shortcut, among_all_classes, seen_classes
from resample_gui.core.models.fits import Fit
from resample_gui.core.models.remarks import POOLED, UNDETERMINED, FitContext
from resample_gui.core.running.stopping import checkpoint


class NaiveBayes(Model):
    """Within each class, every predictor is treated as independent of the others."""

    label = "Naive Bayes"
    suits = ("category",)
    kind: Literal["naive_bayes"] = "naive_bayes"

    def fit(self, train: Design, context: FitContext) -> Fit:
        sums = _ClassSums(train)
        densities = _Densities(sums.moments, sums.tables)
        context.remark(UNDETERMINED, (name for name, flat in zip(train.names, densities.constant[0]) if flat))
        context.remark(POOLED, (train.response.levels[level] for level in sums.seen[~densities.sound[0]]))
        return _NaiveBayesFit(densities, sums.centre, sums.seen, train.classes)

    def shortcut(self, design: Design) -> Shortcut:
        return _ClassSums(design)


class _Densities:
    """From moments (splits, classes, 1 + 2 × predictors) and a table (splits, classes, levels) for each factor."""

    def __init__(self, moments: Floats, tables: list[Floats]) -> None:
        sizes, (sums, squares) = moments[..., :1], np.split(moments[..., 1:], 2, axis=2)
        self.means = sums / sizes
        scatter, scale = squares - sums * self.means, squares.sum(axis=1, keepdims=True)
        rows = sizes.sum(axis=1, keepdims=True)
        constant = scale - sums.sum(axis=1, keepdims=True) ** 2 / rows <= 1e-12 * scale
        spread = (scatter > 1e-12 * squares) & (sizes > 1)
        pooled = np.maximum(scatter.sum(axis=1, keepdims=True), 1e-9 * scale) / np.maximum(rows - sizes.shape[1], 1)
        variances = np.where(constant, 1, np.where(spread, scatter / (sizes - 1), pooled))
        self.precisions = ~constant / variances
        self.constant, self.sound, self.scatter = constant[:, 0], (spread | constant).all(axis=2), scatter
        self.log_weights = np.log(sizes[..., 0]) - np.log(variances).sum(axis=2) / 2
        # One more row in each level (Laplace's rule) keeps an empty cell from ruling a class out.
        self.log_shares = []
        for table in tables:
            seen = table.any(axis=1, keepdims=True)
            self.log_shares.append(seen * np.log((table + 1) / (sizes + seen.sum(axis=2, keepdims=True))))

    def posteriors(self, splits: Ints, numbers: Floats, codes: list[Ints]) -> Floats:
        """(classes, s, m) from numbers (s, m, predictors) and each factor's codes (s, m)."""
        scores = np.empty((self.means.shape[1], *numbers.shape[:2]))
        for level, score in enumerate(scores):
            distances = np.square(numbers - self.means[splits, level, None])
            score[:] = self.log_weights[splits, level, None] - np.matvec(distances, self.precisions[splits, level]) / 2
            for shares, values in zip(self.log_shares, codes):
                score += shares[splits[:, None], level, values]
        return softmax(scores, 0)


@dataclass(frozen=True, eq=False)
class _NaiveBayesFit(Fit):
    densities: _Densities
    centre: Floats
    seen: Ints
    classes: int

    def predict(self, test: Design) -> Floats:
        codes = [factor.values[None] for factor in test.factors]
        shares = self.densities.posteriors(np.zeros(1, int), (test.matrix.T - self.centre)[None], codes)
        return among_all_classes(shares[None, :, 0], self.seen, self.classes)


class _ClassSums:
    def __init__(self, design: Design) -> None:
        self.design = design
        self.seen, self.y = seen_classes(design)
        self.centre = typical(design.sample(500).matrix)
        self.x = np.empty((design.rows, len(design.names)))
        for block in row_blocks(*self.x.shape):
            checkpoint()
            np.subtract(design.take(block).matrix.T, self.centre, out=self.x[block])
        self.moments, self.tables = self._of_rows(np.arange(design.rows))

    def _of_rows(self, rows: Ints) -> tuple[Floats, list[Floats]]:
        """The moments and tables of one split that trains on these rows."""
        blocks = row_blocks(len(rows), self.x.shape[1] + len(self.seen))
        moments = summed(lambda block: self._moments(rows[None, block]), blocks, len(rows) * self.x.shape[1])
        return moments, list(self._tables(np.zeros_like(rows), rows, 1))

    def _moments(self, rows: Ints) -> Floats:
        members = (self.y[rows][:, None] == np.arange(len(self.seen))[:, None]).astype(float)
        x = self.x.take(rows, axis=0)
        return np.concatenate([members.sum(axis=2, keepdims=True), members @ x, members @ np.square(x)], axis=2)

    def _tables(self, owners: Ints, rows: Ints, splits: int) -> Iterator[Floats]:
        for factor in self.design.factors:
            shape = (splits, len(self.seen), len(factor.levels))
            cells = np.ravel_multi_index((owners, self.y[rows], factor.values[rows]), shape)
            yield np.bincount(cells, minlength=np.prod(shape)).reshape(shape).astype(float)

    def _training(self, batch: Batch, pieces: list[tuple[Ints, Ints]]) -> _Densities:
        if batch.counts is not None:
            moments, tables = zip(*(self._of_rows(batch.training(split)) for split in range(len(batch))))
            return _Densities(np.concatenate(moments), [np.concatenate(each) for each in zip(*tables)])
        left = self.moments.repeat(len(batch), axis=0)
        for splits, positions in pieces:
            checkpoint()
            left[splits] -= self._moments(batch.rows[positions])
        tested = self._tables(batch.owners, batch.rows, len(batch))
        return _Densities(left, [total - part for total, part in zip(self.tables, tested)])

    def predict(self, batch: Batch, context: FitContext) -> tuple[Floats, Mask]:
        predictions, pieces = np.empty((1, len(self.seen), len(batch.rows))), batch.pieces(self.x.shape[1] + 1)
        densities = self._training(batch, pieces)
        for splits, positions in pieces:
            checkpoint()
            rows = batch.rows[positions]
            codes = [factor.values[rows] for factor in self.design.factors]
            predictions[0][:, positions] = densities.posteriors(splits, self.x.take(rows, axis=0), codes)
        # What is left after subtracting a fold is only as exact as the total was.
        exact = (densities.scatter > 1e-7 * self.moments[..., 1 + self.x.shape[1] :]).all(axis=(1, 2))
        return among_all_classes(predictions, self.seen, self.design.classes), exact & densities.sound.all(axis=1)
