"""What a fit can meet that users are told of. A model may bring a message of its own."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from resample_gui.core.running.draws import Draws


class Message(NamedTuple):
    """In `text`, {quoted} or {listed} stands for the subjects. Messages are shown by `rank`."""

    text: str
    rank: int = 9


class Remark(NamedTuple):
    message: Message
    subject: str


@dataclass(frozen=True)
class FitContext:
    """What a plain fit has besides its rows: random draws, and somewhere to leave remarks."""

    draws: Draws
    remarks: set[Remark]

    def remark(self, message: Message, subjects: Iterable[str]) -> None:
        self.remarks.update(Remark(message, subject) for subject in subjects)


UNDETERMINED = Message(
    "In some or all training sets, {quoted} was constant, had too few values, or followed from the other predictors. "
    "What they left undetermined adds nothing to the prediction.",
    rank=1,
)
UNSEEN_LEVEL = Message(
    "Some training sets never saw {listed}. Rows with such a level are predicted at that predictor's training average. "
    "Merge rare levels, or leave the predictor out.",
    rank=2,
)
UNSEEN_CLASS = Message(
    "Some training sets had no row of the class {quoted}, so it got probability 0 there. Merge or filter out rare "
    "classes.",
    rank=3,
)
SEPARATED = Message(
    "In some training sets the predictors separate the classes perfectly ({listed}), so logistic regression has no "
    "best fit and some probabilities are pushed to 0 or 1. The error rate still holds; for probabilities use LDA, a "
    "lower degree or fewer predictors.",
    rank=4,
)
POOLED = Message(
    "The class {quoted} has too few rows, or a predictor that does not vary within it, so it was given the spread of "
    "all classes together.",
    rank=5,
)
