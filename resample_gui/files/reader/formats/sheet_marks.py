"""What a sheet holds besides its values, and calamine does not tell: hidden rows, merged cells and formulas."""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from io import StringIO
from typing import IO, Any
from xml.etree import ElementTree

from resample_gui.core.running.stopping import checkpoint
from resample_gui.core.spec.reading import Area, column_place

Cell = tuple[int, int]
_STEP = 1 << 20
# A cell with a value takes some 30 bytes of XML, so a sheet with a cell for each byte is almost all empty.
LEAST_SPARSE_CELLS = 1_000_000
_ROW = re.compile(rb'<(?:\w+:)?row [^>]*?\br="(\d+)"')
_HIDDEN_ROW = re.compile(rb'<(?:\w+:)?row (?=[^>]*hidden="(?:1|true)")[^>]*?\br="(\d+)"[^>]*(?<!/)>')
_DIMENSION = re.compile(rb'dimension ref="(?:\w+:)?([A-Z]+)(\d+)"')
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_FORMULA = re.compile(rb'<c r="([A-Z]+)(\d+)"([^>]*)><f[^>]*?(?:/>|>[^<]*</f>)(?:<v>([^<]*)</v>)?')
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


@dataclass
class Marks:
    """Rows and columns count from 0. `sparse` says that the sheet's corners span far more cells than it has.

    For .ods, `filled` counts the cells with something in them, and `corner` is the last row and column of those.
    """

    hidden: list[int] = field(default_factory=list)
    merged: list[Area] = field(default_factory=list)
    uncalculated: list[Cell] = field(default_factory=list)
    sparse: bool = False
    filled: int = 0
    corner: Cell = (0, 0)


def marks_of(file: Any, sheet: str) -> Marks:
    file.seek(0)
    if file.read(2) != b"PK":
        file.seek(0)
        return _of_xls(file.read(), sheet)
    archive = zipfile.ZipFile(file)
    part = _part_of(archive, sheet)
    return _of_xlsx(archive, part) if part else Marks()


def _part_of(archive: zipfile.ZipFile, sheet: str) -> str | None:
    if not {"xl/workbook.xml", "xl/_rels/workbook.xml.rels"} <= set(archive.namelist()):
        return None
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    for each in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        if each.get("name") == sheet:
            link = next((value for key, value in each.items() if key.endswith("}id")), None)
            part = posixpath.normpath(posixpath.join("/xl", targets.get(link, "")))[1:]
            return part if part in archive.namelist() else None
    return None


def _runs_of_rows(xml: IO[bytes]) -> Iterator[bytes]:
    rest = b""
    while more := xml.read(_STEP):
        checkpoint()
        run, end, rest = (rest + more).rpartition(b"row>")
        if not end:
            run, rest = rest, b""
        yield run + end
    yield rest


def _of_xlsx(archive: zipfile.ZipFile, part: str) -> Marks:
    """Searches the XML as text, which takes a tenth of the time of parsing it."""
    marks, rows, columns = Marks(), 0, 1
    zeros: list[Cell] = []
    calculated = False
    for run in _runs_of_rows(archive.open(part)):
        if not rows and (corner := _DIMENSION.search(run)):
            rows, columns = int(corner[2]), column_place(corner[1].decode()) + 1
        if last := _ROW.match(run, max(run.rfind(b"<row "), 0)):
            rows = max(rows, int(last[1]))
        if b"hidden=" in run:
            marks.hidden += [int(row) - 1 for row in _HIDDEN_ROW.findall(run)]
        marks.merged += [Area.of(cells.decode()) for cells in _MERGED.findall(run)]
        for letters, row, attributes, value in _FORMULA.findall(run) if b"<f" in run else ():
            if not value and b't="str"' not in attributes:
                marks.uncalculated.append((int(row) - 1, column_place(letters.decode())))
            elif value == b"0" and not calculated:
                zeros.append((int(row) - 1, column_place(letters.decode())))
            else:
                calculated = True
    # Some programs save 0 for every formula, and ask the spreadsheet to work them out when it opens the file.
    if not calculated and b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml"):
        marks.uncalculated += zeros
    marks.sparse = rows * columns > max(LEAST_SPARSE_CELLS, archive.getinfo(part).file_size)
    return marks


def _of_xls(content: bytes, name: str) -> Marks:
    import xlrd

    try:
        book = xlrd.open_workbook(
            file_contents=content, formatting_info=True, on_demand=True, ragged_rows=True, logfile=StringIO()
        )
        sheet = book.sheet_by_name(name)
    except Exception:
        # xlrd fails in many ways on files whose values calamine reads, and calamine explains those that it cannot.
        return Marks()
    hidden = sorted(row for row, about in sheet.rowinfo_map.items() if about.hidden)
    return Marks(hidden, [Area(top, left, bottom, right) for top, bottom, left, right in sheet.merged_cells])


def marks_of_ods(archive: zipfile.ZipFile) -> dict[str, Marks]:
    """For all the sheets, which share one part of the archive."""
    sheets, marks, row = {}, Marks(), 0
    for _, element in ElementTree.iterparse(archive.open("content.xml")):
        if element.tag == f"{_ODS}table":
            sheets[element.get(f"{_ODS}name", "")], marks, row = marks, Marks(), 0
        elif element.tag == f"{_ODS}table-row":
            checkpoint()
            row = _mark_ods_row(marks, element, row)
            element.clear()
    return sheets


def _mark_ods_row(marks: Marks, element: ElementTree.Element, row: int) -> int:
    """Returns the position of the next row."""
    end, place = row + int(element.get(f"{_ODS}number-rows-repeated", 1)), 0
    if element.get(f"{_ODS}visibility") in ("collapse", "filter") and any(map(len, element)):
        marks.hidden += range(row, end)
    for cell in element:
        down, across = (int(cell.get(f"{_ODS}number-{way}-spanned", 1)) for way in ("rows", "columns"))
        if down > 1:
            marks.merged.append(Area(row, place, row + down, place + across))
        repeats = int(cell.get(f"{_ODS}number-columns-repeated", 1))
        if len(cell) or any(key.endswith("value") for key in cell.attrib):
            marks.filled += repeats * (end - row)
            marks.corner = end - 1, max(marks.corner[1], place + repeats - 1)
        elif cell.get(f"{_ODS}formula"):
            marks.uncalculated.append((row, place))
        place += repeats
    return end
