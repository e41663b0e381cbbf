"""The data panel and the form, which offer what suits the data."""

import json

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLineEdit, QPushButton, QTableView, QWidget

from resample_gui.gui.panels.method_selector import CHOICES


def options(app, title):
    choice = app.editor(title).lists[0]
    return [choice.itemText(index) for index in range(choice.count())]


@pytest.mark.parametrize("example", ["Auto", "Penguins"])
def test_every_method_starts_with_settings_that_run(app, example):
    app.example(example)
    for choice, declaration in CHOICES.items():
        app.method(declaration.label)
        assert app.session.draft.choice == choice
        if choice[1] == "test_file":
            assert "Choose the file to test on" in app.error_beside("Second file")
            app.file = app.session.dataset.path
            app.click(app.editor("Second file").button)
            app.settle()
        assert app.session.run.error is None
        assert app.session.run.current or app.session.run.forecast


@pytest.mark.parametrize(
    ("example", "method", "title"),
    [
        ("Auto", "k-fold", "Model"),
        ("Penguins", "Bootstrap", "Statistic"),
        ("Penguins", "Permutation test", "Statistic"),
    ],
)
def test_every_kind_starts_with_settings_that_run(app, example, method, title):
    app.example(example).method(method)
    if method == "k-fold":
        app.type("Repeats", "1").type("Folds", "2")
    for label in options(app, title):
        app.pick(title, label)
        assert app.session.run.error is None, label
        assert app.session.run.current or app.session.run.forecast


def test_the_form_offers_only_what_suits_the_response(app):
    app.example("Auto")
    assert "Logistic regression" not in options(app, "Model")
    app.window.data_page.table.kind_chosen.emit("origin", "category")
    app.settle().choose(app.window.data.response, "origin")
    assert "Polynomial regression" not in options(app, "Model")
    assert options(app, "Metric")[0] == "Error rate"
    assert app.pick("Positive class", "1").pick("Metric", "AUC").result.study.positive_name == "1"


def test_a_rare_class_starts_on_a_metric_that_can_show_skill(app):
    app.example("Default").method("k-fold")
    assert app.result.study.metric.name == "auc"
    assert not [problem for problem in app.result.problems if problem.severity == "warning"]
    assert app.method("Leave-one-out").session.draft.method["metric"] == "brier"
    assert app.example("Penguins").result.study.metric.name == "error_rate"


def test_folds_from_a_column_do_not_start_on_the_response(app):
    app.example("Penguins").method("Folds from a column")
    assert app.session.draft.method["splits"]["column"] not in ("species", *app.session.draft.roles["predictors"])
    assert "Folds" in app.window.results.table_tabs.names


def test_the_form_shows_the_positive_class_that_is_used(app, tmp_path):
    pd.DataFrame({"status": ["case", "control"] * 20, "x": np.sin(np.arange(40))}).to_csv(
        tmp_path / "d.csv", index=False
    )
    app.open(tmp_path / "d.csv").predict("status", "x")
    assert app.editor("Positive class").lists[0].currentText() == app.result.study.positive_name == "case"
    assert app.pick("Positive class", "control").result.study.positive_name == "control"


def test_models_are_added_and_removed(app):
    menu = app.example("Auto").window.form.adders["method", "models"].menu()
    menu.aboutToShow.emit()
    next(action for action in menu.actions() if action.text() == "Ridge regression").trigger()
    assert "Comparison" in app.settle().window.results.plot_tabs.names
    next(
        each
        for each in app.window.form.findChildren(QAbstractButton)
        if each.accessibleName() == "Remove this model" and each.isVisible()
    ).click()
    assert {entry.name.split(",")[0] for entry in app.settle().result.entries} == {"ridge"}


def test_one_control_makes_every_method_respect_time(app):
    app.example("Auto").choose(app.window.data.dependence, "in time order by")
    assert (app.window.data.key.value, app.result.study.splits.kind) == ("year", "rolling")
    assert not any(button.isEnabled() for choice, button in app.window.selector.buttons.items() if choice[1])
    assert app.method("Bootstrap").result.scheme.kind == "stationary_blocks"


