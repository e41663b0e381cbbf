"""The shapes of points."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPixmap

from resample_gui.core.arrays import Floats
from resample_gui.plot.geometry import draw_all, polygon
from resample_gui.report.chart import Points

_STROKE = 1.8
# A little wider than a dot, to look the same size.
_DIAMOND = 1.25 * np.array([[-1, 0], [0, -1], [1, 0], [0, 1]])
_CROSS = 0.85 * np.array([[-1, -1], [1, 1], [0, 0], [-1, 1], [1, -1]])


def draw_symbols(painter: QPainter, mark: Points, colour: QColor, centres: Floats) -> None:
    radius = mark.size / 2
    filled = mark.symbol in ("dot", "diamond")
    painter.setPen(QPen(Qt.PenStyle.NoPen) if filled else QPen(colour, min(_STROKE, mark.size / 4)))
    painter.setBrush(colour if filled else Qt.BrushStyle.NoBrush)
    for centre in centres:
        if mark.symbol == "diamond":
            painter.drawPolygon(polygon(centre + radius * _DIAMOND))
        elif mark.symbol == "cross":
            painter.drawPolyline(polygon(centre + radius * _CROSS))
        else:
            painter.drawEllipse(QPointF(*centre), radius, radius)


def stamp_symbols(painter: QPainter, mark: Points, colour: QColor, centres: Floats) -> None:
    """Draw the symbol once and copy it, to the nearest pixel."""
    density = painter.deviceTransform().m11()
    side = math.ceil((1.25 * mark.size + 2 * _STROKE) * density)
    stamp = QPixmap(side, side)
    stamp.fill(Qt.GlobalColor.transparent)
    with QPainter(stamp) as stamper:
        stamper.setRenderHint(QPainter.RenderHint.Antialiasing)
        stamper.translate(QRectF(stamp.rect()).center())
        stamper.scale(density, density)
        draw_symbols(stamper, mark, colour, np.zeros((1, 2)))
    # After its centre, a fragment has its source rectangle, two scales, a rotation and an opacity.
    rest = np.broadcast_to([0, 0, side, side, 1 / density, 1 / density, 0, 1], (len(centres), 8))
    draw_all(painter.drawPixmapFragments, QPainter.PixmapFragment, np.hstack([centres, rest]), stamp)
