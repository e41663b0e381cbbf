"""Reordering, renaming and merging a column's levels."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import Field

from resample_gui.core.data.table import Table
from resample_gui.core.preparing.base import Preparation
from resample_gui.core.problems import InputError, listed, quoted, warning
from resample_gui.core.spec.declaration import AnyColumn, Level


class Levels(Preparation):
    """Reorder, rename or merge a column's levels. The first is the reference."""

    label = "Levels"
    kind: Literal["levels"] = "levels"
    column: AnyColumn = Field(title="Column", description="The column whose levels change.")
    rename: dict[str, Level] = Field(
        default_factory=dict, title="Rename", description="New names by old ones. Levels that share a name are merged."
    )
    order: tuple[Level, ...] = Field(
        (), title="Order", description="The levels that come first, by their new names. The rest keep their order."
    )

    @property
    def makes(self) -> list[str]:
        return [self.column]

    def needs(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if name == self.column]

    def describe(self) -> str:
        changes = [listed((f"{old} → {new}" for old, new in self.rename.items()), 3)]
        changes += [f"{self.order[0]} first"] if self.order else []
        return f"Levels of {self.column}: {'; '.join(filter(None, changes)) or 'as they are'}"

    def apply(self, table: Table, first: Table | None) -> Table:
        """A level that these rows lack is passed over, since a filter or another file may leave any out."""
        column = table.column(self.column, "column").as_category()
        if not all(name.strip() for name in self.rename.values()):
            raise InputError("A level cannot have an empty name. Type one, or filter its rows out.", "rename")
        folded = {old.casefold(): new for old, new in self.rename.items()} if first else {}
        names = [self.rename.get(level, folded.get(level.casefold(), level)) for level in column.levels]
        present = dict.fromkeys(names)
        levels = list(dict.fromkeys([*(name for name in self.order if name in present), *names]))
        position = {name: code for code, name in enumerate(levels)}
        codes = np.array([*(position[name] for name in names), -1], np.int32)
        absent = [name for name in self.rename if name not in column.levels]
        absent += [name for name in self.order if name not in present and name not in self.rename.values()]
        told = (
            [warning(f'"{self.column}" has no level {quoted(absent)} to rename or move.')]
            if absent and not first
            else []
        )
        return table.with_column(replace(column, values=codes[column.values], levels=levels), told)
