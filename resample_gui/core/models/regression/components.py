"""Least squares on a few directions among the predictors: principal components, or partial least squares."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from resample_gui.core.arrays import Floats
from resample_gui.core.design.design import Design
from resample_gui.core.models.regression.standardised import OnStandardised
from resample_gui.core.problems import InputError, counted
from resample_gui.core.running.stopping import checkpoint
from resample_gui.core.spec.declaration import Sweep


class OnComponents(OnStandardised):
    suits = ("number",)
    sweeps = ("components",)

    components: Sweep[Annotated[int, Field(ge=1, le=1_000)]] = Field(
        (2,), title="Components", description="How many directions among the predictors are used."
    )

    @classmethod
    def preset(cls, design: Design) -> dict[str, Any]:
        return {"components": list(range(1, max(min(design.terms() - 1, design.rows // 3, 20), 1) + 1))}

    def check(self, design: Design, training_rows: int) -> None:
        if (asked := max(self.components)) > (most := max(min(design.terms(), training_rows) - 1, 1)):
            held = (
                f"a fit has only {counted(training_rows, 'row')}"
                if training_rows < design.terms()
                else f"the predictors make only {counted(most, 'column')}"
            )
            raise InputError(
                f"{asked:,} components cannot be found, since {held}. Use {most:,} or fewer.", "components"
            )

    def from_moments(self, correlations: Floats, covariances: Floats) -> Floats:
        most = min(max(self.components), covariances.shape[1])
        directions = self.directions(correlations, covariances, most)
        # Their scores are uncorrelated, so each adds its own simple regression.
        variances = np.vecdot(directions @ correlations, directions)
        slopes = np.where(variances > 1e-12, np.matvec(directions, covariances) / variances, 0)
        return np.cumsum(slopes[..., None] * directions, axis=1)[:, np.minimum(self.components, most) - 1]

    def directions(self, correlations: Floats, covariances: Floats, count: int) -> Floats:
        """(splits, count, width), each of length 1 or 0."""
        raise NotImplementedError


class Pcr(OnComponents):
    """Least squares on the directions in which the predictors vary most."""

    label = "Principal components regression"
    kind: Literal["pcr"] = "pcr"

    def directions(self, correlations: Floats, covariances: Floats, count: int) -> Floats:
        checkpoint()
        return np.linalg.eigh(correlations)[1].transpose(0, 2, 1)[:, ::-1][:, :count]


class Pls(OnComponents):
    """Least squares on the directions that go most strongly with the response."""

    label = "Partial least squares"
    kind: Literal["pls"] = "pls"

    def directions(self, correlations: Floats, covariances: Floats, count: int) -> Floats:
        """Each is the predictors' covariance with what is left of the response (Dayal and MacGregor, 1997)."""
        directions, loadings = np.zeros((2, len(covariances), count, covariances.shape[1]))
        left, rounding = covariances.copy(), 1e-10 * np.linalg.norm(covariances, axis=1, keepdims=True)
        for at in range(count):
            checkpoint()
            direction = left - np.vecmat(np.matvec(loadings, left), directions)
            direction -= np.vecmat(np.matvec(loadings, direction), directions)
            size = np.linalg.norm(direction, axis=1, keepdims=True)
            directions[:, at] = direction = np.where(size > rounding, direction / size, 0)
            along = np.matvec(correlations, direction)
            variance = np.vecdot(along, direction)[:, None]
            loadings[:, at] = np.where(variance > 1e-12, along / variance, 0)
            left -= loadings[:, at] * np.vecdot(direction, left)[:, None]
        return directions
