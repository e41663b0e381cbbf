"""A scene's plots, side by side."""

from collections.abc import Sequence
from itertools import zip_longest

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QWidget

from resample_gui.plot.view import ChartView
from resample_gui.report.lessons.base import Scene

_PLOT_SHARE, _STRIPS_SHARE = 5, 3


class Plots(QWidget):
    """`views` are the two plots that every lesson has. The `strips` of its splits stand between them."""

    picked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.views, self.strips = [ChartView(), ChartView()], ChartView()
        self.in_order: Sequence[ChartView] = (self.views[0], self.strips, self.views[1])
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        for view in self.in_order:
            row.addWidget(view, _STRIPS_SHARE if view is self.strips else _PLOT_SHARE)
            view.picked.connect(self.picked)

    def show_scene(self, scene: Scene | None) -> None:
        for view, chart in zip_longest(self.views, scene.charts if scene else ()):
            view.show_chart(chart)
        self.strips.show_chart(scene.strips if scene else None)
        self.strips.setVisible(self.strips.chart is not None)

    def magnify(self, factor: float) -> None:
        for view in self.in_order:
            view.set_magnification(factor)
