"""What every method provides."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from resample_gui.core.data.rows import Rows, Use, usable_rows
from resample_gui.core.data.table import Table
from resample_gui.core.guardrails.dependence import Shares, about_dependence, about_ids_as_predictors
from resample_gui.core.problems import InputError, Problem
from resample_gui.core.result import Result
from resample_gui.core.running.draws import Draws, seeded
from resample_gui.core.running.forecast import Forecast
from resample_gui.core.running.runner import Runner
from resample_gui.core.spec.declaration import Declaration
from resample_gui.core.spec.markers import NamesColumn, Role


@dataclass(frozen=True)
class RunContext:
    """What a method is run with. `earlier` is a result from the same table and seed, whose work it may take over."""

    source: Table | None
    seed: int
    run: Runner
    earlier: Result | None = None
    second: Table | None = None

    @property
    def table(self) -> Table:
        if self.source is None:
            raise InputError('This analysis needs data. Name a file as "data", or pass a table.', "data")
        return self.source

    @property
    def draws(self) -> Draws:
        return seeded(self.seed)


class Method(Declaration):
    kind: str

    def stream(self, context: RunContext) -> Iterator[Forecast | Result]:
        """A forecast, then results that grow to the complete one."""
        raise NotImplementedError

    def differs_only_in(self, other: "Method", *fields: str) -> bool:
        return type(other) is type(self) and all(
            getattr(other, name) == value for name, value in self if name not in fields
        )


class DataMethod(Method):
    """A method that resamples the rows of a table."""

    group_by: Annotated[str | None, NamesColumn(), Role()] = Field(
        None, title="Grouped by", description="Rows with the same value here belong together, and are never separated."
    )
    order_by: Annotated[str | None, NamesColumn(("number", "date")), Role()] = Field(
        None, title="In time order by", description="The rows are a time series in this column's order."
    )

    def rows(
        self, table: Table, uses: list[Use], column_sets: Sequence[Sequence[str]] = (), may_lack: Collection[str] = ()
    ) -> Rows:
        return usable_rows(table, uses, self.group_by, self.order_by, column_sets, may_lack)

    def notes(self, table: Table, rows: Rows, uses: list[Use], shares: Shares) -> tuple[Problem, ...]:
        """What was said of reading the table and choosing its rows, and what suggests that they are not independent."""
        notes = [*table.problems, *rows.problems, *about_ids_as_predictors(table, uses)]
        if self.group_by is None and self.order_by is None:
            notes += about_dependence(table, rows, uses, shares)
        return tuple(notes)
