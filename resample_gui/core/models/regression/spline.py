"""Natural cubic splines, with knots at quantiles of the training rows."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from resample_gui.core.arrays import Floats, Mask
from resample_gui.core.data.batch import Batch
from resample_gui.core.data.rows import stratum_edges
from resample_gui.core.design.basis import Basis
from resample_gui.core.design.design import Design
from resample_gui.core.design.model_matrix import ModelMatrix
from resample_gui.core.design.polynomials import distinct_up_to
from resample_gui.core.design.shapes import MOST_DF
from resample_gui.core.design.splines import NaturalSplines, quantile_knots, sorted_predictors
from resample_gui.core.models.base import Model, declined
from resample_gui.core.models.fits import Fit, SideBySide
from resample_gui.core.models.regression.linear import LeastSquares
from resample_gui.core.models.regression.many_levels import absorbed_least_squares, has_many_levels
from resample_gui.core.models.remarks import UNDETERMINED, FitContext
from resample_gui.core.problems import InputError, counted
from resample_gui.core.running.runner import once
from resample_gui.core.running.stopping import checkpoint
from resample_gui.core.spec.declaration import Sweep


class Spline(Model):
    """A smooth curve in each numeric predictor that runs straight beyond the data."""

    label = "Natural spline"
    suits = ("number",)
    has_equation = True
    sweeps = ("df",)
    kind: Literal["spline"] = "spline"
    df: Sweep[Annotated[int, Field(ge=1, le=MOST_DF)]] = Field(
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

    def fit(self, train: Design, context: FitContext) -> Fit:
        ordered = sorted_predictors(train)
        return SideBySide([_fit(train, quantile_knots(ordered, df)[0], context) for df in self.df])

    def shortcut(self, design: Design) -> "_SharedKnots":
        return _SharedKnots(self, design)


def _least_squares(design: Design, knots: Floats) -> LeastSquares:
    model_matrix = ModelMatrix(design, NaturalSplines(design, knots))
    streamed = LeastSquares.streamed(model_matrix, design, np.array([model_matrix.width]))
    if streamed and streamed.whole().trusted[0]:
        return streamed
    basis = Basis(design, *model_matrix.curves)
    return LeastSquares.on(basis, np.array([basis.width]))


def _fit(train: Design, knots: Floats, context: FitContext) -> Fit:
    if has_many_levels(train):
        model_matrix = ModelMatrix(train, NaturalSplines(train, knots))
        return absorbed_least_squares(model_matrix, [model_matrix.width], train, context)
    fit = _least_squares(train, knots)
    context.remark(UNDETERMINED, fit.undetermined)
    return fit.fitted()


class _SharedKnots:
    """Leaving out one row moves the knots in only a few ways, and the rows that move them alike share a basis."""

    def __init__(self, model: Spline, design: Design) -> None:
        self.model, self.design = model, design

    @once
    def ordered(self) -> Floats:
        return sorted_predictors(self.design)

    def predict(self, batch: Batch, context: FitContext) -> tuple[Floats, Mask]:
        if not batch.leaves_one_out:
            return declined(batch, self.model.count, 1)
        predictions, trusted = np.empty((self.model.count, 1, len(batch))), np.ones(len(batch), bool)
        left_out = self.design.take(batch.rows).matrix
        ranks = np.array([np.searchsorted(ordered, x) for ordered, x in zip(self.ordered, left_out)]).T
        for candidate, df in enumerate(self.model.df):
            knots = quantile_knots(self.ordered, df, ranks)
            flat = np.ascontiguousarray(knots).reshape(len(batch), -1)
            order, edges = stratum_edges(np.unique(flat.view(f"V{flat[0].nbytes}").ravel(), return_inverse=True)[1])
            for alike in np.split(order, edges[1:-1]):
                checkpoint()
                some = Batch(batch.size, batch.rows[alike], np.arange(len(alike) + 1))
                values, sound = _least_squares(self.design, knots[alike[0]]).predict(some, context)
                predictions[candidate, 0, alike] = values[0, 0]
                trusted[alike] &= sound
        return predictions, trusted
