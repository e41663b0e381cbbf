"""No run, result, setting or saved file is lost without a question."""

import shutil

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from resample_gui.gui.state import running, runs
from resample_gui.gui.state.folders import own_folder


@pytest.fixture
def long_run(app):
    app.example("Portfolio").type("Resamples", "9000000", settle=False)
    app.session.run.start()
    app.qtbot.waitUntil(lambda: app.session.run.current and app.result.done > 20_000, timeout=20_000)
    return app.session.run


def click_k_fold(app, answer):
    app.answers.append(answer)
    app.click(app.window.selector.buttons["cross_validation", "k_fold"])


def test_a_stray_click_asks_before_it_stops_a_long_run(app, long_run):
    click_k_fold(app, "Cancel")
    assert "still running" in app.told[-1] and long_run.is_long
    assert app.window.selector.buttons["bootstrap", None].isChecked()
    click_k_fold(app, "Change a copy")
    assert long_run.is_long and app.session.run is not long_run and app.session.draft.choice[1] == "k_fold"


def test_a_run_that_was_stopped_for_a_change_comes_back_with_undo(app, long_run, monkeypatch):
    monkeypatch.setattr(runs, "SLOW_SECONDS", 0)
    done = app.result.done
    click_k_fold(app, "Stop the run")
    app.settle().menu("Edit", "Undo")
    assert app.result.done >= done and not app.session.busy


@pytest.mark.parametrize("way_back", ["Undo", "k-fold"])
def test_a_slow_result_comes_back_without_a_run(app, monkeypatch, way_back):
    monkeypatch.setattr(runs, "SLOW_SECONDS", 0)
    slow = app.example("Auto").method("Leave-one-out").method("k-fold").result
    app.method("Bootstrap")
    monkeypatch.setattr(running, "steps", lambda *_: 1 / 0)
    app.menu("Edit", "Undo") if way_back == "Undo" else app.method(way_back)
    assert app.settle().result is slow


def test_an_old_slow_result_keeps_its_report(app, monkeypatch):
    monkeypatch.setattr(runs, "SLOW_SECONDS", 0)
    headline = app.example("Auto").type("Folds", "2").window.results.headline.text()
    for folds in "3456789":
        app.type("Folds", folds)
    monkeypatch.setattr(running, "steps", lambda *_: 1 / 0)
    assert app.type("Folds", "2").window.results.headline.text() == headline and app.result is None


def test_a_click_on_a_row_does_not_cancel_a_run(app):
    app.example("Default").type("Resamples", "200").menu("Analysis", "Add more")
    app.qtbot.keyClick(app.window.results.grid, Qt.Key.Key_Down)
    assert (app.settle().result.done, app.session.run.record.report.focus) == (
        401,
        app.window.results.grid.currentIndex().row(),
    )


@pytest.mark.parametrize("other", ["Permutation test", "k-fold", "Jackknife"])
def test_switching_method_and_back_keeps_every_statistic(app, other):
    statistics = [{"kind": "mean", "column": "mpg"}, {"kind": "sd", "column": "weight"}]
    app.example("Auto").method("Bootstrap").session.set_field(("method", "statistic"), statistics)
    assert app.settle().method(other).method("Bootstrap").session.draft.method["statistic"] == statistics


def test_save_never_writes_over_an_analysis_file(app, auto):
    app.open(auto).predict().file = settings = auto.with_name("settings.json")
    app.menu("File", "Export analysis settings")
    before = settings.read_bytes()
    app.example("Portfolio").open(settings).method("Bootstrap").file = auto.with_name("work")
    app.menu("File", "Save project")
    assert app.settle().session.file.name == "work.resample" and settings.read_bytes() == before


def test_undo_cannot_reach_into_another_project(app, auto):
    app.example("Portfolio").type("Resamples", "99").open(auto)
    assert not app.session.history


def test_save_asks_before_it_replaces_a_change_from_outside(app, auto):
    app.open(auto).predict().save(path := auto.with_name("work.resample"))
    path.write_bytes(theirs := path.read_bytes() + b"\0")
    app.type("Folds", "3").answers.append("Cancel")
    app.menu("File", "Save project")
    assert "changed by something else" in app.told[-1] and app.settle().session.unsaved and path.read_bytes() == theirs
    app.answers.append("Replace it")
    app.menu("File", "Save project")
    assert not app.settle().session.unsaved
    app.type("Folds", "4").menu("File", "Save project")
    assert len(app.settle().told) == 2


@pytest.mark.parametrize("text", ["a stray word", "x\ty\n1\t2\n3\t4\n"])
def test_pasting_does_not_replace_the_data_unasked(app, text):
    before = app.example("Auto").type("Folds", "3").result
    QGuiApplication.clipboard().setText(text)
    app.menu("Edit", "Paste data")
    assert app.settle().result is before and app.session.history and len(app.told) == 1


def test_closing_asks_and_stays_open_if_saving_fails(app, auto):
    app.open(auto).predict().answers.append("Cancel")
    assert not app.window.close()
    app.answers, app.file = ["Save"], auto.parent / "nowhere" / "work.resample"
    assert not app.window.close()
    app.qtbot.waitUntil(lambda: "was not saved" in app.told[-1])
    app.answers, app.file = ["Save"], auto.with_name("work.resample")
    assert app.window.close() and app.file.exists()


@pytest.fixture
def crashed(app, auto):
    """The folder that a crash leaves, of a project whose data file has since gone."""
    locker = app.open(auto).predict().type("Folds", "4").window.documents.recovery.locker
    app.qtbot.wait(700)
    app.qtbot.waitUntil(locker.project.exists)
    app.timer.stop()
    auto.unlink()
    yield shutil.copytree(locker.path, locker.path.with_name("crashed"))
    app.timer.start()


def test_work_is_restored_after_a_crash_even_without_its_data_file(app, crashed, launch):
    other = launch()
    other.answers = ["Restore"]
    other.window.documents.start(None)
    assert other.settle().estimates == app.estimates and other.session.unsaved and len(other.told) == 1
    other.qtbot.waitUntil(lambda: not crashed.exists())
    assert other.window.documents.recovery.locker.project.exists()


def test_the_offer_is_made_with_a_file_too_and_dismissing_it_keeps_the_work(crashed, launch, tmp_path):
    (path := tmp_path / "other.csv").write_text("x\n1\n2\n")
    other = launch()
    other.window.documents.start(path)
    assert "did not close properly" in other.told[0] and other.settle().session.dataset.path == path
    other.answers = ["Delete it"]
    assert crashed.exists()
    other.window.documents.start(None)
    assert not crashed.exists()


def test_a_clean_exit_leaves_no_copy_of_the_data(app, auto):
    app.open(auto).predict().window.close()
    assert not list(own_folder("recovery").iterdir())
