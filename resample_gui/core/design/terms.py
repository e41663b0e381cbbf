"""The terms of a model. Each is learnt from the rows that it is built from, and then gives columns for any rows."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from resample_gui.core.arrays import Floats, Ints
from resample_gui.core.data.expressions import Call, Node
from resample_gui.core.design.design import Design


class Coefficient(NamedTuple):
    """One coefficient in the user's units: the sum of its term's own coefficients `at` some places, times `weights`."""

    predictor: str
    name: str
    at: Ints | int
    weights: Floats | float = 1.0


class Term:
    """For each of its columns, `owners` has the predictor and `orders` the power, or the like, that it stands for."""

    owners: list[str]
    orders: list[int]

    def fill(self, design: Design, out: Floats) -> None:
        """Write its columns, (columns, rows)."""
        raise NotImplementedError

    def columns(self, design: Design) -> Floats:
        self.fill(design, columns := np.empty((len(self.owners), design.rows)))
        return columns

    def times(self, beta: Floats, design: Design) -> Floats:
        """(sums, rows): its columns times each row of beta (sums, columns)."""
        return beta @ self.columns(design)

    def coefficients(self) -> list[Coefficient]:
        """One without a predictor is its share of the intercept."""
        return [Coefficient(owner, name, at) for at, (owner, name) in enumerate(zip(self.owners, self.labels))]

    @property
    def labels(self) -> list[str]:
        """A name for each column."""
        return self.owners

    def summands(self, beta: Floats) -> Iterator[tuple[float, Node]]:
        """Its part of a prediction as arithmetic on a row: pairs of a number and what that multiplies.

        Besides the usual operations, `is` tests a column for a level, and `beyond` is a number if positive or else 0.
        """
        raise NotImplementedError


class Intercept(Term):
    def __init__(self) -> None:
        self.owners, self.orders = [""], [0]

    def fill(self, design: Design, out: Floats) -> None:
        out[0] = 1

    def summands(self, beta: Floats) -> Iterator[tuple[float, Node]]:
        yield beta[0], 1.0


class Indicators(Term):
    """0/1 columns for the levels of one predictor. A level not seen in training takes their training means."""

    def __init__(self, train: Design, position: int, every_level: bool) -> None:
        factor = train.factors[position]
        self.name, self.level_names = factor.name, factor.levels
        sizes = np.bincount(factor.values, minlength=len(factor.levels))
        seen = np.flatnonzero(sizes)
        # A penalty or a distance treats the first level unlike the rest unless it has a column too.
        self.levels = seen if every_level and len(seen) > 2 else seen[1:]
        self.means = sizes[self.levels, None] / len(factor.values)
        self.unseen = sizes == 0
        self.owners, self.orders = [factor.name] * len(self.levels), [0] * len(self.levels)

    def fill(self, design: Design, out: Floats) -> None:
        codes = next(factor.values for factor in design.factors if factor.name == self.name)
        np.equal(self.levels[:, None], codes, out=out, casting="unsafe")
        if self.unseen.any():
            out[:, self.unseen[codes]] = self.means

    def times(self, beta: Floats, design: Design) -> Floats:
        effects = np.zeros((len(beta), len(self.level_names)))
        effects[:, self.unseen], effects[:, self.levels] = beta @ self.means, beta
        return effects.take(design.values_of(self.name), axis=1)

    def sparse(self, design: Design) -> Any:
        """Its columns as a sparse matrix (rows, columns)."""
        from scipy.sparse import csr_array, eye_array, vstack

        # Each level's row: its own indicator, none for the first, or the means.
        of_levels = vstack(
            [eye_array(len(self.levels)), csr_array((1, len(self.levels))), csr_array(self.means.T)], "csr"
        )
        positions = len(self.levels) + self.unseen
        positions[self.levels] = np.arange(len(self.levels))
        return of_levels[positions.take(design.values_of(self.name))].tocsc()

    @property
    def labels(self) -> list[str]:
        return [f"{owner} = {self.level_names[level]}" for owner, level in zip(self.owners, self.levels)]

    def summands(self, beta: Floats) -> Iterator[tuple[float, Node]]:
        for slope, owner, level in zip(beta, self.owners, self.levels):
            yield slope, Call("is", (owner, self.level_names[level]))


class Curves(Term):
    """`order` columns for each numeric predictor of `train`: the first of each, then the second of each, and so on."""

    def __init__(self, train: Design, order: int) -> None:
        self.names, self.order = train.names, order
        self.owners = list(train.names) * order
        self.orders = [power for power in range(1, order + 1) for _ in train.names]

    @property
    def labels(self) -> list[str]:
        return [owner if self.order == 1 else f"{owner} [{order}]" for owner, order in zip(self.owners, self.orders)]

    def fill(self, design: Design, out: Floats) -> None:
        self.expand(design.numbers_of(self.names), out.reshape(self.order, len(self.names), design.rows))

    def expand(self, numbers: Floats | list[Floats], out: Floats) -> None:
        """From (predictors, rows), write (order, predictors, rows)."""
        raise NotImplementedError
