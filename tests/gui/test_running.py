"""Streaming, stopping, waiting for Run, and what bad input and faults leave behind."""

import subprocess
import sys

import pytest
from driver import Driver

import resample_gui
from resample_gui.files.assets import ASSETS
from resample_gui.gui.state import running
from resample_gui.gui.state.folders import own_folder
from resample_gui.gui.widgets.basic import Text
from resample_gui.gui.window import MainWindow


def start_long_run(app):
    app.example("Portfolio").type("Resamples", "9000000", settle=False)
    app.session.run.start()
    app.qtbot.waitUntil(lambda: app.session.run.current and app.result.done > 20_000, timeout=20_000)


def test_stop_keeps_a_partial_result_that_run_continues(app):
    start_long_run(app)
    app.click(app.window.bar.buttons[app.window.commands.stop])
    done = app.result.done
    app.qtbot.wait(60)
    assert app.result.done == done < 9_000_000
    assert app.window.results.headline.text().startswith("Partial result")
    assert app.window.bar.status.text().startswith(f"Stopped at {done:,}")
    app.click(app.window.bar.buttons[app.window.commands.resume])
    app.qtbot.waitUntil(lambda: app.result.done != done)
    assert app.result.done > done


def test_closing_during_a_run_is_clean(app):
    start_long_run(app)
    assert app.window.close()
    assert "still running" in app.told[-1]
    assert not app.session.run.busy


def test_a_long_run_waits_for_run(app, monkeypatch):
    before = app.example("Auto").result
    monkeypatch.setattr(running, "PROMPT_SECONDS", 0)
    assert app.type("Folds", "5").result is before
    assert "Press Run" in app.window.results.banner.problems[0].message
    app.menu("Analysis", "Run")
    assert app.settle().result.resamples == 50


def test_more_resamples_equal_a_longer_run(app):
    app.example("Portfolio").menu("Analysis", "Add more resamples")
    assert app.settle().result.done == 19_999
    assert app.result.to_dict() == resample_gui.run(app.session.run.record.analysis).to_dict()


def test_changing_the_metric_refits_nothing(app):
    before = app.example("Auto").result.scores.evaluation
    assert app.pick("Metric", "MAE").result.scores.evaluation is before
    assert app.estimates == [entry.estimate for entry in resample_gui.run(app.session.run.record.analysis).entries]


@pytest.mark.parametrize(
    ("title", "text", "said"),
    [
        ("Folds", "x", "whole number"),
        ("Folds", "1", "at least 2"),
        ("Degree", "2-", "whole number"),
        ("Seed", "-", "whole number"),
    ],
)
def test_a_bad_value_is_explained_beside_its_field(app, title, text, said):
    app.example("Auto").type(title, text)
    assert said in app.error_beside(title)
    assert app.window.results.view.chart.marks
    assert "earlier settings" in app.window.results.banner.problems[0].message


def test_a_refusal_from_the_run_is_shown_beside_its_field_until_mended(app):
    assert "392" in app.example("Auto").type("Folds", "500").error_beside("Folds")
    assert not app.type("Folds", "5").error_beside("Folds")
    assert not app.window.results.banner.problems


def test_a_broken_formula_is_explained_as_it_is_typed(app):
    assert "closing bracket" in app.example("Portfolio").type("Formula", "mean(X").error_beside("Formula")


def test_a_name_as_a_predictor_is_refused_in_the_data_panel(app):
    before = app.example("Auto").result
    assert app.tick("name").result is before
    assert "301 different values" in app.window.data.error.text()


@pytest.mark.parametrize(
    ("content", "said"), [(b"\x00\x01\x02\xff" * 300, "text"), (b"x,y\n", "row"), (None, "bad.csv")]
)
def test_an_unreadable_file_leaves_the_data_and_result(app, tmp_path, content, said):
    before = app.example("Auto").result
    if content is not None:
        (tmp_path / "bad.csv").write_bytes(content)
    app.open(tmp_path / "bad.csv")
    assert said in app.told[-1]
    assert (app.result, app.session.dataset.table.rows) == (before, 392)


def test_an_unexpected_exception_is_shown_and_logged(qtbot, monkeypatch):
    app = Driver(MainWindow(), qtbot, monkeypatch)
    monkeypatch.setattr(running, "build_report", lambda *_: 1 / 0)
    app.example("Auto").window.close()
    log = own_folder("logs") / "resample.log"
    assert str(log) in app.told[0]
    assert "ZeroDivisionError" in log.read_text()
    app.timer.stop()


def test_the_banner_shows_its_text(app):
    banner = app.example("Auto").type("Folds", "500").window.results.banner
    text = banner.widget().findChild(Text)
    app.qtbot.waitUntil(lambda: text.visibleRegion().boundingRect() == text.rect())
    assert "500 folds" in text.text()


@pytest.mark.parametrize("arguments", [[], [str(ASSETS / "examples" / "Auto.json")]])
def test_the_program_starts_and_exits_cleanly_while_still_loading(arguments):
    code = (
        "from resample_gui.gui import app; show = app.MainWindow.show\n"
        "app.MainWindow.show = lambda self: (show(self), app.QTimer.singleShot(400, self.close))\n"
        "raise SystemExit(app.main())"
    )
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True, timeout=60)
    assert (done.returncode, "Traceback" in done.stderr) == (0, False)


def test_the_last_results_fixes_are_withdrawn_while_the_next_is_on_its_way(app):
    problems = app.example("Portfolio").type("Resamples", "50").window.results.problems
    assert any(problem.fix for problem in problems.problems)
    app.session.set_method("jackknife")
    assert not any(problem.fix for problem in problems.problems)
