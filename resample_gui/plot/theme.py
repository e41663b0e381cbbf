"""The colours of a chart, on a light and on a dark ground."""

from dataclasses import dataclass

from PySide6.QtGui import QColor, QPalette

from resample_gui.report.chart import Colour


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
        result = QColor(getattr(self, colour) if isinstance(colour, str) else self.series[colour % len(self.series)])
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
