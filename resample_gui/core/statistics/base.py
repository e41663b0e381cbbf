"""What every statistic provides."""

from dataclasses import replace

from resample_gui.core.arrays import Ints, Mask
from resample_gui.core.declaration import Declaration
from resample_gui.core.rows import Use
from resample_gui.core.statistics.estimator import Estimator
from resample_gui.core.table import Table


class Statistic(Declaration):
    kind: str

    def uses(self) -> list[Use]:
        raise NotImplementedError

    def column_sets(self) -> list[list[str]]:
        """Sets of columns that share their rows. A row is used if it is complete in one of them."""
        return [[name for name, _ in self.uses()]]

    def wanted(self, table: Table) -> Mask | None:
        """The rows that it is about, if not all."""
        return None

    def strata(self, table: Table) -> Ints | None:
        """Labels that the rows must be resampled within."""
        return None

    @property
    def counted_column(self) -> str | None:
        """The column whose values it counts, if any."""
        return None

    def with_levels(self, table: Table) -> Table:
        """The table with that column as a category, whose levels then hold for any part of the rows."""
        columns = (
            each.as_category() if each.name == self.counted_column and each.distinct > 1 else each
            for each in table.columns
        )
        return replace(table, columns=tuple(columns))

    def estimator(self, table: Table) -> Estimator:
        """Every row of `table` is complete in one of `column_sets`."""
        raise NotImplementedError
