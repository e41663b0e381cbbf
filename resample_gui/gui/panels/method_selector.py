"""The method selector: the chapter's four methods in front, and the rest under More."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from resample_gui.core.spec.declaration import Declaration
from resample_gui.core.spec.fields import fields_of
from resample_gui.core.spec.suitability import suitable
from resample_gui.gui.dialogs import messages
from resample_gui.gui.state.draft import METHODS
from resample_gui.gui.state.session import Session
from resample_gui.gui.widgets.basic import Text, across, button, down, heading, styled, tooltip

MethodChoice = tuple[str, str | None]

_SPLITS = fields_of(METHODS["cross_validation"])["splits"]
FRONT: list[MethodChoice] = [
    *(("cross_validation", kind) for kind in ("validation_set", "leave_one_out", "k_fold")),
    ("bootstrap", None),
]
CHOICES: dict[MethodChoice, type[Declaration]] = {
    **{("cross_validation", kind): splits for kind, splits in _SPLITS.kinds.items()},
    **{
        (kind, None): method
        for kind, method in METHODS.items()
        if kind != "cross_validation" and "group_by" in fields_of(method)
    },
}


class MethodSelector(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.buttons = {choice: self._button(choice) for choice in FRONT}
        self.more, menu = QPushButton(), QMenu(self)
        self.actions_by_choice = {
            choice: menu.addAction(CHOICES[choice].label) for choice in CHOICES if choice not in FRONT
        }
        for choice, action in self.actions_by_choice.items():
            action.setToolTip(tooltip(CHOICES[choice].about))
            action.triggered.connect(lambda _=False, choice=choice: self.choose(choice))
        menu.setToolTipsVisible(True)
        self.more.setMenu(menu)
        menu.aboutToHide.connect(self._show, Qt.ConnectionType.QueuedConnection)
        self.more.setAccessibleName("More methods")
        self.explain, self.about = QPushButton("What is this?"), Text()
        self.explain.setCheckable(True)
        styled(self.explain, "link")
        self.explain.toggled.connect(self.about.setVisible)
        self.about.hide()
        styled(self.more, "segment").setCheckable(True)
        front = across(*self.buttons.values(), spacing=4)
        self.setLayout(down(across(heading("Method"), None, self.explain), front, self.more, self.about, spacing=4))
        session.draft_changed.connect(self._show)

    def _button(self, choice: MethodChoice) -> QPushButton:
        made = button(CHOICES[choice].label, lambda: self.choose(choice), tooltip(CHOICES[choice].about))
        made.setCheckable(True)
        styled(made, "segment")
        return made

    def choose(self, choice: MethodChoice) -> None:
        if self._session.tab is not None and self._offered(choice):
            self._session.set_method(*choice)
            self._show()
            draft = self._session.draft
            lacks_file = draft.choice[1] == "test_file" and not draft.method["splits"].get("data")
            if lacks_file and (path := messages.data_to_open(self, "The file to test on")):
                self._session.set_file(("method", "splits", "data"), path)

    def _offered(self, choice: MethodChoice) -> bool:
        return choice[1] is None or choice[1] in suitable(_SPLITS, self._session.presets.situation)

    def _show(self) -> None:
        if self._session.tab is None:
            return
        current = self._session.draft.choice
        for choice, each in self.buttons.items():
            each.setChecked(choice == current)
            each.setEnabled(self._offered(choice))
        for choice, action in self.actions_by_choice.items():
            action.setEnabled(self._offered(choice))
        self.more.setText("More methods" if current in FRONT else CHOICES[current].label)
        self.more.setChecked(current not in FRONT)
        self.about.setText(CHOICES[current].about)
