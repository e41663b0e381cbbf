"""The values that the form starts with, and how it mends them when the data or the roles change."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from resample_gui.core.data.rows import usable_rows
from resample_gui.core.data.table import Column, Table
from resample_gui.core.data.tokens import spelt
from resample_gui.core.design.design import MOST_CLASSES, Design, build_design
from resample_gui.core.design.outcomes import Classes, Number
from resample_gui.core.models.base import Model
from resample_gui.core.problems import InputError
from resample_gui.core.running.runner import computing
from resample_gui.core.spec.declaration import Declaration, as_list
from resample_gui.core.spec.fields import FieldSpec, fields_of
from resample_gui.core.spec.markers import (
    Inner,
    IsFormula,
    Labels,
    NamesColumn,
    NamesLevel,
    NotCarried,
    OneSetting,
    Preference,
    Role,
    ScoresResponse,
    ShownWhen,
    Situation,
    StartsAt,
    StartsWith,
    of_classes,
)
from resample_gui.core.spec.suitability import suitable, usual
from resample_gui.core.steps.impute import filled_in
from resample_gui.gui.state.draft import Values, parts

MOST_LEVELS_LISTED = 500
# Once one class has this share of the rows, the others are rare.
_DOMINANT = 0.8


@dataclass(frozen=True)
class Presets:
    """Starting values that suit a table and the roles of its columns."""

    table: Table
    roles: Values
    method: Values = field(default_factory=dict)

    @cached_property
    def situation(self) -> Situation:
        """A model or metric for classes in `method` shows that a numeric response, such as 0/1, is meant as classes."""
        response = self.table.by_name.get(self.roles.get("response") or "")
        classes = response is not None and response.kind == "category"
        if response is not None and response.distinct <= MOST_CLASSES:
            classes |= any(_is_for_classes(*part) for part in parts(self.method))
        return Situation(
            "category" if classes else "number",
            bool(self.roles.get("group_by")),
            bool(self.roles.get("order_by")),
            len(self.roles.get("predictors", [])),
        )

    @cached_property
    def design(self) -> Design | None:
        response, predictors = self.roles.get("response") or "", self.roles.get("predictors", [])
        try:
            impute = self.method.get("incomplete_rows") == "impute"
            uses = [*((name, "predictors") for name in predictors), (response, "response")]
            rows = usable_rows(self.table, uses, None, None, may_lack=predictors if impute else ())
            return build_design(rows, response, predictors, self.situation.response == "category", impute)
        except InputError:
            return None

    def within(self, model: Values) -> "Presets":
        """For the terms of a model that may have predictors of its own."""
        own = model.get("predictors")
        return (
            replace(self, roles=self.roles | {"predictors": own})
            if own and own != self.roles.get("predictors")
            else self
        )

    def columns_for(self, names: NamesColumn) -> list[Column]:
        """Those that a field may name."""
        wanted = self.roles.get("predictors") or [] if names.prefers == "predictors" else self.table.by_name
        return [each for name in wanted if (each := self.table.by_name.get(name)) and each.kind in names.kinds]

    def sweep(self, declaration: type[Declaration]) -> Values:
        with computing():
            return declaration.preset(filled_in(self.design)) if issubclass(declaration, Model) and self.design else {}

    def start(self, spec: FieldSpec, kind: str, carried: Mapping[str, Any] | None = None) -> Values:
        """A new declaration of this kind, which keeps what it can of `carried`."""
        declaration = spec.kinds[kind]
        values = {} if spec.marker(OneSetting) else self.sweep(declaration)
        carried = carried or {}
        for name, own in fields_of(declaration).items():
            if own.marker(Role):
                values[name] = self.roles.get(name)
            elif name in carried and not own.marker(NotCarried):
                values[name] = carried[name]
            elif (start := own.marker(StartsAt)) and self.table.rows < start.below_rows and not spec.marker(Inner):
                values[name] = start.value
        return self.mended(declaration, values | {"kind": kind})

    def handed_on(self, spec: FieldSpec, old: Values | None, kind: str) -> Values:
        """What one kind hands on to the next: its terms, and its columns where the next wants the same sort."""
        if not old:
            return {}
        before, handed = fields_of(spec.kinds[old["kind"]]), {}
        for name, own in fields_of(spec.kinds[kind]).items():
            if name not in before or old.get(name) is None:
                continue
            wants, wanted = own.marker(NamesColumn), before[name].marker(NamesColumn)
            if own.may_be_empty and own.kinds:
                handed[name] = old[name]
            elif wants and wanted and wants.prefers == wanted.prefers and own.count == before[name].count:
                if wants.prefers != "numbers" or own.optional or all(map(self._is_number, as_list(old[name]))):
                    handed[name] = old[name]
            elif (levels := own.marker(NamesLevel)) and (own.count or own.marker(Labels)) and levels.of in handed:
                handed[name] = old[name]
        return handed

    def _is_number(self, name: Any) -> bool:
        return isinstance(name, str) and name in self.table.by_name and self.table.column(name).kind == "number"

    def shows(self, spec: FieldSpec, values: Values) -> bool:
        """Whether the form has a row for this field."""
        if (shown := spec.marker(ShownWhen)) is None:
            return True
        is_set = values.get(spec.name) not in (None, False, [])
        return shown.condition(values, self.situation) or (is_set and not shown.only)

    def mended(self, declaration: type[Declaration], values: Values, before: "Presets | None" = None) -> Values:
        """Without what no longer suits, and with a start for what is missing. A sweep that `before` preset follows."""
        if before is not None and (preset := before.sweep(declaration)) and preset.items() <= values.items():
            values = values | self.sweep(declaration)
        mended: Values = {"kind": values["kind"]}
        for name, spec in fields_of(declaration).items():
            value = values.get(name)
            if spec.marker(Role):
                mended[name] = value
            elif spec.kinds:
                if inner := self.within(mended)._declarations(spec, value, before):
                    mended[name] = inner
            elif (value := self._plain(spec, value, mended)) is not None:
                mended[name] = value
        return mended

    def starting_metric(self, splits: Values | None) -> str:
        """Where a class is rare, always guessing the commonest has a low error rate, and good models look no better."""
        if self.situation.response == "number":
            return Number.usual_metric
        column = self.table.column(self.roles["response"]).as_category()
        sizes = np.bincount(column.values[column.present], minlength=1)
        if sizes.max() < _DOMINANT * sizes.sum():
            return Classes.usual_metric
        has_pairs = len(sizes) == 2 and sizes.min() > 1 and (splits or {}).get("kind") != "leave_one_out"
        return "auc" if has_pairs else "brier"

    def likely_key(self, role: str) -> str | None:
        """The column most likely to hold the groups, or the times."""
        taken = {self.roles.get("response"), *self.roles.get("predictors", [])}

        def unlikeliness(column: Column) -> tuple[Any, ...]:
            if role == "order_by":
                return column.kind != "date", not (np.diff(column.values) >= 0).all(), column.name in taken
            repeats = 1 < column.distinct <= self.table.rows / 2
            return (
                column.name in taken,
                not repeats,
                not column.name.casefold().endswith("id"),
                column.kind != "category",
                -column.distinct,
            )

        columns = [column for column in self.table.columns if role == "group_by" or column.kind != "category"]
        return min(columns, key=unlikeliness).name if columns else None

    def _declarations(self, spec: FieldSpec, value: Any, before: "Presets | None") -> Any:
        offered = suitable(spec, self.situation)
        given = [each for each in (value if isinstance(value, list) else [value]) if each and each["kind"] in offered]
        given = [each for each in given if not self._has_lost_a_predictor(spec.kinds[each["kind"]], each)]
        kept = [
            self.mended(spec.kinds[each["kind"]], each, None if spec.marker(OneSetting) else before) for each in given
        ]
        if not kept and spec.is_left_to_method:
            return None
        if not kept and not spec.may_be_empty:
            kept = [self.start(spec, self._usual(offered))]
        return kept if spec.count == 0 else kept[0]

    def _has_lost_a_predictor(self, declaration: type[Declaration], values: Values) -> bool:
        """A term goes with its predictor, and does not move to another."""
        for name, spec in fields_of(declaration).items():
            if (names := spec.marker(NamesColumn)) and names.prefers == "predictors":
                known = {column.name for column in self.columns_for(names)}
                return not known.issuperset(as_list(values.get(name) or []))
        return False

    def _usual(self, offered: list[str]) -> str:
        kind, has_groups = usual(offered), any(2 <= each.distinct <= 10 for each in self.table.columns[:200])
        if kind == "mean" and self.situation.response == "category":
            return "proportion"
        return "correlation" if kind == "difference" and not has_groups else kind

    def _plain(self, spec: FieldSpec, value: Any, siblings: Values) -> Any:
        if (
            (shown := spec.marker(ShownWhen))
            and shown.condition is of_classes
            and self.situation.response != "category"
        ):
            return None
        if spec.marker(ScoresResponse):
            offered = suitable(spec, self.situation)
            return value if value in offered else self.starting_metric(siblings.get("splits"))
        if names := spec.marker(NamesColumn):
            known = {column.name for column in self.columns_for(names)}
            if spec.count == 0 and (
                left := [
                    name
                    for name in value or ()
                    if name in known and (not spec.optional or name != self.roles.get("response"))
                ]
            ):
                return left
            if value and spec.count != 0 and known.issuperset(as_list(value)):
                return value
            if spec.optional or spec.may_be_empty or not known:
                return None
            columns = [column.name for column in self._ranked(names.prefers, siblings) if column.name in known]
            if spec.count == 0:
                return columns[: (spec.marker(StartsWith) or StartsWith(1)).count]
            return (columns * 2)[:2] if spec.count else columns[0]
        if (formula := spec.marker(IsFormula)) and formula.of_rows:
            return value if value is not None or not self.shows(spec, siblings) else formula.of_rows
        if formula and value is None:
            return next(
                (f"mean({spelt(each.name)})" for each in self._ranked("numbers", siblings) if each.kind == "number"), ""
            )
        if spec.marker(NamesLevel):
            return self._levels(spec, value, siblings)
        return value

    def _levels(self, spec: FieldSpec, value: Any, siblings: Values) -> Any:
        levels = levels_for(spec, siblings, self.table)
        if value and all(level in levels for level in (value if spec.count else [value])):
            return value
        return levels[:2] if spec.count and len(levels) > 1 else None

    def _ranked(self, prefers: Preference, siblings: Values) -> list[Column]:
        """The columns, with the likeliest for a field first."""
        chosen = [self.roles.get("response"), *self.roles.get("predictors", [])[:5]]
        in_use = [each for name, value in siblings.items() if name != "kind" for each in as_list(value)]

        def unlikeliness(column: Column) -> tuple[Any, ...]:
            order = chosen.index(column.name) if column.name in chosen else len(chosen)
            few = 2 <= column.distinct <= 20
            if prefers == "folds":
                return column.name == chosen[0], not few, column.name in chosen, column.kind != "category"
            if prefers == "groups":
                return not few or column.name in in_use, column.kind != "category", column.distinct, order
            if prefers == "predictors":
                return not column.distinct > 4, order
            if prefers == "values":
                return not few, order
            return column.kind != "number", column.name in in_use, order

        return sorted(self.table.columns, key=unlikeliness)


def levels_for(spec: FieldSpec, siblings: Values, table: Table) -> list[str]:
    marker = spec.marker(NamesLevel)
    column = table.by_name.get(siblings.get(marker.of) or "") if marker else None
    if (
        marker is None
        or column is None
        or (column.kind != "category" and (marker.only_category or column.distinct > MOST_LEVELS_LISTED))
    ):
        return []
    return list((column if column.kind == "category" else column.as_category()).levels[:MOST_LEVELS_LISTED])


def _is_for_classes(declaration: type[Declaration], values: Values) -> bool:
    if issubclass(declaration, Model):
        return declaration.suits == ("category",)
    metrics = [
        (name, marker) for name, spec in fields_of(declaration).items() if (marker := spec.marker(ScoresResponse))
    ]
    return any(marker.kinds.get(values.get(name) or "") == "category" for name, marker in metrics)
