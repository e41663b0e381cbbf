"""The results: the finding, the plots, the tables and the warnings."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QSplitter, QStackedWidget, QTabBar, QVBoxLayout, QWidget

from resample_gui.core.problems import note, warning
from resample_gui.gui.panels.pins import Pins
from resample_gui.gui.state.session import Session
from resample_gui.gui.widgets.basic import Choice, ProblemList, Text
from resample_gui.gui.widgets.table_views import DataView, GridView
from resample_gui.plot.view import ChartView
from resample_gui.report.content import Report, overlaid
from resample_gui.report.wording import duration

DATA, METHODS, PINNED = "Data", "Write-up", "Pinned"


class _Tabs(QTabBar):
    """Returns to the tab that the user last chose, whenever that is there."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._wanted = ""
        self.setAccessibleName(name)
        self.setExpanding(False)
        self.setDrawBase(False)
        self.currentChanged.connect(self._remember)

    @property
    def names(self) -> list[str]:
        return [self.tabText(index) for index in range(self.count())]

    @property
    def name(self) -> str:
        return self.tabText(self.currentIndex())

    def choose(self, name: str) -> None:
        if name in self.names:
            self.setCurrentIndex(self.names.index(name))

    def offer(self, names: Sequence[str]) -> None:
        if list(names) != self.names:
            self.blockSignals(True)
            while self.count():
                self.removeTab(0)
            for name in names:
                self.addTab(name)
            self.choose(self._wanted)
            self.blockSignals(False)

    def _remember(self) -> None:
        self._wanted = self.name


class ResultsPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.report: Report | None = None
        self.banner, self.problems = ProblemList("Why there is no new result"), ProblemList("Warnings and notes")
        self.headline, self.methods = Text(scale=1.15, bold=True), Text()
        self.plot_tabs, self.table_tabs, self.subject = (
            _Tabs("Plots"),
            _Tabs("Tables"),
            Choice("Model or statistic shown"),
        )
        self.view, self.data, self.grid, self.pins = ChartView(), DataView(), GridView(), Pins()
        self._plots, self._tables = QStackedWidget(), QStackedWidget()
        self.splitter = QSplitter(Qt.Orientation.Vertical)
        self._arrange()
        for tabs in (self.plot_tabs, self.table_tabs):
            tabs.currentChanged.connect(self._show_tabs)
        for problems in (self.banner, self.problems):
            problems.fix_chosen.connect(session.apply_fix)
        self.subject.chosen.connect(session.set_focus)
        self.view.picked.connect(self._pick)
        self.grid.row_chosen.connect(session.set_focus)
        self.pins.changed.connect(self._show_outcome)
        self.pins.revisit_asked.connect(session.revisit)
        session.outcome_changed.connect(self._show_outcome)
        session.status_changed.connect(self._show_status)

    def _arrange(self) -> None:
        for text in (self.headline, self.methods):
            text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            text.setAlignment(Qt.AlignmentFlag.AlignTop)
        # Room for two lines keeps the plot from jumping as the sentence changes.
        self.headline.setMinimumHeight(2 * self.headline.fontMetrics().lineSpacing())
        self.methods.setMargin(6)
        self.subject.setToolTip("Which model or statistic the detailed plots show")
        self.subject.setMinimumContentsLength(30)
        for stack, pages in (
            (self._plots, (self.view, self.data)),
            (self._tables, (self.grid, self.methods, self.pins)),
        ):
            for page in pages:
                stack.addWidget(page)
        for tabs, stack, extra in ((self.plot_tabs, self._plots, None), (self.table_tabs, self._tables, self.subject)):
            pane, bar = QWidget(), QHBoxLayout()
            layout = QVBoxLayout(pane)
            layout.setContentsMargins(0, 0, 0, 0)
            layout.setSpacing(2)
            layout.addLayout(bar)
            layout.addWidget(stack, 1)
            bar.addWidget(tabs, 1)
            if extra:
                bar.addWidget(extra)
            self.splitter.addWidget(pane)
        self.splitter.setChildrenCollapsible(False)
        self.splitter.setStretchFactor(0, 3)
        self.splitter.setStretchFactor(1, 1)
        self.splitter.setSizes([700, 270])
        layout = QVBoxLayout(self)
        for part, stretch in ((self.banner, 0), (self.headline, 0), (self.splitter, 1), (self.problems, 0)):
            layout.addWidget(part, stretch)

    def pin(self) -> None:
        if self._session.outcome is not None:
            self.pins.pin(self._session.outcome)
            self.table_tabs.choose(PINNED)

    def step_plot(self, step: int) -> None:
        self.plot_tabs.setCurrentIndex((self.plot_tabs.currentIndex() + step) % self.plot_tabs.count())

    def _show_outcome(self) -> None:
        outcome = self._session.outcome
        self.report = report = overlaid(outcome.report, self.pins.overlays(outcome)) if outcome else None
        self.headline.setText(report.headline if report else "")
        self.methods.setText(report.methods if report else "")
        self.plot_tabs.offer([*(chart.name for chart in (report.charts if report else ())), DATA])
        self.table_tabs.offer(
            [
                *([*(grid.name for grid in report.grids), METHODS] if report else ()),
                *([PINNED] if self.pins.outcomes else []),
            ]
        )
        self.subject.offer(
            list(enumerate(report.subjects)) if report else [], report.focus if report and report.subjects else None
        )
        # Where a table has a row for each, its rows do the choosing.
        self.subject.setVisible(report is not None and len(report.subjects) > 1 and not report.grids[0].follows_focus)
        self._show_tabs()

    def _show_tabs(self) -> None:
        report, dataset = self.report, self._session.dataset
        chart = next((chart for chart in report.charts if chart.name == self.plot_tabs.name), None) if report else None
        grid = next((grid for grid in report.grids if grid.name == self.table_tabs.name), None) if report else None
        self.view.show_chart(chart)
        if chart is None and dataset is not None:
            self.data.show_table(dataset.table)
        self._plots.setCurrentWidget(self.data if chart is None else self.view)
        if grid is not None and report is not None:
            self.grid.show_grid(grid, report.focus)
        self._tables.setCurrentWidget(
            self.grid if grid else self.pins if self.table_tabs.name == PINNED else self.methods
        )

    def _show_status(self) -> None:
        session, notices = self._session, list(self._session.notices)
        stale = session.outcome is not None and not session.current and not session.runner.busy
        earlier = " The result below is from earlier settings." if stale else ""
        if session.error is not None:
            notices.append(warning(f"{session.error}{earlier}", session.error.fix))
        elif session.forecast is not None:
            notices.append(
                note(f"This will take about {duration(session.forecast.waiting)}. Press Run to start.{earlier}")
            )
        elif stale:
            notices.append(note(f"Press Run for a result with the present settings.{earlier}"))
        self.banner.show_problems(notices)
        self.headline.setEnabled(not stale)
        # What was said of reading the file stands in the data panel.
        read = session.outcome.dataset.table.problems if session.outcome else ()
        problems = [each for each in (self.report.problems if self.report and not stale else ()) if each not in read]
        # While the next result is on its way, a fix for the last one may no longer fit the form.
        self.problems.show_problems(problems if session.current else [replace(each, fix=None) for each in problems])

    def _pick(self, subject: int) -> None:
        self._session.set_focus(subject)
        self.plot_tabs.choose("Fit" if "Fit" in self.plot_tabs.names else "Distribution")
