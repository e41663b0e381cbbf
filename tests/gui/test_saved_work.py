"""Exporting settings, tables and reports from the window, and opening the settings again."""

import json

import pandas as pd
import pytest
from PySide6.QtCore import QSize
from PySide6.QtGui import QGuiApplication

import resample_gui


@pytest.fixture
def saved(app, auto):
    app.open(auto).predict().type("Seed", "7").session.set_reading({"filter": ("year > 72",)})
    app.settle().file = auto.with_name("work")
    app.menu("File", "Export analysis settings")
    return auto.with_name("work.json")


def test_a_saved_analysis_reopens_with_the_same_numbers(app, launch, saved):
    content = json.loads(saved.read_text())
    assert (content["data"], content["version"], content["reading"]) == (
        "cars.csv",
        resample_gui.__version__,
        {"filter": ["year > 72"]},
    )
    other = launch()
    other.open(saved)
    assert other.settle().result.to_dict() == app.result.to_dict() == resample_gui.run(saved).to_dict()
    assert not other.window.results.banner.problems


def test_moved_data_can_be_located(app, launch, saved, auto):
    other = launch()
    app.timer.stop()
    other.file, other.answers = auto.rename(auto.with_name("moved.csv")), ["Locate…"]
    other.window.documents.open(saved)
    assert other.settle().estimates == app.estimates
    assert other.session.unsaved
    app.timer.start()


def test_changed_data_is_pointed_out(app, saved, auto):
    auto.write_text(auto.read_text().replace("18.0", "19.0"))
    assert "has changed" in app.example("Portfolio").open(saved).window.notices.problems[0].message


def test_a_newer_format_is_refused(app, saved):
    saved.write_text(saved.read_text().replace('"format": 2', '"format": 3'))
    assert "newer version" in app.open(saved).told[-1]


def test_no_export_overwrites_the_data(app, auto):
    before = auto.read_bytes()
    app.open(auto).predict().menu("File", "Export table", "Results")
    app.qtbot.waitUntil(lambda: bool(app.told))
    assert ("is the data file" in app.told[0], auto.read_bytes()) == (True, before)


def test_held_out_predictions_export_and_give_the_estimate(app, auto):
    app.open(auto).predict().method("Leave-one-out").file = path = auto.with_name("held.csv")
    app.menu("File", "Export table", "Held-out")
    app.qtbot.waitUntil(path.exists)
    table = pd.read_csv(path)
    assert ((table["linear, degree 2"] - pd.read_csv(auto).mpg) ** 2).mean() == pytest.approx(
        app.estimates[1], rel=1e-12
    )


@pytest.mark.parametrize(("suffix", "start"), [("html", b"<!DOCTYPE"), ("pdf", b"%PDF")])
def test_a_report_is_saved(app, tmp_path, suffix, start):
    app.example("Portfolio").file = tmp_path / f"report.{suffix}"
    app.menu("File", "Save report")
    assert app.settle().file.read_bytes().startswith(start)


def test_copied_code_is_that_of_the_result_on_show(app):
    app.example("Auto").type("Folds", "x").menu("Edit", "Copy as command")
    assert "--degree 1-10 --splits k_fold --repeats 10" in QGuiApplication.clipboard().text()


def test_the_layout_is_remembered(app, launch):
    app.window.resize(size := QSize(app.window.minimumSizeHint().width() + 7, 590))
    app.window.close()
    assert launch().window.height() == size.height()
