"""The colours of a chart, on a light and on a dark ground."""

from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette, QPen

from resample_gui.report.chart import Colour, Dash

_DASHES = {"dashed": [4.0, 2.5], "dotted": [1.0, 2.0]}


@dataclass(frozen=True)
class Theme:
    background: str
    ink: str
    faint: str
    accent: str
    training: str
    validation: str
    series: tuple[str, ...]

    def colour(self, colour: Colour, opacity: float = 1.0) -> QColor:
        result = QColor(
            getattr(self, colour, colour) if isinstance(colour, str) else self.series[colour % len(self.series)]
        )
        result.setAlphaF(min(max(opacity, 0.0), 1.0))
        return result


# Few hues survive colour blindness, and training and validation take two, so the series differ in lightness too.
LIGHT = Theme(
    background="#ffffff",
    ink="#1f2328",
    faint="#8a929b",
    accent="#b5173f",
    training="#0072b2",
    validation="#e8860c",
    series=("#10b874", "#8b006c", "#8b5c00", "#b559ff", "#162c9e", "#e59fba", "#a3aff7", "#7010e0"),
)
DARK = Theme(
    background="#1c1f23",
    ink="#e6e9ed",
    faint="#868e98",
    accent="#ff6b81",
    training="#4aa8e8",
    validation="#f5a031",
    series=("#66ffb7", "#b842a5", "#966a13", "#8159f8", "#f0db7d", "#c592b5", "#aed5ff", "#29824d"),
)


def theme_for(palette: QPalette) -> Theme:
    return DARK if palette.window().color().lightness() < palette.windowText().color().lightness() else LIGHT


@dataclass(frozen=True)
class Style:
    """How a chart is drawn. One of its units is `magnification` pixels, each of `pixel_ratio` dots of the screen.

    `on_screen` allows the shortcuts that keep a streaming result smooth.
    """

    theme: Theme = LIGHT
    magnification: float = 1.0
    pixel_ratio: float = 1.0
    on_screen: bool = False

    @property
    def dots(self) -> float:
        """The device's dots in one unit."""
        return self.magnification * self.pixel_ratio

    def pen(self, colour: Colour, opacity: float = 1.0, width: float = 1.0, dash: Dash = "solid") -> QPen:
        # A pen must be cosmetic, or the axes' scales would stretch it. Its width is then in the device's dots.
        pen = QPen(self.theme.colour(colour, opacity), width * self.dots)
        pen.setCosmetic(True)
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
        pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        if dash != "solid":
            pen.setDashPattern(_DASHES[dash])
        return pen
