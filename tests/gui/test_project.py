"""Several analyses of one table, and the file that holds them."""

import json
import re

import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor

from resample_gui.cli import main
from resample_gui.gui.state import running, watcher
from resample_gui.plot.images import Page, to_image
from resample_gui.report.figure_edits import layers_of


def titles(app):
    return [tab.title for tab in app.session.workspace.tabs]


def rename(app, name):
    app.menu("Analysis", "Rename")
    app.qtbot.keyClicks(app.window.tabs.namer, f"{name}\r")
    return app.settle()


@pytest.fixture
def three(app, auto):
    return app.open(auto).predict().ask("estimate", "weight").ask("relate", "mpg", "weight")


def test_each_tab_keeps_its_own_settings_and_result(three):
    assert titles(three) == ["Predicting mpg", "Mean of weight", "Correlation of weight and mpg"]
    first = three.show(1).result
    three.show(2).type("Resamples", "500")
    assert three.show(1).result is first and three.editor("Folds").line.text() == "10"
    assert three.show(2).result.done == 500


def test_tabs_are_duplicated_renamed_moved_and_closed_and_undo_takes_each_back(three):
    before = three.show(1).session.workspace
    three.menu("Analysis", "Duplicate")
    rename(three, "R&D <b>").menu("Analysis", "Move right")
    assert titles(three) == ["Predicting mpg", "Mean of weight", "R&D <b>", "Correlation of weight and mpg"]
    three.menu("Analysis", "Close")
    assert len(titles(three)) == 3
    for _ in range(4):
        three.menu("Edit", "Undo")
    assert three.settle().session.workspace == before


def test_the_data_tab_stays_first(three):
    three.window.tabs.tabs.moveTab(1, 0)
    assert three.window.tabs.tabs.tabText(0) == "Data" and titles(three)[0] == "Predicting mpg"


def test_another_analysis_is_overlaid(three):
    ten_fold = three.show(1).estimates
    three.menu("Analysis", "Duplicate")
    menu = three.settle().method("Leave-one-out").window.results.overlays
    menu.aboutToShow.emit()
    assert [action.isEnabled() for action in menu.actions()] == [True, False, False]
    menu.actions()[0].trigger()
    line = next(mark for mark in three.settle().tab("Error curve").marks if mark.label == "Predicting mpg")
    assert list(line.y[:10]) == ten_fold


def test_a_filter_applies_to_every_analysis(three, auto):
    three.session.set_reading({"filter": ["year > 75"]})
    rows = (pd.read_csv(auto).year > 75).sum()
    assert [three.settle().show(at).result.rows_used for at in (1, 2, 3)] == [rows] * 3


def test_a_project_opens_whole_without_its_data_file_and_without_a_run(three, launch, auto, tmp_path, monkeypatch):
    three.qtbot.keyClicks(rename(three.show(2), "Weight").window.results.notes, "In pounds.")
    three.menu("Edit", "Edit figure")
    three.qtbot.keyClicks(three.window.exports.editor.title, " (lb)")
    three.save(path := tmp_path / "work.resample")
    assert "contains the data" in three.window.bar.status.text() and not three.session.unsaved
    auto.unlink()
    monkeypatch.setattr(running, "steps", lambda *_: 1 / 0)
    three.timer.stop()
    other = launch().open(path)
    assert titles(other) == titles(three) and other.session.tab.notes == "In pounds." and not other.session.unsaved
    assert other.window.results.view.chart.title.count(" (lb)") == 1
    for at in (1, 2, 3):
        theirs, ours = (each.show(at).window.results.report for each in (other, three))
        assert (theirs.headline, theirs.methods) == (ours.headline, ours.methods)
        assert [list(map(list, grid.records())) for grid in theirs.grids] == [
            list(map(list, grid.records())) for grid in ours.grids
        ]
        assert [to_image(chart, Page(dpi=60)) for chart in theirs.charts] == [
            to_image(chart, Page(dpi=60)) for chart in ours.charts
        ]
    three.timer.start()


def test_a_reopened_result_can_still_show_another_model_and_export_its_rows(three, tmp_path):
    three.show(1).file = before = tmp_path / "before.csv"
    three.menu("File", "Export table", "Held-out")
    three.settle().save(path := tmp_path / "work.resample").open(path).file = after = tmp_path / "after.csv"
    three.menu("File", "Export table", "Held-out")
    assert three.settle().result is None and after.read_bytes() == before.read_bytes()
    three.session.set_focus(4)
    assert "degree 5" in three.settle().tab("Fit").title


def test_settings_that_are_not_valid_are_saved_as_they_stand(three, tmp_path):
    three.show(1).type("Folds", "ten").save(path := tmp_path / "work.resample").open(path)
    assert three.editor("Folds").line.text() == "ten" and "whole number" in three.error_beside("Folds")


