"""Turns a file into UTF-8 text, or says why it holds no table."""

import codecs
import io
import mmap
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path

import numpy as np
from charset_normalizer import from_bytes

from resample_gui.core.problems import Fix, InputError, Problem
from resample_gui.core.running.stopping import checkpoint
from resample_gui.files.reader.records import Data

MOST_BYTES = 4 * 10**9
HEAD_BYTES = 1 << 20
_STEP = 1 << 18
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_CONTROLS = re.compile(rb"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_OTHER_FORMATS = {
    rb"%PDF-": "a PDF document",
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a": "compressed",
    rb"PAR1\x15": "a Parquet file",
    rb"\$FL[23]@": "an SPSS file",
    rb"<stata_dta>": "a Stata file",
    rb"SQLite format": "a database",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "a picture",
    rb"\{\\rtf": "rich text",
    rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table)": "a web page or XML",
    rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"[^"\n]*"\s*:': "JSON",
}
SAVE_AS = "Save the table as CSV or .xlsx, and open that."


@dataclass(frozen=True)
class Text:
    """`data` is UTF-8, perhaps with a BOM, and its lines end in LF or CR LF. Unless `whole`, the file goes on."""

    data: Data
    whole: bool = True
    encoding: str | None = None
    sheet: str | None = None
    problems: tuple[Problem, ...] = ()


@contextmanager
def opened(path: Path) -> Iterator[io.BufferedReader]:
    try:
        if path.is_dir():
            raise InputError(f'"{path}" is a folder. Choose a data file inside it.', "data")
        if (size := path.stat().st_size) > MOST_BYTES:
            raise InputError(
                f'"{path.name}" is {size / 1e9:,.1f} GB, and the limit is {MOST_BYTES / 1e9:g} GB. '
                "Save the rows and columns that you need as a smaller file.",
                "data",
            )
        with path.open("rb") as file:
            yield file
    except FileNotFoundError:
        raise InputError(f'There is no file "{path}". Check its name and folder.', "data") from None
    except OSError as error:
        raise InputError(
            f'"{path}" cannot be opened: {error.strerror}. Check that you may read it, and close it in other programs.',
            "data",
        ) from None


def read_head(path: Path, encoding: str | None) -> Text:
    """The first lines of a text file."""
    with opened(path) as file:
        raw = file.read(HEAD_BYTES)
    for signature, what in _OTHER_FORMATS.items():
        if re.match(signature, raw):
            raise InputError(f'"{path.name}" is {what}, not a table in text or a workbook. {SAVE_AS}', "data")
    if len(raw) < HEAD_BYTES:
        return _decoded(raw, encoding, path)
    text = _decoded(raw[: _between_characters(raw, len(raw))], encoding, path)
    return Text(text.data[: text.data.rfind(b"\n") + 1 or None], False, text.encoding)


def read_text(path: Path, encoding: str | None) -> Text:
    head = read_head(path, encoding)
    if head.whole:
        return head
    with opened(path) as file:
        # Memory in large pages fills five times as fast as a bytes object does.
        raw = mmap.mmap(-1, path.stat().st_size, access=mmap.ACCESS_COPY)
        with suppress(AttributeError, OSError):
            raw.madvise(getattr(mmap, "MADV_HUGEPAGE"))  # noqa: B009
        for start in range(0, len(raw), 16 * _STEP):
            checkpoint()
            file.readinto(memoryview(raw)[start : start + 16 * _STEP])
    return _decoded(raw, encoding, path)


def _between_characters(raw: Data, near: int) -> int:
    """A place at or before `near` that splits neither a UTF-8 character nor a UTF-16 pair of bytes."""
    return next((end for end in range(near, 0, -2) if raw[end - 1] < 0x80), 0)


def _stretches(raw: Data) -> Iterator[bytes]:
    for start, end in pairwise([*(_between_characters(raw, near) for near in range(0, len(raw), _STEP)), len(raw)]):
        checkpoint()
        yield bytes(raw[start:end])


def _decoded(raw: Data, encoding: str | None, path: Path) -> Text:
    # Only what is not ASCII tells the encoding, wherever it lies. A whole large file would stall the window.
    telling = b"".join(islice((stretch for stretch in _stretches(raw) if not stretch.isascii()), 4))
    if not encoding:
        # The library ranks by likeness to prose, which a table of signs and digits lacks, so our order decides.
        matches = from_bytes(telling, cp_isolation=_ENCODINGS, threshold=1e9, preemptive_behaviour=False)
        encoding = min((match.encoding for match in matches), key=_ENCODINGS.index, default=None)
    if not encoding:
        raise _not_text(path)
    try:
        data = _as_utf8(raw, encoding, plain=not telling)
    except LookupError:
        raise InputError(f'There is no encoding "{encoding}". Try utf-8, utf-16 or cp1252.', "encoding") from None
    except UnicodeError:
        raise InputError(f'"{path.name}" is not text in {encoding}. Choose another encoding.', "encoding") from None
    start = data[:4096]
    if len(_CONTROLS.findall(re.sub(rb"\0{2,}", b"", start))) > 2 + len(start) / 20:
        raise _not_text(path, Fix("Read as UTF-16", {"reading": {"encoding": "utf-16-le"}}) if raw[1] == 0 else None)
    # NULs pad the cells of some exports, and Ctrl-Z ends files from DOS.
    if data.find(b"\0") >= 0 or b"\x1a" in data[-3:]:
        data = b"".join(stretch.translate(None, b"\0\x1a") for stretch in _stretches(data))
    return Text(data, True, encoding.replace("_", "-"))


def _not_text(path: Path, fix: Fix | None = None) -> InputError:
    return InputError(
        f'"{path.name}" is a binary file, or text in an unusual encoding. Choose its encoding if it is text. '
        f"Otherwise, {SAVE_AS[0].lower()}{SAVE_AS[1:]}",
        "encoding",
        fix,
    )


def _has_lone_returns(raw: Data) -> bool:
    characters = np.frombuffer(raw, np.uint8)
    parts = (characters[at : at + _STEP + 1] for at in range(0, len(raw), _STEP)) if raw.find(b"\r") >= 0 else ()
    return raw[-1:] == b"\r" or any(((part[:-1] == 13) & (part[1:] != 10)).any() for part in parts)


def _as_utf8(raw: Data, encoding: str, plain: bool) -> Data:
    """`plain` says that every byte is ASCII. Text that is already as it should be is checked, but not copied."""
    if encoding in ("utf_8", "utf-8") and not _has_lone_returns(raw):
        for stretch in () if plain else _stretches(raw):
            stretch.decode()
        return raw
    "".encode(encoding)  # refuses codecs that are not text encodings, such as base64
    decoder, data = codecs.getincrementaldecoder(encoding)(), bytearray()
    for stretch in _stretches(raw):
        data += decoder.decode(stretch).encode()
    data += decoder.decode(b"", final=True).encode()
    if not _has_lone_returns(data):
        return data
    characters = np.frombuffer(data, np.uint8)
    returns = np.flatnonzero(characters == 13)
    characters[returns[characters.take(returns + 1, mode="clip") != 10]] = 10
    return data
