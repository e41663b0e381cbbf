"""Runs the three methods on each simulated data set, beside the true test error."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from resample_gui.core.arrays import Floats, Mask
from resample_gui.core.design.design import Design
from resample_gui.core.design.model_matrix import ModelMatrix
from resample_gui.core.design.polynomials import Polynomials
from resample_gui.core.linalg.factors import diagonal
from resample_gui.core.linalg.least_squares import can_leave_out, held_out_residuals, leverages_of, nested_fits
from resample_gui.core.models.base import Model
from resample_gui.core.models.fitted import refit
from resample_gui.core.models.regression.linear import Linear
from resample_gui.core.models.remarks import FitContext
from resample_gui.core.prediction.comparison import Comparison
from resample_gui.core.prediction.evaluation import Evaluation
from resample_gui.core.prediction.plans import Partitions, Plan
from resample_gui.core.prediction.splits.base import Splits
from resample_gui.core.prediction.splits.usual import KFold, LeaveOneOut, ValidationSet
from resample_gui.core.prediction.workload import SECONDS_TO_BEGIN, stacked_cost
from resample_gui.core.running.draws import Draws
from resample_gui.core.running.stopping import checkpoint
from resample_gui.core.simulation.truths import Population

ESTIMATORS: dict[str, tuple[type[Splits], dict[str, int]]] = {
    "validation set": (ValidationSet, {}),
    "5-fold": (KFold, {"folds": 5}),
    "10-fold": (KFold, {"folds": 10}),
    "leave-one-out": (LeaveOneOut, {}),
}


@dataclass(frozen=True, eq=False)
class Trials:
    """Errors are (data sets, 6, candidates): the true test error, each of `ESTIMATORS`, then the training error.

    Data set i is split as repeat i of an ordinary analysis with the same seed would split it.
    """

    population: Population
    rows: int
    models: Sequence[Model]
    draws: Draws

    @cached_property
    def first(self) -> Comparison:
        return self._comparison(self.models, 0)

    def plans(self, design: Design) -> list[Plan]:
        return [kind(**fields).plan(design, self.draws.of("splits"), []) for kind, fields in ESTIMATORS.values()]

    def cost(self) -> tuple[float, float]:
        """Rough seconds and bytes for one data set."""
        design, seconds, size = self.first.design, 0.0, 0.0
        for model in self.models:
            if _stacks(model):
                stacked = stacked_cost(self.rows, model.width(design))
                seconds, size = seconds + stacked.seconds, size + stacked.bytes
            else:
                comparison = self._comparison([model], 0)
                seconds += SECONDS_TO_BEGIN + sum(Evaluation(comparison, plan).seconds for plan in self.plans(design))
        return seconds, size

    def errors(self, numbers: range) -> Floats:
        return np.concatenate([self._of_model(model, numbers) for model in self.models], axis=2)

    def _of_model(self, model: Model, numbers: range) -> Floats:
        if not _stacks(model):
            return np.array([self.plain(model, number) for number in numbers])
        assert isinstance(model, Linear)
        errors, trusted = self.stacked(model, numbers)
        for position in np.flatnonzero(~trusted).tolist():
            errors[position] = self.plain(model, numbers[position])
        return errors

    def _comparison(self, models: Sequence[Model], number: int) -> Comparison:
        design = self.population.sample(range(number, number + 1), self.rows)
        return Comparison(models, design, design.positive_class(None), self.draws.of("models"))

    def plain(self, model: Model, number: int) -> Floats:
        """(6, candidates) for one data set, by the same code as any analysis. This is the definition."""
        comparison, population = self._comparison([model], number), self.population
        errors = [
            population.test_error(refit(model, comparison.design, population.grid, FitContext(comparison.draws, set())))
        ]
        for plan in self.plans(comparison.design):
            checkpoint()
            first = 0 if plan.one_out else number * plan.folds
            sums = Evaluation(comparison, plan).work(range(first, first + plan.folds)).sums
            errors.append(population.metric.value(sums.sum(axis=2), comparison.scorer.positive))
        errors.append(population.metric.value(comparison.apparent, comparison.scorer.positive))
        return np.array(errors)

    def stacked(self, model: Linear, numbers: range) -> tuple[Floats, Mask]:
        """Least squares for many data sets at once, and which of them can be trusted to equal `plain`."""
        grid, pooled = self.population.grid, self.population.sample(numbers, self.rows)
        # Polynomials that are orthogonal over the population are nearly so in every data set.
        even = Design(grid.response, grid.names, np.linspace(0, 1, grid.rows)[None])
        model_matrix = ModelMatrix(even, Polynomials(even, max(model.degree)))
        data = model_matrix.matrix(pooled, pooled.y).reshape(len(numbers), self.rows, -1)
        total, uses = data.mT @ data, (model_matrix.orders <= np.array(model.degree)[:, None]).astype(float)
        coefficients, trusted, factors = nested_fits(total, diagonal(total), uses)
        errors = [self.population.test_error((coefficients @ model_matrix.matrix(grid).T)[:, :, None])]
        residuals = data[:, None, :, -1] - coefficients @ data[..., :-1].mT
        for plan in self.plans(self.first.design):
            if isinstance(plan, Partitions):
                # Each fold's rows, padded to one length with rows of zeros, which add nothing to any sum.
                tested = plan.label(numbers)[:, None] == np.arange(plan.folds)[:, None]
                sizes = tested.sum(axis=2, keepdims=True)
                order = np.argsort(~tested, kind="stable")[..., : sizes.max()]
                held = data[np.arange(len(data))[:, None, None], order] * (np.arange(sizes.max()) < sizes)[..., None]
                fits, sound, _ = nested_fits(total[:, None] - held.mT @ held, diagonal(total)[:, None], uses)
                errors.append(np.square(held[..., -1:] - held[..., :-1] @ fits.mT).sum(axis=(1, 2)) / sizes.sum(axis=1))
            else:
                leverage = leverages_of(data[..., :-1].mT, factors, uses)
                sound = can_leave_out(leverage.max(axis=1))
                errors.append(np.square(held_out_residuals(residuals, leverage)).mean(axis=2))
            trusted &= sound.all(axis=1)
        errors.append(np.square(residuals).mean(axis=2))
        return np.stack(errors, axis=1), trusted


def _stacks(model: Model) -> bool:
    return isinstance(model, Linear) and model.keep_best is None and not model.steps
