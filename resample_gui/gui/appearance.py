"""The window's look, in light and dark. Left to itself, it follows the system."""

from string import Template
from typing import NamedTuple, cast

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from resample_gui.plot.theme import DARK, LIGHT

SCHEMES = {"System": Qt.ColorScheme.Unknown, "Light": Qt.ColorScheme.Light, "Dark": Qt.ColorScheme.Dark}


class _Colours(NamedTuple):
    """`page` is the ground of results, which is that of the plots, and `side` the ground of settings."""

    page: str
    side: str
    field: str
    stripe: str
    line: str
    ink: str
    quiet: str
    primary: str
    link: str
    tint: str
    notice: str


_LIGHT = _Colours(
    LIGHT.background,
    "#f4f6f8",
    "#ffffff",
    "#f7f9fb",
    "#d3d9e0",
    LIGHT.ink,
    "#5d6671",
    "#0b6bb1",
    "#0b6bb1",
    "#dfedf9",
    "#fff8e8",
)
_DARK = _Colours(
    DARK.background,
    "#262a30",
    "#31363d",
    "#22262b",
    "#444b54",
    DARK.ink,
    "#a0a8b2",
    "#1f77bd",
    "#6cb8f0",
    "#27445c",
    "#3a3424",
)

_SHEET = """
[look="page"] { background: $page; }
[look="side"] { background: $side; }
QScrollArea[look="side"] { border: none; border-right: 1px solid $line; }
[look="clear"], QScrollArea[look="clear"] > QWidget { background: transparent; }
[look="bar"] { background: $side; border-bottom: 1px solid $line; }
[look="foot"] { background: $side; border-top: 1px solid $line; }
[look="notice"] { background: $notice; border: 1px solid $line; border-radius: 6px; }
[look="veil"] { background: $veil; }
QLabel[look="quiet"] { color: $quiet; }
QSplitter::handle { background: transparent; }

QTabBar[look="project"]::tab { padding: 7px 10px; margin-right: 2px; color: $quiet; border: 1px solid transparent;
    border-bottom: none; border-top-left-radius: 6px; border-top-right-radius: 6px; }
QTabBar[look="project"]::tab:selected { background: $page; color: $ink; border-color: $line; }
QTabBar[look="project"]::tab:hover { color: $ink; }
QTabBar[look="plain"]::tab { padding: 5px 2px; margin-right: 16px; color: $quiet;
    border-bottom: 2px solid transparent; }
QTabBar[look="plain"]::tab:selected { color: $ink; border-bottom-color: $link; }
QTabBar[look="plain"]::tab:hover { color: $ink; }
QTabBar[look="plain"]::tab:disabled { color: $line; }
QTabBar::tab:selected:focus { background: $tint; }

QPushButton[look="primary"] { background: $primary; color: white; font-weight: bold; border: 1px solid $primary;
    border-radius: 5px; padding: 6px 16px; }
QPushButton[look="primary"]:hover, QPushButton[look="primary"]:focus { border-color: $ink; }
QPushButton[look="primary"]:disabled { background: $line; border-color: $line; color: $quiet; }
QPushButton[look="card"], QPushButton[look="segment"] { background: $field; border: 1px solid $line;
    border-radius: 6px; }
QPushButton[look="segment"] { padding: 6px 4px; color: $ink; }
QPushButton[look="segment"]:disabled { color: $quiet; background: $side; }
QPushButton[look="segment"]::menu-indicator { subcontrol-position: right center; right: 8px; }
QPushButton[look="card"]:hover, QPushButton[look="card"]:focus, QPushButton[look="segment"]:hover,
    QPushButton[look="segment"]:focus { border-color: $link; }
QPushButton[look="card"]:checked, QPushButton[look="segment"]:checked { background: $tint; border-color: $link; }
QPushButton[look="link"] { color: $link; border: none; border-radius: 4px; padding: 2px 4px; }
QPushButton[look="link"]::menu-indicator, QToolButton[look="flat"]::menu-indicator { image: none; width: 0; }
QPushButton[look="line"] { color: $ink; border: none; border-radius: 4px; padding: 6px 6px; text-align: left; }
QToolButton[look="flat"] { color: $ink; border: none; border-radius: 4px; padding: 3px 4px; }
QToolButton[look="flat"]:disabled { color: $quiet; }
QPushButton[look="link"]:hover, QPushButton[look="link"]:focus, QPushButton[look="line"]:hover,
    QPushButton[look="line"]:focus, QToolButton[look="flat"]:hover,
    QToolButton[look="flat"]:focus { background: $tint; }

QListView { selection-background-color: $tint; selection-color: $ink; }
QListView::indicator:unchecked, QCheckBox::indicator:unchecked { background: $field; border: 1px solid $quiet;
    border-radius: 2px; width: 12px; height: 12px; }
QProgressBar { background: $line; border: none; border-radius: 3px; }
QProgressBar::chunk { background: $link; border-radius: 3px; }
QTableView { background: $page; border: 1px solid $line; gridline-color: $side; selection-background-color: $tint;
    selection-color: $ink; }
QTableView[look="results"]::item { padding: 0 4px; border: none; }
QTableView[look="results"]::item:selected { background: $tint; color: $ink; }
QHeaderView, QTableCornerButton::section { background: $side; border: none; }
QDialogButtonBox { dialogbuttonbox-buttons-have-icons: 0; }
QHeaderView::section { background: $side; color: $quiet; border: none; padding: 3px 7px; }
"""


def chosen_scheme() -> str:
    name = str(QSettings().value("theme", "System"))
    return name if name in SCHEMES else "System"


def use_scheme(name: str) -> None:
    QSettings().setValue("theme", name)
    QGuiApplication.styleHints().setColorScheme(SCHEMES[name])
    follow_scheme()


def follow_scheme() -> None:
    """A bare X11 desktop has no scheme, and ignores a request for one."""
    name, of_system = chosen_scheme(), QGuiApplication.styleHints().colorScheme()
    colours = _DARK if name == "Dark" or (name == "System" and of_system == Qt.ColorScheme.Dark) else _LIGHT
    application, veil = cast(QApplication, QApplication.instance()), QColor(colours.page)
    veil.setAlphaF(0.68)
    application.setStyleSheet("")
    application.setStyle("Fusion")
    application.setPalette(_palette(colours))
    application.setStyleSheet(Template(_SHEET).substitute(colours._asdict(), veil=veil.name(QColor.NameFormat.HexArgb)))


def _palette(colours: _Colours) -> QPalette:
    palette = QPalette(QColor(colours.field), QColor(colours.side))
    for roles, colour in (
        ("WindowText ButtonText Text ToolTipText", colours.ink),
        ("Base ToolTipBase", colours.field),
        ("AlternateBase", colours.stripe),
        ("PlaceholderText", colours.quiet),
        ("Mid", colours.line),
        ("Highlight Accent", colours.primary),
        ("HighlightedText", "#ffffff"),
        ("Link", colours.link),
    ):
        for role in roles.split():
            palette.setColor(QPalette.ColorRole[role], QColor(colour))
    for role in ("WindowText", "ButtonText", "Text"):
        palette.setColor(QPalette.ColorGroup.Disabled, QPalette.ColorRole[role], QColor(colours.quiet))
    return palette
