"""What a cross-validation gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from resample_gui.core.arrays import Floats
from resample_gui.core.data.table import Table
from resample_gui.core.guardrails import fits as guardrails
from resample_gui.core.guardrails.chance import about_baseline, about_chance, about_naive
from resample_gui.core.methods.predicting import PredictionResult, entry_of
from resample_gui.core.metrics.sums import ROWS
from resample_gui.core.models.regression.equation import Estimates
from resample_gui.core.prediction.differences import ScoreDifference, from_the_best
from resample_gui.core.prediction.error_intervals import error_interval
from resample_gui.core.prediction.naive import naive_scores
from resample_gui.core.prediction.scores import Scores
from resample_gui.core.prediction.selection import allowing_for_choice
from resample_gui.core.prediction.splits.base import Splits
from resample_gui.core.prediction.splits.rolling import Rolling
from resample_gui.core.prediction.using.importance import importances
from resample_gui.core.prediction.using.performance import performance
from resample_gui.core.problems import Problem
from resample_gui.core.result import Entry, computed, known
from resample_gui.core.running.runner import computing

if TYPE_CHECKING:
    from resample_gui.core.methods.cross_validation import CrossValidation


@dataclass(frozen=True, eq=False, kw_only=True)
class CrossValidationResult(PredictionResult):
    """The splits that are `shown` are those asked for, then the overlay's. `judging` are those that compare models."""

    method: "CrossValidation"
    table: Table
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

    def performance(self, position: int) -> list[Entry]:
        with computing():
            return performance(self.scores, position)

    def importances(self, position: int) -> list[Entry]:
        with computing():
            return importances(self.scores, position)

    def coefficients(self, position: int) -> Estimates:
        """Of one candidate's fit to all rows. Empty for a model that has none."""
        comparison = self.scores.evaluation.comparison
        if not (model := comparison.candidates[position].sweep).has_equation:
            return {}
        with computing():
            return comparison.fitted_model(position).coefficients(
                self.study.positive, model.predictors or self.method.predictors
            )

    @computed
    def naive(self) -> list[Entry]:
        """The scores of repeating earlier values, for rows in time order."""
        splits = self.study.splits
        return naive_scores(self.scores, splits.season, self.study.response_lag) if isinstance(splits, Rolling) else []

    def _entries(self) -> Sequence[Entry]:
        return [entry_of(self.scores, position, name) for position, name in enumerate(self.names)]

    def _problems(self) -> Sequence[Problem]:
        scores = self.scores
        problems = [*guardrails.about_fits(scores.evaluation.remarks), *guardrails.about_scores(scores)]
        if scores.evaluation.complete and (best := scores.best) is not None:
            if any(model.kind != "baseline" for model in self.method.models):
                what = "The best model" if len(self.names) > 1 else "The model"
                estimate = allowing_for_choice(scores, best, "best")
                problems += [
                    *about_chance(scores, best, estimate, what),
                    *about_naive(scores, best, estimate, self.naive, what),
                ]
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
        if self.naive:
            details["baselines"] = [{"name": each.name, "estimate": each.estimate} for each in self.naive]
        if self.study.second:
            details["rows_tested"] = self.study.second[1].rows
        return details | (self._of_model(self.selected) if self.selected is not None and self.complete else {})

    def _of_model(self, position: int) -> dict[str, Any]:
        def figures(entry: Entry) -> dict[str, Any]:
            return {"estimate": entry.estimate, "low": entry.low, "high": entry.high}

        coefficients = [{"name": name, "estimate": known(value)} for name, value in self.coefficients(position).items()]
        details: dict[str, Any] = {
            "model": {"name": self.names[position], "coefficients": coefficients},
            "performance": {each.name: figures(each) for each in self.performance(position)},
        }
        if self.method.importance:
            details["importance"] = [{"name": each.name} | figures(each) for each in self.importances(position)]
        return details
