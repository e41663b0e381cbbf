"""Lays a chart's panels out in rows and columns, with the room that their text needs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Signal

from resample_gui.plot.axis.axes import USUAL_DEPTH
from resample_gui.plot.axis.scale import full_scale
from resample_gui.plot.lettering import LINE, room_for, wrapped
from resample_gui.plot.marks import Frame
from resample_gui.plot.panel import PanelItem
from resample_gui.plot.theme import Style
from resample_gui.report.chart import Chart, Panel

_SMALLEST_PLOT = 20.0
_COLUMN_GAP = 12.0
_ROW_GAP = LINE / 2
_MOST_IN_A_ROW = 3
# A tick's label may reach this far into the margin around the grid, or into the gap between columns.
_OVERHANG = 6.0


@dataclass
class _Sizes:
    """The depths of each column's y axis and of the x axes, the margin on the right, and the size of every plot."""

    lefts: list[float]
    bottom: float = 0.0
    right: float = 0.0
    width: float = 0.0
    height: float = 0.0


class PanelGrid(pg.GraphicsLayout):
    """A chart without panels is a grid of one. `zoom_changed` asks for it to be drawn again."""

    zoom_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.panels: list[PanelItem] = []
        self._kept: list[PanelItem] = []
        self._declared: Sequence[Panel] = ()
        self._columns, self._square = 1, False
        self.layout.setContentsMargins(0, 0, 0, 0)
        self.layout.setVerticalSpacing(_ROW_GAP)
        # A plot is slow to build, and the first result arrives while a worker is busy.
        self._arrange(1, 1)

    @property
    def zoomed(self) -> bool:
        return any(panel.vb.zoomed for panel in self.panels)

    @property
    def plot_area(self) -> QRectF:
        """What the plots cover together, in the scene."""
        area = QRectF()
        for panel in self.panels:
            area |= panel.vb.mapRectToScene(panel.vb.rect())
        return area

    def nearest(self, place: QPointF) -> PanelItem:
        return min(self.panels, key=lambda panel: QLineF(panel.vb.sceneBoundingRect().center(), place).length())

    def press(self, key: int) -> bool:
        """Whether the key is one that zooms or pans. It moves every panel alike."""
        used = [panel.vb.press(key) for panel in self.panels]
        if any(used):
            self.zoom_changed.emit()
        return any(used)

    def set_chart(self, chart: Chart, keep_zoom: bool) -> None:
        self._declared = declared = chart.panels or [Panel("", ())]
        self._square = chart.square
        self._arrange(len(declared), chart.columns or _columns_for(len(declared)))
        for panel, own in zip(self.panels, declared):
            panel.marks = [*chart.marks, *own.marks]
        if keep_zoom:
            return
        sharing_x = [mark for panel, own in zip(self.panels, declared) if own.x is None for mark in panel.marks]
        sharing_y = [mark for panel, own in zip(self.panels, declared) if own.y is None for mark in panel.marks]
        x, y = full_scale(chart.x, sharing_x, 0), full_scale(chart.y, sharing_y, 1)
        for panel, own in zip(self.panels, declared):
            panel.set_scales(
                full_scale(own.x, panel.marks, 0) if own.x else x, full_scale(own.y, panel.marks, 1) if own.y else y
            )

    def draw(self, room: QRectF, most_left: float, most_bottom: float, style: Style) -> None:
        """Fill `room`. The tick labels may be as deep as `most_left` and `most_bottom`."""
        sizes, headings = self._fit(room, most_left, most_bottom)
        if self._square:
            # The ticks are chosen anew for the shorter side, in the middle of the room.
            spare = self._columns * (sizes.width - sizes.height)
            across, down = max(spare, 0) / 2, max(-spare, 0) * self._rows / self._columns / 2
            room = room.adjusted(across, down, -across, -down)
            sizes, headings = self._fit(room, most_left, most_bottom)
            sizes.width = sizes.height = min(sizes.width, sizes.height)
        heading_height = max(map(room_for, headings))
        self.layout.setHorizontalSpacing(_COLUMN_GAP + sizes.right)
        for position, (panel, heading) in enumerate(zip(self.panels, headings)):
            panel.set_heading(heading, heading_height, style)
            frame = Frame(panel.scale_at(0, sizes.width), panel.scale_at(1, sizes.height), style)
            panel.draw(frame, sizes.lefts[position % self._columns], sizes.bottom)
        self.layout.activate()
        self.setGeometry(room.left(), room.top(), 0, 0)

    def _fit(self, room: QRectF, most_left: float, most_bottom: float) -> tuple[_Sizes, list[Sequence[str]]]:
        sizes = _Sizes([0.0] * self._columns)
        headings = self._headings(room.width() / self._columns)
        # Each axis's labels take length from the other, so the fitting is repeated until they have settled.
        for _ in range(5):
            heading_height = max(map(room_for, headings))
            assumed = sizes.bottom or USUAL_DEPTH
            self._fit_y_axes(sizes, room, heading_height, assumed, most_left)
            fitted = (list(sizes.lefts), sizes.right, assumed, heading_height)
            self._fit_x_axes(sizes, room, most_bottom)
            headings = self._headings(sizes.width)
            if (sizes.lefts, sizes.right, sizes.bottom, max(map(room_for, headings))) == fitted:
                break
        return sizes, headings

    @property
    def _rows(self) -> int:
        return math.ceil(len(self.panels) / self._columns)

    def _headings(self, width: float) -> list[Sequence[str]]:
        return [wrapped(own.title, width, 2) for own in self._declared]

    def _fit_y_axes(self, sizes: _Sizes, room: QRectF, heading_height: float, bottom: float, most_depth: float) -> None:
        cell = (room.height() - _ROW_GAP * (self._rows - 1)) / self._rows - heading_height
        sizes.height = max(math.floor(cell - bottom), _SMALLEST_PLOT)
        for position, (panel, own) in enumerate(zip(self.panels, self._declared)):
            column = position % self._columns
            repeats_neighbour = column > 0 and own.y is None and self._declared[position - 1].y is None
            scale, label_length = panel.scale_at(1, sizes.height), max(cell, _SMALLEST_PLOT)
            depth = panel.y_axis.fit(scale, most_depth / self._columns, label_length, not repeats_neighbour)
            sizes.lefts[column] = max(sizes.lefts[column], depth)

    def _fit_x_axes(self, sizes: _Sizes, room: QRectF, most_depth: float) -> None:
        spare = room.width() - sum(sizes.lefts) - self._columns * (sizes.right + _COLUMN_GAP) + _COLUMN_GAP
        sizes.width = max(math.floor(spare / self._columns), _SMALLEST_PLOT)
        for position, panel in enumerate(self.panels):
            column = position % self._columns
            label_length = sizes.width + panel.y_axis.tick_labels.depth
            depth = panel.x_axis.fit(panel.scale_at(0, sizes.width), most_depth / self._rows, label_length)
            sizes.bottom = max(sizes.bottom, depth)
            start, end = panel.x_axis.tick_labels.overhang(sizes.width)
            sizes.lefts[column] = max(sizes.lefts[column], math.ceil(start - _OVERHANG))
            sizes.right = max(sizes.right, math.ceil(end - _OVERHANG))

    def _arrange(self, count: int, columns: int) -> None:
        columns = min(max(columns, 1), count)
        if (count, columns) == (len(self.panels), self._columns):
            return
        self.clear()
        for _ in range(count - len(self._kept)):
            self._kept.append(panel := PanelItem())
            panel.vb.sigRangeChangedManually.connect(self._share_zoom)
        self.panels, self._columns = self._kept[:count], columns
        for position, panel in enumerate(self._kept):
            panel.setParentItem(self)
            panel.setVisible(position < count)
            if position < count:
                self.addItem(panel, *divmod(position, columns))

    def _share_zoom(self) -> None:
        # pyqtgraph's own links line views up by where they are on the screen, and not by their ranges.
        box: Any = self.sender()
        source = next(own for panel, own in zip(self.panels, self._declared) if panel.vb is box)
        x, y = box.spans
        for panel, own in zip(self.panels, self._declared):
            if source.x is None and own.x is None:
                panel.vb.setXRange(*x, padding=0)
            if source.y is None and own.y is None:
                panel.vb.setYRange(*y, padding=0)
        self.zoom_changed.emit()


def _columns_for(count: int) -> int:
    return count if count <= _MOST_IN_A_ROW else math.ceil(math.sqrt(count))
