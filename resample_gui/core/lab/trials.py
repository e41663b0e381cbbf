"""Runs the three methods on each simulated data set, beside the true test error."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from resample_gui.core.algebra import diagonal, whiteners
from resample_gui.core.arrays import Floats, Mask
from resample_gui.core.basis import Encoding, Polynomials
from resample_gui.core.design import Design
from resample_gui.core.draws import Draws
from resample_gui.core.evaluation import Contest, Evaluation
from resample_gui.core.lab.truths import Population
from resample_gui.core.models.base import Fitting, Model
from resample_gui.core.models.learner import refit
from resample_gui.core.models.linear import Linear
from resample_gui.core.plans import Partitions, Plan
from resample_gui.core.splits import KFold, LeaveOneOut, Splits, ValidationSet
from resample_gui.core.stopping import checkpoint

ESTIMATORS: dict[str, tuple[type[Splits], dict[str, int]]] = {
    "validation set": (ValidationSet, {}),
    "5-fold": (KFold, {"folds": 5}),
    "10-fold": (KFold, {"folds": 10}),
    "leave-one-out": (LeaveOneOut, {}),
}
# Past this leverage, dividing by what is left of it loses too many digits.
_MOST_LEVERAGE = 1 - 1e-5


@dataclass(frozen=True, eq=False)
class Trials:
    """Errors are (data sets, 5, candidates): the true test error, then each of `ESTIMATORS`.

    Data set i is split as repeat i of an ordinary analysis with the same seed would split it.
    """

    population: Population
    rows: int
    models: Sequence[Model]
    draws: Draws

    @cached_property
    def first(self) -> Contest:
        return self._contest(self.models, 0)

    def plans(self, design: Design) -> list[Plan]:
        return [kind(**fields).plan(design, self.draws.of("splits"), []) for kind, fields in ESTIMATORS.values()]

    def cost(self) -> tuple[float, float]:
        """Rough seconds and bytes for one data set."""
        design, seconds, size = self.first.design, 0.0, 0.0
        for model in self.models:
            if _stacks(model):
                cells = (self.rows + 20) * (model.width(design) + 2)
                seconds, size = seconds + 3e-7 * cells, size + 400 * cells
            else:
                contest = self._contest([model], 0)
                seconds += 2e-3 + sum(Evaluation(contest, plan).seconds for plan in self.plans(design))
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

    def _contest(self, models: Sequence[Model], number: int) -> Contest:
        design = self.population.sample(range(number, number + 1), self.rows)
        return Contest(models, design, design.positive_class(None), self.draws.of("models"))

    def plain(self, model: Model, number: int) -> Floats:
        """(5, candidates) for one data set, by the same code as any analysis. This is the definition."""
        contest, population = self._contest([model], number), self.population
        errors = [population.test_error(refit(model, contest.design, population.grid, Fitting(contest.draws, set())))]
        for plan in self.plans(contest.design):
            checkpoint()
            first = 0 if plan.one_out else number * plan.folds
            tallies = Evaluation(contest, plan).work(range(first, first + plan.folds)).tallies
            errors.append(population.metric.value(tallies.sum(axis=2), contest.tally.positive))
        return np.array(errors)

    def stacked(self, model: Linear, numbers: range) -> tuple[Floats, Mask]:
        """Least squares for many data sets at once, and which of them can be trusted to equal `plain`."""
        grid, pooled = self.population.grid, self.population.sample(numbers, self.rows)
        # Polynomials that are orthogonal over the population are nearly so in every data set.
        even = Design(grid.response, grid.names, np.linspace(0, 1, grid.rows)[None])
        encoding = Encoding(even, Polynomials(even, max(model.degree)))
        data = encoding.matrix(pooled, pooled.y).reshape(len(numbers), self.rows, -1)
        total, uses = data.mT @ data, (np.arange(encoding.width)[:, None] <= model.degree).astype(float)
        coefficients, factors, trusted = _fits(total, total, uses)
        errors = [self.population.test_error((coefficients.mT @ encoding.matrix(grid).T)[:, :, None])]
        for plan in self.plans(self.first.design):
            if isinstance(plan, Partitions):
                # Each fold's rows, padded to one length with rows of zeros, which add nothing to any sum.
                tested = plan.label(numbers)[:, None] == np.arange(plan.folds)[:, None]
                sizes = tested.sum(axis=2, keepdims=True)
                order = np.argsort(~tested, kind="stable")[..., : sizes.max()]
                held = data[np.arange(len(data))[:, None, None], order] * (np.arange(sizes.max()) < sizes)[..., None]
                fits, _, sound = _fits(total[:, None] - held.mT @ held, total[:, None], uses)
                errors.append(np.square(held[..., -1:] - held[..., :-1] @ fits).sum(axis=(1, 2)) / sizes.sum(axis=1))
            else:
                leverages = np.square(data[..., :-1] @ factors.mT) @ uses
                sound = leverages.max(axis=2) < _MOST_LEVERAGE
                errors.append(
                    np.square((data[..., -1:] - data[..., :-1] @ coefficients) / (1 - leverages)).mean(axis=1)
                )
            trusted &= sound.all(axis=1)
        return np.stack(errors, axis=1), trusted


def _stacks(model: Model) -> bool:
    return isinstance(model, Linear) and model.keep_best is None


def _fits(grams: Floats, totals: Floats, uses: Floats) -> tuple[Floats, Floats, Mask]:
    """Coefficients (..., width, candidates), whiteners and trust, from cross-products that end with the response."""
    products = grams[..., :-1, :-1]
    scale = np.broadcast_to(diagonal(totals)[..., :-1], products.shape[:-1])
    factors, trusted = whiteners(products.reshape(-1, len(uses), len(uses)), scale.reshape(-1, len(uses)))
    factors = factors.reshape(products.shape)
    return factors.mT @ (factors @ grams[..., :-1, -1:] * uses), factors, trusted.reshape(products.shape[:-2])
