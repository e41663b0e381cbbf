"""The menus, and the actions that they share with buttons."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QSettings
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QInputDialog, QMainWindow, QMenu

from resample_gui.core.methods.bootstrap import MOST_RESAMPLES
from resample_gui.core.version import __version__
from resample_gui.files.assets import ASSETS
from resample_gui.files.command import as_command, as_python
from resample_gui.gui import appearance
from resample_gui.gui.dialogs import messages
from resample_gui.gui.documents import Documents
from resample_gui.gui.exports import Exports
from resample_gui.gui.panels.data_panel import DataPanel
from resample_gui.gui.panels.form import ParameterForm
from resample_gui.gui.panels.method_selector import CHOICES, FRONT, MethodSelector
from resample_gui.gui.panels.project_bar import ProjectBar
from resample_gui.gui.panels.results import ResultsPanel
from resample_gui.gui.panels.welcome import EXAMPLES
from resample_gui.gui.state.runs import SCHEDULER_SETTING
from resample_gui.gui.state.session import Session
from resample_gui.gui.widgets.basic import literal
from resample_gui.report.lessons import TITLES

Key = QKeySequence.StandardKey
_ABOUT = f"""Resample {__version__}

Cross-validation and the bootstrap, as taught in chapter 5 of An Introduction to Statistical Learning by Gareth James, \
Daniela Witten, Trevor Hastie, Robert Tibshirani and Jonathan Taylor.

The Auto, Default and Portfolio data come from that book. The penguins data were collected by Kristen Gorman and the \
Palmer Station LTER, and published by Allison Horst, Alison Hill and Kristen Gorman. The liver data are the Mayo \
Clinic's, from Terry Therneau's R package survival. The chicks' weights are from Biometrika (1948), by way of R.

