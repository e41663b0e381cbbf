"""Any estimator with scikit-learn's `fit` and `predict`, passed in by a program."""

from contextlib import suppress
from typing import Any, Literal

from pydantic import Field

from resample_gui.core.data.table import Kind
from resample_gui.core.design.design import Design
from resample_gui.core.models.base import Model
from resample_gui.core.models.fits import Fit
from resample_gui.core.models.remarks import FitContext
from resample_gui.core.models.scikit import Inputs
from resample_gui.core.problems import InputError


class ExternalModel(Model):
    """Any object with scikit-learn's `fit` and `predict`. It is copied afresh for each split."""

    kind: Literal["estimator"] = "estimator"
    estimator: Any = Field(description="The unfitted estimator.")

    @property
    def name(self) -> str:
        settings = " ".join(repr(self.estimator).split()).removesuffix("()")
        return (
            settings if hasattr(self.estimator, "get_params") and len(settings) <= 60 else type(self.estimator).__name__
        )

    @property
    def predicts(self) -> tuple[Kind, ...]:
        if hasattr(self.estimator, "predict_proba"):
            return ("category",)
        role = None
        with suppress(AttributeError):
            role = self.estimator.__sklearn_tags__().estimator_type
        return ("category",) if role == "classifier" else ("number",) if role == "regressor" else self.suits

    def check(self, design: Design, training_rows: int) -> None:
        if not (hasattr(self.estimator, "fit") and hasattr(self.estimator, "predict")):
            raise InputError("An estimator must be a Python object with fit and predict methods.", "models")

    def fit(self, train: Design, context: FitContext) -> Fit:
        from sklearn.base import clone

        inputs, estimator = Inputs(train, context, rescale=False), clone(self.estimator, safe=False)
        if hasattr(estimator, "get_params"):
            unseeded = [
                name
                for name, value in estimator.get_params().items()
                if name.endswith("random_state") and value is None
            ]
            estimator.set_params(**dict.fromkeys(unseeded, inputs.seed))
        return inputs.fit(estimator)
