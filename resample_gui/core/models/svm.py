"""A support vector machine, from scikit-learn, on standardised predictors."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from resample_gui.core.arrays import Array, Floats
from resample_gui.core.design.basis import Standardiser
from resample_gui.core.design.design import Design
from resample_gui.core.models.base import Model
from resample_gui.core.models.fits import Fit, SideBySide
from resample_gui.core.models.remarks import UNDETERMINED, FitContext
from resample_gui.core.models.scikit import Inputs
from resample_gui.core.problems import InputError
from resample_gui.core.running.runner import batch_size, in_turn
from resample_gui.core.spec.declaration import Sweep
from resample_gui.core.spec.markers import Labels, Rare, ShownWhen

# Its time grows with the square of the rows.
MOST_ROWS = 50_000
_CALIBRATION_FOLDS = 5


class Svm(Model):
    """The widest margin between classes, or the flattest tube around a number, with a price on the rows outside."""

    label = "Support vector machine"
    sweeps = ("gamma", "cost")
    kind: Literal["svm"] = "svm"
    cost: Sweep[Annotated[float, Field(gt=0, le=1e6)]] = Field(
        (1.0,),
        title="Cost",
        description="The price of a row on the wrong side of the margin. Higher fits more closely.",
    )
    kernel: Annotated[Literal["radial", "linear"], Labels(radial="Radial (curved)", linear="Linear")] = Field(
        "radial", title="Kernel", description="Whether the boundary may curve."
    )
    gamma: Annotated[
        Sweep[Annotated[float, Field(gt=0)]] | None,
        ShownWhen(lambda values, _: values.get("kernel") != "linear"),
        Rare(),
    ] = Field(
        None, title="Gamma", description="How local the radial kernel is: by default 1 over the number of columns."
    )

    @classmethod
    def preset(cls, design: Design) -> dict[str, Any]:
        return {"cost": [0.01, 0.1, 1.0, 10.0, 100.0]}

    def particulars(self, shared: Sequence[str] = ()) -> tuple[str, ...]:
        return (*(["linear kernel"] if self.kernel == "linear" else []), *super().particulars(shared))

    def check(self, design: Design, training_rows: int) -> None:
        if design.rows > MOST_ROWS:
            raise InputError(
                f"A support vector machine takes at most {MOST_ROWS:,} rows, and there are {design.rows:,}. Filter "
                "them, or use gradient boosting.",
                "models",
            )

    def fit(self, train: Design, context: FitContext) -> Fit:
        inputs = _StandardInputs(train, context)
        context.remark(UNDETERMINED, inputs.scaler.undetermined())
        kernel, gammas = "rbf" if self.kernel == "radial" else "linear", self.gamma or ["auto"]
        return SideBySide(
            [
                inputs.fit(
                    _estimator(inputs, C=cost, kernel=kernel, gamma=gamma),
                    svm_seconds(train.rows, inputs.x.shape[1], train.classes, cost),
                )
                for gamma in gammas
                for cost in self.cost
            ]
        )


class _StandardInputs(Inputs):
    """A numeric response is standardised too, so that the cost and the tube's width of 0.1 suit any units."""

    def __init__(self, train: Design, context: FitContext) -> None:
        self.scaler = Standardiser(train)
        super().__init__(train, context, rescale=False)
        if not train.classes:
            self.centre, self.unit = float(train.y.mean()), 1 / (float(train.y.std()) or 1)
            self.y = np.nan_to_num((train.y - self.centre) * self.unit)

    def matrix(self, design: Design) -> Floats:
        x = np.clip(self.scaler.matrix(design), -1e100, 1e100)
        return x if x.shape[1] else np.zeros((design.rows, 1))

    def answer(self, estimator: Any, x: Array) -> Floats:
        """A few rows at a time, since each is set against thousands of support vectors and Stop must get between."""
        step = batch_size(2e-10 * (self.x.size + 10 * len(self.x)), 1)
        answer = partial(super().answer, estimator)
        return np.concatenate(list(in_turn(answer, np.split(x, range(step, len(x), step)))), axis=1)


def _estimator(inputs: Inputs, **settings: Any) -> Any:
    """Probabilities come from Platt's scaling within the training rows, if every class has rows to spare for that."""
    from sklearn.calibration import CalibratedClassifierCV
    from sklearn.model_selection import StratifiedKFold
    from sklearn.svm import SVC, SVR

    if not inputs.classes:
        return SVR(**settings)
    if (folds := min(_CALIBRATION_FOLDS, int(np.bincount(inputs.y).min()))) < 2:
        return SVC(**settings)
    splits = StratifiedKFold(folds, shuffle=True, random_state=inputs.seed)
    return CalibratedClassifierCV(SVC(**settings), cv=splits, ensemble=False)


def svm_seconds(rows: int, width: int, classes: int, cost: float) -> float:
    return (_CALIBRATION_FOLDS if classes else 1) * (2.4e-3 + 1e-8 * rows**2 * (1 + width / 20) * (1 + cost**0.5 / 3))
