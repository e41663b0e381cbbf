"""Makes a table of a file's contents, and makes it again from memory when only choices about values change."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from resample_gui.core.data.filters import select_rows
from resample_gui.core.data.table import Table
from resample_gui.core.running.stopping import checkpoint
from resample_gui.core.spec.reading import BY_COLUMN, Reading
from resample_gui.files.reader.contents import Contents
from resample_gui.files.reader.kinds.columns import ColumnReader
from resample_gui.files.reader.kinds.findings import Finding, told_findings
from resample_gui.files.reader.kinds.totals import about_totals

# These choices bear on every column, but not on where the table lies or how its cells are parted.
_ABOUT_VALUES = ("missing", "date_order", "last_year", "clock", "below_limit")
_PROGRESS_STEPS = 10


@dataclass(frozen=True, eq=False)
class Loaded:
    """`unfiltered` has all the rows, and `findings` has what was made of each column."""

    contents: Contents
    reading: Reading
    findings: list[Finding]
    unfiltered: Table

    @classmethod
    def of(cls, contents: Contents, reading: Reading, progress: Callable[[float], None] = lambda _: None) -> "Loaded":
        findings = []
        for place, raw in enumerate(contents.columns):
            checkpoint()
            findings.append(ColumnReader(raw, reading, contents.habits).read())
            if place % (1 + len(contents.columns) // _PROGRESS_STEPS) == 0:
                progress(place / len(contents.columns))
        return cls._assembled(contents, reading, findings)

    @classmethod
    def _assembled(cls, contents: Contents, reading: Reading, findings: list[Finding]) -> "Loaded":
        table = Table(tuple(finding.column for finding in findings))
        problems = (*contents.problems, *told_findings(findings, reading), *about_totals(table, reading))
        return cls(contents, reading, findings, replace(table, problems=problems))

    def serves(self, reading: Reading) -> bool:
        """Whether the table for this reading can be made without the file."""
        return _differences(self.reading, reading) <= {"filter", *BY_COLUMN, *_ABOUT_VALUES}

    def under(self, reading: Reading) -> "Loaded":
        """The same contents under a reading that they serve. Columns that it does not touch are shared."""
        if not _differences(self.reading, reading).isdisjoint(_ABOUT_VALUES):
            return Loaded.of(self.contents, reading)
        changed = {name for name, *_ in _by_column(self.reading) ^ _by_column(reading)}
        findings = [
            ColumnReader(raw, reading, self.contents.habits).read() if raw.name in changed else finding
            for raw, finding in zip(self.contents.columns, self.findings)
        ]
        return self._assembled(self.contents, reading, findings)

    def table(self) -> Table:
        for field in BY_COLUMN:
            for name in getattr(self.reading, field):
                self.unfiltered.column(name, field)
        return select_rows(self.unfiltered, self.reading.filter)


def _differences(one: Reading, other: Reading) -> set[str]:
    return {field for field, value in one if value != getattr(other, field)}


def _by_column(reading: Reading) -> set[tuple[str, str, object]]:
    """Each choice about one column, as its name, the field and the value."""
    choices: set[tuple[str, str, object]] = set()
    for field in BY_COLUMN:
        chosen = getattr(reading, field)
        choices.update((name, field, chosen[name] if isinstance(chosen, dict) else True) for name in chosen)
    return choices
