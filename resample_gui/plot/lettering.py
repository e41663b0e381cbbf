"""Measuring and wrapping plain text, and giving it to pyqtgraph's labels, which read HTML."""

import html
import re
from collections.abc import Sequence
from functools import cache, lru_cache

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QFontMetricsF, QTextOption
from PySide6.QtWidgets import QGraphicsTextItem

# A chart is laid out in units that make its text this high, and is then scaled to the screen or the page.
EM = 13
LINE = 16.0
# Journals ask for these, and they share their widths, so an SVG keeps its layout on a machine with any of them.
FAMILIES = ("Arial", "Helvetica", "Liberation Sans", "Nimbus Sans")

# These have no glyph, and most are illegal in SVG.
_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f\ud800-\udfff\ufffe\uffff]")


@cache
def font(bold: bool = False) -> QFont:
    result = QFont(list(FAMILIES))
    result.setStyleHint(QFont.StyleHint.SansSerif)
    result.setPixelSize(EM + 1 if bold else EM)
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


def room_for(lines: Sequence[str]) -> float:
    """The height of a title or an axis label, with the space that sets it apart."""
    return LINE * len(lines) + 6 if lines else 0.0


def as_html(lines: Sequence[str]) -> str:
    return "<br>".join(html.escape(line) for line in lines)


def typeset(item: QGraphicsTextItem, lines: Sequence[str], bold: bool = False, centred: bool = True) -> None:
    """Give the text inside one of pyqtgraph's labels the chart's font, and a box that just holds these lines."""
    option = QTextOption(Qt.AlignmentFlag.AlignHCenter if centred else Qt.AlignmentFlag.AlignLeft)
    option.setWrapMode(QTextOption.WrapMode.NoWrap)
    option.setUseDesignMetrics(True)
    document = item.document()
    document.setDocumentMargin(0)
    document.setDefaultTextOption(option)
    item.setFont(font(bold))
    item.setTextWidth(widest(lines, bold))


def write(label: pg.LabelItem, lines: Sequence[str], colour: str, bold: bool = False, centred: bool = True) -> None:
    text = as_html(lines)
    # Laying out HTML is slow, and most text is the same from one result to the next.
    if (text, colour) != (label.text, label.opts["color"]):
        typeset(label.item, lines, bold, centred)
        label.setText(text, color=colour, size=f"{font(bold).pixelSize()}px")
