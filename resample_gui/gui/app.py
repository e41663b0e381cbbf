"""`resample-gui [DATA, PROJECT or ANALYSIS]`."""

import logging
import sys
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

from resample_gui.api import run
from resample_gui.core.running.apart import allow_processes
from resample_gui.core.version import __version__
from resample_gui.files.assets import ASSETS
from resample_gui.gui import appearance
from resample_gui.gui.dialogs.crashes import report_exception
from resample_gui.gui.state.worker import Lane
from resample_gui.gui.window import MainWindow
from resample_gui.plot.collector import start_garbage_collector

# Painting takes and drops the GIL hundreds of times, and waits this long for a busy worker each time.
_SWITCH_SECONDS = 0.0002
_PAINTED_MS = 300


class _FinderEvents(QObject):
    """macOS hands over a double-clicked file as an event, not as an argument."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window = window

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            self._window.documents.open(Path(event.file()))
        return False


def open_window(application: QApplication) -> MainWindow:
    application.setOrganizationName("Resample")
    application.setApplicationName("Resample")
    application.setApplicationVersion(__version__)
    application.setDesktopFileName("resample")
    application.setWindowIcon(QIcon(str(ASSETS / "icon.svg")))
    sys.setswitchinterval(_SWITCH_SECONDS)
    start_garbage_collector()
    appearance.use_scheme(appearance.chosen_scheme())
    application.styleHints().colorSchemeChanged.connect(appearance.follow_scheme)
    window = MainWindow()
    if sys.platform == "darwin":
        application.installEventFilter(_FinderEvents(window))
    window.show()
    return window


def main() -> int:
    # A forest on several threads would otherwise fill the terminal with a warning meant for programmers.
    logging.captureWarnings(True)
    allow_processes()
    application = QApplication(sys.argv)
    sys.excepthook = lambda _kind, error, _traceback: report_exception(application.activeWindow(), error)
    window, files, warm_up = open_window(application), application.arguments()[1:], Lane(application)
    QTimer.singleShot(0, window, lambda: window.documents.start(Path(files[0]) if files else None))
    if not files:
        # While the user looks for a file, an example loads the libraries and compiles the commonest loops.
        QTimer.singleShot(_PAINTED_MS, window, lambda: warm_up.start(lambda _: run(ASSETS / "examples" / "Auto.json")))
    status = application.exec()
    warm_up.stop()
    warm_up.wait()
    return status


if __name__ == "__main__":
    sys.exit(main())
