"""Poisson regression, for counts."""

from typing import Literal

import numpy as np

from resample_gui.core.arrays import Floats, Mask
from resample_gui.core.data.batch import Batch
from resample_gui.core.design.basis import Basis
from resample_gui.core.design.design import Design
from resample_gui.core.design.model_matrix import ModelMatrix
from resample_gui.core.design.outcomes import require_counts
from resample_gui.core.linalg.factors import diagonal, inverse_factors
from resample_gui.core.linalg.losses import OfCounts
from resample_gui.core.linalg.poisson_likelihood import PoissonLikelihood
from resample_gui.core.models.base import Shortcut, TermsModel
from resample_gui.core.models.fits import Fit
from resample_gui.core.models.regression.equation import LinearFit, LogLink
from resample_gui.core.models.regression.many_levels import Absorbed, fit_unpenalised, has_many_levels
from resample_gui.core.models.remarks import UNDETERMINED, FitContext, Message

NO_EVENTS = Message(
    "In some training sets, part of the rows has only counts of 0, so Poisson regression has no best fit and predicts "
    "nearly 0 there. Merge rare levels, or use fewer predictors.",
    rank=4,
)


class Poisson(TermsModel):
    """The logarithm of the mean count as a straight line in the predictors."""

    label = "Poisson regression"
    suits = ("number",)
    usual_metric = "poisson_deviance"
    kind: Literal["poisson"] = "poisson"

    def check(self, design: Design, training_rows: int) -> None:
        require_counts(design.response, "Poisson regression", "models")

    def fit(self, train: Design, context: FitContext) -> Fit:
        if has_many_levels(train):
            model_matrix, mean = ModelMatrix(train), train.y.mean() or 1
            beta, separated = fit_unpenalised(Absorbed(model_matrix, train), OfCounts(train.y[None] / mean), context)
            context.remark(NO_EVENTS, [""] if separated else [])
            return LinearFit(model_matrix, beta[None, None], np.log(mean), LogLink())
        fits = _FromAllRows(train)
        context.remark(UNDETERMINED, fits.basis.undetermined())
        context.remark(NO_EVENTS, [""] if fits.whole.separated[0] else [])
        return fits.fit_with(fits.whole.coefficients)

    def shortcut(self, design: Design) -> Shortcut | None:
        return _FromAllRows(design) if design.terms() < design.rows and not has_many_levels(design) else None


class _FromAllRows:
    """Each split starts from the fit to all rows and runs to its own maximum."""

    def __init__(self, design: Design) -> None:
        self.basis = Basis(design)
        self.likelihood = PoissonLikelihood(self.basis.products.matrix[:, :-1], design.y)
        self.whole = self.likelihood.of_all_rows()

    def fit_with(self, beta: Floats) -> LinearFit:
        return LinearFit(self.basis, beta, self.likelihood.origin, LogLink())

    def predict(self, batch: Batch, context: FitContext) -> tuple[Floats, Mask]:
        context.remark(UNDETERMINED, self.basis.undetermined())
        products, solution = self.basis.products, self.likelihood.from_fit(self.whole, batch.training_counts())
        determined = inverse_factors(products.of_training(batch)[:, :-1, :-1], diagonal(products.total)[:-1])[1]
        means = np.exp(products.linear(batch, solution.coefficients) + self.likelihood.origin)
        return means[:, None], determined & solution.sound & ~solution.separated
