"""A classifier's boundary as a line, beside the true one."""

from dataclasses import replace

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.prediction.comparison import Comparison
from resample_gui.report.chart import Boxes, Chart, Line, Mark, Points
from resample_gui.report.fit import typical_rows

_STEPS = 120
# Not the first series, whose colours the methods have in the plot beside this one.
_CLASS_COLOURS = (2, 6)


def zero_line(places: Floats, heights: Floats) -> Floats:
    """(2, points): where heights[i, j], at x = places[i] and y = places[j], cross zero. NaN parts the pieces."""
    grid = np.stack([*np.meshgrid(places, places, indexing="ij"), heights], axis=-1)
    # Marching squares: going round a cell, the sign changes an even number of times, and each pair is joined.
    starts = np.stack([grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]], axis=2)
    ends = np.roll(starts, -1, axis=2)
    crossed = (starts[..., 2] > 0) != (ends[..., 2] > 0)
    start, end = starts[crossed], ends[crossed]
    crossings = start[:, :2] + (end - start)[:, :2] * start[:, 2:] / (start - end)[:, 2:]
    pieces = crossings.reshape(-1, 2, 2)
    return np.concatenate([pieces, np.full((len(pieces), 1, 2), np.nan)], axis=1).reshape(-1, 2).T


def with_boundary(chart: Chart, comparison: Comparison, position: int) -> Chart:
    """`chart` maps two classes over the unit square."""
    places, grid = np.linspace(0, 1, _STEPS), typical_rows(comparison.design, _STEPS**2)
    grid.numbers[0][:], grid.numbers[1][:] = places.repeat(_STEPS), np.tile(places, _STEPS)
    first, second = comparison.fitted_model(position).predict_design(grid)
    x, y = zero_line(places, (second - first).reshape(_STEPS, _STEPS))
    marks: list[Mark] = [
        replace(mark, colour=_CLASS_COLOURS[mark.colour]) if isinstance(mark.colour, int) else mark
        for mark in chart.marks
        if not isinstance(mark, Boxes)
    ]
    marks = [
        replace(mark, symbol="diamond") if isinstance(mark, Points) and mark.label == "B" else mark for mark in marks
    ]
    marks.append(Line(x, y, colour="training", width=2.5, label="Fitted boundary"))
    return replace(
        chart, marks=marks, caption="Each point is a row. The fit calls a different class on each side of its line."
    )
