"""The bar along the top: the Data tab, a tab for each analysis, and the way to add one."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QAction, QIcon
from PySide6.QtWidgets import QLineEdit, QMenu, QTabBar, QToolButton, QWidget

from resample_gui.gui.state.session import Session
from resample_gui.gui.widgets.basic import across, literal, styled, tool, tooltip
from resample_gui.gui.widgets.icons import AMBER, icon

_WIDEST_TITLE = 220


class ProjectBar(QWidget):
    """The tab at position 0 is the data's, and stays there."""

    question_asked = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._keys = session, list[int | None]()
        self.tabs, self.menu, self.namer = styled(QTabBar(), "project"), QMenu(self), QLineEdit(self)
        self.add = tool("New analysis", "add", self.question_asked.emit, "Ask another question of this table")
        self.tabs.setAccessibleName("Data and analyses")
        self.tabs.setMovable(True)
        self.tabs.setExpanding(False)
        self.tabs.setDrawBase(False)
        self.tabs.setElideMode(Qt.TextElideMode.ElideNone)
        self.tabs.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.namer.setAccessibleName("Title of the analysis")
        self.namer.setMaxLength(200)
        self.namer.hide()
        self._layout = across(self.tabs, self.add, None, margins=(8, 5, 10, 0))
        styled(self, "bar").setLayout(self._layout)
        self.tabs.currentChanged.connect(self._choose)
        self.tabs.tabMoved.connect(self._move)
        self.tabs.tabBarDoubleClicked.connect(self.rename)
        self.tabs.customContextMenuRequested.connect(self._menu_at)
        self.namer.editingFinished.connect(self._name)
        session.draft_changed.connect(self._show)
        session.status_changed.connect(self._show_status)

    def add_actions(self, of_tab: Sequence[QAction], of_project: Sequence[QWidget]) -> None:
        self.menu.addActions(of_tab)
        for each in of_project:
            self._layout.addWidget(each)

    def _show(self) -> None:
        workspace, bar = self._session.workspace, self.tabs
        self._keys = [None, *(tab.key for tab in workspace.tabs)]
        bar.blockSignals(True)
        if [bar.tabData(at) for at in range(bar.count())] != self._keys:
            while bar.count():
                bar.removeTab(0)
            bar.addTab(icon("table"), "Data")
            for tab in workspace.tabs:
                bar.setTabData(at := bar.addTab(""), tab.key)
                bar.setTabButton(at, QTabBar.ButtonPosition.RightSide, self._closer(tab.key))
        for number, tab in enumerate(workspace.tabs, 1):
            title = bar.fontMetrics().elidedText(tab.title, Qt.TextElideMode.ElideRight, _WIDEST_TITLE)
            text = f"{number}  {literal(title)}"
            if bar.tabText(number) != text:
                bar.setTabText(number, text)
            bar.setTabToolTip(number, tooltip(f"{tab.title}. Double-click to rename it."))
        bar.setCurrentIndex(self._keys.index(workspace.shown))
        bar.blockSignals(False)
        # A tab bar that changes while hidden, as behind the start page, does not tell its layout.
        bar.updateGeometry()

    def _show_status(self) -> None:
        """A tab that is not in front shows whether it is still running, or needs attention."""
        for number, key in enumerate(self._keys):
            if key is not None:
                run = self._session.runs[key]
                state = "warning" if run.error else "waiting" if run.is_long or run.forecast else ""
                wanted = icon(state, AMBER) if state else QIcon()
                if self.tabs.tabIcon(number).cacheKey() != wanted.cacheKey():
                    self.tabs.setTabIcon(number, wanted)

    def _closer(self, key: int) -> QToolButton:
        closer = tool("", "close", partial(self._session.remove, key), "Close this analysis. Undo brings it back.")
        closer.setFixedSize(24, 22)
        closer.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        return closer

    def _choose(self, position: int) -> None:
        self._session.show(self.tabs.tabData(position))

    def _move(self) -> None:
        workspace, keys = self._session.workspace, [self.tabs.tabData(at) for at in range(self.tabs.count())]
        tabs = tuple(tab for key in keys if (tab := workspace.tab(key)) is not None)
        self._session.change(replace(workspace, tabs=tabs), ("order",))
        if keys[0] is not None:
            self._show()

    def _menu_at(self, position: QPoint) -> None:
        if (at := self.tabs.tabAt(position)) > 0:
            self.tabs.setCurrentIndex(at)
            self.menu.popup(self.tabs.mapToGlobal(position))

    def rename(self) -> None:
        if (tab := self._session.tab) is None:
            return
        box = self.tabs.tabRect(self.tabs.currentIndex()).translated(self.tabs.pos())
        self.namer.setGeometry(box.left(), box.top() + 2, max(box.width(), _WIDEST_TITLE), box.height() - 4)
        self.namer.setProperty("key", tab.key)
        self.namer.setText(tab.title)
        self.namer.selectAll()
        self.namer.show()
        self.namer.raise_()
        self.namer.setFocus()

    def _name(self) -> None:
        workspace, name = self._session.workspace, " ".join(self.namer.text().split())
        if self.namer.isVisible():
            self.namer.hide()
            if (tab := workspace.tab(self.namer.property("key"))) is not None and name != tab.title:
                self._session.change(workspace.with_tab(replace(tab, name=name)))
