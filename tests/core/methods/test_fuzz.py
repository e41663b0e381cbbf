"""Random small tables and analyses give a result or a refusal, and every null has its reason."""

import json
import re

import numpy as np
import pytest
from core.prediction.cases import CLASSIFIERS, REFITTED, REGRESSORS

import resample_gui
from resample_gui.core.metrics import METRICS
from resample_gui.report import build_report


def pick(rng, options):
    return options[rng.integers(len(options))]


def numbers(rng, rows):
    makers = [
        lambda: rng.normal(size=rows),
        lambda: rng.normal(size=rows),
        lambda: rng.integers(3, size=rows) * 1.0,
        lambda: np.full(rows, 0.1),
        lambda: np.arange(rows) * 1.0,
        lambda: (np.arange(rows) == 1) * 1.0,
        lambda: rng.standard_cauchy(rows) ** 5,
        lambda: 1e12 + rng.normal(size=rows),
        lambda: rng.normal(size=rows) * 10.0 ** pick(rng, [-200, -40, 40, 200]),
        lambda: np.where(rng.random(rows) < 0.2, np.nan, rng.normal(size=rows)),
    ]
    return pick(rng, makers)()


def labels(rng, rows):
    levels = rng.integers(2, 5)
    return rng.choice(list("pqrs")[:levels], rows, p=rng.dirichlet(np.full(levels, 2)))


def random_splits(rng):
    return pick(
        rng,
        [
            {"kind": "validation_set", "train_fraction": rng.uniform(0.1, 0.95), "repeats": pick(rng, [1, 3])},
            {"kind": "leave_one_out"},
            {"kind": "k_fold", "folds": pick(rng, [2, 3, 5]), "repeats": pick(rng, [1, 2])},
            {"kind": "from_column", "column": "fold"},
            {
                "kind": "rolling",
                "folds": pick(rng, [1, 3]),
                "gap": pick(rng, [0, 1]),
                "window": pick(rng, [None, 1, 8]),
            },
            {
                "kind": "bootstrap",
                "resamples": pick(rng, [1, 4]),
                "estimator": pick(rng, ["out_of_bag", "632+", "optimism"]),
            },
        ],
    )


def random_case(seed):
    rng = np.random.default_rng(seed)
    rows, classify = pick(rng, [2, 3, 5, 8, 13, 21, 30]), rng.random() < 0.5
    data = {f"x{j}": pick(rng, [numbers, numbers, labels])(rng, rows) for j in range(rng.integers(1, 4))}
    pool = (CLASSIFIERS if classify else REGRESSORS) + (REFITTED if rng.random() < 0.1 else [])
    models = [pick(rng, pool) for _ in range(rng.integers(1, 3))]
    metrics = [name for name, metric in METRICS.items() if (metric.suits == "category") == classify]
    method = {"response": "y", "predictors": list(data), "splits": random_splits(rng), "metric": pick(rng, metrics)}
    method["models"] = [
        model if rng.random() < 0.5 else {"kind": model["kind"], **({"trees": 2} if "trees" in model else {})}
        for model in models
    ]
    method |= pick(
        rng, [{}, {}, {}, {}, {"group_by": "group"}, {"order_by": "time", "splits": {"kind": "rolling", "folds": 2}}]
    )
    method |= pick(
        rng,
        [
            {"kind": "cross_validation"},
            {"kind": "cross_validation"},
            {"kind": "cross_validation", "overlay": rows < 10},
            {
                "kind": "nested_cross_validation",
                "inner_splits": random_splits(rng),
                "select": pick(rng, ["best", "one_se"]),
            },
            {"kind": "learning_curve", "sizes": 3},
        ],
    )
    data["y"] = (labels if classify else numbers)(rng, rows)
    data |= {
        "fold": rng.integers(3, size=rows),
        "group": rng.integers(6, size=rows),
        "time": rng.integers(40, size=rows),
    }
    return {"seed": seed, "method": method}, data


@pytest.mark.parametrize("first", range(0, 600, 100))
def test_a_random_analysis_gives_a_result_or_a_refusal(first):
    answered = sum(map(is_answered, range(first, first + 100)))
    assert answered > 30


