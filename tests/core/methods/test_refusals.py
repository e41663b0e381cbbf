import json
import re

import numpy as np
import pytest
from core.inference.running import CORRELATION, DIFFERENCE, LINE, MEAN, MEDIAN, formula, run

from resample_gui.core.inference.intervals import INTERVALS
from resample_gui.core.problems import InputError
from resample_gui.report import build_report

ROWS = np.arange(300)
DATA = {"x": np.sin(ROWS), "y": np.cos(ROWS), "t": ROWS, "site": ROWS // 10, "one": ["a"] * 300}
DATA |= {"arm": np.where(ROWS % 2, "a", "b"), "three": np.array(list("pqr"))[ROWS % 3], "empty": np.full(300, np.nan)}
PAIRED = CORRELATION | {"kind": "paired_difference"}


def calling(function):
    return {"kind": "function", "function": function, "columns": "x"}


@pytest.mark.parametrize(
    ("statistic", "fields", "words", "field"),
    [
        (MEAN | {"column": "arm"}, {}, "holds text.*Choose", "column"),
        (MEAN | {"column": "empty"}, {}, "2 usable rows.*Leave out", "column"),
        (MEAN, {"level": 1}, "less than 1", "level"),
        (MEAN, {"resamples": 1}, "at least 2", "resamples"),
        (MEAN, {"for_each": "t"}, "300 different.*Choose", "for_each"),
        (MEAN, {"order_by": "t", "scheme": {"kind": "rows"}}, "time order.*Use stationary", "scheme"),
        (MEAN, {"group_by": "site", "scheme": {"kind": "circular_blocks"}}, "separate.*whole groups", "scheme"),
        (LINE, {"group_by": "site", "scheme": {"kind": "residuals"}}, "separate.*whole groups", "scheme"),
        (MEAN, {"group_by": "site", "scheme": {"kind": "rows", "strata": "arm"}}, "several values.*Remove", "strata"),
        (MEAN, {"scheme": {"kind": "rows", "strata": "t"}}, "nothing to vary.*Remove", "strata"),
        (MEAN, {"scheme": {"kind": "wild"}}, "linear regression.*resample rows", "scheme"),
        (MEAN, {"scheme": {"kind": "circular_blocks", "length": 300}}, "300 rows.*shorter", "length"),
        (DIFFERENCE | {"by": "three"}, {}, "two groups.*Choose the two", "levels"),
        (DIFFERENCE | {"by": "one"}, {}, "two groups.*Choose a column", "levels"),
        (DIFFERENCE | {"levels": ["a", "a"]}, {}, "Both groups.*Choose", "levels"),
        (DIFFERENCE | {"levels": ["a", "z"]}, {}, 'no value "z"', "levels"),
        (DIFFERENCE, {"for_each": "arm"}, "Where arm = a", "for_each"),
        (LINE | {"model": {"kind": "linear", "degree": [1, 2]}}, {}, "sweep.*single degree", "degree"),
        (LINE | {"model": {"kind": "logistic"}}, {}, "classes.*Choose", "response"),
        (LINE | {"predictors": ["y"]}, {}, "is the response.*Remove", "predictors"),
        (calling(lambda: 1), {}, "TypeError.*one array", "function"),
        (calling(lambda x: "text"), {}, "ValueError.*a number", "function"),
        (calling(lambda x: []), {}, "no values", "function"),
        (calling(np.unique), {}, "300 values.*as many", "function"),
    ],
)
def test_a_bad_bootstrap_is_refused_with_cause_and_remedy(statistic, fields, words, field):
    with pytest.raises(InputError, match=words) as refusal:
        run("bootstrap", DATA, statistic, **fields)
    assert refusal.value.field == field


def test_pairs_in_time_order_are_not_swapped():
    with pytest.raises(InputError, match=r"time order.*Studentize"):
        run("permutation_test", DATA, PAIRED, order_by="t", studentize=False)


def test_a_run_too_large_for_memory_is_refused():
    with pytest.raises(InputError, match=r"GB of memory.*fewer resamples"):
        run("bootstrap", DATA, calling(lambda x: np.zeros(100_000)), resamples=10_000_000)


TESTABLE = [
    *(
        DIFFERENCE | {"kind": kind, "of": of}
        for kind in ("difference", "ratio")
        for of in ("mean", "median", "proportion")
    ),
    DIFFERENCE | {"kind": "cohens_d"},
    DIFFERENCE | {"by": "three", "levels": ["r", "p"]},
    *(CORRELATION | {"measure": measure} for measure in ("pearson", "spearman")),
    *(PAIRED | {"of": of} for of in ("mean", "median")),
]
ESTIMABLE = [
    *TESTABLE,
    *(MEAN | {"kind": kind} for kind in ("mean", "sd", "variance", "trimmed_mean", "proportion")),
    MEDIAN,
    MEAN | {"kind": "quantile", "q": 1},
    *map(
        formula,
        (
            "log(mean(x)) / sd(y)",
            "median(abs(x - median(x)))",
            "cor(x - mean(x), y)",
            "mean(x) - mean(y)",
            "exp(mean(x))",
        ),
    ),
    calling(np.max),
    *(LINE | {"response": y, "predictors": xs} for y in ("y", "arm", "three") for xs in (["x"], ["x", "site", "won"])),
    LINE | {"model": {"kind": "linear", "degree": 3}},
]
MODELS = [
    {"kind": "model_score", "response": y, "predictors": "x", "models": {"kind": kind}, "metric": metric}
    for y, kind, metric in (("y", "linear", "r2"), ("arm", "logistic", "auc"), ("three", "lda", None))
]
SCHEMES = [{"kind": kind} for kind in ("circular_blocks", "stationary_blocks", "residuals", "wild")]


def pick(random, options):
    return options[random.integers(len(options))]


def random_table(random):
    rows = pick(random, [2, 3, 4, 6, 10, 25, 40])

    def numbers():
        shapes = [random.normal(size=rows), random.integers(3, size=rows), np.ones(rows), np.arange(rows) == 0]
        values = pick(random, [*shapes, shapes[0]]) * pick(random, [1] * 12 + [0.1, 1e-170, 1e170, 1e307])
        return np.where(random.random(rows) < pick(random, [0, 0, 0.2]), np.nan, values + pick(random, [0, 0, 0, 1e12]))

    texts = {
        name: random.choice(list(levels), rows) for name, levels in (("arm", "ab"), ("three", "pqr"), ("won", "nnny"))
    }
    return texts | {
        "x": numbers(),
        "y": numbers(),
        "t": random.permutation(rows),
        "site": random.integers(5, size=rows),
    }


def random_analysis(random):
    kind = pick(random, ["bootstrap", "bootstrap", "jackknife", "permutation_test"])
    fields = pick(random, [{}, {}, {"group_by": "site"}, {"group_by": "three"}, {"order_by": "t"}])
    if kind == "permutation_test":
        return (
            kind,
            pick(random, TESTABLE + MODELS),
            fields | {"resamples": pick(random, [2, 15]), "studentize": random.random() < 0.7},
        )
    fields |= {"for_each": pick(random, [None, None, None, "won"])}
    if kind == "bootstrap":
        fields |= {"resamples": pick(random, [2, 25]), "interval": pick(random, [*INTERVALS, *["auto"] * 6])}
        fields |= {"scheme": pick(random, [None] * 8 + [*SCHEMES, {"kind": "rows", "strata": "arm"}])}
        fields |= {"level": pick(random, [0.95, 0.95, 1e-20, 1 - 1e-16])}
    return kind, [pick(random, ESTIMABLE) for _ in range(pick(random, [1, 1, 2]))], fields


def check_at_random(seed):
    """Whether it ran. Whatever is null must come with a problem that speaks of something missing."""
    random = np.random.default_rng(seed)
    columns, (kind, statistic, fields) = random_table(random), random_analysis(random)
    try:
        result = run(kind, columns, statistic, **fields)
    except InputError:
        return False
    printed, report = (
        json.loads(json.dumps(result.to_dict(), allow_nan=False)),
        build_report(result, full=seed % 5 == 0),
    )
    assert not re.search(r"\b(nan|None|inf)\b", f"{report.headline} {report.methods}"), seed
    figures = {"bootstrap": ["se", "low", "high"], "jackknife": ["se"], "permutation_test": ["p_value"]}[kind]
    reasons = " ".join(problem["message"] for problem in printed["problems"])
    for entry in printed["results"]:
        if any(entry[figure] is None for figure in ["estimate", *figures]):
            assert any(words in reasons for words in ("has no ", "here is no ", "too large")), (seed, printed)
        elif kind == "bootstrap":
            assert entry["low"] <= entry["high"], (seed, printed)
    return True


@pytest.mark.parametrize("first", range(0, 600, 150))
def test_any_table_gives_a_result_or_a_refusal(first):
    assert sum(map(check_at_random, range(first, first + 150))) > 60
