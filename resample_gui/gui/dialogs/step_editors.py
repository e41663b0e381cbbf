"""An editor for each kind of step that prepares the table."""

import re
from collections.abc import Callable
from functools import partial
from itertools import islice

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from resample_gui.core.data.expressions import OF_ROWS
from resample_gui.core.data.table import Table, unused_name
from resample_gui.core.data.tokens import tokens_of
from resample_gui.core.preparing.compute import Compute
from resample_gui.core.preparing.stack import Stack
from resample_gui.core.spec.fields import fields_of
from resample_gui.gui.state.draft import Values
from resample_gui.gui.widgets.basic import Choice, across, button, down, quiet, tooltip
from resample_gui.gui.widgets.formula_box import FormulaBox
from resample_gui.gui.widgets.predictor_list import PredictorList


class StepEditor(QWidget):
    """`table` is what the step is taken on."""

    changed = Signal()
    title = ""

    def __init__(self, table: Table, step: Values) -> None:
        super().__init__()
        self.table = table

    def step(self) -> Values:
        raise NotImplementedError


class ComputeEditor(StepEditor):
    title = "New column"

    def __init__(self, table: Table, step: Values) -> None:
        super().__init__(table, step)
        fields = fields_of(Compute)
        self.formula, self.name = FormulaBox(fields["expression"], OF_ROWS), QLineEdit(step.get("name", ""))
        self.category = QCheckBox(fields["as_category"].title)
        self.order_by, self.within = Choice(fields["order_by"].title), Choice(fields["within"].title)
        self.formula.show_value(step.get("expression", ""), [(each.name, each.name) for each in table.columns])
        self.name.setAccessibleName("Name")
        self.category.setChecked(step.get("as_category", False))
        self._category_chosen = "as_category" in step
        times = [each for each in table.columns if each.kind != "category"]
        likely = next((each.name for each in times if each.kind == "date"), None)
        self.order_by.offer(
            [*([] if likely else [(None, "the order of the rows")]), *((each.name, each.name) for each in times)],
            step.get("order_by") or likely,
        )
        self.within.offer(
            [(None, "the whole table"), *((each.name, each.name) for each in table.columns)], step.get("within")
        )
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.addRow("Formula", self.formula)
        self._form.addRow("", examples := quiet(_EXAMPLES))
        examples.setWordWrap(False)
        self._form.addRow("Name", across(self.name, self.category))
        for choice in (self.order_by, self.within):
            self._form.addRow(choice.accessibleName(), choice)
            choice.chosen.connect(self.changed)
        self.formula.changed.connect(self._follow_formula)
        self.name.textEdited.connect(self.changed)
        self.category.clicked.connect(self._choose_category)
        self.setFocusProxy(self.formula)
        self._follow_formula()

    @property
    def _expression(self) -> str:
        return self.formula.line.toPlainText().strip()

    @property
    def _has_lag(self) -> bool:
        return Compute(name="new", expression=self._expression).has_lag

    def _follow_formula(self) -> None:
        self.name.setPlaceholderText(_name_for(self._expression, self.table))
        if not self._category_chosen:
            self.category.setChecked(
                bool(re.fullmatch(r"(month|weekday)\s*\([^()]*\)", self._expression, re.IGNORECASE))
            )
        for choice in (self.order_by, self.within):
            self._form.setRowVisible(choice, self._has_lag)
        self.changed.emit()

    def _choose_category(self) -> None:
        self._category_chosen = True
        self.changed.emit()

    def step(self) -> Values:
        step = {
            "kind": "compute",
            "name": self.name.text().strip() or self.name.placeholderText(),
            "expression": self._expression,
            "as_category": self.category.isChecked(),
        }
        return step | ({"order_by": self.order_by.value, "within": self.within.value} if self._has_lag else {})


_EXAMPLES = "Such as  log(bili),  weight / height^2,  Sales > 8,  month(date)  or  lag(sales, 1)."
_IN_WORDS = {
    "/": "per",
    "*": "times",
    "+": "plus",
    "-": "less",
    ">": "over",
    "<": "under",
    ">=": "from",
    "<=": "up_to",
    "!=": "not",
}


def _name_for(expression: str, table: Table) -> str:
    """`log_bili` for log(bili)."""
    words = [
        _IN_WORDS.get(token.text, "") if token.kind in ("sign", "comparison") else token.text
        for token in islice(tokens_of(expression), 20)
    ]
    return unused_name("_".join(filter(None, words))[:40] or "new", table.by_name)


