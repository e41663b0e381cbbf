"""The effects in a mediation, from its regressions."""

from collections.abc import Sequence

import numpy as np

from resample_gui.core.arrays import Counts, Floats, Ints
from resample_gui.core.estimators.base import Composite
from resample_gui.core.estimators.regression import LinearCoefficients


class Paths(Composite):
    """Each indirect effect a × b, then the direct effect and the total.

    Each of `to_mediators` gives one a. `to_response` gives every b and then the direct effect.
    """

    def __init__(
        self, to_mediators: Sequence[LinearCoefficients], to_response: LinearCoefficients, total: LinearCoefficients
    ) -> None:
        super().__init__([*to_mediators, to_response], total.rows)
        self.to_mediators, self.to_response, self.total = to_mediators, to_response, total

    @property
    def log_odds(self) -> list[bool]:
        return [False] * len(self.names)

    @staticmethod
    def _effects(parts: Sequence[Floats]) -> Floats:
        *a, last = parts
        effects = last.copy()
        effects[:, :-1] *= np.concatenate(a, axis=1)
        return np.column_stack([effects, effects.sum(axis=1)])

    @property
    def original(self) -> Floats:
        return self._effects([part.original[None] for part in self.parts])[0]

    def values(self, counts: Counts) -> Floats:
        return self._effects([part.values(counts) for part in self.parts])

    def leaving_out(self, groups: Ints | None, count: int) -> Floats | None:
        parts = self._each_leaving_out(groups, count)
        return None if parts is None else self._effects(parts)

    def influence(self, counts: Counts) -> Floats:
        b, influence = self.to_response.values(counts), self.to_response.influence(counts)
        for position, part in enumerate(self.to_mediators):
            influence[:, position] *= part.values(counts)
            influence[:, position] += b[:, position, None] * part.influence(counts)[:, 0]
        return np.concatenate([influence, influence.sum(axis=1, keepdims=True)], axis=1)
