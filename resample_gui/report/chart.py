"""A chart as plain data. One view draws it for the screen and for every export."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from numpy.typing import ArrayLike

# A role that the theme turns into a colour (training, validation, ink, faint or accent), a place in the palette for
# series, or a user's own colour such as "#1f77b4".
Colour = str | int
Dash = Literal["solid", "dashed", "dotted"]


@dataclass(frozen=True, eq=False, kw_only=True)
class Mark:
    """Something drawn, over the marks before it. One with a `label` has an entry in the legend."""

    colour: Colour = "ink"
    opacity: float = 1.0
    label: str = ""


@dataclass(frozen=True, eq=False)
class Line(Mark):
    """Joined points. A NaN leaves a gap, so that one mark can hold many thin lines."""

    x: ArrayLike
    y: ArrayLike
    width: float = 2.0
    dash: Dash = "solid"


@dataclass(frozen=True, eq=False)
class Points(Mark):
    """Each point may have a text to show on hover, and a number that a click on it reports."""

    x: ArrayLike
    y: ArrayLike
    size: float = 7.0
    symbol: Literal["dot", "ring", "cross", "diamond"] = "dot"
    tips: Sequence[str] = ()
    picks: Sequence[int] = ()


@dataclass(frozen=True, eq=False)
class Intervals(Mark):
    """Capped bars from `low` to `high`: upright at x = `at`, or lying at y = `at`."""

    at: ArrayLike
    low: ArrayLike
    high: ArrayLike
    upright: bool = True
    width: float = 1.5


@dataclass(frozen=True, eq=False)
class Boxes(Mark):
    """Filled rectangles: a histogram's bars, or the cells of a diagram. The four sides broadcast together."""

    left: ArrayLike
    right: ArrayLike
    bottom: ArrayLike
    top: ArrayLike


@dataclass(frozen=True, eq=False)
class Band(Mark):
    """Filled from `low` to `high` along `x`. Unless it is `upright`, the two axes change places."""

    x: ArrayLike
    low: ArrayLike
    high: ArrayLike
    upright: bool = True


@dataclass(frozen=True, eq=False)
class Rule(Mark):
    """A line across the whole plot: upright at x = `at`, or lying at y = `at`. Out of range, it is not drawn."""

    at: float
    upright: bool = False
    width: float = 1.5
    dash: Dash = "dashed"


@dataclass(frozen=True, eq=False)
class Texts(Mark):
    """Plain text centred on each point."""

    x: ArrayLike
    y: ArrayLike
    texts: Sequence[str]


def fields_along(mark: Mark, side: str) -> tuple[str, ...]:
    """The fields that hold a mark's positions along the x or the y axis."""
    match mark:
        case Line() | Points() | Texts():
            return (side,)
        case Boxes():
            return ("left", "right") if side == "x" else ("bottom", "top")
        case Band(upright=upright):
            return ("x",) if upright == (side == "x") else ("low", "high")
        case Intervals(upright=upright):
            return ("at",) if upright == (side == "x") else ("low", "high")
        case Rule(upright=upright) if upright == (side == "x"):
            return ("at",)
    return ()


@dataclass(frozen=True)
class Axis:
    """`limits`, `ticks` and the marks are in the data's units, on a log axis too.

    Without `limits` the axis covers the marks. `ticks` replaces the automatic ones; empty means none.
    With `dates` the values are seconds since 1970, and are written as dates and times in UTC.
    """

    label: str = ""
    limits: tuple[float, float] | None = None
    ticks: Sequence[tuple[float, str]] | None = None
    log: bool = False
    whole_numbers: bool = False
    reversed: bool = False
    dates: bool = False


@dataclass(frozen=True, eq=False)
class Panel:
    """One of a chart's several plots. Where it has no `x` or `y` of its own, it shares the chart's.

    A shared axis covers the marks of every panel that shares it, and zooms in all of them at once.
    """

    title: str
    marks: Sequence[Mark]
    x: Axis | None = None
    y: Axis | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Trace:
    """An estimate as another analysis's chart needs it. Only those of one `quantity` are ever drawn together.

    `span` is the estimate and the ends of its `bar`. A `curve` is a histogram's outline, or the scores along a `sweep`,
    whose heights that are `worth_showing` leave out any wild fit.
    In its own chart it stands at `place` in `panel`, as its exponential if `as_odds`. Without a place it is not drawn.
    """

    quantity: str
    name: str
    span: tuple[float, float, float]
    bar: str = ""
    curve: Line | None = None
    sweep: str = ""
    worth_showing: Sequence[float] = ()
    panel: int | None = None
    place: float | None = None
    as_odds: bool = False

    @property
    def estimate(self) -> float:
        return self.span[0]


def as_span(estimate: float | None, low: float | None, high: float | None) -> tuple[float, float, float]:
    """With NaN for what is undefined."""
    middle, start, end = (math.nan if value is None else float(value) for value in (estimate, low, high))
    return middle, start, end


@dataclass(frozen=True, eq=False)
class Chart:
    """`name` is short, for a tab or a file; `title` stands above the plot. All text is plain, never markup.
    In a report, `caption` stands beneath it and says how to read it.

    `panels` fill rows of `columns`, or of as many as suit their number. The chart's own `marks` are then drawn in
    every panel, beneath the panel's, and one legend serves them all. A `square` plot is as wide as it is high.

    `traces` are what it estimates, the main one first. `layout` says how those of another analysis join it: along
    its curves, as more rows of a list, above its histogram, or beside its rows or columns of dots.
    """

    name: str
    title: str
    x: Axis
    y: Axis
    marks: Sequence[Mark] = field(default_factory=tuple)
    panels: Sequence[Panel] = ()
    columns: int | None = None
    caption: str = ""
    legend: bool = True
    square: bool = False
    traces: Sequence[Trace] = ()
    layout: Literal["curves", "list", "histogram", "rows", "columns", "none"] = "none"

    @property
    def all_marks(self) -> list[Mark]:
        return [*self.marks, *(mark for panel in self.panels for mark in panel.marks)]
