"""The window where the user's own folders cannot be written to."""

import tempfile

import pytest
from driver import Driver
from PySide6.QtCore import QStandardPaths

from resample_gui.gui.dialogs import crashes, messages
from resample_gui.gui.state import folders
from resample_gui.gui.window import MainWindow


@pytest.fixture(autouse=True)
def barred(tmp_path, monkeypatch):
    """A file stands in the way of the application's data, which stops even root."""
    (file := tmp_path / "home").touch()
    monkeypatch.setattr(QStandardPaths, "writableLocation", lambda _: str(file))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    yield file
    folders._temporary.cache_clear()


def test_an_analysis_runs(qtbot, monkeypatch):
    app = Driver(MainWindow(), qtbot, monkeypatch)
    assert app.example("Auto").result.complete and not app.told
    app.window.close()
    app.timer.stop()


def test_a_log_is_named_only_if_it_was_written(barred, tmp_path, monkeypatch, qapp):
    told = []
    monkeypatch.setattr(messages, "ask", lambda _, text, details, icon: told.append((text, details)))
    crashes.report_exception(None, ValueError("first"))
    (log,) = tmp_path.rglob("resample.log")
    assert str(log) in told[0][0] and "first" in log.read_text()
    folders._temporary.cache_clear()
    monkeypatch.setattr(tempfile, "tempdir", str(barred))
    crashes.report_exception(None, ValueError("second"))
    assert "No log could be written" in told[1][0] and "second" in told[1][1]
