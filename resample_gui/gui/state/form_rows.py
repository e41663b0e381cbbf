"""The rows of the parameter form as plain data, derived from the declarations and the draft."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from resample_gui.core.analysis import Analysis
from resample_gui.core.data.positive import positive_level
from resample_gui.core.spec.declaration import Declaration
from resample_gui.core.spec.fields import FieldSpec, fields_of
from resample_gui.core.spec.markers import (
    Hidden,
    IsFormula,
    Labels,
    NamesColumn,
    NamesFile,
    NamesLevel,
    OneSetting,
    Placed,
    Rare,
    Role,
)
from resample_gui.core.spec.suitability import suitable, usual
from resample_gui.gui.state.draft import METHODS, Draft, Place, Values
from resample_gui.gui.state.presets import Presets, levels_for

Options = Sequence[tuple[Any, str]]
Style = Literal["kind", "add", "switch", "picker", "typed", "formula", "ticks", "file"]


@dataclass(frozen=True)
class Row:
    """`owner` holds the values of the `declaration` that the field is in. A `removable` row is one of several."""

    place: Place
    spec: FieldSpec
    style: Style
    value: Any
    owner: Values
    options: Options = ()
    depth: int = 0
    removable: bool = False
    declaration: type[Declaration] = Declaration

    @property
    def is_rare(self) -> bool:
        """Whether it is seldom changed, and has not been."""
        if not self.spec.marker(Rare):
            return False
        if self.style == "kind":
            start = None if self.spec.optional else usual([kind for kind, _ in self.options if kind])
            return not self.removable and self.value in (None, start)
        return self.value in (None, [], self.spec.default)

    @property
    def structure(self) -> tuple[Any, ...]:
        return self.place, id(self.spec), self.style, self.depth, self.removable


def form_rows(draft: Draft, presets: Presets) -> list[Row]:
    if not draft.method:
        return []
    seed = Row(("seed",), fields_of(Analysis)["seed"], "typed", draft.seed, {})
    return [*_Walk(draft, presets).fields(METHODS[draft.method["kind"]], draft.method, ("method",), 0), seed]


class _Walk:
    def __init__(self, draft: Draft, presets: Presets) -> None:
        self.draft, self.presets, self.situation = draft, presets, presets.situation

    def fields(
        self, declaration: type[Declaration], values: Values, place: Place, depth: int, skip: tuple[str, ...] = ()
    ) -> Iterator[Row]:
        for name, spec in sorted(fields_of(declaration).items(), key=lambda item: _position(item[1])):
            if spec.marker(Role) or spec.marker(Hidden) or name in skip or not self.presets.shows(spec, values):
                continue
            if spec.kinds:
                yield from self._declarations(spec, values, (*place, name), depth)
                continue
            value = values.get(name, list(spec.default) if isinstance(spec.default, tuple) else spec.default)
            style, options = self._style(spec, values, value)
            yield Row((*place, name), spec, style, value, values, options, depth, declaration=declaration)

    def _declarations(self, spec: FieldSpec, owner: Values, place: Place, depth: int) -> Iterator[Row]:
        value, several = owner.get(spec.name), spec.count == 0
        skip = (spec.marker(OneSetting) or OneSetting()).without
        if value is not None and place == ("method", "splits") and self.draft.choice[1]:
            # The method selector has already chosen the kind.
            yield from self.fields(spec.kinds[value["kind"]], value, place, depth)
            return
        kinds = suitable(spec, self.situation)
        present = value if several and value else [] if spec.may_be_empty else [value]
        for position, each in enumerate(present):
            kind, own = each and each["kind"], (*place, position) if several else place
            options = [
                (name, spec.kinds[name].label) if name else (None, "Automatic")
                for name in dict.fromkeys([None, *kinds, kind] if spec.is_left_to_method else [*kinds, kind])
            ]
            yield Row(own, spec, "kind", kind, owner, options, depth, spec.may_be_empty or len(present) > 1)
            if each:
                inner = self if (presets := self.presets.within(each)) is self.presets else _Walk(self.draft, presets)
                yield from inner.fields(spec.kinds[each["kind"]], each, own, depth + 1, skip)
        if several:
            yield Row(place, spec, "add", value or [], owner, [(name, spec.kinds[name].label) for name in kinds], depth)

    def _style(self, spec: FieldSpec, owner: Values, value: Any) -> tuple[Style, Options]:
        table = self.presets.table
        if spec.scalar is bool:
            return "switch", ()
        if (formula := spec.marker(IsFormula)) and formula.of_rows:
            return "formula", ()
        if formula:
            return "formula", [(each.name, each.name) for each in table.columns if each.kind == "number"]
        if names := spec.marker(NamesColumn):
            columns: list[tuple[Any, str]] = [(each.name, each.name) for each in self.presets.columns_for(names)]
            if spec.count != 0:
                return "picker", ([(None, spec.label("none"))] if spec.optional else []) + columns
            return "ticks", [
                each for each in columns if not spec.optional or each[0] != self.presets.roles.get("response")
            ]
        if spec.marker(NamesFile):
            return "file", ()
        if spec.marker(NamesLevel):
            levels = [(level, level) for level in levels_for(spec, owner, table)]
            if spec.marker(Labels):
                return "picker", [(None, spec.label("none")), *levels]
            if value is None and not spec.count:
                automatic = positive_level([level for level, _ in levels])
                options: Options = [
                    (None if at == automatic else level, label) for at, (level, label) in enumerate(levels)
                ]
                return "picker", options or [(None, "Automatic")]
            return "picker", levels
        if spec.choices:
            return "picker", ([(None, "Automatic")] if value is None else []) + [
                (each, spec.label(each)) for each in suitable(spec, self.situation)
            ]
        return "typed", ()


def _position(spec: FieldSpec) -> int:
    placed = spec.marker(Placed)
    return 1 if placed is None else 0 if placed.where == "first" else 2
