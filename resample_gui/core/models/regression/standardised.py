"""What the models share that are linear in predictors standardised by the training rows."""

import numpy as np

from resample_gui.core.arrays import Floats, Mask
from resample_gui.core.data.batch import Batch
from resample_gui.core.design.basis import Standardiser
from resample_gui.core.design.design import Design
from resample_gui.core.design.model_matrix import ModelMatrix
from resample_gui.core.linalg.cross_products import gram
from resample_gui.core.linalg.factors import diagonal
from resample_gui.core.models.base import Model, Shortcut
from resample_gui.core.models.fits import Fit
from resample_gui.core.models.regression.equation import LinearFit
from resample_gui.core.models.remarks import UNDETERMINED, FitContext


class OnStandardised(Model):
    """For a number, its slopes follow from the correlations alone."""

    has_equation = True

    def fit(self, train: Design, context: FitContext) -> Fit:
        scaler, mean = Standardiser(train), train.y.mean()
        context.remark(UNDETERMINED, scaler.undetermined())
        x, y = scaler.training, train.y - mean
        rows, width = x.shape
        if not width:
            slopes = np.zeros((self.count, 0))
        elif width <= rows:
            slopes = self.from_moments(gram(x)[None] / rows, (y @ x)[None] / rows)[0]
        else:
            slopes = self.from_rows(x, y)
        return LinearFit(scaler, slopes[:, None], mean)

    def shortcut(self, design: Design) -> Shortcut | None:
        return FromMoments(self, design) if design.terms() < design.rows else None

    def from_rows(self, x: Floats, y: Floats) -> Floats:
        """Slopes (candidates, width) from more standardised predictors than rows, and a centred response.

        Unless a model says otherwise, turning the predictors changes nothing, so it can be fitted to their components.
        """
        scores, directions = principal_components(x)
        return self.from_moments(gram(scores)[None] / len(x), (y @ scores)[None] / len(x))[0] @ directions

    def from_moments(self, correlations: Floats, covariances: Floats) -> Floats:
        """Slopes (splits, candidates, width) from xᵀx / n and xᵀy / n."""
        raise NotImplementedError


def principal_components(x: Floats) -> tuple[Floats, Floats]:
    """Scores (rows, components) and unit directions (components, width) that span a wide matrix's rows."""
    values, vectors = np.linalg.eigh(x @ x.T)
    kept = values > 1e-12 * values[-1]
    kept[-1] = True
    sizes = np.sqrt(np.maximum(values[kept], 1e-300))
    return vectors[:, kept] * sizes, (vectors[:, kept] / sizes).T @ x


class SplitMoments:
    """Each split's means, SDs and correlations, from its cross-products. A constant column has a `gain` of 0."""

    def __init__(self, grams: Floats, scale: Floats) -> None:
        moments, squares = grams / grams[:, :1, :1], scale[..., 1:-1] / grams[:, :1, 0]
        self.means = moments[:, 0, 1:]
        covariances = moments[:, 1:, 1:] - self.means[:, :, None] * self.means[:, None]
        variances = diagonal(covariances)[:, :-1]
        varied = variances > 1e-6 * squares
        self.gain = np.where(varied, 1 / np.sqrt(variances), 0)
        self.empty, self.trusted = squares == 0, np.asarray((varied | (squares == 0)).all(axis=1))
        self.correlations = covariances[:, :-1, :-1] * self.gain[:, :, None] * self.gain[:, None]
        self.covariances = covariances[:, -1, :-1] * self.gain


class FromMoments:
    """Each split's correlations are those of all rows, less its own."""

    def __init__(self, model: OnStandardised, design: Design) -> None:
        self.model, self.offset = model, design.outcome.origin(design.y)
        self.model_matrix = ModelMatrix(design, every_level=True)
        self.products = self.model_matrix.products(design, self.offset)

    def standardised(self, grams: Floats, scale: Floats, context: FitContext) -> SplitMoments:
        splits = SplitMoments(grams, scale)
        context.remark(
            UNDETERMINED, (self.model_matrix.owners[1 + at] for at in np.flatnonzero(splits.empty.any(axis=0)))
        )
        return splits

    def _coefficients(self, batch: Batch, context: FitContext) -> tuple[Floats, Mask]:
        splits = self.standardised(*self.products.training(batch), context)
        slopes = np.zeros((len(batch), self.model.count, 0))
        if splits.gain.size:
            slopes = self.model.from_moments(splits.correlations, splits.covariances) * splits.gain[:, None]
        intercepts = self.offset + splits.means[:, -1:] - np.matvec(slopes, splits.means[:, :-1])
        return np.concatenate([intercepts[..., None], slopes], axis=2), splits.trusted

    def predict(self, batch: Batch, context: FitContext) -> tuple[Floats, Mask]:
        coefficients, trusted = self._coefficients(batch, context)
        return self.products.linear(batch, coefficients)[:, None], trusted

    def fits(self, batch: Batch, context: FitContext) -> tuple[list[Fit], Mask]:
        coefficients, trusted = self._coefficients(batch, context)
        return [LinearFit(self.model_matrix, each[:, None]) for each in coefficients], trusted
