"""Logistic regression: unpenalised maximum likelihood, multinomial past two classes."""

from typing import Literal

import numpy as np

from resample_gui.core.algebra import diagonal, whiteners
from resample_gui.core.arrays import Floats, Mask
from resample_gui.core.basis import Basis
from resample_gui.core.batch import Batch
from resample_gui.core.design import Design
from resample_gui.core.models.base import Fitting, Predict, among_all_classes, declined, seen_classes
from resample_gui.core.models.newton import probabilities
from resample_gui.core.models.polynomial import PolynomialModel
from resample_gui.core.models.sparse import likelihood_of
from resample_gui.core.plans import Plan
from resample_gui.core.runner import across_cores


class Logistic(PolynomialModel):
    """The log-odds of each class as a polynomial in the predictors."""

    label = "Logistic regression"
    suits = ("category",)
    stacks_splits = True
    kind: Literal["logistic"] = "logistic"

    def cost(self, design: Design) -> float:
        return 5 * len(self.degree) * (design.classes - 1) * super().cost(design)

    def fit_basis(self, basis: Basis, train: Design, fitting: Fitting) -> Predict:
        fits = _WarmStarts(basis, train, self.degree)
        for degree, solution in zip(self.degree, fits.wholes):
            _remark_separation(fitting, degree, solution.separated)

        def predict(test: Design) -> Floats:
            x = basis.matrix(test).T
            log_odds = [whole.coefficients[0] @ x[: whole.coefficients.shape[2]] for whole in fits.wholes]
            return among_all_classes(probabilities(np.array(log_odds), 1), fits.seen, train.classes)

        return predict

    def share(self, design: Design) -> "_WarmStarts":
        return _WarmStarts(self.basis(design), design, self.degree)

    def split_cost(self, plan: Plan) -> tuple[float, float]:
        if not self.shares_a_basis(design := plan.design):
            return super().split_cost(plan)
        # Separation takes ten times the steps, which is worth a trial fit to foresee when there are many splits.
        separated = len(plan) > 100 and self.width(design) < 50 and self._separates(design.sample(1000))
        if separated and design.classes > 2:
            return 5 * self.refit_cost(plan) / (design.classes - 1), 0
        others, seconds = design.classes - 1, 0.0
        for degree in self.degree:
            size, filled = others * design.terms(degree), others * design.filled(degree)
            steps = 30 if separated or design.rows < 4 * size else 3 if size < 30 else 1.5
            per_row = 3e-9 * others**2 + (1e-8 * filled if 10 * filled < size else 2e-11 * size**2 + 2e-10 * size)
            seconds += steps * (design.rows * per_row + 5e-7 + 2e-11 * size**3)
        return seconds, 3 * design.rows + 40 * (design.classes * self.width(design)) ** 2

    def _separates(self, design: Design) -> bool:
        return design.y.min() < design.y.max() and any(whole.separated[0] for whole in self.share(design).wholes)


def _remark_separation(fitting: Fitting, degree: int, separated: Mask) -> None:
    if separated.any():
        fitting.remark("separated", [f"degree {degree}"])


class _WarmStarts:
    """Each split starts from the fit to all rows and runs to its own maximum, which owes nothing to the start."""

    def __init__(self, basis: Basis, design: Design, degrees: tuple[int, ...]) -> None:
        self.basis, self.degrees, self.classes = basis, degrees, design.classes
        self.seen, y = seen_classes(design)
        matrix = basis.products.matrix
        self.likelihoods = [likelihood_of(matrix[:, :width], y, len(self.seen)) for width in basis.widths(degrees)]
        fits, smaller = {}, None
        for degree, likelihood in sorted(zip(degrees, self.likelihoods), key=lambda pair: pair[0]):
            fits[degree] = smaller = likelihood.of_all_rows(smaller)
        self.wholes = [fits[degree] for degree in degrees]

    def predict(self, batch: Batch, fitting: Fitting) -> tuple[Floats, Mask]:
        if len(self.seen) > 2 and any(whole.separated[0] for whole in self.wholes):
            return declined(batch, len(self.degrees), self.classes)
        fitting.remark("undetermined", self.basis.undetermined())
        products = self.basis.products
        trusted = whiteners(products.of_training(batch), diagonal(products.total))[1]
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
            _remark_separation(fitting, degree, splits & trusted)
        predictions = products.predict(
            batch,
            (len(self.degrees), len(self.seen)),
            lambda splits, rows: probabilities(
                (beta[splits] @ rows.transpose(0, 2, 1)[:, None]).transpose(1, 2, 0, 3), 1
            ),
        )
        return among_all_classes(predictions, self.seen, self.classes), trusted
