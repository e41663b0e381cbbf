"""The ways to divide rows into training and validation."""

from typing import Annotated

from pydantic import Field

from resample_gui.core.prediction.splits.rolling import Rolling
from resample_gui.core.prediction.splits.second_file import SecondFile
from resample_gui.core.prediction.splits.usual import BootstrapSplits, FromColumn, KFold, LeaveOneOut, ValidationSet

AnySplits = Annotated[
    ValidationSet | LeaveOneOut | KFold | FromColumn | Rolling | BootstrapSplits, Field(discriminator="kind")
]
SplitsOrFile = Annotated[
    ValidationSet | LeaveOneOut | KFold | FromColumn | Rolling | BootstrapSplits | SecondFile,
    Field(discriminator="kind"),
]
