"""The question that cross-validation and its relatives share: how well do these models predict this response?"""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from resample_gui.core.arrays import Floats
from resample_gui.core.data.positive import POSITIVE_DEFAULT
from resample_gui.core.data.rows import Rows, Use
from resample_gui.core.data.table import Kind, Table
from resample_gui.core.data.units import groups_own
from resample_gui.core.design.design import Design, build_design
from resample_gui.core.guardrails.design import about_design
from resample_gui.core.linalg.scaling import less_fit, standardised
from resample_gui.core.metrics import METRICS, MetricName
from resample_gui.core.metrics.base import Metric
from resample_gui.core.models import AnyModel
from resample_gui.core.prediction.comparison import Comparison
from resample_gui.core.prediction.evaluation import Evaluation
from resample_gui.core.prediction.plans import Plan
from resample_gui.core.prediction.scores import Scores, SelectionRule
from resample_gui.core.prediction.splits import AnySplits, BootstrapSplits, KFold, Rolling, Splits
from resample_gui.core.problems import Fix, InputError, Problem, note
from resample_gui.core.running.draws import Draws
from resample_gui.core.spec.declaration import (
    Declaration,
    PositiveClass,
    Predictors,
    Response,
    Several,
)
from resample_gui.core.spec.markers import Labels, Placed

_MOST_FITTED = 20
Selection = Annotated[SelectionRule, Labels(best="The best score", one_se="The simplest within one SE")]


@dataclass(frozen=True, eq=False)
class Study:
    """A prediction question with its rows."""

    rows: Rows
    design: Design
    metric: Metric
    positive: int
    splits: Splits
    draws: Draws

    def plan(self, splits: Splits | None = None, design: Design | None = None) -> Plan:
        splits = splits or self.splits
        columns = [self.rows.table.column(name) for name in splits.columns]
        return checked_plan(splits, design or self.design, self.draws.of("splits"), columns, self.metric, "splits")

    def scores(self, evaluation: Evaluation, splits: Splits | None = None) -> Scores:
        splits = splits or self.splits
        estimator = splits.estimator if isinstance(splits, BootstrapSplits) else None
        return Scores(evaluation, self.metric, self.positive, estimator)

    @property
    def positive_name(self) -> str | None:
        return self.design.response.levels[self.positive] if self.design.classes else None


