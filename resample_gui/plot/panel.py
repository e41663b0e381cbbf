"""One plot of a chart: its view box, its axes and its marks."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import pyqtgraph as pg
from PySide6.QtCore import QPointF

from resample_gui.plot.axis.axes import ChartAxis
from resample_gui.plot.axis.scale import Scale
from resample_gui.plot.axis.zoom import ZoomBox
from resample_gui.plot.layers import Layers
from resample_gui.plot.lettering import room_for, write
from resample_gui.plot.marks import Frame, GridLines
from resample_gui.plot.theme import Style
from resample_gui.report.chart import Axis, Mark


class PanelItem(pg.PlotItem):
    """`frame` holds the scales as they were last drawn."""

    def __init__(self) -> None:
        left, bottom = ChartAxis("left"), ChartAxis("bottom")
        super().__init__(viewBox=ZoomBox(), axisItems={"left": left, "bottom": bottom}, enableMenu=False)
        self.x_axis, self.y_axis, self._grid = bottom, left, GridLines()
        self._heading: object = None
        self.marks: Sequence[Mark] = ()
        self.frame = Frame(Scale(Axis(), (0, 1)), Scale(Axis(), (0, 1)), Style())
        self._layers = Layers(partial(self.vb.addItem, ignoreBounds=True))
        self.hideButtons()
        self.layout.setContentsMargins(0, 0, 0, 0)
        self.vb.setZValue(0)
        self.vb.addItem(self._grid, ignoreBounds=True)
        self._grid.setZValue(-1)
        # Though hidden, these would rewrite their labels at every change of range.
        for side in ("top", "right"):
            self.getAxis(side).unlinkFromView()
        # The unused menu has no parent, so it would be left to a collection on any thread.
        self.destroyed.connect(self.ctrlMenu.deleteLater)

    def set_scales(self, x: Scale, y: Scale) -> None:
        """The scales to show without a zoom."""
        self.frame = replace(self.frame, x=x, y=y)
        self.vb.invertX(x.axis.reversed)
        self.vb.invertY(y.axis.reversed)
        self.vb.set_home(x.span, y.span)

    def scale_at(self, direction: int, length: float) -> Scale:
        """The x (0) or y (1) scale as it is zoomed now, were it this long."""
        return replace((self.frame.x, self.frame.y)[direction], span=self.vb.spans[direction], length=length)

    def set_heading(self, lines: Sequence[str], height: float, style: Style) -> None:
        if self._heading == (heading := (lines, height, style)):
            return
        self._heading = heading
        write(self.titleLabel, lines, style.theme.ink)
        self.titleLabel.setVisible(bool(lines))
        self.titleLabel.setMaximumHeight(room_for(lines))
        self.layout.setRowFixedHeight(0, height)

    def draw(self, frame: Frame, left: float, bottom: float) -> None:
        """`left` and `bottom` are the depths of the axes, which have been fitted to the frame's scales."""
        self.frame = frame
        self.x_axis.draw(frame.x, frame.style, bottom)
        self.y_axis.draw(frame.y, frame.style, left)
        height = self.layout.rowMinimumHeight(0) + frame.y.length + bottom
        self.setMinimumSize(left + frame.x.length, height)
        self.setMaximumSize(left + frame.x.length, height)
        self.layout.activate()
        # Otherwise it waits for a repaint, and a wheel turned before then zooms about the wrong point.
        self.vb.updateMatrix()
        self._grid.draw(self.y_axis.tick_coordinates if frame.y.axis.ticks is None else [], frame)
        self._layers.draw(self.marks, frame)

    def scene_position(self, x: float, y: float) -> QPointF:
        return self.vb.mapViewToScene(QPointF(*self.frame.points(x, y)[0]))
