"""The steps of `prepare`, against pandas."""

import numpy as np
import pandas as pd
import pytest
from core.prediction.cases import analysis, clean

import resample_gui
from resample_gui.core.analysis import as_recipe

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "x": np.where(np.arange(40) == 3, np.nan, RNG.normal(size=40)),
        "body mass": RNG.uniform(1, 9, 40),
        "site": RNG.choice(["east", "north", "west"], 40),
        "day": RNG.permutation(pd.date_range("1969-11-20", periods=40, freq="9D")),
    }
)


def prepared(*steps, frame=FRAME, **reading):
    recipe = as_recipe(reading, steps)
    return recipe.prepared(resample_gui.load(frame, recipe.before_steps))


def compute(expression, name="new", **more):
    return {"kind": "compute", "name": name, "expression": expression, **more}


def words(column):
    return [column.spell(value) for value in column.values]


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ('log10("body mass") / x^2', np.log10(FRAME["body mass"]) / FRAME.x**2),
        ("month(day)", FRAME.day.dt.month),
        ("weekday(day)", FRAME.day.dt.isocalendar().day),
        ("year(day) - 1960", FRAME.day.dt.year - 1960),
        ("lag(x, 2)", FRAME.sort_values("day").x.shift(2).sort_index()),
        ("x - lag(x, 1)", FRAME.sort_values("day").x.diff().sort_index()),
    ],
)
def test_a_computed_number(expression, expected):
    np.testing.assert_allclose(prepared(compute(expression)).column("new").values, expected.astype(float))


def test_a_lag_stays_within_each_series():
    expected = FRAME.sort_values("day").groupby("site").x.shift().sort_index()
    np.testing.assert_allclose(prepared(compute("lag(x, 1)", within="site")).column("new").values, expected)


def test_a_lag_follows_the_time_order_of_the_analysis():
    data = clean() | {"t": np.arange(90.0)[::-1]}
    lagged = analysis([{"kind": "linear"}], predictors=["before"], order_by="t") | {
        "prepare": [compute("lag(y, 1)", "before")]
    }
    design = resample_gui.run(lagged, data).study.design
    np.testing.assert_array_equal(design.numbers[0][1:], design.y[:-1])


def test_a_condition_is_a_category_that_is_missing_only_where_it_cannot_be_told():
    assert words(prepared(compute("x > 0")).column("new")) == [
        "" if x != x else "yes" if x > 0 else "no" for x in FRAME.x
    ]
    assert words(prepared(compute(f"x > 0 or site = {FRAME.site[3]}")).column("new"))[3] == "yes"
    assert words(prepared(compute(f"x > 0 and site != {FRAME.site[3]}")).column("new"))[3] == "no"
    assert words(prepared(compute("x is missing")).column("new")).count("yes") == 1


def test_a_value_that_is_undefined_is_missing_with_a_warning():
    table = prepared(compute("log(x)"))
    assert table.column("new").missing == (~(FRAME.x > 0)).sum()
    assert f"no value in {(FRAME.x <= 0).sum()} rows" in table.problems[-1].message


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (compute("x - mean(x)"), "would use other rows"),
        (compute("lag(x, -1)"), "Later rows cannot be used"),
        (compute("log(site)"), "holds text"),
        (compute("month(x)"), "needs a date"),
        (compute("log(xx)"), 'Did you mean "x"'),
        (compute("x + 1", "site"), 'already a column "site"'),
        (compute("lag(x, 1)", order_by="site"), "no order in time"),
        ({"kind": "stack", "columns": ["x", "site"]}, "cannot share a column"),
    ],
)
def test_a_step_that_cannot_be_taken_is_refused(step, cause):
    with pytest.raises(resample_gui.InputError, match=cause):
        prepared(step)


def test_a_lag_over_tied_times_is_refused():
    with pytest.raises(resample_gui.InputError, match='Several rows have the same "year"'):
        prepared(compute("year(day)", "year"), compute("lag(x, 1)", order_by="year"))


def test_levels_are_renamed_merged_and_ordered():
    column = prepared(
        {"kind": "levels", "column": "site", "rename": {"east": "side", "west": "side"}, "order": ["north"]}
    ).column("site")
    assert list(column.levels) == ["north", "side"]
    assert words(column) == ["north" if site == "north" else "side" for site in FRAME.site]


def test_the_first_level_is_the_reference():
    steps = [{"kind": "levels", "column": "site", "order": ["west"]}]
    result = resample_gui.run(analysis([{"kind": "linear"}], predictors=["site"]) | {"prepare": steps}, data := clean())
    means = pd.DataFrame(data).groupby("site").y.mean()
    expected = {
        "intercept": means.west,
        "site = east": means.east - means.west,
        "site = north": means.north - means.west,
    }
    assert result.coefficients(0) == pytest.approx(expected)


def test_stacking_keeps_the_order_of_the_columns_and_gives_no_row_to_an_empty_cell():
    table = prepared({"kind": "stack", "columns": ["x", "body mass"], "row": "row"})
    melted = FRAME.assign(row=FRAME.index + 1).melt(["row", "site"], ["x", "body mass"]).dropna()
    assert list(table.column("group").levels) == ["x", "body mass"]
    for ours, theirs in (("group", "variable"), ("site", "site")):
        assert words(table.column(ours)) == melted[theirs].tolist()
    np.testing.assert_allclose([table.column("value").values, table.column("row").values], [melted.value, melted.row])


def test_a_filter_may_use_a_computed_column_and_otherwise_comes_before_a_lag():
    table = prepared(compute("lag(x, 1)"), filter=["site = east and new is not missing"])
    expected = FRAME[FRAME.site == "east"].sort_values("day").x.shift().sort_index().dropna()
    np.testing.assert_allclose(table.column("new").values, expected)


@pytest.mark.parametrize(
    ("response", "predictors"), [("high", ["a", "y"]), ("y", ["a", "ratio"]), ("high", ["a", "ratio"])]
)
def test_a_computed_column_cannot_carry_the_response_into_the_predictors(response, predictors):
    steps = {"prepare": [compute("y > 1", "high"), compute("y / b", "ratio")]}
    with pytest.raises(resample_gui.InputError, match="give the answer away") as refusal:
        resample_gui.run(analysis([{"kind": "knn"}], response, predictors) | steps, clean())
    assert refusal.value.fix.changes == {"method": {"predictors": ["a"]}}


def test_a_change_may_be_predicted_from_its_starting_value():
    steps = {"prepare": [compute("y - a", "change")]}
    assert resample_gui.run(analysis([{"kind": "linear"}], "change", ["a"]) | steps, clean()).complete
