"""What fitting a model gives: something that predicts new rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.design.design import Design
from resample_gui.core.running.stopping import checkpoint
from resample_gui.core.steps.base import LearntStep


class Fit:
    def predict(self, test: Design) -> Floats:
        """(candidates, 1, rows) for a number, and (candidates, classes, rows) of probabilities for a category."""
        raise NotImplementedError

    def layers(self) -> Iterator["Fit"]:
        """Itself, and then the fits within it that make its first candidate's predictions from the same values."""
        yield self

    def shuffled(self, test: Design, donors: Design, names: Sequence[str]) -> Floats:
        """(names, classes or 1, rows): the first candidate's predictions when each predictor has the donors' values."""
        predictions = []
        for name in names:
            checkpoint()
            own = test.with_predictor(name, donors.values_of(name)) if name in test.predictors else test
            predictions.append(self.predict(own)[0])
        return np.array(predictions)


@dataclass(frozen=True, eq=False)
class Constant(Fit):
    """The same `guess`, (1,) or (classes,), for every row."""

    guess: Floats
    candidates: int = 1

    def predict(self, test: Design) -> Floats:
        return np.tile(self.guess[None, :, None], (self.candidates, 1, test.rows))


@dataclass(frozen=True, eq=False)
class SideBySide(Fit):
    """The candidates of several fits, one after another."""

    fits: Sequence[Fit]

    def predict(self, test: Design) -> Floats:
        return np.concatenate([fit.predict(test) for fit in self.fits])

    def layers(self) -> Iterator[Fit]:
        yield self
        yield from self.fits[0].layers()

    def shuffled(self, test: Design, donors: Design, names: Sequence[str]) -> Floats:
        return self.fits[0].shuffled(test, donors, names)


@dataclass(frozen=True, eq=False)
class AfterStep(Fit):
    step: LearntStep
    fit: Fit

    @property
    def _keeps_values(self) -> bool:
        return getattr(self.step, "keeps_values", False)

    def predict(self, test: Design) -> Floats:
        return self.fit.predict(self.step.apply(test))

    def layers(self) -> Iterator[Fit]:
        yield self
        if self._keeps_values:
            yield from self.fit.layers()

    def shuffled(self, test: Design, donors: Design, names: Sequence[str]) -> Floats:
        if not self._keeps_values:
            return super().shuffled(test, donors, names)
        return self.fit.shuffled(self.step.apply(test), self.step.apply(donors), names)
