"""What kind of thing a response is, and all that follows from that alone."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from resample_gui.core.arrays import Array, Floats
from resample_gui.core.data.table import Column, Kind
from resample_gui.core.linalg.scaling import typical
from resample_gui.core.problems import InputError
from resample_gui.core.rounding import as_given


class Outcome:
    kind: ClassVar[Kind]
    usual_metric: ClassVar[str]

    @property
    def width(self) -> int:
        """How many numbers make one row's prediction."""
        raise NotImplementedError

    def targets(self, y: Array) -> Floats:
        """(width, rows): what a perfect prediction of each row would be. Their means over rows are predictions."""
        raise NotImplementedError

    def chance(self, y: Array) -> Floats:
        """(width,): the best prediction that ignores the predictors."""
        raise NotImplementedError

    def origin(self, y: Array) -> float:
        """What the response is measured from, so that its squares lose no digits."""
        return 0.0


@dataclass(frozen=True)
class Number(Outcome):
    """Predicted by its mean. Its likelihood is the normal one, which least squares maximises."""

    kind = "number"
    usual_metric = "mse"

    @property
    def width(self) -> int:
        return 1

    def targets(self, y: Array) -> Floats:
        return y[None]

    def chance(self, y: Array) -> Floats:
        return y.mean(keepdims=True)

    def origin(self, y: Array) -> float:
        return float(typical(y))


@dataclass(frozen=True)
class Classes(Outcome):
    """Predicted by a probability for each class. Its likelihood is the multinomial one."""

    count: int
    kind = "category"
    usual_metric = "error_rate"

    @property
    def width(self) -> int:
        return self.count

    def targets(self, y: Array) -> Floats:
        return (y == np.arange(self.count)[:, None]).astype(float)

    def chance(self, y: Array) -> Floats:
        return np.bincount(y, minlength=self.count) / len(y)


def outcome_of(response: Column) -> Outcome:
    return Classes(len(response.levels)) if response.levels else Number()


def require_counts(response: Column, needer: str, field: str) -> None:
    if (least := response.values.min()) < 0:
        raise InputError(
            f'{needer} is for counts, but "{response.name}" has values below 0, such as {as_given(least)}. Choose '
            "another, or filter those rows out.",
            field,
        )
