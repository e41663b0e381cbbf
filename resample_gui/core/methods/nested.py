"""Nested cross-validation: how well does the whole procedure of choosing a model predict?"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from resample_gui.core.arrays import Floats, Ints
from resample_gui.core.data.batch import Batch
from resample_gui.core.data.rows import Use
from resample_gui.core.data.table import Column
from resample_gui.core.guardrails import fits as guardrails
from resample_gui.core.guardrails.chance import about_chance
from resample_gui.core.methods.base import RunContext
from resample_gui.core.methods.predicting import PredictionMethod, PredictionResult, entry_of
from resample_gui.core.methods.prediction import Selection
from resample_gui.core.methods.study import Study, checked_plan, with_pairs_in_every_fold
from resample_gui.core.models.remarks import FitContext
from resample_gui.core.prediction.comparison import Comparison
from resample_gui.core.prediction.evaluation import Evaluation
from resample_gui.core.prediction.plans import Plan
from resample_gui.core.prediction.scores import Scores
from resample_gui.core.prediction.splits import AnySplits
from resample_gui.core.prediction.splits.base import Splits
from resample_gui.core.prediction.splits.rolling import Rolling
from resample_gui.core.prediction.splits.usual import KFold
from resample_gui.core.prediction.workload import SECONDS_TO_BEGIN
from resample_gui.core.problems import InputError, Problem, note
from resample_gui.core.result import Entry, Result, computed
from resample_gui.core.running.forecast import Cost, Forecast
from resample_gui.core.running.runner import in_turn
from resample_gui.core.spec.markers import Inner, Placed, Rare


class NestedCrossValidation(PredictionMethod):
    """Choose a model inside each training set, and score that choice on the rows held out from it."""

    label = "Nested cross-validation"
    about = (
        "The best of many cross-validated scores flatters the winner, because it won partly by luck. This method "
        "makes the choice again inside each training set and tests it on rows that played no part. Use it to report "
        "the error of a model that you tuned."
    )
    kind: Literal["nested_cross_validation"] = "nested_cross_validation"
    inner_splits: Annotated[AnySplits | None, Placed("first"), Inner("inner"), Rare()] = Field(
        None,
        title="Inner splits",
        description="How each training set is split to choose a model: by default 10-fold, or rolling.",
    )
    select: Selection = Field("best", title="Choose", description="Which candidate is chosen in each training set.")

    def uses(self) -> list[Use]:
        return super().uses() + [(name, "column") for name in (self.inner_splits.columns if self.inner_splits else [])]

    def stream(self, context: RunContext) -> Iterator[Forecast | Result]:
        study, notes = self.begin(context)
        comparison, plan = _Choosing(self, study), study.plan()
        comparison.check(plan)
        fresh = Evaluation(comparison, plan)
        yield Forecast([fresh.workload])
        for evaluation in fresh.stream(context.run):
            yield NestedResult(
                method=self,
                study=study,
                inner=comparison.inner,
                scores=study.scores(evaluation),
                seed=context.seed,
                rows_used=study.design.rows,
                done=evaluation.done,
                total=len(plan),
                notes=(*notes, *plan.problems),
            )


@contextmanager
def _blaming_inner_splits() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        message = f"In the inner splits, which have only a training set's rows: {error}"
        raise InputError(message, "inner_splits", error.fix) from None


class _Choosing(Comparison):
    """Every candidate, then one more: whichever of them the inner splits choose."""

    def __init__(self, method: NestedCrossValidation, study: Study) -> None:
        vars(self).update(vars(method.comparison(study)))
        self.method, self.study = method, study
        self.inner = method.inner_splits or (KFold() if study.design.times is None else Rolling(folds=5))
        self.inner_seconds = 0.0

    def check(self, plan: Plan) -> None:
        super().check(plan)
        with _blaming_inner_splits():
            first = self._inner(plan.batch(range(1)).training(0))
            first.comparison.check(first.plan)
        self.inner_seconds = first.seconds + SECONDS_TO_BEGIN / 4

    def cost(self, plan: Plan) -> Cost:
        seconds, size = super().cost(plan)
        return Cost(seconds + self.inner_seconds, size)

    def _inner(self, rows: Ints) -> Evaluation:
        design, study = self.design.take(rows), self.study
        if design.groups is None and (np.diff(rows) == 0).any():
            # Copies of a row in a bootstrap sample must not train on one another.
            design = replace(design, groups=Column("row", "number", rows.astype(float)).as_category())
        columns = [study.rows.table.column(name).take(rows) for name in self.inner.columns]
        inner = with_pairs_in_every_fold(self.inner, design, study.metric, study.positive)
        plan = checked_plan(inner, design, study.draws.of("inner splits"), columns, study.metric, "inner_splits")
        return Evaluation(self.method.comparison(study, design), plan)

    def predict(self, batch: Batch, context: FitContext) -> tuple[Floats, Ints]:
        predictions = super().predict(batch, context)[0]
        chosen = np.array([self._choose(batch.training(split)) for split in range(len(batch))])
        return np.concatenate(
            [predictions, np.take_along_axis(predictions, chosen[batch.owners][None, None], 0)]
        ), chosen

    def _choose(self, rows: Ints) -> int:
        with _blaming_inner_splits():
            scores = self.study.scores(self._inner(rows).finish(in_turn), self.inner)
        choice = scores.one_se if self.method.select == "one_se" else scores.best
        if choice is None:
            lacking = "value" if scores.best is None else "standard error"
            raise InputError(
                f"The {scores.metric.label} has no {lacking} on the inner splits, so no model can be chosen by it. "
                "Use fewer inner folds or another metric.",
                "inner_splits",
            )
        return choice


@dataclass(frozen=True, eq=False, kw_only=True)
class NestedResult(PredictionResult):
    """The last of `scores` is the procedure's. The others are each candidate's plain score on the outer splits."""

    method: NestedCrossValidation
    inner: Splits
    scores: Scores

    @property
    def wins(self) -> Ints:
        """How often each candidate was chosen."""
        evaluation = self.scores.evaluation
        chosen = np.concatenate([piece.chosen for piece in evaluation.pieces if piece.chosen is not None])
        return np.bincount(chosen, minlength=len(evaluation.comparison.candidates))

    @computed
    def selected(self) -> int | None:
        """The candidate that plain cross-validation would report."""
        return self.scores.selected(self.method.select)

    def _entries(self) -> Sequence[Entry]:
        scores = self.scores
        plain = np.nan if self.selected is None else scores.estimates[self.selected]
        optimism = scores.metric.sign * (scores.estimates[-1] - plain)
        return [
            entry_of(scores, len(self.wins), "the whole selection procedure", plain_estimate=plain, optimism=optimism)
        ]

    def _problems(self) -> Sequence[Problem]:
        scores = self.scores
        problems = [*guardrails.about_fits(scores.evaluation.remarks), *guardrails.about_scores(scores)]
        if len(self.wins) == 1:
            problems.append(note("There is only one candidate, so nothing is chosen. Sweep a setting or add a model."))
        if self.complete:
            problems += about_chance(scores, len(self.wins), float(scores.estimates[-1]), "The chosen model")
            problems += guardrails.about_edge(scores, self.method.models)
        return problems

    def _details(self) -> dict[str, Any]:
        candidates = self.scores.evaluation.comparison.candidates
        return super()._details() | {"wins": {each.name: int(count) for each, count in zip(candidates, self.wins)}}
