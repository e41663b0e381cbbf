"""Curves, against scipy's least squares started from the truth."""

import numpy as np
import pytest
from core.inference.running import bootstrap, jackknife, said, table_of
from scipy.optimize import curve_fit

import resample_gui
from resample_gui import InputError
from resample_gui.core.curves.formula import typed_curve

DOSES, TIMES = np.r_[0, np.geomspace(0.03, 30, 7)].repeat(3), np.linspace(0.2, 10, 30)
TIGHT = {"xtol": 1e-14, "ftol": 1e-14, "gtol": 1e-14}


def hill(x, bottom, top, ec50, slope):
    return bottom + (top - bottom) * x**slope / (ec50**slope + x**slope)


def decay(x, start, plateau, rate):
    return plateau + (start - plateau) * np.exp(-rate * x)


SHAPES = [
    ("dose_response", DOSES, hill, [10, 100, 1, 1.2]),
    ("dose_response", DOSES, hill, [5, -3, 0.4, 0.8]),
    ("dose_response", DOSES * 1e-9, hill, [2e5, 9e5, 2e-9, 2]),
    ("michaelis_menten", DOSES, lambda x, top, half: top * x / (half + x), [50, 2]),
    ("exponential", TIMES, decay, [25, 5, 0.4]),
    ("exponential", TIMES * 1e4, decay, [0, 3, 5e-5]),
    ("exponential", TIMES, decay, [3, 1, -0.3]),
    ("a * x ^ b", TIMES, lambda x, a, b: a * x**b, [3, -0.7]),
    (
        "y = k / (1 + exp(-r * (x - m)))",
        TIMES * 100,
        lambda x, k, r, m: k / (1 + np.exp(-r * (x - m))),
        [700, 0.01, 450],
    ),
    ("h * exp(-((x - c) / w) ^ 2)", TIMES + 400, lambda x, h, c, w: h * np.exp(-(((x - c) / w) ** 2)), [2, 404, 1.5]),
    ("v * x / (k + x + x ^ 2 / i)", DOSES, lambda x, v, k, i: v * x / (k + x + x**2 / i), [40, 0.5, 8]),
    ("a * exp(-b * exp(-c * x))", TIMES, lambda x, a, b, c: a * np.exp(-b * np.exp(-c * x)), [90, 5, 0.6]),
    ("d * (exp(-e * x) - exp(-f * x))", TIMES, lambda x, d, e, f: d * (np.exp(-e * x) - np.exp(-f * x)), [9, 0.2, 1.5]),
]


def curve(shape="dose_response", **more):
    chosen = {"curve": "formula", "expression": shape} if " " in shape else {"curve": shape}
    return {"kind": "curve", "response": "y", "predictor": "x", **chosen, **more}


def noisy(x, function, truth, seed=0, noise=0.03):
    mean = function(x, *truth)
    return {"x": x, "y": mean + noise * np.ptp(mean) * np.random.default_rng(seed).normal(size=len(x))}


def by_scipy(function, data, start):
    """In units of the starting values, so that its steps suit parameters of any size."""
    sizes = np.where(np.array(start) == 0, 1, np.abs(start))
    with np.errstate(all="ignore"):
        found, covariance = curve_fit(
            lambda x, *scaled: function(x, *scaled * sizes),
            data["x"],
            data["y"],
            start / sizes,
            method="trf",
            jac="3-point",
            **TIGHT,
        )
    return found * sizes, covariance * np.outer(sizes, sizes)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("shape", "x", "function", "truth"), SHAPES, ids=[each[0] for each in SHAPES])
def test_the_best_fit_is_found_without_starting_values(shape, x, function, truth, seed):
    data = noisy(x, function, truth, seed)
    found = [entry.estimate for entry in bootstrap(data, curve(shape), resamples=2, interval="percentile").entries]
    # Some curves have two sets of parameters that draw the same line.
    assert function(x, *found) == pytest.approx(
        function(x, *by_scipy(function, data, truth)[0]), abs=1e-6 * np.ptp(data["y"])
    )


def test_the_derivatives_are_those_of_small_steps():
    formula = typed_curve("a ^ 2 * log(b * x) - sqrt(x / c) / abs(a - 5) + log2(b) * log10(c + x) + x ^ c", "x", None)
    theta, steps = np.array([[1.3, 2.1, 0.7]]), 1e-6 * np.eye(3)
    by_steps = (formula.heights(theta + steps, TIMES) - formula.heights(theta - steps, TIMES)) / 2e-6
    assert formula.with_slopes(theta, TIMES)[1][0] == pytest.approx(by_steps, rel=1e-6)


def test_the_textbooks_errors_are_curve_fits():
    data = noisy(DOSES, hill, truth := [10, 100, 1, 1.2])
    found = [entry.more["textbook_se"] for entry in bootstrap(data, curve(), resamples=2).entries]
    assert found == pytest.approx(np.sqrt(np.diag(by_scipy(hill, data, truth)[1])), rel=1e-4)


def test_a_resample_keeps_the_doses_and_equals_a_plain_refit():
    data = noisy(DOSES, hill, truth := [10, 100, 1, 1.2])
    result = bootstrap(data, curve(), resamples=5)
    estimator, signs = result.sample.estimator, 2.0 * result.sampler.draws.coins(range(5), len(DOSES)) - 1
    for replicate, own in zip(result.replicates, signs):
        again = data | {"y": hill(DOSES, *estimator.original) + own * estimator.residuals}
        assert replicate == pytest.approx(by_scipy(hill, again, truth)[0], rel=1e-4)


