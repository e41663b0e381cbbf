"""Statistics as functions of an arrangement of the data, for permutation tests."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Protocol

import numpy as np

from resample_gui.core.arrangements import Arrangements, constant_in_groups, rearranging, sign_flips
from resample_gui.core.arrays import Array, Floats
from resample_gui.core.evaluation import Evaluation
from resample_gui.core.methods.prediction import Prediction, Study
from resample_gui.core.problems import InputError
from resample_gui.core.rows import Rows
from resample_gui.core.runner import in_turn
from resample_gui.core.statistics.comparisons import PairedDifference, TwoGroups, centre_of
from resample_gui.core.statistics.estimator import Estimator
from resample_gui.core.statistics.ranks import Ranking
from resample_gui.core.statistics.summaries import Correlation


class ModelScore(Prediction):
    """A model's cross-validated score. With a sweep it is the best score, chosen anew in every shuffle."""

    label = "A model's score against chance"
    kind: Literal["model_score"] = "model_score"


class Rearranged(Protocol):
    def __call__(self, arrangements: Array, /) -> Floats: ...


@dataclass(frozen=True, eq=False)
class Null:
    """`statistic` of `original` is the observed value. `seconds` is a rough cost of one arrangement."""

    name: str
    arrangements: Arrangements
    statistic: Rearranged
    original: Array
    seconds: float

    @cached_property
    def observed(self) -> float:
        return float(self.statistic(self.original[None])[0])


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
    return Null(
        statistic.name(what, *names), arrangements, _Doubled(estimator), labels, len(x) * (2e-9 + 2 * estimator.seconds)
    )


def of_pairs(statistic: PairedDifference, rows: Rows) -> Null:
    if rows.times is not None:
        raise InputError(
            "Swapping pairs treats rows as independent, but these are in time order. Use the bootstrap.", "order_by"
        )
    differences = np.subtract(*statistic.pair(rows.table))
    estimator = centre_of(statistic.of, np.concatenate([differences, -differences]))
    name, kept = statistic.estimator(rows.table).names[0], np.ones(len(differences), np.uint8)
    return Null(name, sign_flips(rows), _Doubled(estimator), kept, 6e-9 * len(kept))


@dataclass(frozen=True, eq=False)
class _Correlations:
    x: Floats
    y: Floats

    def __call__(self, orders: Array) -> Floats:
        y = self.y.take(orders)
        # Groups of unequal size change the moved column's mean and spread.
        scatter = np.vecdot(y, y) - y.sum(axis=1) ** 2 / len(self.x)
        if not (self.x.any() and self.y.any()):
            return np.full(len(orders), np.nan)
        return y @ self.x / np.sqrt(scatter * (self.x @ self.x))


def of_correlation(statistic: Correlation, rows: Rows) -> Null:
    (x, y), moved, size = statistic.pair(rows.table), statistic.columns[1], rows.table.rows
    if constant_in_groups(x, rows):
        x, y, moved = y, x, statistic.columns[0]
    order = np.arange(size, dtype=np.int32)
    arrangements = rearranging(order, y, rows, f'"{moved}"')
    if statistic.measure == "spearman":
        x, y = (Ranking(each).centred(np.ones((1, size), np.uint8))[0] for each in (x, y))
    x, y = (each - each[0] for each in (x, y))
    return Null(
        statistic.estimator(rows.table).names[0],
        arrangements,
        _Correlations(x - x.mean(), y - y.mean()),
        order,
        4e-9 * size,
    )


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


def of_model(statistic: ModelScore, study: Study) -> Null:
    order, scores = np.arange(study.design.rows, dtype=np.int32), _BestScores(statistic, study)
    first = scores.evaluation(order)
    first.contest.check(first.plan)
    candidates = first.contest.candidates
    whose = candidates[0].name if len(candidates) == 1 else f"the best of {len(candidates)} models"
    arrangements = rearranging(order, study.design.y, study.rows, f'"{statistic.response}"')
    return Null(
        f"{study.metric.label} of {whose}", arrangements, scores, order, first.seconds + 1e-3 * len(statistic.models)
    )
