"""Light and dark themes. Left to itself, Qt follows the system."""

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from resample_gui.plot.theme import DARK, LIGHT, theme_for

SCHEMES = {"System": Qt.ColorScheme.Unknown, "Light": Qt.ColorScheme.Light, "Dark": Qt.ColorScheme.Dark}


def chosen_scheme() -> str:
    name = str(QSettings().value("theme", "System"))
    return name if name in SCHEMES else "System"


def use_scheme(name: str) -> None:
    QSettings().setValue("theme", name)
    QApplication.setPalette(QPalette())
    QGuiApplication.styleHints().setColorScheme(SCHEMES[name])
    theme = {"Light": LIGHT, "Dark": DARK}.get(name)
    # A bare X11 desktop ignores the request.
    if theme is not None and theme_for(QApplication.palette()) is not theme:
        palette = QPalette(*map(QColor, ("#3a3f46", "#2a2e33") if theme is DARK else ("#efefef", "#efefef")))
        for role, colour in (
            ("Base", "#383d44" if theme is DARK else theme.background),
            ("AlternateBase", palette.window().color()),
            ("PlaceholderText", theme.faint),
            ("Highlight", LIGHT.training),
        ):
            palette.setColor(QPalette.ColorRole[role], QColor(colour))
        for role in ("WindowText", "ButtonText", "Text"):
            palette.setColor(QPalette.ColorGroup.Disabled, QPalette.ColorRole[role], QColor(theme.faint))
        QApplication.setPalette(palette)
