"""A model fitted with its steps: to a split's training rows, or to all rows for use on another table."""

from dataclasses import replace

import numpy as np

from resample_gui.core.arrays import Floats, Ints
from resample_gui.core.data.rows import complete_in, numbers_of
from resample_gui.core.data.table import Column, Table
from resample_gui.core.design.design import Design, as_predictor
from resample_gui.core.design.outcomes import outcome_of
from resample_gui.core.models.base import Model
from resample_gui.core.models.fits import AfterStep, Constant, Estimates, Fit
from resample_gui.core.models.remarks import UNSEEN_CLASS, UNSEEN_LEVEL, FitContext
from resample_gui.core.running.runner import computing


def check_model(model: Model, design: Design, training_rows: int) -> None:
    """The steps are learnt here only to find how many columns they leave."""
    for step in model.steps:
        step.check(design)
        design = step.learn(design).apply(design)
    model.check(design, training_rows)


def fit_model(model: Model, train: Design, context: FitContext) -> Fit:
    if train.classes and (train.y == train.y[0]).all():
        return Constant(train.chance, model.count)
    learnt = []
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
    """One candidate, with the columns and levels that it was fitted on."""

    def __init__(self, model: Model, train: Design, context: FitContext) -> None:
        # One more level, which no training row has, stands for any that a new table brings.
        factors = tuple(replace(factor, levels=[*factor.levels, ""]) for factor in train.factors)
        self.fit = fit_model(model, replace(train, factors=factors), context)
        self.response, self.numbers = train.response.take(np.arange(0)), train.names
        self.levels = {factor.name: list(factor.levels) for factor in train.factors}

    @property
    def coefficients(self) -> Estimates:
        return next(iter(self.fit.coefficients()), {})

    def predict_design(self, design: Design) -> Floats:
        """(classes or 1, rows), for rows whose levels are numbered as those of the training rows were."""
        return self.fit.predict(design)[0]

    def predict(self, table: Table) -> Floats:
        """(classes or 1, rows), with NaN for a row that lacks a predictor."""
        complete = complete_in(table, [*self.numbers, *self.levels])
        predictions = np.full((outcome_of(self.response).width, table.rows), np.nan)
        if complete.any():
            with computing():
                predictions[:, complete] = self.predict_design(self._design(table.take(complete)))
        return predictions

    def _design(self, table: Table) -> Design:
        numbers = np.empty((len(self.numbers), table.rows))
        for values, name in zip(numbers, self.numbers):
            column = table.column(name)
            values[:] = as_predictor(column) if column.kind == "date" else numbers_of(table, name, "predictors")
        factors = []
        for name, levels in self.levels.items():
            column, known = table.column(name).as_category(), {level: code for code, level in enumerate(levels)}
            codes = np.array([known.get(level, len(levels)) for level in column.levels], np.int32)
            factors.append(Column(name, "category", codes[column.values], [*levels, ""]))
        unknown = replace(self.response, values=np.zeros(table.rows, self.response.values.dtype))
        return Design(unknown, self.numbers, numbers, tuple(factors))
