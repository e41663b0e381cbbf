"""Tests for rows in time order, which allow for a steady drift and for memory."""

from dataclasses import dataclass, replace

import numpy as np

from resample_gui.core.arrays import Array, Floats
from resample_gui.core.data.rows import Rows
from resample_gui.core.data.units import Units
from resample_gui.core.linalg.scaling import less_fit, standardised
from resample_gui.core.problems import InputError
from resample_gui.core.shuffling.arrangements import SignFlips
from resample_gui.core.shuffling.null import Null
from resample_gui.core.shuffling.studentized import of_two_columns
from resample_gui.core.theory.first_order import FirstOrder
from resample_gui.core.theory.series import FEWEST_ROWS, Series

_MOST_LAGS, _ROWS_A_LAG = 13, 8
# A column whose trend leaves less than this share of its variance is time itself, under another name.
_ALL_TREND = 1e-3


def trend_columns(rows: Rows) -> Floats:
    """(rows, 2): a constant, and the time."""
    assert rows.times is not None
    return np.column_stack([np.ones(rows.table.rows), np.nan_to_num(standardised(rows.times.values)[0])])


def _require_length(rows: Rows) -> None:
    if rows.table.rows < FEWEST_ROWS:
        raise InputError(
            f"A series needs at least {FEWEST_ROWS} rows to show its drift and memory, but this has "
            f"{rows.table.rows}. Use a longer one.",
            "order_by",
        )


@dataclass(frozen=True, eq=False)
class _CosineT:
    """`terms` (rows, 1 + cosines) holds what each innovation adds to the estimate, and to each cosine's term."""

    terms: Floats

    def __call__(self, kept: Array) -> Floats:
        sums = (2.0 * kept - 1) @ self.terms
        return sums[:, 0] / np.sqrt(np.vecdot(sums[:, 1:], sums[:, 1:]) + 1e-28)


def _of_coefficient(y: Floats, tested: Floats, others: Floats, rows: Rows) -> tuple[Null, float]:
    """The test of one column of a regression, and its coefficient."""
    assert rows.times is not None
    _require_length(rows)
    size = np.abs(y).max() or 1.0
    errors, matrix = less_fit(y / size, others), np.column_stack([others, tested])
    model = FirstOrder.of(matrix, np.eye(matrix.shape[1])[-1:], less_fit(errors, matrix))
    series, kept = Series(model), np.ones(len(y), np.uint8)
    forms = series.forms(model.estimands[0])
    terms = np.ascontiguousarray((series.on_innovations(forms) * series.innovations(errors)).T)
    description = f'giving a random sign to each step along "{rows.times.name}" that an AR(1) does not explain'
    arrangements = SignFlips(kept, Units.of(len(y)), description)
    null = Null(arrangements, _CosineT(terms), kept, 1e-9, 1e-9, "Cosine t")
    return null, float(forms[0] @ errors * size)


def of_level(differences: Floats, rows: Rows) -> Null:
    return _of_coefficient(differences, np.ones(len(differences)), np.empty((len(differences), 0)), rows)[0]


def of_step(x: Floats, first: Floats, medians: bool, rows: Rows) -> Null:
    """Whether the two labels differ, beyond a steady drift."""
    trend = trend_columns(rows)
    if less_fit(first, trend).var() < _ALL_TREND * first.var():
        raise InputError(
            "The rows have only two times, one for each group, so a difference cannot be told from a drift. Take the "
            "rows as independent, or use a finer column of times.",
            "order_by",
        )
    x = x - np.median(x)
    if not medians:
        null, step = _of_coefficient(x, first, trend, rows)
        return replace(null, adjusted=("Allowing for a steady drift, the difference", step))
    # Ranks keep the extremes from deciding a test of medians, and taking the drift off first keeps it straight.
    ranks = np.argsort(np.argsort(less_fit(x, trend), kind="stable"), kind="stable")
    return _of_coefficient(ranks / len(x), first, trend, rows)[0]


def _prewhitened(x: Floats, trend: Floats) -> Floats:
    """What neither the trend nor the last few values explain. Akaike's criterion says how few."""
    most = min(max(len(x) // _ROWS_A_LAG, 1), _MOST_LAGS)

    def columns(lags: int, first: int) -> Floats:
        return np.column_stack([trend[first:], *(x[first - lag : len(x) - lag] for lag in range(1, lags + 1))])

    # The last column of R holds what each column explains beyond those before it.
    triangle = np.asarray(np.linalg.qr(np.column_stack([columns(most, most), x[most:]]), "r"))
    explained = np.square(triangle[:, -1])
    left = np.cumsum(explained[::-1])[::-1][trend.shape[1] + 1 :]
    lags = 1 + int(np.argmin((len(x) - most) * np.log(left + 1e-300) + 2 * np.arange(len(left))))
    return less_fit(x[lags:], columns(lags, lags))


def of_two_series(x: Floats, y: Floats, moved: str, rows: Rows) -> Null:
    assert rows.times is not None
    _require_length(rows)
    trend, (x, y) = trend_columns(rows), (np.nan_to_num(standardised(each)[0]) for each in (x, y))
    for time, other in ((x, y), (y, x)):
        if less_fit(time, trend).var() < _ALL_TREND:
            # The question is then whether there is a drift, so it must not be taken off.
            return _of_coefficient(other, time, trend[:, :1], rows)[0]
    x, y = _prewhitened(x, trend), _prewhitened(y, trend)
    x, y = x[-len(y) :], y[-len(x) :]
    description = f'shuffling "{moved}" once each series\' drift and memory along "{rows.times.name}" were taken out'
    correlation = float(np.mean(standardised(x)[0] * standardised(y)[0]))
    return replace(of_two_columns(x, y, description), adjusted=("Without drift and memory, it", correlation))
