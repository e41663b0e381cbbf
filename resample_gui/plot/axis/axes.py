"""A plot's axes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPen

from resample_gui.plot.axis.dates import FIRST_DATE, LAST_DATE, formatted, without_repeats, zoom_levels
from resample_gui.plot.axis.scale import Scale
from resample_gui.plot.axis.tick_labels import Placed, TickLabels, side_by_side, stacked
from resample_gui.plot.axis.ticks import Tick, number_ticks
from resample_gui.plot.lettering import LINE, as_html, font, room_for, typeset, wrapped
from resample_gui.plot.theme import Style

_TICK = 4
_TEXT_OFFSET = 3
_TICK_ROOM = _TICK + _TEXT_OFFSET
_REACH = 1000.0
_BESIDE = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip
# Under the plot: the ticks, one line of their labels, and the axis's own label.
USUAL_DEPTH = _TICK_ROOM + LINE + 4 + room_for([""])
# Roughly how far apart automatic ticks are.
_SPACING = {"left": 50, "bottom": 80}


class ChartAxis(pg.DateAxisItem):
    """An axis of numbers, names or dates, so that one plot can show any chart.

    The stock axis learns the size of its labels only as it paints, and lets them overlap. This one fits them first.
    """

    def __init__(self, orientation: str) -> None:
        self._lines: Sequence[str] = ()
        super().__init__(orientation, utcOffset=0)
        self.zoomLevels = zoom_levels()
        self.fontMetrics = QFontMetrics(font())
        self.tick_labels = TickLabels()
        self.tick_coordinates: list[float] = []
        # What the label and the drawing were last made from, so that neither is made again for nothing.
        self._label_source: object = None
        self._specs_source: object = None
        self._specs: Any = None
        self.setStyle(tickFont=font(), tickLength=_TICK, tickTextOffset=_TEXT_OFFSET, tickAlpha=255)
        self.setStyle(autoExpandTextSpace=False)

    @property
    def upright(self) -> bool:
        return self.orientation == "left"

    def fit(self, scale: Scale, most_depth: float, label_length: float, labelled: bool = True) -> float:
        """Choose the ticks and wrap the text. Gives the depth that the axis needs."""
        ticks = self._placed(scale)
        dates = scale.axis.dates and scale.axis.ticks is None
        if self.upright:
            labels = stacked(ticks, scale.length, most_depth)
        else:
            labels = side_by_side(ticks, scale.length, most_depth, dates)
            if dates:
                labels = replace(labels, texts=without_repeats([tuple(lines) for lines in labels.texts]))
        if not labelled:
            self.tick_labels, self._lines = TickLabels(labels.places, [()] * len(labels.places)), ()
            return _TICK_ROOM
        self.tick_labels = labels
        self._lines = wrapped(scale.axis.label, label_length, 3 if self.upright else 2)
        return round(room_for(self._lines) + labels.depth + _TICK_ROOM + (0 if self.upright else 4))

    def draw(self, scale: Scale, style: Style, depth: float) -> None:
        """Show what was last fitted."""
        (low, high), labels = scale.span, self.tick_labels
        offsets = [place * scale.step for place in labels.places]
        coordinates = [high - offset if self._descends(scale) else low + offset for offset in offsets]
        # Rounding must not push a tick off the end.
        self.tick_coordinates = [min(max(coordinate, low), high) for coordinate in coordinates]
        self.setTicks([[(at, "\n".join(lines)) for at, lines in zip(self.tick_coordinates, labels.texts)]])
        if depth not in (self.fixedWidth, self.fixedHeight):
            (self.setWidth if self.upright else self.setHeight)(depth)
        has_line = bool(labels.places) or scale.axis.ticks is None
        if self._label_source != (source := (self._lines, style, has_line)):
            self._label_source = source
            self.setPen(style.pen("ink") if has_line else None)
            self.setTextPen(style.pen("ink"))
            typeset(self.label, self._lines)
            self.setLabel(as_html(self._lines))
            self.resizeEvent()

    def _descends(self, scale: Scale) -> bool:
        """Whether the values fall, read from the left or from the top."""
        return scale.axis.reversed != self.upright

    def _placed(self, scale: Scale) -> list[Placed]:
        """The ticks in view, by their distance from the left or the top."""
        ticks = self._automatic(scale) if scale.axis.ticks is None else scale.axis.ticks
        coordinates = scale.coordinates([value for value, _ in ticks])
        start = scale.span[1] if self._descends(scale) else scale.span[0]
        return sorted(
            (abs(coordinate - start) / scale.step, text)
            for coordinate, (_, text), shown in zip(coordinates.tolist(), ticks, scale.covers(coordinates))
            if shown
        )

    def _automatic(self, scale: Scale) -> Sequence[Tick]:
        low, high = scale.limits
        if not scale.axis.dates:
            count = max(scale.length / _SPACING[self.orientation], 2.5)
            return number_ticks(low, high, count, scale.axis.log, scale.axis.whole_numbers)
        # The stock ticks start after the first value, and may stand a single line of text apart.
        low, high = max(low - 1e-3, FIRST_DATE), min(high, LAST_DATE)
        if low >= high:
            return []
        [(_, values)] = self.tickValues(low, high, scale.length * (0.6 if self.upright else 1.0))
        [step] = self.zoomLevel.tickSpecs
        return [(value, formatted(value, step.format)) for value in values]

    def linkToView(self, view: pg.ViewBox) -> None:
        # DateAxisItem would hold the view to the years 1 to 9999, whatever it shows.
        pg.AxisItem.linkToView(self, view)

    def labelString(self) -> str:
        # The stock label ends in a space, for units.
        return f'<span style="color: {self.labelStyle.get("color")}">{self.labelText}</span>'

    def boundingRect(self) -> QRectF:
        # The stock axis leaves out a label that crosses its bounds. The layout has made room for all of them.
        return self.rect().adjusted(-_REACH, -_REACH, _REACH, _REACH)

    def resizeEvent(self, event: object = None) -> None:
        """A label longer than its axis reaches into the corner between the axes, and not off the chart."""
        size, length = self.size(), self.label.boundingRect().width()
        if self.upright:
            self.label.setPos(-1, max((size.height() + length) / 2, length))
        else:
            top = size.height() - room_for(self._lines)
            self.label.setPos(min((size.width() - length) / 2, size.width() - length), top)

    def paint(self, painter: QPainter, *_: object) -> None:
        # The stock axis keeps a QPicture, which Qt rescales wherever the resolution is not the main screen's.
        source = (self.tick_coordinates, self.tick_labels, self.range, self.size(), self._label_source)
        if source != self._specs_source or self._specs is None:
            self._specs_source, self._specs = source, self.generateDrawSpecs(painter)
        if self._specs:
            self.drawPicture(painter, *self._specs)

    def drawPicture(self, painter: QPainter, line: tuple[QPen, QPointF, QPointF], ticks: Any, texts: Any) -> None:
        # The stock line stands a unit away from the plot, so the ticks would cross it.
        box = self.rect()
        ends = (box.topRight(), box.bottomRight()) if self.upright else (box.topLeft(), box.topRight())
        lines = [spec for text in texts for spec in self._line_by_line(*text)]
        super().drawPicture(painter, (line[0], *ends), ticks, [] if self.tick_labels.turned else lines)
        if self.tick_labels.turned:
            painter.rotate(-90)
            for box, flags, text in lines:
                painter.drawText(box, int(flags), text)

    def _line_by_line(self, box: QRectF, flags: int, text: str) -> Iterator[tuple[QRectF, int, str]]:
        """A label's lines at the spacing that was fitted, whatever the font's own."""
        lines = text.splitlines()
        if self.tick_labels.turned:
            box, flags = QRectF(-_TICK_ROOM - _REACH, box.center().x(), _REACH, 0), _BESIDE
        top = box.center().y() - LINE * len(lines) / 2 if self.upright or self.tick_labels.turned else box.top()
        for row, line in enumerate(lines):
            yield QRectF(box.left(), top + row * LINE, box.width(), LINE), flags, line
