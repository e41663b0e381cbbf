"""Summaries that follow from sums: count, mean, variance, SD, covariance and correlation."""

from copy import copy
from functools import cached_property
from typing import Literal

import numpy as np

from resample_gui.core.arrays import Counts, Floats, Ints
from resample_gui.core.estimators.base import Estimator
from resample_gui.core.linalg.blocks import row_blocks
from resample_gui.core.linalg.scaling import typical
from resample_gui.core.linalg.totals import totals
from resample_gui.core.running.stopping import checkpoint

MomentName = Literal["count", "mean", "var", "sd", "cov", "cor"]
NO_CORRELATION = "a column was constant in the resample, so it had no correlation. More varied rows would help"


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
    # Whether its column is the difference of two columns of 0s and 1s.
    paired_indicators = False
    # Whether each row stands for a group of the original rows.
    is_pooled = False

    def __init__(self, name: MomentName, *columns: Floats) -> None:
        checkpoint()
        self.name, self.columns, self.rows = name, columns, len(columns[0])
        centres = [float(typical(column)) for column in columns]
        self.offset = centres[0] if name == "mean" else 0.0
        self.features = np.array(
            [np.ones(self.rows), *features(name, *(x - centre for x, centre in zip(columns, centres)))]
        )
        if name == "cor":
            self.failure = NO_CORRELATION

    def _value(self, sums: Floats) -> Floats:
        values = from_sums(self.name, sums[0], sums[1:])[:, None] + self.offset
        # A mean of zeros must be exactly 0, or dividing by it would give a huge number and not a failure.
        values[np.abs(values) < 4e-15 * abs(self.offset)] = 0
        return values

    def values(self, counts: Counts) -> Floats:
        return self._value(totals(counts, self.features).T)

    def pooled(self, groups: Ints, count: int) -> "Moment":
        pooled = copy(self)
        pooled.is_pooled = True
        pooled.rows, pooled.features = count, np.array([np.bincount(groups, each, count) for each in self.features])
        return pooled

    def leaving_out(self, groups: Ints | None, count: int) -> Floats:
        own = (self if groups is None else self.pooled(groups, count)).features
        total, values = own.sum(axis=1, keepdims=True), np.empty((count, 1))
        for block in row_blocks(count, 2):
            values[block] = self._value(total - own[:, block])
        # Subtracting an outlier from a sum leaves only rounding, so those few are added afresh.
        for unit in {*own[1:].argmax(axis=1), *own[1:].argmin(axis=1)}:
            values[unit] = self._value((own[:, :unit].sum(axis=1) + own[:, unit + 1 :].sum(axis=1))[:, None])
        return values

    def influence(self, counts: Counts) -> Floats:
        return (self._slopes(totals(counts, self.features).T[..., None]) @ self.features)[:, None]

    @cached_property
    def _products(self) -> Floats:
        """Of each feature with each later one. The first is all ones, so the features themselves lead."""
        first, second = np.triu_indices(len(self.features))
        return self.features[first] * self.features[second]

    def variances(self, counts: Counts) -> Floats:
        """(resamples, 1): the scatter of the influences, without listing them. The rows must not be pooled."""
        sums, count = totals(counts, self._products), len(self.features)
        slopes, (first, second) = self._slopes(sums.T[:count, :, None]), np.triu_indices(count)
        terms = slopes[:, first] * slopes[:, second] * np.where(first == second, 1, 2) * sums
        scatter = terms.sum(axis=1) - np.square(np.vecdot(slopes, sums[:, :count])) / sums[:, 0]
        # What is left of equal values is rounding.
        return np.where(scatter > 1e-13 * np.abs(terms).sum(axis=1), scatter, 0)[:, None]

    def _slopes(self, sums: Floats) -> Floats:
        """(resamples, features): how fast the value changes with each of the sums (features, resamples, 1)."""
        rows, means, unit = sums[0], sums / sums[0], np.eye(len(sums))
        if self.name in ("count", "mean"):
            return np.ones_like(rows) * unit[0] if self.name == "count" else (unit[1] - means[1] * unit[0]) / rows

        def scatter(x: int, y: int, product: int) -> Floats:
            return unit[product] - means[x] * unit[y] - means[y] * unit[x] + means[x] * means[y] * unit[0]

        value = from_sums(self.name, rows, sums[1:])
        if self.name == "cor":
            xx, yy = _scatter(rows, sums[1], sums[2]), _scatter(rows, sums[3], sums[4])
            return scatter(1, 3, 5) / np.sqrt(xx * yy) - value * (scatter(1, 1, 2) / xx + scatter(3, 3, 4) / yy) / 2
        if self.name == "sd":
            return np.where(value == 0, 0, (scatter(1, 1, 2) - value**2 * unit[0]) / (2 * value * (rows - 1)))
        return ((scatter(1, 1, 2) if self.name == "var" else scatter(1, 3, 5)) - value * unit[0]) / (rows - 1)