def test_a_warning_has_a_button_that_fixes_it(app, tmp_path):
    x = np.random.default_rng(0).normal(size=(2, 120))
    pd.DataFrame({"y": x.sum(axis=0), "x": x[0], "patient_id": np.arange(120) // 4}).to_csv(
        tmp_path / "visits.csv", index=False
    )
    problems = app.open(tmp_path / "visits.csv").predict("y", "x").window.results.problems
    app.click(app.window.results.summary)
    assert problems.isVisible()
    app.click(next(each for each in problems.findChildren(QPushButton) if "patient_id" in each.text()))
    assert app.settle().result.study.design.groups.name == "patient_id"
    assert app.window.data.dependence.currentText() == "grouped by"


def test_a_filter_applies_and_a_bad_one_changes_nothing(app, auto):
    line = app.open(auto).predict().window.data_page.filter
    app.qtbot.keyClicks(line, "year >= 76\r")
    assert app.settle().result.rows_used == (rows := (pd.read_csv(auto).year >= 76).sum())
    line.selectAll()
    app.qtbot.keyClicks(line, "yeer > 1\r")
    assert app.settle().result.rows_used == rows
    assert ('"year"' in app.window.data_page.filter_error.text(), line.text()) == (True, "yeer > 1")


def test_undo_and_redo_restore_settings_and_numbers(app):
    first = app.example("Auto").estimates
    second = app.type("Repeats", "125").estimates
    app.session.set_reading({"filter": ("year > 75",)})
    for key, wanted in (("Undo", second), ("Undo", first), ("Redo", second)):
        app.settle().menu("Edit", key)
        assert app.settle().estimates == wanted
    assert app.editor("Repeats").line.text() == "125"


def test_cells_pasted_from_a_spreadsheet_open(app):
    QGuiApplication.clipboard().setText("größe\n1,5\n2,5\n5,0\n")
    app.menu("Edit", "Paste data")
    assert app.settle().ask("estimate", "größe").estimates == [3]


def test_an_ambiguous_file_opens_the_preview_and_takes_its_choice(app, tmp_path):
    (tmp_path / "odd.txt").write_text("a\tb\n1,234\t2\n2,500\t1\n4,125\t7\n")
    shown = []
    app.on_dialog = lambda dialog: (shown.append(type(dialog).__name__), dialog.reject())
    app.open(tmp_path / "odd.txt")
    before = app.session.dataset.table.column("a").values[0]
    app.click(app.window.data_page.problems.findChild(QPushButton))
    assert shown == ["ImportPreview"]
    assert {before, app.settle().session.dataset.table.column("a").values[0]} == {1.234, 1234}


def test_a_thousand_columns_can_be_searched(app, tmp_path):
    pd.DataFrame(np.random.default_rng(0).normal(size=(40, 1000))).add_prefix("gene").to_csv(
        tmp_path / "wide.csv", index=False
    )
    panel = app.open(tmp_path / "wide.csv").predict("gene0", "gene1").window.data.predictors
    app.click(panel.none)
    app.qtbot.keyClicks(panel.search, "GENE99")
    app.click(panel.all)
    assert app.settle().session.draft.roles["predictors"] == ["gene99", *(f"gene99{digit}" for digit in range(10))]
    assert app.window.data.response.isEditable()


def test_a_formula_completes_and_quotes_names(app, tmp_path):
    (tmp_path / "mass.csv").write_text("body mass\n1\n2\n6\n")
    box = (
        app.open(tmp_path / "mass.csv")
        .ask("estimate", "body mass")
        .pick("Statistic", "Formula")
        .type("Formula", "2*mean(bod")
        .editor("Formula")
    )
    assert box.completer.currentCompletion() == '"body mass"'
    box.completer.activated[str].emit(box.completer.currentCompletion())
    app.qtbot.keyClicks(box.line, ")")
    assert app.settle().estimates == [6]
    assert app.type("Name", "double mass").result.entries[0].name == "double mass"


def test_a_formula_gets_a_box_that_fits_it(app):
    box = app.example("Portfolio").editor("Formula").line
    box.setPlainText(" + ".join(["mean(X) / sd(Y)"] * 9))
    app.settle().qtbot.waitUntil(lambda: box.verticalScrollBar().maximum() == 0)
    assert box.document().size().height() > 2


def test_rare_settings_are_folded_away_until_asked_for_or_changed(app):
    def titles():
        return [each.spec.title for each in app.window.form.editors.values()]

    app.example("Auto")
    assert "Seed" not in titles()
    app.type("Seed", "12").click(app.window.form.more)
    assert "Seed" in titles() and "Choose" not in titles()


def test_every_control_has_a_name_and_tab_reaches_the_form_in_order(app):
    app.example("Auto").method("Bootstrap").method("k-fold").click(app.window.form.more)
    for widget in app.window.findChildren(QWidget):
        if (
            widget.isVisible()
            and isinstance(widget, QComboBox | QLineEdit | QTableView)
            and not isinstance(widget.parent(), QComboBox)
        ):
            assert widget.accessibleName(), widget
    names, widget = [], app.window.selector.more
    while widget is not app.window.results.view:
        widget = widget.nextInFocusChain()
        if (
            widget.isVisible()
            and widget.focusPolicy() & Qt.FocusPolicy.TabFocus
            and isinstance(widget, QComboBox | QLineEdit)
        ):
            names.append(widget.accessibleName())
    assert names[:8] == ["Model", "Degree", "Folds", "Repeats", "Metric", "Incomplete rows", "Choose", "Seed"]


def test_the_window_fits_a_small_screen(app):
    app.example("Penguins")
    size = app.window.minimumSizeHint()
    assert size.width() <= 1272 and size.height() <= 684


@pytest.fixture
def coded(tmp_path):
    x = np.random.default_rng(0).normal(size=(3, 200))
    pd.DataFrame({"won": (x[0] > x[2]).astype(int), "a": x[0], "b": x[1]}).to_csv(
        path := tmp_path / "games.csv", index=False
    )
    return path


def test_a_response_of_0_and_1_becomes_classes_in_one_click_and_back(app, coded):
    app.open(coded).predict("a", "b").choose(app.window.data.response, "won")
    app.click(app.window.data.hint.findChild(QPushButton))
    assert app.settle().result.entries[0].name == "logistic, degree 1"
    app.window.data_page.table.kind_chosen.emit("won", "number")
    assert app.settle().result.entries[0].name == "linear, degree 1"


def test_a_saved_classifier_of_a_numeric_response_survives_other_predictors(app, coded):
    method = {"kind": "cross_validation", "response": "won", "predictors": ["a"], "models": [{"kind": "lda"}]}
    (file := coded.with_suffix(".json")).write_text(json.dumps({"data": coded.name, "method": method}))
    assert [entry.name for entry in app.open(file).tick("b").result.entries] == ["lda"]


def test_making_the_only_predictor_the_response_swaps_the_two(app):
    app.example("Auto").choose(app.window.data.response, "horsepower")
    assert app.result.method.predictors == ("mpg",)


def test_the_result_has_two_thirds_of_a_small_screen_and_warnings_take_none_of_it(app):
    app.window.resize(1358, 732)
    results = app.example("Portfolio").window.results
    app.qtbot.wait(20)
    assert results.width() >= 2 * 1366 / 3
    before = results.view.size()
    assert any(problem.severity == "warning" for problem in app.type("Resamples", "20").result.problems)
    assert "warning" in results.summary.text() and results.view.size() == before
    app.type("Resamples", "x")
    assert results.veil.isVisible() and results.veil.size() == results.size() and results.view.size() == before


def test_a_filter_that_was_stopped_is_not_shown_as_if_it_applied(app, auto):
    line = app.open(auto).window.data_page.filter
    app.qtbot.keyClicks(line, "year >= 76\r")
    app.session.stop()
    assert (app.settle().session.dataset.table.rows, line.text()) == (392, "")
