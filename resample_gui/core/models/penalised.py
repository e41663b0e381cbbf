"""Ridge and lasso, on predictors standardised by the training rows."""

import warnings
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from resample_gui.core.algebra import CrossProducts, diagonal, gram
from resample_gui.core.arrays import Floats, Mask
from resample_gui.core.basis import Standardiser, typical
from resample_gui.core.batch import Batch
from resample_gui.core.compiled import kernel
from resample_gui.core.declaration import Sweep
from resample_gui.core.design import Design
from resample_gui.core.models.base import Fitting, Model, Predict, Shortcut
from resample_gui.core.models.linear import gram_cost


class Penalised(Model):
    suits = ("number",)
    sweeps = stiffening = ("penalty",)

    penalty: Sweep[Annotated[float, Field(ge=0)]] = Field(
        (0.1,), title="Penalty", description="How hard the coefficients are pulled toward zero."
    )

    def fit(self, train: Design, fitting: Fitting) -> Predict:
        scaler, mean = Standardiser(train), train.y.mean()
        fitting.remark("undetermined", scaler.undetermined())
        x, y = scaler.training, train.y - mean
        slopes = self.from_rows(x, y) if x.shape[1] else np.zeros((len(self.penalty), 0))
        return lambda test: (slopes @ scaler.matrix(test).T + mean)[:, None]

    def shortcut(self, design: Design) -> Shortcut | None:
        return _Moments(self, design) if design.terms() < design.rows else None

    def from_rows(self, x: Floats, y: Floats) -> Floats:
        """Slopes (penalties, width) from standardised predictors and a centred response."""
        raise NotImplementedError

    def from_moments(self, correlations: Floats, covariances: Floats) -> tuple[Floats, Mask]:
        """Slopes (splits, penalties, width) from xᵀx / n and xᵀy / n, and which splits to trust."""
        raise NotImplementedError


def _ladder(lowest: int, highest: int) -> list[float]:
    return [float(f"{digit}e{power}") for power in range(lowest, highest) for digit in (1, 3)] + [10.0**highest]


class Ridge(Penalised):
    """Least squares with every coefficient shrunk: minimises RSS/2n + penalty·‖β‖²/2."""

    label = "Ridge regression"
    kind: Literal["ridge"] = "ridge"

    @classmethod
    def preset(cls, design: Design) -> dict[str, Any]:
        return {"penalty": _ladder(-4, 2)}

    def from_rows(self, x: Floats, y: Floats) -> Floats:
        rows, width = x.shape
        if width <= rows:
            return self.from_moments(gram(x)[None] / rows, (y @ x)[None] / rows)[0][0]
        return self.from_moments((x @ x.T)[None] / rows, y[None] / rows)[0][0] @ x

    def from_moments(self, correlations: Floats, covariances: Floats) -> tuple[Floats, Mask]:
        values, vectors = np.linalg.eigh(correlations)
        along = np.where(values > 1e-12 * values[:, -1:], np.vecmat(covariances, vectors), 0)
        shrunk = along[:, None] / (np.maximum(values, 1e-300)[:, None] + np.array(self.penalty)[:, None])
        return shrunk @ vectors.transpose(0, 2, 1), np.ones(len(values), bool)


