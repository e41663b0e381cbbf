"""Has pandas parse the rows, in blocks that are small enough for progress, Cancel and a second thread."""

import io
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import zip_longest

import numpy as np
import pandas as pd

from resample_gui.core.arrays import Mask
from resample_gui.core.problems import InputError
from resample_gui.core.spec.reading import Reading
from resample_gui.files.reader.classes import class_of
from resample_gui.files.reader.columns import without_values
from resample_gui.files.reader.layout import Layout
from resample_gui.files.reader.markers import STANDARD, is_missing_value
from resample_gui.files.reader.numbers import EXACT
from resample_gui.files.reader.records import CHARACTERS, line_number
from resample_gui.files.reader.repairs import SUBTOTAL_HINTS, TOTAL_HINTS, Repair, repaired
from resample_gui.files.reader.words import Piece, Words, are_whole


@dataclass
class Block:
    start: int
    end: int
    pieces: dict[int, Piece] = field(default_factory=dict)
    repairs: list[Repair] = field(default_factory=list)
    mended: bytes | None = None
    rows: int = 0


class BlockParser:
    """Lets pandas convert plain numbers, and keeps as words whatever it might misread."""

    def __init__(self, layout: Layout, reading: Reading) -> None:
        self.layout, self.reading = layout, reading
        self.decimal = reading.decimal or layout.habits.decimal or "."
        if self.decimal == CHARACTERS[layout.separator]:
            self.decimal = "."
        self.as_words: dict[int, str] = {}
        self.markers: dict[int, set[str]] = {}
        self.word_types: list[str] = []
        columns = zip_longest(*layout.sample, [""] * layout.width, fillvalue="")
        for place, (cells, found) in enumerate(zip(columns, layout.classes)):
            distinct = set(cells)
            days = found == "date" and not any(":" in cell for cell in distinct)
            self.word_types.append("category" if days else _word_type(distinct, len(cells)))
            if found in ("text", "date") or (found == "number" and self._needs_words(distinct)):
                self.as_words[place] = self.word_types[place]
            elif markers := {cell for cell in distinct if found == "number" and is_missing_value(cell)} - set(STANDARD):
                self.markers[place] = markers

    def _needs_words(self, cells: set[str]) -> bool:
        """Whether the numbers are more than pandas can read, or it could take the point in 1.200 for a decimal mark."""
        text = "".join(cell for cell in cells if class_of(cell) == "number")
        if text.translate(dict.fromkeys(map(ord, "0123456789eE+-" + self.decimal))):
            return True
        if "." not in text:
            return False
        if self.reading.decimal == "," or self.layout.habits.decimal == ",":
            return True
        return self.layout.separator != "comma" and not (self.reading.decimal or self.layout.habits.decimal)

    def parse(self, start: int, end: int) -> Block:
        block = Block(start, end)
        text = self._text(block)
        try:
            pieces = None if _may_have_comments(text) else self._pieces(text)
        except pd.errors.ParserError:
            pieces = None
        if pieces is None or self._has_odd_rows(text, pieces):
            block.mended, block.repairs = repaired(self.layout, start, end, self.reading)
            try:
                pieces = self._pieces(block.mended) if block.mended else {}
            except pd.errors.ParserError as error:
                line = line_number(self.layout.data, start)
                raise InputError(
                    f"The rows from line {line:,} cannot be read ({error}). Check the separator."
                ) from None
        block.pieces, block.rows = pieces, len(pieces[0]) if pieces else 0
        return block

    def words(self, block: Block, places: Collection[int]) -> dict[int, Piece]:
        """These columns of a parsed block, as they were written."""
        return self._read(self._text(block), {place: self.word_types[place] for place in places}, places)

    def _text(self, block: Block) -> bytes:
        return bytes(memoryview(self.layout.data)[block.start : block.end]) if block.mended is None else block.mended

    def _read(self, text: bytes, as_words: dict[int, str], places: Collection[int]) -> dict[int, Piece]:
        layout = self.layout
        missing = {place: [*STANDARD, *self.markers.get(place, ())] for place in places if place not in as_words}
        # pandas takes the width from the first row, so it is given one of the right length. The row's letters stop
        # it from making numbers of a category's levels, and its zeros from making booleans of words.
        cells = ("x" if place in as_words else "0" for place in range(layout.width))
        first = CHARACTERS[layout.separator].join(cells).encode() + b"\n"
        frame = pd.read_csv(
            io.BytesIO(first + text),
            sep=r"\s+" if layout.separator == "spaces" else CHARACTERS[layout.separator],
            header=None,
            usecols=None if len(places) == layout.width else list(places),
            dtype=as_words or None,
            decimal=self.decimal,
            na_values=missing if as_words or self.markers else STANDARD,
            keep_default_na=False,
            skipinitialspace=b" " in text,
            skip_blank_lines=False,
            low_memory=False,
        )
        if cut := [place for place, kind in as_words.items() if kind[0] == "S" and _is_cut(frame[place], kind)]:
            return self._read(text, as_words | dict.fromkeys(cut, "object"), places)
        pieces = {place: _piece(series, as_words.get(place, "")) for place, series in frame.items()}
        return {place: without_values(piece, self.reading.missing) for place, piece in pieces.items()}

    def _pieces(self, text: bytes) -> dict[int, Piece]:
        pieces = self._read(text, self.as_words, range(self.layout.width))
        whole = {place: one for place, one in pieces.items() if not isinstance(one, Words) and are_whole(one)}
        whole = {place: values for place, values in whole.items() if not np.isnan(values).all()}
        if whole and not _has_padded_digits(text, CHARACTERS[self.layout.separator]):
            whole = {place: values for place, values in whole.items() if np.fmax.reduce(values) > EXACT}
        return pieces | self._read(text, dict.fromkeys(whole, "category"), whole) if whole else pieces

    def _has_odd_rows(self, text: bytes, pieces: dict[int, Piece]) -> bool:
        """Whether a row may be empty, short, a total or the header again. The slow search runs only then."""
        if any(isinstance(piece, Words) and self._has_odd_words(place, piece) for place, piece in pieces.items()):
            return True
        separator, width = self.layout.separator, self.layout.width
        empty = _blanks(pieces[width - 1])
        if not empty.any():
            return False
        separators = np.count_nonzero(np.frombuffer(text, np.uint8) == ord(CHARACTERS[separator]))
        if separator == "spaces" or separators < len(empty) * (width - 1):
            return True
        return all((empty := empty & _blanks(piece)).any() for piece in pieces.values())

    def _has_odd_words(self, place: int, piece: Words) -> bool:
        layout = self.layout
        labels = layout.classes[place] == "text"
        if place >= 3 and labels:
            return False
        if place < len(layout.header) and layout.header[place] and piece.holds(layout.header[place]):
            return True
        return place < 3 and any(map(piece.packed.lower().__contains__, SUBTOTAL_HINTS if labels else TOTAL_HINTS))


