"""What every step provides."""

from typing import Protocol

from resample_gui.core.design.design import Design
from resample_gui.core.spec.declaration import Declaration


class LearntStep(Protocol):
    """What a step learnt, as data that can be looked at.

    If it leaves every known value as it is, it says so in `keeps_values`, and the model then still has an equation.
    """

    def apply(self, design: Design) -> Design:
        """The same rows with their predictors changed. It must not look at their response."""


class Step(Declaration):
    kind: str

    @property
    def name(self) -> str:
        """A phrase that can follow "after"."""
        return self.label.lower()

    def check(self, design: Design) -> None:
        """Refuse settings that these predictors cannot carry."""

    def learn(self, train: Design) -> LearntStep:
        """It is given only training rows, so nothing that is held out can reach it."""
        raise NotImplementedError
