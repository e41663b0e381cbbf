"""The plain permutation tests, of the statistic itself. They are exact only if the shuffled rows are all alike."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from resample_gui.core.arrays import Array, Floats, Mask
from resample_gui.core.data.rows import Rows
from resample_gui.core.estimators.base import Estimator
from resample_gui.core.estimators.contrast import centre_of
from resample_gui.core.estimators.spearman import Ranking
from resample_gui.core.linalg.scaling import rounding_of, standardised
from resample_gui.core.problems import Fix, InputError
from resample_gui.core.running.stopping import checkpoint
from resample_gui.core.shuffling.arrangements import constant_in_groups, rearranging, sign_flips
from resample_gui.core.shuffling.null import Null


@dataclass(frozen=True)
class _Doubled:
    """An estimator over two copies of the rows, of which a 0/1 label draws each row's first or its second."""

    estimator: Estimator

    def __call__(self, labels: Array) -> Floats:
        return self.estimator.values(np.concatenate([labels, 1 - labels], axis=1))[:, 0]


def of_two_groups(x: Floats, first: Mask, compare: Callable[[Floats, Mask], Estimator], by: str, rows: Rows) -> Null:
    """`compare` sets the rows that a mask marks against the rest."""
    labels = first.astype(np.uint8)
    statistic = _Doubled(compare(np.tile(x, 2), np.arange(2 * len(x)) < len(x)))
    arrangements = rearranging(labels, labels, rows, f'the labels in "{by}"')
    checkpoint()
    # Moving one group by the data's rounding shows what that comes to in the statistic's own units.
    before, after = statistic(labels[None])[0], compare(x + rounding_of(x) * labels, first).original[0]
    return Null(arrangements, statistic, labels, np.nan_to_num(abs(after - before), posinf=0))


def of_pairs(x: Floats, y: Floats, of: str, rows: Rows) -> Null:
    if rows.times is not None:
        raise InputError(
            "Swapping pairs treats rows as independent, but these are in time order. Studentize the test.",
            "studentize",
            Fix("Studentize it", {"method": {"studentize": True}}),
        )
    estimator, kept = centre_of(of, np.concatenate([x - y, y - x])), np.ones(len(x), np.uint8)
    return Null(sign_flips(rows), _Doubled(estimator), kept, rounding_of(x) + rounding_of(y))


@dataclass(frozen=True, eq=False)
class _Correlations:
    x: Floats
    y: Array

    def _moved(self, orders: Array) -> Floats:
        return self.y.take(orders)

    def __call__(self, orders: Array) -> Floats:
        y = self._moved(orders)
        # Groups of unequal size change the moved column's mean and spread.
        scatter = np.vecdot(y, y) - y.sum(axis=1) ** 2 / len(self.x)
        return np.clip(y @ self.x / np.sqrt(scatter * len(self.x)), -1, 1)


class _Reranked(_Correlations):
    """Ranks change when the values of unequal groups are exchanged. `y` numbers the distinct values in order."""

    def _moved(self, orders: Array) -> Floats:
        levels = int(self.y.max()) + 1
        moved = self.y.take(orders) + levels * np.arange(len(orders))[:, None]
        sizes = np.bincount(moved.ravel(), minlength=levels * len(orders)).reshape(-1, levels)
        return (sizes.cumsum(axis=1) - (sizes + len(self.x)) / 2).take(moved)


def of_correlation(x: Floats, y: Floats, names: tuple[str, str], ranked: bool, rows: Rows) -> Null:
    moved = names[1]
    if constant_in_groups(x, rows):
        x, y, moved = y, x, names[0]
    order = np.arange(len(x), dtype=np.int32)
    arrangements = rearranging(order, y, rows, f'"{moved}"')
    (x, x_rounding), (y, y_rounding) = (standardised(Ranking(each).ranks if ranked else each) for each in (x, y))
    among_groups = not arrangements.units.are_rows
    correlations = (
        _Reranked(x, Ranking(y).level) if ranked and among_groups and np.isfinite(y[0]) else _Correlations(x, y)
    )
    return Null(arrangements, correlations, order, x_rounding + y_rounding)
