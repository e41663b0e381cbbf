"""What a report holds. The window, the terminal and every export show the same one."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from resample_gui.core.problems import Problem
from resample_gui.report.chart import Axis, Chart, Line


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
    """A table to read. If it `follows_focus`, its rows are the report's subjects."""

    name: str
    headers: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    follows_focus: bool = False

    @property
    def numeric(self) -> list[bool]:
        """Which columns hold figures, and so align right."""
        return [any(isinstance(row[column], KeyFigure) for row in self.rows) for column in range(len(self.headers))]

    def records(self) -> Iterable[Sequence[Any]]:
        yield self.headers
        yield from ([cell if isinstance(cell, str) else cell.value for cell in row] for row in self.rows)


@dataclass(frozen=True)
class Sheet:
    """A table too long to read, made only when it is exported. Its first record holds the headers."""

    name: str
    records: Callable[[], Iterable[Sequence[Any]]]


@dataclass(frozen=True, eq=False, kw_only=True)
class Report:
    """Charts of a single model or statistic show `subjects[focus]`. `trace` is the first chart's main line.

    `results` and `methods` are paragraphs for a paper. The Fit chart is drawn `along` one of `predictors`.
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
    trace: Line | None = None
    predictors: Sequence[str] = ()
    along: str | None = None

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
    first, second = report.charts[0], other.charts[0]
    alike = (first.x.label, first.y.label, first.x.log) == (second.x.label, second.y.label, second.x.log)
    return alike and other.trace is not None and (first.x.label != "" or first.x.ticks == second.x.ticks)


def overlaid(report: Report, others: Sequence[tuple[str, Report]]) -> Report:
    """The report with the main lines of the others that share its axes drawn on its first chart."""
    chart = report.charts[0]
    for position, (name, other) in enumerate(others):
        if other.trace is not None and can_overlay(report, other):
            theirs, trace = other.charts[0], replace(other.trace, colour=3 + position, label=name, dash="dashed")
            x, y = _covering(chart.x, theirs.x), _covering(chart.y, theirs.y)
            chart = replace(chart, marks=[*chart.marks, trace], x=x, y=y)
    return replace(report, charts=[chart, *report.charts[1:]])


def _covering(axis: Axis, other: Axis) -> Axis:
    if axis.limits is None or other.limits is None:
        return replace(axis, limits=None)
    return replace(axis, limits=(min(axis.limits[0], other.limits[0]), max(axis.limits[1], other.limits[1])))
