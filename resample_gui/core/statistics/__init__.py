"""The statistics. A new one is a declaration here and a line in this union."""

from typing import Annotated

from pydantic import Field

from resample_gui.core.statistics.coefficients import Coefficients
from resample_gui.core.statistics.comparisons import CohensD, Difference, PairedDifference, Ratio
from resample_gui.core.statistics.formula import Formula
from resample_gui.core.statistics.function import Function
from resample_gui.core.statistics.summaries import (
    Correlation,
    Mean,
    Median,
    Proportion,
    Quantile,
    Sd,
    TrimmedMean,
    Variance,
)

AnyStatistic = Annotated[
    Mean
    | Median
    | TrimmedMean
    | Sd
    | Variance
    | Quantile
    | Proportion
    | Correlation
    | Difference
    | Ratio
    | CohensD
    | PairedDifference
    | Coefficients
    | Formula
    | Function,
    Field(discriminator="kind"),
]
