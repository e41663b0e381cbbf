"""A long call in another process, which Stop can end."""

import math
import multiprocessing
import os
import threading
import time

import numpy as np
import pytest
from core.inference.running import table_of

import resample_gui
from resample_gui.core.running import apart
from resample_gui.core.running.stopping import Stopped, stop_when


@pytest.fixture(autouse=True)
def allowed(monkeypatch):
    monkeypatch.setattr(apart, "_ALLOWED", threading.Event())
    apart.allow_processes()
    yield
    while apart._IDLE:
        apart._IDLE.pop().end()


def test_only_a_long_call_goes_apart_and_its_process_is_used_again():
    assert apart.stoppably(0.1, os.getpid) == os.getpid()
    assert apart.stoppably(9, os.getpid) == apart.stoppably(9, os.getpid) != os.getpid()
    with pytest.raises(ValueError):
        apart.stoppably(9, math.sqrt, -1)


def test_stop_ends_the_process():
    before, checks = set(multiprocessing.active_children()), iter(range(10**9))
    apart.stoppably(9, os.getpid)
    with pytest.raises(Stopped), stop_when(lambda: next(checks) > 3):
        apart.stoppably(9, time.sleep, 3_600)
    assert set(multiprocessing.active_children()) == before


def test_a_process_that_is_ended_from_outside_has_run_out_of_memory():
    with pytest.raises(MemoryError):
        apart.stoppably(9, os._exit, 9)


@pytest.mark.parametrize(
    "model", [{"kind": "forest", "trees": [5, 10]}, {"kind": "boosting", "trees": [5, 10]}], ids=str
)
def test_a_fit_is_the_same_in_another_process(monkeypatch, model):
    x = np.random.default_rng(1).normal(size=(2, 80))
    method = {"kind": "cross_validation", "response": "y", "predictors": ["x"], "models": [model]}
    method |= {"splits": {"kind": "k_fold", "folds": 3, "repeats": 1}}
    table = table_of({"x": x[0], "y": x.sum(axis=0)})
    here = resample_gui.run({"method": method}, table).to_dict()
    monkeypatch.setattr(apart, "_LONG_SECONDS", 0)
    assert resample_gui.run({"method": method}, table).to_dict() == here
    assert apart._IDLE


def test_where_no_process_may_start_the_call_is_made_here(monkeypatch):
    def forbidden(_):
        raise PermissionError

    monkeypatch.setattr(multiprocessing.get_context("spawn").Process, "start", forbidden)
    assert apart.stoppably(9, os.getpid) == os.getpid()
