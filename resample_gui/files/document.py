"""A written report as blocks of HTML and figures, which a web page and a PDF both lay out."""

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from html import escape
from itertools import count

from resample_gui.files.tables import inert
from resample_gui.report.chart import Chart
from resample_gui.report.content import Cell, Grid, Section

STYLE = """
h1 { font-size: 19pt; margin-bottom: 2px; } h2 { font-size: 13pt; margin-top: 22px; margin-bottom: 4px; }
h3 { font-size: 10.5pt; margin-top: 12px; margin-bottom: 3px; } p { margin-top: 4px; margin-bottom: 6px; }
table { border-collapse: collapse; } th, td { padding: 3px 6px; border-bottom: 1px solid #d0d4d9; }
th { border-bottom: 1px solid #1f2328; } td.right { white-space: nowrap; }
.quiet { color: #57606a; } .notes { white-space: pre-wrap; }
"""
_PAGE_STYLE = """
body { font: 10.5pt/1.5 sans-serif; color: #1f2328; max-width: 48em; margin: 2em auto; padding: 0 1em; }
figure { margin: 1em 0; } img { width: 100%; } table { font-size: 9.5pt; } figure, tr { break-inside: avoid; }
h2, h3 { break-after: avoid; } @page { @bottom-center { content: counter(page); } }
"""


@dataclass(frozen=True, eq=False)
class Illustration:
    """`caption` is HTML."""

    chart: Chart
    caption: str


Passage = str | Illustration


def passages(sections: Sequence[Section], source: str, most_rows: int = sys.maxsize) -> list[Passage]:
    """Each text is one block that a page should not break. `source` names the data. A longer table comes in parts."""
    title = sections[0].title if len(sections) == 1 else f"Analyses of {source or 'simulated data'}"
    data = f'<p class="quiet">Data: {escape(source)}</p>' if source and len(sections) == 1 else ""
    found: list[Passage] = [f"<h1>{escape(title)}</h1>{data}"]
    figures, tables = count(1), count(1)
    for number, section in enumerate(sections, 1):
        heading = f"<h2>{number}. {escape(section.title)}</h2>" if len(sections) > 1 else ""
        found += _of_section(section, heading, figures, tables, most_rows)
    for number, section in enumerate(sections, 1):
        if further := section.report.drawn[1:]:
            whose = f" for {number}. {escape(section.title)}" if len(sections) > 1 else ""
            found += [f"<h2>Further figures{whose}</h2>", *(_illustration(chart, next(figures)) for chart in further)]
    return found


def _of_section(
    section: Section, heading: str, figures: Iterator[int], tables: Iterator[int], most_rows: int
) -> Iterator[Passage]:
    report = section.report
    yield f"{heading}<p><b>{escape(report.headline)}</b></p>"
    if section.notes.strip():
        yield f'<p class="notes">{escape(section.notes.strip())}</p>'
    yield from (_illustration(chart, next(figures)) for chart in report.drawn[:1])
    if report.results:
        yield f"<h3>Results</h3><p>{escape(report.results)}</p>"
    yield f"<h3>Methods</h3><p>{escape(report.methods)}</p>"
    if report.problems:
        items = (f"<li><b>{each.severity.capitalize()}.</b> {escape(each.message)}</li>" for each in report.problems)
        yield f"<h3>Warnings and notes</h3><ul>{''.join(items)}</ul>"
    if report.equation:
        yield f"<h3>Equation</h3><p>{escape(report.equation)}</p>"
    for grid in (each for each in report.grids if not each.is_detail):
        name = f"Table {next(tables)}. {escape(grid.name)}"
        for first in range(0, max(len(grid.rows), 1), most_rows):
            part = replace(grid, rows=grid.rows[first : first + most_rows])
            yield f"<h3>{name}{', continued' if first else ''}</h3>{html_table(part)}"


def _illustration(chart: Chart, number: int) -> Illustration:
    """Its title moves into its caption."""
    words = " ".join(filter(None, [f"{(chart.title or chart.name).rstrip('.')}.", chart.caption]))
    return Illustration(replace(chart, title=""), f'<p class="quiet"><b>Figure {number}.</b> {escape(words)}</p>')


def html_page(parts: Sequence[Passage], title: str, addresses: Sequence[str]) -> str:
    """A page that needs no other file. `addresses` has the picture of each illustration."""
    pictures = iter(addresses)

    def figure(part: Illustration) -> str:
        picture = f'<img src="{next(pictures)}" alt="{escape(part.chart.name)}">'
        return f"<figure>{picture}<figcaption>{part.caption}</figcaption></figure>"

    body = "\n".join(part if isinstance(part, str) else figure(part) for part in parts)
    head = f'<meta charset="utf-8"><title>{escape(title)}</title><style>{STYLE}{_PAGE_STYLE}</style>'
    return f'<!DOCTYPE html>\n<html lang="en"><head>{head}</head><body>\n{body}\n</body></html>\n'


def html_table(grid: Grid, text: Callable[[Cell], str] = str) -> str:
    sides = ["right" if numeric else "left" for numeric in grid.numeric]
    head = "".join(f'<th align="{side}">{escape(text(header))}</th>' for side, header in zip(sides, grid.headers))
    rows = (
        "".join(f'<td class="{side}" align="{side}">{escape(text(cell))}</td>' for side, cell in zip(sides, row))
        for row in grid.rows
    )
    return f'<table width="100%"><thead><tr>{head}</tr></thead>{"".join(f"<tr>{row}</tr>" for row in rows)}</table>'


def pasteable(grid: Grid) -> str:
    """For the clipboard, from which a spreadsheet may take it too."""
    table = html_table(grid, lambda cell: inert(cell) if isinstance(cell, str) else cell.text)
    return f'<html><head><meta charset="utf-8"><style>{STYLE}</style></head><body>{table}</body></html>'
