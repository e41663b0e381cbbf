"""A curve with named parameters as a model, so that it can be set against a polynomial."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from resample_gui.core.arrays import Floats, Mask
from resample_gui.core.curves.choice import CURVE_LABELS, CurveChoice
from resample_gui.core.curves.fitted import NO_HEIGHT, FittedCurve
from resample_gui.core.data.batch import Batch
from resample_gui.core.design.design import Design
from resample_gui.core.models.base import Model, Shortcut
from resample_gui.core.models.fits import Fit
from resample_gui.core.models.remarks import FitContext, Message
from resample_gui.core.problems import InputError, quoted
from resample_gui.core.running.runner import batch_size, ranges

NO_BEST_CURVE = Message(
    "In some training sets no finite parameters fitted the curve best, as when a plateau is not reached. The closest "
    "curve that was found made their predictions.",
    rank=4,
)


@dataclass(frozen=True, eq=False)
class CurveFit(Fit):
    curve: FittedCurve

    def predict(self, test: Design) -> Floats:
        return self.curve.heights(test.matrix[0])[None, None]

    @property
    def parameters(self) -> dict[str, float]:
        formula = self.curve.formula
        return dict(zip(formula.parameters, formula.natural(self.curve.theta).tolist()))


class CurveModel(CurveChoice, Model):
    """A dose–response, Michaelis–Menten, exponential or typed curve in one predictor."""

    label = "Fitted curve"
    suits = ("number",)
    has_equation = True
    kind: Literal["curve"] = "curve"

    @property
    def name(self) -> str:
        return self.equation if self.curve == "formula" else self.curve

    @property
    def title(self) -> str:
        return f"Curve {self.name}" if self.curve == "formula" else f"{CURVE_LABELS[self.curve]} curve"

    def check(self, design: Design, training_rows: int) -> None:
        if len(design.names) != 1 or design.factors:
            raise InputError(
                f"A curve takes one numeric predictor, but this one is given {quoted(design.predictors)}. Choose one "
                "for it.",
                "models",
            )
        self.check_predictor(design.names[0], design.matrix[0], "models")

    def fit(self, train: Design, context: FitContext) -> Fit:
        curve = FittedCurve(self.formula(train.names[0]), train.matrix[0], train.y)
        if not np.isfinite(curve.squares):
            raise InputError(NO_HEIGHT, "expression")
        context.remark(NO_BEST_CURVE, [] if curve.converged else [""])
        return CurveFit(curve)

    def shortcut(self, design: Design) -> Shortcut | None:
        curve = FittedCurve(self.formula(design.names[0]), design.matrix[0], design.y)
        return _FromAllRows(curve) if curve.converged else None

    def width(self, design: Design) -> int:
        return len(self.formula(design.predictors[0]).parameters)


@dataclass(frozen=True, eq=False)
class _FromAllRows:
    """Each split starts from the fit to all rows and runs to its own minimum."""

    curve: FittedCurve

    def predict(self, batch: Batch, context: FitContext) -> tuple[Floats, Mask]:
        curve, predictions, trusted = self.curve, np.empty(len(batch.rows)), np.empty(len(batch), bool)
        for splits in ranges(0, len(batch), batch_size(1e-9, 200 * batch.size)):
            fits = curve.refitted(*curve.doses.weighted(batch.training_counts(splits), curve.y), tolerance=1e-6)
            tested = slice(batch.starts[splits.start], batch.starts[splits.stop])
            theta = fits.theta[batch.owners[tested] - splits.start]
            predictions[tested] = curve.formula.heights(theta, curve.x[batch.rows[tested], None])[:, 0]
            trusted[splits.start : splits.stop] = fits.converged
        return predictions[None, None], trusted
