"""Where the program keeps its own files."""

from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QStandardPaths


def own_folder(name: str) -> Path:
    """A folder among the user's application data."""
    folder = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation), name)
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder
