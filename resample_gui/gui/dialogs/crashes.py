"""A log and a dialog for an unexpected exception."""

import logging
import traceback
from logging.handlers import RotatingFileHandler

from PySide6.QtWidgets import QWidget

from resample_gui.core.version import __version__
from resample_gui.gui.dialogs import messages
from resample_gui.gui.state.folders import own_folder

_telling: list[BaseException] = []


def report_exception(parent: QWidget | None, error: BaseException) -> None:
    path, details = own_folder("logs") / "resample.log", "".join(traceback.format_exception(error))
    handler = RotatingFileHandler(path, maxBytes=1 << 20, backupCount=1, encoding="utf-8", delay=True)
    handler.setFormatter(logging.Formatter(f"%(asctime)s Resample {__version__}\n%(message)s"))
    handler.emit(logging.makeLogRecord({"msg": details}))
    handler.close()
    # A fault in painting would otherwise raise dialog upon dialog.
    if not _telling:
        _telling.append(error)
        text = (
            f"Something went wrong inside Resample. Your data and settings are unchanged.\n\nThe details are in {path}"
        )
        messages.ask(parent, text, icon=messages.Icon.Critical, details=details)
        _telling.clear()
