"""Summaries that follow from sums: count, mean, variance, SD, covariance and correlation."""

from typing import Literal

import numpy as np

from resample_gui.core.algebra import totals
from resample_gui.core.arrays import Counts, Floats, Ints
from resample_gui.core.basis import typical
from resample_gui.core.statistics.estimator import Estimator

MomentName = Literal["count", "mean", "var", "sd", "cov", "cor"]


def features(name: MomentName, x: Floats, y: Floats | None = None) -> list[Floats]:
    """What must be summed, besides the rows themselves, of values measured from near their centre."""
    if name in ("count", "mean"):
        return [x]
    return [x, x * x] if y is None else [x, x * x, y, y * y, x * y]


def _scatter(rows: Floats, total: Floats, squares: Floats) -> Floats:
    scatter = squares - total * total / rows
    # What is left of equal values is rounding, and would turn an undefined correlation into a number.
    return np.where(scatter <= 1e-13 * squares, 0, scatter)


def from_sums(name: MomentName, rows: Floats, sums: Floats) -> Floats:
    """The summary from the sums of `features`, which lie along the first axis. A mean lacks its centre."""
    if name in ("count", "mean"):
        return rows if name == "count" else sums[0] / rows
    if name in ("var", "sd"):
        variance = _scatter(rows, sums[0], sums[1]) / (rows - 1)
        return variance if name == "var" else np.sqrt(variance)
    product = sums[4] - sums[0] * sums[2] / rows
    if name == "cov":
        return product / (rows - 1)
    spread = np.sqrt(_scatter(rows, sums[0], sums[1])) * np.sqrt(_scatter(rows, sums[2], sums[3]))
    return np.where(spread > 0, np.clip(product / spread, -1, 1), np.nan)


class Moment(Estimator):
    smooth = True

    def __init__(self, name: MomentName, *columns: Floats) -> None:
        self.name, self.rows = name, len(columns[0])
        centres = [float(typical(column)) for column in columns]
        self.offset = centres[0] if name == "mean" else 0.0
        self.features = np.array(
            [np.ones(self.rows), *features(name, *(x - centre for x, centre in zip(columns, centres)))]
        )
        self.seconds = 1e-10 * len(self.features)
        if name == "cor":
            self.failure = (
                "a column was constant in the resample, so it had no correlation. More varied rows would help"
            )

    def _value(self, sums: Floats) -> Floats:
        return from_sums(self.name, sums[0], sums[1:])[:, None] + self.offset

    def values(self, counts: Counts) -> Floats:
        return self._value(totals(counts, self.features).T)

    def leaving_out(self, groups: Ints | None, count: int) -> Floats:
        own = (
            self.features if groups is None else np.array([np.bincount(groups, each, count) for each in self.features])
        )
        others = own.sum(axis=1, keepdims=True) - own
        # Subtracting an outlier from a sum of squares leaves only rounding, so those few are added afresh.
        for squares in own[2:5:2]:
            unit = int(squares.argmax())
            others[:, unit] = own[:, :unit].sum(axis=1) + own[:, unit + 1 :].sum(axis=1)
        return self._value(others)

    def influence(self, counts: Counts) -> Floats:
        sums = totals(counts, self.features).T[..., None]
        rows = sums[0]
        if self.name == "count":
            return np.ones((len(counts), 1, self.rows))
        x = self.features[1] - sums[1] / rows
        if self.name == "mean":
            return (x / rows)[:, None]
        value = from_sums(self.name, rows, sums[1:])
        y = x if len(sums) == 3 else self.features[3] - sums[3] / rows
        if self.name == "cor":
            x, y = x / np.sqrt(_scatter(rows, sums[1], sums[2])), y / np.sqrt(_scatter(rows, sums[3], sums[4]))
            return (x * y - value * (x * x + y * y) / 2)[:, None]
        if self.name == "sd":
            return ((x * x - value**2) / (2 * value * (rows - 1)))[:, None]
        return ((x * y - value) / (rows - 1))[:, None]
