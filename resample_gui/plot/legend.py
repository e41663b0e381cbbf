"""The legend: rows of entries under the plot, where they can cover no data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from resample_gui.plot.lettering import LINE, Label, widest, width_of, wrapped
from resample_gui.report.chart import Band, Boxes, Intervals, Line, Mark, Points, Rule, Texts

SAMPLE = 22.0
_INDENT = SAMPLE + 6
_GAP = 16.0
ROW = LINE + 2


@dataclass(frozen=True)
class Entry:
    """Marks that share a label, such as a line and its points, share an entry."""

    marks: Sequence[Mark]
    lines: Sequence[str]

    @property
    def width(self) -> float:
        return _INDENT + widest(self.lines)


@dataclass(frozen=True)
class Legend:
    rows: Sequence[Sequence[Entry]]

    @property
    def height(self) -> float:
        return sum(map(_height_of, self.rows))

    def arranged(self, centre: float, top: float, left: float, right: float) -> tuple[list[Label], list[Mark]]:
        """The labels, and a sample of each mark in the figure's own units."""
        labels, samples = [], []
        for row in self.rows:
            x = max(min(centre - _width_of(row) / 2, right - _width_of(row)), left)
            for entry in row:
                labels.append(Label(entry.lines, x + _INDENT, top, across=0, down=0))
                samples += [_sample(mark, x, top + LINE / 2) for mark in entry.marks]
                x += entry.width + _GAP
            top += _height_of(row)
        return labels, samples


def legend_of(marks: Sequence[Mark], width: float, most_height: float) -> Legend:
    labelled: dict[str, list[Mark]] = {}
    for mark in marks:
        if mark.label:
            labelled.setdefault(mark.label, []).append(mark)
    entries = [Entry(group, wrapped(label, width - _INDENT, 2)) for label, group in labelled.items()]
    legend = _flowed(entries, width)
    shown = min(len(entries), int(most_height / ROW * width / (_INDENT + width_of("n"))))
    while legend.height > most_height and shown > 1:
        shown -= 1
        legend = _flowed([*entries[:shown], Entry((), [f"and {len(entries) - shown:,} more"])], width)
    return legend


def _flowed(entries: Sequence[Entry], width: float) -> Legend:
    rows: list[list[Entry]] = []
    for entry in entries:
        if rows and _width_of([*rows[-1], entry]) <= width:
            rows[-1].append(entry)
        else:
            rows.append([entry])
    return Legend(rows)


def _width_of(row: Sequence[Entry]) -> float:
    return sum(entry.width + _GAP for entry in row) - _GAP


def _height_of(row: Sequence[Entry]) -> float:
    return ROW + LINE * (max(len(entry.lines) for entry in row) - 1)


def _sample(mark: Mark, left: float, y: float) -> Mark:
    right, middle = left + SAMPLE, left + SAMPLE / 2
    # One faint line is far harder to see than the hundred that it stands for.
    opacity = max(mark.opacity, 0.5)
    match mark:
        case Line() | Rule():
            return Line([left, right], [y, y], mark.width, mark.dash, colour=mark.colour, opacity=opacity)
        case Points():
            return replace(mark, x=[middle], y=[y], size=min(mark.size, 13), opacity=opacity)
        case Intervals() if mark.upright:
            return replace(mark, at=[middle], low=[y - 6], high=[y + 6])
        case Intervals():
            return replace(mark, at=[y], low=[left], high=[right])
        case Texts():
            return replace(mark, x=[middle], y=[y], texts=["a"])
        case Boxes() | Band():
            return Boxes(left + 2, right - 2, y - 5, y + 5, colour=mark.colour, opacity=mark.opacity)
    raise TypeError(f"No legend sample for {type(mark).__name__}")
