"""What dot plots share. Their categories stand at 0, 1, 2, …, which lets a user reorder them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from resample_gui.report.chart import Axis, Colour, Intervals, Mark, Points, Texts


def rows_axis(names: Sequence[str]) -> Axis:
    """A y axis with the first name at the top."""
    return Axis("", (-0.7, len(names) - 0.4), list(enumerate(names)), reversed=True)


def columns_axis(label: str, names: Sequence[str]) -> Axis:
    return Axis(label, (-0.6, len(names) - 0.4), list(enumerate(names)))


def dots(
    places: ArrayLike,
    spans: ArrayLike,
    *,
    upright: bool,
    colour: Colour,
    label: str,
    tips: Sequence[str] = (),
    picks: Sequence[int] = (),
) -> list[Mark]:
    """A dot on a bar at each place. `spans` is (places, 3): the estimate, the low end and the high end."""
    at, (estimates, lows, highs) = np.asarray(places, float), np.array(spans, float).reshape(-1, 3).T
    x, y = (at, estimates) if upright else (estimates, at)
    return [
        Intervals(at, lows, highs, upright=upright, colour=colour, width=2, label=label),
        Points(x, y, colour=colour, size=9, label=label, tips=tips, picks=picks),
    ]


def written_above(estimates: ArrayLike, texts: Sequence[str]) -> Texts:
    """A text over the dot in each of the first rows."""
    lift = min(0.1 + 0.05 * len(texts), 0.4)
    return Texts(np.array(estimates, float), np.arange(len(texts)) - lift, texts)
