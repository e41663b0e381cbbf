"""The data panel: the columns that an analysis uses, and how its rows depend on one another."""

from collections.abc import Iterator

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QFormLayout, QMenu, QWidget

from resample_gui.core.problems import Fix, Problem, note
from resample_gui.gui.panels.predictor_menu import fill_predictor_menu
from resample_gui.gui.state.draft import ROLES, roles_in
from resample_gui.gui.state.session import Session
from resample_gui.gui.state.terms import remarks
from resample_gui.gui.widgets.basic import Choice, Text, across, down, heading
from resample_gui.gui.widgets.predictor_list import PredictorList
from resample_gui.gui.widgets.problem_list import ProblemList

_DEPENDENCE = [(None, "independent"), ("group_by", "grouped by"), ("order_by", "in time order by")]
_PREDICTORS_SHOWN = 5


class DataPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.response, self.predictors = Choice("Response"), PredictorList(_PREDICTORS_SHOWN)
        self.dependence, self.key = Choice("Rows are"), Choice("Column of groups or times")
        self.error, self.hint = Text(colour="accent"), ProblemList("About the response")
        self.dependence.setToolTip(
            "Rows of one patient, class or site, or of a time series, must be resampled together."
        )
        self.response.setToolTip("The column to predict.")
        self.response.setPlaceholderText("Choose a column")
        self._form = QFormLayout()
        self._form.addRow("Res&ponse", self.response)
        self._form.addRow("Predictors", self.predictors)
        self._form.addRow("Rows are", across(self.dependence, self.key))
        self.setLayout(down(heading("Data"), self._form, self.hint, self.error))
        self.response.chosen.connect(lambda name: session.set_roles(response=name))
        self.predictors.changed.connect(lambda names: session.set_roles(predictors=names))
        self.menu = QMenu(self)
        self.predictors.menu_asked.connect(self._offer_terms)
        self.dependence.chosen.connect(self._depend)
        self.key.chosen.connect(lambda name: session.set_roles(**{self.dependence.value: name}))
        self.hint.fix_chosen.connect(lambda: session.set_kind(session.draft.roles["response"], "category"))
        session.draft_changed.connect(self._show_draft)
        session.status_changed.connect(self._show_error)

    def _show_draft(self) -> None:
        draft, dataset = self._session.draft, self._session.dataset
        if dataset is None or not draft.method:
            return
        roles, columns = draft.roles, dataset.table.columns
        predicts, ticked = "predictors" in roles_in(draft.method), roles.get("predictors") or []
        for field in (self.response, self.predictors):
            self._form.setRowVisible(field, predicts)
        self.response.offer([(each.name, each.name) for each in columns], roles.get("response"))
        taken = {roles.get(role) for role in ("response", "group_by", "order_by")} - set(ticked)
        self.predictors.offer([each for each in columns if each.name not in taken], ticked, remarks(draft))
        self.hint.show_problems(list(self._about_response()) if predicts else [])
        role = next((role for role in ("group_by", "order_by") if roles.get(role)), None)
        self.dependence.offer(_DEPENDENCE, role)
        keys = [each.name for each in (columns if role else ()) if role == "group_by" or each.kind != "category"]
        self.key.offer([(name, name) for name in keys], roles.get(role or ""))
        self.key.setVisible(role is not None)

    def _offer_terms(self, name: str, position: QPoint) -> None:
        fill_predictor_menu(self.menu, self._session, name)
        self.menu.popup(position)

    def _about_response(self) -> Iterator[Problem]:
        presets = self._session.presets
        response = presets.table.by_name.get(presets.roles.get("response") or "")
        if response is not None and response.distinct == 2 and presets.situation.response == "number":
            fix = Fix("Classify", {})
            yield note(f'"{response.name}" has two values, so it can be read as classes.', fix)

    def _show_error(self) -> None:
        error = self._session.run.error
        self.error.say(str(error) if error is not None and error.field in ROLES else "")

    def _depend(self, role: str | None) -> None:
        roles = self._session.draft.roles
        if role is not None and roles.get(role):
            return
        key = self._session.presets.likely_key(role) if role else None
        self._session.set_roles(**{"group_by": None, "order_by": None} | ({role: key} if role else {}))
        self._show_draft()
        if role and key is None:
            self.error.say("Time order needs a column of dates or numbers. Change a column's kind on the Data tab.")
