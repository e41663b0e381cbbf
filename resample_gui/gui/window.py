"""The main window: a tab for the data and its questions, and one for each analysis with its settings and result."""

from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QSettings, QSize
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QSplitter, QStackedWidget, QWidget

from resample_gui.core.analysis import Analysis
from resample_gui.core.problems import Fix, warning
from resample_gui.gui.commands import Commands, Parts
from resample_gui.gui.dialogs import messages
from resample_gui.gui.dialogs.crashes import report_exception
from resample_gui.gui.dialogs.manual import Manual
from resample_gui.gui.documents import Documents
from resample_gui.gui.exports import Exports
from resample_gui.gui.panels.data_page import DataPage
from resample_gui.gui.panels.data_panel import DataPanel
from resample_gui.gui.panels.form import ParameterForm
from resample_gui.gui.panels.method_selector import MethodSelector
from resample_gui.gui.panels.project_bar import ProjectBar
from resample_gui.gui.panels.question_panel import QuestionPanel
from resample_gui.gui.panels.results import ResultsPanel
from resample_gui.gui.panels.run_bar import RunBar
from resample_gui.gui.panels.welcome import Welcome
from resample_gui.gui.state.recovery import Locker
from resample_gui.gui.state.session import Session
from resample_gui.gui.state.watcher import DataWatcher
from resample_gui.gui.widgets.basic import across, down, heading, sidebar, styled, tool
from resample_gui.gui.widgets.problem_list import ProblemList
from resample_gui.report.lessons import TITLES

if TYPE_CHECKING:
    from resample_gui.gui.learn import LearnWindow

