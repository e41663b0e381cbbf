"""Models from scikit-learn: its tree, forest and boosting, and any estimator that a program passes in."""

from contextlib import suppress
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from resample_gui.core.arrays import Array, Floats
from resample_gui.core.basis import Encoding, typical
from resample_gui.core.declaration import Sweep
from resample_gui.core.design import Design
from resample_gui.core.models.base import Fitting, Model, Predict, among_all_classes, seen_classes, side_by_side
from resample_gui.core.problems import InputError
from resample_gui.core.stopping import checkpoint
from resample_gui.core.table import Kind

Depths = Sweep[Annotated[int, Field(ge=1, le=100)]]
Sizes = Sweep[Annotated[int, Field(ge=1, le=10_000)]]
_DEPTH = "The most questions asked on the way to a prediction."


class _Moved:
    """Each predictor less a centre, times a unit, within what 32 bits can hold."""

    order = 1

    def __init__(self, train: Design) -> None:
        self.centre, self.unit = np.reshape([_placing(values) for values in train.numbers], (-1, 2)).T[..., None]

    def fill(self, numbers: Floats | list[Floats], out: Floats) -> None:
        np.clip((np.asarray(numbers) - self.centre) * self.unit, -1e30, 1e30, out=out[0])


def _placing(values: Floats) -> tuple[float, float]:
    """A centre and a unit that no outlier sways. The unit is a power of two, so that scaling rounds nothing.

    Trees round to 32 bits and take values within 1e-7 for equal, which would merge time stamps, or tiny amounts.
    """
    centre = float(typical(values))
    distances = np.abs(values - centre)
    usual = typical(distances[distances > 0]) if distances.any() else 1
    return centre, float(np.ldexp(1.0, min(10 - int(np.frexp(usual)[1]), 1000)))


class _Unchanged:
    order = 1

    def fill(self, numbers: Floats | list[Floats], out: Floats) -> None:
        out[0] = numbers


class _Inputs:
    """The matrix that an estimator is given, and its answers in our shape."""

    def __init__(self, train: Design, fitting: Fitting, rescale: bool = True) -> None:
        self.encoding = Encoding(train, _Moved(train) if rescale else _Unchanged(), every_level=True)
        self.x, self.classes = self.matrix(train), train.classes
        if train.classes:
            self.seen, self.y = seen_classes(train)
        else:
            self.centre, self.unit = _placing(train.y) if rescale else (0.0, 1.0)
            self.y = np.clip((train.y - self.centre) * self.unit, -1e150, 1e150)
        self.seed = fitting.draws.of("estimator").key % 2**31

    def matrix(self, design: Design) -> Floats:
        return self.encoding.matrix(design)[:, self.encoding.width > 1 :]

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

    def fit(self, estimator: Any) -> Predict:
        checkpoint()
        estimator.fit(self.x, self.y)
        return lambda test: self.widened([self.answer(estimator, self.matrix(test))])


class Tree(Model):
    """One decision tree."""

    label = "Decision tree"
    sweeps = ("depth",)
    kind: Literal["tree"] = "tree"
    depth: Depths = Field((5,), title="Depth", description=_DEPTH)

    @classmethod
    def preset(cls, design: Design) -> dict[str, Any]:
        return {"depth": [1, 2, 3, 4, 5, 6, 8, 10]}

    def cost(self, design: Design) -> float:
        return sum(8e-4 + 5e-8 * design.rows * design.terms() * depth for depth in self.depth)

    def fit(self, train: Design, fitting: Fitting) -> Predict:
        from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

        inputs, kind = _Inputs(train, fitting), DecisionTreeClassifier if train.classes else DecisionTreeRegressor
        return side_by_side([inputs.fit(kind(max_depth=depth, random_state=inputs.seed)) for depth in self.depth])


