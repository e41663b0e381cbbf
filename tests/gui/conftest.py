import threading

import pytest
from driver import Driver
from PySide6.QtCore import QThread

from resample_gui.files.assets import ASSETS
from resample_gui.gui.window import MainWindow
from resample_gui.plot.collector import start_garbage_collector


@pytest.fixture
def launch(qtbot, monkeypatch):
    """Opens main windows, and afterwards fails if one crashed or left a thread behind."""
    start_garbage_collector()
    drivers, crashes = [], []

    def make():
        window = MainWindow()
        window.session.crashed.connect(crashes.append)
        window.show()
        drivers.append(Driver(window, qtbot, monkeypatch))
        return drivers[-1]

    yield make
    for driver in drivers:
        driver.answers.clear()
        assert driver.window.close()
        assert not any(thread.isRunning() for thread in driver.window.findChildren(QThread))
        driver.timer.stop()
        driver.window.deleteLater()
    qtbot.waitUntil(lambda: not any(each.name.startswith("resample") for each in threading.enumerate()), timeout=20_000)
    if crashes:
        raise crashes[0]


@pytest.fixture
def app(launch):
    return launch()


@pytest.fixture
def auto(tmp_path):
    path = tmp_path / "cars.csv"
    path.write_bytes((ASSETS / "examples" / "Auto.csv").read_bytes())
    return path
