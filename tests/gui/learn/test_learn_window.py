"""The Learn window, through its real widgets and threads."""

import json
import subprocess
import sys

import pytest
from PySide6.QtCore import QSize, Qt, QThread, QTimer
from PySide6.QtGui import QScreen
from PySide6.QtWidgets import QApplication, QFileDialog

import resample_gui
from resample_gui.core.analysis import as_analysis
from resample_gui.files.saved import read_analysis
from resample_gui.gui.learn import LearnWindow
from resample_gui.gui.window import MainWindow
from resample_gui.report.lessons import TITLES

# Long enough for the compiled loops to be built on a first run.
PATIENCE = 60_000


@pytest.fixture
def main(qtbot):
    window = MainWindow()
    yield window
    window.documents.may_discard = lambda: True
    window.close()
    window.deleteLater()


@pytest.fixture
def learn(main):
    window, crashes = LearnWindow(main.session, main.documents.open_analysis), []
    window.stage.crashed.disconnect()
    window.stage.crashed.connect(crashes.append)
    yield window
    window.close()
    window.deleteLater()
    assert not crashes


@pytest.fixture
def settle(qtbot, main, learn):
    def wait():
        session = main.session
        qtbot.waitUntil(lambda: not (learn.busy or session.busy), timeout=PATIENCE)

    return wait


@pytest.fixture
def press(qtbot, settle):
    def do(widget, key=Qt.Key.Key_Space):
        qtbot.keyClick(widget, key)
        settle()

    return do


@pytest.fixture
def show(learn, settle):
    def do(name):
        learn.show_lesson(name)
        settle()

    return do


def test_the_main_window_loads_no_lesson():
    code = (
        "import sys, resample_gui.core.analysis, resample_gui.gui.window, resample_gui.report.lessons;"
        "print([name for name in sys.modules if '.lessons.' in name or '.gui.learn' in name])"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.strip() == "[]"


@pytest.mark.parametrize("name", TITLES)
def test_a_lesson_draws_fits_a_small_screen_and_opens_in_the_main_window(name, learn, main, show, press):
    show(name)
    assert all(view.chart.marks for view in learn.plots.views) and learn.finding.text()
    assert all(field.accessibleName() for field in learn.controls.fields.values())
    press(learn.present)
    assert learn.minimumSizeHint().width() <= 1280 and learn.minimumSizeHint().height() <= 680
    setup = learn.stage.showing.setup
    press(learn.open)
    expected = resample_gui.run({"method": setup.method, "seed": setup.seed}, setup.table())
    found = main.session.run.record.result
    assert [each.estimate for each in found.entries] == pytest.approx([each.estimate for each in expected.entries])


def test_the_list_and_the_player_work_by_keyboard(learn, show, press):
    show("leave_one_out")
    press(learn.lessons, Qt.Key.Key_Down)
    assert learn.title.text() == TITLES["k_fold"]
    for widget, fold in ((learn.player.forward, 2), (learn.player.forward, 3), (learn.player.back, 2)):
        press(widget)
        assert learn.plots.views[0].chart.title.startswith(f"Fold {fold} of 5")
    press(learn.player.position, Qt.Key.Key_End)
    assert learn.finding.text().startswith("The estimate")


def test_play_runs_to_the_end_and_pause_holds_it(learn, qtbot, show, press, settle):
    show("k_fold")
    press(learn.player.play)
    press(learn.player.play)
    assert not learn.player.playing and 0 < learn.stage.step < 4
    learn.player.position.setValue(2)
    press(learn.player.play)
    qtbot.waitUntil(lambda: not learn.player.playing, timeout=PATIENCE)
    settle()
    assert learn.stage.step == 4 and learn.player.play.text() == "&Play"


def test_after_a_burst_of_changes_the_plots_are_those_of_the_last(learn, qtbot, show, settle):
    show("trade_off")
    learn.plots.picked.emit(3)
    for _ in range(3):
        qtbot.keyClick(learn.controls.fields["noise"], Qt.Key.Key_Right)
    settle()
    assert learn.plots.views[0].chart.marks[-1].label == "Irreducible error, 9.00"
    assert learn.plots.views[1].chart.title.startswith("Degree 4")


def test_new_data_changes_the_numbers_and_a_lesson_keeps_its_settings(learn, show, press):
    show("coverage")
    before = learn.finding.text()
    press(learn.reseed)
    after = learn.finding.text()
    show("lab")
    show("coverage")
    assert before != after == learn.finding.text()


def test_my_data_waits_for_a_file_and_then_follows_the_main_window(learn, main, show, press, settle):
    show("k_fold")
    press(learn.controls.fields["own"], Qt.Key.Key_Down)
    assert "Open a file in the main window" in learn.finding.text()
    assert learn.plots.views[0].chart is None and not learn.export.isEnabled()
    main.documents.open_example("Auto")
    settle()
    assert (learn.plots.views[0].chart.x.label, learn.plots.views[0].chart.y.label) == ("horsepower", "mpg")
    path = main.session.dataset.path
    press(learn.open)
    assert main.session.dataset.path == path and main.session.draft.method["splits"]["folds"] == 5
    main.session.set_roles(order_by="year")
    settle()
    assert "train on the future" in learn.finding.text()


@pytest.mark.parametrize(("name", "words"), [("leave_one_out", "error rate"), ("bootstrap", "Draw 1 of 3")])
def test_my_data_may_have_classes_and_gaps(name, words, learn, main, show, press):
    main.documents.open_example("penguins")
    show(name)
    press(learn.controls.fields["own"], Qt.Key.Key_Down)
    assert words in learn.finding.text() and "bill_length" in learn.remarks.text()


def test_a_saved_simulation_runs_as_it_was_saved_and_saves_again(learn, settle, press, tmp_path, monkeypatch):
    models = [{"kind": "linear", "degree": [1, 2]}, {"kind": "knn"}]
    method = {"kind": "simulation", "truth": "step", "rows": 37, "noise": 0.3, "datasets": 7, "models": models}
    analysis = as_analysis({"seed": 5, "method": method})
    learn.show_analysis(analysis)
    settle()
    truths = [
        mark for panel in learn.plots.views[0].chart.panels for mark in panel.marks if mark.label.startswith("True")
    ]
    drawn = {round(float(y), 9) for mark in truths for y in mark.y if y == y}
    assert drawn == {round(float(y), 9) for y in resample_gui.run(analysis).means[0]}
    assert learn.controls.fields["models"].currentText() == "As saved"
    path = tmp_path / "again.json"
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))
    press(learn.save)
    assert read_analysis(path).method == analysis.method and json.loads(path.read_text())["seed"] == 5