class Forest(Model):
    """The average of many trees, each grown on a bootstrap sample."""

    label = "Random forest"
    sweeps = ("depth", "trees")
    kind: Literal["forest"] = "forest"
    trees: Sizes = Field((100,), title="Trees", description="How many trees are averaged.")
    depth: Depths | None = Field(None, title="Depth", description=f"{_DEPTH} Left empty, there is no limit.")

    @classmethod
    def preset(cls, design: Design) -> dict[str, Any]:
        return {"trees": [5, 10, 25, 50, 100]}

    def cost(self, design: Design) -> float:
        return (
            len(self.depth or [0])
            * max(self.trees)
            * (6e-4 + 1.5e-7 * design.rows * (design.terms() ** 0.5 * 2 if design.classes else 3 * design.terms()))
        )

    def fit(self, train: Design, fitting: Fitting) -> Predict:
        inputs = _Inputs(train, fitting)
        return side_by_side([self._grow(inputs, depth) for depth in self.depth or [None]])

    def _grow(self, inputs: _Inputs, depth: int | None) -> Predict:
        from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

        kind = RandomForestClassifier if inputs.classes else RandomForestRegressor
        forest, most = kind(max_depth=depth, random_state=inputs.seed, warm_start=True), max(self.trees)
        # Growing a few trees at a time gives the same forest, and lets Stop in between.
        step = max(1, 400_000 // inputs.x.size)
        for grown in range(0, most, step):
            checkpoint()
            forest.set_params(n_estimators=min(grown + step, most)).fit(inputs.x, inputs.y)

        def predict(test: Design) -> Floats:
            x, total, means = inputs.matrix(test).astype(np.float32), np.zeros(()), {}
            for count, tree in enumerate(forest.estimators_, 1):
                total = total + inputs.answer(tree, x)
                if count in self.trees:
                    means[count] = total / count
            return inputs.widened([means[count] for count in self.trees])

        return predict


class Boosting(Model):
    """Small trees added one at a time, each correcting the sum so far."""

    label = "Gradient boosting"
    sweeps = ("learning_rate", "depth", "trees")
    kind: Literal["boosting"] = "boosting"
    trees: Sizes = Field((100,), title="Trees", description="How many trees are added.")
    depth: Depths = Field((3,), title="Depth", description=_DEPTH)
    learning_rate: Sweep[Annotated[float, Field(gt=0, le=1)]] = Field(
        (0.1,), title="Learning rate", description="The share of each tree's correction that is kept."
    )

    @classmethod
    def preset(cls, design: Design) -> dict[str, Any]:
        return {"trees": [5, 10, 20, 40, 80, 160]}

    def cost(self, design: Design) -> float:
        fits = len(self.depth) * len(self.learning_rate) * max(design.classes - 1, 1)
        return fits * max(self.trees) * (5e-4 + 7e-9 * design.rows * design.terms())

    def fit(self, train: Design, fitting: Fitting) -> Predict:
        inputs = _Inputs(train, fitting)
        return side_by_side([self._boost(inputs, rate, depth) for rate in self.learning_rate for depth in self.depth])

    def _boost(self, inputs: _Inputs, rate: float, depth: int) -> Predict:
        from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
        from threadpoolctl import ThreadpoolController

        checkpoint()
        kind = HistGradientBoostingClassifier if inputs.classes else HistGradientBoostingRegressor
        booster = kind(learning_rate=rate, max_iter=max(self.trees), max_depth=depth, random_state=inputs.seed)
        # The splits already fill the cores.
        openmp = ThreadpoolController().select(user_api="openmp")
        with openmp.limit(limits=1):
            booster.set_params(early_stopping=False, min_samples_leaf=5, max_leaf_nodes=None).fit(inputs.x, inputs.y)

        def predict(test: Design) -> Floats:
            staged = booster.staged_predict_proba if inputs.classes else booster.staged_predict
            with openmp.limit(limits=1):
                stages = enumerate(staged(inputs.matrix(test)), 1)
                wanted = {count: np.atleast_2d(answer.T) for count, answer in stages if count in self.trees}
            return inputs.widened([wanted[count] for count in self.trees])

        return predict


class Estimator(Model):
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

    def cost(self, design: Design) -> float:
        return 0.02

    def fit(self, train: Design, fitting: Fitting) -> Predict:
        from sklearn.base import clone

        inputs, estimator = _Inputs(train, fitting, rescale=False), clone(self.estimator, safe=False)
        if hasattr(estimator, "get_params"):
            unseeded = [
                name
                for name, value in estimator.get_params().items()
                if name.endswith("random_state") and value is None
            ]
            estimator.set_params(**dict.fromkeys(unseeded, inputs.seed))
        return inputs.fit(estimator)
