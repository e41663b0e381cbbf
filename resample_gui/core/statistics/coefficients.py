"""The coefficients of a linear or logistic regression, in the user's units."""

from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from resample_gui.core.arrays import Floats
from resample_gui.core.data.positive import POSITIVE_DEFAULT
from resample_gui.core.data.rows import Rows, Use, numbers_of
from resample_gui.core.data.table import Table
from resample_gui.core.design.basis import Basis
from resample_gui.core.design.design import Design, build_design
from resample_gui.core.estimators.regression import LinearCoefficients, LogisticCoefficients
from resample_gui.core.models.fitted import check_model
from resample_gui.core.models.regression.linear import Linear
from resample_gui.core.models.regression.logistic import Logistic
from resample_gui.core.problems import InputError, Problem, counted, note, quoted, warning
from resample_gui.core.running.memory import require_memory
from resample_gui.core.spec.declaration import PositiveClass, Predictors, Response
from resample_gui.core.spec.markers import OneSetting
from resample_gui.core.statistics.base import Statistic

Regression = LinearCoefficients | LogisticCoefficients


class Coefficients(Statistic):
    """The intercept and slopes of a regression."""

    label = "Regression coefficients"
    relates_columns = True
    kind: Literal["coefficients"] = "coefficients"
    response: Response = Field(title="Response", description="The column to predict.")
    predictors: Predictors = Field(title="Predictors", description="The columns to predict it from.")
    model: Annotated[
        Annotated[Linear | Logistic, Field(discriminator="kind")] | None,
        OneSetting(without=("keep_best", "steps", "predictors")),
    ] = Field(None, title="Model", description="By default a straight line, or logistic regression for a category.")
    positive: PositiveClass = Field(
        None,
        title="Positive class",
        description=f"The class whose odds are modelled: {POSITIVE_DEFAULT}.",
    )

    def uses(self) -> list[Use]:
        return [*((name, "predictors") for name in self.predictors), (self.response, "response")]

    def estimator(self, table: Table) -> Regression:
        model = self.model or (Logistic() if table.column(self.response).kind == "category" else Linear())
        if len(model.degree) > 1:
            raise InputError("Coefficients belong to one model, not a sweep. Give a single degree.", "degree")
        if model.keep_best:
            raise InputError("Screening would change the predictors between resamples. Empty “Keep best”.", "keep_best")
        if model.steps:
            raise InputError("A step would change the predictors between resamples. Remove it.", "steps")
        if model.predictors:
            raise InputError("There is only one model here. Give its predictors beside the response.", "predictors")
        if isinstance(model, Linear):
            numbers_of(table, self.response, "response")
        design = self._positive_last(
            build_design(Rows(table), self.response, self.predictors, isinstance(model, Logistic))
        )
        check_model(model, design, design.rows)
        design = model.own(design)
        if model.width(design) > design.rows:
            raise InputError(
                f"{model.width(design):,} coefficients cannot be found from {counted(design.rows, 'row')}. "
                "Use fewer predictors.",
                "predictors",
            )
        require_memory(40 * design.rows * model.width(design), "Use fewer predictors or rows.")
        basis = model.basis(design)
        names, unscaling = basis.unscaling(self.predictors)
        estimator = regression(basis, design, unscaling)
        classes = design.response.levels[1:] if design.classes > 2 else [""]
        estimator.names = [f"{level}: {name}" if level else name for level in classes for name in names]
        estimator.problems = self._notes(basis, design)
        return estimator

    def _positive_last(self, design: Design) -> Design:
        if not design.classes or (positive := design.positive_class(self.positive)) == design.classes - 1:
            return design
        order = [*(level for level in range(design.classes) if level != positive), positive]
        levels = [design.response.levels[level] for level in order]
        return replace(
            design,
            response=replace(design.response, values=np.argsort(order).astype(np.int32)[design.y], levels=levels),
        )

    def _notes(self, basis: Basis, design: Design) -> list[Problem]:
        notes = []
        if dropped := sorted(basis.undetermined()):
            notes.append(
                warning(
                    f"{quoted(dropped)} is constant, has too few values, or follows from the other predictors. The "
                    "terms that this leaves undetermined are left out of the fit. Remove the predictor, or lower the "
                    "degree."
                )
            )
        if levels := design.response.levels:
            modelled = f'the positive class, "{levels[1]}",' if len(levels) == 2 else "each class"
            notes.append(note(f'Coefficients are log-odds of {modelled} against "{levels[0]}".'))
        if curved := [shape.predictors[0] for shape in design.shapes if shape.learns]:
            notes.append(
                note(f"The knots of {quoted(curved)} are those of all rows, and stay there in every resample.")
            )
        if design.factors:
            references = [f"{factor.name} = {factor.levels[0]}" for factor in design.factors]
            notes.append(note(f"Levels are compared with {quoted(references)}."))
        return notes


def regression(basis: Basis, design: Design, unscaling: Floats) -> Regression:
    return (LogisticCoefficients if design.classes else LinearCoefficients)(basis, design, unscaling)
