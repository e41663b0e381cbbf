"""A mediation as a diagram of boxes and arrows."""

from collections.abc import Sequence

import numpy as np

from resample_gui.core.estimators.paths import Paths
from resample_gui.core.result import Entry
from resample_gui.core.rounding import number
from resample_gui.core.statistics.mediation import Mediation
from resample_gui.report.chart import Axis, Boxes, Chart, Line, Texts
from resample_gui.report.wording import named, span_figures

ASSUMPTIONS = (
    "These are effects only if the arrows point the right way, the lines are straight, and nothing that is left out "
    "drives two of the columns. The data cannot check that."
)
_WIDTH, _HALF_BOX, _LONGEST_NAME, _MOST_DRAWN = 20.0, 2.0, 22, 4


def path_chart(paths: Paths, statistic: Mediation, entries: Sequence[Entry]) -> Chart:
    """`entries` are its own: the indirect effects, the direct one and the total."""
    count = min(len(paths.to_mediators), _MOST_DRAWN)
    # The mediators stand above the direct path, and then below it, and so on outward.
    heights = [(at // 2 + 1) * (1 if at % 2 == 0 else -1) for at in range(count)]
    low, high = min(*heights, 0) - 0.2 - 0.1 * count, max(heights) + 0.2
    half, left, right, middle = 0.05 * (high - low), _HALF_BOX, _WIDTH - _HALF_BOX, _WIDTH / 2
    boxes = [(left, 0, paths.total.names[0]), (right, 0, statistic.response)]
    boxes += [(middle, height, name) for height, name in zip(heights, statistic.mediators)]
    arrows = [((left + _HALF_BOX, 0.0), (right - _HALF_BOX, 0.0))]
    texts = [(middle, -0.8 * half, f"direct {_value(entries[-2])}")]
    for height, a, b, entry in zip(heights, paths.to_mediators, paths.to_response.original, entries):
        side, inset = float(np.sign(height)), _HALF_BOX * (1.5 - abs(height))
        arrows.append(((left + inset, side * half), (middle - _HALF_BOX, height)))
        arrows.append(((middle + _HALF_BOX, height), (right - inset, side * half)))
        x, y = (left + inset + middle - _HALF_BOX) / 2 - 1.1, (height + side * half) / 2 + side * 0.7 * half
        texts += [(x, y, f"a = {number(a.original[0])}"), (_WIDTH - x, y, f"b = {number(b)}")]
        texts.append((middle, height + side * 1.7 * half, f"a × b = {_value(entry)}"))
    across, up, names = (np.array(each) for each in zip(*boxes))
    marks = [
        Boxes(across - _HALF_BOX, across + _HALF_BOX, up - half, up + half, colour="training", opacity=0.18),
        _arrows(arrows, (high - low) / _WIDTH * 2),
        Texts(across, up, [name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…" for name in names]),
        Texts(*zip(*texts)),
    ]
    allowing = f", allowing for {named(statistic.covariates)}" if statistic.covariates else ""
    more = f" (first {count} mediators)" if count < len(paths.to_mediators) else ""
    return Chart(
        "Paths",
        f"From {statistic.cause} to {statistic.response}{allowing}{more}",
        Axis(limits=(-0.3, _WIDTH + 0.3), ticks=()),
        Axis(limits=(low, high + 1.5 * half), ticks=()),
        marks,
        caption=f"Each arrow is a regression's coefficient, and intervals are in brackets. The total is "
        f"{_value(entries[-1])}. {ASSUMPTIONS}",
    )


def _value(entry: Entry) -> str:
    estimate, low, high = span_figures(entry.estimate, entry.low, entry.high)
    return str(estimate) if entry.low is None else f"{estimate} ({low} to {high})"


def _arrows(arrows: Sequence[tuple[tuple[float, float], tuple[float, float]]], stretch: float) -> Line:
    """`stretch` is about how many units of y look as long as one of x."""
    points = []
    for start, end in (np.array(arrow) / [1, stretch] for arrow in arrows):
        back = 0.35 * (start - end) / np.linalg.norm(start - end)
        wing, gap = 0.4 * np.array([-back[1], back[0]]), [np.nan, np.nan]
        points += [start, end, gap, end + back + wing, end, end + back - wing, gap]
    x, y = np.transpose(points)
    return Line(x, y * stretch, width=1.5)
