"""What a scikit-learn estimator is given, and its answers in our shape."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from resample_gui.core.arrays import Array, Floats
from resample_gui.core.design.design import Design
from resample_gui.core.design.model_matrix import ModelMatrix
from resample_gui.core.design.terms import Curves, Indicators
from resample_gui.core.linalg.scaling import typical
from resample_gui.core.models.base import among_all_classes, seen_classes
from resample_gui.core.models.fits import Fit
from resample_gui.core.models.remarks import FitContext
from resample_gui.core.running.apart import stoppably
from resample_gui.core.running.compiled import kernel

# A tree is quicker on a sparse matrix once that has this many times more columns than a row has values.
_SPARSE = 8
_SAMPLED = 15
_MOST_INDICATORS, _CODES_A_COLUMN = 20, 254


class _Moved(Curves):
    """Each predictor less a centre, times a unit, within what 32 bits can hold."""

    def __init__(self, train: Design) -> None:
        super().__init__(train, 1)
        self.centre, self.unit = np.concatenate([np.empty((2, 0)), *map(_placing, train.parts())], axis=1)[..., None]

    def expand(self, numbers: Floats | list[Floats], out: Floats) -> None:
        _move(np.asarray(numbers).reshape(out[0].shape), self.centre[:, 0], self.unit[:, 0], out[0])


@kernel()
def _move(numbers: Floats, centres: Floats, units: Floats, out: Floats) -> None:
    for j in range(len(numbers)):
        for i in range(numbers.shape[1]):
            out[j, i] = min(max((numbers[j, i] - centres[j]) * units[j], -1e30), 1e30)


def _placing(numbers: Floats) -> Floats:
    """For each row, a centre and a unit that no outlier sways. The unit is a power of two, so scaling rounds nothing.

    Trees round to 32 bits and take values within 1e-7 for equal, which would merge time stamps, or tiny amounts.
    """
    sample = numbers[:, :: max(numbers.shape[1] // _SAMPLED, 1)]
    centres = typical(sample)
    usual = typical(np.abs(sample - centres[:, None]))
    distances = np.abs(numbers[usual == 0] - centres[usual == 0, None])
    usual[usual == 0] = np.nan_to_num(distances.min(axis=1, where=distances > 0, initial=np.inf), posinf=1)
    return np.array([centres, np.ldexp(1.0, np.minimum(10 - np.frexp(usual)[1], 1000))])


class _Unchanged(Curves):
    def expand(self, numbers: Floats | list[Floats], out: Floats) -> None:
        out[0] = numbers


class Inputs:
    """The matrix that an estimator is given, and its answers in our shape."""

    centre: float
    unit: float

    def __init__(self, train: Design, context: FitContext, rescale: bool = True) -> None:
        self.model_matrix = ModelMatrix(train, _Moved(train) if rescale else _Unchanged(train, 1), every_level=True)
        # An estimator needs no intercept, unless it would otherwise have no column at all.
        self.first = 1 if self.model_matrix.width > 1 else 0
        self.x, self.classes = self.matrix(train), train.classes
        if train.classes:
            self.seen, self.y = seen_classes(train)
        else:
            self.centre, self.unit = _placing(train.y[None])[:, 0].tolist() if rescale else (0.0, 1.0)
            self.y = np.clip((train.y - self.centre) * self.unit, -1e150, 1e150)
        self.seed = context.draws.of("estimator").key % 2**31

    def matrix(self, design: Design) -> Any:
        return self.model_matrix.matrix(design)[:, self.first :]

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

    def fitted(self, estimator: Any, seconds: float) -> Any:
        """`seconds` is about how long that takes."""
        return stoppably(seconds, _fit, estimator, self.x, self.y)

    def fit(self, estimator: Any, seconds: float = 0.0) -> Fit:
        return EstimatorFit(self, self.fitted(estimator, seconds))


def _fit(estimator: Any, x: Any, y: Array) -> Any:
    estimator.fit(x, y)
    return estimator


class TreeInputs(Inputs):
    """In 32 bits, as a tree takes them, and sparse where most columns are the indicators of levels."""

    def matrix(self, design: Design) -> Any:
        terms = self.model_matrix.terms[self.first :]
        if self.model_matrix.width < _SPARSE * design.filled():
            return np.concatenate([term.columns(design) for term in terms], dtype=np.float32).T
        from scipy.sparse import csc_array, hstack

        parts = [
            term.sparse(design) if isinstance(term, Indicators) else csc_array(term.columns(design).T) for term in terms
        ]
        matrix = hstack(parts, "csc", np.float32)
        matrix.indices, matrix.indptr = matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)
        return matrix

    @property
    def cells(self) -> float:
        """How many values a tree sorts at each of its levels, which for sparse columns includes a look at each."""
        return self.x.size + (0 if isinstance(self.x, np.ndarray) else self.x.shape[0] * self.x.shape[1] / 50)


class BoostingInputs(Inputs):
    """A category of many levels is given as codes, in as many columns as the booster's limit on codes calls for."""

    categorical: list[bool]

    def matrix(self, design: Design) -> Floats:
        parts, categorical = [], list[bool]()
        for term in self.model_matrix.terms[self.first :]:
            as_codes = isinstance(term, Indicators) and len(term.levels) > _MOST_INDICATORS
            parts.append(_codes(term, design) if isinstance(term, Indicators) and as_codes else term.columns(design))
            categorical += [as_codes] * len(parts[-1])
        self.categorical = categorical
        return np.concatenate(parts).T


def _codes(term: Indicators, design: Design) -> Floats:
    """Each column has some of the levels, and one more code for the others. One not seen in training has none."""
    ranks = np.where(term.unseen, np.nan, np.cumsum(~term.unseen) - 1).take(design.values_of(term.name))
    own = ranks - np.arange(0, len(term.levels), _CODES_A_COLUMN)[:, None]
    return np.where((own < 0) | (own >= _CODES_A_COLUMN), _CODES_A_COLUMN, own)


@dataclass(frozen=True, eq=False)
class EstimatorFit(Fit):
    inputs: Inputs
    estimator: Any

    def predict(self, test: Design) -> Floats:
        return self.inputs.widened([self.inputs.answer(self.estimator, self.inputs.matrix(test))])
