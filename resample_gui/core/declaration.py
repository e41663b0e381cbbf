"""The base of every part of an analysis. One declaration gives the form, the flag, the file and the help."""

from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from resample_gui.core.table import Kind

T = TypeVar("T")


class Declaration(BaseModel):
    """Frozen, checked data. A field's `title` is its label in the form and its `description` is the tooltip."""

    # Building validators on first use keeps them out of the window's start-up.
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, allow_inf_nan=False)

    label: ClassVar[str] = ""
    about: ClassVar[str] = ""


@dataclass(frozen=True)
class NamesColumn:
    """Marks a field that names a column of one of these kinds."""

    kinds: tuple[Kind, ...] = ("number", "category", "date")


@dataclass(frozen=True)
class NamesLevel:
    """Marks a field that names a level of the column in the field `of`."""

    of: str


class Labels:
    """Gives the form plain words for the values of a `Literal` field, and for None under the key `none`."""

    def __init__(self, **labels: str) -> None:
        self.labels = labels


class Swept:
    """Marks a field that takes one value or a list of them."""


class OneSetting:
    """Marks a model that is used at one setting, so that the form offers no sweep for it."""


class IsFormula:
    """Marks text that is a formula, so that the form completes the names in it."""


def _as_list(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    return value if isinstance(value, list | tuple | range) else [value]


def _as_text(value: Any) -> Any:
    return repr(value).removesuffix(".0") if isinstance(value, int | float) else value


MOST_SWEPT = 200
Several = Annotated[tuple[T, ...], BeforeValidator(_as_list), Field(min_length=1)]
Sweep = Annotated[tuple[T, ...], BeforeValidator(_as_list), Field(min_length=1, max_length=MOST_SWEPT), Swept()]
AnyColumn = Annotated[str, NamesColumn()]
NumberColumn = Annotated[str, NamesColumn(("number",))]
Level = Annotated[str, BeforeValidator(_as_text)]
