"""Which kinds and choices of a field suit the data. The form offers these, and the first is where it starts."""

from dataclasses import dataclass

from resample_gui.core.metrics import METRICS
from resample_gui.core.shapes import Shape
from resample_gui.core.table import Kind

_PREFERRED = ("k_fold", "rolling", "difference")


@dataclass(frozen=True)
class Situation:
    response: Kind = "number"
    grouped: bool = False
    in_time: bool = False


def suitable(shape: Shape, situation: Situation) -> list[str]:
    if shape.name == "metric":
        return [name for name in shape.choices if METRICS[name].suits == situation.response]
    # A kind without a label takes a Python object, so only a program can give it.
    return list(shape.choices) or [
        kind
        for kind, declaration in shape.kinds.items()
        if declaration.label
        and situation.response in getattr(declaration, "suits", (situation.response,))
        and (getattr(declaration, "respects_time", True) or not situation.in_time)
        and (getattr(declaration, "respects_groups", kind != "rolling") or not situation.grouped)
    ]


def usual(kinds: list[str]) -> str:
    """The one to use when none is chosen."""
    return kinds[0] if "mean" in kinds else next((kind for kind in _PREFERRED if kind in kinds), kinds[0])
