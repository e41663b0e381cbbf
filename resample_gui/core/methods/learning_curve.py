"""Learning curves: would more rows help?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from resample_gui.core.guardrails import fits as guardrails
from resample_gui.core.methods.base import RunContext
from resample_gui.core.methods.predicting import PredictionMethod, PredictionResult, entry_of
from resample_gui.core.methods.study import Study
from resample_gui.core.prediction.comparison import Comparison
from resample_gui.core.prediction.evaluation import Evaluation
from resample_gui.core.prediction.plans import Plan, Thinned, units_of
from resample_gui.core.prediction.scores import Scores, mean_of_known
from resample_gui.core.prediction.splits.usual import BootstrapSplits
from resample_gui.core.problems import InputError, Problem, note
from resample_gui.core.result import Entry, Result
from resample_gui.core.running.forecast import Forecast


class LearningCurve(PredictionMethod):
    """Cross-validate on growing shares of the training rows."""

    label = "Learning curve"
    about = (
        "Repeats the cross-validation with more and more of the training rows. If the error is still falling at the "
        "right-hand end, more data would help; if it is flat, try another model or other predictors."
    )
    kind: Literal["learning_curve"] = "learning_curve"
    sizes: int = Field(10, ge=2, le=50, title="Sizes", description="How many training sizes to try, evenly spaced.")

    def stream(self, context: RunContext) -> Iterator[Forecast | Result]:
        study, notes = self.begin(context)
        if isinstance(study.splits, BootstrapSplits):
            raise InputError(
                "A learning curve needs distinct training rows, which bootstrap samples lack. Use k-fold.", "splits"
            )
        comparison, whole = self.comparison(study), study.plan()
        comparison.check(whole)
        evaluations = [Evaluation(comparison, plan) for plan in self._plans(study, comparison, whole)]
        if skipped := self.sizes - len(evaluations):
            notes = (
                *notes,
                note(
                    f"The smallest {skipped} of {self.sizes} sizes have too few rows for the model, and are left out."
                ),
            )
        yield Forecast([each.workload for each in evaluations])
        finished: list[Scores] = []
        for fresh in evaluations:
            for evaluation in fresh.stream(context.run):
                scores = (*finished, study.scores(evaluation))
                yield LearningCurveResult(
                    method=self,
                    study=study,
                    by_size=scores,
                    seed=context.seed,
                    rows_used=study.design.rows,
                    done=len(finished) * len(whole) + evaluation.done,
                    total=len(evaluations) * len(whole),
                    notes=(*notes, *whole.problems),
                )
            finished.append(scores[-1])

    def _plans(self, study: Study, comparison: Comparison, whole: Plan) -> Iterator[Plan]:
        units = units_of(study.design)
        for step in range(1, self.sizes + 1):
            share = step / self.sizes
            plan = Thinned(
                design=study.design,
                folds=whole.folds,
                repeats=whole.repeats,
                tested=whole.tested,
                training=round(share * whole.training),
                whole=whole,
                share=share,
                units=units,
                draws=study.draws.of("sizes"),
            )
            try:
                comparison.check(plan)
            except InputError:
                continue
            if plan.training >= 2 or step == self.sizes:
                yield plan


@dataclass(frozen=True, eq=False, kw_only=True)
class LearningCurveResult(PredictionResult):
    method: LearningCurve
    by_size: tuple[Scores, ...]

    @property
    def sizes(self) -> list[int]:
        """The mean number of training rows at each point."""
        return [round(each.evaluation.training_rows) for each in self.by_size]

    def _entries(self) -> Sequence[Entry]:
        sizes = self.sizes
        return [
            entry_of(
                scores,
                position,
                f"{candidate.name}, {size:,} rows",
                rows=size,
                training=mean_of_known(scores.own_training)[position],
            )
            for position, candidate in enumerate(self.by_size[0].evaluation.comparison.candidates)
            for scores, size in zip(self.by_size, sizes)
        ]

    def _problems(self) -> Sequence[Problem]:
        remarks = set().union(*(scores.evaluation.remarks for scores in self.by_size))
        return [
            *guardrails.about_fits(remarks),
            *(problem for each in self.by_size for problem in guardrails.about_scores(each)),
        ]
