"""What a declaration's fields are like, for whatever builds a form, a flag or a message from them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

from pydantic.fields import FieldInfo

from resample_gui.core.spec.declaration import Declaration
from resample_gui.core.spec.markers import Labels, Rare

Marker = TypeVar("Marker")


@dataclass(frozen=True)
class FieldSpec:
    """One field with its wrappers taken off.

    It holds one of `kinds`, one of `choices`, or else a `scalar`. With a `count` it holds that many, and with a
    count of 0 any number.
    """

    name: str
    info: FieldInfo
    optional: bool
    count: int | None
    scalar: Any
    choices: tuple[str, ...]
    kinds: dict[str, type[Declaration]]
    markers: tuple[Any, ...]

    @property
    def title(self) -> str:
        return self.info.title or self.name

    @property
    def default(self) -> Any:
        return None if self.info.is_required() else self.info.get_default(call_default_factory=True)

    @property
    def may_be_empty(self) -> bool:
        """Whether it is a list that starts with nothing in it."""
        return self.count == 0 and self.default == ()

    @property
    def is_left_to_method(self) -> bool:
        """Whether the form starts it empty, so that the method chooses to suit the rest."""
        return self.marker(Rare) is not None and self.optional

    def marker(self, kind: type[Marker]) -> Marker | None:
        return next((marker for marker in self.markers if isinstance(marker, kind)), None)

    def label(self, choice: str) -> str:
        labels = self.marker(Labels)
        plain = "None" if choice == "none" else choice
        return labels.labels.get(choice, plain) if labels else plain


def kind_of(declaration: type[Declaration]) -> str:
    field = declaration.model_fields.get("kind")
    return str(field.default) if field else ""


@cache
def fields_of(declaration: type[Declaration]) -> dict[str, FieldSpec]:
    return {name: _field_spec(name, info) for name, info in declaration.model_fields.items() if name != "kind"}


def _field_spec(name: str, info: FieldInfo) -> FieldSpec:
    markers, counts = list(info.metadata), list[int]()

    def leaves(annotation: Any) -> Iterator[Any]:
        origin, arguments = get_origin(annotation), get_args(annotation)
        if origin is Annotated:
            markers.extend(arguments[1:])
        elif origin is tuple:
            counts.append(0 if arguments[-1] is ... else len(arguments))
        elif origin not in (Union, UnionType):
            yield annotation
            return
        for argument in arguments if origin in (Union, UnionType) else arguments[:1]:
            yield from leaves(argument)

    found = list(leaves(info.annotation))
    kinds = {kind_of(each): each for each in found if isinstance(each, type) and issubclass(each, Declaration)}
    choices = get_args(found[0]) if get_origin(found[0]) is Literal else ()
    return FieldSpec(
        name, info, NoneType in found, counts[0] if counts else None, found[0], choices, kinds, tuple(markers)
    )


def declarations_in(
    declaration: type[Declaration], values: Mapping[str, Any]
) -> Iterator[tuple[type[Declaration], Any]]:
    """A declaration with its plain values, and then every declaration within it with its own."""
    yield declaration, values
    for name, spec in fields_of(declaration).items():
        inner = values.get(name) if spec.kinds else None
        for each in inner if isinstance(inner, list) else [inner]:
            if each and each.get("kind") in spec.kinds:
                yield from declarations_in(spec.kinds[each["kind"]], each)
