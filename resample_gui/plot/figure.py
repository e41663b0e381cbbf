"""A chart laid out at one size. The screen and every export draw this same figure."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QPainter, QPen

from resample_gui.plot.legend import legend_of
from resample_gui.plot.lettering import LINE, Label, wrapped
from resample_gui.plot.marks import Canvas
from resample_gui.plot.scale import Scale, Span, full_spans
from resample_gui.plot.theme import Theme
from resample_gui.plot.tick_labels import TickLabels, side_by_side, stacked
from resample_gui.plot.ticks import ticks_of
from resample_gui.report.chart import Axis, Chart, Mark

_PAD = 8.0
_TICK = 4.0
_TICK_ROOM = _TICK + 3
_SMALLEST_PLOT = 20.0


@dataclass(frozen=True)
class Figure:
    chart: Chart
    width: float
    height: float
    x: Scale
    y: Scale
    x_ticks: Sequence[float]
    y_ticks: Sequence[float]
    labels: Sequence[Label]
    samples: Sequence[Mark]

    @property
    def plot(self) -> QRectF:
        return QRectF(self.x.start, self.y.end, self.x.length, self.y.length)

    def draw(self, painter: QPainter, theme: Theme, live: bool = False) -> None:
        """`live` allows the shortcuts that keep a streaming result smooth on screen."""
        painter.save()
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)
        plot = self.plot
        if self.chart.y.ticks is None:
            grid = [QLineF(plot.left(), y, plot.right(), y) for y in self.y_ticks]
            _draw_rules(painter, grid, QPen(theme.colour("faint", 0.18), 1), live)
        canvas = Canvas(painter, theme, self.x, self.y, live)
        for mark in self.chart.marks:
            canvas.draw(mark)
        _draw_rules(painter, self._axis_lines(), QPen(theme.colour("ink"), 1), live)
        painter.setPen(theme.colour("ink"))
        for label in self.labels:
            label.draw(painter)
        across, down = (Scale(Axis(), (0, size), 0, size) for size in (self.width, self.height))
        whole = Canvas(painter, theme, across, down, live)
        for sample in self.samples:
            whole.draw(sample)
        painter.restore()

    def _axis_lines(self) -> list[QLineF]:
        plot = self.plot
        lines = [QLineF(x, plot.bottom(), x, plot.bottom() + _TICK) for x in self.x_ticks]
        lines += [QLineF(plot.left() - _TICK, y, plot.left(), y) for y in self.y_ticks]
        if self.x_ticks or self.chart.x.ticks is None:
            lines.append(QLineF(plot.bottomLeft(), plot.bottomRight()))
        if self.y_ticks or self.chart.y.ticks is None:
            lines.append(QLineF(plot.bottomLeft(), plot.topLeft()))
        return lines


def lay_out(chart: Chart, width: float, height: float, spans: tuple[Span, Span] | None = None) -> Figure:
    """Give the text the room it needs and the plot the rest. `spans` replaces the full ranges, for a zoom."""
    x_span, y_span = spans or full_spans(chart)
    inner = max(width - 2 * _PAD, _SMALLEST_PLOT)
    title = wrapped(chart.title, inner, max(int(height / 4 / LINE), 1), bold=True)
    legend = legend_of(chart.marks, inner, height * 0.3)
    top = _PAD + _room(title) + LINE / 2
    legend_top = height - _PAD / 2 - legend.height
    y_label = wrapped(chart.y.label, max(legend_top - top, _SMALLEST_PLOT), 3)
    x_label = wrapped(chart.x.label, inner - _room(y_label), 2)
    x_label_top = legend_top - _room(x_label)

    # Each axis's labels take length from the other, so the layout is repeated until they have settled.
    left, right, depth = _PAD, width - _PAD, LINE
    for _ in range(3):
        y = Scale(chart.y, y_span, max(round(x_label_top - depth - _TICK_ROOM - 4), top + _SMALLEST_PLOT), top)
        y_ticks = stacked(ticks_of(y, 50), (y.end, y.start), width * 0.35)
        left = max(left, round(_PAD + _room(y_label) + y_ticks.depth + _TICK_ROOM))
        x = Scale(chart.x, x_span, left, max(right, left + _SMALLEST_PLOT))
        x_ticks = side_by_side(ticks_of(x, 80), (x.start, x.end), height * 0.3)
        depth = x_ticks.depth
        spill_left, spill_right = _spill(x_ticks, width)
        left, right = left + spill_left, right - spill_right

    centre = (x.start + x.end) / 2
    legend_labels, samples = legend.arranged(centre, legend_top, _PAD, width - _PAD)
    labels = [
        Label(title, centre, _PAD, down=0, bold=True).within(_PAD, width - _PAD),
        Label(x_label, centre, x_label_top, down=0).within(_PAD + _room(y_label), width - _PAD),
        Label(y_label, _PAD, (y.start + y.end) / 2, down=0, angle=-90).within(top, legend_top),
        *x_ticks.beneath(y.start + _TICK_ROOM),
        *y_ticks.beside(x.start - _TICK_ROOM),
        *legend_labels,
    ]
    return Figure(chart, width, height, x, y, x_ticks.places, y_ticks.places, labels, samples)


def _room(lines: Sequence[str]) -> float:
    return LINE * len(lines) + 6 if lines else 0.0


def _spill(ticks: TickLabels, width: float) -> tuple[float, float]:
    """How far to move in the plot's left and right sides, for its end labels to stay on the figure."""
    ends = list(zip(ticks.places, ticks.half_widths()))
    left = max((half - place for place, half in ends), default=-_PAD)
    right = max((place + half - width for place, half in ends), default=-_PAD)
    return (round(left + _PAD) if left > -1 else 0), (round(right + _PAD) if right > -1 else 0)


def _draw_rules(painter: QPainter, lines: Sequence[QLineF], pen: QPen, live: bool) -> None:
    painter.save()
    # Smoothing would blur a level line over two rows of a screen's pixels.
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, not live)
    painter.setPen(pen)
    painter.drawLines(lines)
    painter.restore()
