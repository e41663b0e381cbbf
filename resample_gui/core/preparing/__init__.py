"""The steps of `prepare`, which change the table once it is read. A new one is a file here and a line below."""

from typing import TYPE_CHECKING

from resample_gui.core.preparing.base import Preparation
from resample_gui.core.registry import declared_in
from resample_gui.core.spec.declaration import one_of

_FILES = [
    "compute",
    "levels",
    "stack",
]

if TYPE_CHECKING:
    AnyPreparation = Preparation
else:
    AnyPreparation = one_of(declared_in(__name__, _FILES, Preparation))