def test_the_jackknife_equals_refitting():
    data = noisy(TIMES, decay, truth := [25, 5, 0.4])
    refits = [
        by_scipy(decay, {name: np.delete(each, row) for name, each in data.items()}, truth)[0] for row in range(30)
    ]
    assert jackknife(data, curve("exponential")).replicates == pytest.approx(np.array(refits), rel=1e-5)


def test_at_each_end_of_an_interval_the_fit_is_equally_worse():
    data = noisy(DOSES, hill, [10, 100, 4, 1.2], noise=0.06)
    entries = bootstrap(data, curve(), resamples=2).entries
    best = [entry.estimate for entry in entries]

    def rise(ec50):
        def held(x, bottom, top, slope):
            return hill(x, bottom, top, ec50, slope)

        squares = np.square(data["y"] - held(DOSES, *by_scipy(held, data, np.delete(best, 2))[0])).sum()
        return squares - np.square(data["y"] - hill(DOSES, *best)).sum()

    assert rise(entries[2].low) == pytest.approx(rise(entries[2].high), rel=0.01)
    assert entries[2].high / best[2] > 1.02 * best[2] / entries[2].low


@pytest.mark.parametrize("more", [{}, {"group_by": "plate"}])
def test_a_straight_line_gets_the_interval_of_a_regression(more):
    data = noisy(TIMES, decay, [25, 5, 0.1]) | {"plate": np.arange(30) % 6}
    line = bootstrap(data, {"kind": "coefficients", "response": "y", "predictors": ["x"]}, resamples=2, **more)
    for entry, rule, each in zip(
        bootstrap(data, curve("a + b * x"), resamples=2, **more).entries, line.choice.rules, line.distributions
    ):
        guard = rule.guard.interval(each, 0.95)
        assert (entry.low, entry.high) == pytest.approx((guard.low, guard.high), rel=1e-4)


def test_groups_get_their_own_curves_and_a_comparison():
    first, second = noisy(DOSES, hill, [10, 100, 0.5, 1]), noisy(DOSES, hill, [10, 80, 2, 1], seed=1)
    data = {name: np.r_[first[name], second[name]] for name in "xy"} | {"drug": np.repeat(["p", "q"], len(DOSES))}
    found = {entry.name: entry for entry in bootstrap(data, curve(by="drug"), resamples=200).entries}
    a, b = (by_scipy(hill, each, [10, 90, 1, 1])[0] for each in (first, second))
    assert found["ratio of EC50, q / p"].estimate == pytest.approx(b[2] / a[2], rel=1e-5)
    assert found["difference in level at high dose, q − p"].estimate == pytest.approx(b[1] - a[1], rel=1e-5)
    assert 2 < found["ratio of EC50, q / p"].low < 4 < found["ratio of EC50, q / p"].high < 8
    split = bootstrap(data, curve(), for_each="drug", resamples=200)
    assert [entry.estimate for entry in split.entries] == pytest.approx([*a, *b], rel=1e-5)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(("shape", "plateau"), [("dose_response", 1), ("michaelis_menten", 0), ("exponential", 1)])
def test_a_plateau_that_is_never_reached_is_undetermined(shape, plateau, seed):
    result = bootstrap(noisy(TIMES, lambda x: 3 * x, [], seed), curve(shape), resamples=99)
    assert result.entries[plateau].high is None and said(result, "undetermined")


def test_fits_that_fail_are_counted():
    result = bootstrap(noisy(DOSES, hill, [10, 100, 2, 5], seed=2, noise=0.05), curve(), resamples=500)
    assert 0 < result.entries[0].failed == np.isnan(result.replicates[:, 0]).sum() < 500
    assert said(result, "of 500 resamples")


@pytest.mark.parametrize("splits", [{"kind": "k_fold", "folds": 5}, {"kind": "leave_one_out"}])
def test_as_a_model_it_predicts_as_a_refit_does_and_beats_a_line(splits):
    data = noisy(TIMES, decay, truth := [25, 5, 0.6])
    models = [{"kind": "curve", "curve": "exponential"}, {"kind": "linear"}]
    method = {"kind": "cross_validation", "response": "y", "predictors": ["x"], "models": models}
    fold = np.arange(30) % splits.get("folds", 30)
    result = resample_gui.run(
        {"method": method | {"splits": {"kind": "from_column", "column": "fold"}}}, table_of(data | {"fold": fold})
    )
    errors = [
        data["y"][fold == each]
        - decay(TIMES[fold == each], *by_scipy(decay, {n: v[fold != each] for n, v in data.items()}, truth)[0])
        for each in set(fold)
    ]
    assert result.entries[0].estimate == pytest.approx(np.square(np.concatenate(errors)).mean(), rel=1e-6)
    printed = resample_gui.run({"method": method | {"splits": splits}}, table_of(data)).to_dict()
    assert [each["estimate"] for each in printed["model"]["coefficients"]] == pytest.approx(
        by_scipy(decay, data, truth)[0], rel=1e-6
    )


@pytest.mark.parametrize(
    ("statistic", "words"),
    [
        (curve(predictor="log"), "below 0"),
        (curve(predictor="few"), "too few"),
        (curve("a + b"), "does not use the predictor"),
        (curve("2 * x"), "0 parameters"),
        (curve("a * mean(x)"), "other rows"),
        (curve("a * log(x)"), "no value in some rows"),
        (curve("a * x", start="b = 1"), 'no parameter "b"'),
        (curve("a * x", start="a = one"), "no starting value"),
        ([curve(), {"kind": "mean", "column": "y"}], "analysis of their own"),
    ],
)
def test_what_cannot_be_fitted_is_refused(statistic, words):
    with pytest.raises(InputError, match=words):
        bootstrap(noisy(DOSES, hill, [1, 2, 1, 1]) | {"log": DOSES - 1, "few": np.arange(24) % 3}, statistic)
