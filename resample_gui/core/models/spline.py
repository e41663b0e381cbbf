"""Natural cubic splines, with knots at quantiles of the training rows."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from resample_gui.core.arrays import Floats, Mask
from resample_gui.core.basis import Basis, distinct_up_to
from resample_gui.core.batch import Batch
from resample_gui.core.declaration import Sweep
from resample_gui.core.design import Design
from resample_gui.core.models.base import Fitting, Model, Predict, side_by_side
from resample_gui.core.models.linear import LeastSquares
from resample_gui.core.problems import InputError, counted
from resample_gui.core.rows import stratum_edges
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
        return 2 * len(self.df) * super().cost(design)

    def fit(self, train: Design, fitting: Fitting) -> Predict:
        ordered = np.sort(train.matrix)
        fits = [_least_squares(train, _knots(ordered, df)[0]) for df in self.df]
        fitting.remark("undetermined", set().union(*(fit.undetermined for fit in fits)))
        return side_by_side([fit.fitted() for fit in fits])

    def shortcut(self, design: Design) -> "_SharedKnots":
        return _SharedKnots(self, design)


def _knots(ordered: Floats, df: int, ranks_out: np.ndarray | None = None) -> Floats:
    """(1, predictors, df + 1) quantiles of sorted predictors, or one set for each row of ranks that is left out."""
    last = ordered.shape[1] - 1 - (ranks_out is not None)
    below, remainder = np.divmod(np.arange(df + 1) * last, df)
    out = np.full((1, len(ordered), 1), last + 1) if ranks_out is None else ranks_out[..., None]
    predictor = np.arange(len(ordered))[:, None]
    low, high = (ordered[predictor, rank + (rank >= out)] for rank in (below, np.minimum(below + 1, last)))
    return low + (high - low) * (remainder / df)


def _least_squares(design: Design, knots: Floats) -> LeastSquares:
    basis = Basis(design, _NaturalSplines(knots))
    return LeastSquares(basis, np.array([basis.width]))


class _NaturalSplines:
    """For each knot but the first, the natural spline that is 1 there and 0 at the others. Tied knots count once."""

    def __init__(self, knots: Floats) -> None:
        from scipy.interpolate import CubicSpline

        self.order = knots.shape[1] - 1
        self.curves = [
            CubicSpline(at, np.eye(len(at))[:, 1:], bc_type="natural") if len(at) > 1 else None
            for at in map(np.unique, knots)
        ]

    def fill(self, numbers: Floats, out: Floats) -> None:
        out[:] = 0
        for position, (x, curve) in enumerate(zip(numbers, self.curves)):
            if curve is not None:
                inside = np.clip(x, curve.x[0], curve.x[-1])
                values, beyond = curve(inside), np.flatnonzero(inside != x)
                values[beyond] += curve(inside[beyond], 1) * (x - inside)[beyond, None]
                out[: values.shape[1], position] = values.T


class _SharedKnots:
    """Leaving out one row moves the knots in only a few ways, and the rows that move them alike share a basis."""

    def __init__(self, model: Spline, design: Design) -> None:
        self.model, self.design = model, design
        self.ordered = np.sort(design.matrix)

    def cost(self, tested: float, one_out: bool, counted: bool) -> tuple[float, float]:
        share = min(1, (max(self.model.df) / 2 + 2) ** min(len(self.ordered), 8) / self.design.rows) if one_out else 1
        return self.model.cost(self.design) * (share if share > 0.2 else 0.1 / self.design.rows), 0

    def predict(self, batch: Batch, fitting: Fitting) -> tuple[Floats, Mask]:
        predictions = np.empty((len(self.model.df), 1, len(batch.rows)))
        trusted = np.full(len(batch), batch.leaves_one_out)
        if not batch.leaves_one_out:
            return predictions, trusted
        left_out = self.design.take(batch.rows).matrix
        ranks = np.array([np.searchsorted(ordered, x) for ordered, x in zip(self.ordered, left_out)]).T
        for candidate, df in enumerate(self.model.df):
            knots = _knots(self.ordered, df, ranks)
            flat = np.ascontiguousarray(knots).reshape(len(batch), -1)
            order, edges = stratum_edges(np.unique(flat.view(f"V{flat[0].nbytes}").ravel(), return_inverse=True)[1])
            for alike in np.split(order, edges[1:-1]):
                checkpoint()
                some = Batch(batch.size, batch.rows[alike], np.arange(len(alike) + 1))
                values, sound = _least_squares(self.design, knots[alike[0]]).predict(some, fitting)
                predictions[candidate, 0, alike] = values[0, 0]
                trusted[alike] &= sound
        return predictions, trusted
