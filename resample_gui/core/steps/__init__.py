"""Steps that are learnt from the training rows before a model is fitted. A new one is a file here and a line below."""

from typing import TYPE_CHECKING

from resample_gui.core.registry import declared_in
from resample_gui.core.spec.declaration import one_of
from resample_gui.core.steps.base import Step

_FILES = [
    "screen",
]

if TYPE_CHECKING:
    AnyStep = Step
else:
    AnyStep = one_of(declared_in(__name__, _FILES, Step))
