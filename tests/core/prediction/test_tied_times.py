"""Panel data has several rows at each time, and none of them may train a fit that tests another."""

import numpy as np
import pytest

import resample_gui

METHOD = {"kind": "cross_validation", "response": "y", "predictors": ["x"], "models": [{"kind": "baseline"}]}


def rolling(days, folds):
    table = {"day": days, "x": np.arange(len(days)), "y": np.sqrt(np.arange(len(days)))}
    return resample_gui.run(
        {"method": METHOD | {"order_by": "day", "splits": {"kind": "rolling", "folds": folds}}}, table
    )


def test_a_fold_trains_on_exactly_the_earlier_times():
    days = np.arange(70) // 6
    batch = rolling(days, 4).scores.evaluation.plan.batch(range(4))
    for split in range(4):
        assert list(batch.training(split)) == list(np.flatnonzero(days < days[batch.rows[batch.span(split)]].min()))


def test_a_first_fold_with_nothing_earlier_is_refused():
    with pytest.raises(resample_gui.InputError, match="nothing earlier"):
        rolling(np.arange(70) // 35, 4)
