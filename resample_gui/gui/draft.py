"""The analysis as the form holds it: plain values that may not yet be valid."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from resample_gui.core.analysis import Analysis
from resample_gui.core.shapes import shapes

Values = dict[str, Any]
Place = tuple[int | str, ...]

METHODS = shapes(Analysis)["method"].kinds
# The data panel sets these for whichever method or statistic has them.
ROLES = ("response", "predictors", "group_by", "order_by")


@dataclass(frozen=True)
class Draft:
    """`roles` and `earlier` remember what the present method has no field for, for when another is chosen."""

    data: Path | None = None
    reading: Values = field(default_factory=dict)
    seed: Any = 1
    method: Values = field(default_factory=dict)
    roles: Values = field(default_factory=dict)
    earlier: Values = field(default_factory=dict, compare=False)

    @classmethod
    def of(cls, analysis: Analysis) -> "Draft":
        method = analysis.method.model_dump(mode="json")
        roles = {role: part[role] for part in reversed(list(parts(method))) for role in ROLES if role in part}
        data = None if analysis.data is None else Path(analysis.data)
        return cls(data, analysis.reading.model_dump(mode="json", exclude_defaults=True), analysis.seed, method, roles)

    def to_dict(self) -> Values:
        return {"data": self.data and str(self.data), "reading": self.reading, "seed": self.seed, "method": self.method}

    @property
    def choice(self) -> tuple[str, str | None]:
        """The method's kind and, for plain cross-validation, that of its splits."""
        if (kind := self.method.get("kind", "")) != "cross_validation":
            return kind, None
        return kind, (self.method.get("splits") or {}).get(
            "kind", "rolling" if self.method.get("order_by") else "k_fold"
        )


def parts(value: Any) -> Iterator[Values]:
    """A declaration's values, and those of every declaration within it."""
    if isinstance(value, dict):
        yield value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from parts(inner)


def put(values: Any, place: Place, value: Any) -> Any:
    """A copy with `value` at `place`."""
    if not place:
        return value
    copy = values.copy()
    copy[place[0]] = put(values[place[0]], place[1:], value) if place[1:] else value
    return copy
