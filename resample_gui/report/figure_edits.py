"""A user's changes to a figure, as plain data that the screen, every export and a project all apply."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from resample_gui.core.arrays import Ints
from resample_gui.core.spec.declaration import Declaration
from resample_gui.report.chart import (
    Axis,
    Band,
    Boxes,
    Chart,
    Colour,
    Intervals,
    Line,
    Mark,
    Panel,
    Points,
    Rule,
    Texts,
    fields_along,
)
from resample_gui.report.content import Report

_UNLABELLED = {
    Line: "Lines",
    Points: "Points",
    Intervals: "Intervals",
    Boxes: "Bars",
    Band: "Band",
    Rule: "Reference line",
    Texts: "Text",
}


class AxisEdits(Declaration):
    """Whatever is None stays as drawn. `order` holds the categories of an axis that has them."""

    text: str | None = None
    low: float | None = None
    high: float | None = None
    log: bool | None = None
    order: tuple[str, ...] = ()


class FrameEdits(Declaration):
    """Of the title and axes of a figure, or of one panel."""

    title: str | None = None
    x: AxisEdits = Field(default_factory=AxisEdits)
    y: AxisEdits = Field(default_factory=AxisEdits)


class FigureEdits(FrameEdits):
    """Layers and panels are known by their names, so that the edits hold when the analysis is run again."""

    panels: dict[str, FrameEdits] = Field(default_factory=dict)
    legend: bool = True
    colours: dict[str, Annotated[str, Field(pattern="^#[0-9a-f]{6}$")]] = Field(default_factory=dict)
    hidden: tuple[str, ...] = ()
    order: tuple[str, ...] = ()


def _layer_namer(chart: Chart) -> Callable[[Mark], str]:
    """A mark with no label of its own goes with the one labelled mark of its colour, as error bars do with a curve."""
    labels: dict[Colour, set[str]] = {}
    for mark in chart.all_marks:
        if mark.label:
            labels.setdefault(mark.colour, set()).add(mark.label)

    def name(mark: Mark) -> str:
        alike, kind = labels.get(mark.colour, set()), _UNLABELLED.get(type(mark), "Other")
        return mark.label or (f"{next(iter(alike))}: {kind.lower()}" if len(alike) == 1 else kind)

    return name


def layers_of(chart: Chart) -> dict[str, Colour]:
    """Each layer's name and colour, from the first drawn to the last."""
    name, layers = _layer_namer(chart), dict[str, Colour]()
    for mark in chart.all_marks:
        layers.setdefault(name(mark), mark.colour)
    return layers


def categories_of(axis: Axis) -> list[str]:
    """The names along an axis that has a category at each of 0, 1, 2, …"""
    ticks = sorted(axis.ticks or ())
    names = [name for _, name in ticks]
    in_a_row = [place for place, _ in ticks] == list(range(len(ticks)))
    return names if in_a_row and len(set(names)) == len(names) > 1 else []


def in_order(names: Iterable[str], order: Sequence[str]) -> list[str]:
    """Those that `order` lacks come last."""
    places = {name: place for place, name in enumerate(order)}
    return sorted(names, key=lambda name: places.get(name, len(order)))


def panels_of(chart: Chart) -> dict[str, Panel]:
    """Each under its title or, lacking one of its own, its number."""
    titles = [panel.title for panel in chart.panels]
    return {
        panel.title if panel.title and titles.count(panel.title) == 1 else f"Panel {number}": panel
        for number, panel in enumerate(chart.panels, 1)
    }


