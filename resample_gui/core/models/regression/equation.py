"""A fit whose prediction follows from a sum of coefficients times columns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import prod
from typing import Protocol

import numpy as np

from resample_gui.core.arrays import Floats, Ints
from resample_gui.core.design.design import Design
from resample_gui.core.design.model_matrix import ModelMatrix
from resample_gui.core.design.terms import Indicators
from resample_gui.core.linalg.logistic_likelihood import probabilities
from resample_gui.core.models.base import among_all_classes
from resample_gui.core.models.fits import Fit

Estimates = dict[str, float]


class Columns(Protocol):
    @property
    def model_matrix(self) -> ModelMatrix: ...

    def matrix(self, design: Design, /) -> Floats: ...

    def unmixed(self, beta: Floats, /) -> Floats:
        """The model matrix's coefficients from those of these columns."""


class IdentityLink:
    """What the sum stands for. This one is the prediction itself."""

    def mean(self, sums: Floats) -> Floats:
        """Predictions (candidates, classes or 1, rows) from sums (candidates, equations, rows)."""
        return sums


class LogLink(IdentityLink):
    def mean(self, sums: Floats) -> Floats:
        return np.exp(sums)


@dataclass(frozen=True, eq=False)
class LogOdds(IdentityLink):
    """An equation for each class that was `seen` but the first, which gives its log-odds against that one."""

    seen: Ints
    classes: int

    def mean(self, sums: Floats) -> Floats:
        return among_all_classes(probabilities(sums, 1), self.seen, self.classes)


@dataclass(frozen=True, eq=False)
class LinearFit(Fit):
    """`origin` plus `columns` times `beta`, which is (candidates, equations, width)."""

    columns: Columns
    beta: Floats
    origin: Floats | float = 0.0
    link: IdentityLink = field(default_factory=IdentityLink)
    # The SD of each column but the intercept, if it was penalised by those without being standardised.
    spreads: Floats | None = None

    @property
    def standardised(self) -> Floats:
        """A penalised fit's slopes, for a change of one SD."""
        return self.beta if self.spreads is None else self.beta[..., 1:] * self.spreads

    def predict(self, test: Design) -> Floats:
        beta, columns = self.beta.reshape(prod(self.beta.shape[:2]), -1), self.columns
        sums = columns.times(beta, test) if isinstance(columns, ModelMatrix) else beta @ columns.matrix(test).T
        return self.link.mean(sums.reshape(*self.beta.shape[:2], -1) + np.asarray(self.origin)[..., None])

    @cached_property
    def own(self) -> Floats:
        """(equations, width): the first candidate's coefficients of the model matrix."""
        own = self.columns.unmixed(self.beta[0]).copy()
        own[:, 0] += np.broadcast_to(self.origin, self.beta.shape[:2])[0]
        return own

    def shuffled(self, test: Design, donors: Design, names: Sequence[str]) -> Floats:
        """A predictor that is in no interaction changes only its own part of the sum."""
        model_matrix, position = self.columns.model_matrix, {name: at for at, name in enumerate(names)}
        sums = np.tile(model_matrix.times(self.own, test), (len(names) + 1, 1, 1))
        for term, span in zip(model_matrix.terms, model_matrix.spans):
            if isinstance(term, Indicators):
                effects = self.own[:, span]
                sums[position.get(term.name, -1)] += term.times(effects, donors) - term.times(effects, test)
            else:
                changes = self.own.T[span, :, None] * (term.columns(donors) - term.columns(test))[:, None]
                np.add.at(sums, [position.get(owner, -1) for owner in term.owners], changes)
        predictions = self.link.mean(sums[:-1])
        if joint := [name for name in names if name in model_matrix.interacting]:
            predictions[[position[name] for name in joint]] = super().shuffled(test, donors, joint)
        return predictions
