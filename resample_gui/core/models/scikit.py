"""What a scikit-learn estimator is given, and its answers in our shape."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from resample_gui.core.arrays import Array, Floats
from resample_gui.core.design.design import Design
from resample_gui.core.design.model_matrix import ModelMatrix
from resample_gui.core.design.terms import Curves
from resample_gui.core.linalg.scaling import typical
from resample_gui.core.models.base import among_all_classes, seen_classes
from resample_gui.core.models.fits import Fit
from resample_gui.core.models.remarks import FitContext
from resample_gui.core.running.stopping import checkpoint


class _Moved(Curves):
    """Each predictor less a centre, times a unit, within what 32 bits can hold."""

    def __init__(self, train: Design) -> None:
        super().__init__(train, 1)
        self.centre, self.unit = np.reshape([_placing(values) for values in train.numbers], (-1, 2)).T[..., None]

    def expand(self, numbers: Floats | list[Floats], out: Floats) -> None:
        np.clip((np.asarray(numbers) - self.centre) * self.unit, -1e30, 1e30, out=out[0])


def _placing(values: Floats) -> tuple[float, float]:
    """A centre and a unit that no outlier sways. The unit is a power of two, so that scaling rounds nothing.

    Trees round to 32 bits and take values within 1e-7 for equal, which would merge time stamps, or tiny amounts.
    """
    centre = float(typical(values))
    distances = np.abs(values - centre)
    usual = typical(distances[distances > 0]) if distances.any() else 1
    return centre, float(np.ldexp(1.0, min(10 - int(np.frexp(usual)[1]), 1000)))


class _Unchanged(Curves):
    def expand(self, numbers: Floats | list[Floats], out: Floats) -> None:
        out[0] = numbers


class Inputs:
    """The matrix that an estimator is given, and its answers in our shape."""

    def __init__(self, train: Design, context: FitContext, rescale: bool = True) -> None:
        self.model_matrix = ModelMatrix(train, _Moved(train) if rescale else _Unchanged(train, 1), every_level=True)
        self.x, self.classes = self.matrix(train), train.classes
        if train.classes:
            self.seen, self.y = seen_classes(train)
        else:
            self.centre, self.unit = _placing(train.y) if rescale else (0.0, 1.0)
            self.y = np.clip((train.y - self.centre) * self.unit, -1e150, 1e150)
        self.seed = context.draws.of("estimator").key % 2**31

    def matrix(self, design: Design) -> Floats:
        return self.model_matrix.matrix(design)[:, self.model_matrix.width > 1 :]

    def question(self, feature: int, threshold: float) -> tuple[str, float | None, str]:
        """The predictor in a column of the matrix, and either the threshold in its own units or the column's level."""
        model_matrix, curves = self.model_matrix, self.model_matrix.curves[0]
        owner = model_matrix.owners[1 + feature]
        if owner not in curves.names:
            return owner, None, model_matrix.labels[1 + feature].removeprefix(f"{owner} = ")
        assert isinstance(curves, _Moved)
        at = curves.names.index(owner)
        return owner, float(threshold / curves.unit[at, 0] + curves.centre[at, 0]), ""

    def answer(self, estimator: Any, x: Array) -> Floats:
        """(classes or 1, rows)."""
        if not self.classes:
            return np.reshape(estimator.predict(x), (1, -1))
        if hasattr(estimator, "predict_proba"):
            return np.asarray(estimator.predict_proba(x)).T
        return (estimator.predict(x) == np.arange(len(self.seen))[:, None]).astype(float)

    def widened(self, answers: list[Floats]) -> Floats:
        if self.classes:
            return among_all_classes(np.array(answers, float), self.seen, self.classes)
        return np.array(answers, float) / self.unit + self.centre

    def fit(self, estimator: Any) -> Fit:
        checkpoint()
        estimator.fit(self.x, self.y)
        return EstimatorFit(self, estimator)


@dataclass(frozen=True, eq=False)
class EstimatorFit(Fit):
    inputs: Inputs
    estimator: Any

    def predict(self, test: Design) -> Floats:
        return self.inputs.widened([self.inputs.answer(self.estimator, self.inputs.matrix(test))])
