"""The rows of the parameter form as plain data, derived from the declarations and the draft."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from resample_gui.core.analysis import Analysis
from resample_gui.core.declaration import Declaration, IsFormula, NamesColumn, NamesLevel, OneSetting
from resample_gui.core.positive import positive_level
from resample_gui.core.shapes import Shape, shapes
from resample_gui.core.suitability import suitable
from resample_gui.gui.draft import METHODS, ROLES, Draft, Place, Values
from resample_gui.gui.editors import Options
from resample_gui.gui.presets import Presets, levels_for

Style = Literal["kind", "add", "switch", "picker", "typed", "formula"]
# What is asked first comes first. Other fields follow in the order declared.
_LEADING = ("models", "statistic", "splits", "inner_splits")


@dataclass(frozen=True)
class Row:
    """`owner` holds the values of the declaration that the field is in. A `removable` row is one of several."""

    place: Place
    shape: Shape
    style: Style
    value: Any
    owner: Values
    options: Options = ()
    depth: int = 0
    removable: bool = False

    @property
    def structure(self) -> tuple[Any, ...]:
        return self.place, id(self.shape), self.style, self.depth, self.removable


def form_rows(draft: Draft, presets: Presets) -> list[Row]:
    seed = Row(("seed",), shapes(Analysis)["seed"], "typed", draft.seed, {})
    return [*_Walk(draft, presets).fields(METHODS[draft.method["kind"]], draft.method, ("method",), 0), seed]


class _Walk:
    def __init__(self, draft: Draft, presets: Presets) -> None:
        self.draft, self.presets, self.situation = draft, presets, presets.situation

    def fields(
        self, declaration: type[Declaration], values: Values, place: Place, depth: int, skip: str = ""
    ) -> Iterator[Row]:
        for name, shape in sorted(shapes(declaration).items(), key=lambda item: item[0] not in _LEADING):
            if name in ROLES or name == skip or not self._applies(name, values):
                continue
            if shape.kinds:
                yield from self._declarations(shape, values, (*place, name), depth)
                continue
            value = values.get(name, list(shape.default) if isinstance(shape.default, tuple) else shape.default)
            style, options = self._style(shape, values, value)
            yield Row((*place, name), shape, style, value, values, options, depth)

    def _applies(self, name: str, values: Values) -> bool:
        if values.get(name) not in (None, False) and name != "select":
            return True
        return {
            "positive": self.situation.response == "category",
            "level": "proportion" in (values.get("of"), values["kind"]) or "statistic" in values,
            "keep_best": len(self.draft.roles.get("predictors", [])) > 1,
            "select": values["kind"] != "cross_validation" or _has_several(values.get("models") or []),
            "overlay": not self.situation.in_time,
        }.get(name, True)

    def _declarations(self, shape: Shape, owner: Values, place: Place, depth: int) -> Iterator[Row]:
        value, several = owner.get(shape.name), shape.count == 0
        skip = "keep_best" if shape.marker(OneSetting) else ""
        if value is not None and place == ("method", "splits") and self.draft.choice[1]:
            # The method selector has already chosen the kind.
            yield from self.fields(shape.kinds[value["kind"]], value, place, depth)
            return
        kinds = suitable(shape, self.situation)
        for position, each in enumerate(value if several and value else [value]):
            kind, own = each and each["kind"], (*place, position) if several else place
            options = [
                (name, shape.kinds[name].label) if name else (None, "Automatic")
                for name in dict.fromkeys([*kinds, kind])
            ]
            yield Row(own, shape, "kind", kind, owner, options, depth, several and len(value or ()) > 1)
            if each:
                yield from self.fields(shape.kinds[each["kind"]], each, own, depth + 1, skip)
        if several:
            yield Row(place, shape, "add", value, owner, [(name, shape.kinds[name].label) for name in kinds], depth)

    def _style(self, shape: Shape, owner: Values, value: Any) -> tuple[Style, Options]:
        table = self.presets.table
        if shape.scalar is bool:
            return "switch", ()
        if shape.marker(IsFormula):
            return "formula", [(each.name, each.name) for each in table.columns if each.kind == "number"]
        if names := shape.marker(NamesColumn):
            return "picker", [(None, "–")] * shape.optional + [
                (each.name, each.name) for each in table.columns if each.kind in names.kinds
            ]
        if shape.marker(NamesLevel):
            levels = [(level, level) for level in levels_for(shape, owner, table)]
            if value is None and not shape.count:
                automatic = positive_level([level for level, _ in levels])
                options: Options = [
                    (None if at == automatic else level, label) for at, (level, label) in enumerate(levels)
                ]
                return "picker", options or [(None, "Automatic")]
            return "picker", levels
        if shape.choices:
            return "picker", [(None, "Automatic")] * (value is None) + [
                (each, shape.label(each)) for each in suitable(shape, self.situation)
            ]
        return "typed", ()


def _has_several(models: list[Values]) -> bool:
    return len(models) > 1 or any(
        isinstance(value, list) and len(value) > 1 for each in models for value in each.values()
    )
