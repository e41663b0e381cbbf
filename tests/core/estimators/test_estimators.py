"""Each statistic's batched values, jackknife shortcut and influence, against plain code on the expanded rows."""

import warnings

import numpy as np
import pytest
from core.inference.running import CORRELATION, DIFFERENCE, MEAN, MEDIAN, bootstrap, formula, jackknife, sample_of
from scipy import stats

from resample_gui.core.running.runner import computing


def sd(x):
    return np.std(x - x[0], ddof=1)


def cor(x, y):
    return np.corrcoef(x - x[0], y - y[0])[0, 1]


def sides(d, column="x"):
    return d[column][d["arm"] == "a"], d[column][d["arm"] == "b"]


def compared(operation, summary, column="x"):
    return lambda d: operation(*map(summary, sides(d, column)))


def cohens_d(d):
    a, b = (side - d["x"][0] for side in sides(d))
    scatter = sum(len(side) * np.var(side - side[:1]) for side in (a, b))
    return (a.mean() - b.mean()) / np.sqrt(scatter / (len(a) + len(b) - 2))


PAIRED = {"kind": "paired_difference", "columns": ["x", "y"]}
STATISTICS = {
    "mean": (MEAN, lambda d: d["x"].mean()),
    "median": (MEDIAN, lambda d: np.median(d["x"])),
    "sd": (MEAN | {"kind": "sd"}, lambda d: sd(d["x"])),
    "variance": (MEAN | {"kind": "variance"}, lambda d: sd(d["x"]) ** 2),
    **{
        f"quantile {q}": (MEAN | {"kind": "quantile", "q": q}, lambda d, q=q: np.quantile(d["x"], q))
        for q in (0, 0.1, 0.77, 1)
    },
    **{
        f"trim {t}": (MEAN | {"kind": "trimmed_mean", "trim": t}, lambda d, t=t: stats.trim_mean(d["x"], t))
        for t in (0, 0.2, 0.49)
    },
    "proportion": ({"kind": "proportion", "column": "arm", "level": "a"}, lambda d: np.mean(d["arm"] == "a")),
    "pearson": (CORRELATION, lambda d: cor(d["x"], d["y"])),
    "spearman": (CORRELATION | {"measure": "spearman"}, lambda d: cor(*map(stats.rankdata, (d["x"], d["y"])))),
    "difference": (DIFFERENCE, compared(np.subtract, np.mean)),
    "of medians": (DIFFERENCE | {"of": "median"}, compared(np.subtract, np.median)),
    "of proportions": (DIFFERENCE | {"of": "proportion", "column": "won"}, compared(np.subtract, np.mean, "won")),
    "reversed": (DIFFERENCE | {"levels": ["b", "a"]}, compared(lambda a, b: b - a, np.mean)),
    "ratio": (DIFFERENCE | {"kind": "ratio"}, compared(np.divide, np.mean)),
    "cohens d": (DIFFERENCE | {"kind": "cohens_d"}, cohens_d),
    "paired": (PAIRED, lambda d: np.mean(d["x"] - d["y"])),
    "paired median": (PAIRED | {"of": "median"}, lambda d: np.median(d["x"] - d["y"])),
    "formula": (
        formula("cov(x, y) / (1 + var(y)) + sqrt(mean(abs(y) + 1))"),
        lambda d: np.cov(d["x"] - d["x"][0], d["y"])[0, 1] / (1 + sd(d["y"]) ** 2) + np.sqrt(np.mean(abs(d["y"]) + 1)),
    ),
    "nested mean": (formula("mean(abs(x - median(x)))"), lambda d: np.mean(abs(d["x"] - np.median(d["x"])))),
    "nested median": (formula("median(abs(y - mean(y)))"), lambda d: np.median(abs(d["y"] - np.mean(d["y"])))),
    "nested cor": (formula("cor(x, y - mean(y))"), lambda d: cor(d["x"], d["y"])),
    "function": (
        {"kind": "function", "function": lambda x, arm: np.ptp(x) + np.mean(arm == "b"), "columns": ["x", "arm"]},
        lambda d: np.ptp(d["x"]) + np.mean(d["arm"] == "b"),
    ),
}
SHAPES = {
    "normal": lambda random: random.normal(size=41),
    "ties": lambda random: random.choice([0, 0, 0.1, 0.1, 0.1, 0.7], 24),
    "constant": lambda random: np.full(12, 0.1),
    "outlier": lambda random: np.r_[random.normal(size=19), 1e9],
    "offset": lambda random: 1e9 + random.normal(size=30),
    "tiny": lambda random: np.array([1.0, 4, 2]),
}
every_statistic = pytest.mark.parametrize("name", STATISTICS)


