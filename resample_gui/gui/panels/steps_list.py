"""The steps that prepare the table, on the Data tab."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea, QToolButton, QWidget

from resample_gui.core.data.table import Table
from resample_gui.gui.dialogs import messages
from resample_gui.gui.state.draft import Values
from resample_gui.gui.state.session import Session
from resample_gui.gui.state.worker import Lane
from resample_gui.gui.widgets.basic import Text, across, down, styled, tool

if TYPE_CHECKING:
    from resample_gui.gui.dialogs.step_dialog import StepDialog

_MOST_LINES = 4


class StepsList(QScrollArea):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.dialog: StepDialog | None = None
        self.editors: list[QToolButton] = []
        self.removers: list[QToolButton] = []
        self.setAccessibleName("Steps that prepare the table")
        self.setWidgetResizable(True)
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        styled(self, "clear").hide()
        self._loader = Lane(session)
        self._loader.finished.connect(self._open)
        self._loader.refused.connect(lambda error: messages.tell(self, str(error)))
        self._loader.crashed.connect(session.crashed)
        session.data_changed.connect(self._show)

    def _show(self) -> None:
        assert self._session.dataset is not None
        self._loader.stop()
        steps, content, rows = self._session.dataset.recipe.prepare, styled(QWidget(), "clear"), down(spacing=0)
        self.editors, self.removers = [], []
        for position, step in enumerate(steps):
            words = Text(f"{position + 1}.  {step.describe()}")
            words.setWordWrap(False)
            self.editors.append(tool("", "edit", partial(self.edit, position), "Change this step"))
            self.removers.append(
                tool("", "close", partial(self._remove, position), "Remove this step. Undo brings it back.")
            )
            rows.addLayout(across(self.editors[-1], self.removers[-1], words, None, spacing=2))
        content.setLayout(rows)
        if old := self.takeWidget():
            old.deleteLater()
        self.setWidget(content)
        self.setFixedHeight(content.sizeHint().height() * min(len(steps), _MOST_LINES) // max(len(steps), 1) + 2)
        self.setVisible(bool(steps))

    def _remove(self, position: int) -> None:
        self._session.set_steps([step for at, step in enumerate(self._session.workspace.prepare) if at != position])

    def edit_levels(self, name: str) -> None:
        """A column has one step for its levels, unless another step has used them since."""
        steps = self._session.workspace.prepare
        if steps and steps[-1]["kind"] == "levels" and steps[-1]["column"] == name:
            self.edit(len(steps) - 1)
        else:
            self.add({"kind": "levels", "column": name})

    def edit(self, position: int) -> None:
        self._begin(self._session.workspace.prepare[position], position)

    def add(self, step: Values) -> None:
        self._begin(step, len(self._session.workspace.prepare))

    def _begin(self, step: Values, position: int) -> None:
        if (dataset := self._session.dataset) is not None:
            self._loader.start(lambda _: (dataset.before_step(position), step, position))

    def _open(self, what: tuple[Table, Values, int]) -> None:
        from resample_gui.gui.dialogs.step_dialog import StepDialog

        if self.dialog is not None:
            self.dialog.reject()
            self.dialog.deleteLater()
        self.dialog = StepDialog(self._session, *what, self.window())
        self.dialog.show()
