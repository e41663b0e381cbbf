"""What fitting a model gives: something that predicts new rows, and its coefficients if it has any."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.design.design import Design
from resample_gui.core.steps.base import LearntStep

Estimates = dict[str, float]


class Fit:
    def predict(self, test: Design) -> Floats:
        """(candidates, 1, rows) for a number, and (candidates, classes, rows) of probabilities for a category."""
        raise NotImplementedError

    def coefficients(self) -> list[Estimates]:
        """For each candidate, in the user's units. Empty for a model that has none."""
        return []


@dataclass(frozen=True, eq=False)
class Constant(Fit):
    """The same `guess`, (1,) or (classes,), for every row."""

    guess: Floats
    candidates: int = 1

    def predict(self, test: Design) -> Floats:
        return np.tile(self.guess[None, :, None], (self.candidates, 1, test.rows))


class Columns(Protocol):
    def matrix(self, design: Design, /) -> Floats: ...

    def unscaling(self, predictors: Sequence[str] = (), /) -> tuple[list[str], Floats]: ...


@dataclass(frozen=True, eq=False)
class LinearFit(Fit):
    """`origin` plus `columns` times `beta`, which is (candidates, width)."""

    columns: Columns
    beta: Floats
    origin: float

    def predict(self, test: Design) -> Floats:
        return (self.beta @ self.columns.matrix(test).T + self.origin)[:, None]

    def coefficients(self) -> list[Estimates]:
        names, unscaling = self.columns.unscaling()
        values = self.beta @ unscaling.T
        values[:, 0] += self.origin
        return [dict(zip(names, each)) for each in values.tolist()]


@dataclass(frozen=True, eq=False)
class SideBySide(Fit):
    """The candidates of several fits, one after another."""

    fits: Sequence[Fit]

    def predict(self, test: Design) -> Floats:
        return np.concatenate([fit.predict(test) for fit in self.fits])

    def coefficients(self) -> list[Estimates]:
        return [each for fit in self.fits for each in fit.coefficients()]


@dataclass(frozen=True, eq=False)
class AfterStep(Fit):
    step: LearntStep
    fit: Fit

    def predict(self, test: Design) -> Floats:
        return self.fit.predict(self.step.apply(test))

    def coefficients(self) -> list[Estimates]:
        return self.fit.coefficients()
