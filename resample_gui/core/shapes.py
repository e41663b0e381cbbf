"""What a declaration's fields are like, for whatever builds a form, a flag or a message from them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

from pydantic.fields import FieldInfo

from resample_gui.core.declaration import Declaration, Labels

Marker = TypeVar("Marker")


@dataclass(frozen=True)
class Shape:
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

    def marker(self, kind: type[Marker]) -> Marker | None:
        return next((marker for marker in self.markers if isinstance(marker, kind)), None)

    def label(self, choice: str) -> str:
        labels = self.marker(Labels)
        return labels.labels.get(choice, choice) if labels else choice


def kind_of(declaration: type[Declaration]) -> str:
    field = declaration.model_fields.get("kind")
    return str(field.default) if field else ""


@cache
def shapes(declaration: type[Declaration]) -> dict[str, Shape]:
    return {name: _shape(name, info) for name, info in declaration.model_fields.items() if name != "kind"}


def _shape(name: str, info: FieldInfo) -> Shape:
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
    return Shape(name, info, NoneType in found, counts[0] if counts else None, found[0], choices, kinds, tuple(markers))
