"""Fits tick labels along an axis so that none overlaps another: by wrapping, turning or leaving some out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from resample_gui.plot.lettering import EM, LINE, Label, widest, wrapped
from resample_gui.plot.ticks import Tick

_GAP = 8.0


@dataclass(frozen=True)
class TickLabels:
    """`depth` is the room that the labels take at right angles to the axis."""

    places: Sequence[float]
    texts: Sequence[Sequence[str]]
    depth: float
    turned: bool = False

    def beside(self, x: float) -> list[Label]:
        return [Label(lines, x, place, across=1) for place, lines in zip(self.places, self.texts)]

    def beneath(self, y: float) -> list[Label]:
        across, down, angle = (1.0, 0.5, -90) if self.turned else (0.5, 0.0, 0)
        return [Label(lines, place, y, across, down, angle) for place, lines in zip(self.places, self.texts)]

    def half_widths(self) -> list[float]:
        return [(LINE * len(lines) if self.turned else widest(lines)) / 2 for lines in self.texts]


def stacked(ticks: Sequence[Tick], ends: tuple[float, float], most_depth: float, turned: bool = False) -> TickLabels:
    """Labels that run at right angles to their axis."""
    ticks = _thinned(ticks, EM)
    room = min(_closest(ticks), 3 * LINE)
    # A label may stand out past the end of its axis by half a line.
    rooms = [min(room, LINE + 2 * min(place - ends[0], ends[1] - place)) for place, _ in ticks]
    texts = [wrapped(text, most_depth, max(int(own / LINE), 1)) for own, (_, text) in zip(rooms, ticks)]
    return TickLabels([place for place, _ in ticks], texts, max(map(widest, texts), default=0.0), turned)


def side_by_side(ticks: Sequence[Tick], ends: tuple[float, float], most_depth: float) -> TickLabels:
    """Labels under a horizontal axis. A reader can fill in a number that is left out, but not a name."""
    if all(_is_number(text) for _, text in ticks):
        ticks = _thinned(ticks, widest([text for _, text in ticks]) + _GAP)
        texts: list[tuple[str, ...]] = [(text,) for _, text in ticks]
    else:
        room = min(_closest(ticks), ends[1] - ends[0]) - _GAP
        texts = [wrapped(text, room, 4) for _, text in ticks]
        if any(" ".join(lines).split() != text.split() for lines, (_, text) in zip(texts, ticks)):
            return stacked(ticks, ends, most_depth, turned=True)
    return TickLabels([place for place, _ in ticks], texts, LINE * max(map(len, texts), default=0))


def _is_number(text: str) -> bool:
    return set(text) <= set("0123456789.,−-+e% ")


def _closest(ticks: Sequence[Tick]) -> float:
    return min((after - before for (before, _), (after, _) in pairwise(ticks)), default=math.inf)


def _thinned(ticks: Sequence[Tick], size: float) -> Sequence[Tick]:
    kept: list[Tick] = []
    for tick in ticks:
        if not kept or tick[0] - kept[-1][0] >= size:
            kept.append(tick)
    return kept
