"""Takes a lesson's set-up out of the Learn window: to the main window, or to a file."""

import hashlib
from pathlib import Path

from PySide6.QtWidgets import QWidget

from resample_gui.core.analysis import Analysis, as_analysis
from resample_gui.core.data.table import Table
from resample_gui.core.methods.base import Method
from resample_gui.files import saved
from resample_gui.files.atomic import write_atomic
from resample_gui.files.tables import as_text
from resample_gui.gui.dialogs import messages
from resample_gui.gui.state.dataset import Dataset
from resample_gui.gui.state.folders import own_folder
from resample_gui.report.lessons.base import Setup


def analysis_of(setup: Setup, own: Dataset | None) -> Analysis:
    content = {"method": setup.method, "seed": setup.seed}
    if setup.table is not None:
        return as_analysis(content | {"data": str(_written(setup.table()))})
    assert own is not None
    return as_analysis(content | {"data": str(own.path), "reading": own.reading})


def _written(table: Table) -> Path:
    """Named for its content, so that an analysis which was saved with earlier data still finds that data."""
    columns = [
        [each.name, *(each.values.tolist() if each.kind == "number" else map(each.spell, each.values))]
        for each in table.columns
    ]
    content = as_text(zip(*columns)).encode()
    path = own_folder("simulated") / f"Simulated {hashlib.sha256(content).hexdigest()[:8]}.csv"
    write_atomic(path, content)
    return path


def save(window: QWidget, method: Method, seed: int) -> None:
    if path := messages.file_to_save(window, "Save the simulation", "Simulation", {saved.SUFFIX: "Analysis"}):
        saved.write_analysis(as_analysis({"method": method, "seed": seed}), path)
