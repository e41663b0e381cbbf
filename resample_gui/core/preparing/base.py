"""What every step of `prepare` provides."""

from collections.abc import Iterable
from typing import Annotated

from pydantic import BeforeValidator, Field

from resample_gui.core.data.table import Table
from resample_gui.core.problems import InputError
from resample_gui.core.spec.declaration import Declaration

ColumnName = Annotated[
    str,
    BeforeValidator(lambda name: name.strip() if isinstance(name, str) else name),
    Field(min_length=1, max_length=200),
]


class Preparation(Declaration):
    """A change to the whole table. It learns nothing from other rows, so it can come before they are split."""

    kind: str

    @property
    def makes(self) -> list[str]:
        """The columns that it adds or changes."""
        raise NotImplementedError

    def needs(self, names: Iterable[str]) -> list[str]:
        """Which of these columns it uses."""
        raise NotImplementedError

    def describe(self) -> str:
        """One line for a list."""
        raise NotImplementedError

    def apply(self, table: Table, first: Table | None) -> Table:
        """`first` is the prepared table that a model was fitted to, if this is another one."""
        raise NotImplementedError


def require_new(table: Table, name: str, field: str) -> None:
    if name in table.by_name:
        raise InputError(f'There is already a column "{name}". Choose another name.', field)
