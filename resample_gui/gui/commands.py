"""The menus, and the actions that they share with the run bar."""

import math
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QSettings
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QInputDialog, QMenu

from resample_gui.core.methods.bootstrap import MOST_RESAMPLES
from resample_gui.core.version import __version__
from resample_gui.files.assets import ASSETS
from resample_gui.files.command import as_command, as_python
from resample_gui.gui import appearance
from resample_gui.gui.dialogs import messages as dialogs
from resample_gui.gui.documents import EXAMPLES
from resample_gui.gui.panels.method_selector import CHOICES, FRONT
from resample_gui.gui.state.session import SCHEDULER_SETTING
from resample_gui.gui.widgets.basic import literal
from resample_gui.report.lessons import TITLES

if TYPE_CHECKING:
    from resample_gui.gui.window import MainWindow

Key = QKeySequence.StandardKey
_ABOUT = f"""Resample {__version__}

Cross-validation and the bootstrap, as taught in chapter 5 of An Introduction to Statistical Learning by Gareth James, \
Daniela Witten, Trevor Hastie, Robert Tibshirani and Jonathan Taylor.

The Auto, Default and Portfolio data come from that book. The penguins data were collected by Kristen Gorman and the \
Palmer Station LTER, and published by Allison Horst, Alison Hill and Kristen Gorman.

Built with Qt (PySide6, under the LGPL), pyqtgraph, NumPy, SciPy, pandas, Numba, pydantic and scikit-learn."""


class Commands:
    def __init__(self, window: "MainWindow", examples: QMenu) -> None:
        self._window, self._session = window, window.session
        self._conditions: dict[QAction, Callable[[], Any]] = {}
        bar = window.menuBar()
        self._file(bar.addMenu("&File"), examples)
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
        return self._session.outcome is not None

    def _file(self, menu: QMenu, examples: QMenu) -> None:
        documents, exports = self._window.documents, self._window.exports
        self._add(menu, "&Open…", documents.choose, Key.Open)
        recent = menu.addMenu("Open &recent")
        recent.aboutToShow.connect(
            lambda: self._list(recent, [(str(path), partial(documents.open, path)) for path in documents.recent])
        )
        menu.addMenu(examples)
        for name, label in EXAMPLES.items():
            self._add(examples, label, partial(documents.open_example, name))
        self._add(menu, "&Import settings…", documents.preview, "Ctrl+I", self._has_data)
        menu.addSeparator()
        self._add(menu, "&Save analysis", documents.save, Key.Save, self._has_data)
        self._add(menu, "Save analysis &as…", partial(documents.save, True), "Ctrl+Shift+S", self._has_data)
        menu.addSeparator()
        self.export_plot = self._add(menu, "Export &plot…", exports.plot, "Ctrl+E", self._has_result)
        tables = menu.addMenu("Export &table")
        tables.aboutToShow.connect(
            lambda: self._list(tables, [(f"{each.name}…", partial(exports.table, each)) for each in exports.tables])
        )
        self.report = self._add(menu, "Save r&eport…", exports.report, "Ctrl+Shift+E", self._has_result)
        menu.addSeparator()
        self._add(menu, "&Quit", self._window.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)

    def _list(self, menu: QMenu, items: list[tuple[str, Callable[[], Any]]]) -> None:
        menu.clear()
        for text, do in items:
            self._add(menu, literal(text), do)
        if not items:
            menu.addAction("None yet").setEnabled(False)

    def _edit(self, menu: QMenu) -> None:
        session, exports = self._session, self._window.exports
        self._add(menu, "&Undo", session.undo, Key.Undo, lambda: session.history)
        self._add(menu, "&Redo", session.redo, Key.Redo, lambda: session.undone)
        menu.addSeparator()
        self._add(menu, "Copy &table", exports.copy_table, Key.Copy, self._has_result)
        self._add(menu, "Copy &plot", exports.copy_plot, "Ctrl+Shift+C", self._has_result)
        self._add(menu, "Copy as P&ython", partial(exports.copy_code, as_python), when=self._has_result)
        self._add(menu, "Copy as &command", partial(exports.copy_code, as_command), when=self._has_result)
        menu.addSeparator()
        self._add(menu, "Paste &data", self._window.documents.paste, Key.Paste)

    def _analysis(self, menu: QMenu) -> None:
        session = self._session
        self.run = self._add(menu, "&Run", session.run, "Ctrl+R F5", self._can_run)
        self.stop = self._add(menu, "&Stop", session.stop, "Esc", lambda: session.runner.busy or session.loader.busy)
        self.more = self._add(menu, "&Add more resamples", self._add_resamples, "Ctrl+M", self._can_add)
        self.more.setToolTip("Double the resamples. Those already drawn are kept.")
        self.pin = self._add(menu, "&Pin", self._window.results.pin, "Ctrl+P", self._has_result)
        self.pin.setToolTip("Keep this result, to revisit or to overlay on others")
        menu.addSeparator()
        for number, choice in enumerate(FRONT, 1):
            self._add(
                menu,
                CHOICES[choice].label,
                partial(self._window.selector.choose, choice),
                f"Ctrl+{number}",
                self._has_data,
            )
        menu.addSeparator()
        self._add(menu, "Run on a &cluster…", self._choose_cluster)

    def _can_run(self) -> bool:
        session = self._session
        invalid = session.error is not None and session.error.field != "scheduler"
        finished = (
            session.current and session.outcome is not None and session.outcome.full and session.outcome.result.complete
        )
        return self._has_data() and not finished and not session.runner.busy and not invalid

    def _can_add(self) -> bool:
        outcome = self._session.outcome if self._session.current else None
        return outcome is not None and outcome.result.total >= getattr(outcome.analysis.method, "resamples", math.inf)

    def _add_resamples(self) -> None:
        if (outcome := self._session.outcome) is not None:
            self._session.set_field(("method", "resamples"), min(2 * outcome.result.total + 1, MOST_RESAMPLES))
            self._session.run()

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
        results = self._window.results
        for text, step, keys in (("&Next plot", 1, "Ctrl+PgDown"), ("&Previous plot", -1, "Ctrl+PgUp")):
            self._add(menu, text, partial(results.step_plot, step), keys, self._has_result)
        self._add(menu, "Go to the &columns", self._window.data.columns.setFocus, "Ctrl+D", self._has_data)
        self._add(menu, "Go to the pa&rameters", self._window.form.focus_first, "Ctrl+L", self._has_data)
        self._add(menu, "Reset &zoom", results.view.reset_zoom, "Ctrl+0", self._has_result)
        themes, group = menu.addMenu("&Theme"), QActionGroup(menu)
        for name in appearance.SCHEMES:
            action = group.addAction(self._add(themes, f"&{name}", partial(appearance.use_scheme, name)))
            action.setCheckable(True)
            action.setChecked(name == appearance.chosen_scheme())

    def _learn(self, menu: QMenu) -> None:
        def show(name: str) -> None:
            self._window.learn.show_lesson(name)

        for name, title in TITLES.items():
            self._add(menu, title, partial(show, name))

    def _help(self, menu: QMenu) -> None:
        self._add(menu, "&Manual", lambda: self._window.manual.show(), "F1")
        self._add(menu, "&What is this method?", self._window.selector.explain.toggle, "Shift+F1", self._has_data)
        self._add(menu, "&About Resample", self._about).setMenuRole(QAction.MenuRole.AboutRole)

    def _about(self) -> None:
        notice = (ASSETS / "examples" / "NOTICE.md").read_text(encoding="utf-8")
        dialogs.ask(self._window, _ABOUT, icon=dialogs.Icon.NoIcon, details=notice)
