"""What ridge, the lasso and the elastic net share. They differ in how much of the penalty is on ‖β‖₁."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field

from resample_gui.core.arrays import Array, Floats, Mask
from resample_gui.core.data.batch import Batch
from resample_gui.core.design.basis import Standardiser
from resample_gui.core.design.design import Design
from resample_gui.core.design.outcomes import Classes
from resample_gui.core.linalg.active_set import elastic_net_paths
from resample_gui.core.linalg.losses import Binomial, Multinomial, Squares
from resample_gui.core.linalg.penalised_paths import penalised_paths
from resample_gui.core.linalg.scaling import typical
from resample_gui.core.models.base import Shortcut, TermsModel, seen_classes
from resample_gui.core.models.fits import Fit
from resample_gui.core.models.regression.equation import IdentityLink, LinearFit, LogOdds
from resample_gui.core.models.regression.many_levels import fit_penalised, has_many_levels
from resample_gui.core.models.regression.standardised import FromMoments, OnStandardised, principal_components
from resample_gui.core.models.remarks import UNDETERMINED, FitContext
from resample_gui.core.spec.declaration import Sweep


class Penalised(OnStandardised, TermsModel):
    sweeps = stiffening = ("penalty",)

    penalty: Sweep[Annotated[float, Field(ge=0)]] = Field(
        (0.1,), title="Penalty", description="How hard the coefficients are pulled toward zero."
    )

    @property
    def lasso_share(self) -> float:
        raise NotImplementedError

    @classmethod
    def preset(cls, design: Design) -> dict[str, Any]:
        # The penalty is in the response's units, and one as large as its SD leaves no predictor in.
        spread = 0.5 if design.classes else np.clip(design.y.std() or 1, 1e-150, 1e150)
        highest = int(np.ceil(np.log10(spread)))
        return {"penalty": ladder(highest - (4 if design.terms() < design.rows else 3), highest)}

    def fit(self, train: Design, context: FitContext) -> Fit:
        if has_many_levels(train):
            return fit_penalised(train, self.penalty, self.lasso_share, context)
        if not train.classes:
            return super().fit(train, context)
        scaler, (seen, y) = Standardiser(train), seen_classes(train)
        context.remark(UNDETERMINED, scaler.undetermined())
        x, directions = scaler.training, None
        if self.lasso_share == 0 and x.shape[1] > len(x):
            x, directions = principal_components(x)
        beta = _Paths(self, x, y, len(seen)).of_all_rows()
        slopes = beta[..., 1:] if directions is None else beta[..., 1:] @ directions
        return LinearFit(scaler, slopes, beta[..., 0], LogOdds(seen, train.classes))

    def shortcut(self, design: Design) -> Shortcut | None:
        if any(shape.is_curve for shape in design.shapes):
            # A penalty depends on a curve's basis, and that is learnt from the training rows.
            return None
        if has_many_levels(design):
            return None
        if not design.classes and design.terms() < design.rows:
            return self.of_moments(design)
        dense_and_wide = self.lasso_share == 0 and design.terms() >= design.rows
        return None if dense_and_wide or min(self.penalty) == 0 else _SideBySide(self, design)

    def of_moments(self, design: Design) -> Shortcut:
        return FromMoments(self, design)

    def from_rows(self, x: Floats, y: Floats) -> Floats:
        return _Paths(self, x, y, 0).of_all_rows()[:, 0, 1:] if self.lasso_share else super().from_rows(x, y)

    def from_moments(self, correlations: Floats, covariances: Floats) -> Floats:
        return elastic_net_paths(correlations, covariances, self.penalty, self.lasso_share)


def ladder(lowest: int, highest: int) -> list[float]:
    """1 and 3 times each power of ten."""
    return [float(f"{digit}e{power}") for power in range(lowest, highest) for digit in (1, 3)] + [10.0**highest]


class _Paths:
    """From standardised predictors (rows, width), and a response that is one of `classes` or else a number."""

    def __init__(self, model: Penalised, x: Floats, y: Array, classes: int) -> None:
        self.columns = np.ones((x.shape[1] + 1, len(x)))
        self.columns[1:] = x.T
        self.classes, self.centre, self.unit = classes, 0.0, 1.0
        if classes:
            targets = Classes(classes).targets(y)
            self.loss: Squares = Binomial(targets[1:]) if classes == 2 else Multinomial(targets)
        else:
            self.centre = float(typical(y))
            self.unit = float(typical(np.abs(y - self.centre))) or float(np.ptp(y)) or 1.0
            self.loss = Squares((y[None] - self.centre) / self.unit)
        # In those units of the response, only the penalty on ‖β‖₁ changes.
        lasso, ridge = model.lasso_share / self.unit, 1 - model.lasso_share
        self.penalties, self.mix = [each * (lasso + ridge) for each in model.penalty], lasso / (lasso + ridge)

    def of_all_rows(self) -> Floats:
        width, rows = self.columns.shape
        return self.of(np.full((1, rows), 1 / rows), np.ones((1, width - 1)))[0]

    def of(self, weights: Floats, spreads: Floats) -> Floats:
        """(splits, penalties, equations, 1 + width). Classes have their log-odds against the first."""
        beta = penalised_paths(self.columns, self.loss, weights, spreads, self.penalties, self.mix) * self.unit
        beta[..., 0] += self.centre
        return beta[:, :, 1:] - beta[:, :, :1] if self.classes > 2 else beta


class _SideBySide:
    """The splits share the columns of all rows. Their own SDs enter through their penalties, so nothing leaks."""

    def __init__(self, model: Penalised, design: Design) -> None:
        self.model, self.width, scaler = model, design.outcome.width, Standardiser(design)
        self.undetermined, self.empty = scaler.undetermined(), scaler.gain == 0
        seen, y = seen_classes(design) if design.classes else (np.zeros(0, int), design.y)
        self.link = LogOdds(seen, design.classes) if design.classes else IdentityLink()
        self.paths, self.squares = _Paths(model, scaler.training, y, len(seen)), np.square(scaler.training)

    def predict(self, batch: Batch, context: FitContext) -> tuple[Floats, Mask]:
        context.remark(UNDETERMINED, self.undetermined)
        columns, counts = self.paths.columns, batch.training_counts()
        weights = counts / counts.sum(axis=1, keepdims=True)
        variances = np.where(self.empty, 1, weights @ self.squares - np.square(weights @ columns[1:].T))
        trusted = variances.min(axis=1, initial=1) > 1e-3
        predictions = np.empty((self.model.count, self.width, len(batch.rows)))
        if trusted.any():
            for split, beta in zip(
                np.flatnonzero(trusted).tolist(), self.paths.of(weights[trusted], np.sqrt(variances[trusted]))
            ):
                used = np.flatnonzero(beta.any(axis=(0, 1)))
                sums = beta[..., used] @ columns[np.ix_(used, batch.rows[batch.span(split)])]
                predictions[..., batch.span(split)] = self.link.mean(sums)
        return predictions, trusted
