"""Short ways to run an analysis on arrays."""

from collections import deque
from pathlib import Path

import numpy as np
from scipy.signal import lfilter

import resample_gui
from resample_gui.core.analysis import as_analysis, steps
from resample_gui.core.data.table import Column, Table
from resample_gui.core.methods.base import RunContext
from resample_gui.core.running.runner import computing, in_turn, on_threads

MEAN = {"kind": "mean", "column": "x"}
MEDIAN = {"kind": "median", "column": "x"}
DIFFERENCE = {"kind": "difference", "column": "x", "by": "arm"}
CORRELATION = {"kind": "correlation", "columns": ["x", "y"]}
LINE = {"kind": "coefficients", "response": "y", "predictors": ["x"]}


def table_of(columns):
    """Built directly, which simulations can afford to do thousands of times."""
    if isinstance(columns, Table):
        return columns

    def column(name, values):
        if values.dtype.kind != "U":
            return Column(name, "number", values.astype(float))
        levels, codes = np.unique(values, return_inverse=True)
        return Column(name, "category", codes.astype(np.int32), levels.tolist())

    return Table(tuple(column(name, np.asarray(values)) for name, values in columns.items()))


def stepping(kind, columns, statistic, seed=1, earlier=None, runner=on_threads, **fields):
    analysis = as_analysis({"seed": seed, "method": {"kind": kind, "statistic": statistic, **fields}})
    return steps(analysis, table_of(columns), runner, earlier)


def run(kind, columns, statistic, **fields):
    return deque(stepping(kind, columns, statistic, **fields), 1)[0]


def bootstrap(columns, statistic, **fields):
    return run("bootstrap", columns, statistic, **fields)


def jackknife(columns, statistic, **fields):
    return run("jackknife", columns, statistic, **fields)


def permutation_test(columns, statistic, **fields):
    return run("permutation_test", columns, statistic, **fields)


def sample_of(columns, statistic, **fields):
    method = as_analysis({"method": {"kind": "jackknife", "statistic": statistic, **fields}}).method
    with computing():
        return method.sample(RunContext(table_of(columns), 1, in_turn))[0]


def said(result, words, severity="warning"):
    return any(words in problem.message and problem.severity == severity for problem in result.problems)


def example(name):
    return resample_gui.load(Path(__file__).parents[3] / "assets" / "examples" / name)


def autoregressive(random, rows, phi):
    return lfilter([1], [1, -phi], random.normal(size=rows + 100))[100:]


def formula(expression):
    return {"kind": "formula", "expression": expression}
