"""The Learn window: a lesson's text beside its live plots."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QFont, QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QComboBox,
    QHBoxLayout,
    QLabel,
    QListWidget,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from resample_gui.core.analysis import Analysis
from resample_gui.core.methods.simulation import Simulation
from resample_gui.core.problems import InputError, Problem
from resample_gui.gui.dialogs import messages
from resample_gui.gui.dialogs.crashes import report_exception
from resample_gui.gui.learn import handover
from resample_gui.gui.learn.controls import Controls, Player, toggle
from resample_gui.gui.learn.plots import Plots
from resample_gui.gui.learn.stage import Stage
from resample_gui.gui.state.session import Session
from resample_gui.gui.widgets.basic import Text, button
from resample_gui.report.lessons import TITLES
from resample_gui.report.lessons.base import OwnData, Values
from resample_gui.report.lessons.catalogue import LESSONS
from resample_gui.report.lessons.lab import settings_of

# Presenting enlarges by this much on a screen of this size, and in proportion on any other.
_ENLARGED, _PROJECTOR, _LEAST_ENLARGED = 1.4, QSize(1366, 768), 1.1
# A dragged slider restarts the run no more often than this, or no run would live to show a result.
_RESTART_MS = 70
_NAMES = list(TITLES)


def _remark(problem: Problem) -> str:
    return f"⚠ {problem.message}" if problem.severity == "warning" else problem.message


class LearnWindow(QWidget):
    """Each lesson keeps its settings for as long as the window lives."""

    def __init__(self, session: Session, open_analysis: Callable[[Analysis], None]) -> None:
        super().__init__()
        self._session, self._open_analysis, self.name = session, open_analysis, _NAMES[0]
        self._values = {name: lesson.start for name, lesson in LESSONS.items()}
        self._own: OwnData | None = None
        self._waiting, self._restart = False, QTimer(self, singleShot=True, interval=_RESTART_MS)
        self.stage, self.lessons, self.player = Stage(self), QListWidget(), Player()
        self.title, self.text = Text(scale=1.4, bold=True), Text(scale=1.1)
        self.finding, self.remarks, self.progress = Text(scale=1.15), Text(), QLabel()
        self.plots, self.controls = Plots(), Controls([], {})
        self.reseed = button("", self._reseed, "Use the next seed (Ctrl+R)")
        self.open = button("&Open in main window", self._open, "Run this set-up as an ordinary analysis")
        self.save = button("Sa&ve…", self._save, "Save this simulation as an analysis file")
        self.export = button("&Export…", self._export, "Save or copy these plots (Ctrl+E)")
        self._side, self._column = QWidget(), QVBoxLayout()
        self.notes = toggle("&Notes", self._show_notes, "Show the lessons and the text")
        self.present = toggle("Presen&t", self._present, "Enlarge text and lines, on the whole screen (F5)")
        self.next = button("Next &lesson", partial(self._turn, 1), "Go on to the next lesson (Ctrl+Page Down)")
        self._arrows: list[QShortcut] = []
        self._arrange_side()
        self._arrange()
        self._connect()
        self.notes.setChecked(True)
        self._sizes: dict[QWidget, float] = {each: each.font().pointSizeF() for each in self.findChildren(Text)}
        self._enlarge()
        self.resize((self.screen().availableSize() - QSize(8, 36)).boundedTo(QSize(1400, 800)))

    def _arrange_side(self) -> None:
        self.lessons.addItems(list(TITLES.values()))
        self.lessons.setAccessibleName("Lessons")
        self.lessons.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for each in (self.text, self.finding):
            each.setAlignment(Qt.AlignmentFlag.AlignTop)
        page = QScrollArea(widgetResizable=True)
        page.setAccessibleName("Lesson text")
        page.setFrameShape(QScrollArea.Shape.NoFrame)
        page.setWidget(self.text)
        side = QVBoxLayout(self._side)
        side.setContentsMargins(0, 0, 8, 0)
        side.setSpacing(12)
        side.addWidget(self.lessons)
        side.addWidget(page, 1)

    def _arrange(self) -> None:
        top, bottom = QHBoxLayout(), QHBoxLayout()
        part: QWidget
        for part in (self.title, self.notes, self.present, self.next):
            top.addWidget(part, part is self.title)
        for part in (self.reseed, self.progress, self.open, self.save, self.export):
            bottom.addWidget(part, part is self.progress)
        column = self._column
        column.addLayout(top)
        column.addWidget(self.finding)
        column.addWidget(self.plots, 1)
        for part in (self.remarks, self.player, self.controls):
            column.addWidget(part)
        column.addLayout(bottom)
        whole = QHBoxLayout(self)
        whole.addWidget(self._side)
        whole.addLayout(column, 1)

    def _connect(self) -> None:
        self.lessons.currentRowChanged.connect(lambda row: self._load(_NAMES[row]))
        self.player.moved.connect(self.stage.go_to)
        self.stage.shown.connect(self._show)
        self.stage.refused.connect(lambda error: self.finding.setText(f"⚠ {error}"))
        self.stage.crashed.connect(partial(report_exception, self))
        self._restart.timeout.connect(self._catch_up)
        self._session.draft_changed.connect(self._follow_own_data)
        self.plots.picked.connect(self._pick)
        keys: dict[str, Callable[[], Any]] = {
            "F5": self.present.toggle,
            "Esc": partial(self.present.setChecked, False),
            "Ctrl+PgDown": partial(self._turn, 1),
            "Ctrl+PgUp": partial(self._turn, -1),
            # A presenter's remote control sends these two.
            "PgDown": partial(self.player.step_by, 1),
            "PgUp": partial(self.player.step_by, -1),
            "Ctrl+R": self.reseed.click,
            "Ctrl+E": self.export.click,
            "Ctrl+W": self.close,
        }
        for key, action in keys.items():
            QShortcut(QKeySequence(key), self).activated.connect(action)
        # As shortcuts these come before whichever slider or list has the focus.
        for key, steps in {"Right": 1, "Down": 1, "Left": -1, "Up": -1}.items():
            self._arrows.append(arrow := QShortcut(QKeySequence(key), self, enabled=False))
            arrow.activated.connect(partial(self.player.step_by, steps))

    @property
    def values(self) -> Values:
        return self._values[self.name]

    @property
    def busy(self) -> bool:
        return self._waiting or self.stage.busy

    def show_lesson(self, name: str) -> None:
        self._load(name)
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
        self.show()
        self.raise_()
        self.activateWindow()

    def show_analysis(self, analysis: Analysis) -> None:
        assert isinstance(analysis.method, Simulation)
        name, self._values[name] = settings_of(analysis.method, analysis.seed)
        self.show_lesson(name)

    def closeEvent(self, event: QCloseEvent) -> None:
        self._waiting = False
        self.player.pause()
        self.present.setChecked(False)
        self.stage.close()
        event.accept()

    def _turn(self, pages: int) -> None:
        self.lessons.setCurrentRow((_NAMES.index(self.name) + pages) % len(_NAMES))

    def _pick(self, candidate: int) -> None:
        if self.stage.showing is not None:
            self.player.position.setValue(self.stage.showing.first_pick + candidate)

    def _load(self, name: str) -> None:
        self.name, lesson = name, LESSONS[name]
        self.lessons.blockSignals(True)
        self.lessons.setCurrentRow(_NAMES.index(name))
        self.lessons.blockSignals(False)
        self.setWindowTitle(f"{TITLES[name]} – Learn – Resample")
        self.title.setText(TITLES[name])
        self.text.setText(lesson.text)
        self.reseed.setText(lesson.reseed)
        old, self.controls = self.controls, Controls(lesson.controls, self.values)
        self._column.replaceWidget(old, self.controls)
        old.hide()
        old.deleteLater()
        self.controls.changed.connect(self._change)
        order = [self.lessons, self.notes, self.present, self.next, *self.plots.in_order]
        order += self.player.findChildren(QPushButton)
        order += [self.player.position, *self.controls.fields.values(), self.reseed, self.open, self.save, self.export]
        for first, second in pairwise(order):
            self.setTabOrder(first, second)
        self._enlarge()
        self.stage.clear()
        self._run()

    def _change(self, name: str, value: Any) -> None:
        self._values[self.name] = {**self.values, name: value}
        self._waiting = True
        if not self._restart.isActive():
            self._catch_up()

    def _catch_up(self) -> None:
        if self._waiting:
            self._restart.start()
            self._run()

    def _reseed(self) -> None:
        self._change("seed", (self.values["seed"] + 1) % 2**63)

    def _own_data(self) -> OwnData | None:
        session = self._session
        return OwnData(session.dataset.table, session.draft.roles) if session.dataset else None

    def _follow_own_data(self) -> None:
        if self.isVisible() and self.values.get("own") and self._own_data() != self._own:
            self._run()

    def _run(self) -> None:
        self._waiting, self._own = False, self._own_data()
        self.progress.setText("Working…")
        self.stage.run(LESSONS[self.name].run(self.values, self._own))

    def _show(self) -> None:
        showing, scene = self.stage.showing, self.stage.scene
        self.plots.show_scene(scene)
        self.finding.setText(scene.finding if scene else "")
        self.remarks.say(" ".join(map(_remark, scene.problems[:3])) if scene else "")
        self.open.setEnabled(scene is not None)
        self.export.setEnabled(scene is not None)
        self.save.setVisible(showing is not None and showing.saved is not None)
        if showing is None or scene is None:
            self.player.pause()
            self.player.follow(1, 0, "")
            self.progress.clear()
            return
        self.player.follow(showing.steps, None if self.stage.behind else self.stage.step, scene.caption, showing.leap)
        so_far = f" · {showing.done:,} of {showing.total:,} done" if showing.done < showing.total else ""
        self.progress.setText(f"Seed {showing.setup.seed}{so_far}")

    def _show_notes(self, shown: bool) -> None:
        self._side.setVisible(shown)
        # Beside enlarged notes the plots are narrower, and their labels must be smaller.
        self.plots.magnify(max(self._enlargement / (_ENLARGED if shown else 1), 1))

    @property
    def _enlargement(self) -> float:
        if not self.present.isChecked():
            return 1
        fitted = _PROJECTOR.scaled(self.screen().size(), Qt.AspectRatioMode.KeepAspectRatio)
        return max(_ENLARGED * fitted.height() / _PROJECTOR.height(), _LEAST_ENLARGED)

    def _present(self, presenting: bool) -> None:
        self._enlarge()
        for arrow in self._arrows:
            arrow.setEnabled(presenting)
        self.notes.setChecked(not presenting)
        self._show_notes(not presenting)
        full = Qt.WindowState.WindowFullScreen
        self.setWindowState(self.windowState() | full if presenting else self.windowState() & ~full)

    def _enlarge(self) -> None:
        """One by one, because under a style sheet a widget does not inherit its parent's font."""
        for widget in self.findChildren(QWidget):
            if isinstance(widget, QLabel | QPushButton | QComboBox | QListWidget):
                font = QFont(widget.font())
                font.setPointSizeF(self._sizes.get(widget, self.font().pointSizeF()) * self._enlargement)
                widget.setFont(font)
        self._side.setFixedWidth(self.lessons.fontMetrics().horizontalAdvance("n" * 42))
        self.lessons.setFixedHeight(len(_NAMES) * self.lessons.sizeHintForRow(0) + 2 * self.lessons.frameWidth())
        # Room for two lines keeps the plots still as the finding changes length.
        self.finding.setMinimumHeight(2 * self.finding.fontMetrics().lineSpacing() + 2)

    def _open(self) -> None:
        if (showing := self.stage.showing) is None:
            return
        try:
            analysis = handover.analysis_of(showing.setup, self._session.dataset)
        except InputError as error:
            messages.tell(self, str(error))
            return
        self.player.pause()
        self.present.setChecked(False)
        self._open_analysis(analysis)

    def _save(self) -> None:
        if (showing := self.stage.showing) is not None and showing.saved is not None:
            try:
                handover.save(self, showing.saved, showing.setup.seed)
            except InputError as error:
                messages.tell(self, f"The simulation was not saved. {error}")

    def _export(self) -> None:
        from resample_gui.gui.dialogs.export_dialog import ExportDialog

        if (scene := self.stage.scene) is None:
            return
        self.player.pause()
        dataset, charts = self._session.dataset, [*scene.charts, *filter(None, [scene.strips])]
        dialog = ExportDialog(charts, 0, messages.last_folder(), dataset.path if dataset else None, self)
        dialog.exec()
        messages.remember_folder(dialog.folder)
        dialog.deleteLater()
