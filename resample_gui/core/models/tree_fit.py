"""One fitted tree, and its questions in the user's own terms."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from resample_gui.core.arrays import Floats
from resample_gui.core.models.scikit import EstimatorFit, TreeInputs

# Seconds for each cell that one level of a tree sorts.
TREE_CELL = 5e-8


@dataclass(frozen=True, eq=False)
class Branch:
    """Rows with `column` below `cut`, or else without `level`, go to the first of its `children`. A leaf has none."""

    rows: int
    prediction: Floats
    leaves: int
    children: tuple["Branch", ...] = ()
    column: str = ""
    cut: float | None = None
    level: str = ""


class TreeFit(EstimatorFit):
    def branches(self, depth: int, node: int = 0) -> Branch:
        """Down to this depth. A branch that goes further has no children, but still counts its `leaves`."""
        tree, inputs = self.estimator.tree_, self.inputs
        prediction = inputs.widened([tree.value[node].reshape(-1, 1)])[0, :, 0]
        branch = Branch(int(tree.n_node_samples[node]), prediction, self._leaves[node])
        if branch.leaves == 1 or not depth:
            return branch
        children = tuple(self.branches(depth - 1, side[node]) for side in (tree.children_left, tree.children_right))
        column, cut, level = inputs.question(int(tree.feature[node]), float(tree.threshold[node]))
        return replace(branch, children=children, column=column, cut=cut, level=level)

    @cached_property
    def _leaves(self) -> list[int]:
        """Under each node. Children are numbered after their parent."""
        left, right = self.estimator.tree_.children_left.tolist(), self.estimator.tree_.children_right.tolist()
        leaves = [1] * len(left)
        for node in reversed(range(len(left))):
            if left[node] >= 0:
                leaves[node] = leaves[left[node]] + leaves[right[node]]
        return leaves


def grown_tree(inputs: TreeInputs, **settings: Any) -> TreeFit:
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    kind = DecisionTreeClassifier if inputs.classes else DecisionTreeRegressor
    return TreeFit(
        inputs,
        inputs.fitted(kind(random_state=inputs.seed, **settings), tree_seconds(inputs, settings.get("max_depth"))),
    )


def tree_seconds(inputs: TreeInputs, depth: int | None) -> float:
    return TREE_CELL * inputs.cells * min(depth or 20, 20)
