"""Splits text into rows of cells, and finds the places where it can be cut between rows."""

import csv
import re
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from functools import cache
from mmap import mmap

import numpy as np

from resample_gui.core.problems import InputError
from resample_gui.core.spec.reading import Separator
from resample_gui.files.reader.cells.classes import Row

Data = bytes | bytearray | mmap
# Fixed widths are rewritten with tabs. A single column is parted by a control character that text does not use.
CHARACTERS: dict[Separator, str] = {
    "comma": ",",
    "semicolon": ";",
    "tab": "\t",
    "pipe": "|",
    "spaces": " ",
    "aligned": "\t",
    "none": "\x1f",
}
csv.field_size_limit(2**31 - 1)


def lines_of(data: Data) -> list[str]:
    return str(data, "utf-8-sig").replace("\r\n", "\n").removesuffix("\n").split("\n")


def split_rows(lines: Sequence[str], separator: Separator, quoted: bool = True) -> Iterator[tuple[int, Row]]:
    """Each row, with the position of its first line."""
    if separator == "spaces":
        lines = [line.replace("\t", " ").strip(" ") for line in lines]
    ended, quote = (line + "\n" for line in lines), '"' if quoted else None
    reader = csv.reader(ended, delimiter=CHARACTERS[separator], skipinitialspace=True, quotechar=quote)
    start = 0
    for row in reader:
        yield start, list(map(str.strip, row))
        start = reader.line_num


def line_end(data: Data, position: int) -> int:
    return data.find(b"\n", position) + 1 or len(data)


def line_start(data: Data, line: int) -> int:
    """The position after this many lines."""
    position = 3 * (data[:3] == BOM_UTF8)
    while line and position < len(data):
        position, line = line_end(data, position), line - 1
    return position


def table_end(data: Data, start: int) -> int:
    """The end of the last line with anything in it. A spreadsheet may save a million empty rows after that."""
    for end in range(len(data), start, -(1 << 16)):
        if kept := len(data[(near := max(start, end - (1 << 16))) : end].rstrip(b" \t\r\n,;")):
            return line_end(data, near + kept - 1)
    return len(data)


def line_number(data: Data, position: int) -> int:
    step = 1 << 22
    return 1 + sum(data[at : min(at + step, position)].count(b"\n") for at in range(0, position, step))


@cache
def _well_quoted(separator: Separator) -> re.Pattern[bytes]:
    edge = re.escape(" \t" if separator == "spaces" else CHARACTERS[separator]) + r"\r\n"
    opens = rf"(?:(?<![^{edge}])|(?<=[{edge}] ))"
    in_one_line = r'"[^"\n]*+(?:""[^"\n]*+)*+"'
    # A cell of several lines must end cleanly, or two stray quotes would swallow the rows between them.
    in_several = rf'"[^"]*+(?:""[^"]*+)*+"(?= *(?:[{edge}]|\Z))'
    return re.compile(rf'(?:[^"]++|{opens}(?:{in_one_line}|{in_several})|(?!{opens})")*+'.encode())


def open_quote(data: Data, start: int, end: int, separator: Separator) -> int | None:
    """The position of the first quote that opens a cell and is not closed by `end`."""
    if data.find(b'"', start, end) < 0:
        return None
    characters = np.frombuffer(data, np.uint8, end - start, start)
    quotes = np.flatnonzero(characters == ord('"'))
    if len(quotes) % 2 == 0 and not (quotes.searchsorted(np.flatnonzero(characters == ord("\n"))) & 1).any():
        return None
    match = _well_quoted(separator).match(data, start, end)
    return match.end() if match and match.end() < end else None


def row_end(data: Data, start: int, near: int, separator: Separator) -> int:
    """The end of the row that holds the position `near`, given that a row begins at `start`."""
    end = line_end(data, near)
    while (quote := open_quote(data, start, end, separator)) is not None:
        closed = re.compile(rb'"[^"]*+(?:""[^"]*+)*+"').match(data, quote)
        if not closed or closed.end() <= end:
            line = " ".join(data[data.rfind(b"\n", 0, quote) + 1 : line_end(data, quote)].decode().split())
            raise InputError(
                f"Line {line_number(data, quote):,} opens a quote that is never closed: {line[:60]}. "
                'Close the quote or delete the " in the file.',
                "data",
            )
        start, end = quote, line_end(data, closed.end())
    return end
