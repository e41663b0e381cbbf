"""Small widgets that several panels share. All of them show text as plain text."""

import html
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QAction, QColor, QPalette, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QCompleter,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from resample_gui.gui.widgets.icons import icon
from resample_gui.plot.theme import theme_for
from resample_gui.report.chart import Colour

Widget = TypeVar("Widget", bound=QWidget)
Box = TypeVar("Box", bound=QBoxLayout)
_SEARCH_FROM = 20


def tooltip(text: str) -> str:
    """Qt guesses whether a tooltip is markup, and wraps only one that is."""
    return f"<p>{html.escape(text)}</p>"


def literal(text: str) -> str:
    """For a button or a menu, where & would mark a shortcut."""
    return text.replace("&", "&&")


def button(text: str, action: Callable[[], Any], tip: str = "") -> QPushButton:
    made = QPushButton(text)
    made.setToolTip(tip)
    made.clicked.connect(lambda: action())
    return made


class Text(QLabel):
    """Wrapping text, in one of the theme's colours if it is given."""

    def __init__(self, text: str = "", colour: Colour | None = None, scale: float = 1.0, bold: bool = False) -> None:
        super().__init__(text)
        self._colour = colour
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(True)
        self.setMinimumWidth(10)
        font = self.font()
        font.setPointSizeF(font.pointSizeF() * scale)
        font.setBold(bold)
        self.setFont(font)
        self._paint()

    def say(self, text: str) -> None:
        """Show the text, or take up no room if there is none."""
        self.setText(text)
        self.setVisible(bool(text))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._paint()
        super().changeEvent(event)

    def _paint(self) -> None:
        if self._colour is not None and self.palette().windowText().color() != (colour := self._wanted()):
            palette = QPalette()
            palette.setColor(QPalette.ColorRole.WindowText, colour)
            self.setPalette(palette)

    def _wanted(self) -> QColor:
        return theme_for(QPalette()).colour(self._colour or "ink")


def heading(text: str) -> Text:
    return styled(Text(text.upper(), scale=0.85, bold=True), "quiet")


def quiet(text: str = "") -> Text:
    return styled(Text(text), "quiet")


def styled(widget: Widget, look: str) -> Widget:
    """`look` is one that the style sheet in `gui.appearance` knows."""
    widget.setProperty("look", look)
    widget.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
    return widget


def tool(text: str, symbol: str, action: Callable[[], Any] | QAction | QMenu, tip: str = "") -> QToolButton:
    """A flat button with an icon."""
    made = styled(QToolButton(), "flat")
    made.setToolButtonStyle(
        Qt.ToolButtonStyle.ToolButtonTextBesideIcon if text else Qt.ToolButtonStyle.ToolButtonIconOnly
    )
    if isinstance(action, QAction):
        action.setIcon(icon(symbol))
        action.setIconVisibleInMenu(False)
        action.setIconText(text)
        made.setDefaultAction(action)
        return made
    made.setText(text)
    made.setIcon(icon(symbol))
    made.setToolTip(tip)
    made.setAccessibleName(text or tip)
    if isinstance(action, QMenu):
        made.setMenu(action)
        made.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    else:
        made.clicked.connect(lambda: action())
    return made


def across(
    *parts: QWidget | QLayout | None, margins: tuple[int, int, int, int] = (0, 0, 0, 0), spacing: int = 6
) -> QHBoxLayout:
    """None stands for stretch."""
    return _filled(QHBoxLayout(), parts, margins, spacing)


def down(
    *parts: QWidget | QLayout | None, margins: tuple[int, int, int, int] = (0, 0, 0, 0), spacing: int = 6
) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, margins, spacing)


def _filled(
    layout: Box, parts: Sequence[QWidget | QLayout | None], margins: tuple[int, int, int, int], spacing: int
) -> Box:
    layout.setContentsMargins(*margins)
    layout.setSpacing(spacing)
    for part in parts:
        if part is None:
            layout.addStretch()
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout


def sidebar(content: QLayout) -> QScrollArea:
    """The column at the left of a page."""
    inner, area = styled(QWidget(), "side"), styled(QScrollArea(), "side")
    inner.setLayout(content)
    area.setWidget(inner)
    area.setWidgetResizable(True)
    area.setFrameShape(QScrollArea.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setMinimumWidth(20 * area.fontMetrics().height())
    return area


class Choice(QComboBox):
    """A list of values with labels. A long one can be searched by typing."""

    chosen = Signal(object)

    def __init__(self, name: str) -> None:
        super().__init__()
        self._options: Sequence[tuple[Any, str]] = []
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(6)
        self.setMaxVisibleItems(20)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.activated.connect(self._choose)

    @property
    def value(self) -> Any:
        return self._options[self.currentIndex()][0] if self.currentIndex() >= 0 else None

    def offer(self, options: Sequence[tuple[Any, str]], value: Any) -> None:
        """A `value` that is not among the options is added, so that the list never shows what is not so."""
        if value is not None and all(value != option for option, _ in options):
            options = [*options, (value, str(value))]
        if options != self._options:
            self._options = options
            self.clear()
            self.addItems([label for _, label in options])
            self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 30, 500))
            self._allow_search(len(options) > _SEARCH_FROM)
        self.setCurrentIndex(next((index for index, (option, _) in enumerate(options) if option == value), -1))

    def _allow_search(self, searchable: bool) -> None:
        if searchable != self.isEditable():
            self.setEditable(searchable)
            if (completer := self.completer()) and (line := self.lineEdit()):
                completer.setFilterMode(Qt.MatchFlag.MatchContains)
                completer.setCompletionMode(QCompleter.CompletionMode.PopupCompletion)
                line.editingFinished.connect(self._show_current)

    def _show_current(self) -> None:
        self.setEditText(self.itemText(self.currentIndex()))

    def _choose(self) -> None:
        self.chosen.emit(self.value)

    def wheelEvent(self, event: QWheelEvent) -> None:
        # Scrolling past a list must not change the analysis.
        event.ignore()
