"""Keeps the items that draw a list of marks."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtWidgets import QGraphicsItem

from resample_gui.plot.marks import BandItem, BoxesItem, Frame, IntervalsItem, LineItem, PointsItem, RuleItem, TextsItem
from resample_gui.report.chart import Band, Boxes, Intervals, Line, Mark, Points, Rule, Texts

_ITEMS: dict[type[Mark], type] = {
    Line: LineItem,
    Points: PointsItem,
    Intervals: IntervalsItem,
    Boxes: BoxesItem,
    Band: BandItem,
    Rule: RuleItem,
    Texts: TextsItem,
}


class Layers:
    """An item that is not needed is hidden and kept, so that streaming creates and destroys none."""

    def __init__(self, add: Callable[[QGraphicsItem], None]) -> None:
        self._add = add
        self._items: dict[type[Mark], list[Any]] = defaultdict(list)

    def draw(self, marks: Sequence[Mark], frame: Frame) -> None:
        spare = {kind: items[::-1] for kind, items in self._items.items()}
        for order, mark in enumerate(marks):
            kind = type(mark)
            item = spare[kind].pop() if spare.get(kind) else self._new(kind)
            item.setZValue(order)
            item.setVisible(True)
            item.draw(mark, frame)
        for items in spare.values():
            for item in items:
                item.setVisible(False)

    def _new(self, kind: type[Mark]) -> Any:
        item = _ITEMS[kind]()
        self._add(item)
        self._items[kind].append(item)
        return item