@pytest.mark.parametrize(("screen", "factor"), [((1366, 768), 1.4), ((1920, 1080), 1.97)])
def test_presenting_enlarges_text_and_plots_with_the_screen_and_is_undone(
    screen, factor, learn, show, press, monkeypatch
):
    def sizes():
        view = learn.plots.views[0]
        return [
            learn.finding.font().pointSizeF(),
            learn.open.font().pointSizeF(),
            learn.controls.fields["truth"].font().pointSizeF(),
            view.canvas.transform().m11(),
        ]

    show("lab")
    monkeypatch.setattr(QScreen, "size", lambda _: QSize(*screen))
    before = sizes()
    press(learn.present)
    assert sizes() == pytest.approx([factor * each for each in before], rel=0.01) and not learn.text.isVisible()
    press(learn.present)
    assert sizes() == pytest.approx(before) and learn.text.isVisible()


def test_while_presenting_the_arrows_step_and_leave_a_slider_alone(learn, qtbot, show, press):
    show("k_fold")
    press(learn.present)
    qtbot.waitUntil(learn.isActiveWindow)
    (slider := learn.controls.fields["degree"]).setFocus()
    for key, step in ((Qt.Key.Key_Right, 1), (Qt.Key.Key_Down, 2), (Qt.Key.Key_Left, 1), (Qt.Key.Key_Up, 0)):
        press(slider, key)
        assert (learn.stage.step, learn.values["degree"]) == (step, 3)
    press(learn.next)
    assert learn.title.text() == TITLES["lab"] and learn.plots.strips.isHidden()
    press(learn.present)
    press(learn.controls.fields["rows"], Qt.Key.Key_Left)
    assert (learn.stage.step, learn.values["rows"]) == (0, 60)


def test_only_the_bootstrap_offers_a_thousand_more(learn, show, press):
    show("k_fold")
    assert learn.player.leap.isHidden() and learn.plots.strips.isVisible()
    show("bootstrap")
    press(learn.player.leap)
    press(learn.player.leap)
    assert learn.plots.views[1].chart.title == "After 2,000 resamples"


def test_export_offers_the_plots_on_show(learn, show, press):
    show("bootstrap")
    offered = []

    def look():
        dialog = QApplication.activeModalWidget()
        offered.extend(dialog.charts)
        dialog.reject()

    QTimer.singleShot(0, look)
    press(learn.export)
    assert offered == [view.chart for view in learn.plots.views]


def test_closing_in_mid_run_leaves_no_thread_running(learn, qtbot):
    method = {"kind": "simulation", "datasets": 100_000, "models": {"kind": "knn"}}
    learn.show_analysis(as_analysis({"method": method}))
    qtbot.waitUntil(lambda: "of 100,000 done" in learn.progress.text(), timeout=PATIENCE)
    threads = learn.findChildren(QThread)
    learn.close()
    assert threads and not any(thread.isRunning() for thread in threads)
