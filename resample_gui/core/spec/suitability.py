"""Which kinds and choices of a field suit the data. The form offers these, and the first is where it starts."""

from resample_gui.core.spec.fields import FieldSpec
from resample_gui.core.spec.markers import ScoresResponse, Situation

_PREFERRED = ("k_fold", "rolling", "difference")


def suitable(spec: FieldSpec, situation: Situation) -> list[str]:
    if metrics := spec.marker(ScoresResponse):
        return [name for name in spec.choices if metrics.kinds[name] == situation.response]
    # A kind without a label takes a Python object, so only a program can give it.
    return list(spec.choices) or [
        kind
        for kind, declaration in spec.kinds.items()
        if declaration.label
        and situation.response in getattr(declaration, "suits", (situation.response,))
        and (getattr(declaration, "respects_time", True) or not situation.in_time)
        and (getattr(declaration, "respects_groups", True) or not situation.grouped)
    ]


def usual(kinds: list[str]) -> str:
    """The one to use when none is chosen."""
    return kinds[0] if "mean" in kinds else next((kind for kind in _PREFERRED if kind in kinds), kinds[0])
