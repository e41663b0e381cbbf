"""Each predictor may have a term of its own."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from core.prediction.cases import clean

import resample_gui
from resample_gui.core.data.rows import Rows
from resample_gui.core.design.basis import Basis
from resample_gui.core.design.design import build_design
from resample_gui.core.design.polynomials import Polynomials
from resample_gui.core.design.splines import NaturalSplines, quantile_knots, sorted_predictors
from resample_gui.core.models.regression.linear import LeastSquares
from resample_gui.core.running.runner import computing


def design_of(data):
    return build_design(Rows(resample_gui.load(data)), "y", ["a", "b", "site"], classify=False)


def test_a_spline_in_one_predictor_and_a_cubic_in_another_fit_as_in_statsmodels():
    data = clean()
    train = design_of(data)
    a, b = train.keep([0]), train.keep([1])
    knots = quantile_knots(sorted_predictors(a), 3)[0]
    with computing():
        basis = Basis(train, NaturalSplines(a, knots), Polynomials(b, 3))
        fit = LeastSquares.on(basis, np.array([basis.width])).fitted()
    spline = f"cr(a, knots={knots[0, 1:-1].tolist()}, constraints='center')"
    expected = smf.ols(f"y ~ site + {spline} + b + I(b**2) + I(b**3)", pd.DataFrame(data)).fit()
    np.testing.assert_allclose(fit.predict(train)[0, 0], expected.fittedvalues, 1e-7)
    assert dict(zip(*basis.model_matrix.in_own_units(fit.own[0])))["b^3"] == pytest.approx(expected.params["I(b ** 3)"])
