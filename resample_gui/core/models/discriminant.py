"""Linear and quadratic discriminant analysis, from each class's cross-products."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from resample_gui.core.arrays import Floats, Ints, Mask
from resample_gui.core.data.batch import Batch
from resample_gui.core.design.basis import Basis
from resample_gui.core.design.design import Design
from resample_gui.core.linalg.cross_products import in_blocks
from resample_gui.core.linalg.factors import diagonal, inverse_factors
from resample_gui.core.linalg.least_squares import can_leave_out
from resample_gui.core.linalg.scaling import softmax
from resample_gui.core.models.base import Model, Shortcut, among_all_classes, seen_classes
from resample_gui.core.models.fits import Fit
from resample_gui.core.models.remarks import POOLED, UNDETERMINED, FitContext
from resample_gui.core.problems import InputError, counted
from resample_gui.core.running.runner import once


class Discriminant(Model):
    suits = ("category",)
    pooled: ClassVar[bool]

    def check(self, design: Design, training_rows: int) -> None:
        if design.terms() - 1 + design.classes > training_rows:
            raise InputError(
                f"{self.label} cannot learn a covariance of {counted(design.terms() - 1, 'column')} from "
                f"{counted(training_rows, 'row')}. Use fewer predictors, or naive Bayes.",
                "predictors",
            )

    def fit(self, train: Design, context: FitContext) -> Fit:
        classes = _Classes(train, self.pooled)
        normals = classes.whole
        context.remark(UNDETERMINED, classes.basis.undetermined())
        context.remark(POOLED, (train.response.levels[level] for level in classes.seen[~normals.sound[0]]))
        return _DiscriminantFit(classes.basis, normals, classes.seen, train.classes)

    def shortcut(self, design: Design) -> Shortcut:
        return _Classes(design, self.pooled)


class Lda(Discriminant):
    """Each class is a normal cloud of the same shape, so boundaries are straight."""

    label = "Linear discriminant analysis"
    pooled = True
    kind: Literal["lda"] = "lda"


class Qda(Discriminant):
    """Each class is a normal cloud of its own shape, so boundaries may curve."""

    label = "Quadratic discriminant analysis"
    pooled = False
    kind: Literal["qda"] = "qda"


class _Normals:
    """A normal distribution for each split and class, from cross-products (splits, classes, width, width).

    A class whose own covariance is singular is not `sound`, and takes the pooled one.
    """

    def __init__(self, grams: Floats, pooled: bool) -> None:
        splits, classes, width = grams.shape[:3]
        sizes = grams[..., 0, 0]
        self.means = grams[..., 0, 1:] / sizes[..., None]
        scatter = grams[..., 1:, 1:] - self.means[..., None] * grams[..., None, 0, 1:]
        rows, scale = sizes.sum(axis=1), diagonal(grams.sum(axis=1))[:, 1:]
        within = scatter.sum(axis=1)
        shared, self.trusted = inverse_factors(within, scale)
        if not self.trusted.all():
            # A predictor that is constant within every class tells them apart; a sliver of spread lets it.
            sliver = 1e-9 * (grams.sum(axis=1)[:, 1:, 1:] + np.eye(width - 1))
            shared = inverse_factors(within + ~self.trusted[:, None, None] * sliver, scale)[0]
        self.factors = (shared * np.sqrt(np.maximum(rows - classes, 1))[:, None, None])[:, None]
        self.freedom = (rows - classes)[:, None].repeat(classes, axis=1) if pooled else sizes - 1
        self.sizes, self.sound = sizes, np.ones((splits, classes), bool)
        if not pooled:
            own, sound = inverse_factors(
                scatter.reshape(splits * classes, width - 1, width - 1), scale.repeat(classes, 0), 1e11
            )
            self.sound = sound.reshape(splits, classes) & (sizes >= width)
            own = own.reshape(scatter.shape) * np.sqrt(sizes - 1)[..., None, None]
            self.factors = np.where(self.sound[..., None, None], own, self.factors)
        self.log_weights = np.log(sizes) + np.log(diagonal(self.factors)).sum(axis=2)

    def posteriors(self, splits: Ints, rows: Floats) -> Floats:
        """(classes, s, m) from rows (s, m, width), by the book's equations 4.24 and 4.28."""
        factors = self.factors[splits]
        centres = np.matvec(factors, self.means[splits])
        if factors.shape[1] == 1:
            # With one covariance the square of the row is the same in every class, and cancels.
            slopes, intercepts = centres @ factors[:, 0], -np.vecdot(centres, centres) / 2
            scores = slopes @ rows[..., 1:].transpose(0, 2, 1) + intercepts[..., None]
        else:
            distances = rows[:, None, :, 1:] @ factors.transpose(0, 1, 3, 2) - centres[:, :, None]
            scores = np.einsum("skmp,skmp->skm", distances, distances) / -2
        return softmax((scores + self.log_weights[splits, :, None]).transpose(1, 0, 2), 0)

    def without_each(self, x: Floats, y: Ints) -> tuple[Floats, Mask]:
        """The first split's posteriors (classes, m) of its own rows x (width − 1, m), each left out in turn.

        A row's absence takes one outer product from its class's scatter, so Sherman and Morrison's formula applies.
        """
        factors, each = self.factors[0], np.arange(len(y))
        distances = factors @ x - np.matvec(factors, self.means[0])[..., None]
        own = distances[y, :, each]
        squares, along = np.einsum("kpm,kpm->km", distances, distances), np.einsum("kpm,mp->km", distances, own)
        freedom, stretch = self.freedom[0, y], self.sizes[0, y] / (self.sizes[0, y] - 1)
        leverage, shrink = stretch * squares[y, each] / freedom, 1 - 1 / freedom
        without = shrink * (squares + stretch * along**2 / (freedom * (1 - leverage)))
        without[y, each] *= stretch**2
        without += np.log(1 - leverage) - len(x) * np.log(shrink)
        without[y, each] += 2 * np.log(stretch)
        if len(factors) > 1:
            without = np.where(y == np.arange(len(factors))[:, None], without, squares)
        return softmax(self.log_weights[0, :, None] - without / 2, 0), can_leave_out(leverage) & (freedom > len(x))


