"""Reports and tables as text for a terminal."""

import textwrap
from collections.abc import Iterable, Sequence

from resample_gui.core.data.table import Column, Table
from resample_gui.core.methods.new_rows import NewRows
from resample_gui.core.problems import Problem, counted
from resample_gui.core.rounding import UNDEFINED, as_given
from resample_gui.report.content import Cell, Grid, KeyFigure, Report, Section
from resample_gui.report.model.new_rows import as_table, sentence
from resample_gui.report.wording import whole

_WIDTH, _MOST_NEW_ROWS = 100, 1_000


def _printable(text: object) -> str:
    """A control character in a column's name must not reach the terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in str(text))


def grid_text(grid: Grid) -> str:
    lines = [[_printable(cell) for cell in row] for row in (grid.headers, *grid.rows)]
    widths = [max(map(len, column)) for column in zip(*lines)]
    sides = [">" if numeric else "<" for numeric in grid.numeric]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(
        "  ".join(f"{cell:{side}{width}}" for cell, side, width in zip(line, sides, widths)).rstrip() for line in lines
    )


def _problems_text(problems: Iterable[Problem]) -> str:
    return "\n".join(
        textwrap.fill(_printable(f"{each.severity.capitalize()}: {each.message}"), _WIDTH, subsequent_indent="  ")
        for each in problems
    )


def _titled(grid: Grid, first: bool) -> str:
    return grid_text(grid) if first else f"{grid.name}\n{grid_text(grid)}"


def report_text(report: Report) -> str:
    parts = [
        textwrap.fill(_printable(report.headline), _WIDTH),
        *(_titled(grid, first=not at) for at, grid in enumerate(report.grids) if not grid.is_detail),
        textwrap.fill(_printable(report.equation), _WIDTH),
        _problems_text(report.problems),
    ]
    return "\n\n".join(filter(None, parts))


def table_text(table: Table) -> str:
    rows: list[list[Cell]] = []
    for column in table.to_dict()["columns"]:
        figures = [
            value if isinstance(value := column[name], str) else KeyFigure(as_given(value), value)
            for name in ("mean", "min", "max")
        ]
        rows.append([column["name"], column["kind"], whole(column["missing"]), whole(column["distinct"]), *figures])
    grid = Grid("Columns", ["Column", "Kind", "Missing", "Distinct", "Mean", "Min", "Max"], rows)
    size = f"{counted(table.rows, 'row')}, {counted(len(table.columns), 'column')}"
    return "\n\n".join(filter(None, [size, grid_text(grid), _problems_text(table.problems)]))


def sections_text(sections: Sequence[Section], with_titles: bool) -> str:
    return "\n\n\n".join(
        f"{number}. {_printable(each.title)}\n\n{report_text(each.report)}" if with_titles else report_text(each.report)
        for number, each in enumerate(sections, 1)
    )


def new_rows_text(new: NewRows) -> str:
    table = as_table(new)
    shown = [column for column in table.columns if column.name not in new.inputs.by_name]
    rows: list[list[Cell]] = [
        [whole(number), *(_cell(column, row) for column in shown)]
        for row, number in enumerate(table.row_numbers[:_MOST_NEW_ROWS])
    ]
    more = f"These are the first {len(rows):,} rows. Use --table for them all." if table.rows > len(rows) else ""
    grid = Grid("Predictions", ["Row", *(column.name for column in shown)], rows)
    parts = [textwrap.fill(_printable(sentence(new)), _WIDTH), grid_text(grid), more, _problems_text(new.problems)]
    return "\n\n".join(filter(None, parts))


def _cell(column: Column, row: int) -> Cell:
    text = column.spell(column.values[row])
    return KeyFigure(text or UNDEFINED, None) if column.kind == "number" else text
