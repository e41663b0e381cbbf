"""The models. A new one is a file here and a line below."""

from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BeforeValidator

from resample_gui.core.models.base import Model
from resample_gui.core.models.external import ExternalModel
from resample_gui.core.registry import declared_in
from resample_gui.core.spec.declaration import one_of

_FILES = [
    "regression.linear",
    "regression.logistic",
    "regression.poisson",
    "regression.ridge",
    "regression.lasso",
    "regression.spline",
    "regression.forward",
    "regression.components",
    "curve",
    "discriminant",
    "naive_bayes",
    "knn",
    "trees",
    "pruned_tree",
    "svm",
    "baseline",
    "external",
]


def _wrap_estimator(value: Any) -> Any:
    return ExternalModel(estimator=value) if hasattr(value, "predict") else value


if TYPE_CHECKING:
    AnyModel = Model
else:
    AnyModel = Annotated[one_of(declared_in(__name__, _FILES, Model)), BeforeValidator(_wrap_estimator)]