@dataclass(frozen=True, eq=False)
class _DiscriminantFit(Fit):
    basis: Basis
    normals: _Normals
    seen: Ints
    classes: int

    def predict(self, test: Design) -> Floats:
        shares = self.normals.posteriors(np.zeros(1, int), self.basis.matrix(test)[None])
        return among_all_classes(shares[None, :, 0], self.seen, self.classes)


class _Classes:
    def __init__(self, design: Design, pooled: bool) -> None:
        self.basis, self.pooled, self.classes = Basis(design), pooled, design.classes
        self.seen, self.y = seen_classes(design)
        self.members = self.y == np.arange(len(self.seen))[:, None]
        rows = [np.flatnonzero(members) for members in self.members]
        self.totals = self.basis.products.of_tested(Batch.of_tests(design.rows, rows))

    @once
    def whole(self) -> _Normals:
        return _Normals(self.totals[None], self.pooled)

    def predict(self, batch: Batch, context: FitContext) -> tuple[Floats, Mask]:
        context.remark(UNDETERMINED, self.basis.undetermined())
        predictions, trusted = self._leave_one_out(batch.rows) if batch.leaves_one_out else self._subtract(batch)
        return among_all_classes(predictions, self.seen, self.classes), trusted

    def _subtract(self, batch: Batch) -> tuple[Floats, Mask]:
        products = self.basis.products
        by_class = [products.of_training(batch.among(rows), total) for rows, total in zip(self.members, self.totals)]
        normals = _Normals(grams := np.stack(by_class, axis=1), self.pooled)
        # What is left after subtracting a fold is only as exact as the total was.
        exact = (diagonal(grams).sum(axis=1) > 1e-4 * diagonal(products.total)).all(axis=1)
        trusted = exact & normals.trusted & normals.sound.all(axis=1)
        return products.predict(batch, (1, len(self.seen)), normals.posteriors), trusted

    def _leave_one_out(self, rows: Ints) -> tuple[Floats, Mask]:
        predictions, trusted = np.empty((1, len(self.seen), len(rows))), np.empty(len(rows), bool)
        for block, columns in in_blocks(self.basis.products, rows):
            predictions[0, :, block], trusted[block] = self.whole.without_each(columns[1:], self.y[rows[block]])
        return predictions, trusted & self.whole.trusted & self.whole.sound.all()
