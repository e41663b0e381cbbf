"""The values that the form starts with, and how it mends them when the data or the roles change."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from resample_gui.core.declaration import Declaration, IsFormula, NamesColumn, NamesLevel, OneSetting
from resample_gui.core.design import MOST_CLASSES, Design, build_design
from resample_gui.core.metrics import DEFAULT_METRIC, METRICS
from resample_gui.core.models.base import Model
from resample_gui.core.problems import InputError
from resample_gui.core.rows import usable_rows
from resample_gui.core.runner import computing
from resample_gui.core.shapes import Shape, shapes
from resample_gui.core.statistics.parser import spelt
from resample_gui.core.suitability import Situation, suitable, usual
from resample_gui.core.table import Column, Table
from resample_gui.gui.draft import METHODS, ROLES, Values, parts

MOST_LEVELS_LISTED = 500
_STARTING_REPEATS = 10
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
            classes |= any(_is_for_classes(part) for part in parts(self.method))
        return Situation(
            "category" if classes else "number", bool(self.roles.get("group_by")), bool(self.roles.get("order_by"))
        )

    @cached_property
    def design(self) -> Design | None:
        response, predictors = self.roles.get("response") or "", self.roles.get("predictors", [])
        try:
            rows = usable_rows(self.table, [(name, "") for name in (response, *predictors)], None, None)
            return build_design(rows, response, predictors, self.situation.response == "category")
        except InputError:
            return None

    def sweep(self, declaration: type[Declaration]) -> Values:
        with computing():
            return declaration.preset(self.design) if issubclass(declaration, Model) and self.design else {}

    def start(self, shape: Shape, kind: str, carried: Mapping[str, Any] | None = None) -> Values:
        """A new declaration of this kind, which keeps what it can of `carried`."""
        declaration = shape.kinds[kind]
        values = {} if shape.marker(OneSetting) else self.sweep(declaration)
        if "repeats" in shapes(declaration) and shape.name == "splits" and self.table.rows < 5_000:
            values["repeats"] = _STARTING_REPEATS
        if kind == "permutation_test":
            carried = {name: value for name, value in (carried or {}).items() if name != "resamples"}
        roles = {role: self.roles.get(role) for role in ROLES}
        return self.mended(declaration, {"kind": kind} | values | dict(carried or {}) | roles | {"kind": kind})

    def mended(self, declaration: type[Declaration], values: Values, before: "Presets | None" = None) -> Values:
        """Without what no longer suits, and with a start for what is missing. A sweep that `before` preset follows."""
        if before is not None and (preset := before.sweep(declaration)) and preset.items() <= values.items():
            values = values | self.sweep(declaration)
        mended: Values = {"kind": values["kind"]}
        for name, shape in shapes(declaration).items():
            value = values.get(name)
            if name in ROLES:
                mended[name] = value
            elif shape.kinds:
                mended[name] = self._declarations(shape, value, before)
            elif (value := self._plain(shape, value, mended)) is not None:
                mended[name] = value
        return mended

    def starting_metric(self, splits: Values | None) -> str:
        """Where a class is rare, always guessing the commonest has a low error rate, and good models look no better."""
        if self.situation.response == "number":
            return DEFAULT_METRIC["number"]
        column = self.table.column(self.roles["response"]).as_category()
        sizes = np.bincount(column.values[column.present], minlength=1)
        if sizes.max() < _DOMINANT * sizes.sum():
            return DEFAULT_METRIC["category"]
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

    def _declarations(self, shape: Shape, value: Any, before: "Presets | None") -> Any:
        offered = suitable(shape, self.situation)
        given = [each for each in (value if isinstance(value, list) else [value]) if each and each["kind"] in offered]
        kept = [
            self.mended(shape.kinds[each["kind"]], each, None if shape.marker(OneSetting) else before) for each in given
        ]
        kept = kept or [self.start(shape, self._usual(offered))]
        return kept if shape.count == 0 else kept[0]

    def _usual(self, offered: list[str]) -> str:
        kind, has_groups = usual(offered), any(2 <= each.distinct <= 10 for each in self.table.columns[:200])
        if kind == "mean" and self.situation.response == "category":
            return "proportion"
        return "correlation" if kind == "difference" and not has_groups else kind

    def _plain(self, shape: Shape, value: Any, siblings: Values) -> Any:
        if shape.name == "metric":
            offered = suitable(shape, self.situation)
            return value if value in offered else self.starting_metric(siblings.get("splits"))
        if names := shape.marker(NamesColumn):
            columns = [column for column in self._ranked(shape, siblings) if column.kind in names.kinds]
            known = {column.name for column in columns}
            if value and all(name in known for name in (value if isinstance(value, list) else [value])):
                return value
            if shape.optional or not columns:
                return None
            return [column.name for column in (columns * 2)[:2]] if shape.count else columns[0].name
        if shape.marker(IsFormula) and value is None:
            return next(
                (f"mean({spelt(each.name)})" for each in self._ranked(shape, siblings) if each.kind == "number"), ""
            )
        if shape.marker(NamesLevel):
            return self._levels(shape, value, siblings)
        return value

    def _levels(self, shape: Shape, value: Any, siblings: Values) -> Any:
        levels = levels_for(shape, siblings, self.table)
        if value and all(level in levels for level in (value if shape.count else [value])):
            return value
        return levels[:2] if shape.count and len(levels) > 1 else None

    def _ranked(self, shape: Shape, siblings: Values) -> list[Column]:
        """The columns, with the likeliest for this field first."""
        chosen = [self.roles.get("response"), *self.roles.get("predictors", [])[:5]]
        groups = shape.name == "by" or siblings["kind"] == "proportion"

        def unlikeliness(column: Column) -> tuple[Any, ...]:
            order = chosen.index(column.name) if column.name in chosen else len(chosen)
            if siblings["kind"] == "from_column":
                few = 2 <= column.distinct <= 20
                return column.name == chosen[0], not few, column.name in chosen, column.kind != "category"
            if groups:
                fits = 2 <= column.distinct <= 20 and column.name != siblings.get("column")
                return (
                    not fits,
                    siblings["kind"] != "proportion" and column.kind != "category",
                    shape.name == "by" and column.distinct,
                    order,
                )
            return column.kind != "number", order

        return sorted(self.table.columns, key=unlikeliness)


def levels_for(shape: Shape, siblings: Values, table: Table) -> list[str]:
    marker = shape.marker(NamesLevel)
    column = table.by_name.get(siblings.get(marker.of) or "") if marker else None
    if column is None or (
        column.kind != "category" and (shape.name == "positive" or column.distinct > MOST_LEVELS_LISTED)
    ):
        return []
    return list((column if column.kind == "category" else column.as_category()).levels[:MOST_LEVELS_LISTED])


def _is_for_classes(values: Values) -> bool:
    model = shapes(METHODS["cross_validation"])["models"].kinds.get(values.get("kind", ""))
    metric = METRICS.get(values.get("metric", ""))
    return getattr(model, "suits", ()) == ("category",) or (metric is not None and metric.suits == "category")
