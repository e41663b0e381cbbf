"""A tree, a forest and boosting, from scikit-learn."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from resample_gui.core.arrays import Floats
from resample_gui.core.design.design import Design
from resample_gui.core.models.base import Model
from resample_gui.core.models.fits import Fit, SideBySide
from resample_gui.core.models.remarks import FitContext
from resample_gui.core.models.scikit import BoostingInputs, Inputs, TreeInputs
from resample_gui.core.models.tree_fit import TREE_CELL, grown_tree, tree_seconds
from resample_gui.core.running.apart import goes_apart
from resample_gui.core.running.stopping import checkpoint
from resample_gui.core.spec.declaration import Sweep

Depths = Sweep[Annotated[int, Field(ge=1, le=100)]]
Sizes = Sweep[Annotated[int, Field(ge=1, le=10_000)]]
_SECONDS_A_STEP = 0.4
_DEPTH = "The most questions asked on the way to a prediction."


class Tree(Model):
    """One decision tree."""

    label = "Decision tree"
    sweeps = ("depth",)
    kind: Literal["tree"] = "tree"
    depth: Depths = Field((5,), title="Depth", description=_DEPTH)

    @classmethod
    def preset(cls, design: Design) -> dict[str, Any]:
        return {"depth": [1, 2, 3, 4, 5, 6, 8, 10]}

    def fit(self, train: Design, context: FitContext) -> Fit:
        inputs = TreeInputs(train, context)
        return SideBySide([grown_tree(inputs, max_depth=depth) for depth in self.depth])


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

    def fit(self, train: Design, context: FitContext) -> Fit:
        inputs = TreeInputs(train, context)
        return SideBySide([self._grow(inputs, depth) for depth in self.depth or [None]])

    def _grow(self, inputs: TreeInputs, depth: int | None) -> Fit:
        from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

        kind = RandomForestClassifier if inputs.classes else RandomForestRegressor
        forest, most = kind(max_depth=depth, random_state=inputs.seed, warm_start=True), max(self.trees)
        each = tree_seconds(inputs, depth) / (np.sqrt(inputs.x.shape[1]) if inputs.classes else 1)
        # Growing a few trees at a time gives the same forest, and lets Stop in between.
        step = most if goes_apart(most * each) else max(1, int(_SECONDS_A_STEP / each))
        for grown in range(0, most, step):
            forest = inputs.fitted(forest.set_params(n_estimators=min(grown + step, most)), step * each)
        return _ForestFit(inputs, forest, self.trees)


@dataclass(frozen=True, eq=False)
class _ForestFit(Fit):
    """A smaller forest is the first trees of the largest."""

    inputs: Inputs
    forest: Any
    sizes: tuple[int, ...]

    def predict(self, test: Design) -> Floats:
        x, total, means = self.inputs.matrix(test), np.zeros(()), {}
        x = np.ascontiguousarray(x) if isinstance(x, np.ndarray) else x.tocsr()
        for count, tree in enumerate(self.forest.estimators_, 1):
            checkpoint()
            total = total + self.inputs.answer(tree, x)
            if count in self.sizes:
                means[count] = total / count
        return self.inputs.widened([means[count] for count in self.sizes])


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

    def fit(self, train: Design, context: FitContext) -> Fit:
        inputs = BoostingInputs(train, context)
        return SideBySide([self._boost(inputs, rate, depth) for rate in self.learning_rate for depth in self.depth])

    def _boost(self, inputs: BoostingInputs, rate: float, depth: int) -> Fit:
        from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
        from threadpoolctl import ThreadpoolController

        kind = HistGradientBoostingClassifier if inputs.classes else HistGradientBoostingRegressor
        booster = kind(learning_rate=rate, max_iter=max(self.trees), max_depth=depth, random_state=inputs.seed)
        booster.set_params(
            early_stopping=False, min_samples_leaf=5, max_leaf_nodes=None, categorical_features=inputs.categorical
        )
        each = 1e-4 * 2 ** min(depth, 8) + (inputs.x.size + 1_000 * inputs.x.shape[1]) * depth * TREE_CELL / 25
        seconds = max(self.trees) * max(inputs.classes - 1, 1) * each + TREE_CELL * inputs.x.size
        # The splits already fill the cores.
        openmp = ThreadpoolController().select(user_api="openmp")
        with openmp.limit(limits=1):
            booster = inputs.fitted(booster, seconds)
        return _BoostedFit(inputs, booster, self.trees, openmp)


@dataclass(frozen=True, eq=False)
class _BoostedFit(Fit):
    inputs: Inputs
    booster: Any
    sizes: tuple[int, ...]
    openmp: Any

    def predict(self, test: Design) -> Floats:
        staged = self.booster.staged_predict_proba if self.inputs.classes else self.booster.staged_predict
        with self.openmp.limit(limits=1):
            stages = enumerate(staged(self.inputs.matrix(test)), 1)
            wanted = {count: np.atleast_2d(answer.T) for count, answer in stages if count in self.sizes}
        return self.inputs.widened([wanted[count] for count in self.sizes])
