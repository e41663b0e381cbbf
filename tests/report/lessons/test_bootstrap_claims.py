"""What the lessons on the bootstrap say, against their own numbers."""

import re

import numpy as np
import pytest
from report.lessons.showings import finish, mark, ordinary
from scipy import stats

import resample_gui
from resample_gui.core.lab import few_rows
from resample_gui.core.lab.coverage import Coverage
from resample_gui.report.chart import Boxes, Points
from resample_gui.report.lessons.catalogue import LESSONS


def test_the_bootstrap_starts_from_three_rows_and_shows_each_resample_that_it_averages():
    showing = finish("bootstrap")
    values = showing.setup.table().columns[0].values
    assert len(values) == 3 and showing.scene(0).finding.startswith("Draw 1 of 3")
    replicates = ordinary(showing).replicates[:5000, 0]
    for step in range(5, 30):
        draws, histogram = showing.scene(step).charts
        bricks = [mark(draws, Boxes, label) for label in ("Drawn", "Drawn again")]
        once, again = (np.round((each.left + each.right) / 2).astype(int) for each in bricks)
        assert sorted([*once, *mark(draws, Points, "Left out").x]) == [1, 2, 3]
        mean, latest = values[np.concatenate([once, again]) - 1].mean(), mark(histogram, Boxes, "The latest")
        assert mean == pytest.approx(replicates[step - 4])
        assert latest.left[0] - 1e-9 <= mean <= latest.right[0] + 1e-9
        assert mark(histogram, Boxes, "Resamples").top.sum() == step - 3
    assert f"{replicates.std(ddof=1):.3f}" in showing.scene(showing.steps - 1).finding


def test_a_leap_adds_a_thousand_resamples_and_the_shade_is_the_percentile_interval():
    showing = finish("bootstrap", rows=20)
    assert showing.scene(showing.leap(6)).charts[1].title == "After 1,007 resamples"
    assert finish("bootstrap").scene(finish("bootstrap").leap(0)).charts[1].title == "After 1,000 resamples"
    assert showing.leap(showing.steps - 2) == showing.steps - 1
    method = showing.setup.method.model_copy(update={"resamples": 1_007})
    entry = resample_gui.run({"method": method, "seed": 1}, showing.setup.table()).entries[0]
    shade = mark(showing.scene(showing.leap(6)).charts[1], Boxes, "95%")
    assert [*shade.left, *shade.right] == pytest.approx([entry.low, entry.high])


def test_a_resample_leaves_out_about_a_third_of_the_rows():
    showing = finish("bootstrap", rows=30)
    stated = int(re.search(r"left out (\d+)%", showing.scene(showing.steps - 1).finding)[1])
    assert stated == pytest.approx(100 * (29 / 30) ** 30, abs=1.5)


def covered(**changes):
    *_, result = Coverage(**LESSONS["coverage"].start | changes).stream()
    return result


@pytest.mark.parametrize(
    ("changes", "least", "most"),
    [
        ({}, 0.91, 0.97),
        ({"level": 0.5}, 0.42, 0.58),
        ({"population": "skewed", "rows": 10}, 0.7, 0.88),
        ({"sampling": "grouped"}, 0.65, 0.82),
        ({"sampling": "declared"}, 0.88, 0.97),
        ({"sampling": "unrepresentative"}, 0, 0.03),
    ],
)
def test_intervals_cover_as_promised_only_where_the_assumptions_hold(changes, least, most):
    assert least <= np.mean([covered(seed=seed, **changes).covers for seed in range(1, 11)]) <= most


def test_the_bootstrap_has_the_width_of_the_sampling_distribution_and_the_centre_of_its_sample():
    result = covered()
    true, replicates = result.experiment.sampling_distribution, result.first.replicates[:, 0]
    assert true.std() == pytest.approx(2 / np.sqrt(100), rel=0.05)
    assert replicates.std() == pytest.approx(true.std(), rel=0.15)
    assert abs(replicates.mean() - result.estimates[0]) < abs(replicates.mean() - result.experiment.truth) / 3
    assert finish("coverage").scene(0).finding.startswith(f"{result.covers.sum()} of 100")


def from_few_rows(population, rows):
    *_, kinds = few_rows.stream(Coverage(population, "mean", rows, "independent", "auto", 0.95, seed=1))
    return kinds


def test_each_mend_widens_the_interval_until_it_keeps_its_promise():
    kinds = from_few_rows("normal", 5)
    percentile, stretched, student, automatic = (each.covers.mean() for each in kinds)
    # Theory for an interval of 1.96 bootstrap standard errors, and of 1.96 times s / √n.
    expected = [2 * stats.t.cdf(1.96 * share, 4) - 1 for share in (np.sqrt(4 / 5), 1)]
    assert [percentile, stretched, student] == pytest.approx([*expected, 0.95], abs=0.03)
    assert percentile < stretched < student <= automatic
    first, values = kinds[0].first, kinds[0].experiment.values(range(1))[0]
    assert first.entries[0].se == pytest.approx(few_rows.shrinkage(5) * stats.sem(values), rel=0.05)
    assert f"covers the truth in {percentile:.0%} of 1,000" in finish("few_rows").scene(0).finding


def test_on_a_skewed_population_the_default_covers_more_than_t_but_can_fall_short():
    *_, student, automatic = (each.covers.mean() for each in from_few_rows("skewed", 5))
    assert student + 0.03 < automatic < 0.94


@pytest.mark.parametrize("population", ["normal", "skewed"])
@pytest.mark.parametrize("statistic", ["mean", "median", "sd"])
def test_the_true_values_are_those_of_the_population_and_the_statistics_those_of_the_core(population, statistic):
    settings = LESSONS["coverage"].start | {"population": population, "statistic": statistic}
    small, large = Coverage(**settings), Coverage(**settings | {"rows": 1_000_000, "sampling": "grouped"})
    assert small.sampling_distribution[3] == pytest.approx(small.bootstrap(3).entries[0].estimate)
    of_values = {"mean": np.mean, "median": np.median, "sd": np.std}[statistic]
    assert of_values(large.values(range(1))) == pytest.approx(large.truth, rel=0.02)
