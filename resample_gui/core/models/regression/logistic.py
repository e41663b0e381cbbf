"""Logistic regression: unpenalised maximum likelihood, multinomial past two classes."""

from typing import Literal

import numpy as np

from resample_gui.core.arrays import Floats, Mask
from resample_gui.core.data.batch import Batch
from resample_gui.core.design.basis import Basis
from resample_gui.core.design.design import Design
from resample_gui.core.design.model_matrix import ModelMatrix
from resample_gui.core.linalg.factors import diagonal, inverse_factors
from resample_gui.core.linalg.logistic_likelihood import Likelihood, probabilities
from resample_gui.core.linalg.logistic_one_out import OneOutSeries, has_one_out_series
from resample_gui.core.linalg.losses import Binomial
from resample_gui.core.models.base import among_all_classes, declined, seen_classes
from resample_gui.core.models.fits import Fit
from resample_gui.core.models.regression.equation import LinearFit, LogOdds
from resample_gui.core.models.regression.many_levels import Absorbed, fit_unpenalised, has_many_levels
from resample_gui.core.models.regression.polynomial import PolynomialModel
from resample_gui.core.models.remarks import SEPARATED, UNDETERMINED, FitContext
from resample_gui.core.running.runner import across_cores, batch_size, once, ranges


class Logistic(PolynomialModel):
    """The log-odds of each class as a polynomial in the predictors."""

    label = "Logistic regression"
    suits = ("category",)
    kind: Literal["logistic"] = "logistic"

    def fit_basis(self, basis: Basis, train: Design, context: FitContext) -> Fit:
        fits = _WarmStarts(basis, train, self.degree)
        for degree, solution in zip(self.degree, fits.wholes):
            _remark_separation(context, degree, solution.separated)
        beta = np.zeros((len(self.degree), len(fits.seen) - 1, basis.width))
        for own, whole in zip(beta, fits.wholes):
            own[:, : whole.coefficients.shape[2]] = whole.coefficients[0]
        return LinearFit(basis, beta, link=LogOdds(fits.seen, train.classes))

    def fit_many_levels(self, model_matrix: ModelMatrix, widths: list[int], train: Design, context: FitContext) -> Fit:
        loss = Binomial(train.y[None].astype(float))
        fits = [fit_unpenalised(Absorbed(model_matrix, train, width), loss, context) for width in widths]
        for degree, (_, separated) in zip(self.degree, fits):
            _remark_separation(context, degree, np.array(separated))
        return LinearFit(model_matrix, np.array([beta for beta, _ in fits])[:, None], link=LogOdds(np.arange(2), 2))

    def share(self, design: Design) -> "_WarmStarts | None":
        return None if has_many_levels(design) else _WarmStarts(self.basis(design), design, self.degree)


def _remark_separation(context: FitContext, degree: int, separated: Mask) -> None:
    if separated.any():
        context.remark(SEPARATED, [f"degree {degree}"])


class _WarmStarts:
    """Each split starts from the fit to all rows and runs to its own maximum, which owes nothing to the start."""

    def __init__(self, basis: Basis, design: Design, degrees: tuple[int, ...]) -> None:
        self.basis, self.degrees, self.classes = basis, degrees, design.classes
        self.seen, y = seen_classes(design)
        matrix = basis.products.matrix
        self.likelihoods = [Likelihood(matrix[:, :width], y, len(self.seen)) for width in basis.widths(degrees)]
        fits, smaller = {}, None
        for degree, likelihood in sorted(zip(degrees, self.likelihoods), key=lambda pair: pair[0]):
            fits[degree] = smaller = likelihood.of_all_rows(smaller)
        self.wholes = [fits[degree] for degree in degrees]

    def predict(self, batch: Batch, context: FitContext) -> tuple[Floats, Mask]:
        if len(self.seen) > 2 and any(whole.separated[0] for whole in self.wholes):
            return declined(batch, len(self.degrees), self.classes)
        context.remark(UNDETERMINED, self.basis.undetermined())
        if not batch.leaves_one_out or not self.series:
            return self._refitted(batch, context)
        x, fits = self.basis.products.matrix[batch.rows], [each.without(batch.rows) for each in self.series]
        log_odds = np.array([np.vecdot(x[:, : beta.shape[1]], beta) for beta, _ in fits])
        predictions = among_all_classes(probabilities(log_odds[:, None], 1), self.seen, self.classes)
        trusted = np.logical_and.reduce([own for _, own in fits])
        doubtful = np.flatnonzero(~trusted)
        for some in ranges(0, len(doubtful), batch_size(1e-9, 16 * batch.size)):
            own = doubtful[some]
            predictions[..., own], trusted[own] = self._refitted(
                Batch(batch.size, batch.rows[own], np.arange(len(own) + 1)), context
            )
        return predictions, trusted

    @once
    def series(self) -> list[OneOutSeries]:
        fits = list(zip(self.likelihoods, self.wholes))
        return [OneOutSeries(*fit) for fit in fits] if all(has_one_out_series(*fit) for fit in fits) else []

    def _refitted(self, batch: Batch, context: FitContext) -> tuple[Floats, Mask]:
        products = self.basis.products
        trusted = inverse_factors(products.of_training(batch), diagonal(products.total))[1]
        counts, separated = batch.training_counts(), []
        beta = np.zeros((len(batch), len(self.degrees), len(self.seen) - 1, self.basis.width))
        # A fit passes over the counts about twenty times.
        fits = across_cores(
            lambda fit: fit[0].from_fit(fit[1], counts), zip(self.likelihoods, self.wholes), 20 * counts.size
        )
        for candidate, solution in enumerate(fits):
            beta[:, candidate, :, : solution.coefficients.shape[2]] = solution.coefficients
            # Where a separated fit ends can depend on the rounding in its basis: past two classes, some of them are
            # pushed apart until their information is all rounding, while the others are still on their way.
            trusted &= solution.sound & ~(solution.separated & (len(self.seen) > 2))
            separated.append(solution.separated)
        for degree, splits in zip(self.degrees, separated):
            _remark_separation(context, degree, splits & trusted)
        predictions = products.predict(
            batch,
            (len(self.degrees), len(self.seen)),
            lambda splits, rows: probabilities(
                (beta[splits] @ rows.transpose(0, 2, 1)[:, None]).transpose(1, 2, 0, 3), 1
            ),
        )
        return among_all_classes(predictions, self.seen, self.classes), trusted
