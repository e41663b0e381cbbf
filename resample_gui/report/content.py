"""What a report holds. The window, the terminal and every export show the same one."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from resample_gui.core.problems import Problem
from resample_gui.report.chart import Axis, Chart
from resample_gui.report.overlays import Overlay, comparable, drawn_over, estimate_chart


@dataclass(frozen=True)
class KeyFigure:
    """A number as it is shown, and in full for export."""

    text: str
    value: float | None

    def __str__(self) -> str:
        return self.text


Cell = str | KeyFigure


@dataclass(frozen=True)
class Grid:
    """A table to read. If it `follows_focus`, its rows are the report's subjects.

    Programs read an exported table, so it has `exported_headers` where the ones for people are worded differently.
    """

    name: str
    headers: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    follows_focus: bool = False
    exported_headers: Sequence[str] = ()
    # Such a table is too long for a printed page. It is shown in the window, and can be exported.
    is_detail: bool = False

    @property
    def numeric(self) -> list[bool]:
        """Which columns hold figures, and so align right."""
        return [any(isinstance(row[column], KeyFigure) for row in self.rows) for column in range(len(self.headers))]

    def records(self) -> Iterable[Sequence[Any]]:
        yield self.exported_headers or self.headers
        yield from ([cell if isinstance(cell, str) else cell.value for cell in row] for row in self.rows)


@dataclass(frozen=True)
class Sheet:
    """A table too long to read, made only when it is exported. Its first record holds the headers."""

    name: str
    records: Callable[[], Iterable[Sequence[Any]]]


@dataclass(frozen=True)
class Spreadsheet:
    """A model as formulas for the second row of a sheet. The first columns have the `inputs`, with an `example`."""

    inputs: Sequence[str]
    example: Sequence[str | float]
    outputs: Sequence[str]
    formulas: Sequence[str]

    def records(self) -> Iterable[Sequence[Any]]:
        return [[*self.inputs, *self.outputs], [*self.example, *map(OwnFormula, self.formulas)]]


FORMULA_SHEET = "Spreadsheet formula"


class OwnFormula(str):
    """Text that a spreadsheet is meant to run. Any of the user's own text within it is in quotes."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Report:
    """Charts of a single model or statistic show `subjects[focus]`.

    `results` and `methods` are paragraphs for a paper. The Fit chart is drawn `along` one of `predictors`.
    A model of classes has the `threshold` that its charts show.
    """

    title: str
    headline: str
    methods: str
    results: str = ""
    charts: Sequence[Chart]
    grids: Sequence[Grid]
    sheets: Sequence[Sheet] = ()
    problems: Sequence[Problem] = ()
    subjects: Sequence[str] = ()
    focus: int = 0
    predictors: Sequence[str] = ()
    along: str | None = None
    equation: str = ""
    spreadsheet: Spreadsheet | None = None
    threshold: float | None = None

    @property
    def drawn(self) -> list[Chart]:
        """The charts that are not waiting for the run to finish."""
        return [chart for chart in self.charts if chart.marks or chart.panels]


@dataclass(frozen=True, eq=False)
class Section:
    """One analysis in a written report, under the user's own title and with their notes."""

    title: str
    report: Report
    notes: str = ""


def later(name: str) -> Chart:
    """Keeps the place of a chart that is too costly to redraw while results stream in."""
    return Chart(name, "This plot is drawn when the run finishes.", Axis(ticks=()), Axis(ticks=()))


def can_overlay(report: Report, other: Report) -> bool:
    """Whether the other estimates something that this report's first chart shows."""
    return bool(comparable(report.charts[0], other.charts[0]))


def overlaid(report: Report, others: Sequence[tuple[str, Report]]) -> Report:
    """The report with those of the others that can be compared with it drawn on its first chart.

    Where that chart has no place for an estimate, as a jackknife's has not, a dot plot of them is put before it.
    """
    chart, *rest = report.charts
    found = [(title, traces) for title, other in others if (traces := comparable(chart, other.charts[0]))]
    if found and chart.layout == "none":
        chart, rest = estimate_chart(chart.traces[0]), [chart, *rest]
    for position, (title, traces) in enumerate(found):
        chart = drawn_over(chart, Overlay(title, traces, 3 + position, (position + 1) / (len(found) + 1)))
    return replace(report, charts=[chart, *rest])
