"""The metrics, each a function of tallies and the positive class. NaN means that it has no value there."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np

from resample_gui.core import tallies as t
from resample_gui.core.arrays import Floats
from resample_gui.core.declaration import Labels
from resample_gui.core.table import Kind


@dataclass(frozen=True)
class Metric:
    """`row_loss` names the tallies of the loss that it averages over rows and of its square, where it has one."""

    name: str
    label: str
    suits: Kind
    value: Callable[[Floats, int], Floats]
    higher_is_better: bool = False
    row_loss: tuple[int, int] | None = None
    of_positive: bool = False

    def __reduce__(self) -> tuple[Callable[[str], "Metric"], tuple[str]]:
        return metric_named, (self.name,)

    @property
    def sign(self) -> int:
        """Multiplies a value into a loss, of which less is better."""
        return -1 if self.higher_is_better else 1

    def limits(self, classes: int) -> tuple[float, float]:
        """The least and the greatest value that it can have."""
        if self.name == "brier":
            return 0, 1 if classes == 2 else 2
        if self.name == "r2":
            return -np.inf, 1
        return 0, np.inf if self.suits == "number" or self.name == "log_loss" else 1

    @property
    def title(self) -> str:
        return self.label[0].upper() + self.label[1:]


def _mean_loss(name: str, label: str, suits: Kind, loss: int, squared: int) -> Metric:
    return Metric(name, label, suits, lambda sums, _: sums[loss] / sums[t.ROWS], row_loss=(loss, squared))


def _r2(sums: Floats, _: int) -> Floats:
    variation = sums[t.RESPONSE_SQUARED] - sums[t.RESPONSE] ** 2 / sums[t.ROWS]
    return np.where(variation > 1e-12 * sums[t.RESPONSE_SQUARED], 1 - sums[t.SQUARED] / variation, np.nan)


def _balanced_accuracy(sums: Floats, _: int) -> Floats:
    right, _predicted, actual = t.by_class(sums)
    present = (actual > 0).sum(axis=0)
    return np.where(present > 1, np.nansum(right / actual, axis=0) / present, np.nan)


def _of_positive(name: str, label: str, formula: Callable[[Floats, Floats, Floats, Floats], Floats]) -> Metric:
    def value(sums: Floats, positive: int) -> Floats:
        right, predicted, actual = t.by_class(sums)[:, positive]
        return formula(right, predicted, actual, sums[t.ROWS])

    return Metric(name, label, "category", value, higher_is_better=True, of_positive=True)


def _specificity(right: Floats, predicted: Floats, actual: Floats, rows: Floats) -> Floats:
    return np.where(rows > actual, 1 - (predicted - right) / (rows - actual), np.nan)


METRICS = {
    metric.name: metric
    for metric in (
        _mean_loss("mse", "MSE", "number", t.SQUARED, t.FOURTH),
        Metric(
            "rmse",
            "RMSE",
            "number",
            lambda sums, _: np.sqrt(sums[t.SQUARED] / sums[t.ROWS]),
            row_loss=(t.SQUARED, t.FOURTH),
        ),
        _mean_loss("mae", "MAE", "number", t.ABSOLUTE, t.SQUARED),
        Metric("r2", "R²", "number", _r2, higher_is_better=True),
        _mean_loss("error_rate", "error rate", "category", t.MISSES, t.MISSES_SQUARED),
        Metric("balanced_accuracy", "balanced accuracy", "category", _balanced_accuracy, higher_is_better=True),
        _of_positive("sensitivity", "sensitivity", lambda right, _, actual, rows: right / actual),
        _of_positive("specificity", "specificity", _specificity),
        _of_positive("f1", "F1", lambda right, predicted, actual, _: 2 * right / (predicted + actual)),
        Metric(
            "auc",
            "AUC",
            "category",
            lambda sums, _: sums[t.RANKED] / sums[t.PAIRS],
            higher_is_better=True,
            of_positive=True,
        ),
        _mean_loss("log_loss", "log loss", "category", t.LOG_LOSS, t.LOG_LOSS_SQUARED),
        _mean_loss("brier", "Brier score", "category", t.BRIER, t.BRIER_SQUARED),
    )
}
DEFAULT_METRIC = {"number": "mse", "category": "error_rate"}

MetricName = Annotated[
    Literal[
        "mse",
        "rmse",
        "mae",
        "r2",
        "error_rate",
        "balanced_accuracy",
        "sensitivity",
        "specificity",
        "f1",
        "auc",
        "log_loss",
        "brier",
    ],
    Labels(**{name: metric.title for name, metric in METRICS.items()}),
]


def metric_named(name: str) -> Metric:
    return METRICS[name]