def _word_type(distinct: set[str], cells: int) -> str:
    """How pandas should hold a column's words. Neither levels nor bytes of one length cost an object for each cell."""
    if 2 * len(distinct) < cells:
        return "category"
    longest = max(map(len, distinct))
    return f"S{longest + 12}" if longest < 40 else "object"


def _is_cut(series: pd.Series, kind: str) -> bool:
    return bool(np.asarray(series.array, kind).view(np.uint8).reshape(len(series), -1)[:, -1].any())


def _may_have_comments(text: bytes) -> bool:
    return text.startswith((b"#", b"//")) or (b"#" in text and b"\n#" in text)


def _piece(series: pd.Series, kind: str) -> Piece:
    """The column without the row that was put first."""
    if isinstance(series.dtype, pd.CategoricalDtype):
        words, codes = series.cat.categories.tolist(), series.cat.codes.to_numpy()
        if not (codes[1:] == codes[0]).any():
            del words[codes[0]]
            codes = codes - (codes > codes[0])
        return Words.of(codes[1:], words)
    if kind.startswith("S"):
        return Words.of_bytes(np.asarray(series.array, kind)[1:])
    values = np.asarray(series.array)[1:]
    if values.dtype.kind in "iuf":
        return values.astype(float, copy=False)
    codes, distinct = pd.factorize(values)
    return Words.of(codes.astype(np.int32), list(map(str, distinct.tolist())))


def _blanks(piece: Piece) -> Mask:
    if not isinstance(piece, Words):
        return np.isnan(piece)
    if b"\0\0" not in b"\0" + piece.packed.translate(None, b" \t") + b"\0":
        return np.zeros(len(piece), bool)
    return np.array([not word.strip() for word in piece.unpack()])[piece.codes]


def _has_padded_digits(text: bytes, separator: str) -> bool:
    """Whether some cell is digits with a leading zero, which pandas would drop."""
    characters = np.frombuffer(b"\n" + text + b"\n", np.uint8)
    edges = np.zeros(256, bool)
    edges[list(b'\r\n\t "' + separator.encode())] = True
    digit, before = characters - np.uint8(48) < 10, characters[:-2]
    places = (
        np.flatnonzero((characters[1:-1] == 48) & digit[2:] & ((before <= ord('"')) | (before == ord(separator)))) + 1
    )
    places = places[edges[characters[places - 1]]]
    while len(places):
        places += 1
        if edges[characters[places]].any():
            return True
        places = places[digit[places]]
    return False
