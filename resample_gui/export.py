"""Writes a report's plots, and the report itself, to files."""

import base64
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import cast

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QRectF, QSizeF, Qt
from PySide6.QtGui import QFont, QPageLayout, QPageSize, QPainter, QPdfWriter, QTextDocument

from resample_gui.core.problems import InputError
from resample_gui.files.atomic import write_atomic
from resample_gui.files.document import STYLE, Illustration, Passage, html_page, passages
from resample_gui.plot.images import Format, Page, ensure_application, paint, render
from resample_gui.plot.lettering import font
from resample_gui.report.chart import Chart
from resample_gui.report.content import Section

PLOT_FORMATS = ("png", "svg", "pdf")
REPORT_FORMATS = ("html", "pdf")
_FIGURE = Page(height=8.6, font_size=8)
_FOOTER, _ROWS_A_PAGE = 26, 45
_TEXT_POINTS, _TABLE_POINTS, _LEAST_POINTS = 9.0, 8.0, 5.0


def format_of(path: Path, formats: tuple[str, ...]) -> str:
    if (format := path.suffix.lower().lstrip(".")) not in formats:
        raise InputError(
            f'"{path.name}" must end in {" or ".join(f".{each}" for each in formats)}, which sets its format.'
        )
    return format


def write_plot(chart: Chart, path: Path, data: Path | None) -> None:
    write_atomic(path, render(chart, cast(Format, format_of(path, PLOT_FORMATS))), data)


def write_report(sections: Sequence[Section], path: Path, data: Path | None) -> None:
    for _ in writing_report(sections, path, data):
        pass


def writing_report(sections: Sequence[Section], path: Path, data: Path | None) -> Iterator[float]:
    """Yields the share done after each figure or block. Drawing needs the main thread, which can work in between."""
    paged = format_of(path, REPORT_FORMATS) == "pdf"
    ensure_application()
    source, content = data.name if data else "", bytearray()
    parts = passages(sections, source, _ROWS_A_PAGE) if paged else passages(sections, source)
    yield from (_pdf if paged else _html)(parts, sections[0].title if len(sections) == 1 else source, content)
    write_atomic(path, bytes(content), data)


def _html(parts: Sequence[Passage], title: str, content: bytearray) -> Iterator[float]:
    addresses = []
    for done, part in enumerate(parts):
        if isinstance(part, Illustration):
            drawing = base64.b64encode(render(part.chart, "svg", _page_for(part.chart))).decode()
            addresses.append(f"data:image/svg+xml;base64,{drawing}")
            yield done / len(parts)
    content += html_page(parts, title, addresses).encode(errors="replace")


def _page_for(chart: Chart) -> Page:
    """Taller for many panels or many rows."""
    rows = len(chart.y.ticks or ())
    return replace(_FIGURE, height=min(max(_FIGURE.height, 3 + 0.45 * rows, 2.2 * len(chart.panels)), 21))


def _pdf(parts: Sequence[Passage], title: str, content: bytearray) -> Iterator[float]:
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(title)
    writer.setCreator("Resample")
    # The page's lengths are in pixels of a 96 dpi screen.
    writer.setResolution(96)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(20, 18, 20, 12), QPageLayout.Unit.Millimeter)
    with QPainter(writer) as painter:
        pages = _Pages(writer, painter)
        for done, part in enumerate(parts):
            if isinstance(part, Illustration):
                pages.add_figure(part)
            else:
                pages.add_text(part)
            yield done / len(parts)
    content += bytes(buffer.data().data())


class _Pages:
    """Lays blocks down numbered pages. A block starts a new page rather than break, unless it is longer than one."""

    def __init__(self, writer: QPdfWriter, painter: QPainter) -> None:
        self.writer, self.painter = writer, painter
        self.width, self.height = writer.width(), writer.height() - _FOOTER
        self.number, self.y = 1, 0.0
        self._write_number()

    def add_text(self, html: str) -> None:
        document = self._document(html)
        # A heading is followed by a figure, and stays on its page.
        self._make_room(document.size().height() + (0.45 * self.height if html.startswith("<h2>") else 0))
        if document.size().height() <= self.height:
            self._draw(document, 0, document.size().height())
            return
        document.setPageSize(QSizeF(self.width, self.height))
        for page in range(document.pageCount()):
            self._make_room(self.height)
            self._draw(document, page * self.height, self.height)

    def add_figure(self, figure: Illustration) -> None:
        page, caption = _page_for(figure.chart), self._document(figure.caption)
        height = self.width * page.height / page.width
        self._make_room(height + caption.size().height())
        paint(figure.chart, self.painter, QRectF(0, self.y, self.width, height), page)
        self.y += height
        self._draw(caption, 0, caption.size().height())

    def _document(self, html: str) -> QTextDocument:
        """In smaller type where a table would not otherwise fit across the page."""
        document, points = QTextDocument(), _TABLE_POINTS if "<table" in html else _TEXT_POINTS
        document.documentLayout().setPaintDevice(self.writer)
        document.setDocumentMargin(0)
        document.setDefaultStyleSheet(STYLE)
        while True:
            document.setDefaultFont(self._font(points))
            document.setHtml(f'<body style="color: #1f2328">{html}</body>')
            document.setTextWidth(self.width)
            if document.size().width() <= self.width + 1 or points <= _LEAST_POINTS:
                return document
            points -= 1

    def _font(self, points: float) -> QFont:
        own = QFont(font().families())
        own.setPointSizeF(points)
        return own

    def _draw(self, document: QTextDocument, top: float, height: float) -> None:
        self.painter.save()
        self.painter.translate(0, self.y - top)
        document.drawContents(self.painter, QRectF(0, top, self.width, height))
        self.painter.restore()
        self.y += height + 10

    def _make_room(self, height: float) -> None:
        if self.y and self.y + height > self.height:
            self.writer.newPage()
            self.number, self.y = self.number + 1, 0.0
            self._write_number()

    def _write_number(self) -> None:
        self.painter.setFont(self._font(8))
        self.painter.setPen(Qt.GlobalColor.darkGray)
        footer = QRectF(0, self.height, self.width, _FOOTER)
        self.painter.drawText(footer, Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom, str(self.number))
