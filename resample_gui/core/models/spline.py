"""Natural cubic splines, with knots at quantiles of the training rows."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from resample_gui.core.arrays import Floats, Mask
from resample_gui.core.basis import Basis, Encoding, distinct_up_to
from resample_gui.core.batch import Batch
from resample_gui.core.compiled import kernel
from resample_gui.core.declaration import Sweep
from resample_gui.core.design import Design
from resample_gui.core.models.base import Fitting, Model, Predict, declined, side_by_side
from resample_gui.core.models.linear import LeastSquares
from resample_gui.core.plans import Plan
from resample_gui.core.problems import InputError, counted
from resample_gui.core.rows import stratum_edges
from resample_gui.core.runner import once
from resample_gui.core.stopping import checkpoint


class Spline(Model):
    """A smooth curve in each numeric predictor that runs straight beyond the data."""

    label = "Natural spline"
    suits = ("number",)
    sweeps = ("df",)
    kind: Literal["spline"] = "spline"
    df: Sweep[Annotated[int, Field(ge=1, le=100)]] = Field(
        (4,), title="Degrees of freedom", description="How freely each curve may bend. 1 is a straight line."
    )

    @classmethod
    def preset(cls, design: Design) -> dict[str, Any]:
        varied = max((distinct_up_to(values, 11) for values in design.numbers), default=1) - 1
        most = min(varied, design.rows // 4 // max(len(design.names), 1), 10)
        return {"df": list(range(1, max(most, 1) + 1))}

    def check(self, design: Design, training_rows: int) -> None:
        if not design.names:
            raise InputError("A spline needs a numeric predictor. Add one, or choose another model.", "predictors")
        if max(self.df) > 1 and self.width(design) > training_rows:
            raise InputError(
                f"{max(self.df)} degrees of freedom make {self.width(design):,} coefficients, but a fit has only "
                f"{counted(training_rows, 'row')}. Use fewer degrees of freedom.",
                "df",
            )

    def width(self, design: Design) -> int:
        return design.terms(max(self.df))

    def cost(self, design: Design) -> float:
        return len(self.df) * (super().cost(design) / 4 + len(design.names) * (4e-5 + 1e-8 * design.rows))

    def split_cost(self, plan: Plan) -> tuple[float, float]:
        if not plan.single_rows:
            return super().split_cost(plan)
        ways = (max(self.df) + 1) ** min(len(plan.design.names), 8)
        return self.cost(plan.design) * min(1, ways / plan.design.rows), 0

    def fit(self, train: Design, fitting: Fitting) -> Predict:
        ordered = _ordered(train)
        return side_by_side([_fit(train, _knots(ordered, df)[0], fitting) for df in self.df])

    def shortcut(self, design: Design) -> "_SharedKnots":
        return _SharedKnots(self, design)


def _ordered(design: Design) -> Floats:
    ordered = np.empty((len(design.names), design.rows))
    for values, row in zip(design.numbers, ordered):
        checkpoint()
        row[:] = values
        row.sort()
    return ordered


def _knots(ordered: Floats, df: int, ranks_out: np.ndarray | None = None) -> Floats:
    """(1, predictors, df + 1) quantiles of sorted predictors, or one set for each row of ranks that is left out."""
    last = ordered.shape[1] - 1 - (ranks_out is not None)
    below, remainder = np.divmod(np.arange(df + 1) * last, df)
    out = np.full((1, len(ordered), 1), last + 1) if ranks_out is None else ranks_out[..., None]
    predictor = np.arange(len(ordered))[:, None]
    low, high = (ordered[predictor, rank + (rank >= out)] for rank in (below, np.minimum(below + 1, last)))
    return low + (high - low) * (remainder / df)


def _least_squares(design: Design, knots: Floats) -> tuple[LeastSquares, Callable[[Design], Floats]]:
    """The fit, and what gives its model matrix."""
    encoding = Encoding(design, _NaturalSplines(knots))
    streamed = LeastSquares.streamed(encoding, design, np.array([encoding.width]))
    if streamed and streamed.whole()[1][0]:
        return streamed, encoding.matrix
    basis = Basis(design, encoding.expansion)
    return LeastSquares.on(basis, np.array([basis.width])), basis.matrix


def _fit(train: Design, knots: Floats, fitting: Fitting) -> Predict:
    fit, matrix = _least_squares(train, knots)
    fitting.remark("undetermined", fit.undetermined)
    return fit.fitted(matrix)


class _NaturalSplines:
    """For each knot but the first, the natural spline that is 1 there and 0 at the others. Tied knots count once."""

    def __init__(self, knots: Floats) -> None:
        self.order = knots.shape[1] - 1
        self.knots = [np.unique(each) for each in knots]
        self.bends = [_second_derivatives(at) for at in self.knots]

    def fill(self, numbers: Floats | list[Floats], out: Floats) -> None:
        for position, (x, at, bends) in enumerate(zip(numbers, self.knots, self.bends)):
            out[len(at) - 1 :, position] = 0
            if len(at) > 1:
                _evaluate(np.ascontiguousarray(x), at, bends, out, position)


def _second_derivatives(knots: Floats) -> Floats:
    """(knots, curves): of each curve at each knot, with the knots' range as the unit. Both ends are straight."""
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


class _SharedKnots:
    """Leaving out one row moves the knots in only a few ways, and the rows that move them alike share a basis."""

    def __init__(self, model: Spline, design: Design) -> None:
        self.model, self.design = model, design

    @once
    def ordered(self) -> Floats:
        return _ordered(self.design)

    def predict(self, batch: Batch, fitting: Fitting) -> tuple[Floats, Mask]:
        if not batch.leaves_one_out:
            return declined(batch, self.model.count, 0)
        predictions, trusted = np.empty((self.model.count, 1, len(batch))), np.ones(len(batch), bool)
        left_out = self.design.take(batch.rows).matrix
        ranks = np.array([np.searchsorted(ordered, x) for ordered, x in zip(self.ordered, left_out)]).T
        for candidate, df in enumerate(self.model.df):
            knots = _knots(self.ordered, df, ranks)
            flat = np.ascontiguousarray(knots).reshape(len(batch), -1)
            order, edges = stratum_edges(np.unique(flat.view(f"V{flat[0].nbytes}").ravel(), return_inverse=True)[1])
            for alike in np.split(order, edges[1:-1]):
                checkpoint()
                some = Batch(batch.size, batch.rows[alike], np.arange(len(alike) + 1))
                values, sound = _least_squares(self.design, knots[alike[0]])[0].predict(some, fitting)
                predictions[candidate, 0, alike] = values[0, 0]
                trusted[alike] &= sound
        return predictions, trusted
