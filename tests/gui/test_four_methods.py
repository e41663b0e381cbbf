"""From opening a CSV to an exported file, for the chapter's four methods."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QGuiApplication, QImage, QTextDocument
from PySide6.QtWidgets import QGraphicsView

from resample_gui.gui.panels.welcome import EXAMPLES
from resample_gui.report.chart import Boxes, Line

# The book's leave-one-out MSEs for degrees 1 to 5.
BOOK = [24.23151, 19.24821, 19.33498, 19.42443, 19.03321]


def horsepower(app, auto):
    return app.open(auto).predict("mpg", "horsepower")


def export(app, path):
    app.file = path
    app.menu("File", "Export plot")
    assert not app.window.exports.dialog.isModal()
    app.window.exports.dialog.save_button.click()
    app.window.exports.dialog.reject()
    return path.read_bytes()


def marked(chart, label):
    return next(mark for mark in chart.marks if mark.label == label)


def test_an_error_curve_is_four_actions_from_opening(app, auto):
    panel = app.open(auto).window.questions
    app.click(panel.cards["predict"])
    app.choose(panel.choices[0], "mpg").tick("horsepower", panel.predictors).click(panel.start)
    chart = app.settle().tab("Error curve")
    assert list(marked(chart, "Validation ± 1 SE").y) == app.estimates
    assert "392 rows" in app.window.data_page.summary.text()


@pytest.mark.parametrize(
    ("method", "suffix", "start", "tolerance"),
    [
        ("Validation set", "png", b"\x89PNG", 0.08),
        ("Leave-one-out", "svg", b"<?xml", 1e-6),
        ("k-fold", "pdf", b"%PDF", 0.02),
    ],
)
def test_cross_validation_from_csv_to_file(app, auto, tmp_path, method, suffix, start, tolerance):
    horsepower(app, auto).method(method)
    assert app.estimates[:5] == pytest.approx(BOOK, rel=tolerance)
    assert "(degree 2) predicts mpg" in app.window.results.headline.text()
    assert export(app, tmp_path / f"curve.{suffix}").startswith(start)


def test_bootstrap_from_csv_to_file(app, auto, tmp_path):
    horsepower(app, auto).method("Bootstrap")
    mpg, entry = pd.read_csv(auto).mpg, app.result.entries[0]
    assert (entry.estimate, entry.se) == pytest.approx((mpg.mean(), mpg.sem()), rel=0.03)
    bars = next(mark for mark in app.tab("Distribution").marks if isinstance(mark, Boxes))
    assert np.sum(bars.top) == 9_999
    export(app, tmp_path / "mean.png")
    assert round(QImage(str(tmp_path / "mean.png")).dotsPerMeterX() * 0.0254) == 300


def test_each_repeat_is_a_thin_line(app, auto):
    chart = horsepower(app, auto).method("Validation set").type("Repeats", "7").tab("Error curve")
    drawn = np.asarray(marked(chart, "Each repeat").y)
    assert drawn[~np.isnan(drawn)].reshape(7, 10).mean(axis=0) == pytest.approx(app.estimates)


def test_one_click_overlays_the_three_methods(app):
    app.example("Auto").editor("Overlay the three methods").box.click()
    chart = app.settle().tab("Error curve")
    assert {"Validation set", "Leave-one-out", "k-fold"} <= {mark.label for mark in chart.marks}
    assert list(marked(chart, "Leave-one-out").y[:5]) == pytest.approx(BOOK)


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_shows_a_result_on_opening(app, name, monkeypatch):
    # The forecast is timed, so on a busy machine an example may wait for Run.
    monkeypatch.setattr("resample_gui.gui.state.running.PROMPT_SECONDS", 60)
    app.click(app.window.welcome.examples[name])
    assert app.settle().result.complete
    assert app.session.workspace == app.session.saved
    if "Importance" in app.window.results.plot_tabs.names:
        app.tab("Importance")
        app.click(app.window.results.strip.measure)
        app.settle()
    assert all(app.tab(each) in app.window.results.report.drawn for each in app.window.results.plot_tabs.names)


def test_a_dropped_file_opens(app, auto):
    content = QMimeData()
    content.setUrls([QUrl.fromLocalFile(str(auto))])
    app.window.dropEvent(
        QDropEvent(
            QPointF(), Qt.DropAction.CopyAction, content, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
        )
    )
    assert app.settle().session.dataset.table.rows == 392


def test_clicking_a_point_shows_that_fit(app, auto):
    view = horsepower(app, auto).window.results.view
    place = view.position_of(1, app.estimates[0])
    app.qtbot.mouseClick(view.findChild(QGraphicsView).viewport(), Qt.MouseButton.LeftButton, pos=place)
    line = next(mark for mark in app.settle().window.results.view.chart.marks if isinstance(mark, Line))
    data = pd.read_csv(auto)
    assert line.y == pytest.approx(np.polyval(np.polyfit(data.horsepower, data.mpg, 1), line.x))


def test_the_plot_and_table_go_to_the_clipboard(app):
    app.example("Auto").menu("Edit", "Copy plot")
    assert QGuiApplication.clipboard().image().width() > 1000
    app.menu("Edit", "Copy table")
    header, first = (line.split("\t") for line in QGuiApplication.clipboard().text().splitlines()[:2])
    assert float(first[header.index("MSE")]) == app.estimates[0]
    pasted = QTextDocument()
    pasted.setHtml(QGuiApplication.clipboard().mimeData().html())
    (table,) = pasted.rootFrame().childFrames()
    assert (table.rows(), table.columns()) == (11, len(header))


def test_the_data_tab_shows_cells(app, auto):
    model = app.open(auto).window.data_page.table.model()
    assert (model.rowCount(), model.index(0, 8).data(), model.index(1, 5).data()) == (
        392,
        "chevrolet chevelle malibu",
        "11.5",
    )


def test_a_row_of_the_table_chooses_the_model_in_the_plots(app):
    app.qtbot.keyClick(app.example("Auto").window.results.grid, Qt.Key.Key_Down)
    assert app.settle().tab("Fit").title == "Polynomial regression, degree 3"
