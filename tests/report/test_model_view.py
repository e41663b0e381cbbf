"""The Model tab, the charts of probabilities, and the spreadsheet formula."""

import ast
import operator
import re

import numpy as np
import pandas as pd
import pytest
from core.prediction.cases import TERMS, analysis, clean, held_out
from sklearn.inspection import partial_dependence
from sklearn.linear_model import Lasso, LogisticRegression
from sklearn.preprocessing import StandardScaler

import resample_gui
from resample_gui.report import build_report
from resample_gui.report.chart import Line, Points

DATA = pd.DataFrame(clean(200))
DATA["site"] = DATA.site.replace({"north": 'no"r=th'})
AB = ["a", "b"]
OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}
FUNCTIONS = {
    **{"EXP": np.exp, "LN": np.log, "MAX": max, "NA": lambda: np.nan},
    **{"AND": lambda *each: all(each), "OR": lambda *each: any(each), "COUNT": lambda *each: np.isfinite(each).sum()},
    **{
        "IF": lambda test, yes, no: yes if test else no,
        "IFERROR": lambda value, other: value if np.isfinite(value) else other,
    },
}


def as_a_spreadsheet(formula, cells):
    """Works out the few functions that our formulas use. An empty cell is NaN or ''."""
    parts = re.split(r'("(?:[^"]|"")*")', formula.removeprefix("=").replace('&""=', "="))
    source = "".join(
        repr(part[1:-1].replace('""', '"')) if at % 2 else part.replace("=", "==").replace("^", "**")
        for at, part in enumerate(parts)
    )

    def value(node):
        match node:
            case ast.Constant(value=constant):
                return constant
            case ast.Name(id=cell):
                return cells[ord(cell[0]) - ord("A")]
            case ast.UnaryOp(operand=operand):
                return -value(operand)
            case ast.BinOp(left=left, op=op, right=right):
                return OPERATORS[type(op)](value(left), value(right))
            case ast.Compare(left=left, comparators=[right]):
                return value(left) == value(right)
        return FUNCTIONS[node.func.id](*map(value, node.args))

    return value(ast.parse(source, mode="eval").body)


def reported(model, response="y", predictors=AB, **more):
    result = resample_gui.run(analysis([model], response, predictors, **more), DATA)
    report = build_report(result)
    return result, {each.name: each for each in report.charts}, {each.name: each for each in report.grids}


@pytest.mark.parametrize("gaps", ["drop", "impute"])
@pytest.mark.parametrize(
    ("response", "model"),
    [
        ("y", {"kind": "linear", "terms": TERMS}),
        ("y", {"kind": "linear", "degree": 4}),
        ("y", {"kind": "spline"}),
        ("y", {"kind": "pls"}),
        ("y", {"kind": "forward", "size": 4}),
        ("count", {"kind": "poisson", "terms": TERMS[1:]}),
        ("two", {"kind": "logistic", "terms": TERMS}),
        ("three", {"kind": "elastic_net", "penalty": 0.01, "terms": TERMS}),
    ],
)
def test_the_spreadsheet_formula_gives_the_same_predictions(response, model, gaps):
    data = DATA.assign(
        a=DATA.a.where(DATA.index % 9 > 0),
        site=DATA.site.where(DATA.index % 7 > 0),
        size=np.exp(DATA.fold + DATA.index % 5),
    )
    settings = analysis(
        [model], response, [*AB, "site", "logged"], incomplete_rows=gaps, positive="no" if response == "two" else None
    )
    settings["prepare"] = [{"kind": "compute", "name": "logged", "expression": "log(size) / 2"}]
    sheet, new = build_report(resample_gui.run(settings, data)).spreadsheet, data[:30].assign(b=2 * data.b - 10)
    rows = new.fillna({"site": ""})[list(sheet.inputs)].to_numpy()
    found = [[as_a_spreadsheet(formula, row) for row in rows] for formula in sheet.formulas]
    assert "size" in sheet.inputs and "logged" not in sheet.inputs
    np.testing.assert_allclose(found, resample_gui.predict(settings, new, data).predictions[: len(found)], 1e-8)


