"""Adds or changes one step that prepares the table, and shows what it gives as it is typed."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QSizePolicy, QWidget

from resample_gui.core.analysis import as_recipe
from resample_gui.core.data.table import Table
from resample_gui.core.problems import InputError
from resample_gui.gui.dialogs.step_editors import EDITORS
from resample_gui.gui.state.draft import Values
from resample_gui.gui.state.session import Session
from resample_gui.gui.state.worker import Lane
from resample_gui.gui.widgets.basic import Text, down, styled
from resample_gui.gui.widgets.data_table import DataTable

_INPUTS_SHOWN = 6


class StepDialog(QDialog):
    """The step is at `position` among the session's, or after them all."""

    def __init__(self, session: Session, table: Table, step: Values, position: int, parent: QWidget) -> None:
        super().__init__(parent)
        self._session, self._position = session, position
        self.editor, self.preview, self.summary = EDITORS[step["kind"]](table, step), DataTable(), Text()
        self.preview.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.preview.horizontalHeader().setSectionsClickable(False)
        self.error, self.lane = Text(colour="accent"), Lane(session)
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        self.ok = styled(self.buttons.button(QDialogButtonBox.StandardButton.Ok), "primary")
        self.ok.setText("Change it" if position < len(session.workspace.prepare) else "Add it")
        self.setWindowTitle(self.editor.title)
        layout = down(
            self.editor, self.error, self.summary, self.preview, self.buttons, margins=(14, 14, 14, 12), spacing=8
        )
        layout.setStretch(3, 1)
        self.editor.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.setLayout(layout)
        self.resize(620, 540)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.editor.changed.connect(self._try)
        self.lane.finished.connect(self._show)
        self.lane.refused.connect(self._refuse)
        self.lane.crashed.connect(session.crashed)
        self.finished.connect(self.lane.stop)
        # What it was opened on is no longer there.
        session.data_changed.connect(self.reject)
        self.editor.setFocus()
        self._untouched = self.editor.step() if len(step) == 1 else None
        self._try()

    def _try(self) -> None:
        step, table = self.editor.step(), self.editor.table
        self.lane.start(lambda _: _preview(step, table))

    def _show(self, shown: Table) -> None:
        self.preview.show_table(shown)
        self.summary.say(" ".join(problem.message for problem in shown.problems))
        self.error.say("")
        self.ok.setEnabled(True)

    def _refuse(self, error: InputError) -> None:
        self.preview.show_table(Table(()))
        self.summary.say("")
        self.error.say("" if self.editor.step() == self._untouched else str(error))
        self.ok.setEnabled(False)

    def accept(self) -> None:
        steps = list(self._session.workspace.prepare)
        steps[self._position : self._position + 1] = [self.editor.step()]
        try:
            self._session.set_steps(steps)
        except InputError as error:
            self._refuse(error)
            return
        super().accept()


def _preview(values: Values, table: Table) -> Table:
    """The columns that the step makes, and then some that it uses."""
    [step] = as_recipe(None, [values]).prepare
    after = step.apply(replace(table, problems=()), None)
    used = [name for name in step.needs(after.by_name) if name not in step.makes][:_INPUTS_SHOWN]
    return replace(after, columns=tuple(map(after.column, [*step.makes, *used])))