class Lasso(Penalised):
    """Least squares with some coefficients shrunk to zero: minimises RSS/2n + penalty·‖β‖₁."""

    label = "Lasso"
    kind: Literal["lasso"] = "lasso"

    @classmethod
    def preset(cls, design: Design) -> dict[str, Any]:
        # The penalty is in the response's units, and one as large as its SD leaves no predictor in.
        highest = int(np.ceil(np.log10(design.y.std() or 1)))
        return {"penalty": _ladder(highest - (4 if design.terms() < design.rows else 3), highest)}

    def cost(self, design: Design) -> float:
        return 3 * len(self.penalty) * super().cost(design)

    def from_rows(self, x: Floats, y: Floats) -> Floats:
        from sklearn.linear_model import lasso_path

        descending, positions = np.unique(-np.array(self.penalty), return_inverse=True)
        with warnings.catch_warnings(action="ignore"):
            path = lasso_path(np.asfortranarray(x), y, alphas=-descending, tol=1e-10, max_iter=20_000)[1]
        return path.T[positions]

    def from_moments(self, correlations: Floats, covariances: Floats) -> tuple[Floats, Mask]:
        descending, positions = np.unique(-np.array(self.penalty), return_inverse=True)
        path, converged = (
            np.zeros((len(covariances), len(descending), covariances.shape[1])),
            np.ones(len(covariances), bool),
        )
        _descend(np.ascontiguousarray(correlations), covariances.copy(), -descending, path, converged)
        return path[:, positions], converged


@kernel()
def _descend(correlations: Floats, residuals: Floats, penalties: Floats, path: Floats, converged: Mask) -> None:
    """Coordinate descent, each penalty starting from the last. `residuals` holds xᵀ(y − xβ) / n as it goes."""
    width = residuals.shape[1]
    for s in range(len(path)):
        left, size = residuals[s], 0.0
        for j in range(width):
            size += left[j] * left[j]
        for step in range(len(penalties)):
            beta, penalty, moved, sweeps = path[s, step], penalties[step], np.inf, 0
            for j in range(width if step else 0):
                beta[j] = path[s, step - 1, j]
            while moved > 1e-22 * size and sweeps < 20_000:
                moved, sweeps = 0.0, sweeps + 1
                for j in range(width):
                    free = beta[j] + left[j]
                    change = (free - penalty if free > penalty else free + penalty if free < -penalty else 0.0) - beta[
                        j
                    ]
                    if change != 0:
                        beta[j] += change
                        moved += change * change
                        for k in range(width):
                            left[k] -= change * correlations[s, j, k]
            converged[s] &= sweeps < 20_000


class _Moments:
    """Each split's means, SDs and correlations all come from its cross-products."""

    def __init__(self, model: Penalised, design: Design) -> None:
        self.model = model
        scaler = Standardiser(design)
        self.undetermined = scaler.undetermined()
        self.offset = float(typical(design.y))
        varying = scaler.training if scaler.gain.all() else scaler.training[:, scaler.gain > 0]
        self.products = CrossProducts(np.column_stack([np.ones(design.rows), varying, design.y - self.offset]))

    def cost(self, tested: float, one_out: bool, counted: bool) -> tuple[float, float]:
        return gram_cost(self.products.matrix, tested, counted, 20)

    def predict(self, batch: Batch, fitting: Fitting) -> tuple[Floats, Mask]:
        fitting.remark("undetermined", self.undetermined)
        grams = self.products.of_training(batch)
        moments = grams / grams[:, :1, :1]
        means = moments[:, 0, 1:]
        covariances = moments[:, 1:, 1:] - means[:, :, None] * means[:, None]
        variances = diagonal(covariances)[:, :-1]
        varied = np.asarray((variances > 1e-6).all(axis=1))
        gain = 1 / np.sqrt(np.where(varied[:, None], variances, np.inf))
        slopes, trusted = np.zeros((len(batch), len(self.model.penalty), 0)), varied
        if gain.size:
            correlations = covariances[:, :-1, :-1] * gain[:, :, None] * gain[:, None]
            slopes, trusted = self.model.from_moments(correlations, covariances[:, -1, :-1] * gain)
        slopes *= gain[:, None]
        intercepts = self.offset + means[:, -1:] - np.matvec(slopes, means[:, :-1])
        beta = np.concatenate([intercepts[..., None], slopes], axis=2).transpose(0, 2, 1)
        shape = (len(self.model.penalty), 1)
        predictions = self.products.predict(
            batch, shape, lambda splits, rows: (rows[..., :-1] @ beta[splits]).transpose(2, 0, 1)
        )
        return predictions, trusted & varied
