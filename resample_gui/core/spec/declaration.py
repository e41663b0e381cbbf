"""The base of every part of an analysis. One declaration gives the form, the flag, the file and the help."""

import operator
from collections.abc import Sequence
from functools import reduce
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from resample_gui.core.spec.markers import NamesColumn, NamesLevel, Role, ShownWhen, Swept, WhenEmpty, of_classes

T = TypeVar("T")


class Declaration(BaseModel):
    """Frozen, checked data. A field's `title` is its label in the form and its `description` is the tooltip."""

    # Building validators on first use keeps them out of the window's start-up.
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, allow_inf_nan=False)

    label: ClassVar[str] = ""
    about: ClassVar[str] = ""


def as_list(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    return value if isinstance(value, list | tuple | range) else [value]


def _as_text(value: Any) -> Any:
    return repr(value).removesuffix(".0") if isinstance(value, int | float) else value


MOST_SWEPT = 200
Several = Annotated[tuple[T, ...], BeforeValidator(as_list), Field(min_length=1)]
Sweep = Annotated[tuple[T, ...], BeforeValidator(as_list), Field(min_length=1, max_length=MOST_SWEPT), Swept()]
AnyColumn = Annotated[str, NamesColumn()]
NumberColumn = Annotated[str, NamesColumn(("number",))]
Level = Annotated[str, BeforeValidator(_as_text)]


def one_of(kinds: Sequence[type[Declaration]]) -> Any:
    """The type of a field that holds one of these, told apart by its `kind`."""
    return Annotated[reduce(operator.or_, kinds), Field(discriminator="kind")]


Response = Annotated[str, NamesColumn(), Role()]
Predictors = Annotated[
    Several[AnyColumn], Role(), WhenEmpty("There is no predictor. Choose at least one column to predict from.")
]
PositiveClass = Annotated[Level | None, NamesLevel("response", only_category=True), ShownWhen(of_classes)]