def is_answered(seed):
    try:
        printed = resample_gui.run(*random_case(seed)).to_dict()
    except resample_gui.InputError as error:
        assert ". " in str(error), f"seed {seed} is refused without a remedy"
        return False
    json.dumps(printed, allow_nan=False)
    said = " ".join(problem["message"] for problem in printed["problems"])
    assert printed["complete"], seed
    assert "nan" not in said.split(), seed
    for entry in printed["results"]:
        assert entry["estimate"] is not None or "has no value" in said, seed
        assert entry["low"] is None or entry["low"] <= entry["high"], seed
        assert entry["low"] is not None or "has no value" in said or "no interval" in said, seed
        assert entry["se"] is not None or "no standard error" in said, seed
    return True


def random_statistic(rng):
    contrasts = {"kind": "contrasts", "column": "y", "by": "arm", "of": pick(rng, ["mean", "mean", "median"])}
    contrasts |= pick(rng, [{}, {"against": "p"}]) | pick(
        rng, [{}, {}, {"effect": "ratio"}, {"effect": "standardised"}, {"across": "two"}]
    )
    curve = {
        "kind": "curve",
        "response": "y",
        "predictor": pick(rng, ["x", "dose", "dose"]),
        "by": pick(rng, [None, None, "two"]),
    }
    curve["curve"] = pick(rng, ["dose_response", "michaelis_menten", "exponential", "formula"])
    return pick(
        rng,
        [
            contrasts,
            contrasts,
            contrasts,
            contrasts | {"column": "two", "of": "proportion", "across": None},
            curve | {"expression": pick(rng, ["a * x ^ b", "a + b * log(x + c)", "a * b * x"])},
            {
                "kind": "mediation",
                "response": "y",
                "cause": pick(rng, ["dose", "two"]),
                "mediators": ["x"],
                "covariates": pick(rng, [[], ["arm"]]),
            },
            {"kind": "cronbach_alpha", "columns": ["x", "y", "dose"]},
            {"kind": "auc", "column": "y", "by": "two"},
        ],
    )


def random_estimation(seed):
    rng = np.random.default_rng(seed)
    rows, statistic = pick(rng, [3, 5, 8, 13, 21, 40]), random_statistic(rng)
    data = {
        "x": numbers(rng, rows),
        "y": numbers(rng, rows),
        "arm": labels(rng, rows),
        "dose": 2.0 ** rng.integers(6, size=rows) - 1,
    }
    data |= {"two": rng.choice(["no", "yes"], rows), "time": np.arange(rows), "side": rng.integers(2, size=rows)}
    data["group"] = pick(rng, [rng.integers(6, size=rows), np.char.add(data["arm"], rng.choice(list("123"), rows))])
    bootstrap = {
        "kind": "bootstrap",
        "resamples": 30,
        "interval": pick(rng, ["auto", "auto", "auto", "bca", "studentized"]),
    }
    methods = [bootstrap, bootstrap, bootstrap | {"for_each": "side"}, {"kind": "jackknife"}]
    if statistic["kind"] == "contrasts":
        methods.append({"kind": "permutation_test", "resamples": 50, "studentize": rng.random() < 0.7})
    method = pick(rng, methods) | pick(
        rng, [{}, {}, {}, {"group_by": "group"}, {"group_by": "group"}, {"order_by": "time"}]
    )
    return {"seed": seed, "method": method | {"statistic": statistic}}, data


def is_estimated(seed):
    try:
        result = resample_gui.run(*random_estimation(seed))
    except resample_gui.InputError as error:
        assert ". " in str(error), f"seed {seed} is refused without a remedy"
        return False
    printed, report = result.to_dict(), build_report(result)
    json.dumps(printed, allow_nan=False)
    words = " ".join([report.headline, report.results, report.methods, *(each.message for each in result.problems)])
    assert not re.search(r"\b(nan|inf|None)\b", words), seed
    for entry in printed["results"]:
        assert entry["low"] is None or entry["low"] <= entry["high"], seed
        assert entry["p_value"] is None or 0 < entry["p_value"] <= 1, seed
        if result.method.kind == "bootstrap" and entry["low"] is None:
            assert any(each.severity == "warning" for each in result.problems), seed
    return True


def test_a_random_comparison_or_curve_gives_a_report_or_a_refusal():
    assert sum(map(is_estimated, range(150))) > 60
