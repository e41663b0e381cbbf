"""A real Dask cluster, on loopback only."""

import multiprocessing
import os
import socket
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil
import pytest

import resample_gui
from resample_gui.core.problems import InputError
from resample_gui.core.running import cluster, runner
from resample_gui.core.running.cluster import connected, runner_for
from resample_gui.core.running.stopping import Stopped, stop_when

distributed = pytest.importorskip("distributed")

X, NOISE = np.random.default_rng(1).normal(size=(2, 90))
DATA = {
    "x": X,
    "y": X + NOISE,
    "arm": np.where(X + 2 * NOISE > 0, "a", "b"),
    "t": np.arange(90),
    "lot": np.arange(90) // 3,
}
MEAN = {"kind": "mean", "column": "x"}
PREDICTION = {"response": "y", "predictors": ["x"], "models": [{"kind": "linear", "degree": [1, 2]}]}
LOGISTIC = {"kind": "coefficients", "response": "arm", "predictors": ["x"]}
METHODS = {
    "cross-validation": {"kind": "cross_validation", **PREDICTION, "models": [{"kind": "knn"}, {"kind": "linear"}]},
    "nested": {"kind": "nested_cross_validation", **PREDICTION},
    "learning curve": {"kind": "learning_curve", **PREDICTION, "splits": {"kind": "k_fold", "folds": 3}},
    "bootstrap": {"kind": "bootstrap", "statistic": [LOGISTIC, {"kind": "formula", "expression": "mean(x) / sd(y)"}]},
    "studentized": {
        "kind": "bootstrap",
        "statistic": MEAN,
        "order_by": "t",
        "interval": "studentized",
        "resamples": 50,
    },
    "jackknife": {"kind": "jackknife", "statistic": LOGISTIC, "group_by": "lot"},
    "permutation": {"kind": "permutation_test", "statistic": {"kind": "cohens_d", "column": "x", "by": "arm"}},
    "model": {"kind": "permutation_test", "statistic": {"kind": "model_score", **PREDICTION}, "resamples": 19},
}
LONG = {"method": {"kind": "bootstrap", "statistic": MEAN, "resamples": 150}}


@contextmanager
def local_cluster(workers, processes):
    options = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": None, "silence_logs": 50}
    # The scheduler serves a few pages even with no dashboard.
    options["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=workers, threads_per_worker=1, processes=processes, **options) as started,
        connected(started.scheduler_address) as client,
    ):
        yield started, client


@pytest.fixture(scope="module")
def client():
    with local_cluster(2, processes=True) as (_, client):
        yield client


@pytest.fixture(scope="module")
def pool():
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        yield pool


@pytest.fixture
def many_tasks(monkeypatch):
    monkeypatch.setattr(runner, "TASK_BYTES", 1)


def eventually(condition):
    for _ in range(400):
        if condition():
            return True
        time.sleep(0.05)
    return False


@pytest.mark.parametrize("name", METHODS)
@pytest.mark.parametrize("executor", ["client", "pool"])
def test_every_method_gives_the_numbers_of_a_local_run(name, executor, request):
    analysis = {"method": METHODS[name]}
    assert (
        resample_gui.run(analysis, DATA, request.getfixturevalue(executor)).to_dict()
        == resample_gui.run(analysis, DATA).to_dict()
    )


def test_a_clients_executor_and_a_lambda_will_do(client):
    statistic = {"kind": "function", "function": lambda x: x.max(), "columns": "x"}
    analysis = {"method": {"kind": "jackknife", "statistic": statistic}}
    assert (
        resample_gui.run(analysis, DATA, client.get_executor()).to_dict() == resample_gui.run(analysis, DATA).to_dict()
    )


def test_the_data_reaches_each_worker_once(client, tmp_path):
    class Work:
        def __init__(self):
            self.log = tmp_path / "arrivals"

        def __setstate__(self, state):
            vars(self).update(state)
            with Path(self.log).open("a") as log:
                print(os.getpid(), file=log)

        def __call__(self, task):
            time.sleep(0.01)
            return os.getpid()

    # Dask drops spare copies every two seconds, which could fall between the two runs.
    client.amm.stop()
    work, run = Work(), runner_for(client)
    workers = {*run(work, range(40)), *run(work, range(40))}
    assert len(workers) == 2
    assert sorted(map(int, work.log.read_text().split())) == sorted(workers)


def test_results_stream_and_stopping_clears_the_cluster(client, many_tasks):
    results = resample_gui.stream({"method": LONG["method"] | {"resamples": 100_000}}, DATA, client)
    assert [next(results).done for _ in range(3)] == [1, 2, 3]
    results.close()
    assert eventually(lambda: not client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks)))


