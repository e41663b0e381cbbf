"""The quick ways to many logistic fits, against fitting each afresh with scikit-learn."""

import numpy as np
import pytest
from core.inference.running import jackknife, table_of
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

import resample_gui
from resample_gui.core.linalg.logistic_one_out import OneOutSeries


def refit(x, y):
    return LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-13, max_iter=200).fit(x, y)


@pytest.fixture(params=["normal", "heavy tails", "rare class"])
def long_table(request):
    random = np.random.default_rng(3)
    x = random.standard_t(2.5, (3_000, 2)) if request.param == "heavy tails" else random.normal(size=(3_000, 2))
    y = random.random(3_000) < expit(x @ [1, -0.5] - (4 if request.param == "rare class" else 0))
    extreme = np.argsort(-np.abs(x).max(axis=1))[:6]
    rows = [*extreme, *np.flatnonzero(y)[:6], *np.flatnonzero(~y)[:6]]
    return x, y, rows, {"a": x[:, 0], "b": x[:, 1], "won": np.where(y, "yes", "no")}


@pytest.fixture
def trusted(monkeypatch):
    seen, without = [], OneOutSeries.without

    def counting(self, rows):
        beta, own = without(self, rows)
        seen.extend(own)
        return beta, own

    monkeypatch.setattr(OneOutSeries, "without", counting)
    return seen


def test_the_jackknife_of_a_long_table_is_that_of_refitting(long_table, trusted):
    x, y, rows, data = long_table
    result = jackknife(data, {"kind": "coefficients", "response": "won", "predictors": ["a", "b"]})
    assert np.mean(trusted) > 0.8
    for row in rows:
        fit = refit(np.delete(x, row, 0), np.delete(y, row))
        assert result.replicates[row] == pytest.approx([*fit.intercept_, *fit.coef_[0]], abs=1e-7)


def test_leave_one_out_of_a_long_table_is_that_of_refitting(long_table, trusted):
    x, y, rows, data = long_table
    method = {"kind": "cross_validation", "response": "won", "predictors": ["a", "b"]}
    method |= {"models": [{"kind": "logistic"}], "splits": {"kind": "leave_one_out"}}
    held_out = resample_gui.run({"method": method}, table_of(data)).scores.evaluation.held_out
    assert np.mean(trusted) > 0.8
    for row in rows:
        expected = refit(np.delete(x, row, 0), np.delete(y, row)).predict_proba(x[[row]])[0]
        assert held_out.predictions[0, :, row] == pytest.approx(expected, abs=1e-7)


def test_folds_of_many_classes_are_those_of_refitting():
    random = np.random.default_rng(4)
    x = random.normal(size=(6_000, 4))
    y = (x @ random.normal(size=(4, 30)) / 2 + random.gumbel(size=(6_000, 30))).argmax(axis=1)
    data = {f"x{j}": own for j, own in enumerate(x.T)}
    method = {"kind": "cross_validation", "response": "y", "predictors": list(data), "models": [{"kind": "logistic"}]}
    table = table_of(data | {"y": np.char.add("c", (y + 10).astype(str))})
    result = resample_gui.run({"method": method | {"splits": {"kind": "k_fold", "repeats": 1}}}, table)
    held_out = result.scores.evaluation.held_out
    for fold in (0, 7):
        test = held_out.rows[held_out.folds == fold]
        expected = refit(np.delete(x, test, 0), np.delete(y, test)).predict_proba(x[test])
        assert pytest.approx(expected, abs=1e-6) == held_out.predictions[0][:, held_out.folds == fold].T
