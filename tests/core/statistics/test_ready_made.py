"""Mediation, Cronbach's alpha, a marker's AUC, n in a formula, and the textbook's standard errors."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from core.inference.running import bootstrap, formula, jackknife, said
from scipy import stats
from sklearn.metrics import roc_auc_score

from resample_gui import InputError

MEDIATION = {"kind": "mediation", "response": "y", "cause": "x", "mediators": ["m", "k"], "covariates": ["site"]}
ALPHA = {"kind": "cronbach_alpha", "columns": ["x", "m", "y"]}
AUC = {"kind": "auc", "column": "rounded", "by": "won"}


def made_up(rows=40):
    random = np.random.default_rng(0)
    x, k, first, second = random.normal(size=(4, rows))
    m = 0.7 * x + first
    y = 0.6 * m + 0.3 * x - 0.4 * k + second
    site, won = np.array(list("pqr"))[np.arange(rows) % 3], np.where(y + 2 * random.normal(size=rows) > 0, "yes", "no")
    return {"x": x, "m": m, "k": k + 0.3 * x, "y": y, "site": site, "won": won, "rounded": y.round()}


def paths(frame):
    a, b = (
        [smf.ols(f"{name} ~ x + site", frame).fit().params.x for name in "mk"],
        smf.ols("y ~ x + m + k + site", frame).fit().params,
    )
    return [a[0] * b.m, a[1] * b.k, b.x, smf.ols("y ~ x + site", frame).fit().params.x]


def alpha(frame):
    covariance = frame[ALPHA["columns"]].cov().to_numpy()
    return [1.5 * (1 - covariance.trace() / covariance.sum())]


@pytest.mark.parametrize(
    ("statistic", "plain"),
    [(MEDIATION, paths), (ALPHA, alpha), (AUC, lambda frame: [roc_auc_score(frame.won == "yes", frame.rounded)])],
    ids=["mediation", "alpha", "auc"],
)
def test_the_data_its_resamples_and_its_jackknife_equal_plain_arithmetic(statistic, plain):
    data = made_up()
    result, frame = bootstrap(data, statistic, resamples=4), pd.DataFrame(data)
    assert [entry.estimate for entry in result.entries] == pytest.approx(plain(frame))
    frame = frame.iloc[result.sample.table.row_numbers - 1]
    for replicate, counts in zip(result.replicates, result.sampler.counts(range(4), result.sampler.draws)):
        assert replicate == pytest.approx(plain(frame.loc[frame.index.repeat(counts)]))
    without = jackknife(data, statistic).replicates
    for row in (0, 17, 39):
        assert without[row] == pytest.approx(plain(frame.drop(frame.index[row])))


def test_the_indirect_effects_influence_is_its_change_with_a_rows_weight():
    estimator = bootstrap(made_up(200), MEDIATION, resamples=2).sample.estimator
    counts = np.full((3, 200), 100, np.uint8)
    counts[1:, 7] = 101, 99
    up, down = estimator.values(counts)[1:]
    assert estimator.influence(counts[:1])[0, :, 7] == pytest.approx((up - down) / 2, rel=1e-4)


def test_a_category_can_be_the_cause():
    data = made_up()
    total = bootstrap(data, MEDIATION | {"cause": "won", "covariates": []}, resamples=2).entries[-1]
    assert total.name == "total effect of won = yes on y"
    assert total.estimate == pytest.approx(
        data["y"][data["won"] == "yes"].mean() - data["y"][data["won"] == "no"].mean()
    )


def test_an_item_in_reverse_and_a_marker_that_falls_are_pointed_out():
    data = made_up()
    assert said(bootstrap(data | {"m": -data["m"]}, ALPHA, resamples=2), '"m"')
    assert said(bootstrap(data, AUC | {"positive": "no"}, resamples=2), "lower values", "note")


@pytest.mark.parametrize(
    ("statistic", "words"),
    [
        (MEDIATION | {"cause": "site", "covariates": []}, "two values"),
        (MEDIATION | {"mediators": ["x"]}, "named twice"),
        (MEDIATION | {"mediators": ["twice"]}, "follows from"),
        (ALPHA | {"columns": ["x"]}, "two items"),
        (AUC | {"by": "site"}, "two classes"),
        (formula("mean(x) + mean(short) / n"), r"n\(x\)"),
    ],
)
def test_what_makes_no_sense_is_refused(statistic, words):
    data = made_up()
    with pytest.raises(InputError, match=words):
        bootstrap(data | {"twice": 2 * data["x"], "short": np.r_[data["y"][:30], [np.nan] * 10]}, statistic)


def test_n_is_the_number_of_rows_unless_it_is_a_column_inside_a_summary():
    data = made_up() | {"short": np.r_[np.arange(30.0), [np.nan] * 10], "n": np.full(40, 7.0)}
    texts = ["sd(x) / sqrt(n)", "mean(n) + n", "sd(short) / sqrt(n(short)) + n(x)"]
    found = [entry.estimate for entry in bootstrap(data, list(map(formula, texts)), resamples=2).entries]
    assert found == pytest.approx([stats.sem(data["x"]), 47, stats.sem(np.arange(30)) + 40])


@pytest.mark.parametrize(("response", "fit"), [("y", smf.ols), ("won", smf.logit)])
def test_the_textbooks_errors_and_tests_are_those_of_statsmodels(response, fit):
    data = made_up(80)
    theirs = fit(f"{response} ~ x + site", pd.DataFrame(data | {"won": 1 * (data["won"] == "yes")})).fit(
        **({"disp": 0} if response == "won" else {})
    )
    entries = bootstrap(
        data, {"kind": "coefficients", "response": response, "predictors": ["site", "x"]}, resamples=2
    ).entries
    for name, expected in (("se", theirs.bse), ("t", theirs.tvalues), ("p_value", theirs.pvalues)):
        assert [entry.more[f"textbook_{name}"] for entry in entries] == pytest.approx(list(expected), rel=1e-5)


def test_means_and_proportions_have_the_textbooks_error_and_a_median_has_none():
    data = made_up()
    won = data["won"] == "yes"
    statistics = [{"kind": kind, "column": "x"} for kind in ("mean", "median")] + [
        {"kind": "proportion", "column": "won"}
    ]
    statistics.append({"kind": "difference", "column": "x", "by": "won"})
    assert [entry.more.get("textbook_se") for entry in bootstrap(data, statistics, resamples=2).entries] == [
        pytest.approx(stats.sem(data["x"])),
        None,
        pytest.approx(np.sqrt(won.mean() * (1 - won.mean()) / 40)),
        pytest.approx(np.hypot(stats.sem(data["x"][won]), stats.sem(data["x"][~won]))),
    ]
