"""Choosing predictors from pure noise, before the folds are made or inside each. The first way exists only here."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from resample_gui.core.arrays import Floats, Ints
from resample_gui.core.design.design import Design
from resample_gui.core.methods.cross_validation import CrossValidation
from resample_gui.core.metrics import METRICS
from resample_gui.core.models.base import Model
from resample_gui.core.models.regression.logistic import Logistic
from resample_gui.core.prediction.comparison import Comparison
from resample_gui.core.prediction.evaluation import Evaluation
from resample_gui.core.prediction.scores import Scores
from resample_gui.core.prediction.splits.usual import KFold
from resample_gui.core.running.draws import seeded
from resample_gui.core.running.runner import in_turn
from resample_gui.core.simulation.truths import classes
from resample_gui.core.steps.screen import strongest_first

DATASETS = 30
# The classes are equally common and owe nothing to the predictors, so every classifier has this error rate.
TRUE_ERROR = 0.5
_SPLITS = KFold(folds=5)


@dataclass(frozen=True, eq=False)
class Screening:
    rows: int
    predictors: int
    keep: int
    seed: int

    @cached_property
    def _names(self) -> tuple[str, ...]:
        return tuple(f"noise{number + 1}" for number in range(self.predictors))

    @cached_property
    def method(self) -> CrossValidation:
        """The right way, as an ordinary analysis."""
        model = Logistic(keep_best=(self.keep,))
        return CrossValidation(response="class", predictors=self._names, models=(model,), splits=_SPLITS)

    def design(self, number: int) -> Design:
        noise = seeded(self.seed).of("noise").normals(range(number, number + 1), self.predictors * self.rows)
        return Design(classes(np.arange(self.rows) % 2), self._names, noise.reshape(self.predictors, self.rows))

    def stream(self) -> Iterator["Screened"]:
        errors, agreements = [], []
        for number in range(DATASETS):
            design = self.design(number)
            # Every row has a say in this choice, including those that will be held out.
            leaked = self._best(design)
            right = self._evaluate(self.method.models[0], design)
            both = (self._evaluate(Logistic(), design.keep(leaked)), right)
            errors.append([Scores(each, METRICS["error_rate"], 1).estimates[0] for each in both])
            batch = right.plan.batch(range(len(right.plan)))
            for split in range(len(batch)):
                train, test = design.take(batch.training(split)), design.take(batch.rows[batch.span(split)])
                agreements.append([_agreement(train, test, kept) for kept in (leaked, self._best(train))])
            yield Screened(np.array(errors).T, np.concatenate(agreements, axis=1))

    def _best(self, design: Design) -> Ints:
        return strongest_first(design)[: self.keep]

    def _evaluate(self, model: Model, design: Design) -> Evaluation:
        draws = seeded(self.seed)
        comparison = Comparison([model], design, 1, draws.of("models"))
        plan = _SPLITS.plan(design, draws.of("splits"), [])
        comparison.check(plan)
        return Evaluation(comparison, plan).finish(in_turn)


def _agreement(train: Design, test: Design, kept: Ints) -> Floats:
    """Each kept predictor's correlation with the class in the held-out rows, positive where training agrees."""
    trained, tested = (np.corrcoef(each.y, each.matrix[kept])[0, 1:] for each in (train, test))
    return np.sign(trained) * tested


@dataclass(frozen=True, eq=False)
class Screened:
    """The first row of each is the wrong way and the second the right.

    `errors` has a column for each data set, and `agreements` one for each predictor kept in each fold.
    """

    errors: Floats
    agreements: Floats
