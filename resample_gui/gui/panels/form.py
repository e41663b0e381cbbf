"""The parameter form."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QApplication,
    QGridLayout,
    QLabel,
    QMenu,
    QPushButton,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from resample_gui.core.problems import InputError
from resample_gui.core.spec.fields import fields_of
from resample_gui.core.spec.markers import IsFormula, NamesColumn, NamesLevel, Swept
from resample_gui.gui.dialogs import messages
from resample_gui.gui.state.draft import Place
from resample_gui.gui.state.form_rows import Row, form_rows
from resample_gui.gui.state.session import Session
from resample_gui.gui.widgets import editors
from resample_gui.gui.widgets.basic import Text, across, styled, tool, tooltip
from resample_gui.gui.widgets.column_ticks import ColumnTicks
from resample_gui.gui.widgets.formula_box import FormulaBox

_EDITORS = {
    "switch": editors.Switch,
    "typed": editors.Typed,
    "formula": FormulaBox,
    "ticks": ColumnTicks,
    "file": editors.FileChooser,
}
_INDENT = 10


class ParameterForm(QWidget):
    """Its widgets are made again only when the rows themselves change, so that typing never loses the cursor."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.rows: list[Row] = []
        self.editors: dict[Place, editors.Editor] = {}
        self.errors: dict[Place, Text] = {}
        self.adders: dict[Place, QPushButton] = {}
        self._body = QWidget()
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.addWidget(self._body)
        # A rare setting that has been shown stays, so that it does not vanish while its default is typed.
        self._revealed: set[Place] = set()
        self._tab: int | None = None
        self.more = styled(QPushButton("More settings ▸"), "link")
        self.more.setCheckable(True)
        self.more.toggled.connect(self._unfold)
        self._layout.addWidget(self.more, 0, Qt.AlignmentFlag.AlignLeft)
        session.draft_changed.connect(self._show)
        session.status_changed.connect(self._show_error)
        session.data_changed.connect(lambda: self._revealed.clear())

    def _show(self) -> None:
        if (tab := self._session.tab) is None:
            return
        if tab.key != self._tab:
            self._tab, self._revealed = tab.key, set()
        before, self.rows = self.rows, self._unfolded(form_rows(tab.draft, self._session.presets))
        if [row.structure for row in before] != [row.structure for row in self.rows]:
            self._build()
        for row in self.rows:
            if isinstance(ticks := self.editors.get(row.place), ColumnTicks):
                ticks.table, ticks.usual = self._session.presets.table, tab.draft.roles.get(row.spec.name) or []
            if row.style != "add":
                self.editors[row.place].show_value(row.value, row.options)
        self._show_error()

    def _unfolded(self, rows: list[Row]) -> list[Row]:
        """A rare row is folded away with the rows beneath it, unless one of those has been changed."""

        def is_set(row: Row) -> bool:
            return row.style not in ("kind", "add") and row.value not in (None, [], row.spec.default)

        shown, folded = [], list[Place]()
        for row in rows:
            if any(row.place[: len(place)] == place for place in folded):
                continue
            inner = [each for each in rows if each.place[: len(row.place)] == row.place and each is not row]
            if not row.is_rare or (row.style == "kind" and any(map(is_set, inner))):
                self._revealed.add(row.place)
            if self.more.isChecked() or row.place in self._revealed:
                shown.append(row)
            else:
                folded.append(row.place)
        return shown

    def _unfold(self, unfolded: bool) -> None:
        self.more.setText("Fewer settings ▴" if unfolded else "More settings ▸")
        self._revealed = set()
        self._show()

    def focus_first(self) -> None:
        next(iter(self.editors.values())).setFocus(Qt.FocusReason.ShortcutFocusReason)

    def _build(self) -> None:
        focus = QApplication.focusWidget()
        focused = next((place for place, editor in self.editors.items() if focus and editor.isAncestorOf(focus)), None)
        self.editors, self.errors, self.adders = {}, {}, {}
        old, self._body = self._body, QWidget()
        self._layout.replaceWidget(old, self._body)
        grid = QGridLayout(self._body)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(5)
        grid.setColumnStretch(1, 1)
        for position, row in enumerate(self.rows):
            if row.style == "add":
                grid.addWidget(self._adder(row), 3 * position, 0, 1, 2, Qt.AlignmentFlag.AlignRight)
            else:
                self._add_field(grid, 3 * position, row)
        self._chain_tabs()
        self._body.show()
        if focused in self.editors:
            self.editors[focused].setFocus()
        old.hide()
        old.deleteLater()

    def _chain_tabs(self) -> None:
        """New widgets join the end of the window's tab order, and belong where the old ones stood."""
        previous: QWidget = self
        for widget in self._body.findChildren(QWidget):
            if (
                widget.focusPolicy() & Qt.FocusPolicy.TabFocus
                and not widget.focusProxy()
                and widget.window() is self.window()
            ):
                self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
                self.setTabOrder(previous, widget)
                previous = widget
        self.setTabOrder(previous, self.more)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def _add_field(self, grid: QGridLayout, line: int, row: Row) -> None:
        spec, place = row.spec, row.place
        editor = self.editors[place] = _EDITORS.get(row.style, editors.Picker)(spec)
        hint = " Type one value, a list or a range, such as 1-10." if spec.marker(Swept) else ""
        editor.setToolTip(tip := tooltip(f"{spec.info.description}{hint}"))
        editor.changed.connect(lambda value, typed: self._change(place, value, typed))
        label = QLabel(spec.title)
        label.setBuddy(editor)
        label.setToolTip(tip)
        label.setIndent(_INDENT * row.depth)
        if row.style == "switch":
            grid.addWidget(editor, line, 0, 1, 2)
        elif row.style == "formula":
            grid.addWidget(label, line, 0, 1, 2)
            grid.addLayout(across(editor, margins=(_INDENT * row.depth, 0, 0, 0)), line + 1, 0, 1, 2)
        elif row.style == "kind":
            grid.addWidget(label, line, 0)
            grid.addLayout(beside := across(spacing=2), line, 1)
            beside.addWidget(editor, 1)
            if row.removable:
                beside.addWidget(self._remover(place, spec.title))
        else:
            grid.addWidget(label, line, 0)
            grid.addWidget(editor, line, 1)
        self.errors[place] = Text(colour="accent")
        self.errors[place].hide()
        grid.addWidget(self.errors[place], line + 2, 0, 1, 2)

    def _adder(self, row: Row) -> QPushButton:
        place = row.place
        adder = self.adders[place] = QPushButton(f"Add a {row.spec.title.lower()}")
        menu = QMenu(adder)

        def fill() -> None:
            menu.clear()
            for kind, label in self._row(place).options:
                menu.addAction(label).triggered.connect(lambda _=False, kind=kind: self._add(place, kind))

        menu.aboutToShow.connect(fill)
        adder.setMenu(menu)
        styled(adder, "link")
        return adder

    def _remover(self, place: Place, title: str) -> QToolButton:
        return tool("", "close", lambda: self._remove(place), f"Remove this {title.lower()}")

    def _row(self, place: Place) -> Row:
        return next(row for row in self.rows if row.place == place)

    def _add(self, place: Place, kind: str) -> None:
        row = self._row(place)
        self._session.set_field(place, [*row.value, self._session.presets.within(row.owner).start(row.spec, kind)])

    def _remove(self, place: Place) -> None:
        others = [each for position, each in enumerate(self._row(place[:-1]).value) if position != place[-1]]
        self._session.set_field(place[:-1], others)

    def _change(self, place: Place, value: Any, typed: bool) -> None:
        row, session = self._row(place), self._session
        if row.style == "kind" and value is None:
            session.set_field(place, None)
        elif row.style == "kind":
            if value != row.value:
                old = row.owner[row.spec.name][place[-1]] if row.spec.count == 0 else row.owner.get(row.spec.name)
                presets = session.presets.within(row.owner)
                session.set_field(place, presets.start(row.spec, value, presets.handed_on(row.spec, old, value)))
        elif row.style == "file":
            if path := messages.data_to_open(self, row.spec.title):
                session.set_file(place, path)
        elif row.style == "ticks" and value != [] and row.spec.optional:
            # Its terms go with their predictors.
            session.set_field(place[:-1], session.presets.mended(row.declaration, row.owner | {row.spec.name: value}))
        elif (levels := self._levels_of(row)) or self._brings_a_formula(row):
            # The levels that were chosen belong to the old column.
            changed = row.owner | {row.spec.name: value} | dict.fromkeys(levels)
            session.set_field(place[:-1], session.presets.mended(row.declaration, changed))
        else:
            session.set_field(place, value, typed)

    def _levels_of(self, row: Row) -> list[str]:
        """The fields that name levels of the column in this row."""
        if not row.spec.marker(NamesColumn):
            return []
        markers = {name: spec.marker(NamesLevel) for name, spec in fields_of(row.declaration).items()}
        return [name for name, marker in markers.items() if marker and marker.of == row.spec.name]

    def _brings_a_formula(self, row: Row) -> bool:
        """Whether this choice may show a formula, which should then start with an example."""
        return bool(row.spec.choices) and any(spec.marker(IsFormula) for spec in fields_of(row.declaration).values())

    def place_of(self, error: InputError) -> Place | None:
        """The field that an error belongs beside."""
        exact = [place for place in self.errors if error.path[: len(place)] == place]
        named = [place for place in self.errors if error.field in (place[-1], isinstance(place[-1], int) and place[-2])]
        return max(exact, key=len) if exact else named[0] if named else None

    def _show_error(self) -> None:
        error = self._session.run.error
        at = None if error is None else self.place_of(error)
        for place, label in self.errors.items():
            label.say(str(error) if place == at else "")