def checked_plan(splits: Splits, design: Design, draws: Draws, columns: list, metric: Metric, field: str) -> Plan:
    if design.times is not None and not splits.respects_time:
        raise InputError(
            f'The rows are in time order by "{design.times.name}", but {splits.describe()} would train on the future '
            "to predict the past. Use rolling splits.",
            field,
            Fix("Use rolling splits", {"method": {field: {"kind": "rolling"}}}),
        )
    plan = splits.plan(design, draws, columns)
    if metric.of_pairs and not _has_pairs(plan):
        folds = min(10, max(2, design.rows // 4), max(2, len(design.groups.levels) // 2) if design.groups else 10)
        raise InputError(
            "AUC compares pairs of rows within a fold, but no fold here has rows of two classes, and pooling across "
            "folds is biased. Use stratified k-fold.",
            "metric",
            Fix("Use k-fold", {"method": {field: {"kind": "k_fold", "folds": folds}}}),
        )
    return plan


def _has_pairs(plan: Plan) -> bool:
    if plan.tested <= 1:
        return False
    if plan.counted or plan.folds == 1 or (plan.design.groups is None and not plan.names):
        return True
    batch = plan.batch(range(plan.folds))
    return groups_own(plan.design.y[batch.rows], batch.owners) is None


def with_pairs_in_every_fold(splits: Splits, design: Design, metric: Metric, positive: int) -> Splits:
    """A fold without both classes adds nothing to AUC, so k-fold gets no more folds than can each have both."""
    if not metric.of_pairs or not isinstance(splits, KFold):
        return splits
    units = np.arange(design.rows) if design.groups is None else design.groups.values
    fewest = min(np.count_nonzero(np.bincount(units[side])) for side in (design.y == positive, design.y != positive))
    return splits.model_copy(update={"folds": int(fewest)}) if 2 <= fewest < splits.folds else splits


class Prediction(Declaration):
    response: Response = Field(title="Response", description="The column to predict.")
    predictors: Predictors = Field(title="Predictors", description="The columns to predict it from.")
    models: Annotated[Several[AnyModel], Placed("first")] = Field(
        title="Model", description="The models to score, all on the same splits."
    )
    splits: Annotated[AnySplits | None, Placed("first")] = Field(
        None,
        title="Splits",
        description="How rows are held out: by default 10-fold, or rolling for rows in time order.",
    )
    metric: MetricName | None = Field(
        None, title="Metric", description="How predictions are scored: by default MSE, or error rate for a category."
    )
    positive: PositiveClass = Field(
        None,
        title="Positive class",
        description=f"The class that counts as a find: {POSITIVE_DEFAULT}.",
    )

    def uses(self) -> list[Use]:
        folds = self.splits.columns if self.splits else []
        if self.response in folds:
            raise InputError(
                f'"{self.response}" is the response, so its folds would each hold out a value that training never '
                "saw. Choose another fold column.",
                "column",
            )
        return [
            *((name, "predictors") for name in self.predictors),
            (self.response, "response"),
            *((name, "column") for name in folds),
        ]

    def study(self, rows: Rows, draws: Draws) -> Study:
        design = build_design(rows, self.response, self.predictors, self._kind(rows) == "category")
        metric = METRICS[self.metric or design.outcome.usual_metric]
        splits = self.splits or (KFold() if rows.times is None else Rolling())
        positive = design.positive_class(self.positive)
        return Study(rows, design, metric, positive, with_pairs_in_every_fold(splits, design, metric, positive), draws)

    def comparison(self, study: Study, design: Design | None = None) -> Comparison:
        return Comparison(self.models, design or study.design, study.positive, study.draws.of("models"), study.metric)

    def shares_of_error(self, table: Table) -> Floats:
        """(1, rows): what a straight line leaves of the response, or of its commonest class."""
        response, predictors = table.column(self.response), [table.column(name) for name in self.predictors]
        y = response.values if response.kind == "number" else response.values == np.bincount(response.values).argmax()
        columns = [np.ones(table.rows)]
        for each in predictors[: min(_MOST_FITTED, table.rows // 5)]:
            if each.kind != "category":
                columns.append(np.nan_to_num(standardised(each.values)[0]))
            elif len(each.levels) <= _MOST_FITTED:
                columns += [1.0 * (each.values == level) for level in range(1, len(each.levels))]
        return less_fit(np.nan_to_num(standardised(1.0 * y)[0]), np.column_stack(columns))[None]

    def design_notes(self, study: Study) -> list[Problem]:
        notes = list(about_design(study.design, study.splits, self.predictors))
        if isinstance(study.splits, KFold) and study.splits.folds != getattr(self.splits or KFold(), "folds", 0):
            unit = "rows" if study.design.groups is None else "groups"
            notes.append(
                note(
                    f"AUC needs both classes in every fold, but the rarer has only {study.splits.folds} {unit}, so "
                    f"there are {study.splits.folds} folds."
                )
            )
        if study.design.classes and study.rows.table.column(self.response).kind == "number":
            notes.append(note(f'The numbers in "{self.response}" are read as {study.design.classes} classes.'))
        if study.design.classes and study.metric.of_positive:
            notes.append(note(f'The positive class is "{study.positive_name}".'))
        return notes

    def _kind(self, rows: Rows) -> Kind:
        """Whether the response is predicted as a number or a category. Models and metric must all suit that."""
        column = rows.table.column(self.response)
        demands = [
            (each.label or each.name, each.predicts[0], "models") for each in self.models if len(each.predicts) == 1
        ]
        if self.metric:
            demands.append((METRICS[self.metric].title, METRICS[self.metric].suits, "metric"))
        kind = demands[0][1] if demands and column.kind == "number" else column.kind
        for label, suits, field in demands:
            if suits != kind and column.kind == "category":
                raise InputError(
                    f'{label} needs a numeric response, but "{self.response}" holds text, such as '
                    f'"{column.spell(column.values[0])}". Choose a numeric response, or a model and metric for '
                    "classes, such as logistic regression and the error rate.",
                    field,
                )
            if suits != kind and column.kind == "number":
                raise InputError(
                    f"{demands[0][0]} is for a {kind} and {label} is for a {suits}. Change one of them.", field
                )
        return kind
