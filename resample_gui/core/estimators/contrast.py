"""An estimator that compares two separate sets of rows."""

from functools import partial
from typing import Literal

import numpy as np

from resample_gui.core.arrays import Floats, Ints, Mask
from resample_gui.core.estimators.base import Combined, Estimator, Within
from resample_gui.core.estimators.moments import Moment
from resample_gui.core.estimators.ranks import QuantileEstimator

ContrastKind = Literal["difference", "ratio", "cohens_d"]


def cohens_d(
    rows: Floats, other_rows: Floats, mean: Floats, other_mean: Floats, var: Floats, other_var: Floats
) -> Floats:
    # A group of one has no variance, and adds nothing to the pooled one.
    scatter = np.where(rows == 1, 0, (rows - 1) * var) + np.where(other_rows == 1, 0, (other_rows - 1) * other_var)
    return (mean - other_mean) / np.sqrt(scatter / (rows + other_rows - 2))


class Contrast(Combined):
    """`first` marks the rows of the first side, and `centres` holds each side's own estimator."""

    def __init__(self, comparison: ContrastKind, first: Mask, centres: list[Estimator]) -> None:
        self.comparison, self.first, self.centres = comparison, first, centres
        sides = [first, ~first]
        if comparison != "cohens_d":
            parts = [Within(side, centre) for side, centre in zip(sides, centres)]
            super().__init__(np.subtract if comparison == "difference" else np.divide, parts)
            return
        columns = [centre.columns[0] for centre in centres if isinstance(centre, Moment)]
        super().__init__(
            cohens_d,
            [Within(side, Moment(name, x)) for name in ("count", "mean", "var") for side, x in zip(sides, columns)],
        )


def centre_of(of: str, x: Floats) -> Estimator:
    return QuantileEstimator(x, 0.5) if of == "median" else Moment("mean", x)


class SignedSum(Combined):
    """The centres of several samples, each with its sign. `samples` numbers each row's."""

    def __init__(self, samples: Ints, centres: list[Estimator], signs: list[int]) -> None:
        parts = [Within(samples == number, centre) for number, centre in enumerate(centres)]
        super().__init__(partial(_signed_sum, signs), parts)
        self.samples = samples


def _signed_sum(signs: list[int], *values: Floats) -> Floats:
    return np.sum([sign * value for sign, value in zip(signs, values)], axis=0)
