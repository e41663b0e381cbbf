"""The main window: the data panel, the method with its parameters, and the results."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QMenu, QScrollArea, QSplitter, QStackedWidget, QVBoxLayout, QWidget

from resample_gui.gui.commands import Commands
from resample_gui.gui.dialogs.crashes import report_exception
from resample_gui.gui.dialogs.manual import Manual
from resample_gui.gui.documents import Documents
from resample_gui.gui.exports import Exports
from resample_gui.gui.panels.data_panel import DataPanel
from resample_gui.gui.panels.form import ParameterForm
from resample_gui.gui.panels.method_selector import MethodSelector
from resample_gui.gui.panels.results import ResultsPanel
from resample_gui.gui.panels.run_bar import RunBar
from resample_gui.gui.panels.welcome import Welcome
from resample_gui.gui.state.session import Session
from resample_gui.gui.widgets.basic import heading
from resample_gui.report.lessons import TITLES

if TYPE_CHECKING:
    from resample_gui.gui.learn import LearnWindow

# Room for the title bar and borders that the desktop adds.
_FRAME = QSize(8, 36)


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.session = session = Session(self)
        examples = QMenu("E&xamples", self)
        self.documents = Documents(self, session)
        self.welcome, self.data = Welcome(self.documents), DataPanel(session, examples)
        self.selector, self.form, self.results = MethodSelector(session), ParameterForm(session), ResultsPanel(session)
        self.exports = Exports(self, session, self.results)
        self.commands = commands = Commands(self, examples)
        self.bar = RunBar(
            session, [commands.run, commands.stop], [commands.more, commands.pin, commands.export_plot, commands.report]
        )
        self._pages, self._panes = QStackedWidget(), QSplitter()
        self._arrange()
        self.setAcceptDrops(True)
        self.data.open_asked.connect(self.documents.choose)
        self.data.preview_asked.connect(self.documents.preview)
        self.documents.filter_refused.connect(self.data.show_filter_error)
        self.documents.simulation_opened.connect(lambda analysis: self.learn.show_analysis(analysis))
        self.welcome.learn.clicked.connect(lambda: self.learn.show_lesson(next(iter(TITLES))))
        self.exports.done.connect(self.bar.status.setText)
        session.data_changed.connect(lambda: self._pages.setCurrentWidget(self._panes))
        session.draft_changed.connect(self._show_title)
        session.crashed.connect(lambda error: report_exception(self, error))
        self._show_title()

    def _arrange(self) -> None:
        settings, method = QWidget(), QScrollArea()
        column = QVBoxLayout(settings)
        for part in (self.selector, heading("Parameters"), self.form):
            column.addWidget(part)
        column.addStretch()
        method.setWidget(settings)
        method.setWidgetResizable(True)
        method.setFrameShape(QScrollArea.Shape.NoFrame)
        method.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        method.setMinimumWidth(19 * self.fontMetrics().height())
        for pane in (self.data, method, self.results):
            self._panes.addWidget(pane)
        self._panes.setChildrenCollapsible(False)
        self._panes.setStretchFactor(2, 1)
        self._panes.setSizes([330, 270, 680])
        self._pages.addWidget(self.welcome)
        self._pages.addWidget(self._panes)
        self.setCentralWidget(centre := QWidget())
        layout = QVBoxLayout(centre)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self._pages, 1)
        layout.addWidget(self.bar)
        self.resize((self.screen().availableSize() - _FRAME).boundedTo(QSize(1400, 840)))
        for name, restore in (
            ("geometry", self.restoreGeometry),
            ("panes", self._panes.restoreState),
            ("results", self.results.splitter.restoreState),
        ):
            if isinstance(state := QSettings().value(f"layout/{name}"), QByteArray):
                restore(state)

    @cached_property
    def learn(self) -> "LearnWindow":
        from resample_gui.gui.learn import LearnWindow

        return LearnWindow(self)

    @cached_property
    def manual(self) -> Manual:
        return Manual(self)

    def _show_title(self) -> None:
        session = self.session
        path = session.file or session.draft.data
        self.setWindowTitle(f"{path.name}[*] – Resample" if path else "Resample[*]")
        self.setWindowModified(session.unsaved)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.documents.open(next(Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()))

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.documents.may_discard():
            event.ignore()
            return
        for name, state in (
            ("geometry", self.saveGeometry()),
            ("panes", self._panes.saveState()),
            ("results", self.results.splitter.saveState()),
        ):
            QSettings().setValue(f"layout/{name}", state)
        self.hide()
        if "learn" in vars(self):
            self.learn.close()
        for part in (self.session, self.exports, self.documents.recovery):
            part.close()
        event.accept()
