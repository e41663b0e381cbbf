"""The cells of one column before its kind is known."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from resample_gui.core.arrays import Array, Floats, Ints, Mask
from resample_gui.core.running.stopping import checkpoint

_NINES = bytes.maketrans(b"012345678", b"9" * 9)
FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_INVISIBLE = re.compile("[\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")


def visible(text: str) -> str:
    """`text` with single plain spaces inside it and none around it."""
    return " ".join((text if text.isascii() else _INVISIBLE.sub("", text)).split())


def _narrowed(text: bytes) -> bytes:
    return text if text.isascii() or b"\xef\xbc" not in text else text.decode().translate(FULL_WIDTH).encode()


def shape_of(cell: str) -> str:
    """The cell with every digit as 9. A million numbers or dates have a handful of shapes, each studied once."""
    return visible(_narrowed(cell.encode()).translate(_NINES).decode())


def shapes_of(cells: Sequence[str]) -> list[str]:
    text = "\0".join(cells)
    if cells and text.isascii() and not re.search(r"\s", text):
        return text.encode().translate(_NINES).decode().split("\0")
    return list(map(shape_of, cells))


@dataclass(frozen=True)
class Words:
    """A run of cells as text: row i holds word `codes[i]`. The words are joined by NULs, to save memory."""

    codes: Ints
    packed: bytes
    count: int

    @classmethod
    def of(cls, codes: Ints, words: Sequence[str]) -> "Words":
        """A code of -1 is an empty cell."""
        if len(codes) and codes.min() < 0:
            codes, words = np.where(codes < 0, len(words), codes.astype(np.int32)), [*words, ""]
        return cls(codes, "\0".join(words).encode(errors="replace"), len(words))

    @classmethod
    def one_each(cls, words: Sequence[str]) -> "Words":
        return cls.of(np.arange(len(words)), words)

    @classmethod
    def of_bytes(cls, cells: Array) -> "Words":
        """`cells` are UTF-8 of one length, each padded with at least one NUL."""
        characters = cells.view(np.uint8).reshape(len(cells), cells.itemsize)
        kept = np.ones(characters.shape, bool)
        kept[:, 1:] = characters[:, :-1] != 0
        return cls(np.arange(len(cells), dtype=np.int32), characters[kept][:-1].tobytes(), len(cells))

    def __len__(self) -> int:
        return len(self.codes)

    def unpack(self) -> list[str]:
        return self.packed.decode().split("\0") if self.count else []

    def holds(self, word: str) -> bool:
        return b"\0" + word.encode() + b"\0" in b"\0" + self.packed + b"\0"

    @property
    def weights(self) -> Ints:
        return np.bincount(self.codes, minlength=self.count)

    def shapes(self) -> Iterator[tuple[str, Ints, Array]]:
        """Each shape, the words that have it, and their digits as characters (words × digits)."""
        text = _narrowed(self.packed) + b"\0"
        nines, characters = text.translate(_NINES), np.frombuffer(text, np.uint8)
        first = nines[: nines.index(b"\0") + 1]
        if len(first) * self.count == len(nines) and nines == first * self.count:
            digits = characters.reshape(self.count, -1)[:, _digit_places(first)]
            yield visible(first[:-1].decode()), np.arange(self.count), digits
            return
        groups, shapes = pd.factorize(np.array(nines.split(b"\0")[: self.count], object))
        starts = np.concatenate([[0], np.flatnonzero(characters == 0) + 1])
        order = np.argsort(groups.astype(np.min_scalar_type(len(shapes))), kind="stable")
        for shape, words in zip(shapes, np.split(order, np.cumsum(np.bincount(groups))[:-1])):
            yield visible(shape.decode()), words, characters[starts[words, None] + _digit_places(shape)]


def _digit_places(shape: bytes) -> Ints:
    return np.flatnonzero(np.frombuffer(shape, np.uint8) == ord("9"))


Piece = Words | Floats


def are_whole(values: Floats) -> bool:
    """Whether none has decimals. The first few settle it for most columns."""
    return not any((np.floor(some) < some).any() for some in (values[:50], values[50:]))


class Cells:
    """A column as consecutive pieces: plain numbers that pandas parsed, and words. Words are numbered throughout."""

    def __init__(self, pieces: Sequence[Piece]) -> None:
        self.pieces = pieces
        self.texts = [piece for piece in pieces if isinstance(piece, Words)]

    @cached_property
    def starts(self) -> Ints:
        return np.cumsum([0, *(piece.count for piece in self.texts)])

    @cached_property
    def weights(self) -> Ints:
        """How many cells hold each word."""
        return np.concatenate([np.zeros(0, int), *(piece.weights for piece in self.texts)])

    @cached_property
    def parsed(self) -> int:
        """How many cells are plain numbers."""
        return sum(int(np.count_nonzero(~np.isnan(piece))) for piece in self.pieces if not isinstance(piece, Words))

    def shapes(self) -> Iterator[tuple[str, Ints, Array]]:
        for start, piece in zip(self.starts, self.texts):
            checkpoint()
            for shape, words, digits in piece.shapes():
                yield shape, words + start, digits

    def words(self, numbers: Ints) -> list[str]:
        """The words with these numbers, which are in rising order."""
        found = []
        for start, piece, some in zip(
            self.starts, self.texts, np.split(numbers, numbers.searchsorted(self.starts[1:]))
        ):
            words = piece.unpack() if len(some) else []
            found += [visible(words[number]) for number in some - start]
        return found

    def first_rows(self, chosen: Mask, most: int) -> list[tuple[int, str]]:
        """The first rows that hold one of the chosen words, each with its word."""
        numbers = self.spread(np.where(chosen, np.arange(len(chosen)), np.nan), np.nan)
        rows = np.flatnonzero(~np.isnan(numbers))[:most]
        distinct = np.unique(numbers[rows]).astype(int)
        words = dict(zip(distinct.tolist(), self.words(distinct)))
        return [(row, words[int(numbers[row])]) for row in rows.tolist()]

    def spread(self, values: Array, for_numbers: float | None = None) -> Array:
        """One value per row, from one per word. Plain numbers stand as they are, unless a value is given for them."""
        starts, parts = iter(self.starts), []
        for piece in self.pieces:
            if isinstance(piece, Words):
                parts.append(values[next(starts) :][piece.codes])
            else:
                parts.append(piece if for_numbers is None else np.full(len(piece), for_numbers))
        return np.concatenate(parts)
