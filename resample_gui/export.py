"""Writes a report's plots, and the report itself, to files."""

import base64
from pathlib import Path
from typing import cast

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QSizeF, QUrl
from PySide6.QtGui import QFont, QPageLayout, QPageSize, QPdfWriter, QTextDocument

from resample_gui.core.problems import InputError
from resample_gui.files.atomic import write_atomic
from resample_gui.files.document import html_page
from resample_gui.plot.images import Format, Page, ensure_application, render, to_image
from resample_gui.report.chart import Chart
from resample_gui.report.content import Report

PLOT_FORMATS = ("png", "svg", "pdf")
REPORT_FORMATS = ("html", "pdf")


def format_of(path: Path, formats: tuple[str, ...]) -> str:
    if (format := path.suffix.lower().lstrip(".")) not in formats:
        raise InputError(
            f'"{path.name}" must end in {" or ".join(f".{each}" for each in formats)}, which sets its format.'
        )
    return format


def write_plot(chart: Chart, path: Path, data: Path | None) -> None:
    write_atomic(path, render(chart, cast(Format, format_of(path, PLOT_FORMATS))), data)


def write_report(report: Report, path: Path, data: Path | None) -> None:
    make = _html if format_of(path, REPORT_FORMATS) == "html" else _pdf
    write_atomic(path, make(report, data.name if data else ""), data)


def _html(report: Report, source: str) -> bytes:
    images = [f"data:image/svg+xml;base64,{base64.b64encode(render(chart, 'svg')).decode()}" for chart in report.drawn]
    return html_page(report, source, images).encode(errors="replace")


def _pdf(report: Report, source: str) -> bytes:
    ensure_application()
    buffer, document = QBuffer(), QTextDocument()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(report.title)
    writer.setCreator("Resample")
    # The page's lengths are in pixels of a 96 dpi screen.
    writer.setResolution(96)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(14, 14, 14, 14), QPageLayout.Unit.Millimeter)
    document.documentLayout().setPaintDevice(writer)
    document.setDefaultFont(QFont("", 8))
    names = [f"chart{position}" for position in range(len(report.drawn))]
    document.setHtml(html_page(report, source, names, width=600))
    for name, chart in zip(names, report.drawn):
        document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), to_image(chart, Page(dpi=240)))
    document.setPageSize(QSizeF(writer.width(), writer.height()))
    document.print_(writer)
    return bytes(buffer.data().data())
