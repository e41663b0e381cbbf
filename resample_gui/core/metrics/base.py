"""What every metric provides: its value from sums, and the form of its 95% interval."""

from collections.abc import Callable
from dataclasses import dataclass
from math import exp, sqrt
from typing import ClassVar

import numpy as np

from resample_gui.core.arrays import Array, Floats, Ints
from resample_gui.core.data.table import Column, Kind
from resample_gui.core.metrics.sums import OWN_LOSS, OWN_LOSS_SQUARED, ROWS
from resample_gui.core.theory.closed_form import Ends, t_quantile

LEVEL = 0.95


@dataclass(frozen=True)
class IntervalForm:
    """For independent rows tested on one fixed model.

    `variance` is that of the metric, times the rows. `ends` takes an estimate and the number of rows.
    """

    variance: float
    ends: Callable[[float, float], Ends]


@dataclass(frozen=True, eq=False)
class Tested:
    """One candidate's held-out rows. `means` are its sums over the number of rows.

    `y` is the response of every row. `held_out` gives the first repeat's predictions, and the row of each.
    """

    estimate: float
    means: Floats
    positive: int
    y: Array
    held_out: Callable[[], tuple[Floats, Ints]]


class Metric:
    name: ClassVar[str]
    label: ClassVar[str]
    suits: ClassVar[Kind]
    higher_is_better: ClassVar[bool] = False
    # Whether it depends on which class is the positive one.
    of_positive: ClassVar[bool] = False
    # Whether it sees only which class is likeliest, which a rare class seldom is.
    of_votes: ClassVar[bool] = False
    # Whether it depends on which class each row is called, and so on the threshold.
    of_calls: ClassVar[bool] = False
    # Whether it compares pairs of rows, so that a fold needs rows of two classes.
    of_pairs: ClassVar[bool] = False
    # Whether always guessing one class is perfect on it.
    one_sided: ClassVar[bool] = False
    # Where the loss that it averages over rows lies among the sums, and where its square does.
    row_loss: ClassVar[tuple[int, int] | None] = None
    # Whether it is the square root of that mean loss.
    is_root: ClassVar[bool] = False
    # Whether it is in the response's units, or a power of them.
    has_units: ClassVar[bool] = False
    # The share of the chance score by which two exact fits may differ.
    rounding: ClassVar[float] = 1e-10
    interval_name: ClassVar[str] = "Wilson's"

    @property
    def sign(self) -> int:
        """Multiplies a value into a loss, of which less is better."""
        return -1 if self.higher_is_better else 1

    @property
    def title(self) -> str:
        return self.label[0].upper() + self.label[1:]

    def check(self, response: Column) -> None:
        """Refuse a response that it cannot score."""

    def value(self, sums: Floats, positive: int) -> Floats:
        """From sums along the first axis. NaN means that it has no value there."""
        raise NotImplementedError

    def limits(self, classes: int) -> tuple[float, float]:
        """The least and the greatest value that it can have."""
        return 0, 1

    def interval(self, tested: Tested) -> IntervalForm:
        raise NotImplementedError

    def overlap(self, estimate: float) -> float:
        """Splits share training rows, which ties their errors together. This much more variance keeps the level."""
        return OVERLAP_OF_NUMBERS if self.suits == "number" else _OVERLAP_OF_CLASSES


# Set by simulation. It is greatest for a classifier that has learnt nothing.
OVERLAP_OF_NUMBERS, _OVERLAP_OF_CLASSES = 1.5, 1.6


class MeanLoss(Metric):
    """The mean of each row's loss. Give `loss`, or else point `row_loss` to one that the sums already hold."""

    row_loss: ClassVar[tuple[int, int]] = (OWN_LOSS, OWN_LOSS_SQUARED)
    interval_name = "a t interval on the log scale"
    # The least that the loss's variance over its squared mean is taken to be. Few rows often show less than the truth.
    least_relative_variance: ClassVar[float] = 0.0

    def loss(self, predictions: Floats, y: Array) -> Floats:
        """(candidates, rows), none below 0, from predictions (candidates, classes or 1, rows)."""
        raise NotImplementedError

    def value(self, sums: Floats, positive: int) -> Floats:
        return sums[self.row_loss[0]] / sums[ROWS]

    def limits(self, classes: int) -> tuple[float, float]:
        return 0, np.inf

    def moments(self, tested: Tested) -> tuple[float, float, float]:
        """The loss's mean, its variance, and that over the squared mean."""
        mean, square = tested.means[list(self.row_loss)].tolist()
        variance = max(square - mean * mean, 0)
        # The ratio has no value if there is no loss at all, or if its square overflows.
        relative = float(np.nan_to_num(variance / np.square(mean), posinf=0))
        return mean, variance, max(relative, self.least_relative_variance)

    def interval(self, tested: Tested) -> IntervalForm:
        mean, _, relative = self.moments(tested)
        return IntervalForm(relative * np.square(mean), lambda estimate, rows: on_log_scale(estimate, relative, rows))


def own_loss(metric: Metric) -> Callable[[Floats, Array], Floats] | None:
    """Its loss, if that is not among those that are always added up."""
    return metric.loss if isinstance(metric, MeanLoss) and metric.row_loss[0] == OWN_LOSS else None


def on_log_scale(estimate: float, relative_variance: float, rows: float) -> Ends:
    reach = t_quantile(LEVEL, max(rows, 3)) * sqrt(relative_variance / rows)
    return estimate * exp(-min(reach, 100)), estimate * exp(min(reach, 100))
