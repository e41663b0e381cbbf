"""Where the program keeps its own files."""

import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from PySide6.QtCore import QStandardPaths

from resample_gui.core.problems import InputError
from resample_gui.files.atomic import check_writable


def own_folder(name: str) -> Path:
    """A folder among the user's application data or, where those are read-only or full, a temporary one."""
    folder = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation), name)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        check_writable(folder / "trial")
    except (OSError, InputError):
        # With nowhere at all to write, whatever tries to will say so.
        with suppress(OSError):
            folder = _temporary(name)
    return folder


@cache
def _temporary(name: str) -> Path:
    """It outlasts the program, because a log or a saved analysis may point to it."""
    return Path(tempfile.mkdtemp(prefix=f"resample-{name}-"))
