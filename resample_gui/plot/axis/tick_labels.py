"""Fits tick labels along an axis so that none overlaps another: by wrapping, turning or leaving some out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from resample_gui.plot.lettering import EM, LINE, widest, wrapped

_GAP = 8.0

# A distance along the axis, in the chart's units, and the text that stands there.
Placed = tuple[float, str]


@dataclass(frozen=True)
class TickLabels:
    """`depth` is the room that the labels take at right angles to the axis."""

    places: Sequence[float] = ()
    texts: Sequence[Sequence[str]] = ()
    depth: float = 0.0
    turned: bool = False

    def overhang(self, length: float) -> tuple[float, float]:
        """How far the labels under a horizontal axis stand out past its start and its end."""
        halves = [(LINE * len(lines) if self.turned else widest(lines)) / 2 for lines in self.texts]
        start = max((half - place for place, half in zip(self.places, halves)), default=0.0)
        end = max((place + half - length for place, half in zip(self.places, halves)), default=0.0)
        return start, end


def stacked(ticks: Sequence[Placed], length: float, most_depth: float, turned: bool = False) -> TickLabels:
    """Labels that run at right angles to their axis."""
    ticks = _thinned(ticks, EM)
    room = min(_closest(ticks), 3 * LINE)
    # A label may stand out past the end of its axis by half a line.
    rooms = [min(room, LINE + 2 * min(place, length - place)) for place, _ in ticks]
    wrap = _in_lines if turned else wrapped
    texts = [wrap(text, most_depth, max(int(own / LINE), 1)) for own, (_, text) in zip(rooms, ticks)]
    return TickLabels([place for place, _ in ticks], texts, max(map(widest, texts), default=0.0), turned)


def side_by_side(ticks: Sequence[Placed], length: float, most_depth: float, dates: bool) -> TickLabels:
    """Labels under a horizontal axis. A reader can fill in a number or a date that is left out, but not a name."""
    if dates or all(_is_number(text) for _, text in ticks):
        ticks = _thinned(ticks, widest([line for _, text in ticks for line in text.splitlines()]) + _GAP)
        texts = [tuple(text.splitlines()) for _, text in ticks]
    else:
        room = min(_closest(ticks), length) - _GAP
        # A long word may borrow from its neighbours, if they are shorter.
        texts = [_in_lines(text, max(room, min(widest(text.split()), 1.5 * room) + 0.5), 4) for _, text in ticks]
        halves = [widest(lines) / 2 for lines in texts]
        touching = any(
            after - before < sum(pair) + _GAP / 2
            for ((before, _), (after, _)), pair in zip(pairwise(ticks), pairwise(halves))
        )
        if touching or any(" ".join(lines).split() != text.split() for lines, (_, text) in zip(texts, ticks)):
            return stacked(ticks, length, most_depth, turned=True)
    return TickLabels([place for place, _ in ticks], texts, LINE * max(map(len, texts), default=0))


def _in_lines(text: str, width: float, most: int) -> tuple[str, ...]:
    """A label's own last line, such as a group's size, stays on a line of its own if there is room for that."""
    name, _, last = text.rpartition("\n")
    if not name or most < 2:
        return wrapped(text, width, most)
    return (*wrapped(name, width, most - 1), *wrapped(last, width, 1))


def _is_number(text: str) -> bool:
    return set(text) <= set("0123456789.,−-+e% ")


def _closest(ticks: Sequence[Placed]) -> float:
    return min((after - before for (before, _), (after, _) in pairwise(ticks)), default=math.inf)


def _thinned(ticks: Sequence[Placed], size: float) -> Sequence[Placed]:
    kept: list[Placed] = []
    for tick in ticks:
        if not kept or tick[0] - kept[-1][0] >= size:
            kept.append(tick)
    return kept
