"""Charts to draw, and ways to read the pixels that come out."""

import numpy as np
from PySide6.QtGui import QColor, QImage

from resample_gui.report.chart import Axis, Band, Boxes, Chart, Intervals, Line, Points, Rule, Texts

# Each covers the point (5, 5), and nothing near (2, 8).
MARKS = {
    "line": Line([1, 9], [1, 9], width=5, colour="accent"),
    "tangle": Line([1, 9] * 20, [1, 9] * 20, width=5, colour="accent"),
    "dot": Points([5], [5], size=12, colour="accent"),
    "many dots": Points(np.linspace(1, 9, 101), np.linspace(1, 9, 101), colour="accent"),
    "diamond": Points([5], [5], size=12, symbol="diamond", colour="accent"),
    "cross": Points([5], [5], size=12, symbol="cross", colour="accent"),
    "upright interval": Intervals([5], [3], [7], width=5, colour="accent"),
    "lying interval": Intervals([5], [3], [7], upright=False, width=5, colour="accent"),
    "boxes": Boxes([4, 7], [6, 8], 0, [6, 2], colour="accent"),
    "band": Band([1, 9], [0, 8], [2, 10], colour="accent"),
    "lying rule": Rule(5, width=5, dash="solid", colour="accent"),
    "upright rule": Rule(5, upright=True, width=5, dash="solid", colour="accent"),
    "text": Texts([5], [5], ["█"], colour="accent"),
}


def chart_of(*marks, name="Test", title="A title", x=None, y=None):
    return Chart(name, title, x or Axis("across", (0, 10)), y or Axis("up", (0, 10)), marks)


def pixels(image):
    """(rows, columns, 3)."""
    image = image.convertToFormat(QImage.Format.Format_RGBX8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)


def coloured(image, colour):
    """Which pixels are close to `colour`."""
    return np.abs(pixels(image) - QColor(colour).getRgb()[:3]).max(axis=2) < 40