def test_the_command_line_runs_a_project_saved_by_the_window(three, tmp_path, capsys):
    three.save(path := tmp_path / "work.resample")
    assert main(["run", str(path), "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == [three.show(at).result.to_dict() for at in (1, 2, 3)]


def test_a_changed_data_file_is_offered_and_reruns_everything(launch, auto, monkeypatch):
    monkeypatch.setattr(watcher, "LOOK_MS", 10)
    app = launch().open(auto).predict().type("Folds", "4").ask("estimate", "weight")
    auto.write_text("".join(auto.read_text().splitlines(keepends=True)[:101]))
    app.qtbot.waitUntil(lambda: bool(app.window.notices.problems))
    assert app.result.rows_used == 392
    app.window.notices.fix_chosen.emit({})
    assert app.settle().result.rows_used == app.show(1).result.rows_used == 100
    assert app.result.study.splits.folds == 4 and not app.window.notices.problems
    app.menu("Edit", "Undo")
    assert app.settle().result.rows_used == 392


def test_figure_edits_show_at_once_and_reach_every_export(three, tmp_path):
    three.show(1).menu("Edit", "Edit figure")
    editor, view = three.window.exports.editor, three.window.results.view
    assert not editor.isModal()
    for line, text in (
        (editor.axes["y"].label, "Fehler"),
        (editor.axes["y"].low, "8,5"),
        (editor.axes["y"].high, "40"),
    ):
        line.selectAll()
        three.qtbot.keyClicks(line, text)
    editor.axes["y"].log.click()
    editor.set_colour("Training", QColor("#123456"))
    editor.layers.list.findItems("Each repeat", Qt.MatchFlag.MatchExactly)[0].setCheckState(Qt.CheckState.Unchecked)
    assert (view.chart.y.label, view.chart.y.limits, view.chart.y.log) == ("Fehler", (8.5, 40), True)
    assert "Each repeat" not in layers_of(view.chart) and layers_of(view.chart)["Training"] == "#123456"
    three.type("Folds", "5").file = tmp_path / "figure.svg"
    three.menu("File", "Export plot")
    three.window.exports.dialog.save_button.click()
    assert "Fehler" in (drawing := three.file.read_text(encoding="utf-8")) and "#123456" in drawing
    three.window.exports.dialog.reject()
    editor.reset.click()
    assert not three.session.tab.figures and editor.axes["y"].low.text() == ""


@pytest.mark.parametrize(
    ("low", "said"), [("x", "not a number"), ("1,000", "two ways"), ("99", "smaller number first")]
)
def test_a_bad_range_is_explained(three, low, said):
    three.show(1).menu("Edit", "Edit figure")
    fields = (editor := three.window.exports.editor).axes["y"]
    three.qtbot.keyClicks(fields.high, "40")
    three.qtbot.keyClicks(fields.low, low)
    assert said in editor.error.text()


def test_one_report_has_every_analysis_and_does_not_hold_up_the_window(three, tmp_path):
    three.qtbot.keyClicks(three.window.results.notes, "<i>Mine</i>")
    three.file = tmp_path / "report.html"
    three.menu("File", "Save report")
    assert not three.file.exists()
    page = three.settle().file.read_text(encoding="utf-8")
    assert re.findall(r"<h2>\d\. (.*?)</h2>", page) == titles(three) and "&lt;i&gt;Mine" in page


def test_a_report_never_holds_a_stale_result(three, tmp_path):
    three.show(1).type("Folds", "x").file = tmp_path / "report.html"
    three.answers.append("Report the others")
    three.menu("File", "Save report")
    assert "Predicting mpg" in three.told[-1] and "Predicting mpg" not in three.settle().file.read_text(
        encoding="utf-8"
    )


def test_a_panels_own_axis_can_be_edited(three):
    three.show(1).session.set_field(
        ("method", "models"), [{"kind": "linear", "degree": [1, 2]}, {"kind": "knn", "neighbors": [3, 9]}]
    )
    three.settle().menu("Edit", "Edit figure")
    editor, view = three.window.exports.editor, three.window.results.view
    assert not editor.axes["x"].label.isVisible()
    three.choose(editor.part, view.chart.panels[1].title).qtbot.keyClicks(editor.axes["x"].label, " used")
    assert [panel.x.label for panel in view.chart.panels] == ["Degree", "Neighbours used"]


def test_copies_that_show_other_models_and_predictors_each_reopen_as_they_were(app, auto, tmp_path):
    app.open(auto).predict("mpg", "weight", "year").menu("Analysis", "Duplicate")
    app.settle().session.set_focus(4)
    app.settle().tab("Fit")
    app.choose(app.window.results.along, "Along year")
    before = [(chart.title, chart.x.label) for chart in (app.show(at).tab("Fit") for at in (1, 2))]
    app.save(path := tmp_path / "work.resample").open(path)
    assert [(chart.title, chart.x.label) for chart in (app.show(at).tab("Fit") for at in (1, 2))] == before
    assert [label for _, label in before] == ["weight", "year"] and app.result is None
