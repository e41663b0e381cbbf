import pickle

import numpy as np
import pytest
from core.inference.running import bootstrap, formula, sample_of

from resample_gui.core.data.expressions import MOST_DEPTH, parse
from resample_gui.core.data.tokens import spelt
from resample_gui.core.problems import InputError

DATA = {"x": [1, 2, 6], "mean": [3, 3, 6], "a b": [0, 0, 3], "text": list("abc")}


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("1 + 2 * mean(x)", 7),
        ("(1 + 2) * mean(x)", 9),
        ("10 - mean(x) - 2", 5),
        ("18 / mean(x) / 2", 3),
        ("-mean(x)^2", -9),
        ("2^mean(x)^2", 512),
        ("mean(x) ** -1 * 6", 2),
        ("2 * -mean(x) + +1", -5),
        ("6 ÷ mean(x) × 2 − 1", 3),
        ("1.5e1 + .5 + 2. * MEAN(x)", 21.5),
        ("mean(mean)", 4),
        ("mean(\"a b\") + mean('a b') + mean(`a b`) + mean(“a b”)", 4),
        ("exp(mean(log(x)))", 12 ** (1 / 3)),
        ("quantile(x, 3 / 4)", 4),
        ("sqrt(abs(-var(x))) - sd(x) + cov(x, 1)", 0),
        ("  mean(\n x )\t", 3),
    ],
)
def test_a_formula_has_the_value_of_ordinary_arithmetic(expression, expected):
    assert sample_of(DATA, formula(expression)).estimator.original[0] == pytest.approx(expected)


@pytest.mark.parametrize("name", ["x", "a b", 'say "hi"', "2x", "é.1", "a-b", "x\n", "it's", "×", ")", "1e5"])
def test_any_name_can_be_spelt(name):
    assert parse(spelt(name)) == name


@pytest.mark.parametrize(
    ("expression", "words"),
    [
        ("   ", "empty"),
        ("mean(x", "closing bracket"),
        ("mean(x))", "character 8"),
        ("mean(x) +", "ends where"),
        ("mean(a b)", "in quotes"),
        ('mean("a b)', "never closed"),
        ("meen(x)", 'Did you mean "mean"'),
        ("mean(y)", 'no column "y"'),
        ("mean(text)", "holds text"),
        ("cov(x)", "takes 2 values"),
        ("x + mean(x)", "whole column"),
        ("1 + 1", "no column"),
        ("quantile(x, 2)", "from 0 to 1"),
        ("quantile(x, x)", "from 0 to 1"),
        ('mean(log("a b"))', "no value in 2 rows"),
        ("__import__('os').getcwd()", "no function"),
        ("mean(x).real", "character 8"),
        ("[x for x in y]", "character 1"),
        ("mean(x); 1", "character 8"),
        ("mean(x)\0", "character 8"),
        ("mean(x)" + "+1" * 5000, "Shorten"),
        ("(" * 190 + "mean(x)" + ")" * 190, "Simplify"),
        ("-" * 390 + "mean(x)", "Simplify"),
        ("mean(x)" + "+1" * 190, "Simplify"),
    ],
    ids=lambda text: repr(text[:20]),
)
def test_a_broken_formula_is_refused_with_its_cause(expression, words):
    with pytest.raises(InputError, match=words) as refusal:
        bootstrap(DATA, formula(expression))
    assert refusal.value.field == "expression"


@pytest.mark.parametrize(
    "expression",
    [
        "mean(x)" + "+0" * (MOST_DEPTH - 2),
        "mean(" * (MOST_DEPTH - 1) + "x" + ")" * (MOST_DEPTH - 1),
        "(" * 6 + "mean(x)" + ("+0" * 11 + ")") * 6,
    ],
    ids=["long", "deep", "both"],
)
def test_the_deepest_formula_can_be_sent_to_a_worker(expression):
    estimator = pickle.loads(pickle.dumps(sample_of(DATA, formula(expression)).estimator))  # noqa: S301
    assert estimator.values(np.ones((1, 3), np.uint8))[0, 0] == pytest.approx(3)


def test_a_tower_of_powers_overflows_at_once():
    result = bootstrap(DATA, formula("9^9^9^9 * mean(x)"), resamples=20)
    assert result.entries[0].estimate is None
    assert "no value" in " ".join(problem.message for problem in result.problems)
