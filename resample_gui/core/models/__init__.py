"""The models. A new one is a file here and a line in this union."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from resample_gui.core.models.baseline import Baseline
from resample_gui.core.models.discriminant import Lda, Qda
from resample_gui.core.models.knn import Knn
from resample_gui.core.models.linear import Linear
from resample_gui.core.models.logistic import Logistic
from resample_gui.core.models.naive_bayes import NaiveBayes
from resample_gui.core.models.penalised import Lasso, Ridge
from resample_gui.core.models.spline import Spline
from resample_gui.core.models.trees import Boosting, Estimator, Forest, Tree


def _wrap_estimator(value: Any) -> Any:
    return Estimator(estimator=value) if hasattr(value, "predict") else value


AnyModel = Annotated[
    Linear
    | Logistic
    | Ridge
    | Lasso
    | Spline
    | Lda
    | Qda
    | NaiveBayes
    | Knn
    | Tree
    | Forest
    | Boosting
    | Baseline
    | Estimator,
    Field(discriminator="kind"),
    BeforeValidator(_wrap_estimator),
]