Built with Qt (PySide6, under the LGPL), pyqtgraph, NumPy, SciPy, pandas, Numba, pydantic and scikit-learn."""
_EXERCISES = {"Weekly": 7, "Parabola": 8, "Boston": 9}


class Parts(NamedTuple):
    """What the commands act on."""

    session: Session
    documents: Documents
    exports: Exports
    tabs: ProjectBar
    data: DataPanel
    selector: MethodSelector
    form: ParameterForm
    results: ResultsPanel
    ask_question: Callable[[], None]
    show_lesson: Callable[[str], None]
    show_manual: Callable[[], None]


class Commands:
    """`of_tab` and `of_plot` are the actions that a right click offers."""

    def __init__(self, window: QMainWindow, parts: Parts) -> None:
        self._window, self._parts, self._session = window, parts, parts.session
        self._conditions: dict[QAction, Callable[[], Any]] = {}
        bar = window.menuBar()
        self._file(bar.addMenu("&File"))
        self._edit(bar.addMenu("&Edit"))
        self._analysis(bar.addMenu("&Analysis"))
        self._view(bar.addMenu("&View"))
        self._learn(bar.addMenu("&Learn"))
        self._help(bar.addMenu("&Help"))
        for signal in (self._session.status_changed, self._session.draft_changed):
            signal.connect(self._enable)
        self._enable()

    def _add(
        self, menu: QMenu, text: str, do: Callable[[], Any], keys: str | Key = "", when: Callable[[], Any] | None = None
    ) -> QAction:
        action = menu.addAction(text)
        action.setShortcuts(
            QKeySequence.keyBindings(keys) if isinstance(keys, Key) else [QKeySequence(each) for each in keys.split()]
        )
        action.triggered.connect(lambda: do())
        if when is not None:
            self._conditions[action] = when
        return action

    def _enable(self) -> None:
        for action, condition in self._conditions.items():
            action.setEnabled(bool(condition()))

    def _has_data(self) -> bool:
        return self._session.dataset is not None

    def _has_result(self) -> bool:
        return self._session.run.record is not None

    def _has_formula(self) -> bool:
        return (record := self._session.run.record) is not None and record.report.spreadsheet is not None

    def _has_model(self) -> bool:
        run = self._session.run
        finished = run.record is not None and run.current and run.record.finished
        return finished and self._session.draft.method["kind"] in ("cross_validation", "nested_cross_validation")

    def _has_tab(self) -> bool:
        return self._session.tab is not None

    def _file(self, menu: QMenu) -> None:
        documents, exports = self._parts.documents, self._parts.exports
        self._add(menu, "&Open…", documents.choose, Key.Open)
        recent = menu.addMenu("Open &recent")
        recent.aboutToShow.connect(
            lambda: self._list(recent, [(str(path), partial(documents.open, path)) for path in documents.recent])
        )
        examples = menu.addMenu("E&xamples")
        for name, label in EXAMPLES.items():
            self._add(examples, label, partial(documents.open_example, name))
        examples.addSeparator()
        for name, exercise in _EXERCISES.items():
            path = ASSETS / "examples" / f"{name}.csv"
            self._add(examples, f"{name}: the data of the book's exercise {exercise}", partial(documents.open, path))
        self._add(menu, "&Import settings…", documents.preview, "Ctrl+I", self._has_data)
        menu.addSeparator()
        self.save = self._add(menu, "&Save project", documents.save, Key.Save, self._has_data)
        self.save.setToolTip("Save the data, every analysis and their results in one file")
        self._add(menu, "Save project &as…", partial(documents.save, True), "Ctrl+Shift+S", self._has_data)
        menu.addSeparator()
        self.export_plot = self._add(menu, "Export &plot…", exports.plot, "Ctrl+E", self._has_result)
        tables = menu.addMenu("Export &table")
        tables.aboutToShow.connect(
            lambda: self._list(tables, [(f"{each.name}…", partial(exports.table, each)) for each in exports.tables])
        )
        self._add(menu, "Export a&nalysis settings…", documents.export_analysis, when=self._has_tab)
        self.report = self._add(
            menu, "Save r&eport…", exports.report, "Ctrl+Shift+E", lambda: self._session.workspace.tabs
        )
        self.report.setToolTip("One web page or PDF with every analysis")
        menu.addSeparator()
        self._add(menu, "&Quit", self._window.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)

    def _list(self, menu: QMenu, items: list[tuple[str, Callable[[], Any]]]) -> None:
        menu.clear()
        for text, do in items:
            self._add(menu, literal(text), do)
        if not items:
            menu.addAction("None yet").setEnabled(False)

    def _edit(self, menu: QMenu) -> None:
        session, exports = self._session, self._parts.exports
        self._add(menu, "&Undo", session.undo, Key.Undo, lambda: session.history)
        self._add(menu, "&Redo", session.redo, Key.Redo, lambda: session.undone)
        menu.addSeparator()
        self._add(menu, "Copy &table", exports.copy_table, Key.Copy, self._has_result)
        copy_plot = self._add(menu, "Copy &plot", exports.copy_plot, "Ctrl+Shift+C", self._has_result)
        self.copy_formula = self._add(
            menu, "Copy as spreadsheet for&mula", exports.copy_formula, when=self._has_formula
        )
        self.copy_formula.setToolTip(
            "A formula for Excel or LibreOffice that gives the same predictions, if it fits in a cell"
        )
        self._add(menu, "Copy as P&ython", partial(exports.copy_code, as_python), when=self._has_result)
        self._add(menu, "Copy as &command", partial(exports.copy_code, as_command), when=self._has_result)
        menu.addSeparator()
        self.edit_figure = self._add(menu, "Edit &figure…", exports.edit_figure, "Ctrl+G", self._has_result)
        self.of_plot = [self.edit_figure, copy_plot, self.export_plot]
        menu.addSeparator()
        self._add(menu, "Paste &data", self._parts.documents.paste, Key.Paste)

    def _analysis(self, menu: QMenu) -> None:
        session = self._session
        self._add(menu, "&New…", self._parts.ask_question, "Ctrl+T", self._has_data)
        self.of_tab = [
            self._add(menu, "&Duplicate", session.duplicate, "Ctrl+Shift+D", self._has_tab),
            self._add(menu, "Rena&me", self._parts.tabs.rename, "F2", self._has_tab),
            self._add(menu, "Move &left", partial(self._move, -1), "Ctrl+Shift+PgUp", self._has_tab),
            self._add(menu, "Move r&ight", partial(self._move, 1), "Ctrl+Shift+PgDown", self._has_tab),
            self._add(menu, "Cl&ose", self._close, "Ctrl+W", self._has_tab),
        ]
        menu.addSeparator()
        self.run = self._add(menu, "&Run", lambda: session.run.start(), "Ctrl+R F5", self._can_run)
        self.resume = QAction("Continue", menu)
        self.resume.triggered.connect(self.run.trigger)
        self._conditions[self.resume] = lambda: self._can_run() and session.run.current and not session.run.forecast
        self.stop = self._add(menu, "&Stop", session.stop, "Esc", lambda: session.run.lane.busy or session.loader.busy)
        self.more = self._add(menu, "&Add more resamples", self._add_resamples, "Ctrl+M", self._can_add)
        self.more.setToolTip("Double the resamples. Those already drawn are kept.")
        menu.addSeparator()
        self.predict = self._add(menu, "&Predict new rows…", self._parts.exports.predict, "Ctrl+P", self._has_model)
        self.predict.setToolTip("Use the model on show for a row that you type, or for a file of new rows")
        menu.addSeparator()
        for number, choice in enumerate(FRONT, 1):
            self._add(
                menu,
                CHOICES[choice].label,
                partial(self._parts.selector.choose, choice),
                f"Ctrl+{number}",
                self._has_tab,
            )
        menu.addSeparator()
        self._add(menu, "Run on a &cluster…", self._choose_cluster)

    def _move(self, step: int) -> None:
        bar = self._parts.tabs.tabs
        if 0 < bar.currentIndex() + step < bar.count():
            bar.moveTab(bar.currentIndex(), bar.currentIndex() + step)

    def _close(self) -> None:
        if (tab := self._session.tab) is not None:
            self._session.remove(tab.key)

    def _step_tab(self, step: int) -> None:
        bar = self._parts.tabs.tabs
        bar.setCurrentIndex((bar.currentIndex() + step) % bar.count())

    def _can_run(self) -> bool:
        run = self._session.run
        invalid = run.error is not None and run.error.field != "scheduler"
        finished = run.current and run.record is not None and run.record.finished and run.forecast is None
        return self._has_tab() and not finished and not run.lane.busy and not invalid

    def _can_add(self) -> bool:
        run = self._session.run
        record = run.record if run.current and not run.lane.busy else None
        return record is not None and record.total >= getattr(record.analysis.method, "resamples", math.inf)

    def _add_resamples(self) -> None:
        if (record := self._session.run.record) is not None:
            self._session.set_field(("method", "resamples"), min(2 * record.total + 1, MOST_RESAMPLES))
            self._session.run.start()

    def _choose_cluster(self) -> None:
        text = (
            "The address of a Dask scheduler, such as tcp://host:8786.\nRuns that wait for the Run button send "
            "their data there.\nLeave it empty to use only this computer."
        )
        address, accepted = QInputDialog.getText(
            self._window, "Run on a cluster", text, text=str(QSettings().value(SCHEDULER_SETTING, ""))
        )
        if accepted:
            QSettings().setValue(SCHEDULER_SETTING, address.strip())

    def _view(self, menu: QMenu) -> None:
        results = self._parts.results
        for text, step, keys in (("Next &analysis", 1, "Ctrl+Tab"), ("Previous anal&ysis", -1, "Ctrl+Shift+Tab")):
            self._add(menu, text, partial(self._step_tab, step), keys, self._has_data)
        for text, step, keys in (("&Next plot", 1, "Ctrl+PgDown"), ("&Previous plot", -1, "Ctrl+PgUp")):
            self._add(menu, text, partial(results.step_plot, step), keys, self._has_result)
        self._add(menu, "Go to the predi&ctors", self._parts.data.predictors.setFocus, "Ctrl+D", self._has_tab)
        self._add(menu, "Go to the pa&rameters", self._parts.form.focus_first, "Ctrl+L", self._has_tab)
        self.of_plot.append(self._add(menu, "Reset &zoom", results.view.reset_zoom, "Ctrl+0", self._has_result))
        themes, group = menu.addMenu("&Theme"), QActionGroup(menu)
        for name in appearance.SCHEMES:
            action = group.addAction(self._add(themes, f"&{name}", partial(appearance.use_scheme, name)))
            action.setCheckable(True)
            action.setChecked(name == appearance.chosen_scheme())

    def _learn(self, menu: QMenu) -> None:
        for name, title in TITLES.items():
            self._add(menu, title, partial(self._parts.show_lesson, name))

    def _help(self, menu: QMenu) -> None:
        self._add(menu, "&Manual", self._parts.show_manual, "F1")
        self._add(menu, "&What is this method?", self._parts.selector.explain.toggle, "Shift+F1", self._has_tab)
        self._add(menu, "&About Resample", self._about).setMenuRole(QAction.MenuRole.AboutRole)

    def _about(self) -> None:
        notice = (ASSETS / "examples" / "NOTICE.md").read_text(encoding="utf-8")
        messages.ask(self._window, _ABOUT, icon=messages.Icon.NoIcon, details=notice)
