"""The statistics. A new one is a file here and a line below."""

from typing import TYPE_CHECKING

from resample_gui.core.registry import declared_in
from resample_gui.core.spec.declaration import one_of
from resample_gui.core.statistics.base import Statistic

_FILES = [
    "summaries",
    "comparisons",
    "contrasts",
    "coefficients",
    "curve",
    "mediation",
    "measures",
    "formula",
    "function",
]

_STATISTICS = declared_in(__name__, _FILES, Statistic)
# Those that say how they are shuffled, with comparisons before relations.
TESTABLE = sorted(
    (each for each in _STATISTICS if each.null is not Statistic.null), key=lambda each: each.relates_columns
)

if TYPE_CHECKING:
    AnyStatistic = Statistic
else:
    AnyStatistic = one_of(_STATISTICS)
