"""The analysis as the form holds it: plain values that may not yet be valid."""

from dataclasses import dataclass, field
from typing import Any

from resample_gui.core.analysis import Analysis
from resample_gui.core.spec.declaration import Declaration
from resample_gui.core.spec.fields import declarations_in, fields_of
from resample_gui.core.spec.markers import Role

Values = dict[str, Any]
Place = tuple[int | str, ...]

METHODS = fields_of(Analysis)["method"].kinds
# The data panel sets these for whichever method or statistic has them.
ROLES = ("response", "predictors", "group_by", "order_by")


@dataclass(frozen=True)
class Draft:
    """`roles` and `earlier` remember what the present method has no field for, for when another is chosen.

    `entered` is the method as it was when chosen, which tells what the user has changed in it since.
    """

    seed: Any = 1
    method: Values = field(default_factory=dict)
    roles: Values = field(default_factory=dict)
    earlier: Values = field(default_factory=dict, compare=False)
    entered: Values = field(default_factory=dict, compare=False)

    @classmethod
    def of(cls, analysis: Analysis) -> "Draft":
        method = analysis.method.model_dump(mode="json")
        return cls(analysis.seed, method, roles_in(method))

    def to_dict(self) -> Values:
        return {"seed": self.seed, "method": self.method}

    @property
    def choice(self) -> tuple[str, str | None]:
        """The method's kind and, for plain cross-validation, that of its splits."""
        if (kind := self.method.get("kind", "")) != "cross_validation":
            return kind, None
        return kind, (self.method.get("splits") or {}).get(
            "kind", "rolling" if self.method.get("order_by") else "k_fold"
        )


def put(values: Any, place: Place, value: Any) -> Any:
    """A copy with `value` at `place`."""
    if not place:
        return value
    copy = values.copy()
    copy[place[0]] = put(values[place[0]], place[1:], value) if place[1:] else value
    return copy


def parts(method: Values) -> list[tuple[type[Declaration], Values]]:
    """The method and every declaration within it, each with its values."""
    return list(declarations_in(METHODS[method["kind"]], method)) if method.get("kind") in METHODS else []


def roles_in(method: Values) -> Values:
    """The roles that the method has fields for, each with the first value that it is given."""
    roles: Values = {}
    for declaration, values in parts(method):
        for name, spec in fields_of(declaration).items():
            if spec.marker(Role):
                roles.setdefault(name, values.get(name))
    return roles