def data(shape):
    random = np.random.default_rng(3)
    x = SHAPES[shape](random)
    rows = np.arange(len(x))
    return {
        "x": x,
        "y": random.normal(size=len(x)).round(1),
        "arm": np.where(rows % 2, "b", "a"),
        "won": random.integers(2, size=len(x)),
        "site": rows // 2 % 5,
    }


def plainly(name, columns, sample, counts):
    def value(rows):
        with warnings.catch_warnings(action="ignore"):
            return STATISTICS[name][1]({key: values[rows] for key, values in columns.items()})

    return np.array([value(np.repeat(sample.table.row_numbers - 1, each)) for each in counts])


def assert_same(found, expected, shape):
    found, expected = (np.where(np.isfinite(each), each, np.nan) for each in (found, expected))
    # Numbers near 10⁹ are stored to about 10⁻⁷.
    np.testing.assert_allclose(found, expected, rtol=1e-9, atol=2e-6 if shape in ("offset", "outlier") else 1e-12)


@every_statistic
@pytest.mark.parametrize("shape", SHAPES)
def test_batched_values_equal_the_statistic_of_the_expanded_rows(name, shape):
    sample = sample_of(columns := data(shape), STATISTICS[name][0])
    rows, random = sample.table.rows, np.random.default_rng(1)
    # Resampled groups give samples of other sizes than the data's.
    sizes = [rows] * 20 + [2, rows // 2 + 1, 3 * rows]
    counts = np.array([np.ones(rows), *(random.multinomial(size, np.ones(rows) / rows) for size in sizes)], np.uint8)
    with computing():
        assert_same(sample.estimator.values(counts)[:, 0], plainly(name, columns, sample, counts), shape)


@every_statistic
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("group_by", [None, "site"])
def test_the_jackknife_equals_leaving_each_unit_out(name, shape, group_by):
    result = jackknife(columns := data(shape), STATISTICS[name][0], group_by=group_by)
    units = result.leaving.units
    counts = units.to_rows(1 - np.eye(len(units), dtype=int))
    assert_same(result.replicates[:, 0], plainly(name, columns, result.sample, counts), shape)


@pytest.mark.parametrize(
    "name", ["mean", "sd", "variance", "pearson", "difference", "ratio", "cohens d", "paired", "formula", "trim 0"]
)
def test_influence_is_the_change_for_one_more_copy_of_a_row(name):
    columns = data("normal")
    columns["x"] += 3
    sample = sample_of(columns, STATISTICS[name][0])
    rows = sample.table.rows
    counts = np.random.default_rng(2).integers(100, 250, rows)
    up, down = (plainly(name, columns, sample, counts + step * np.eye(rows, dtype=int)) for step in (1, -1))
    with computing():
        influence = sample.estimator.influence(counts.astype(np.uint8)[None])[0, 0]
    np.testing.assert_allclose(influence, (up - down) / 2, atol=1e-3 * np.abs(influence).max())


def test_a_trimmed_mean_has_the_winsorised_standard_error():
    x = np.random.default_rng(1).standard_t(2, 200)
    result = bootstrap({"x": x}, STATISTICS["trim 0.2"][0], interval="studentized", resamples=20)
    assert result.own_errors[0] == pytest.approx(stats.mstats.trimmed_stde(x, (0.2, 0.2)), rel=0.005)


@every_statistic
def test_grouped_replicates_are_those_of_the_drawn_groups(name):
    result = bootstrap(columns := data("normal"), STATISTICS[name][0], group_by="site", resamples=15)
    units = result.sample.units
    counts = units.to_rows(result.sampler.draws.counts(range(15), units.edges))
    assert_same(result.replicates[:, 0], plainly(name, columns, result.sample, counts), "normal")


@pytest.mark.parametrize("group_by", [None, "site"])
def test_several_statistics_for_each_level_equal_each_on_its_own_rows(group_by):
    columns, names = data("normal"), ["mean", "median", "pearson", "difference", "function"]
    columns["half"] = np.where(np.arange(41) // 3 % 2, "late", "early")
    result = jackknife(columns, [STATISTICS[name][0] for name in names], for_each="half", group_by=group_by)
    units, half = result.leaving.units, columns["half"][result.sample.table.row_numbers - 1]
    counts = units.to_rows(1 - np.eye(len(units), dtype=int))
    expected = [
        plainly(name, columns, result.sample, counts * (half == level)) for name in names for level in ("early", "late")
    ]
    assert_same(result.replicates, np.transpose(expected), "normal")
    assert [entry.name for entry in result.entries[:2]] == ["mean of x, half = early", "mean of x, half = late"]


def test_the_jackknife_of_a_mean_survives_an_outlier_that_swamps_the_sum():
    assert jackknife({"x": [1, 2, 6, 1e20]}, MEAN).replicates[3, 0] == pytest.approx(3)


def test_a_ratio_over_a_mean_of_zeros_fails():
    columns = {"x": [1, 2, 3, 0, 0.1, 0.1], "arm": list("aaabbb")}
    result = bootstrap(columns, DIFFERENCE | {"kind": "ratio"}, resamples=4000)
    assert result.entries[0].failed / 4000 == pytest.approx(1 / 27, abs=0.01)
    assert result.distributions[0].ordered[-1] < 100


def test_every_level_counts_the_same_value():
    columns = {"won": list("nnnyny"), "arm": list("aaabbb")}
    entries = bootstrap(columns, {"kind": "proportion", "column": "won"}, for_each="arm", resamples=50).entries
    assert [entry.estimate for entry in entries] == pytest.approx([0, 2 / 3])


def test_a_function_may_give_several_values_and_fail_on_some_resamples():
    def ends(x):
        if x.max() < 8:
            raise ValueError
        return x.min(), x.max()

    result = bootstrap({"x": np.arange(12)}, {"kind": "function", "function": ends, "columns": "x"}, resamples=3000)
    assert [(entry.name, entry.estimate) for entry in result.entries] == [("ends(x)[0]", 0), ("ends(x)[1]", 11)]
    assert result.entries[0].failed / 3000 == pytest.approx((8 / 12) ** 12, abs=0.005)


@pytest.mark.parametrize(
    "statistic",
    [
        MEAN,
        MEDIAN,
        DIFFERENCE,
        CORRELATION,
        CORRELATION | {"measure": "spearman"},
        MEAN | {"kind": "trimmed_mean"},
        formula("sd(x) / median(x)"),
        {"kind": "coefficients", "response": "y", "predictors": ["x"]},
    ],
    ids=lambda statistic: statistic["kind"],
)
def test_the_jackknife_of_rows_needs_no_recomputing(statistic):
    """Without this, a shortcut that was never taken would pass the test that it equals leaving each row out."""
    random = np.random.default_rng(0)
    columns = {"x": random.normal(size=40), "y": random.normal(size=40), "arm": np.tile(["a", "b"], 20)}
    assert jackknife(columns, statistic).leaving.shortcut is not None
