"""Tests open no window and touch none of the user's own settings or folders."""

import os
import sys

import pytest
from pydantic import Field  # noqa: F401  (loading it after PySide6 can raise a circular ImportError)
from PySide6.QtCore import QSettings, QStandardPaths

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if sys.platform == "win32":
    os.environ.setdefault("QT_QPA_FONTDIR", os.path.expandvars(r"%WINDIR%\Fonts"))
if sys.platform != "linux":
    # Qt reads the XDG variables on Linux only.
    QStandardPaths.setTestModeEnabled(True)


@pytest.fixture(autouse=True)
def user_folders(tmp_path_factory, monkeypatch):
    """Each test starts as a new user."""
    home = tmp_path_factory.mktemp("user")
    for kind in ("CONFIG", "CACHE", "DATA", "STATE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(home / kind.lower()))
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    for form in (QSettings.Format.IniFormat, QSettings.Format.NativeFormat):
        QSettings.setPath(form, QSettings.Scope.UserScope, str(home / "config"))
    return home
