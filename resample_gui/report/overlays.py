"""Other analyses of the same quantities, drawn over a chart."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from resample_gui.report.chart import Axis, Chart, Colour, Line, Mark, Points, Rule, Trace
from resample_gui.report.dots import dots, rows_axis

_MOST_ROWS_EACH = 6


@dataclass(frozen=True, eq=False)
class Overlay:
    """`share` is between 0 and 1, and keeps its dots clear of those of the other overlays."""

    title: str
    traces: Sequence[Trace]
    colour: Colour
    share: float

    def label(self, theirs: Trace, own: Trace) -> str:
        return self.title if theirs.bar in (own.bar, "") else f"{self.title} ({theirs.bar})"


def comparable(chart: Chart, other: Chart) -> list[Trace]:
    """The other's traces that have a value, of a quantity that this chart draws."""
    drawn = {trace.quantity for trace in chart.traces if trace.place is not None}
    return [trace for trace in other.traces if trace.quantity in drawn and np.isfinite(trace.estimate)]


def drawn_over(chart: Chart, overlay: Overlay) -> Chart:
    draw = {"curves": _over_curves, "list": _as_rows, "histogram": _over_histogram}.get(chart.layout, _beside_dots)
    return draw(chart, overlay)


def estimate_chart(own: Trace) -> Chart:
    """For overlays to join, where an analysis has no chart of its estimate."""
    marks = dots([0], own.span, upright=False, colour="training", label=f"Estimate, {own.bar}")
    caption = "Each dot is one analysis's estimate, and its bar shows how sure that is."
    x, y = Axis(own.name), rows_axis(["This analysis"])
    return Chart("Overlay", "The estimates side by side", x, y, marks, caption=caption, traces=[own], layout="list")


def covering(axis: Axis, values: ArrayLike) -> Axis:
    """An axis without limits covers its marks of itself."""
    known = np.asarray(values, float)[np.isfinite(values)]
    if axis.limits is None or not len(known):
        return axis
    margin = 0.04 * np.ptp([*axis.limits, *known])
    low, high = min(axis.limits[0], known.min() - margin), max(axis.limits[1], known.max() + margin)
    return replace(axis, limits=(float(low), float(high)))


def _with_marks(chart: Chart, panel: int | None, marks: Sequence[Mark]) -> Chart:
    if panel is None:
        return replace(chart, marks=[*chart.marks, *marks])
    panels = [
        replace(each, marks=[*each.marks, *marks]) if at == panel else each for at, each in enumerate(chart.panels)
    ]
    return replace(chart, panels=panels)


def _with_ticks_for(chart: Chart, panel: int | None, x: ArrayLike) -> Chart:
    """Ticks that name each swept value give way to automatic ones once a curve has other values."""
    axis = chart.x if panel is None else chart.panels[panel].x or chart.x
    if axis.ticks is None or np.isin(x, [value for value, _ in axis.ticks]).all():
        return chart
    axis = replace(axis, ticks=None)
    if panel is None:
        return replace(chart, x=axis)
    return replace(
        chart, panels=[replace(each, x=axis) if at == panel else each for at, each in enumerate(chart.panels)]
    )


def _over_curves(chart: Chart, overlay: Overlay) -> Chart:
    """A curve joins the panel of the same sweep. Failing that, the other's finding is a level line in every panel."""
    for trace in overlay.traces:
        panels = dict.fromkeys(own.panel for own in chart.traces if own.curve and own.sweep == trace.sweep)
        if trace.curve is not None and panels:
            x, y = trace.curve.x, trace.curve.y
            marks = [
                Line(x, y, colour=overlay.colour, dash="dashed", label=overlay.title),
                Points(x, y, colour=overlay.colour, size=5, label=overlay.title),
            ]
            for panel in panels:
                chart = _with_marks(_with_ticks_for(chart, panel, x), panel, marks)
            chart = replace(chart, y=covering(chart.y, [trace.estimate, *trace.worth_showing]))
        elif trace is overlay.traces[0]:
            rule = Rule(trace.estimate, colour=overlay.colour, width=2, label=f"{overlay.title}: {trace.name}")
            chart = replace(_with_marks(chart, None, [rule]), y=covering(chart.y, [trace.estimate]))
    return chart


def _as_rows(chart: Chart, overlay: Overlay) -> Chart:
    own, traces = chart.traces[0], overlay.traces[:_MOST_ROWS_EACH]
    names = [name for _, name in chart.y.ticks or ()]
    added = [overlay.title if each.name == own.name else f"{overlay.title}: {each.name}" for each in traces]
    places, spans = len(names) + np.arange(len(traces)), np.array([each.span for each in traces])
    marks = dots(places, spans, upright=False, colour=overlay.colour, label=overlay.label(traces[0], own))
    return replace(_with_marks(chart, None, marks), x=covering(chart.x, spans), y=rows_axis([*names, *added]))


def _over_histogram(chart: Chart, overlay: Overlay) -> Chart:
    """The other's outline at the same area, and its estimate in a strip added above the bars."""
    own, theirs = chart.traces[0], overlay.traces[0]
    assert own.curve is not None and chart.y.limits is not None
    label, top, marks = overlay.label(theirs, own), chart.y.limits[1], list[Mark]()
    if theirs.curve is not None and (area := _area(theirs.curve)) > 0:
        heights = np.asarray(theirs.curve.y) * _area(own.curve) / area
        # A far narrower distribution must not flatten the bars.
        top = min(max(top, 1.05 * heights.max()), 3 * top)
        marks.append(Line(theirs.curve.x, heights, colour=overlay.colour, width=1.5, label=label))
    marks += dots([1.03 * top], theirs.span, upright=False, colour=overlay.colour, label=label)
    return replace(_with_marks(chart, None, marks), y=replace(chart.y, limits=(0, 1.08 * top)))


def _area(outline: Line) -> float:
    return float(np.trapezoid(np.asarray(outline.y), np.asarray(outline.x)))


def _beside_dots(chart: Chart, overlay: Overlay) -> Chart:
    by_quantity = {trace.quantity: trace for trace in overlay.traces}
    for own in chart.traces:
        if own.place is not None and (theirs := by_quantity.get(own.quantity)):
            with np.errstate(over="ignore"):
                span = np.exp(theirs.span) if own.as_odds else np.array(theirs.span)
            place, upright = own.place + 0.45 * overlay.share, chart.layout == "columns"
            marks = dots([place], span, upright=upright, colour=overlay.colour, label=overlay.label(theirs, own))
            chart = _with_marks(chart, own.panel, marks)
    return chart
