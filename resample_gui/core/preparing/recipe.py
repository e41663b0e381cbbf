"""All that turns a file into the table that is analysed: how it is read, and the steps that follow."""

from collections.abc import Collection, Iterable
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from resample_gui.core.data.filters import joined_by_and, select_rows
from resample_gui.core.data.table import Table
from resample_gui.core.data.tokens import mentions
from resample_gui.core.preparing import AnyPreparation
from resample_gui.core.preparing.base import Preparation
from resample_gui.core.preparing.compute import Compute
from resample_gui.core.problems import InputError
from resample_gui.core.running.stopping import checkpoint
from resample_gui.core.spec.declaration import Declaration, as_list
from resample_gui.core.spec.reading import Reading

MOST_STEPS = 500
Preparations = Annotated[tuple[AnyPreparation, ...], BeforeValidator(as_list), Field(max_length=MOST_STEPS)]


class Recipe(Declaration):
    """A condition of the filter that names a column which the steps make or change waits until they are done."""

    reading: Reading = Field(default_factory=Reading, description="How the data file is read.")
    prepare: Preparations = Field((), title="Prepare", description="Steps that change the table once it is read.")

    @property
    def before_steps(self) -> Reading:
        """What the file is read with."""
        if not (waiting := self._waiting):
            return self.reading
        return self.reading.model_copy(
            update={"filter": tuple(each for each in self._conditions if each not in waiting)}
        )

    @property
    def plain_steps(self) -> tuple[dict[str, Any], ...]:
        return tuple(step.model_dump(mode="json") for step in self.prepare)

    @property
    def _conditions(self) -> list[str]:
        return [part for condition in self.reading.filter for part in joined_by_and(condition)]

    @property
    def _waiting(self) -> list[str]:
        made = [name for step in self.prepare for name in step.makes]
        return [each for each in self._conditions if any(mentions(each, name) for name in made)]

    def prepared(self, table: Table, first: Table | None = None) -> Table:
        """From a table that was read with `before_steps`. `first` is the one that a model was fitted to, if another."""
        for position, step in enumerate(self.prepare):
            checkpoint()
            try:
                table = step.apply(table, first)
            except InputError as error:
                raise InputError(
                    f"The step “{step.describe()}” cannot be taken. {error}", "prepare", path=("prepare", position)
                ) from error
        return select_rows(table, self._waiting)

    def leading_to(
        self, wanted: Collection[str], names: Collection[str], given: Collection[str] = ()
    ) -> tuple["Recipe", list[str]]:
        """Only the steps that the `wanted` columns need, and the columns that a file must then have.

        `names` are all the columns of the first table. A step is not needed if what it adds is already `given`.
        """
        needed, steps = dict.fromkeys(wanted), list[Preparation]()
        known = [*names, *(name for step in self.prepare for name in getattr(step, "columns", ()))]
        for step in reversed(self.prepare):
            used, made = step.needs(known), [name for name in step.makes if name in needed]
            if not made or (not set(made) & set(used) and set(made) <= set(given)):
                continue
            needed = {name: None for name in needed if name not in step.makes} | dict.fromkeys(used)
            steps.insert(0, step)
        return self.model_copy(update={"prepare": tuple(steps)}), list(needed)


def with_time_order(steps: Iterable[Preparation], order_by: str | None) -> tuple[Preparation, ...]:
    """A lag that names no column of times follows the analysis's."""
    return tuple(
        step.model_copy(update={"order_by": step.order_by or order_by})
        if isinstance(step, Compute) and step.has_lag
        else step
        for step in steps
    )
