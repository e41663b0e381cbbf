"""Has pandas parse the rows, in blocks that are small enough for progress, Cancel and a second thread."""

import io
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from resample_gui.core.arrays import Floats, Mask
from resample_gui.core.problems import InputError
from resample_gui.core.spec.reading import Reading
from resample_gui.files.reader.cells.classes import class_of, class_of_shape, column_shapes
from resample_gui.files.reader.cells.markers import STANDARD, is_missing_value
from resample_gui.files.reader.cells.numbers import EXACT
from resample_gui.files.reader.cells.words import Piece, Words, are_whole
from resample_gui.files.reader.contents import Habits
from resample_gui.files.reader.records import CHARACTERS, line_number, lines_of, split_rows
from resample_gui.files.reader.rows.repairs import SUBTOTAL_HINTS, TOTAL_HINTS, Repair, repaired
from resample_gui.files.reader.shape.layout import Layout

WIDE = 1000
_CODE = re.compile(r"0\d+|\d\d+[eE]\d+")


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

    def __init__(self, layout: Layout, reading: Reading, habits: Habits) -> None:
        self.layout, self.reading, self.habits = layout, reading, habits
        self.decimal = reading.decimal or habits.decimal or "."
        if self.decimal == CHARACTERS[layout.separator]:
            self.decimal = "."
        self.as_words: dict[int, str] = {}
        self.markers: dict[int, set[str]] = {}
        names = layout.header[1:13]
        are_numbers = len(names) > 2 and all(class_of(name) == "number" for name in names)
        self._numbered_header = CHARACTERS[layout.separator].join(names).encode() if are_numbers else b""
        needs_words, has_markers = cache(self._needs_words), cache(_has_markers)
        for place, (shapes, found) in enumerate(zip(column_shapes(layout.sample, layout.width), layout.classes)):
            if found in ("text", "date") or (found == "number" and needs_words(shapes)):
                self.as_words[place] = self._word_type(place)
            elif found == "number" and has_markers(shapes):
                self.markers[place] = set(filter(is_missing_value, self._sampled(place))) - set(STANDARD)

    def _sampled(self, place: int) -> set[str]:
        return {row[place] if place < len(row) else "" for row in self.layout.sample}

    def _word_type(self, place: int) -> str:
        """How pandas should hold a column's words. Neither levels nor bytes of one length cost an object a cell."""
        distinct = self._sampled(place)
        days = self.layout.classes[place] == "date" and not any(":" in cell for cell in distinct)
        if days or 2 * len(distinct) <= len(self.layout.sample):
            return "category"
        longest = max(map(len, distinct))
        return f"S{longest + 12}" if longest < 40 else "object"

    def _needs_words(self, shapes: tuple[str, ...]) -> bool:
        """Whether the numbers are more than pandas can read, or it could take the point in 1.200 for a decimal mark."""
        text = "".join(shape for shape in set(shapes) if class_of_shape(shape) == "number")
        if text.translate(dict.fromkeys(map(ord, "9eE+-" + self.decimal))):
            return True
        if "." not in text:
            return False
        if self.reading.decimal == "," or self.habits.decimal == ",":
            return True
        return self.layout.separator != "comma" and not (self.reading.decimal or self.habits.decimal)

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
        return self._read(self._text(block), {place: self._word_type(place) for place in places}, places)

    def _text(self, block: Block) -> bytes:
        return bytes(memoryview(self.layout.data)[block.start : block.end]) if block.mended is None else block.mended

    def _read(self, text: bytes, as_words: dict[int, str], places: Collection[int]) -> dict[int, Piece]:
        layout = self.layout
        missing: Any = STANDARD
        if layout.width > WIDE and not as_words:
            missing = [*STANDARD, *set().union(*self.markers.values())]
        elif as_words or self.markers:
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
            na_values=missing,
            keep_default_na=False,
            skipinitialspace=b" " in text,
            skip_blank_lines=False,
            low_memory=False,
        )
        if cut := [place for place, kind in as_words.items() if kind[0] == "S" and _is_cut(frame[place], kind)]:
            return self._read(text, as_words | dict.fromkeys(cut, "object"), places)
        return _pieces_of(frame, as_words)

    def _pieces(self, text: bytes) -> dict[int, Piece]:
        places = range(self.layout.width)
        if len(places) <= WIDE or len(self.as_words) in (0, len(places)):
            pieces = self._read(text, self.as_words, places)
        else:
            # Told the type of one column, pandas spends three times as long on every other.
            pieces = self._read(text, {}, places)
            pieces |= self._read(text, self.as_words, self.as_words)
        numbers = {place: one for place, one in pieces.items() if not isinstance(one, Words)}
        coded = self._may_be_codes(text, numbers)
        return pieces | self._read(text, dict.fromkeys(coded, "category"), coded) if coded else pieces

    def _may_be_codes(self, text: bytes, numbers: dict[int, Floats]) -> list[int]:
        """The columns of whole numbers that may have lost how they were written, or some of their digits."""
        separator = self.layout.separator
        if len(numbers) > WIDE:
            highest = np.fmax.reduce(list(numbers.values()), axis=1)
            suspects = {place for place, value in zip(numbers, highest.tolist()) if value > EXACT}
            for _, row in split_rows(lines_of(text), separator) if _has_codes(text, CHARACTERS[separator]) else ():
                codes = set(filter(_CODE.fullmatch, set(row)))
                suspects.update(place for place, cell in enumerate(row if codes else ()) if cell in codes)
            return [place for place in sorted(suspects) if place in numbers and are_whole(numbers[place])]
        whole = {place: values for place, values in numbers.items() if are_whole(values)}
        least = EXACT if whole and not _has_codes(text, CHARACTERS[separator]) else -np.inf
        return [place for place, values in whole.items() if np.fmax.reduce(values) > least]

    def _has_odd_rows(self, text: bytes, pieces: dict[int, Piece]) -> bool:
        """Whether a row may be empty, short, a total or the header again. The slow search runs only then."""
        if any(isinstance(piece, Words) and self._has_odd_words(place, piece) for place, piece in pieces.items()):
            return True
        separator, width = self.layout.separator, self.layout.width
        if self._numbered_header and self._numbered_header in text:
            return True
        empty = blanks(pieces[width - 1])
        if not empty.any():
            return False
        separators = np.count_nonzero(np.frombuffer(text, np.uint8) == ord(CHARACTERS[separator]))
        if separator == "spaces" or separators < len(empty) * (width - 1):
            return True
        return all((empty := empty & blanks(piece)).any() for piece in pieces.values())

    def _may_hold_rows(self, piece: Words) -> bool:
        separator, width = CHARACTERS[self.layout.separator], self.layout.width
        return any("\n" in word and word.count(separator) >= width - 1 for word in piece.unpack())

    def _has_odd_words(self, place: int, piece: Words) -> bool:
        layout = self.layout
        if b"\n" in piece.packed and self._may_hold_rows(piece):
            return True
        labels = layout.classes[place] == "text"
        if place >= 3 and labels:
            return False
        if place < len(layout.header) and layout.header[place] and piece.holds(layout.header[place]):
            return True
        return place < 3 and any(map(piece.packed.lower().__contains__, SUBTOTAL_HINTS if labels else TOTAL_HINTS))


