"""The metrics. A new one is a file here and a line below."""

from typing import TYPE_CHECKING, Annotated, Literal

from resample_gui.core.metrics.base import Metric
from resample_gui.core.registry import declared_in
from resample_gui.core.spec.markers import Labels, ScoresResponse

_FILES = [
    "errors",
    "votes",
    "probabilities",
]

METRICS = {metric.name: metric() for metric in declared_in(__name__, _FILES, Metric, key="name")}

if TYPE_CHECKING:
    MetricName = str
else:
    MetricName = Annotated[
        Literal[tuple(METRICS)],
        Labels(**{name: metric.title for name, metric in METRICS.items()}),
        ScoresResponse({name: metric.suits for name, metric in METRICS.items()}),
    ]