def edited(chart: Chart, edits: FigureEdits | None) -> Chart:
    if edits is None:
        return chart
    name, rank = _layer_namer(chart), in_order(layers_of(chart), edits.order)

    def changed(marks: Sequence[Mark], x_places: Ints | None, y_places: Ints | None) -> list[Mark]:
        shown = [mark for mark in marks if name(mark) not in edits.hidden]
        if edits.order:
            shown.sort(key=lambda mark: rank.index(name(mark)))
        coloured = [replace(mark, colour=_colour(name(mark), mark, edits)) for mark in shown]
        return [_moved(_moved(mark, "x", x_places), "y", y_places) for mark in coloured]

    def changed_panel(panel: Panel, own: FrameEdits) -> Panel:
        x_places = _places(panel.x, own.x) if panel.x else _places(chart.x, edits.x)
        y_places = _places(panel.y, own.y) if panel.y else _places(chart.y, edits.y)
        return replace(
            panel,
            title=panel.title if own.title is None else own.title,
            marks=changed(panel.marks, x_places, y_places),
            x=panel.x and _axis(panel.x, own.x, "x", panel.marks),
            y=panel.y and _axis(panel.y, own.y, "y", panel.marks),
        )

    every = chart.all_marks
    return replace(
        chart,
        title=chart.title if edits.title is None else edits.title,
        x=_axis(chart.x, edits.x, "x", every),
        y=_axis(chart.y, edits.y, "y", every),
        marks=changed(chart.marks, _places(chart.x, edits.x), _places(chart.y, edits.y)),
        panels=[changed_panel(panel, edits.panels.get(key, FrameEdits())) for key, panel in panels_of(chart).items()],
        legend=chart.legend and edits.legend,
    )


def with_edits(report: Report, figures: Mapping[str, FigureEdits]) -> Report:
    """`figures` holds the edits under each chart's name."""
    return replace(report, charts=[edited(chart, figures.get(chart.name)) for chart in report.charts])


def _colour(layer: str, mark: Mark, edits: FigureEdits) -> Colour:
    follows = layer if mark.label else layer.rpartition(": ")[0]
    return edits.colours.get(layer) or edits.colours.get(follows) or mark.colour


def _places(axis: Axis, edits: AxisEdits) -> Ints | None:
    """The new place of each category."""
    if not edits.order or not (names := categories_of(axis)):
        return None
    wanted = in_order(names, edits.order)
    return np.array([wanted.index(name) for name in names])


def _moved(mark: Mark, side: str, places: Ints | None) -> Mark:
    if places is None or isinstance(mark, Rule) or not (fields := fields_along(mark, side)):
        return mark
    values = np.broadcast_arrays(*(np.asarray(getattr(mark, field), float) for field in fields))
    category = np.clip(np.nan_to_num(np.mean(values, axis=0)).round(), 0, len(places) - 1).astype(int)
    changes: dict[str, Any] = {field: own + places[category] - category for field, own in zip(fields, values)}
    return replace(mark, **changes)


def _extent(marks: Sequence[Mark], side: str, log: bool) -> tuple[float, float] | None:
    values = np.concatenate(
        [[], *(np.ravel(getattr(mark, field)) for mark in marks for field in fields_along(mark, side))]
    )
    values = values[np.isfinite(values) & (values > 0)] if log else values[np.isfinite(values)]
    if not len(values):
        return None
    low, high = float(values.min()), float(values.max())
    return (low / 1.1, high * 1.1) if log else (low - 0.04 * (high - low), high + 0.04 * (high - low))


def _axis(axis: Axis, edits: AxisEdits, side: str, marks: Sequence[Mark]) -> Axis:
    log = axis.log if edits.log is None or axis.dates or categories_of(axis) else edits.log
    limits = None if log and axis.limits and axis.limits[0] <= 0 else axis.limits
    if edits.low is not None or edits.high is not None:
        drawn = limits or _extent(marks, side, log) or (0.0, 1.0)
        low, high = drawn[0] if edits.low is None else edits.low, drawn[1] if edits.high is None else edits.high
        if low < high and (low > 0 or not log):
            limits = (low, high)
    ticks = axis.ticks
    if edits.order and (names := categories_of(axis)):
        ticks = list(enumerate(in_order(names, edits.order)))
    return replace(axis, label=axis.label if edits.text is None else edits.text, limits=limits, log=log, ticks=ticks)
