"""The legend: rows of entries under the plot, where they can cover no data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pyqtgraph as pg

from resample_gui.plot.axis.scale import Scale
from resample_gui.plot.layers import Layers
from resample_gui.plot.lettering import LINE, widest, width_of, wrapped, write
from resample_gui.plot.marks import Frame
from resample_gui.plot.theme import Style
from resample_gui.report.chart import Axis, Band, Boxes, Intervals, Line, Mark, Points, Rule, Texts

_SAMPLE = 22.0
_INDENT = _SAMPLE + 6
_GAP = 16.0
_ROW = LINE + 2


@dataclass(frozen=True)
class LegendEntry:
    """Marks that share a label, such as a line and its points, share an entry."""

    marks: Sequence[Mark]
    lines: Sequence[str]

    @property
    def width(self) -> float:
        return _INDENT + widest(self.lines)


class _Sample(pg.ItemSample):
    """Draws a miniature of each mark with the plot's own items. The stock sample knows only curves, points and bars."""

    def __init__(self) -> None:
        super().__init__(None)
        self.setFlag(self.GraphicsItemFlag.ItemHasNoContents)
        self._layers = Layers(lambda item: item.setParentItem(self))
        self._shown: object = None

    def draw(self, marks: Sequence[Mark], style: Style) -> None:
        # Panels repeat their marks, and a translucent one would darken with each copy.
        miniatures = {repr(miniature): miniature for miniature in map(_miniature, marks)}
        if self._shown != (shown := (list(miniatures), style)):
            self._shown = shown
            x, y = (Scale(Axis(), (0, size), length=size) for size in (_SAMPLE, LINE))
            self._layers.draw(list(miniatures.values()), Frame(x, y, style))


class Legend(pg.LegendItem):
    """Flows its entries like words. The stock grid of columns wastes a small chart's room on one long label."""

    def __init__(self) -> None:
        super().__init__(frame=False, sampleType=_Sample)
        self._rows: list[list[LegendEntry]] = []
        self.setFlag(self.GraphicsItemFlag.ItemIgnoresTransformations, False)
        # A drag would move it, and a click would hide a mark until the next result.
        self.setEnabled(False)

    def fit(self, marks: Sequence[Mark], width: float, most_height: float) -> float:
        """Choose the rows, and give their height."""
        self._rows = _rows_of(marks, width, most_height)
        return sum(map(_height_of, self._rows))

    def draw(self, centre: float, width: float, style: Style) -> None:
        """Show the rows that were last fitted, each as near to `centre` as `width` allows."""
        count = sum(map(len, self._rows))
        for _ in range(count - len(self.items)):
            self.addItem(_Sample(), "")
        for position, (sample, label) in enumerate(self.items):
            sample.setVisible(position < count)
            label.setVisible(position < count)
        items, top = iter(self.items), 0.0
        for row in self._rows:
            left = max(min(centre - _width_of(row) / 2, width - _width_of(row)), 0)
            for entry, (sample, label) in zip(row, items):
                sample.draw(entry.marks, style)
                sample.setPos(left, top)
                write(label, entry.lines, style.theme.ink, centred=False)
                label.setGeometry(left + _INDENT, top - 1, 0, 0)
                left += entry.width + _GAP
            top += _height_of(row)

    def _addItemToLayout(self, sample: _Sample, label: pg.LabelItem) -> None:
        sample.setParentItem(self)
        label.setParentItem(self)

    def updateSize(self) -> None:
        """The stock legend moves to its parent's corner whenever it gains an entry."""


def _rows_of(marks: Sequence[Mark], width: float, most_height: float) -> list[list[LegendEntry]]:
    labelled: dict[str, list[Mark]] = {}
    for mark in marks:
        if mark.label:
            labelled.setdefault(mark.label, []).append(mark)
    entries = [LegendEntry(group, wrapped(label, width - _INDENT, 2)) for label, group in labelled.items()]
    rows = _flowed(entries, width)
    shown = min(len(entries), int(most_height / _ROW * width / (_INDENT + width_of("n"))))
    while sum(map(_height_of, rows)) > most_height and shown > 1:
        shown -= 1
        rows = _flowed([*entries[:shown], LegendEntry((), [f"and {len(entries) - shown:,} more"])], width)
    return rows


def _flowed(entries: Sequence[LegendEntry], width: float) -> list[list[LegendEntry]]:
    rows: list[list[LegendEntry]] = []
    for entry in entries:
        if rows and _width_of([*rows[-1], entry]) <= width:
            rows[-1].append(entry)
        else:
            rows.append([entry])
    return rows


def _width_of(row: Sequence[LegendEntry]) -> float:
    return sum(entry.width + _GAP for entry in row) - _GAP


def _height_of(row: Sequence[LegendEntry]) -> float:
    return _ROW + LINE * (max(len(entry.lines) for entry in row) - 1)


def _miniature(mark: Mark) -> Mark:
    x, y = _SAMPLE / 2, LINE / 2
    # One faint line is far harder to see than the hundred that it stands for.
    opacity = max(mark.opacity, 0.5)
    match mark:
        case Line() | Rule():
            return Line([0, _SAMPLE], [y, y], mark.width, mark.dash, colour=mark.colour, opacity=opacity)
        case Points():
            return Points([x], [y], min(mark.size, 13), mark.symbol, colour=mark.colour, opacity=opacity)
        case Intervals() if mark.upright:
            return replace(mark, at=[x], low=[y - 6], high=[y + 6])
        case Intervals():
            return replace(mark, at=[y], low=[1], high=[_SAMPLE - 1])
        case Texts():
            return replace(mark, x=[x], y=[y], texts=["a"])
        case Boxes() | Band():
            return Boxes(2, _SAMPLE - 2, y - 5, y + 5, colour=mark.colour, opacity=mark.opacity)
    raise TypeError(f"No legend sample for {type(mark).__name__}")