def test_stop_does_not_wait_for_a_task(client, tmp_path):
    started, released = tmp_path / "started", tmp_path / "released"

    def held(_):
        started.touch()
        for _ in range(400):
            if released.exists():
                return
            time.sleep(0.05)

    with stop_when(started.exists), pytest.raises(Stopped):
        list(runner_for(client)(held, range(5)))
    released.touch()


def test_a_refusal_on_a_worker_keeps_its_message(client):
    statistic = {"kind": "function", "function": np.unique, "columns": "x"}
    with pytest.raises(InputError, match="as many every time") as refusal:
        resample_gui.run({"method": {"kind": "bootstrap", "statistic": statistic}}, DATA, client)
    assert refusal.value.field == "function"


@pytest.mark.parametrize("deaths", [1, 2])
def test_workers_that_die_mid_run_change_nothing(client, deaths, many_tasks):
    client.wait_for_workers(2, timeout=30)
    workers = [psutil.Process(pid) for pid in client.run(os.getpid).values()]
    for result in resample_gui.stream(LONG, DATA, client):
        if result.done == 20:
            for worker in workers[:deaths]:
                worker.kill()
    assert result.to_dict() == resample_gui.run(LONG, DATA).to_dict()


def test_a_cluster_that_loses_its_workers_for_good_is_reported(many_tasks, monkeypatch):
    monkeypatch.setattr(cluster, "PATIENCE_SECONDS", 0.5)
    with local_cluster(1, processes=False) as (started, client):
        results = resample_gui.stream(LONG, DATA, client)
        next(results)
        started.sync(started.workers[0].close)
        with pytest.raises(InputError, match="No worker has answered"):
            list(results)
        with pytest.raises(InputError, match="no workers"):
            resample_gui.run(LONG, DATA, client)


def test_a_lost_scheduler_is_reported(many_tasks):
    with local_cluster(1, processes=False) as (started, client):
        results = resample_gui.stream(LONG, DATA, client)
        next(results)
        started.close()
        with pytest.raises(InputError, match="was lost"):
            list(results)
        with pytest.raises(InputError, match="was lost"):
            resample_gui.run(LONG, DATA, client)


@pytest.mark.parametrize("address", ["tcp://127.0.0.1:{port}", "tcp://127.0.0.1:port", "nonsense://127.0.0.1:{port}"])
def test_an_unreachable_scheduler_is_reported(address, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    with socket.socket() as closed:
        # Bound but not listening, so that nothing else can be on this port.
        closed.bind(("127.0.0.1", 0))
        with (
            pytest.raises(InputError, match="No Dask scheduler answered"),
            connected(address.format(port=closed.getsockname()[1])),
        ):
            pass


def test_a_scheduler_or_worker_of_another_version_is_named(client, monkeypatch):
    def become(name):
        from resample_gui.core import version

        version.__version__ = name

    with connected(client.scheduler.address) as fresh:
        client.wait_for_workers(2, timeout=30)
        client.run(become, "0.0.1")
        try:
            with pytest.raises(InputError, match=r"worker at tcp://\S+ has Resample 0\.0\.1"):
                resample_gui.run(LONG, DATA, fresh)
        finally:
            client.run(become, resample_gui.__version__)
        # This scheduler lives in the tests' own process.
        monkeypatch.setattr("resample_gui.core.version.__version__", "0.0.2")
        with pytest.raises(InputError, match=r"scheduler has Resample 0\.0\.2"):
            resample_gui.run(LONG, DATA, fresh)


def test_a_scheduler_without_resample_is_named(monkeypatch):
    with local_cluster(1, processes=False) as (_, client):
        monkeypatch.setitem(sys.modules, "resample_gui.core.version", None)
        with pytest.raises(InputError, match=r"scheduler cannot load Resample.*Install Resample"):
            resample_gui.run(LONG, DATA, client)


def test_a_scheduler_that_speaks_another_dask_is_named():
    with local_cluster(0, processes=False) as (started, _):
        started.scheduler.handlers["identity"] = lambda older: None
        with pytest.raises(InputError, match="same version of Dask"), connected(started.scheduler_address):
            pass


def test_nothing_connects_without_an_address():
    with connected(None) as client:
        assert runner_for(client) is runner.on_threads


def test_an_address_is_not_an_executor():
    with pytest.raises(InputError, match="Pass an Executor"):
        resample_gui.run(LONG, DATA, "scheduler")