def _has_markers(shapes: tuple[str, ...]) -> bool:
    return any(shape not in STANDARD and is_missing_value(shape) for shape in set(shapes))


def _is_cut(series: pd.Series, kind: str) -> bool:
    return bool(np.asarray(series.array, kind).view(np.uint8).reshape(len(series), -1)[:, -1].any())


def _may_have_comments(text: bytes) -> bool:
    return text.startswith((b"#", b"//")) or (b"#" in text and b"\n#" in text)


def _pieces_of(frame: pd.DataFrame, as_words: dict[int, str]) -> dict[int, Piece]:
    places = frame.columns.tolist()
    others = [place for place, kind in zip(places, frame.dtypes.tolist()) if kind.kind not in "iuf"]
    if len(places) <= WIDE or len(others) > WIDE:
        return {place: _piece(series, as_words.get(place, "")) for place, series in frame.items()}
    # A Series for each of many short columns would cost more than parsing them did.
    pieces = {place: _piece(frame[place], as_words.get(place, "")) for place in others}
    frame.isetitem(frame.columns.get_indexer(others).tolist(), np.zeros((len(frame), len(others))))
    return dict(zip(places, np.ascontiguousarray(frame.to_numpy(float)[1:].T))) | pieces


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


def blanks(piece: Piece) -> Mask:
    if not isinstance(piece, Words):
        return np.isnan(piece)
    if b"\0\0" not in b"\0" + piece.packed.translate(None, b" \t") + b"\0":
        return np.zeros(len(piece), bool)
    return np.array([not word.strip() for word in piece.unpack()])[piece.codes]


def _has_codes(text: bytes, separator: str) -> bool:
    """Whether some cell is digits with a leading zero, or is like 10E2. pandas would lose how they are written."""
    characters = np.frombuffer(b"\n" + text + b"\n", np.uint8)
    edges = np.zeros(256, bool)
    edges[list(b'\r\n\t "' + separator.encode())] = True
    digit, before = characters - np.uint8(48) < 10, characters[:-2]
    if b"e" in text or b"E" in text:
        letters = np.flatnonzero(((characters[2:-1] | 32) == ord("e")) & digit[3:]) + 2
        if (digit[letters - 1] & digit[letters - 2]).any():
            return True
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
