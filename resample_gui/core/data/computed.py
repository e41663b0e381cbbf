"""A column made from a formula, one row at a time."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.data.expressions import OF_ROWS, Call, Node, evaluate, leaves_of
from resample_gui.core.data.table import SECONDS_A_DAY, Column, Origin, Table, as_predictor
from resample_gui.core.problems import InputError

# Gives a column as it was this many rows earlier.
Earlier = Callable[[Column, int], Column]
# 1 January 1970 was a Thursday, and Monday is day 1.
_FIRST_WEEKDAY = 4


def computed_column(table: Table, tree: Node, name: str, earlier: Earlier | None = None) -> Column:
    """In arithmetic a date counts in days. Where there is no finite value, the row has none."""
    if isinstance(tree, str):
        column = table.column(tree, "expression")
        return replace(column, name=name, origin=Origin(column.sources, tree if column.kind == "number" else None))
    if isinstance(tree, Call) and tree.name in OF_ROWS:
        inner = tree.arguments[0]
        column = computed_column(table, inner, inner if isinstance(inner, str) else name, earlier)
        made = _lagged(column, tree, earlier) if tree.name == "lag" else _part_of_date(column, tree.name)
        return replace(made, name=name)
    leaves = {
        leaf: computed_column(table, leaf, leaf if isinstance(leaf, str) else f"{leaf.name}(…)", earlier)
        for leaf in leaves_of(tree)
    }
    with np.errstate(all="ignore"):
        values = np.broadcast_to(evaluate(tree, {leaf: _numbers(each) for leaf, each in leaves.items()}), table.rows)
    sources = frozenset().union(*(each.sources for each in leaves.values()))
    plain = all(isinstance(leaf, str) for leaf in leaves)
    return Column(
        name, "number", np.where(np.isfinite(values), values, np.nan), (), Origin(sources, tree if plain else None)
    )


def _numbers(column: Column) -> Floats:
    if column.kind == "category":
        raise InputError(
            f'"{column.name}" holds text, so it cannot be used in arithmetic. Compare it with one of its levels, or '
            "read it as a number.",
            "expression",
        )
    return as_predictor(column)


def _part_of_date(column: Column, part: str) -> Column:
    if column.kind != "date":
        raise InputError(
            f'{part} needs a date, but "{column.name}" is a {column.kind}. Read it as a date.', "expression"
        )
    days = np.floor(np.nan_to_num(column.values) / SECONDS_A_DAY).astype(np.int64)
    months = days.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64)
    parts = {"year": 1970 + months // 12, "month": months % 12 + 1, "weekday": (days + _FIRST_WEEKDAY - 1) % 7 + 1}
    return Column(column.name, "number", np.where(column.present, parts[part], np.nan), (), Origin(column.sources))


def _lagged(column: Column, call: Call, earlier: Earlier | None) -> Column:
    lagged, rows = call.arguments
    if earlier is None:
        raise InputError("lag cannot be used here. Compute a column with it, and use that.", "expression")
    if not isinstance(rows, float) or not 1 <= rows < 1e9 or rows % 1:
        raise InputError(
            "A lag must be a whole number of rows, at least 1, as in lag(x, 1). Later rows cannot be used.",
            "expression",
        )
    origin = Origin(frozenset(), lag=(lagged, int(rows)) if isinstance(lagged, str) else None)
    return replace(earlier(column, int(rows)), origin=origin)
