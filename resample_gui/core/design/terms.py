"""The terms of a model. Each is learnt from the rows that it is built from, and then gives columns for any rows."""

from typing import NamedTuple

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.design.design import Design


class Coefficient(NamedTuple):
    """One coefficient in the user's units: the sum of its term's own coefficients times these `weights`."""

    predictor: str
    name: str
    weights: Floats


class Term:
    """For each of its columns, `owners` has the predictor and `orders` the power, or the like, that it stands for."""

    owners: list[str]
    orders: list[int]

    def fill(self, design: Design, out: Floats) -> None:
        """Write its columns, (columns, rows)."""
        raise NotImplementedError

    def coefficients(self) -> list[Coefficient]:
        """One without a predictor is its share of the intercept."""
        unit = np.eye(len(self.owners))
        return [
            Coefficient(owner, f"{owner} [{order}]", weights)
            for owner, order, weights in zip(self.owners, self.orders, unit)
        ]


class Intercept(Term):
    def __init__(self) -> None:
        self.owners, self.orders = [""], [0]

    def fill(self, design: Design, out: Floats) -> None:
        out[0] = 1

    def coefficients(self) -> list[Coefficient]:
        return [Coefficient("", "intercept", np.ones(1))]


class Indicators(Term):
    """0/1 columns for the levels of one predictor. A level not seen in training takes their training means."""

    def __init__(self, train: Design, position: int, every_level: bool) -> None:
        factor = train.factors[position]
        self.position, self.level_names = position, factor.levels
        sizes = np.bincount(factor.values, minlength=len(factor.levels))
        seen = np.flatnonzero(sizes)
        # A penalty or a distance treats the first level unlike the rest unless it has a column too.
        self.levels = seen if every_level and len(seen) > 2 else seen[1:]
        self.means = sizes[self.levels, None] / len(factor.values)
        self.unseen = sizes == 0
        self.owners, self.orders = [factor.name] * len(self.levels), [0] * len(self.levels)

    def fill(self, design: Design, out: Floats) -> None:
        codes = design.factors[self.position].values
        np.equal(self.levels[:, None], codes, out=out, casting="unsafe")
        if self.unseen.any():
            out[:, self.unseen[codes]] = self.means

    def coefficients(self) -> list[Coefficient]:
        return [
            Coefficient(owner, f"{owner} = {self.level_names[level]}", weights)
            for owner, level, weights in zip(self.owners, self.levels, np.eye(len(self.levels)))
        ]


class Curves(Term):
    """`order` columns for each numeric predictor of `train`: the first of each, then the second of each, and so on."""

    def __init__(self, train: Design, order: int) -> None:
        self.names, self.order = train.names, order
        self.owners = list(train.names) * order
        self.orders = [power for power in range(1, order + 1) for _ in train.names]

    def fill(self, design: Design, out: Floats) -> None:
        self.expand(design.numbers_of(self.names), out.reshape(self.order, len(self.names), design.rows))

    def expand(self, numbers: Floats | list[Floats], out: Floats) -> None:
        """From (predictors, rows), write (order, predictors, rows)."""
        raise NotImplementedError
