"""A log and a dialog for an unexpected exception."""

import time
import traceback

from PySide6.QtWidgets import QWidget

from resample_gui.core.version import __version__
from resample_gui.gui.dialogs import messages
from resample_gui.gui.state.folders import own_folder

_MOST_BYTES = 1 << 20
_telling: list[BaseException] = []


def report_exception(parent: QWidget | None, error: BaseException) -> None:
    details = "".join(traceback.format_exception(error))
    where = _log(details)
    # A fault in painting would otherwise raise dialog upon dialog.
    if not _telling:
        _telling.append(error)
        text = f"Something went wrong inside Resample. Your data and settings are unchanged.\n\n{where}"
        messages.ask(parent, text, icon=messages.Icon.Critical, details=details)
        _telling.clear()


def _log(details: str) -> str:
    """Says where the details can be found. `logging` would hide a failure to write them."""
    path = own_folder("logs") / "resample.log"
    try:
        if path.exists() and path.stat().st_size > _MOST_BYTES:
            path.replace(path.with_name("resample.log.1"))
        with path.open("a", encoding="utf-8", errors="backslashreplace") as log:
            log.write(f"{time.strftime('%Y-%m-%d %H:%M:%S')} Resample {__version__}\n{details}\n")
    except OSError as error:
        return f"No log could be written ({error.strerror}). To keep the details, copy them from Show Details."
    return f"The details are in {path}"
