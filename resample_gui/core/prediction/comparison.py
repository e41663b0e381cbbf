"""The models that are compared on one design."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from resample_gui.core.arrays import Floats, Ints
from resample_gui.core.data.batch import Batch
from resample_gui.core.design.design import Design
from resample_gui.core.metrics.sums import Scorer
from resample_gui.core.models.base import Candidate, Model
from resample_gui.core.models.fitted import FittedModel, check_model
from resample_gui.core.models.remarks import FitContext
from resample_gui.core.prediction.plans import Plan
from resample_gui.core.prediction.split_predictor import SplitPredictor
from resample_gui.core.prediction.workload import split_cost, stored_width
from resample_gui.core.running.draws import Draws
from resample_gui.core.running.forecast import Cost
from resample_gui.core.running.memory import require_memory
from resample_gui.core.running.runner import CORES, once

T = TypeVar("T")


def told_apart(models: Sequence[Model], shared: Sequence[str] = ()) -> Iterator[Candidate]:
    """Every candidate, with its curve numbered, and a number added to a name that is already taken."""
    seen: Counter[str] = Counter()
    curves: dict[tuple[int, str], int] = {}
    for position, model in enumerate(models):
        for candidate in model.candidates(shared):
            seen[candidate.name] += 1
            copy, curve = seen[candidate.name], curves.setdefault((position, candidate.family), len(curves))
            name = candidate.name if copy == 1 else f"{candidate.name} ({copy})"
            yield replace(candidate, name=name, curve=curve, copy=copy)


class Comparison:
    """Models that share a design. `shared` are the predictors of those that name none of their own."""

    def __init__(
        self,
        models: Sequence[Model],
        design: Design,
        positive: int,
        draws: Draws,
        scorer: Scorer | None = None,
        shared: Sequence[str] = (),
    ) -> None:
        self.models, self.design, self.draws = models, design, draws
        self.scorer = scorer or Scorer(design, positive)
        self.candidates = list(told_apart(models, shared))
        self._kept: dict[Hashable, Any] = {}

    def scored_by(self, scorer: Scorer) -> "Comparison":
        """With all that has been fitted so far."""
        other = copy(self)
        other.scorer, other._kept = scorer, self._kept
        vars(other).pop("apparent", None)
        return other

    def kept(self, key: Hashable, make: Callable[[], T]) -> T:
        """Something that rests on the fits alone, so that it is made once however they are scored."""
        if key not in self._kept:
            self._kept[key] = make()
        return self._kept[key]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_kept": {}}

    def check(self, plan: Plan) -> None:
        for model in self.models:
            check_model(model, self.design, plan.training)
        rows, widths = self.design.rows, [stored_width(model, model.own(self.design)) for model in self.models]
        matrices = sum(3 * rows * width + 6 * min(rows, width) ** 2 for width in widths)
        # Each core may hold a copy of the training rows.
        matrices += min(CORES, len(plan)) * rows * len(self.design.predictors)
        classes = self.design.outcome.width
        parts = 1 if plan.one_out else len(plan)
        kept = len(self.candidates) * (2 * rows * classes + 3 * parts * (12 + 3 * classes))
        require_memory(8 * (matrices + kept), "Use fewer predictors, swept values, repeats or rows.")

    @once
    def predictors(self) -> list[SplitPredictor]:
        return [SplitPredictor(model, self.design) for model in self.models]

    def cost(self, plan: Plan) -> Cost:
        """For one split."""
        costs = [split_cost(model, plan) for model in self.models]
        counts = 3 * self.design.rows if plan.counted else 0
        return Cost(sum(cost.seconds for cost in costs), max(cost.bytes for cost in costs) + counts)

    def predict(self, batch: Batch, context: FitContext) -> tuple[Floats, Ints | None]:
        """Predictions, and the candidate chosen in each split where there is a choice."""
        parts = [predictor.predict(batch, context) for predictor in self.predictors]
        return parts[0] if len(parts) == 1 else np.concatenate(parts), None

    def fitted_model(self, position: int) -> FittedModel:
        """One candidate, fitted to all rows."""
        model = self.candidates[position].model
        return self.kept(("fit", position), lambda: FittedModel(model, self.design, FitContext(self.draws, set())))

    @cached_property
    def fitted(self) -> Floats:
        """The predictions of a fit to all rows, on those rows."""
        return self.predict(Batch.everything(self.design.rows), FitContext(self.draws, set()))[0]

    @cached_property
    def apparent(self) -> Floats:
        """(sums, candidates): the sums behind the training error."""
        return self.scorer(self.fitted, self.design.y, np.array([0, self.design.rows]))[..., 0]
