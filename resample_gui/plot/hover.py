"""What lies under the pointer."""

from collections.abc import Iterable

import numpy as np
from PySide6.QtCore import QPointF

from resample_gui.plot.figure import Figure
from resample_gui.plot.geometry import pairs
from resample_gui.plot.scale import Scale
from resample_gui.plot.ticks import written
from resample_gui.report.chart import Points

_REACH = 9.0


def pick_at(figure: Figure, place: QPointF) -> int | None:
    found = _nearest(figure, place, (mark for mark in _points(figure) if len(mark.picks)))
    return None if found is None else int(found[0].picks[found[1]])


def tip_at(figure: Figure, place: QPointF) -> str:
    """The nearest point's own tip, or else its coordinates; empty when no point is near."""
    marks = _points(figure)
    if found := _nearest(figure, place, (mark for mark in marks if len(mark.tips))):
        return found[0].tips[found[1]]
    if found := _nearest(figure, place, marks):
        mark, index = found
        x, y = pairs(np.ravel(mark.x), np.ravel(mark.y))[index]
        return _coordinates(figure, f"{x:.6g}", f"{y:.6g}")
    return ""


def coordinates_at(figure: Figure, place: QPointF) -> str:
    if not figure.plot.contains(place):
        return ""
    return _coordinates(figure, _reading(figure.x, place.x()), _reading(figure.y, place.y()))


def _coordinates(figure: Figure, x: str, y: str) -> str:
    return f"{figure.chart.x.label or 'x'}: {x}\n{figure.chart.y.label or 'y'}: {y}"


def _reading(scale: Scale, place: float) -> str:
    """As many digits as the pointer can resolve."""
    value = scale.value(place)
    step = abs(scale.value(place + 1) - value)
    return written(value, max(step, 1.0) if scale.axis.whole_numbers else step)


def _points(figure: Figure) -> list[Points]:
    return [mark for mark in figure.chart.marks if isinstance(mark, Points)]


def _nearest(figure: Figure, place: QPointF, marks: Iterable[Points]) -> tuple[Points, int] | None:
    best, found = np.inf, None
    for mark in marks:
        x, y = pairs(figure.x.place(mark.x), figure.y.place(mark.y)).T
        distances = np.where(figure.x.covers(x) & figure.y.covers(y), np.hypot(x - place.x(), y - place.y()), np.inf)
        least = distances.min(initial=np.inf)
        if least <= min(best, max(_REACH, mark.size / 2)):
            best, found = least, (mark, int(distances.argmin()))
    return found
