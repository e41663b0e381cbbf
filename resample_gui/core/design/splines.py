"""Natural cubic splines of the numeric predictors, with knots at quantiles of the training rows."""

from collections.abc import Iterator

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.data.expressions import Call, Node
from resample_gui.core.design.design import Design
from resample_gui.core.design.terms import Curves
from resample_gui.core.rounding import number
from resample_gui.core.running.compiled import kernel
from resample_gui.core.running.stopping import checkpoint


def sorted_predictors(design: Design) -> Floats:
    ordered = np.empty((len(design.names), design.rows))
    for values, row in zip(design.numbers, ordered):
        checkpoint()
        row[:] = values
        row.sort()
    return ordered


def quantile_knots(ordered: Floats, df: int, ranks_out: np.ndarray | None = None) -> Floats:
    """(1, predictors, df + 1) quantiles of sorted predictors, or one set for each row of ranks that is left out."""
    last = ordered.shape[1] - 1 - (ranks_out is not None)
    below, remainder = np.divmod(np.arange(df + 1) * last, df)
    out = np.full((1, len(ordered), 1), last + 1) if ranks_out is None else ranks_out[..., None]
    predictor = np.arange(len(ordered))[:, None]
    low, high = (ordered[predictor, rank + (rank >= out)] for rank in (below, np.minimum(below + 1, last)))
    return low + (high - low) * (remainder / df)


class NaturalSplines(Curves):
    """For each knot but the first, the natural spline that is 1 there and 0 at the others. Tied knots count once."""

    def __init__(self, train: Design, knots: Floats) -> None:
        super().__init__(train, knots.shape[1] - 1)
        self.knots = [np.unique(each) for each in knots]
        self.bends = [_second_derivatives(at) for at in self.knots]

    def expand(self, numbers: Floats | list[Floats], out: Floats) -> None:
        for position, (x, at, bends) in enumerate(zip(numbers, self.knots, self.bends)):
            out[len(at) - 1 :, position] = 0
            if len(at) > 1:
                _evaluate(np.ascontiguousarray(x), at, bends, out, position)

    @property
    def labels(self) -> list[str]:
        """A coefficient is the curve's height at a knot, above that at the first."""
        knots = {
            name: [number(knot, float(np.ptp(own)) / 10) for knot in own] for name, own in zip(self.names, self.knots)
        }
        knots |= {
            name: list(map(repr, own.tolist()))
            for name, own in zip(self.names, self.knots)
            if len(set(knots[name])) < len(own)
        }
        return [
            f"{name} at {knots[name][order]} against {knots[name][0]}"
            if order < len(knots[name])
            else f"{name}, tied knot {order}"
            for name, order in zip(self.owners, self.orders)
        ]

    def summands(self, beta: Floats) -> Iterator[tuple[float, Node]]:
        """A line, and a cube beyond each knot, whose coefficient is a sixth of the jump in the third derivative."""
        for name, knots, bends, own in zip(self.names, self.knots, self.bends, beta.reshape(self.order, -1).T):
            if len(knots) < 2:
                continue
            heights, gaps = own[: len(knots) - 1], np.diff(knots)
            second = bends @ heights / (knots[-1] - knots[0]) ** 2
            yield heights[0] / gaps[0] - gaps[0] * second[1] / 6, Call("-", (name, float(knots[0])))
            for knot, jump in zip(knots.tolist(), np.diff(np.diff(second) / gaps, prepend=0, append=0)):
                yield jump / 6, Call("^", (Call("beyond", (Call("-", (name, knot)),)), 3.0))


def _second_derivatives(knots: Floats) -> Floats:
    """(knots, curves): of each curve at each knot, with the knots' range as the unit. Both ends are straight.

    Slopes that agree at each inner knot give a tridiagonal system (Green and Silverman, 1994, section 2.1.2).
    """
    bends = np.zeros((len(knots), len(knots)))
    if len(knots) > 2:
        gaps = np.diff(knots) / (knots[-1] - knots[0])
        kinks = np.diff(np.diff(np.eye(len(knots)), axis=0) / gaps[:, None], axis=0)
        system = np.diag(2 * (gaps[:-1] + gaps[1:])) + np.diag(gaps[1:-1], 1) + np.diag(gaps[1:-1], -1)
        bends[1:-1] = np.linalg.solve(system, 6 * kinks)
    return bends[:, 1:].copy()


@kernel()
def _evaluate(x: Floats, knots: Floats, bends: Floats, out: Floats, position: int) -> None:
    for i in range(len(x)):
        left = 0
        for inner in range(1, len(knots) - 1):
            left += x[i] >= knots[inner]
        gap = knots[left + 1] - knots[left]
        along, weight = (x[i] - knots[left]) / gap, (gap / (knots[-1] - knots[0])) ** 2 / 6
        # Beyond the end knots the cubes give way to their tangents.
        inside = 0.0 if along < 0 else 1.0 if along > 1 else along
        back, beyond = 1 - inside, along - inside
        of_left = weight * (back * back * back - back - beyond * (3 * back * back - 1))
        of_right = weight * (inside * inside * inside - inside + beyond * (3 * inside * inside - 1))
        for curve in range(bends.shape[1]):
            out[curve, position, i] = of_left * bends[left, curve] + of_right * bends[left + 1, curve]
        out[left, position, i] += along
        if left:
            out[left - 1, position, i] += 1 - along