def test_the_equation_is_in_words():
    slope, intercept = np.polyfit(DATA.b, DATA.y, 1)
    report = build_report(resample_gui.run(analysis([{"kind": "linear"}], "y", ["b"]), DATA))
    assert report.equation == f"y = {intercept:.3f} − {-slope:.4f} × b"


def test_the_path_has_the_standardised_coefficients_and_the_number_kept():
    _, charts, grids = reported({"kind": "lasso", "penalty": [0.01, 0.7, 5]})
    line = next(each for each in charts["Model"].marks if each.label == "a")
    expected = Lasso(0.01, tol=1e-10).fit(StandardScaler().fit_transform(DATA[AB]), DATA.y).coef_[0]
    assert line.y[0] == pytest.approx(expected)
    assert [[str(cell) for cell in row] for row in grids["Path"].rows] == [
        ["5", "0", ""],
        ["0.7", "1", "a"],
        ["0.01", "2", "a and b"],
    ]


def test_the_selection_has_its_order_and_the_folds_that_agreed():
    grid = reported({"kind": "forward", "size": 2}, predictors=["fold", "b", "a"])[2]["Selection"]
    assert [[str(cell) for cell in row] for row in grid.rows] == [["1", "a", "10"], ["2", "b", "10"]]


def test_the_leaves_of_a_tree_hold_the_rows_that_their_rules_say():
    leaves = reported({"kind": "tree", "depth": 3}, predictors=["b", "fold"])[2]["Leaves"].rows
    for rule, rows, prediction in leaves:
        own = DATA.query(rule.replace("≤", "<=").replace("−", "-"))
        assert len(own) == rows.value and own.y.mean() == pytest.approx(float(prediction.replace("−", "-")), rel=0.01)
    assert sum(rows.value for _, rows, _ in leaves) == 200


def test_an_effect_is_the_partial_dependence():
    few = DATA[:60]
    report = build_report(resample_gui.run(analysis([{"kind": "logistic"}], "two", AB), few))
    [curve] = next(each for each in report.charts if each.name == "Model").panels[1].marks
    fit = LogisticRegression(C=np.inf, tol=1e-10).fit(few[AB], few.two)
    expected = partial_dependence(fit, few[AB], ["b"], custom_values={"b": curve.x}, response_method="predict_proba")
    np.testing.assert_allclose(curve.y, expected["average"][0], atol=1e-5)


def test_the_threshold_moves_the_confusion_matrix_and_the_points_on_the_curves():
    result, charts, _ = reported({"kind": "logistic"}, "two", threshold=0.25)
    called, truth = held_out(result)[0, 1] >= 0.25, (DATA.two == "yes").to_numpy()
    [on_roc], [on_benefit] = (
        [each for each in charts[name].marks if isinstance(each, Points)] for name in ("ROC", "Decision")
    )
    assert (on_roc.x, on_roc.y) == ([called[~truth].mean()], [called[truth].mean()])
    assert on_benefit.y[0] == pytest.approx(np.mean(called & truth) - np.mean(called & ~truth) / 3)
    assert charts["Confusion"].marks[-1].texts[3].startswith(f"{np.sum(called & truth)} (")


def test_the_smooth_calibration_curve_follows_lowess():
    from statsmodels.nonparametric.smoothers_lowess import lowess

    result, charts, _ = reported({"kind": "lda"}, "two")
    curve = [each for each in charts["Calibration"].marks if isinstance(each, Line)][-1]
    expected = lowess(1.0 * (DATA.two == "yes"), held_out(result)[0, 1], frac=0.75, it=0, xvals=curve.x)
    np.testing.assert_allclose(curve.y, expected.clip(0, 1), atol=0.005)


def test_each_fold_and_each_group_has_its_score():
    result, _, grids = reported(
        {"kind": "linear"}, splits={"kind": "k_fold", "folds": 2, "repeats": 3}, group_by="fold"
    )
    squares = (held_out(result)[0, 0] - DATA.y) ** 2
    assert [row[2].value for row in grids["Groups"].rows] == pytest.approx(squares.groupby(DATA.fold).mean().tolist())
    assert len(grids["Folds"].rows) == 6
    assert np.mean([row[3].value for row in grids["Folds"].rows]) == pytest.approx(result.entries[0].estimate)
