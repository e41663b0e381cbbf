"""Cross-validation: how well will each model predict new data?"""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal

from pydantic import Field

from resample_gui.core.methods.base import RunContext
from resample_gui.core.methods.cross_validation_result import CrossValidationResult
from resample_gui.core.methods.predicting import PredictionMethod
from resample_gui.core.methods.prediction import Prediction, Selection
from resample_gui.core.methods.study import Study
from resample_gui.core.metrics.sums import Scorer
from resample_gui.core.prediction.comparison import Comparison
from resample_gui.core.prediction.evaluation import Evaluation
from resample_gui.core.prediction.plans import units_of
from resample_gui.core.prediction.splits import SplitsOrFile
from resample_gui.core.prediction.splits.base import Splits
from resample_gui.core.prediction.splits.usual import KFold, LeaveOneOut, ValidationSet
from resample_gui.core.problems import InputError, Problem, note
from resample_gui.core.result import Result
from resample_gui.core.running.forecast import Forecast
from resample_gui.core.spec.markers import Placed, Rare, ShownWhen, Situation


def _has_candidates(values: Mapping[str, Any], situation: Situation) -> bool:
    """Whether there are several models, or a sweep, to choose among."""
    models = values.get("models") or []
    settings = (
        value for model in models for name, value in model.items() if name not in ("steps", "terms", "predictors")
    )
    return len(models) > 1 or any(isinstance(value, list) and len(value) > 1 for value in settings)


class CrossValidation(PredictionMethod):
    """Estimate each model's error on new data, from rows that it was not trained on."""

    label = "Cross-validation"
    kind: Literal["cross_validation"] = "cross_validation"
    splits: Annotated[SplitsOrFile | None, Placed("first")] = Field(  # type: ignore[assignment]
        None, title="Splits", description=Prediction.model_fields["splits"].description
    )
    select: Annotated[Selection, ShownWhen(_has_candidates, only=True), Rare()] = Field(
        "one_se", title="Choose", description="Which of several candidates the finding and the plots are about."
    )
    overlay: Annotated[bool, ShownWhen(lambda values, situation: not situation.in_time), Rare()] = Field(
        False,
        title="Overlay the three methods",
        description="Also run the validation set, leave-one-out and k-fold, on one plot.",
    )
    importance: Annotated[bool, Rare()] = Field(
        False,
        title="Measure importance",
        description="Also shuffle each predictor in the held-out rows, to see how much the model rests on it.",
    )

    def stream(self, context: RunContext) -> Iterator[Forecast | Result]:
        study, notes = self.begin(context)
        comparison, plan = self.comparison(study), study.plan()
        comparison.check(plan)
        finished = self._finished(context.earlier, study, comparison.scorer)
        comparison = next(iter(finished.values())).comparison if finished else comparison
        evaluations = {study.splits: Evaluation(comparison, plan)}
        notes = (*notes, *plan.problems, *self._add_overlays(study, comparison, evaluations))
        shown, judging = list(evaluations), _judging_splits(study, evaluations[study.splits])
        if judging is not None:
            try:
                comparison.check(plan := study.plan(judging))
                evaluations[judging] = Evaluation(comparison, plan)
            except InputError as error:
                notes = (*notes, note(f"Models are compared by {judging.describe()}, which cannot run here. {error}"))
        yield Forecast([each.workload for splits, each in evaluations.items() if splits not in finished])
        total, scores = sum(len(each.plan) for each in evaluations.values()), {}
        for splits, fresh in evaluations.items():
            for evaluation in [finished[splits]] if splits in finished else fresh.stream(context.run):
                scores[splits] = study.scores(evaluation, splits)
                yield CrossValidationResult(
                    method=self,
                    table=context.table,
                    study=study,
                    evaluated=dict(scores),
                    shown=shown,
                    judging=judging or study.splits,
                    seed=context.seed,
                    rows_used=study.design.rows,
                    done=sum(each.evaluation.done for each in scores.values()),
                    total=total,
                    notes=notes,
                )

    def _finished(self, earlier: Result | None, study: Study, scorer: Scorer) -> dict[Splits, Evaluation]:
        """The evaluations of an earlier result that hold for this one too, scored anew if need be."""
        if not isinstance(earlier, CrossValidationResult) or not self.differs_only_in(
            earlier.method, "metric", "positive", "threshold", "overlay", "select", "importance"
        ):
            return {}
        if earlier.study.design.classes != study.design.classes:
            return {}
        evaluations = {
            splits: scores.evaluation for splits, scores in earlier.evaluated.items() if scores.evaluation.complete
        }
        if earlier.scores.evaluation.comparison.scorer.serves(scorer):
            return evaluations
        comparison = earlier.scores.evaluation.comparison.scored_by(scorer)
        return {splits: again for splits, each in evaluations.items() if (again := each.scored_by(comparison))}

    def _add_overlays(
        self, study: Study, comparison: Comparison, evaluations: dict[Splits, Evaluation]
    ) -> list[Problem]:
        repeats = getattr(study.splits, "repeats", 10)
        others = [
            ValidationSet(repeats=repeats),
            LeaveOneOut(),
            KFold(folds=min(10, study.design.rows), repeats=repeats),
        ]
        left_out = []
        for splits in others if self.overlay and study.second is None else ():
            if splits.kind != study.splits.kind:
                try:
                    comparison.check(plan := study.plan(splits))
                    evaluations[splits] = Evaluation(comparison, plan)
                except InputError as error:
                    left_out.append(note(f"{splits.label} is left out of the overlay. {error}"))
        return left_out


def _judging_splits(study: Study, evaluation: Evaluation) -> Splits | None:
    """The k-fold that compares models in place of leave-one-out, which would tell alike ones apart too often.

    Its fits are so nearly the same that their errors vary too little, and each shifts the classes against its row.
    """
    one_out = isinstance(study.splits, LeaveOneOut) or (evaluation.plan.single_rows and len(evaluation.plan) > 1)
    if not one_out or len({each.curve for each in evaluation.comparison.candidates}) < 2:
        return None
    units = len(units_of(study.design))
    return KFold(folds=max(2, min(10, units // 2 if study.design.classes else units)))
