"""A file's columns once its layout is settled, and before their kinds are."""

from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass, field

from resample_gui.core.data.table import Kind
from resample_gui.core.problems import Problem
from resample_gui.core.spec.reading import DateOrder, Decimal
from resample_gui.files.reader.cells.words import Cells


@dataclass(frozen=True)
class Habits:
    """What the rest of the file shows, for a column whose own cells leave the matter open."""

    decimal: Decimal | None = None
    date_order: DateOrder | None = None
    continental: bool = False  # semicolons, which go with decimal commas


@dataclass(slots=True)
class RawColumn:
    name: str
    cells: Cells
    # The kind that the source states. With "date", `cells` holds seconds.
    stated: Kind | None = None
    # Gives the cells as they were written, where pandas made numbers of only some of them.
    as_written: Callable[[], Cells] | None = None
    # What pandas read as missing, and whether it read decimal commas.
    markers: Set[str] = frozenset()
    decimal_commas: bool = False
    # The meaning of each number, from a statistics package.
    labels: Mapping[float, str] | None = None


@dataclass(frozen=True)
class Contents:
    columns: list[RawColumn]
    problems: list[Problem] = field(default_factory=list)
    habits: Habits = Habits(".")
