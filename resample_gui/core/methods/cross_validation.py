"""Cross-validation: how well will each model predict new data?"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import Field

from resample_gui.core.arrays import Floats
from resample_gui.core.guardrails import fits as guardrails
from resample_gui.core.guardrails.chance import about_baseline, about_chance
from resample_gui.core.methods.base import DataMethod, RunContext
from resample_gui.core.methods.prediction import Prediction, Selection, Study
from resample_gui.core.metrics.base import own_loss
from resample_gui.core.metrics.sums import ROWS
from resample_gui.core.prediction.comparison import Comparison
from resample_gui.core.prediction.differences import ScoreDifference, from_the_best
from resample_gui.core.prediction.error_intervals import error_interval
from resample_gui.core.prediction.evaluation import Evaluation
from resample_gui.core.prediction.plans import units_of
from resample_gui.core.prediction.scores import Scores
from resample_gui.core.prediction.selection import allowing_for_choice
from resample_gui.core.prediction.splits import KFold, LeaveOneOut, Splits, ValidationSet
from resample_gui.core.problems import InputError, Problem, note
from resample_gui.core.result import Entry, Result, computed, known
from resample_gui.core.running.forecast import Forecast
from resample_gui.core.spec.markers import Rare, ShownWhen, Situation


class PredictionMethod(Prediction, DataMethod):
    def begin(self, context: RunContext) -> tuple[Study, tuple[Problem, ...]]:
        rows = self.rows(context.table, self.uses())
        study = self.study(rows, context.draws)
        notes = self.notes(context.table, rows, self.uses(), self.shares_of_error)
        return study, (*notes, *self.design_notes(study))


def _has_candidates(values: Mapping[str, Any], situation: Situation) -> bool:
    """Whether there are several models, or a sweep, to choose among."""
    models = values.get("models") or []
    settings = (value for model in models for name, value in model.items() if name != "steps")
    return len(models) > 1 or any(isinstance(value, list) and len(value) > 1 for value in settings)


class CrossValidation(PredictionMethod):
    """Estimate each model's error on new data, from rows that it was not trained on."""

    label = "Cross-validation"
    kind: Literal["cross_validation"] = "cross_validation"
    select: Annotated[Selection, ShownWhen(_has_candidates, only=True), Rare()] = Field(
        "one_se", title="Choose", description="Which of several candidates the finding and the plots are about."
    )
    overlay: Annotated[bool, ShownWhen(lambda values, situation: not situation.in_time), Rare()] = Field(
        False,
        title="Overlay the three methods",
        description="Also run the validation set, leave-one-out and k-fold, on one plot.",
    )

    def stream(self, context: RunContext) -> Iterator[Forecast | Result]:
        study, notes = self.begin(context)
        comparison, plan = self.comparison(study), study.plan()
        comparison.check(plan)
        finished = self._finished(context.earlier, study)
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

    def _finished(self, earlier: Result | None, study: Study) -> dict[Splits, Evaluation]:
        """The evaluations of an earlier result that hold for this one too."""
        if not isinstance(earlier, CrossValidationResult) or not self.differs_only_in(
            earlier.method, "metric", "positive", "overlay", "select"
        ):
            return {}
        before = earlier.study
        if own_loss(study.metric) not in (None, earlier.scores.evaluation.comparison.scorer.own_loss):
            return {}
        # Only AUC's sums depend on the positive class, and with two classes not even those.
        if before.design.classes != study.design.classes or (
            study.design.classes > 2 and before.positive != study.positive
        ):
            return {}
        evaluations = {splits: scores.evaluation for splits, scores in earlier.evaluated.items()}
        return {splits: each for splits, each in evaluations.items() if each.complete}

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
        for splits in others if self.overlay else ():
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


@dataclass(frozen=True, eq=False, kw_only=True)
class PredictionResult(Result):
    study: Study

    def _details(self) -> dict[str, Any]:
        return {"metric": self.study.metric.name, "positive": self.study.positive_name}


def entry_of(scores: Scores, position: int, name: str, **more: float) -> Entry:
    estimate, (low, high) = scores.estimates[position], error_interval(scores, position)
    return Entry(name, estimate, scores.se[position], low, high, failed=scores.failed[position], more=dict(more))


@dataclass(frozen=True, eq=False, kw_only=True)
class CrossValidationResult(PredictionResult):
    """The splits that are `shown` are those asked for, then the overlay's. `judging` are those that compare models."""

    method: CrossValidation
    evaluated: dict[Splits, Scores]
    shown: list[Splits]
    judging: Splits

    @property
    def by_splits(self) -> dict[Splits, Scores]:
        return {splits: scores for splits, scores in self.evaluated.items() if splits in self.shown}

    @property
    def scores(self) -> Scores:
        return self.evaluated[self.study.splits]

    @property
    def resamples(self) -> int:
        return self.scores.evaluation.done

    @property
    def names(self) -> list[str]:
        return [candidate.name for candidate in self.scores.evaluation.comparison.candidates]

    @computed
    def selected(self) -> int | None:
        return self.scores.selected(self.method.select)

    @computed
    def chosen(self) -> Entry | None:
        """The selected candidate, with an estimate and an interval that allow for its having been chosen."""
        if (at := self.selected) is None:
            return None
        estimate = allowing_for_choice(self.scores, at, self.method.select)
        return Entry(self.names[at], estimate, None, *error_interval(self.scores, at, estimate))

    @computed
    def differences(self) -> list[ScoreDifference]:
        """The best of each other curve, less the best of all."""
        judge = self.evaluated.get(self.judging)
        return [] if judge is None else from_the_best(self.scores, judge)

    @computed
    def by_fold(self) -> Floats:
        """(candidates, folds): each fold's own score, where the folds come from a column."""
        return self.scores.value(self.scores.tested[:, :, 0])

    def _entries(self) -> Sequence[Entry]:
        return [entry_of(self.scores, position, name) for position, name in enumerate(self.names)]

    def _problems(self) -> Sequence[Problem]:
        scores = self.scores
        problems = [*guardrails.about_fits(scores.evaluation.remarks), *guardrails.about_scores(scores)]
        if scores.evaluation.complete and (best := scores.best) is not None:
            if any(model.kind != "baseline" for model in self.method.models):
                what = "The best model" if len(self.names) > 1 else "The model"
                problems += about_chance(scores, best, allowing_for_choice(scores, best, "best"), what)
            problems += [*about_baseline(scores), *guardrails.about_edge(scores, self.method.models)]
        return problems

    def _details(self) -> dict[str, Any]:
        scores, names = self.scores, self.names
        details = super()._details() | {"chance": known(scores.chance), "select": self.method.select}
        details |= {
            key: None if at is None else names[at] for key, at in (("best", scores.best), ("one_se", scores.one_se))
        }
        if len(names) > 1:
            chosen = self.chosen
            details["chosen"] = chosen and {key: getattr(chosen, key) for key in ("name", "estimate", "low", "high")}
        details["differences"] = [
            Entry(
                f"{names[each.first]} − {names[each.second]}", each.estimate, None, each.low, each.high, each.p_value
            ).to_dict()
            for each in self.differences
        ]
        if folds := scores.evaluation.plan.names:
            details["folds"] = [
                {"name": name, "rows": int(rows), "estimates": list(map(known, own))}
                for name, rows, own in zip(folds, scores.tested[ROWS, 0, 0], self.by_fold.T)
            ]
        if self.method.overlay:
            details["overlay"] = {
                splits.kind: list(map(known, each.estimates)) for splits, each in self.by_splits.items()
            }
        return details
