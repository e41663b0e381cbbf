"""The window's preference and the command line's flag, on a real cluster on loopback."""

import json

import pytest
from distributed import LocalCluster

import resample_gui
from resample_gui.cli import main
from resample_gui.files.assets import ASSETS
from resample_gui.gui.state import running


@pytest.fixture
def cluster():
    options = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": None, "silence_logs": 50}
    pages = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, threads_per_worker=1, processes=False, scheduler_kwargs=pages, **options) as started:
        yield started


def tasks_run(cluster):
    return cluster.workers[0].state.executed_count


def test_a_run_that_waits_for_run_goes_to_the_chosen_cluster(app, cluster, monkeypatch):
    app.on_dialog = lambda dialog: (dialog.setTextValue(cluster.scheduler_address), dialog.accept())
    app.menu("Analysis", "Run on a cluster")
    app.example("Auto")
    assert not tasks_run(cluster)
    monkeypatch.setattr(running, "PROMPT_SECONDS", 0)
    app.type("Folds", "5").menu("Analysis", "Run")
    assert app.settle().result.to_dict() == resample_gui.run(app.session.run.record.analysis).to_dict()
    assert tasks_run(cluster)


def test_the_flag_gives_the_local_numbers(cluster, capsys):
    file = ASSETS / "examples" / "Portfolio.json"
    assert main(["run", str(file), "--json", "--scheduler", cluster.scheduler_address]) == 0
    assert json.loads(capsys.readouterr().out) == resample_gui.run(file).to_dict()
    assert tasks_run(cluster)
