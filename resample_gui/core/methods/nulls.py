"""Statistics as functions of an arrangement of the data, for permutation tests."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Protocol

import numpy as np

from resample_gui.core.arrangements import Arrangements, constant_in_groups, rearranging, sign_flips
from resample_gui.core.arrays import Array, Floats
from resample_gui.core.basis import typical
from resample_gui.core.evaluation import Evaluation
from resample_gui.core.methods.prediction import Prediction, Study
from resample_gui.core.problems import InputError
from resample_gui.core.rows import Rows
from resample_gui.core.runner import in_turn
from resample_gui.core.statistics.comparisons import PairedDifference, TwoGroups, centre_of
from resample_gui.core.statistics.estimator import Estimator
from resample_gui.core.statistics.spearman import Ranking
from resample_gui.core.statistics.summaries import Correlation
from resample_gui.core.stopping import checkpoint


class ModelScore(Prediction):
    """A model's cross-validated score. With a sweep it is the best score, chosen anew in every shuffle."""

    label = "A model's score against chance"
    kind: Literal["model_score"] = "model_score"


class Rearranged(Protocol):
    def __call__(self, arrangements: Array, /) -> Floats: ...


@dataclass(frozen=True, eq=False)
class Null:
    """`statistic` of `original` is the observed value. `seconds` is a rough cost of one arrangement.

    A value within `rounding` of the observed one may differ only because decimals are stored inexactly.
    """

    name: str
    arrangements: Arrangements
    statistic: Rearranged
    original: Array
    seconds: float
    rounding: float = 0.0

    @cached_property
    def observed(self) -> float:
        return float(self.statistic(self.original[None])[0])

    @property
    def tolerance(self) -> float:
        """Values this close to the observed one are tied with it."""
        return self.rounding + 1e-13 * abs(self.observed)


def _rounding(x: Floats) -> float:
    """How far a mean of some of these values can be off, from storing them and from adding them."""
    centre = typical(x)
    return float(np.finfo(float).eps * (8 * abs(centre) + (8 + np.sqrt(len(x))) * np.abs(x - centre).mean()))


@dataclass(frozen=True)
class _Doubled:
    """An estimator over two copies of the rows, of which a 0/1 label draws each row's first or its second."""

    estimator: Estimator

    def __call__(self, labels: Array) -> Floats:
        return self.estimator.values(np.concatenate([labels, 1 - labels], axis=1))[:, 0]


def of_two_groups(statistic: TwoGroups, rows: Rows) -> Null:
    (x, what), (sides, names) = statistic.measured(rows.table), statistic.sides(rows.table)
    first, labels = np.arange(2 * len(x)) < len(x), sides[0].astype(np.uint8)
    estimator = statistic.compare(np.tile(x, 2), [first, ~first])
    arrangements = rearranging(labels, labels, rows, f'the labels in "{statistic.by}"')
    checkpoint()
    # Moving one group by the data's rounding shows what that comes to in the statistic's own units.
    before = _Doubled(estimator)(labels[None])[0]
    after = statistic.compare(x + _rounding(x) * labels, sides).original[0]
    seconds, name = len(x) * (2e-9 + 2 * estimator.seconds), statistic.name(what, *names)
    return Null(name, arrangements, _Doubled(estimator), labels, seconds, np.nan_to_num(abs(after - before), posinf=0))


def of_pairs(statistic: PairedDifference, rows: Rows) -> Null:
    if rows.times is not None:
        raise InputError(
            "Swapping pairs treats rows as independent, but these are in time order. Use the bootstrap.", "order_by"
        )
    x, y = statistic.pair(rows.table)
    estimator, kept = centre_of(statistic.of, np.concatenate([x - y, y - x])), np.ones(len(x), np.uint8)
    seconds = len(x) * (1e-9 + 2 * estimator.seconds)
    return Null(statistic.name, sign_flips(rows), _Doubled(estimator), kept, seconds, _rounding(x) + _rounding(y))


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


def of_correlation(statistic: Correlation, rows: Rows) -> Null:
    (x, y), moved, size = statistic.pair(rows.table), statistic.columns[1], rows.table.rows
    if constant_in_groups(x, rows):
        x, y, moved = y, x, statistic.columns[0]
    order = np.arange(size, dtype=np.int32)
    arrangements = rearranging(order, y, rows, f'"{moved}"')
    ranked = statistic.measure == "spearman"
    (x, x_rounding), (y, y_rounding) = (_standardised(Ranking(each).ranks if ranked else each) for each in (x, y))
    among_groups = not arrangements.units.are_rows
    correlations = (
        _Reranked(x, Ranking(y).level) if ranked and among_groups and np.isfinite(y[0]) else _Correlations(x, y)
    )
    return Null(statistic.name, arrangements, correlations, order, 5e-9 * size, x_rounding + y_rounding)


def _standardised(x: Floats) -> tuple[Floats, float]:
    """With mean 0 and variance 1, or NaN if constant; and its rounding in those units."""
    centred = x - typical(x)
    size = np.abs(centred).max()
    scaled = centred / size
    return (scaled - scaled.mean()) / scaled.std(), float(_rounding(x) / size / scaled.std())


@dataclass(frozen=True, eq=False)
class _BestScores:
    statistic: ModelScore
    study: Study

    def evaluation(self, order: Array) -> Evaluation:
        design = self.study.design.with_response(self.study.design.y[order])
        return Evaluation(self.statistic.contest(self.study, design), self.study.plan(design=design))

    def __call__(self, orders: Array) -> Floats:
        scores = (self.study.scores(self.evaluation(order).finish(in_turn)) for order in orders)
        sign = self.study.metric.sign
        return np.array([sign * np.fmin.reduce(sign * each.estimates) for each in scores])


class _OfModel(Null):
    @property
    def tolerance(self) -> float:
        """Fitting loses more digits than adding does."""
        return 1e-9 * abs(self.observed)


def of_model(statistic: ModelScore, study: Study) -> Null:
    order, scores = np.arange(study.design.rows, dtype=np.int32), _BestScores(statistic, study)
    first = scores.evaluation(order)
    first.contest.check(first.plan)
    candidates = first.contest.candidates
    whose = candidates[0].name if len(candidates) == 1 else f"the best of {len(candidates)} models"
    arrangements = rearranging(order, study.design.y, study.rows, f'"{statistic.response}"')
    seconds = first.seconds + 6e-4 * len(statistic.models) + 5e-8 * len(order)
    return _OfModel(f"{study.metric.label} of {whose}", arrangements, scores, order, seconds)
