"""A long run is forecast from a trial of its first task. The clock here is one that the trials move."""

from types import SimpleNamespace

import pytest

from resample_gui.core.running import forecast
from resample_gui.core.running.forecast import Forecast, Work


@pytest.fixture
def trial(monkeypatch):
    """Makes a trial that takes these seconds, call by call."""
    now = [0.0]
    monkeypatch.setattr(forecast, "time", SimpleNamespace(perf_counter=lambda: now[0]))

    def make(*seconds):
        remaining = list(seconds)
        return lambda: now.append(now.pop() + remaining.pop(0))

    return make


def test_an_estimate_that_is_too_low_gives_way_to_the_trial(trial):
    assert Forecast([Work(2.0, trial(0.06, 0.06), 0.01), Work(0.5)]).seconds == pytest.approx(6.5)


def test_compiling_in_the_first_trial_is_not_multiplied(trial):
    assert Work(2.0, trial(3.0, 0.02), 0.01).seconds() == pytest.approx(2.0)


@pytest.mark.parametrize(("estimate", "share"), [(0.5, 0.001), (5.0, 0.5), (1000.0, 0.01)])
def test_no_trial_is_made_that_would_delay_the_run(trial, estimate, share):
    assert Work(estimate, trial(), share).seconds() == estimate
