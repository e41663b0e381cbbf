"""Cross-validation: how well will each model predict new data?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from pydantic import Field

from resample_gui.core import guardrails
from resample_gui.core.evaluation import Contest, Evaluation
from resample_gui.core.methods.base import DataMethod, Forecast, Setting
from resample_gui.core.methods.prediction import Prediction, Study
from resample_gui.core.problems import InputError, Problem, note
from resample_gui.core.result import Entry, Result, computed, known
from resample_gui.core.scores import Difference, Scores
from resample_gui.core.splits import KFold, LeaveOneOut, Splits, ValidationSet


class PredictionMethod(Prediction, DataMethod):
    def begin(self, setting: Setting) -> tuple[Study, tuple[Problem, ...]]:
        rows = self.rows(setting.table, self.uses())
        study = self.study(rows, setting.draws)
        return study, (
            *self.notes(setting.table, rows, [self.response, *study.splits.columns]),
            *self.design_notes(study),
        )


class CrossValidation(PredictionMethod):
    """Estimate each model's error on new data, from rows that it was not trained on."""

    label = "Cross-validation"
    kind: Literal["cross_validation"] = "cross_validation"
    overlay: bool = Field(
        False,
        title="Overlay the three methods",
        description="Also run the validation set, leave-one-out and k-fold, on one plot.",
    )

    def stream(self, setting: Setting) -> Iterator[Forecast | Result]:
        study, notes = self.begin(setting)
        contest, plan = self.contest(study), study.plan()
        contest.check(plan)
        finished = self._finished(setting.earlier, study)
        contest = next(iter(finished.values())).contest if finished else contest
        evaluations = {study.splits: Evaluation(contest, plan)}
        notes = (*notes, *plan.problems, *self._add_overlays(study, contest, evaluations))
        yield Forecast(sum(each.seconds for splits, each in evaluations.items() if splits not in finished))
        total, scores = sum(len(each.plan) for each in evaluations.values()), {}
        for splits, fresh in evaluations.items():
            for evaluation in [finished[splits]] if splits in finished else fresh.stream(setting.run):
                scores[splits] = study.scores(evaluation, splits)
                done = sum(each.evaluation.done for each in scores.values())
                yield CrossValidationResult(
                    method=self,
                    study=study,
                    by_splits=dict(scores),
                    seed=setting.seed,
                    rows_used=study.design.rows,
                    done=done,
                    total=total,
                    notes=notes,
                )

    def _finished(self, earlier: Result | None, study: Study) -> dict[Splits, Evaluation]:
        """The evaluations of an earlier result that hold for this one too."""
        if not isinstance(earlier, CrossValidationResult) or not self.differs_only_in(
            earlier.method, "metric", "positive", "overlay"
        ):
            return {}
        before = earlier.study
        # Only AUC's tallies depend on the positive class, and with two classes not even those.
        if before.design.classes != study.design.classes or (
            study.design.classes > 2 and before.positive != study.positive
        ):
            return {}
        evaluations = {splits: scores.evaluation for splits, scores in earlier.by_splits.items()}
        return {splits: each for splits, each in evaluations.items() if each.done == len(each.plan)}

    def _add_overlays(self, study: Study, contest: Contest, evaluations: dict[Splits, Evaluation]) -> list[Problem]:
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
                    contest.check(plan := study.plan(splits))
                    evaluations[splits] = Evaluation(contest, plan)
                except InputError as error:
                    left_out.append(note(f"{splits.label} is left out of the overlay. {error}"))
        return left_out


@dataclass(frozen=True, eq=False, kw_only=True)
class PredictionResult(Result):
    study: Study

    def _details(self) -> dict[str, Any]:
        return {"metric": self.study.metric.name, "positive": self.study.positive_name}


def entry_of(scores: Scores, position: int, name: str, **more: float) -> Entry:
    return Entry(name, scores.estimates[position], scores.se[position], failed=scores.failed[position], more=dict(more))


@dataclass(frozen=True, eq=False, kw_only=True)
class CrossValidationResult(PredictionResult):
    """`by_splits` holds the scores of the splits that were asked for, then those of the overlay."""

    method: CrossValidation
    by_splits: dict[Splits, Scores]

    @property
    def scores(self) -> Scores:
        return self.by_splits[self.study.splits]

    @property
    def resamples(self) -> int:
        return self.scores.evaluation.done

    @property
    def names(self) -> list[str]:
        return [candidate.name for candidate in self.scores.evaluation.contest.candidates]

    @computed
    def differences(self) -> list[Difference]:
        """The best of each other family of models, less the best of all."""
        scores, candidates = self.scores, self.scores.evaluation.contest.candidates
        leaders: dict[str, int] = {}
        for position in np.argsort(scores.metric.sign * scores.estimates, kind="stable").tolist():
            leaders.setdefault(candidates[position].family, position)
        if (best := scores.best) is None:
            return []
        rivals = [position for family, position in leaders.items() if family != candidates[best].family]
        return [difference for rival in rivals if (difference := scores.difference(rival, best))]

    def _entries(self) -> Sequence[Entry]:
        return [entry_of(self.scores, position, name) for position, name in enumerate(self.names)]

    def _problems(self) -> Sequence[Problem]:
        scores = self.scores
        problems = [*guardrails.about_fits(scores.evaluation.remarks), *guardrails.about_scores(scores)]
        if scores.evaluation.done == len(scores.evaluation.plan) and scores.best is not None:
            if any(model.kind != "baseline" for model in self.method.models):
                problems += guardrails.about_winner(
                    scores, scores.best, "The best model" if len(self.names) > 1 else "The model"
                )
            problems += guardrails.about_edge(scores, self.method.models)
        return problems

    def _details(self) -> dict[str, Any]:
        scores, names = self.scores, self.names
        details = super()._details() | {"chance": known(scores.chance)}
        details |= {
            key: None if at is None else names[at] for key, at in (("best", scores.best), ("one_se", scores.one_se))
        }
        details["differences"] = [
            Entry(
                f"{names[each.first]} − {names[each.second]}", each.estimate, None, each.low, each.high, each.p_value
            ).to_dict()
            for each in self.differences
        ]
        if self.method.overlay:
            details["overlay"] = {
                splits.kind: list(map(known, each.estimates)) for splits, each in self.by_splits.items()
            }
        return details
