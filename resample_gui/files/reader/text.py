"""Turns a file into UTF-8 text with plain line ends, or says why it holds no table."""

import io
import re
from dataclasses import dataclass
from pathlib import Path

from charset_normalizer import from_bytes

from resample_gui.core.problems import Fix, InputError, Problem
from resample_gui.core.stopping import checkpoint

MOST_BYTES = 4 * 10**9
HEAD_BYTES = 1 << 20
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
    """`data` is UTF-8 with line feeds only. It is not `whole` if it is only the start of the file."""

    data: bytes | bytearray
    whole: bool = True
    encoding: str | None = None
    sheet: str | None = None
    problems: tuple[Problem, ...] = ()


def read_bytes(path: Path, most: int = -1) -> bytes:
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
            return file.read(most)
    except FileNotFoundError:
        raise InputError(f'There is no file "{path}". Check its name and folder.', "data") from None
    except OSError as error:
        raise InputError(
            f'"{path}" cannot be opened: {error.strerror}. Check that you may read it, and close it in other programs.',
            "data",
        ) from None


def read_head(path: Path, encoding: str | None) -> Text:
    """The first lines of a text file."""
    raw = read_bytes(path, HEAD_BYTES)
    for signature, what in _OTHER_FORMATS.items():
        if re.match(signature, raw):
            raise InputError(f'"{path.name}" is {what}, not a table in text or a workbook. {SAVE_AS}', "data")
    if len(raw) < HEAD_BYTES:
        return _decoded(raw, encoding, path)
    # The cut must split neither a UTF-8 character nor a UTF-16 pair of bytes.
    end = next((end for end in range(len(raw), 0, -2) if raw[end - 1] < 0x80), 0)
    text = _decoded(raw[:end], encoding, path)
    return Text(text.data[: text.data.rfind(b"\n") + 1 or None], False, text.encoding)


def read_text(path: Path, encoding: str | None) -> Text:
    head = read_head(path, encoding)
    return head if head.whole else _decoded(read_bytes(path), encoding, path)


def _decoded(raw: bytes, encoding: str | None, path: Path) -> Text:
    if not encoding:
        # The library ranks by likeness to prose, which a table of signs and digits lacks, so our order decides.
        matches = from_bytes(raw, cp_isolation=_ENCODINGS, threshold=1e9, preemptive_behaviour=False)
        encoding = min((match.encoding for match in matches), key=_ENCODINGS.index, default=None)
    if not encoding:
        raise _not_text(path)
    try:
        data = _as_utf8(raw, encoding)
    except LookupError:
        raise InputError(f'There is no encoding "{encoding}". Try utf-8, utf-16 or cp1252.', "encoding") from None
    except UnicodeError:
        raise InputError(f'"{path.name}" is not text in {encoding}. Choose another encoding.', "encoding") from None
    start = data[:4096]
    if len(_CONTROLS.findall(re.sub(rb"\0{2,}", b"", start))) > 2 + len(start) / 20:
        raise _not_text(path, Fix("Read as UTF-16", {"reading": {"encoding": "utf-16-le"}}) if raw[1] == 0 else None)
    # NULs pad the cells of some exports, and Ctrl-Z ends files from DOS.
    data = data.translate(None, b"\0\x1a") if b"\0" in data or data.endswith((b"\x1a", b"\x1a\n")) else data
    return Text(data, True, encoding.replace("_", "-"))


def _not_text(path: Path, fix: Fix | None = None) -> InputError:
    return InputError(
        f'"{path.name}" is a binary file, or text in an unusual encoding. Choose its encoding if it is text. '
        f"Otherwise, {SAVE_AS[0].lower()}{SAVE_AS[1:]}",
        "encoding",
        fix,
    )


def _as_utf8(raw: bytes, encoding: str) -> bytes | bytearray:
    if encoding == "utf_8" and b"\r" not in raw and not raw.startswith(b"\xef\xbb\xbf"):
        return raw
    data, stream = bytearray(), io.TextIOWrapper(io.BytesIO(raw), encoding)
    while part := stream.read(1 << 18):
        checkpoint()
        data += part.removeprefix("\ufeff").encode()
    return data
