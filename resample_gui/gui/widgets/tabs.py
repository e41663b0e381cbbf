"""A row of tabs that keeps the user's choice while the tabs on offer change."""

from collections.abc import Sequence

from PySide6.QtWidgets import QTabBar

from resample_gui.gui.widgets.basic import styled


class Tabs(QTabBar):
    """Returns to the tab that the user last chose, whenever that is there."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._wanted = ""
        self.setAccessibleName(name)
        styled(self, "plain")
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
        """If it is not there yet, as soon as it is."""
        self._wanted = name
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
            # A tab bar that changes while hidden does not tell its layout.
            self.updateGeometry()

    def _remember(self) -> None:
        self._wanted = self.name
