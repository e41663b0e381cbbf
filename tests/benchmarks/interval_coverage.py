"""python tests/benchmarks/interval_coverage.py [DATA SETS] simulates how often each 95% interval holds the truth."""

import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special, stats

import resample_gui
from resample_gui.core.intervals import INTERVALS

SIZES = (15, 50, 200)
RESAMPLES = 999
Columns = dict[str, np.ndarray]


@dataclass(frozen=True)
class Case:
    """`truth` is that of the statistic's last value."""

    statistic: dict[str, Any]
    draw: Callable[[np.random.Generator, int], Columns]
    truth: float


def of_column(kind: str, population: Any, truth: float, **fields: Any) -> Case:
    return Case(
        {"kind": kind, "column": "x", **fields},
        lambda random, rows: {"x": population.rvs(size=rows, random_state=random)},
        truth,
    )


def line(random: np.random.Generator, rows: int) -> Columns:
    x, error = random.normal(size=(2, rows))
    return {"x": x, "y": x + error, "uneven": x + error * x, "won": (random.random(rows) < special.expit(x)) * 1.0}


def two_groups(random: np.random.Generator, rows: int) -> Columns:
    first = np.arange(rows) % 3 == 0
    return {"x": random.exponential(1 + first), "arm": np.where(first, "a", "b")}


NORMAL, SKEWED, TIED = stats.norm(), stats.lognorm(1), stats.poisson(2)
SLOPE = {"kind": "coefficients", "predictors": ["x"]}
CASES = {
    "Mean, normal": of_column("mean", NORMAL, 0),
    "Mean, lognormal": of_column("mean", SKEWED, SKEWED.mean()),
    "Proportion of 0.2": of_column("mean", stats.bernoulli(0.2), 0.2),
    "Median, lognormal": of_column("median", SKEWED, 1),
    "Median, Poisson": of_column("median", TIED, 2),
    "0.9 quantile, normal": of_column("quantile", NORMAL, NORMAL.ppf(0.9), q=0.9),
    "SD, normal": of_column("sd", NORMAL, 1),
    "SD, exponential": of_column("sd", stats.expon(), 1),
    "Correlation of 0.71": Case({"kind": "correlation", "columns": ["x", "y"]}, line, np.sqrt(0.5)),
    "Difference, exponential": Case({"kind": "difference", "column": "x", "by": "arm"}, two_groups, 1),
    "Slope, uneven errors": Case(SLOPE | {"response": "uneven"}, line, 1),
    "Logistic slope": Case(SLOPE | {"response": "won", "model": {"kind": "logistic"}}, line, 1),
}


def simulate(name: str, rows: int, datasets: int) -> np.ndarray:
    """(2, intervals): the shares of data sets in which each held the truth, and in which there was none."""
    case, random = CASES[name], np.random.default_rng([rows, *name.encode()])
    method = {"kind": "bootstrap", "statistic": case.statistic, "resamples": RESAMPLES, "interval": "studentized"}
    ends = np.full((2, datasets, len(INTERVALS)), np.nan)
    for seed in range(datasets):
        try:
            result: Any = resample_gui.run({"seed": seed, "method": method}, case.draw(random, rows))
        except resample_gui.InputError:
            continue
        with np.errstate(all="ignore"):
            intervals = [result.distributions[-1].interval(kind, 0.95) for kind in INTERVALS]
        ends[:, seed] = [each.low for each in intervals], [each.high for each in intervals]
    return np.array([(ends[0] <= case.truth) & (case.truth <= ends[1]), np.isnan(ends[0])]).mean(axis=1)


def cell(held: float, lacking: float) -> str:
    return f"{100 * held:.0f}" + f" ({100 * lacking:.0f})" * bool(lacking >= 0.005)


def main(datasets: int) -> None:
    print(f"| Statistic, data | Rows | {' | '.join(INTERVALS.values())} |\n|---|--:|{'--:|' * len(INTERVALS)}")
    # Most small samples separate the classes, which leaves no interval to compare.
    runs = [(name, rows) for name in CASES for rows in SIZES if (name, rows) != ("Logistic slope", SIZES[0])]
    found = []
    with ProcessPoolExecutor() as pool:
        for (name, rows), shares in zip(runs, pool.map(simulate, *zip(*runs), [datasets] * len(runs))):
            print(f"| {name} | {rows} | {' | '.join(map(cell, *shares))} |", flush=True)
            found.append(100 * shares[0])
    shortfalls = np.maximum(95 - np.array(found), 0)
    for label, figures in (("Mean shortfall from 95", shortfalls.mean(axis=0)), ("Worst", shortfalls.max(axis=0))):
        print(f"| **{label}** | | {' | '.join(f'{figure:.1f}' for figure in figures)} |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 500)
