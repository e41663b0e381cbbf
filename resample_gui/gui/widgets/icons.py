"""Line icons, in colours that read on a light and on a dark ground."""

from functools import cache

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

GREY, BLUE, WHITE, AMBER = "#7d8590", "#2f8ad0", "#ffffff", "#d98a1c"
_PIXELS = 96
# On a square of 24 units.
_PATHS = {
    "predict": "M3 4v17h18M6 8c2 7 4 8 6 8s5-2 8-6",
    "estimate": "M3 19h18M4 16c5 0 4-11 8-11s3 11 8 11M8 17v4M16 17v4",
    "compare": "M3 21h18M8 18V9M5 18h6M5 9h6M17 13V3M14 13h6M14 3h6",
    "relate": "M3 4v17h18M6 17L20 6M8 11h.1M12 16h.1M14 6.500h.1M18 12h.1",
    "curve": "M3 4v17h18M6 17c6 0 4-11 10-11h4M8 14h.1M15 9.500h.1",
    "table": "M3 5h18v14H3zM3 10h18M9 5v14M15 5v14",
    "add": "M12 5v14M5 12h14",
    "close": "M7 7l10 10M17 7L7 17",
    "open": "M3 19V5h6l2 3h10v11z",
    "save": "M4 4h13l3 3v13H4zM8 4v5h7V4M8 20v-6h8v6",
    "report": "M6 3h9l4 4v14H6zM9 11h7M9 14h7M9 17h4",
    "export": "M12 15V4M8 8l4-4 4 4M5 13v7h14v-7",
    "edit": "M4 20l1-5L16 4l4 4L9 19zM14 6l4 4",
    "layers": "M12 4l9 5-9 5-9-5zM3 14l9 5 9-5",
    "run": "M7 5l12 7-12 7z",
    "stop": "M6 6h12v12H6z",
    "learn": "M12 6C9 4 6 4 3 5v14c3-1 6-1 9 1 3-2 6-2 9-1V5c-3-1-6-1-9 1zM12 6v14",
    "warning": "M12 4l9 16H3zM12 10v4M12 17h.1",
    "note": "M12 3a9 9 0 100 18 9 9 0 000-18zM12 11v5M12 8h.1",
    "settings": "M4 7h16M4 17h16M9 4v6M15 14v6",
    "waiting": "M12 3a9 9 0 100 18 9 9 0 000-18zM12 7v5l3 2",
}


@cache
def icon(name: str, colour: str = GREY) -> QIcon:
    stroke = f'fill="none" stroke="{colour}" stroke-width="1.9" stroke-linecap="round" stroke-linejoin="round"'
    drawing = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><path d="{_PATHS[name]}" {stroke}/></svg>'
    pixmap = QPixmap(_PIXELS, _PIXELS)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(QByteArray(drawing.encode())).render(painter)
    return QIcon(pixmap)
