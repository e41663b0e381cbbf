"""Markers say how the form and the flags treat a field, so that no field is known by its name."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from resample_gui.core.data.table import Kind

# The column that a field starts on: of numbers, of a few groups, of a few values to count, or of folds.
# With "predictors" it can name only those.
Preference = Literal["numbers", "groups", "values", "folds", "predictors"]


@dataclass(frozen=True)
class Situation:
    """What the roles of the columns say of the data."""

    response: Kind = "number"
    grouped: bool = False
    in_time: bool = False
    predictors: int = 1


@dataclass(frozen=True)
class NamesColumn:
    """It names a column of one of these kinds."""

    kinds: tuple[Kind, ...] = ("number", "category", "date")
    prefers: Preference = "numbers"


@dataclass(frozen=True)
class NamesLevel:
    """It names a level of the column in the field `of`. The values of a number count too, unless `only_category`."""

    of: str
    only_category: bool = False


@dataclass(frozen=True)
class StartsWith:
    """The form starts its list with this many columns, and not one."""

    count: int


class NamesFile:
    """It is the path of a data file."""


class Hidden:
    """The program sets it, so the form has no row for it."""


class Role:
    """The data panel sets it, to the role of the same name, so the form has no row for it."""


class Labels:
    """Plain words for the values of a `Literal` field, and for None under the key `none`."""

    def __init__(self, **labels: str) -> None:
        self.labels = labels


class ScoresResponse:
    """Its choices are metrics, each for one kind of response."""

    def __init__(self, kinds: Mapping[str, Kind]) -> None:
        self.kinds = kinds


class Swept:
    """It takes one value or a list of them."""


@dataclass(frozen=True)
class OneSetting:
    """It holds a model that is used at one setting, so the form offers no sweep, and not the fields `without`."""

    without: tuple[str, ...] = ()


@dataclass(frozen=True)
class IsFormula:
    """It is a formula, so the form completes the names in it. One that takes no summaries starts as `of_rows`."""

    of_rows: str = ""


@dataclass(frozen=True)
class Placed:
    """It comes before, or after, the fields that follow the order declared."""

    where: Literal["first", "last"]


@dataclass(frozen=True)
class ShownWhen:
    """The form shows it if this holds of its declaration's values, or, unless `only`, once it has been set."""

    condition: Callable[[Mapping[str, Any], Situation], bool]
    only: bool = False


@dataclass(frozen=True)
class StartsAt:
    """The form starts it here, and not at its default, for a table of fewer rows than `below_rows`."""

    value: int
    below_rows: int


@dataclass(frozen=True)
class Inner:
    """It holds a second use of some kinds. Their flags start with `prefix`, and their fields at their defaults."""

    prefix: str


class Rare:
    """The form folds it away while it has its default value."""


class NotCarried:
    """It does not take its value from the method that was chosen before."""


@dataclass(frozen=True)
class WhenEmpty:
    """What to say if it has no value."""

    message: str


def several_predictors(values: Mapping[str, Any], situation: Situation) -> bool:
    return situation.predictors > 1


def of_classes(values: Mapping[str, Any], situation: Situation) -> bool:
    return situation.response == "category"
