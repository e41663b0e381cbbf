"""What lies under the pointer. Places are in the scene."""

from collections.abc import Iterable

import numpy as np
from PySide6.QtCore import QPointF

from resample_gui.plot.axis.dates import DAY, written_date
from resample_gui.plot.axis.scale import Scale
from resample_gui.plot.axis.ticks import written
from resample_gui.plot.geometry import pairs
from resample_gui.plot.panel import PanelItem
from resample_gui.report.chart import Points

_REACH = 9.0


def pick_at(panel: PanelItem, place: QPointF) -> int | None:
    found = _nearest(panel, place, (mark for mark in _points(panel) if len(mark.picks)))
    return None if found is None else int(found[0].picks[found[1]])


def tip_at(panel: PanelItem, place: QPointF) -> str:
    """The nearest point's own tip, or else its values; empty when no point is near."""
    marks = _points(panel)
    if found := _nearest(panel, place, (mark for mark in marks if len(mark.tips))):
        return found[0].tips[found[1]]
    if found := _nearest(panel, place, marks):
        mark, index = found
        x, y = pairs(np.ravel(mark.x), np.ravel(mark.y))[index].tolist()
        return _both(panel, _exact(panel.frame.x, x), _exact(panel.frame.y, y))
    return ""


def values_at(panel: PanelItem, place: QPointF) -> str:
    if not panel.vb.sceneBoundingRect().contains(place):
        return ""
    point = panel.vb.mapSceneToView(place)
    return _both(panel, _reading(panel.frame.x, point.x()), _reading(panel.frame.y, point.y()))


def _both(panel: PanelItem, x: str, y: str) -> str:
    return f"{panel.frame.x.axis.label or 'x'}: {x}\n{panel.frame.y.axis.label or 'y'}: {y}"


def _exact(scale: Scale, value: float) -> str:
    if scale.axis.dates:
        return written_date(value, DAY if round(value) % DAY == 0 else 1)
    return f"{value:.6g}"


def _reading(scale: Scale, coordinate: float) -> str:
    """As many digits as the pointer can resolve."""
    value = scale.value(coordinate)
    step = scale.value(coordinate + scale.step) - value
    if scale.axis.dates:
        return written_date(value, step)
    return written(value, max(step, 1.0) if scale.axis.whole_numbers else step)


def _points(panel: PanelItem) -> list[Points]:
    return [mark for mark in panel.marks if isinstance(mark, Points)]


def _nearest(panel: PanelItem, place: QPointF, marks: Iterable[Points]) -> tuple[Points, int] | None:
    frame, pointer = panel.frame, panel.vb.mapSceneToView(place)
    best, found = np.inf, None
    for mark in marks:
        points = frame.points(mark.x, mark.y)
        shown = np.flatnonzero(frame.covers(points))
        x, y = points[shown].T
        distances = np.hypot((x - pointer.x()) / frame.x.step, (y - pointer.y()) / frame.y.step)
        least = distances.min(initial=np.inf)
        if least <= min(best, max(_REACH, mark.size / 2)):
            best, found = least, (mark, int(shown[distances.argmin()]))
    return found
