"""Quick, seeded runs of the simulations. Each bound leaves about three standard errors of so short a run."""

import pytest
from simulations import errors, groups, guardrails, intervals, permutations
from simulations.common import simulate


@pytest.mark.parametrize("name", intervals.DESIGNS)
def test_the_automatic_interval_keeps_its_level(name):
    assert simulate(intervals.DESIGNS, name, 30 if "Log" in name else 100)[0] >= (0.8 if "Log" in name else 0.87)


@pytest.mark.parametrize("name", ["Mean, 5 rows", "Difference, 3 and 3 groups", "Trend, 50 times, memory 0.8"])
def test_it_keeps_its_level_where_bca_does_not(name):
    automatic, bca = simulate(intervals.DESIGNS, name, 400)
    assert automatic >= 0.92 > 0.87 > bca


@pytest.mark.parametrize("name", [name for name in permutations.WITH_NO_EFFECT if "model" not in name])
def test_a_test_is_seldom_wrong(name):
    assert simulate(permutations.DESIGNS, name, 200)[0] <= (0.15 if "seasonal" in name else 0.11)


@pytest.mark.parametrize("name", permutations.WITH_AN_EFFECT)
def test_a_test_finds_an_effect(name):
    assert simulate(permutations.DESIGNS, name, 60)[0] >= 0.5


@pytest.mark.parametrize("name", [name for name in errors.COVERAGE if "tree" not in name])
def test_the_interval_for_prediction_error_keeps_its_level(name):
    assert simulate(errors.DESIGNS, name, 100)[0] >= 0.85


@pytest.mark.parametrize("name", errors.VERDICTS)
def test_alike_models_are_seldom_told_apart(name):
    assert simulate(errors.DESIGNS, name, 80) <= 0.12


@pytest.mark.parametrize("name", errors.WINNERS)
def test_the_chosen_model_scores_a_half_on_coin_flips(name):
    allowing_for_it, own = simulate(errors.DESIGNS, name, 100)
    assert own < 0.46 < allowing_for_it < 0.56


@pytest.mark.parametrize("name", guardrails.SHOULD_NOT_WARN)
def test_a_guardrail_seldom_warns_of_sound_data(name):
    assert simulate(guardrails.DESIGNS, name, 80) <= 0.11


@pytest.mark.parametrize("name", [name for name in guardrails.SHOULD_WARN if "cut from it, 20" not in name])
def test_a_guardrail_finds_its_fault(name):
    assert simulate(guardrails.DESIGNS, name, 50) >= 0.6


@pytest.mark.parametrize(
    "name", [name for name in groups.FAMILIES if "smallest widest" not in name or "skewed" not in name]
)
def test_a_familys_intervals_hold_together_and_its_tests_are_seldom_wrong(name):
    held, false, overall = simulate(groups.DESIGNS, name, 50)
    assert held >= 0.84 and false <= 0.16 and not overall > 0.16


@pytest.mark.parametrize("name", [*list(groups.CURVES)[1::3], *groups.READY_MADE])
def test_a_curve_or_a_ready_made_statistic_keeps_its_level(name):
    assert simulate(groups.DESIGNS, name, 40)[0] >= 0.84
