"""The results: the finding, the plots, the tables and the warnings."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QAction, QIcon, QResizeEvent
from PySide6.QtWidgets import QMenu, QPlainTextEdit, QPushButton, QSizePolicy, QSplitter, QStackedWidget, QWidget

from resample_gui.core.problems import Fix, Problem, counted, note, warning
from resample_gui.gui.panels.plot_strip import PlotStrip
from resample_gui.gui.state.session import Session
from resample_gui.gui.widgets.basic import Choice, Text, across, button, down, literal, styled, tool
from resample_gui.gui.widgets.problem_list import ProblemList, severity_icon
from resample_gui.gui.widgets.table_views import GridView
from resample_gui.gui.widgets.tabs import Tabs
from resample_gui.gui.widgets.veil import Veil
from resample_gui.plot.view import ChartView
from resample_gui.report.content import Report, can_overlay
from resample_gui.report.wording import duration

WRITE_UP, NOTES, WARNINGS = "Write-up", "Notes", "Warnings"
# A new result usually arrives sooner than this, and the last one is then not greyed in between.
_GREY_MS = 350
_COMPANIONS = {
    "Model": ("Coefficients", "Leaves"),
    "Importance": ("Importance",),
    "Comparison": ("Differences",),
    **dict.fromkeys(("Error curve", "Scores"), ("Results",)),
    **dict.fromkeys(("Confusion", "ROC", "Calibration", "Decision", "Predictions"), ("Performance",)),
}


class ResultsPanel(QWidget):
    """`report` is what is on show, with its overlays and the user's edits."""

    chart_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.report: Report | None = None
        self.headline, self.write_up, self.notes = Text(scale=1.25), QPlainTextEdit(), QPlainTextEdit()
        self.plot_tabs, self.table_tabs = Tabs("Plots"), Tabs("Tables")
        self.subject, self.along = Choice("Model or statistic shown"), Choice("Predictor that the fit is drawn along")
        self.view, self.grid, self.problems = ChartView(), GridView(), ProblemList("Warnings and notes", None)
        self.summary, self.overlays, self.plot_menu = styled(QPushButton(), "line"), QMenu(self), QMenu(self)
        self.overlay = tool("Overlay", "layers", self.overlays, "Draw other analyses over this plot")
        self.strip, self.offer = PlotStrip(session), styled(button("", self._take_offer), "link")
        self._offered: Fix | None = None
        self._tables, self.splitter = QStackedWidget(), QSplitter(Qt.Orientation.Vertical)
        self._arrange()
        self.veil = Veil(self, lambda: session.run.start())
        self._grey = QTimer(self, singleShot=True, interval=_GREY_MS)
        self.banner, self._waited = self.veil.reasons, False
        for tabs in (self.plot_tabs, self.table_tabs):
            tabs.currentChanged.connect(self._show_tabs)
        self.plot_tabs.currentChanged.connect(self._show_companion)
        for problems in (self.banner, self.problems):
            problems.fix_chosen.connect(session.apply_fix)
        self.subject.chosen.connect(session.set_focus)
        self.along.chosen.connect(lambda name: session.change_tab(along=name))
        self.view.picked.connect(self._pick)
        self.view.customContextMenuRequested.connect(lambda at: self.plot_menu.popup(self.view.mapToGlobal(at)))
        self.grid.row_chosen.connect(session.set_focus)
        self.summary.clicked.connect(self._open_warnings)
        self.notes.textChanged.connect(self._note)
        self.overlays.aboutToShow.connect(self._offer_overlays)
        self._grey.timeout.connect(self._waited_enough)
        session.draft_changed.connect(self._show_notes)
        session.outcome_changed.connect(self._show_outcome)
        session.status_changed.connect(self._show_status)

    def _arrange(self) -> None:
        self.headline.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.headline.setAlignment(Qt.AlignmentFlag.AlignTop)
        # Room for two lines keeps the plot from jumping as the sentence changes.
        self.headline.setMinimumHeight(2 * self.headline.fontMetrics().lineSpacing() + 2)
        self.write_up.setReadOnly(True)
        self.notes.setPlaceholderText(
            "Your own notes on this analysis. They are saved with it, and appear in the report."
        )
        for text, name in ((self.write_up, "Results and methods paragraphs"), (self.notes, "Notes")):
            text.setAccessibleName(name)
            text.setTabChangesFocus(True)
        self.subject.setToolTip("Which model or statistic the detailed plots show")
        self.subject.setMinimumContentsLength(22)
        self.along.setMinimumContentsLength(16)
        self.summary.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.summary.setFixedHeight(self.fontMetrics().height() + 12)
        self.view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        for page in (self.grid, self.write_up, self.notes, self.problems):
            self._tables.addWidget(page)
        self._plot_bar = across(self.plot_tabs, self.along, self.overlay, spacing=2)
        for bar, body in ((self._plot_bar, self.view), (across(self.table_tabs, self.subject), self._tables)):
            bar.setStretch(0, 1)
            pane, layout = QWidget(), down(bar, spacing=4)
            layout.addWidget(body, 1)
            if body is self.view:
                layout.addWidget(self.strip)
            pane.setLayout(layout)
            self.splitter.addWidget(pane)
        self.splitter.setChildrenCollapsible(False)
        self.splitter.setStretchFactor(0, 3)
        self.splitter.setStretchFactor(1, 1)
        self.splitter.setSizes([720, 280])
        layout = down(
            self.headline, self.splitter, foot := across(self.summary, self.offer), margins=(18, 12, 18, 2), spacing=4
        )
        layout.setStretch(1, 1)
        foot.setStretch(0, 1)
        styled(self, "page").setLayout(layout)

    def add_actions(self, of_plot: Sequence[QAction], buttons: Sequence[QWidget]) -> None:
        self.plot_menu.addActions(of_plot)
        for each in buttons:
            self._plot_bar.addWidget(each)

    def step_plot(self, step: int) -> None:
        self.plot_tabs.setCurrentIndex((self.plot_tabs.currentIndex() + step) % self.plot_tabs.count())

    def _show_outcome(self) -> None:
        tab = self._session.tab
        self.report = report = self._session.report_of(tab) if tab else None
        self.headline.setText(report.headline if report else "")
        self.plot_tabs.offer([chart.name for chart in report.charts] if report else [])
        names = [*(grid.name for grid in report.grids), WRITE_UP] if report else []
        self.table_tabs.offer([*names, NOTES, WARNINGS] if report and report.problems else [*names, NOTES])
        self.subject.offer(
            list(enumerate(report.subjects)) if report else [], report.focus if report and report.subjects else None
        )
        self._show_tabs()

    def _show_tabs(self) -> None:
        report, name = self.report, self.table_tabs.name
        chart = next((chart for chart in report.charts if chart.name == self.plot_tabs.name), None) if report else None
        grid = next((grid for grid in report.grids if grid.name == name), None) if report else None
        self.view.show_chart(chart)
        self.strip.show_for(report, self.plot_tabs.name)
        predictors = report.predictors if report and chart and chart.name == "Fit" else ()
        self.along.offer(
            [(each, f"Along {each}") for each in predictors], report.along if report and predictors else None
        )
        self.along.setVisible(len(predictors) > 1)
        self.overlay.setVisible(self.plot_tabs.currentIndex() == 0 and len(self._session.workspace.tabs) > 1)
        if grid is not None and report is not None:
            self.grid.show_grid(grid, report.focus)
        elif name == WRITE_UP and report is not None:
            self.write_up.setPlainText(paragraphs(report))
        # Where a table has a row for each, its rows do the choosing.
        self.subject.setVisible(
            report is not None and len(report.subjects) > 1 and grid is not None and not grid.follows_focus
        )
        pages = {WRITE_UP: self.write_up, NOTES: self.notes, WARNINGS: self.problems}
        self._tables.setCurrentWidget(self.grid if grid else pages.get(name, self.notes))
        self.chart_changed.emit()

    def _show_companion(self) -> None:
        """A plot brings up the table that goes with it, unless words are being read or written there."""
        if self.table_tabs.name not in (WRITE_UP, NOTES, WARNINGS) and (wanted := _COMPANIONS.get(self.plot_tabs.name)):
            self.table_tabs.choose(next((name for name in wanted if name in self.table_tabs.names), wanted[0]))

    def _show_notes(self) -> None:
        if (tab := self._session.tab) is not None and tab.notes != self.notes.toPlainText():
            self.notes.setPlainText(tab.notes)

    def _note(self) -> None:
        self._session.change_tab(("notes",), notes=self.notes.toPlainText())

    def _waited_enough(self) -> None:
        self._waited = True
        self._show_status()

    def _show_status(self) -> None:
        run = self._session.run
        stale = run.record is not None and not run.current
        if not (stale and run.busy):
            self._grey.stop()
            self._waited = False
        elif not self._waited and not self._grey.isActive():
            self._grey.start()
        earlier, reasons = " The result beneath is from earlier settings." if stale else "", []
        if run.error is not None:
            reasons = [warning(f"{run.error}{earlier}", run.error.fix)]
        elif run.forecast is not None:
            what = "Showing that means running the analysis again, which" if run.current else "This"
            reasons = [note(f"{what} will take about {duration(run.forecast.waiting)}. Press Run to start.{earlier}")]
        elif not run.current and not run.busy and self._session.tab is not None:
            reasons = [note(f"Press Run for a result with the present settings.{earlier}")]
        self.veil.cover(stale and (self._waited or not run.busy), reasons, bool(reasons) and run.error is None)
        self._show_problems(self.report.problems if self.report else (), run.current)

    def _show_problems(self, problems: Sequence[Problem], current: bool) -> None:
        # A fix for a result that is out of date may no longer fit the form.
        self.problems.show_problems(problems if current else [replace(each, fix=None) for each in problems])
        warnings = sum(each.severity == "warning" for each in problems)
        counts = [
            counted(count, noun) for count, noun in ((warnings, "warning"), (len(problems) - warnings, "note")) if count
        ]
        text = f"{' and '.join(counts)}: {problems[0].message}" if problems else ""
        # Rows that are being lost can be saved from here, without opening the list.
        self._offered = next((each.fix for each in problems if current and each.exclusion and each.fix), None)
        self.offer.setText(literal(self._offered.label) if self._offered else "")
        self.offer.setVisible(self._offered is not None)
        room = self.width() - 80 - (self.offer.sizeHint().width() if self._offered else 0)
        self.summary.setText(literal(self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, room)))
        self.summary.setIcon(severity_icon(problems[0]) if problems else QIcon())
        self.summary.setToolTip("Click to read them all" if problems else "")
        self.summary.setEnabled(bool(problems))

    def _take_offer(self) -> None:
        if self._offered is not None:
            self._session.apply_fix(self._offered.changes)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._show_status()

    def _open_warnings(self) -> None:
        first = self.table_tabs.names[0]
        self.table_tabs.choose(first if self.table_tabs.name == WARNINGS else WARNINGS)

    def _offer_overlays(self) -> None:
        session = self._session
        self.overlays.clear()
        if (tab := session.tab) is None or (own := session.run.record) is None:
            return
        for number, other in enumerate(session.workspace.tabs, 1):
            if other is not tab:
                record, drawn = session.runs[other.key].record, other.key in tab.overlays
                fits = record is not None and can_overlay(own.report, record.report)
                action = self.overlays.addAction(
                    literal(f"{number}  {other.title}{'' if fits else '  (has other axes)'}")
                )
                action.setCheckable(True)
                action.setChecked(drawn)
                action.setEnabled(fits or drawn)
                keys = tuple(key for key in tab.overlays if key != other.key) if drawn else (*tab.overlays, other.key)
                action.triggered.connect(lambda _=False, keys=keys: session.change_tab(overlays=keys))

    def _pick(self, subject: int) -> None:
        self._session.set_focus(subject)
        self.plot_tabs.choose("Distribution" if "Distribution" in self.plot_tabs.names else "Fit")


def paragraphs(report: Report) -> str:
    return "\n\n".join(filter(None, [report.results, report.methods]))
