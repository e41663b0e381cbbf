"""Measuring, wrapping and drawing plain text. Nothing here reads markup."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter

# A figure is laid out in units that make its text this high, and the painter is scaled to the screen or the page.
EM = 13
LINE = 16.0
BASELINE = 12.5
# Journals ask for these, and they share their widths, so an SVG keeps its layout on a machine with any of them.
FAMILIES = ("Arial", "Helvetica", "Liberation Sans", "Nimbus Sans")

# These have no glyph, and most are illegal in SVG.
_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Label:
    """Lines of text at (x, y). `across` and `down` say which point of the block that is, from 0 to 1."""

    lines: Sequence[str]
    x: float
    y: float
    across: float = 0.5
    down: float = 0.5
    angle: float = 0.0
    bold: bool = False

    def within(self, low: float, high: float) -> "Label":
        """A centred label, slid along its own direction to lie between two places."""
        half = widest(self.lines, self.bold) / 2
        if self.angle:
            return replace(self, y=max(min(self.y, high - half), low + half))
        return replace(self, x=max(min(self.x, high - half), low + half))

    def draw(self, painter: QPainter) -> None:
        painter.save()
        painter.setFont(font(self.bold))
        painter.translate(self.x, self.y)
        painter.rotate(self.angle)
        top = -self.down * LINE * len(self.lines)
        for row, line in enumerate(self.lines):
            painter.drawText(QPointF(-self.across * width_of(line, self.bold), top + row * LINE + BASELINE), line)
        painter.restore()


@cache
def font(bold: bool = False) -> QFont:
    result = QFont(list(FAMILIES))
    result.setStyleHint(QFont.StyleHint.SansSerif)
    result.setPixelSize(EM + bold)
    result.setBold(bold)
    # Hinted widths hold at one scale only.
    result.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return result


@lru_cache(maxsize=8192)
def width_of(text: str, bold: bool = False) -> float:
    return QFontMetricsF(font(bold)).horizontalAdvance(text)


def widest(lines: Sequence[str], bold: bool = False) -> float:
    return max((width_of(line, bold) for line in lines), default=0.0)


def lines_of(text: str) -> list[str]:
    return _CONTROL.sub(" ", text).splitlines()


@lru_cache(maxsize=2048)
def wrapped(text: str, width: float, most: int, bold: bool = False) -> tuple[str, ...]:
    """At most `most` lines. What still does not fit loses its middle, since similar names differ at an end."""
    lines: list[str] = []
    for word in " ".join(lines_of(text)).split():
        if lines and (len(lines) >= most or width_of(f"{lines[-1]} {word}", bold) <= width):
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    metrics = QFontMetricsF(font(bold))
    return tuple(
        line if width_of(line, bold) <= width else metrics.elidedText(line, Qt.TextElideMode.ElideMiddle, width)
        for line in lines
    )
