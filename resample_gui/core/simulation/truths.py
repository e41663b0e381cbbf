"""Populations to draw data sets from, in which a model's true test error can be worked out."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Annotated, ClassVar, Literal

import numpy as np

from resample_gui.core.arrays import Array, Floats
from resample_gui.core.data.table import Column, Table
from resample_gui.core.design.design import Design
from resample_gui.core.metrics import METRICS
from resample_gui.core.metrics.base import Metric
from resample_gui.core.metrics.sums import votes
from resample_gui.core.running.draws import Draws
from resample_gui.core.spec.markers import Labels

CURVES: dict[str, Callable[[Floats], Floats]] = {
    "line": lambda x: 4 * x - 2,
    "bend": lambda x: 2 - 11 * (x - 0.6) ** 2,
    "wave": lambda x: 2 * np.sin(2 * np.pi * x),
    "ripples": lambda x: 2 * np.sin(4 * np.pi * x),
    "step": lambda x: 2 * np.tanh(20 * (x - 0.5)),
}
CurveName = Annotated[
    Literal["line", "bend", "wave", "ripples", "step"], Labels(**{name: name.capitalize() for name in CURVES})
]
CLASSES = ("A", "B")
# The second predictor spans this much of the curves' scale, which keeps each boundary inside the unit square.
_HEIGHT = 6.0


@dataclass(frozen=True, eq=False)
class Population:
    """Predictors are uniform on [0, 1]. Data set number i is the same whichever others are drawn with it."""

    curve: str
    noise: float
    draws: Draws

    names: ClassVar[tuple[str, ...]]
    metric: ClassVar[Metric]

    def sample(self, numbers: range, rows: int) -> Design:
        """These data sets, one after another."""
        x = np.array([self.draws.of(name).uniforms(numbers, rows).ravel() for name in self.names])
        return self._design(x, self.noise * self.draws.of("noise").normals(numbers, rows).ravel())

    @cached_property
    def grid(self) -> Design:
        """The rows that stand for the whole population, without noise."""
        raise NotImplementedError

    @property
    def least_error(self) -> float:
        """The test error of the truth itself, which no model can beat."""
        raise NotImplementedError

    def test_error(self, predictions: Floats) -> Floats:
        """The expected loss on a new row, from predictions (..., classes or 1, rows of `grid`)."""
        raise NotImplementedError

    def line(self, x: Floats) -> Floats:
        """The truth as it is drawn against the first predictor."""
        return CURVES[self.curve](x)

    def _design(self, x: Floats, errors: Floats | float) -> Design:
        raise NotImplementedError


@cache
def _quadrature() -> tuple[Floats, Floats]:
    """Gauss–Legendre nodes and weights on [0, 1]. They are exact for a polynomial's error, even where it runs wild."""
    nodes, weights = np.polynomial.legendre.leggauss(128)
    return (nodes + 1) / 2, weights / 2


class Curve(Population):
    """y is the curve plus normal noise."""

    names = ("x",)
    metric = METRICS["mse"]

    @cached_property
    def grid(self) -> Design:
        return self._design(_quadrature()[0][None], 0)

    @property
    def least_error(self) -> float:
        return self.noise**2

    def test_error(self, predictions: Floats) -> Floats:
        return self.least_error + np.square(predictions[..., 0, :] - self.grid.y) @ _quadrature()[1]

    def _design(self, x: Floats, errors: Floats | float) -> Design:
        return Design(Column("y", "number", self.line(x[0]) + errors), self.names, x)


class Boundary(Population):
    """Class B lies above the curve and class A below, but normal noise carries some rows across."""

    names = ("x1", "x2")
    metric = METRICS["error_rate"]

    @cached_property
    def grid(self) -> Design:
        # A Fibonacci lattice covers the square more evenly than rows and columns, which a boundary can run between.
        steps = np.arange(1597)
        return self._design((np.array([steps, steps * 987 % 1597]) + 0.5) / 1597, 0)

    @cached_property
    def _chances(self) -> Floats:
        """(classes, rows of `grid`)."""
        from scipy.special import ndtr

        return ndtr(np.outer([-1, 1], self._margin(self.grid.matrix)) / self.noise)

    @property
    def least_error(self) -> float:
        return float(self._chances.min(axis=0).mean())

    def test_error(self, predictions: Floats) -> Floats:
        return 1 - (votes(predictions) * self._chances).sum(axis=-2).mean(axis=-1)

    def line(self, x: Floats) -> Floats:
        return 0.5 + super().line(x) / _HEIGHT

    def _margin(self, x: Floats) -> Floats:
        return _HEIGHT * (x[1] - self.line(x[0]))

    def _design(self, x: Floats, errors: Floats | float) -> Design:
        return Design(classes(self._margin(x) + errors > 0), self.names, x)


def classes(is_second: Array) -> Column:
    return Column("class", "category", is_second.astype(np.int32), CLASSES)


def table_of(design: Design) -> Table:
    return Table((design.response, *(Column(name, "number", x) for name, x in zip(design.names, design.numbers))))
