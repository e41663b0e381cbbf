"""A statistic given as a Python function, for programs."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from pydantic import Field

from resample_gui.core.data.rows import Use
from resample_gui.core.data.table import Table
from resample_gui.core.estimators.base import Estimator
from resample_gui.core.estimators.called import Called
from resample_gui.core.spec.declaration import AnyColumn, Several
from resample_gui.core.statistics.base import Statistic


class Function(Statistic):
    """A function that takes one array for each of `columns` and returns a number, or several."""

    kind: Literal["function"] = "function"
    function: Callable[..., Any] = Field(description="Called once for each resample, from several threads.")
    columns: Several[AnyColumn] = Field(description="The columns that are passed to it, in order.")

    def uses(self) -> list[Use]:
        return [(name, "columns") for name in self.columns]

    def estimator(self, table: Table) -> Estimator:
        columns = [table.column(name) for name in self.columns]
        arrays = [np.array(each.levels)[each.values] if each.kind == "category" else each.values for each in columns]
        return Called(
            self.function, arrays, f"{getattr(self.function, '__name__', 'function')}({', '.join(self.columns)})"
        )
