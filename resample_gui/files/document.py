"""A report as one HTML page, which needs no other file."""

from collections.abc import Sequence
from html import escape

from resample_gui.report.content import Grid, Report

_STYLE = """
body { font-family: sans-serif; color: #1f2328; max-width: 52em; margin: 2em auto; padding: 0 1em; }
h1 { font-size: 16pt; } h2 { font-size: 12pt; }
table { border-collapse: collapse; } th, td { padding: 3px 5px; border-bottom: 1px solid #d0d4d9; }
td.right { white-space: nowrap; }
img { max-width: 100%; }
"""


def html_page(report: Report, source: str, images: Sequence[str], width: int = 760) -> str:
    """`images` has the address of each drawn chart's picture, and `source` names the data."""
    parts = [f"<h1>{escape(report.title)}</h1>", f"<p><b>{escape(report.headline)}</b></p>"]
    if source:
        parts.append(f"<p>Data: {escape(source)}</p>")
    if report.problems:
        items = (f"<li><b>{each.severity.capitalize()}.</b> {escape(each.message)}</li>" for each in report.problems)
        parts.append(f"<h2>Warnings and notes</h2><ul>{''.join(items)}</ul>")
    parts.append(f"<h2>Methods</h2><p>{escape(report.methods)}</p>")
    parts += map(_table, report.grids)
    parts += (
        f'<p><img src="{image}" width="{width}" alt="{escape(chart.title)}"></p>'
        for chart, image in zip(report.drawn, images)
    )
    head = f'<meta charset="utf-8"><title>{escape(report.title)}</title><style>{_STYLE}</style>'
    body = "\n".join(parts)
    return f'<!DOCTYPE html>\n<html lang="en"><head>{head}</head><body>\n{body}\n</body></html>\n'


def _table(grid: Grid) -> str:
    sides = ["right" if numeric else "left" for numeric in grid.numeric]
    head = "".join(f'<th align="{side}">{escape(header)}</th>' for side, header in zip(sides, grid.headers))
    rows = (
        "".join(f'<td class="{side}" align="{side}">{escape(str(cell))}</td>' for side, cell in zip(sides, row))
        for row in grid.rows
    )
    return (
        f'<h2>{escape(grid.name)}</h2><table width="100%">{"".join(f"<tr>{row}</tr>" for row in (head, *rows))}</table>'
    )
