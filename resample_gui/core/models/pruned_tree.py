"""A tree grown in full and then cut back, the book's algorithm 8.1, from scikit-learn."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from resample_gui.core.design.design import Design
from resample_gui.core.models.base import Model
from resample_gui.core.models.fits import Fit, SideBySide
from resample_gui.core.models.remarks import FitContext
from resample_gui.core.models.scikit import TreeInputs
from resample_gui.core.models.tree_fit import grown_tree
from resample_gui.core.spec.declaration import Sweep
from resample_gui.core.spec.markers import Rare


class PrunedTree(Model):
    """A large tree, cut back until each leaf earns its keep."""

    label = "Pruned tree"
    sweeps = stiffening = ("penalty",)
    kind: Literal["pruned_tree"] = "pruned_tree"
    penalty: Sweep[Annotated[float, Field(ge=0)]] = Field(
        (0.01,),
        title="Penalty",
        description="By how much a leaf must lower the training MSE, or the Gini index, to stay.",
    )
    leaf_rows: Annotated[int, Rare()] = Field(
        5, ge=1, title="Rows in a leaf", description="The fewest rows that a leaf may have."
    )

    @classmethod
    def preset(cls, design: Design) -> dict[str, Any]:
        impurity = 1 - np.square(design.chance).sum() if design.classes else np.clip(design.y.var(), 1e-300, 1e300)
        return {"penalty": [float(f"{impurity * share:.1g}") for share in np.geomspace(0.0008, 0.2, 9)]}

    def fit(self, train: Design, context: FitContext) -> Fit:
        inputs = TreeInputs(train, context)
        unit = 1.0 if train.classes else inputs.unit
        penalties = [min(penalty * unit * unit, 1e300) for penalty in self.penalty]
        return SideBySide([grown_tree(inputs, ccp_alpha=each, min_samples_leaf=self.leaf_rows) for each in penalties])
