"""Forward stepwise selection, the book's algorithm 6.2. A category joins with all its levels."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from resample_gui.core.arrays import Floats, Ints
from resample_gui.core.design.design import Design
from resample_gui.core.design.model_matrix import ModelMatrix
from resample_gui.core.linalg.logistic_likelihood import Likelihood, Solution
from resample_gui.core.models.base import Model, seen_classes
from resample_gui.core.models.fits import AfterStep, Fit, SideBySide
from resample_gui.core.models.regression.linear import Linear
from resample_gui.core.models.regression.logistic import Logistic
from resample_gui.core.models.remarks import FitContext
from resample_gui.core.problems import InputError, counted
from resample_gui.core.running.stopping import checkpoint
from resample_gui.core.spec.declaration import Sweep
from resample_gui.core.steps.screen import Kept, require_predictors

# Gains this close are equal but for rounding, and the earlier predictor then joins.
_TIED = 1e-10


class ForwardSelection(Model):
    """Add the predictor that improves the training fit most, one at a time."""

    label = "Forward selection"
    has_equation = True
    sweeps = ("size",)
    kind: Literal["forward"] = "forward"
    size: Sweep[Annotated[int, Field(ge=1, le=1_000)]] = Field(
        (1,), title="Size", description="How many predictors are selected."
    )

    @classmethod
    def preset(cls, design: Design) -> dict[str, Any]:
        most = min(len(design.predictors), design.rows // 5, 10 if design.classes else 20)
        return {"size": list(range(1, max(most, 1) + 1))}

    def check(self, design: Design, training_rows: int) -> None:
        require_predictors(design, max(self.size), "size")
        if max(self.size) >= max(training_rows, 2):
            raise InputError(
                f"{max(self.size):,} predictors cannot be selected when a fit has only "
                f"{counted(training_rows, 'row')}. Use {max(training_rows - 1, 1):,} or fewer.",
                "size",
            )

    def fit(self, train: Design, context: FitContext) -> Fit:
        order = _order(train, max(self.size))
        plain, screens = Logistic() if train.classes else Linear(), [Kept(order[:size]) for size in self.size]
        fits = [AfterStep(kept, plain.fit(kept.apply(train), context)) for kept in screens]
        return Selected(fits, [train.predictors[position] for position in order])


@dataclass(frozen=True, eq=False)
class Selected(SideBySide):
    """`order` has the predictors as they joined."""

    order: list[str]


def _order(train: Design, size: int) -> Ints:
    search = (_ByDeviance if train.classes else _Search)(train)
    order: list[int] = []
    for _ in range(min(size, len(train.predictors))):
        checkpoint()
        gains = search.gains(order)
        gains[order] = -np.inf
        order.append(int(np.argmax(gains >= gains.max() - _TIED * abs(gains.max()))))
        search.admit(order[-1])
    return np.array(order)


class _Search:
    """`left` (columns, rows) is what the intercept and the predictors that are in leave of each column."""

    def __init__(self, train: Design) -> None:
        model_matrix, self.numbers = ModelMatrix(train), len(train.names)
        position = {name: at for at, name in enumerate(train.predictors)}
        self.owners = np.array([position[owner] for owner in model_matrix.owners[1:]], int)
        self.left, self.count = model_matrix.columns(train)[1:], len(train.predictors)
        self.left -= self.left.mean(axis=1, keepdims=True)
        self.rounding = 1e-14 * np.vecdot(self.left, self.left)
        self.y = train.y - train.y.mean()

    def directions(self, predictor: int) -> Floats:
        """Orthonormal rows that span what is left of its columns."""
        own = self.owners == predictor
        values, vectors = np.linalg.eigh(self.left[own] @ self.left[own].T)
        kept = values > self.rounding[own].sum()
        return (vectors[:, kept] / np.sqrt(values[kept])).T @ self.left[own]

    def gains(self, inside: list[int]) -> Floats:
        """By how much each predictor would lower the RSS."""
        squares = np.vecdot(self.left, self.left)
        each = np.where(squares > self.rounding, np.square(self.left @ self.y) / squares, 0)
        gains = np.bincount(self.owners, each, self.count).astype(float)
        for category in set(range(self.numbers, self.count)) - set(inside):
            gains[category] = np.square(self.directions(category) @ self.y).sum()
        return gains

    def admit(self, predictor: int) -> None:
        directions = self.directions(predictor)
        self.left -= (self.left @ directions.T) @ directions


class _ByDeviance(_Search):
    def __init__(self, train: Design) -> None:
        super().__init__(train)
        seen, self.y = seen_classes(train)
        self.classes, self.columns = len(seen), np.ones((1, train.rows))
        self.fitted = Likelihood(self.columns.T, self.y, self.classes).of_all_rows()

    def _with(self, predictor: int) -> tuple[Floats, Solution, float]:
        columns = np.vstack([self.columns, self.directions(predictor) * np.sqrt(len(self.y))])
        likelihood = Likelihood(np.ascontiguousarray(columns.T), self.y, self.classes)
        fitted = likelihood.of_all_rows(self.fitted)
        return columns, fitted, float(likelihood.loss(fitted.coefficients, np.ones((1, len(self.y))))[0])

    def gains(self, inside: list[int]) -> Floats:
        """Each predictor's log-likelihood, from a fit with it. One that cannot be the best is not fitted."""
        gains, bounds, best = np.full(self.count, -np.inf), self._bounds(), -np.inf
        for each in np.argsort(-bounds).tolist():
            if bounds[each] < best - 1e-6 * abs(best):
                break
            if each not in inside:
                gains[each] = -self._with(each)[2]
                best = max(best, gains[each])
        return gains

    def _bounds(self) -> Floats:
        """The most that each predictor's log-likelihood can be, where that is known: for a number and two classes.

        One Newton step, taken on the probabilities themselves, gives some that solve the likelihood equations. By
        duality, no fit has a log-likelihood above their negative entropy.
        """
        bounds = np.full(self.count, np.inf)
        if self.classes == 2 and self.fitted.sound[0] and not self.fitted.separated[0]:
            p = 1 / (1 + np.exp(-self.fitted.coefficients[0, 0] @ self.columns))
            weights, x = p * (1 - p), self.left[self.owners < self.numbers]
            fitting = np.linalg.pinv((self.columns * weights) @ self.columns.T) @ self.columns
            x = x - (x * weights) @ self.columns.T @ fitting
            p += weights * (self.columns @ (self.y - p) @ fitting)
            moved = p + weights * x * (x @ (self.y - p) / (np.square(x) @ weights))[:, None]
            entropy = -(moved * np.log(moved) + (1 - moved) * np.log1p(-moved)).sum(axis=1)
            bounds[self.owners[self.owners < self.numbers]] = np.where(np.isfinite(entropy), -entropy, np.inf)
        return bounds

    def admit(self, predictor: int) -> None:
        self.columns, self.fitted, _ = self._with(predictor)
        super().admit(predictor)