# Room for the title bar and borders that the desktop adds.
_FRAME = QSize(8, 36)
_SIDE_WIDTH, _SIDE_MARGINS = 400, (16, 14, 16, 10)
_RELOAD = Fix("Reload and run again", {})


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        locker = Locker.new()
        self.session = session = Session(locker.data, partial(messages.about_stopping, self), self)
        self.documents, self.watcher = Documents(self, session, locker), DataWatcher(session)
        self.welcome, self.tabs, self.notices = Welcome(), ProjectBar(session), ProblemList("About the data file")
        self.questions, self.data_page = QuestionPanel(session), DataPage(session)
        self.data, self.selector, self.form = DataPanel(session), MethodSelector(session), ParameterForm(session)
        self.results = ResultsPanel(session)
        self.exports = Exports(self, session, self.results)
        self.commands = commands = Commands(self, self._parts())
        self.bar = RunBar(
            session,
            {
                commands.more: ("More resamples", "add"),
                commands.resume: ("Continue", "run"),
                commands.stop: ("Stop", "stop"),
            },
        )
        self.tabs.add_actions(
            commands.of_tab,
            [
                tool("Predict…", "predict", commands.predict),
                tool("Save", "save", commands.save),
                tool("Report…", "report", commands.report),
            ],
        )
        self.results.add_actions(
            commands.of_plot,
            [tool("Edit", "edit", commands.edit_figure), tool("Export…", "export", commands.export_plot)],
        )
        self.results.strip.add_to_model([tool("Copy as formula", "table", commands.copy_formula)])
        self._pages, self._of_data, self._of_analysis = QStackedWidget(), QSplitter(), QSplitter()
        self._notice_strip = styled(QWidget(), "notice")
        self._arrange()
        self._connect()
        self.welcome.show_recent(self.documents.recent)
        self._show_page()

    def _parts(self) -> Parts:
        return Parts(
            self.session,
            self.documents,
            self.exports,
            self.tabs,
            self.data,
            self.selector,
            self.form,
            self.results,
            ask_question=self._ask_question,
            show_lesson=lambda name: self.learn.show_lesson(name),
            show_manual=lambda: self.manual.show(),
        )

    def _arrange(self) -> None:
        settings = down(
            self.data, self.selector, down(heading("Parameters"), self.form), None, margins=_SIDE_MARGINS, spacing=14
        )
        for panes, side, page in (
            (self._of_data, down(self.questions, None, margins=_SIDE_MARGINS), self.data_page),
            (self._of_analysis, settings, self.results),
        ):
            panes.addWidget(sidebar(side))
            panes.addWidget(page)
            panes.setChildrenCollapsible(False)
            panes.setHandleWidth(0)
            panes.setStretchFactor(1, 1)
            panes.setSizes([_SIDE_WIDTH, 900])
        for each in (self.welcome, self._of_data, self._of_analysis):
            self._pages.addWidget(each)
        self._notice_strip.setLayout(across(self.notices, margins=(14, 6, 14, 4)))
        layout = down(self.tabs, self._notice_strip, self._pages, self.bar, spacing=0)
        layout.setStretch(2, 1)
        self.setCentralWidget(centre := QWidget())
        centre.setLayout(layout)
        self.setAcceptDrops(True)
        self.resize((self.screen().availableSize() - _FRAME).boundedTo(QSize(1500, 900)))
        for name, restore in (
            ("geometry", self.restoreGeometry),
            ("columns", self._of_analysis.restoreState),
            ("results", self.results.splitter.restoreState),
        ):
            if isinstance(state := QSettings().value(f"layout/{name}"), QByteArray):
                restore(state)

    def _connect(self) -> None:
        session, documents = self.session, self.documents
        self.welcome.open_asked.connect(documents.choose)
        self.welcome.file_chosen.connect(documents.open)
        self.welcome.example_chosen.connect(documents.open_example)
        self.welcome.learn_asked.connect(lambda: self.learn.show_lesson(next(iter(TITLES))))
        self.tabs.question_asked.connect(self._ask_question)
        self.data_page.preview_asked.connect(documents.preview)
        self.notices.fix_chosen.connect(session.reload)
        self.watcher.changed.connect(self._show_page)
        documents.filter_refused.connect(self.data_page.show_filter_error)
        documents.simulation_opened.connect(lambda analysis: self.learn.show_analysis(analysis))
        for source in (documents, self.exports):
            source.done.connect(self.bar.status.setText)
        session.draft_changed.connect(self._show_page)
        session.status_changed.connect(self._show_status)
        session.crashed.connect(lambda error: report_exception(self, error))

    @cached_property
    def learn(self) -> "LearnWindow":
        from resample_gui.gui.learn import LearnWindow

        return LearnWindow(self.session, self._open_from_lesson)

    @cached_property
    def manual(self) -> Manual:
        return Manual(self)

    def _open_from_lesson(self, analysis: Analysis) -> None:
        self.raise_()
        self.activateWindow()
        self.documents.open_analysis(analysis)

    def _ask_question(self) -> None:
        self.session.show(None)
        next(iter(self.questions.cards.values())).setFocus()

    def _show_page(self) -> None:
        session, dataset = self.session, self.session.dataset
        self._pages.setCurrentWidget(
            self.welcome if dataset is None else self._of_analysis if session.tab else self._of_data
        )
        self.tabs.setVisible(dataset is not None)
        notices = list(session.notices)
        if dataset is not None and self.watcher.differs:
            notices = [
                warning(
                    f'"{dataset.path.name}" has changed on disk. The results here are of the data as it was.', _RELOAD
                )
            ]
        self.notices.show_problems(notices)
        self._notice_strip.setVisible(bool(notices))
        path = session.file or (dataset.path if dataset else None)
        self.setWindowTitle(f"{path.name}[*] – Resample" if path else "Resample[*]")
        self._show_status()

    def _show_status(self) -> None:
        self.bar.setVisible(self.session.dataset is not None or self.session.opening is not None)
        self.setWindowModified(self.session.unsaved)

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
            ("columns", self._of_analysis.saveState()),
            ("results", self.results.splitter.saveState()),
        ):
            QSettings().setValue(f"layout/{name}", state)
        self.hide()
        if "learn" in vars(self):
            self.learn.close()
        for part in (self.watcher, self.exports, self.session, self.documents.recovery):
            part.close()
        event.accept()
