"""Building a risk model, looking at it and using it, in the real window."""

import shutil

import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication

import resample_gui
from resample_gui.cli import main
from resample_gui.files.assets import ASSETS

PREDICTORS = ["age", "log_bili", "albumin", "edema", "platelet"]


@pytest.fixture
def liver(app, tmp_path):
    for name in ("Liver.csv", "Liver_validation.csv"):
        shutil.copy(ASSETS / "examples" / name, tmp_path)
    return app.open(tmp_path / "Liver.csv")


def step_dialog(app, opener):
    steps = app.window.data_page.steps
    before = steps.dialog
    opener()
    app.qtbot.waitUntil(lambda: steps.dialog is not before and not steps.dialog.lane.busy)
    return steps.dialog


def compute(app, formula, add=True):
    dialog = step_dialog(app, app.window.data_page.compute.click)
    dialog.editor.formula.line.setPlainText(formula)
    app.qtbot.waitUntil(lambda: not dialog.lane.busy)
    if add:
        dialog.ok.click()
        app.settle()
    return dialog


def from_menu(app, predictor, *path):
    predictors = app.window.data.predictors
    view = predictors.view
    view.scrollTo(index := view.model().index([each.name for each in predictors.listed].index(predictor), 0))
    view.setCurrentIndex(index)
    arrow = QPoint(view.viewport().width() - 8, view.visualRect(index).center().y())
    app.qtbot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=arrow)
    menu = app.window.data.menu
    for text in path:
        action = next(each for each in menu.actions() if each.text().startswith(text))
        menu = action.menu()
    action.trigger()
    app.window.data.menu.close()
    return app.settle()


def risk_model(app):
    compute(app, "log(bili)")
    app.ask("predict", "died", predictors=PREDICTORS).type("Repeats", "2")
    from_menu(app, "age", "Spline")
    from_menu(app, "log_bili", "Interaction with", "edema")
    assert app.window.results.offer.text() == "Fill in the gaps"
    app.click(app.window.results.offer)
    return app.settle()


def predict_dialog(app):
    app.menu("Analysis", "Predict new rows")
    dialog = app.window.exports.predicting
    app.qtbot.waitUntil(lambda: not dialog.busy, timeout=20_000)
    return dialog


def test_a_formula_is_previewed_or_refused_as_it_is_typed(liver):
    dialog = compute(liver, "log(bil)", add=False)
    assert 'Did you mean "bili"' in dialog.error.text() and not dialog.ok.isEnabled()
    dialog = compute(liver, "bili > 2", add=False)
    assert [dialog.preview.model().index(0, at).data() for at in (0, 1)] == ["yes", "14.5"]
    assert "bili_over_2" not in liver.session.dataset.table.by_name


def test_steps_are_changed_removed_and_undone(liver):
    compute(liver, "log(bili)")
    page = liver.window.data_page
    dialog = step_dialog(liver, lambda: page.table.levels_asked.emit("sex"))
    dialog.editor.buttons["Move down"].click()
    dialog.editor.list.topLevelItem(0).setText(2, "male")
    dialog.ok.click()
    assert list(liver.settle().session.dataset.table.column("sex").levels) == ["male", "f"]
    page.steps.removers[0].click()
    assert "log_bili" not in liver.settle().session.dataset.table.by_name
    liver.menu("Edit", "Undo")
    assert "log_bili" in liver.settle().session.dataset.table.by_name


def test_a_step_that_another_needs_is_not_removed(liver):
    compute(liver, "log(bili)")
    compute(liver, "log_bili * age")
    liver.window.data_page.steps.removers[0].click()
    assert 'no column "log_bili"' in liver.settle().told[-1] and len(liver.session.workspace.prepare) == 2


def test_the_window_builds_the_model_that_the_api_does(liver):
    from_menu(risk_model(liver), "albumin", "Compare with and without")
    terms = [{"kind": "spline", "column": "age"}, {"kind": "interaction", "columns": ["log_bili", "edema"]}]
    model = {"kind": "logistic", "terms": terms}
    method = {
        "kind": "cross_validation",
        "response": "died",
        "predictors": PREDICTORS,
        "incomplete_rows": "impute",
        "metric": "auc",
    }
    method |= {
        "models": [model, model | {"predictors": ["age", "log_bili", "edema", "platelet"]}],
        "splits": {"kind": "k_fold", "repeats": 2},
    }
    steps = [{"kind": "compute", "name": "log_bili", "expression": "log(bili)"}]
    expected = resample_gui.run({"prepare": steps, "method": method}, liver.session.dataset.path)
    assert liver.estimates == pytest.approx([each.estimate for each in expected.entries])
    assert liver.result.rows_used == 299 and "without albumin" in liver.window.results.report.subjects[1]


def test_a_term_goes_with_its_predictor_and_survives_a_change_of_model(liver):
    risk_model(liver).tick("age").pick("Model", "Lasso")
    assert liver.session.run.error is None
    assert [each["kind"] for each in liver.session.draft.method["models"][0]["terms"]] == ["interaction"]


def test_the_slider_moves_the_threshold_and_the_formula_is_copied(liver):
    results = risk_model(liver).window.results
    fits = liver.result.scores.evaluation.pieces[0].predictions
    liver.tab("ROC")
    results.strip.threshold.setValue(20)
    assert any("Threshold 0.2:" in mark.label for mark in liver.settle().tab("ROC").marks)
    assert liver.result.scores.evaluation.pieces[0].predictions is fits and results.table_tabs.name == "Performance"
    liver.tab("Model")
    assert results.strip.equation.isVisible() and results.strip.equation.text().startswith("log-odds that died is yes")
    liver.menu("Edit", "Copy as spreadsheet")
    headers, row = (line.split("\t") for line in QGuiApplication.clipboard().text().splitlines())
    assert sorted(headers) == ["P(yes)", "age", "albumin", "bili", "edema", "platelet"] and row[-1].startswith("=IF(")


def test_a_project_keeps_its_second_file_and_predicts(liver, tmp_path, capsys):
    liver.file = second = tmp_path / "Liver_validation.csv"
    risk_model(liver).method("Validate on a second file")
    before = liver.settle().result.to_dict()["performance"]["brier"]["estimate"]
    second.rename(new := tmp_path / "new.csv")
    liver.save(project := tmp_path / "risk.resample").example("Auto").open(project)
    dialog = predict_dialog(liver)
    assert list(dialog.fields) == ["age", "albumin", "edema", "platelet", "bili"]
    dialog.fields["bili"].clear()
    liver.qtbot.keyClicks(dialog.fields["bili"], "99,5")
    liver.qtbot.waitUntil(lambda: not dialog.busy)
    assert 'class is "yes"' in dialog.answer.text() and "outside the training range" in dialog.flags.text()
    for liver.file, button in ((new, dialog.choose), (tmp_path / "out.csv", dialog.export)):
        button.click()
        liver.qtbot.waitUntil(lambda: not dialog.busy)
    assert main(["predict", str(project), str(new), "--table", str(tmp_path / "cli.csv")]) == 0
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "out.csv"), pd.read_csv(tmp_path / "cli.csv"))
    assert len(pd.read_csv(tmp_path / "out.csv")) == 106 and "106 of 106 new rows" in capsys.readouterr().out
    assert liver.pick("Metric", "Brier score").estimates == [before]