class LevelsEditor(StepEditor):
    title = "Levels"

    def __init__(self, table: Table, step: Values) -> None:
        super().__init__(table, step)
        self._column = table.column(step["column"]).as_category()
        counts, rename = np.bincount(self._column.values[self._column.present]), step.get("rename", {})
        place = {name: at for at, name in enumerate(step.get("order", ()))}
        self.list = QTreeWidget()
        self.list.setAccessibleName("Levels")
        self.list.setHeaderLabels(["Level", "Rows", "New name"])
        self.list.setRootIsDecorated(False)
        self.list.setDragDropMode(QTreeWidget.DragDropMode.InternalMove)
        self.list.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self.list.setEditTriggers(QTreeWidget.EditTrigger.NoEditTriggers)
        for level, count in sorted(
            zip(self._column.levels, counts), key=lambda pair: place.get(rename.get(pair[0], pair[0]), len(place))
        ):
            item = QTreeWidgetItem(self.list, [level, f"{count:,}", rename.get(level, level)])
            item.setFlags((item.flags() | Qt.ItemFlag.ItemIsEditable) & ~Qt.ItemFlag.ItemIsDropEnabled)
        self.list.setColumnWidth(0, 170)
        self.list.setCurrentItem(self._items[0])
        actions: dict[str, Callable[[], None]] = {
            "Move up": partial(self._move, -1),
            "Move down": partial(self._move, 1),
            "Rename": self._rename,
            "Merge": self._merge,
        }
        self.buttons = {text: button(text, action) for text, action in actions.items()}
        self.buttons["Merge"].setToolTip("Select several levels first. Levels with the same new name are merged.")
        for each in self.buttons.values():
            each.setAutoDefault(False)
        hint = quiet(
            f'The levels of "{self._column.name}". The first is the reference that the others are compared with.'
        )
        self.setLayout(down(hint, across(self.list, down(*self.buttons.values(), None))))
        self.list.itemDoubleClicked.connect(self._rename)
        for signal in (self.list.itemChanged, self.list.model().rowsInserted, self.list.model().rowsMoved):
            signal.connect(self.changed)
        self.setFocusProxy(self.list)

    @property
    def _items(self) -> list[QTreeWidgetItem]:
        return [item for at in range(self.list.topLevelItemCount()) if (item := self.list.topLevelItem(at))]

    def _move(self, step: int) -> None:
        row = self.list.currentIndex().row()
        if 0 <= row + step < self.list.topLevelItemCount() and (item := self.list.takeTopLevelItem(row)):
            self.list.insertTopLevelItem(row + step, item)
            self.list.setCurrentItem(item)

    def _rename(self) -> None:
        if item := self.list.currentItem():
            self.list.editItem(item, 2)

    def _merge(self) -> None:
        chosen = [item for item in self._items if item.isSelected()]
        name = " or ".join(dict.fromkeys(item.text(2) for item in chosen))[:100]
        for item in chosen:
            item.setText(2, name)

    def step(self) -> Values:
        names = {item.text(0): item.text(2).strip() for item in self._items}
        moved = list(names) != list(self._column.levels)
        return {
            "kind": "levels",
            "column": self._column.name,
            "rename": {old: new for old, new in names.items() if old != new},
            "order": list(dict.fromkeys(names.values())) if moved else [],
        }


class StackEditor(StepEditor):
    title = "Stack columns"

    def __init__(self, table: Table, step: Values) -> None:
        super().__init__(table, step)
        self._ticked, self.columns, form = list(step.get("columns", ())), PredictorList(6), QFormLayout(self)
        form.setContentsMargins(0, 0, 0, 0)
        form.addRow("A column for each group", self.columns)
        self.names = {}
        for name in ("group", "value", "row"):
            spec = fields_of(Stack)[name]
            line = self.names[name] = QLineEdit(
                step.get(name) or (unused_name(spec.default, table.by_name) if spec.default else "")
            )
            line.setPlaceholderText("optional" if spec.optional else "")
            line.setToolTip(tooltip(spec.info.description or ""))
            line.textEdited.connect(self.changed)
            form.addRow(spec.title, line)
        self.columns.changed.connect(self._tick)
        self._tick(self._ticked)

    def _tick(self, names: list[str]) -> None:
        self._ticked = names
        self.columns.offer(self.table.columns, names)
        self.changed.emit()

    def step(self) -> Values:
        return {"kind": "stack", "columns": self._ticked} | {
            name: line.text().strip() or None for name, line in self.names.items()
        }


EDITORS: dict[str, type[StepEditor]] = {"compute": ComputeEditor, "levels": LevelsEditor, "stack": StackEditor}
