"""Ways to use a chart's widget, and to read what it shows."""

from xml.etree import ElementTree

from plot.pictures import coloured
from PySide6.QtCore import QBuffer, QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QHelpEvent, QPainter, QTextDocumentFragment, QTransform, QWheelEvent
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QGraphicsView, QToolTip

from resample_gui.plot.lettering import font

LEFT = Qt.MouseButton.LeftButton


def surface(view):
    return view.findChild(QGraphicsView).viewport()


def drawn_at(view, x, y, panel=0):
    at = view.position_of(x, y, panel)
    return coloured(view.grab().toImage(), view.theme.accent)[at.y() - 1 : at.y() + 2, at.x() - 1 : at.x() + 2].any()


def turn_wheel(qapp, view, x=5, y=5, panel=0):
    at, buttons, keys = QPointF(view.position_of(x, y, panel)), Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    phase = Qt.ScrollPhase.NoScrollPhase
    event = QWheelEvent(at, view.mapToGlobal(at), QPoint(), QPoint(0, 240), buttons, keys, phase, False)
    qapp.sendEvent(surface(view), event)


def drag(qtbot, view, start, end, button=LEFT):
    start, end = view.position_of(*start), view.position_of(*end)
    qtbot.mousePress(surface(view), button, pos=start)
    for at in ((start + end) / 2, end):
        # pyqtgraph ignores moves that follow each other closely.
        qtbot.wait(20)
        qtbot.mouseMove(surface(view), at)
    qtbot.mouseRelease(surface(view), button, pos=end)


def tip(qapp, view, x, y, panel=0):
    at = view.position_of(x, y, panel)
    qapp.sendEvent(surface(view), QHelpEvent(QHelpEvent.Type.ToolTip, at, view.mapToGlobal(at)))
    return QTextDocumentFragment.fromHtml(QToolTip.text()).toPlainText()


def limits(view, panel=0):
    """The least and greatest x in view, then y."""
    frame = view.panels[panel].frame
    return (*frame.x.limits, *frame.y.limits)


def plot_area(view, panel=0):
    box = view.panels[panel].vb
    return box.mapRectToScene(box.rect())


def painted_text(view):
    """Each line of text that the scene paints, with the box of its letters."""
    buffer, generator = QBuffer(), QSvgGenerator()
    generator.setOutputDevice(buffer)
    with QPainter(generator) as painter:
        view.canvas.scene().render(painter, view.canvas.sceneRect(), view.canvas.sceneRect())
    found = []
    for group in ElementTree.fromstring(buffer.data().data()).iterfind(".//{*}g"):
        for text in group.iterfind("{*}text"):
            transform = QTransform(*map(float, group.get("transform")[len("matrix(") : -1].split(",")))
            metrics = QFontMetricsF(font(text.get("font-weight") == "700"))
            box = QRectF(float(text.get("x")), float(text.get("y")) - 10, metrics.horizontalAdvance(text.text), 12.5)
            found.append((text.text, transform.mapRect(box)))
    return found


def texts(view):
    return [text for text, _ in painted_text(view)]
