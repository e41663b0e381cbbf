"""Each special way to the cross-products, timed against the same job without it. One that does not pay should go."""

from contextlib import ExitStack
from unittest.mock import patch

import numpy as np
from harness import Comparison, Job

import resample_gui
from resample_gui.core.linalg import cross_products, sparse_products, streamed_products
from resample_gui.core.models.regression import many_levels
from resample_gui.core.simulation import trials


def never(*arguments):
    return False


def table(rows, columns, levels=0):
    random = np.random.default_rng(1)
    data = {f"x{j}": random.normal(size=rows) for j in range(columns)}
    y = data["x0"] + random.normal(size=rows)
    if levels:
        data["site"] = np.char.add("s", random.integers(levels, size=rows).astype(str))
    return resample_gui.load(data | {"y": y, "won": np.where(y > 0, "yes", "no")}), list(data)


def job(name, method, shape, *switches):
    """`switches` are a module, a name in it, and the value that turns the path off."""

    def set_up():
        data, predictors = table(*shape) if shape else (None, [])

        def ours():
            result = resample_gui.run({"method": method(predictors)}, data)
            return [entry.se for entry in result.entries]

        def without():
            with ExitStack() as stack:
                for switch in switches:
                    stack.enter_context(patch.object(*switch))
                return ours()

        return Comparison(ours, without, np.allclose)

    return Job(name, "the same without it", 1.1, set_up)


def cross_validation(response, kind):
    return lambda predictors: {
        "kind": "cross_validation",
        "response": response,
        "predictors": predictors,
        "models": [{"kind": kind}],
    }


def simulation(predictors):
    return {"kind": "simulation", "models": [{"kind": "linear", "degree": [1, 2, 3]}]}


JOBS = [
    job(
        "Streamed: 2,000,000 × 10",
        cross_validation("y", "linear"),
        (2_000_000, 10),
        (streamed_products, "_FEWEST_ROWS", np.inf),
    ),
    job(
        "Mostly zero: linear, 100,000 rows, 95 levels",
        cross_validation("y", "linear"),
        (100_000, 2, 95),
        (cross_products, "is_sparse", never),
    ),
    job(
        "Sparse: logistic, 20,000 rows, 95 levels",
        cross_validation("won", "logistic"),
        (20_000, 2, 95),
        (sparse_products, "is_sparse", never),
    ),
    job(
        "Absorbed: linear, 50,000 rows, 500 levels",
        cross_validation("y", "linear"),
        (50_000, 2, 500),
        (many_levels, "_FEWEST_LEVELS", np.inf),
    ),
    job("Stacked: 200 simulated data sets", simulation, None, (trials, "_stacks", never)),
]
