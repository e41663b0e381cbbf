"""Redraws the manual's pictures from the real window. Give it a display, such as Xvfb's."""

import os
import tempfile

from resample_gui.files.assets import ASSETS, MANUAL

# isort: split
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from resample_gui.gui.app import open_window
from resample_gui.gui.dialogs.export_dialog import ExportDialog


def main():
    window = open_window(QApplication([]))
    window.resize(1360, 800)
    session, window.documents.may_discard = window.session, lambda: True

    def settle():
        loop, timer = QEventLoop(), QTimer(interval=100)
        timer.timeout.connect(lambda: session.busy or loop.quit())
        timer.start()
        loop.exec()

    def shoot(name, widget=window):
        settle()
        assert widget.grab().save(str(MANUAL / "images" / f"{name}.png"))

    (MANUAL / "images").mkdir(exist_ok=True)
    window.documents.open_example("Auto")
    settle()
    # The first run's time is mostly that of loading libraries.
    for seed in (2, 1):
        session.set_field(("seed",), seed)
        settle()
    shoot("error-curve")
    dialog = ExportDialog(window.results.report.drawn, 0, MANUAL, parent=window)
    dialog.show()
    shoot("export", dialog)
    dialog.close()
    window.documents.open_example("Liver")
    settle()
    session.set_field(("method", "models", 0, "terms"), [{"kind": "spline", "column": "age", "df": 3}])
    settle()
    session.set_focus(0)
    settle()
    window.results.plot_tabs.choose("Model")
    shoot("risk-model")
    window.documents.open_example("penguins")
    shoot("classifiers")
    questions = window.questions
    window.documents.open(ASSETS / "examples" / "Chicks.csv")
    settle()
    questions.cards["compare"].click()
    questions.groups.value.setText("weight")
    questions.groups.against.setCurrentText("soybean")
    shoot("questions")
    questions.start.click()
    shoot("estimation")
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(XDG_CONFIG_HOME=scratch, XDG_DATA_HOME=scratch)
        main()
