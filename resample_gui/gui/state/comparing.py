"""How a question about groups is asked of a table: with a column of labels, or with a column for each group."""

import re
from collections.abc import Sequence

import numpy as np

from resample_gui.core.data.table import Column, Table, unused_name
from resample_gui.core.guardrails.names import names_a_counter, names_individuals, names_places
from resample_gui.core.statistics.contrasts import MOST_GROUPS
from resample_gui.gui.state.dataset import is_classes
from resample_gui.gui.state.draft import Draft, Values
from resample_gui.gui.state.edits import started

_MOST_GROUPS = 12
# With more groups than this, the pairs are too many to read, so the form starts on the first as the control.
_MOST_FOR_PAIRS = 5
_CONTROL = re.compile(
    r"\b(controls?|ctrl|ctl|placebo|vehicle|veh|dmso|sham|saline|mock|untreated|wt|wild ?type|baseline|before|pre)\b"
)


def makes_groups(column: Column) -> bool:
    return 2 <= column.distinct <= (MOST_GROUPS if column.kind == "category" else _MOST_GROUPS)


def _labels_rows(column: Column) -> bool:
    """Whether its values repeat as the labels of groups do."""
    known = len(column.values) - column.missing
    if not makes_groups(column) or known < 2 * column.distinct:
        return False
    # Ratings repeat too, but numbers that label groups come in runs.
    return column.kind == "category" or int(np.count_nonzero(np.diff(column.values))) < column.distinct


def _counts_rows(column: Column) -> bool:
    named = names_individuals(column.name) or names_a_counter(column.name) or names_places(column.name)
    is_first_few = np.array_equal(column.values, np.arange(1, len(column.values) + 1))
    return is_first_few or (
        named and bool(any(map(str.isalpha, column.name))) and not (column.values[column.present] % 1).any()
    )


def likely_groups(table: Table) -> list[str]:
    """The columns that would each be a group, if the sheet has one for each."""
    return [each.name for each in table.columns if each.kind == "number" and each.distinct and not _counts_rows(each)]


def looks_wide(table: Table) -> bool:
    return 2 <= len(likely_groups(table)) <= _MOST_GROUPS and not any(map(_labels_rows, table.columns))


def likely_control(names: Sequence[str]) -> str | None:
    """None stands for every pair."""
    named = (name for name in names if _CONTROL.search(re.sub(r"[\W\d_]+", " ", name.casefold())))
    return next(named, names[0] if len(names) > _MOST_FOR_PAIRS else None)


def stacking(table: Table, columns: Sequence[str], value: str, matched: bool) -> Values:
    """The step that stacks these columns, under names that the others do not have."""
    taken = [name for name in table.by_name if name not in columns]
    step: Values = {"kind": "stack", "columns": list(columns)}
    for field, name in (("value", value.strip() or "value"), ("group", "group"), ("row", "row" if matched else None)):
        step[field] = name and unused_name(name, taken)
        taken.append(step[field])
    return step


def comparison(table: Table, chosen: Values) -> Draft:
    """`chosen` has the `column`, the column of labels `by`, and may have `against` and `group_by`."""
    column = table.column(chosen["column"])
    statistic = {"kind": "contrasts", "column": column.name, "by": chosen["by"], "against": chosen.get("against")}
    statistic["of"] = "proportion" if is_classes(column) else "mean"
    roles = {"response": column.name, "predictors": [chosen["by"]], "group_by": chosen.get("group_by")}
    return started(table, roles, "bootstrap", {"statistic": [statistic]})
