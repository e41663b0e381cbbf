"""Cross-validation and the bootstrap for a table of data. Importing this loads no Qt."""

from resample_gui.api import load, predict, run, stream
from resample_gui.core.analysis import Analysis
from resample_gui.core.data.table import Table
from resample_gui.core.problems import InputError
from resample_gui.core.result import Result
from resample_gui.core.version import __version__

__all__ = ["Analysis", "InputError", "Result", "Table", "__version__", "load", "predict", "run", "stream"]
