"""Products of predictors."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import product
from math import prod

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.data.expressions import Call, Node
from resample_gui.core.design.design import Design
from resample_gui.core.design.terms import Coefficient, Indicators, Term


class _Straight(Term):
    """One numeric predictor, times a power of two that brings it near 1."""

    def __init__(self, train: Design, name: str) -> None:
        self.owners, self.orders = [name], [0]
        self.unit = float(np.ldexp(1.0, -np.frexp(np.abs(train.values_of(name)).max())[1]))

    def fill(self, design: Design, out: Floats) -> None:
        out[0] = design.values_of(self.owners[0]) * self.unit

    def summands(self, beta: Floats) -> Iterator[tuple[float, Node]]:
        yield beta[0] * self.unit, self.owners[0]


class Interaction(Term):
    """Every product of one column from each predictor: its values if it is a number, and else its indicators."""

    def __init__(self, train: Design, predictors: Sequence[str], every_level: bool) -> None:
        self.sides: list[Term] = [
            _Straight(train, name)
            if name in train.names
            else Indicators(train, train.predictors.index(name) - len(train.names), every_level)
            for name in predictors
        ]
        width = prod(len(side.owners) for side in self.sides)
        self.owners, self.orders = [" × ".join(predictors)] * width, [0] * width

    def fill(self, design: Design, out: Floats) -> None:
        products = np.ones((1, design.rows))
        for side in self.sides:
            products = (products[:, None] * side.columns(design)).reshape(-1, design.rows)
        out[:] = products

    @property
    def labels(self) -> list[str]:
        return [" × ".join(names) for names in product(*(side.labels for side in self.sides))]

    def coefficients(self) -> list[Coefficient]:
        unit = prod(side.unit for side in self.sides if isinstance(side, _Straight))
        return [each._replace(weights=unit) for each in super().coefficients()]

    def summands(self, beta: Floats) -> Iterator[tuple[float, Node]]:
        sides = (side.summands(np.ones(len(side.owners))) for side in self.sides)
        for slope, parts in zip(beta, product(*sides)):
            units, nodes = zip(*parts)
            yield slope * prod(units), reduce(lambda first, second: Call("*", (first, second)), nodes)
