"""A model fitted with its steps: to a split's training rows, or to all rows for use on another table."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from resample_gui.core.arrays import Floats, Ints
from resample_gui.core.data.table import Table
from resample_gui.core.design.coding import Coding, with_spare_level
from resample_gui.core.design.design import Design
from resample_gui.core.design.outcomes import outcome_of
from resample_gui.core.models.base import Model
from resample_gui.core.models.curve import CurveFit
from resample_gui.core.models.fits import AfterStep, Constant, Fit
from resample_gui.core.models.regression.equation import Estimates, LinearFit, LogOdds
from resample_gui.core.models.remarks import UNSEEN_CLASS, UNSEEN_LEVEL, FitContext
from resample_gui.core.running.runner import computing
from resample_gui.core.steps.base import LearntStep
from resample_gui.core.steps.impute import Medians, filled_in

Part = TypeVar("Part", bound=Fit)


def check_model(model: Model, design: Design, training_rows: int) -> None:
    """The steps are learnt here only to find how many columns they leave."""
    design = filled_in(model.own(design))
    for shape in design.shapes:
        shape.check(design)
    for step in model.steps:
        step.check(design)
        design = step.learn(design).apply(design)
    model.check(design, training_rows)


def fit_model(model: Model, train: Design, context: FitContext) -> Fit:
    """The fit takes designs like `train`, which has only the model's own predictors."""
    if train.classes and (train.y == train.y[0]).all():
        return Constant(train.chance, model.count)
    learnt: list[LearntStep] = []
    if train.impute:
        learnt.append(Medians.of(train))
        train = learnt[-1].apply(train)
    for step in model.steps:
        learnt.append(step.learn(train))
        train = learnt[-1].apply(train)
    fit = model.fit(train, context)
    for each in reversed(learnt):
        fit = AfterStep(each, fit)
    return fit


def refit(model: Model, train: Design, test: Design, context: FitContext) -> Floats:
    """The predictions that every shortcut must equal."""
    for known, asked in zip(train.factors, test.factors):
        unseen = _unseen(known.values, asked.values, len(known.levels))
        context.remark(UNSEEN_LEVEL, (f'"{known.levels[level]}" of "{known.name}"' for level in unseen))
    if train.classes:
        unseen = _unseen(train.y, test.y, train.classes)
        context.remark(UNSEEN_CLASS, (train.response.levels[level] for level in unseen))
    return fit_model(model, train, context).predict(test)


def _unseen(known: Ints, asked: Ints, levels: int) -> list[int]:
    trained, tested = np.bincount(known, minlength=levels), np.bincount(asked, minlength=levels)
    return np.flatnonzero((trained == 0) & (tested > 0)).tolist()


class FittedModel:
    """A model fitted to all the rows of a design. Its `coding` turns another table into one like that."""

    def __init__(self, model: Model, design: Design, context: FitContext) -> None:
        self.model, train = model, model.own(design)
        self.coding = Coding(train)
        self.fit = fit_model(model, with_spare_level(train), context)

    def part(self, kind: type[Part]) -> Part | None:
        """The fit of this kind within it, if there is one."""
        return next((layer for layer in self.fit.layers() if isinstance(layer, kind)), None)

    @property
    def medians(self) -> dict[str, float] | None:
        """What stands in for a missing number, if anything does."""
        first = self.part(AfterStep)
        return first.step.values if first and isinstance(first.step, Medians) else None

    def equations(self, positive: int) -> dict[str, Floats]:
        """Coefficients of the model matrix, by their class. Two classes have only the positive one's."""
        if (fit := self.part(LinearFit)) is None:
            return {}
        if not isinstance(fit.link, LogOdds):
            return {"": fit.own[0]}
        if fit.link.classes == 2:
            return {"": fit.own[0] if positive else -fit.own[0]}
        return {self.coding.response.levels[level]: own for level, own in zip(fit.link.seen[1:], fit.own)}

    def coefficients(self, positive: int = 1, predictors: Sequence[str] = ()) -> Estimates:
        """In the user's units, the intercept first, and then in the order of `predictors`."""
        estimates: Estimates = {}
        if curve := self.part(CurveFit):
            return curve.parameters
        if (fit := self.part(LinearFit)) is None:
            return estimates
        for level, beta in self.equations(positive).items():
            names, values = fit.columns.model_matrix.in_own_units(beta, predictors)
            estimates |= {
                f"{level}: {name}" if level else name: value for name, value in zip(names, (values + 0.0).tolist())
            }
        return estimates

    def predict_design(self, design: Design) -> Floats:
        """(classes or 1, rows), for rows whose levels are numbered as those of the training rows were."""
        return self.fit.predict(design.only(self.coding.predictors))[0]

    def predict(self, table: Table) -> Floats:
        """(classes or 1, rows), with NaN for a row that lacks a predictor."""
        usable = self.coding.usable(table)
        predictions = np.full((outcome_of(self.coding.response).width, table.rows), np.nan)
        if usable.any():
            with computing():
                predictions[:, usable] = self.predict_design(self.coding.design(table.take(usable)))
        return predictions
