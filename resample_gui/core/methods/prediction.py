"""The question that cross-validation and its relatives share: how well do these models predict this response?"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from resample_gui.core.arrays import Floats
from resample_gui.core.data.positive import POSITIVE_DEFAULT
from resample_gui.core.data.rows import Rows, Use
from resample_gui.core.data.table import Kind, Table
from resample_gui.core.design.design import Design, build_design
from resample_gui.core.guardrails.design import about_design
from resample_gui.core.linalg.scaling import less_fit, standardised
from resample_gui.core.methods.study import Study, with_pairs_in_every_fold
from resample_gui.core.metrics import METRICS, MetricName
from resample_gui.core.metrics.base import own_loss
from resample_gui.core.metrics.sums import Scorer
from resample_gui.core.models import AnyModel
from resample_gui.core.models.base import Model
from resample_gui.core.prediction.comparison import Comparison
from resample_gui.core.prediction.scores import SelectionRule
from resample_gui.core.prediction.splits import AnySplits
from resample_gui.core.prediction.splits.rolling import Rolling
from resample_gui.core.prediction.splits.second_file import OnSecond
from resample_gui.core.prediction.splits.usual import KFold
from resample_gui.core.problems import Fix, InputError, Problem, exclusion, listed, note
from resample_gui.core.running.draws import Draws
from resample_gui.core.spec.declaration import (
    Declaration,
    PositiveClass,
    Predictors,
    Response,
    Several,
)
from resample_gui.core.spec.markers import Labels, Placed, Rare, ShownWhen, of_classes
from resample_gui.core.steps.impute import filled_in

_MOST_FITTED = 20
Selection = Annotated[SelectionRule, Labels(best="The best score", one_se="The simplest within one SE")]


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
    threshold: Annotated[float | None, ShownWhen(of_classes, only=True), Rare()] = Field(
        None,
        gt=0,
        lt=1,
        title="Threshold",
        description="A row is called positive when its probability is at least this. By default it gets its likeliest "
        "class, which for two classes means 0.5.",
    )
    incomplete_rows: Annotated[
        Literal["drop", "impute"], Labels(drop="Leave them out", impute="Fill in their gaps"), Rare()
    ] = Field(
        "drop",
        title="Incomplete rows",
        description="A missing number can get the training rows' median, and a missing category a level of its own.",
    )

    @property
    def all_predictors(self) -> tuple[str, ...]:
        """Those that any model uses."""
        lists = [
            model.predictors or self.predictors for model in self.models if model.kind != "baseline" or model.predictors
        ]
        return tuple(dict.fromkeys(name for own in lists or [self.predictors] for name in own))

    @property
    def may_lack(self) -> tuple[str, ...]:
        return self.all_predictors if self.incomplete_rows == "impute" else ()

    def uses(self) -> list[Use]:
        folds = self.splits.columns if self.splits else []
        if self.response in folds:
            raise InputError(
                f'"{self.response}" is the response, so its folds would each hold out a value that training never '
                "saw. Choose another fold column.",
                "column",
            )
        return [
            *((name, "predictors") for name in self.all_predictors),
            (self.response, "response"),
            *((name, "column") for name in folds),
        ]

    def study(self, rows: Rows, draws: Draws) -> Study:
        with self._fixing_predictors():
            classify = self._kind(rows) == "category"
            design = build_design(rows, self.response, self.all_predictors, classify, bool(self.may_lack))
        if self.threshold is not None and not design.classes:
            raise InputError(
                f'A threshold is for classes, but "{self.response}" is predicted as a number. Remove it.', "threshold"
            )
        usual = {model.usual_metric for model in self.models if model.kind != "baseline"}
        metric = METRICS[self.metric or (usual.pop() if len(usual) == 1 else None) or design.outcome.usual_metric]
        metric.check(design.response)
        splits = self.splits or (KFold() if rows.times is None else Rolling())
        positive = design.positive_class(self.positive)
        paired = with_pairs_in_every_fold(splits, design, metric, positive)
        return Study(rows, design, metric, positive, paired, draws, self.threshold)

    @contextmanager
    def _fixing_predictors(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            error.fix = self._for_every_model(error.fix)
            raise

    def _for_every_model(self, fix: Fix | None) -> Fix | None:
        """A fix that removes predictors must take them out of each model's own list, and out of its terms."""
        if fix is None or "predictors" not in (changes := fix.changes.get("method", {})):
            return fix
        removed = set(self.all_predictors) - set(changes["predictors"])
        changes = {"predictors": [name for name in self.predictors if name not in removed]}
        if any(model.predictors or model.shapes for model in self.models):
            changes["models"] = [model.without(removed) for model in self.models]
        return Fix(fix.label, {"method": changes})

    def scorer(self, study: Study, design: Design) -> Scorer:
        """It also adds up a model's usual metric, where that has a loss of its own and the study's has none."""
        metrics = [study.metric, *(METRICS[model.usual_metric] for model in self.models if model.usual_metric)]
        return Scorer(design, study.positive, next(filter(None, map(own_loss, metrics)), None), study.threshold)

    def comparison(self, study: Study, design: Design | None = None) -> Comparison:
        design, draws = design or study.design, study.draws.of("models")
        models = [self._with_predictors(model) for model in self.models]
        if study.second is None:
            return Comparison(models, design, study.positive, draws, self.scorer(study, design), self.predictors)
        comparison = OnSecond(
            models, design, study.positive, draws, self.scorer(study, study.second[1]), self.predictors
        )
        comparison.second = study.second[1]
        return comparison

    def _with_predictors(self, model: Model) -> Model:
        """Once the design has further columns, a model must name the shared ones to keep to them."""
        if model.predictors or model.kind == "baseline" or set(self.all_predictors) == set(self.predictors):
            return model
        return model.model_copy(update={"predictors": self.predictors})

    def shares_of_error(self, table: Table) -> Floats:
        """(1, rows): what a straight line leaves of the response, or of its commonest class."""
        response, predictors = table.column(self.response), [table.column(name) for name in self.all_predictors]
        y = response.values if response.kind == "number" else response.values == np.bincount(response.values).argmax()
        columns = [np.ones(table.rows)]
        for each in predictors[: min(_MOST_FITTED, table.rows // 5)]:
            if each.kind != "category":
                values = np.where(each.present, each.values, np.nanmean(each.values) if each.present.any() else 0)
                columns.append(np.nan_to_num(standardised(values)[0]))
            elif len(each.levels) <= _MOST_FITTED:
                columns += [1.0 * (each.values == level) for level in range(1, len(each.levels))]
        return less_fit(np.nan_to_num(standardised(1.0 * y)[0]), np.column_stack(columns))[None]

    def design_notes(self, study: Study) -> list[Problem]:
        found = about_design(filled_in(study.design), study.splits, self.all_predictors)
        notes = [replace(each, fix=self._for_every_model(each.fix)) for each in found]
        if gaps := [column for name in self.may_lack if (column := study.rows.table.column(name)).missing]:
            where = listed(f'{column.missing:,} in "{column.name}"' for column in gaps)
            notes.append(
                exclusion(
                    f"Missing values ({where}) were filled in: a number with the median of the training rows, and a "
                    "category with a level of its own."
                )
            )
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
        if study.design.classes and (study.metric.of_positive or self.threshold is not None):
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
