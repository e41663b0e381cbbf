"""A chart as a PNG, SVG or PDF file, on white, drawn by the same items as the screen."""

import os
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Literal

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QRectF, QSizeF
from PySide6.QtGui import QFontInfo, QImage, QImageWriter, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication

from resample_gui.core.problems import InputError
from resample_gui.plot.canvas import Canvas
from resample_gui.plot.forwarding import ForwardingDevice
from resample_gui.plot.lettering import EM, FAMILIES, font, lines_of
from resample_gui.plot.theme import LIGHT, Style
from resample_gui.report.chart import Chart

Format = Literal["png", "svg", "pdf"]

CM_PER_INCH = 2.54
LIMITS = {"width": (3.0, 100.0), "height": (3.0, 100.0), "dpi": (30, 2400), "font_size": (4.0, 48.0)}
_POINTS_PER_CM = 72 / CM_PER_INCH
_MOST_PIXELS = 100_000_000


@dataclass(frozen=True)
class Page:
    """`width` and `height` are in cm, and `font_size` in points. Lines and points keep in proportion to the text."""

    width: float = 16.0
    height: float = 10.0
    dpi: int = 300
    font_size: float = 9.0

    def __post_init__(self) -> None:
        for name, (least, most) in LIMITS.items():
            if not least <= (value := getattr(self, name)) <= most:
                unit = {"dpi": "", "font_size": " points"}.get(name, " cm")
                fact = f"A plot's {name.replace('_', ' ')} cannot be {value:g}{unit}."
                raise InputError(f"{fact} Use {least:g} to {most:g}.", field=name)

    @property
    def pixels(self) -> tuple[int, int]:
        return round(self.width / CM_PER_INCH * self.dpi), round(self.height / CM_PER_INCH * self.dpi)

    @property
    def units(self) -> QSizeF:
        """The size in a chart's own units."""
        return QSizeF(self.width, self.height) * (_POINTS_PER_CM * EM / self.font_size)


_DEFAULT = Page()


def ensure_application() -> QApplication:
    """Fonts need an application. One made here needs no display."""
    if isinstance(application := QApplication.instance(), QApplication):
        return application
    if sys.platform == "win32":
        # Without a display, Qt on Windows looks for fonts only where it is told to.
        os.environ.setdefault("QT_QPA_FONTDIR", os.path.expandvars(r"%WINDIR%\Fonts"))
    return QApplication(["resample", "-platform", "offscreen"])


@cache
def _hidden_canvas() -> Canvas:
    """One for all exports, since a discarded scene could be collected on a worker's thread."""
    return Canvas()


def paint(chart: Chart, painter: QPainter, rectangle: QRectF, page: Page = _DEFAULT) -> None:
    """Draw the page as large as fits in the middle of `rectangle`, in the painter's units."""
    size, rectangle = page.units, QRectF(rectangle)
    scale = min(rectangle.width() / size.width(), rectangle.height() / size.height())
    painter.save()
    painter.fillRect(rectangle, LIGHT.background)
    painter.translate(rectangle.center())
    painter.scale(scale, scale)
    painter.translate(-size.width() / 2, -size.height() / 2)
    canvas, device = _hidden_canvas(), ForwardingDevice(painter, size)
    canvas.draw(chart, size, Style(LIGHT))
    with QPainter(device) as forwarder:
        canvas.scene().render(forwarder, canvas.sceneRect(), canvas.sceneRect())
    painter.restore()


def to_image(chart: Chart, page: Page = _DEFAULT) -> QImage:
    ensure_application()
    width, height = page.pixels
    if width * height > _MOST_PIXELS:
        raise InputError(
            f"An image of {width:,} × {height:,} pixels is too large. Lower the size or the dpi, or use SVG or PDF.",
            field="dpi",
        )
    # An alpha channel keeps Qt from fringing text with the colours meant for one screen's subpixels.
    image = QImage(width, height, QImage.Format.Format_ARGB32_Premultiplied)
    with QPainter(image) as painter:
        paint(chart, painter, QRectF(image.rect()), page)
    dots_per_metre = round(page.dpi / CM_PER_INCH * 100)
    image.setDotsPerMeterX(dots_per_metre)
    image.setDotsPerMeterY(dots_per_metre)
    return image.convertToFormat(QImage.Format.Format_RGB32)


def render(chart: Chart, format: Format, page: Page = _DEFAULT) -> bytes:
    ensure_application()
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    _WRITERS[format](chart, page, buffer)
    content = bytes(buffer.data().data())
    return _portable_svg(content, page) if format == "svg" else content


def _write_png(chart: Chart, page: Page, buffer: QBuffer) -> None:
    QImageWriter(buffer, b"png").write(to_image(chart, page))


def _write_svg(chart: Chart, page: Page, buffer: QBuffer) -> None:
    # The default, SVG Tiny, cannot clip marks to the plot.
    generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
    generator.setOutputDevice(buffer)
    generator.setTitle(_title(chart))
    generator.setDescription(" ".join(lines_of(chart.name)))
    generator.setSize(page.units.toSize())
    generator.setViewBox(QRectF(0, 0, page.units.width(), page.units.height()))
    with QPainter(generator) as painter:
        paint(chart, painter, generator.viewBoxF(), page)


def _portable_svg(content: bytes, page: Page) -> bytes:
    """Qt rounds the size to whole pixels, and names no font for a reader who lacks ours."""
    size = f'<svg width="{page.width * 10:g}mm" height="{page.height * 10:g}mm"'
    text = re.sub(r'<svg width="[^"]*" height="[^"]*"', size, content.decode(), count=1)
    # Qt adds the foundry, as in "Nimbus Sans [urw]", where two supply a family.
    used = QFontInfo(font()).family().partition(" [")[0]
    families = ", ".join(dict.fromkeys([used, *FAMILIES, "sans-serif"]))
    return re.sub(r'(<\w+ [^<>]*font-family=")[^"]*', rf"\g<1>{families}", text).encode()


def _write_pdf(chart: Chart, page: Page, buffer: QBuffer) -> None:
    writer = QPdfWriter(buffer)
    writer.setTitle(_title(chart))
    writer.setCreator("Resample")
    size = QSizeF(page.width, page.height) * 10
    writer.setPageSize(QPageSize(size, QPageSize.Unit.Millimeter, "", QPageSize.SizeMatchPolicy.ExactMatch))
    writer.setPageMargins(QMarginsF())
    with QPainter(writer) as painter:
        paint(chart, painter, QRectF(0, 0, writer.width(), writer.height()), page)


def _title(chart: Chart) -> str:
    return " ".join(lines_of(chart.title or chart.name))


_WRITERS: dict[Format, Callable[[Chart, Page, QBuffer], None]] = {
    "png": _write_png,
    "svg": _write_svg,
    "pdf": _write_pdf,
}
