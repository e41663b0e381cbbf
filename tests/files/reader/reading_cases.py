"""What the reader's tests share: opening a piece of text, and a table as plain values."""

from pathlib import Path

from resample_gui.core.data.table import Table
from resample_gui.core.spec.reading import Reading
from resample_gui.files.reader import load


def opened(folder: Path, content: str | bytes, **choices) -> Table:
    path = folder / "data.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return load(path, Reading(**choices))


def plain(table: Table) -> dict[str, list]:
    """Numbers as floats, levels and dates as text, and None where missing."""
    return {
        column.name: [
            None if not present else value if column.kind == "number" else column.spell(value)
            for value, present in zip(column.values.tolist(), column.present)
        ]
        for column in table.columns
    }


def said(table: Table) -> str:
    return " ".join(problem.message for problem in table.problems)


def offered(table: Table) -> dict:
    """The changes to the reading that the table's only fix makes."""
    (fix,) = [problem.fix for problem in table.problems if problem.fix]
    return fix.changes["reading"]


def warned(table: Table) -> str:
    return " ".join(problem.message for problem in table.problems if problem.severity == "warning")
