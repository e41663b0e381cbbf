"""Turns a text file into UTF-8."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import chardet

from resample_gui.core.problems import Fix, InputError, Problem, note
from resample_gui.core.running.stopping import checkpoint
from resample_gui.core.spec.reading import doubt
from resample_gui.files.reader.formats.sources import SAVE_AS, Source
from resample_gui.files.reader.records import Data

HEAD_BYTES = 1 << 20
WESTERN = "cp1252"
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    WESTERN: "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "koi8-r": "Cyrillic, KOI8",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
}
# The preview offers these too. Detecting them would misread Western files: among digits, "Größe" passes for Chinese.
OFFERED_ENCODINGS = {
    "gb18030": "Chinese, simplified",
    "cp932": "Japanese",
    "big5hkscs": "Chinese, traditional",
    "cp949": "Korean",
    "cp1257": "Baltic",
    "cp874": "Thai",
    "mac-roman": "Old Mac",
    "utf-16-le": "UTF-16, unmarked",
}
_STEP = 1 << 18
_WORDS_SPELT = 4
_WORD = re.compile(rb"[@-\xff]+")
_LONE_RETURN = re.compile(rb"\r(?!\n)")
_CONTROLS = re.compile(rb"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_MOST_CONTROL_SHARE = 0.05


@dataclass(frozen=True)
class DecodedText:
    """`data` is UTF-8, perhaps with a BOM, and its lines end in LF or CR LF. Unless `whole`, the file goes on.

    A sheet's text starts at its first row, but `left` columns from its edge.
    """

    data: Data
    whole: bool = True
    encoding: str | None = None
    sheet: str | None = None
    problems: tuple[Problem, ...] = ()
    left: int = 0


def read_text(source: Source, chosen: str | None, only_start: bool = False) -> DecodedText:
    raw = source.start(HEAD_BYTES) if only_start else source.read()
    whole = not only_start or len(raw) < HEAD_BYTES
    encoding, data = "utf-8", raw
    if chosen or not all(map(_is_plain, _stretches(raw))):
        encoding = chosen or _detected(raw)
        data = _decoded(raw, encoding, whole, source)
    if not whole:
        data = data[: data.rfind(b"\n") + 1 or None]
    problems = () if chosen or encoding.startswith("utf") else (_about(encoding, spellings(raw[:HEAD_BYTES])),)
    return DecodedText(_without_controls(data, source), whole, encoding, None, problems)


def _is_plain(stretch: bytes) -> bool:
    """ASCII with the usual ends of lines needs no decoding, which spares most large files two copies."""
    return stretch.isascii() and not (b"\r" in stretch and _LONE_RETURN.search(stretch))


def _detected(raw: Data) -> str:
    """Given every byte, chardet says UTF-8 whenever the text is valid as that. For what is not text, it says None."""
    candidates = [*ENCODINGS, "ascii", "utf-8-sig"]
    found = chardet.detect(bytes(raw), max_bytes=len(raw), include_encodings=candidates, compat_names=False)["encoding"]
    return found if found in ENCODINGS else "utf-8"


def spellings(raw: Data) -> dict[str, str]:
    """For the user to choose by: the first words that are not ASCII, under each encoding that can read them."""
    words, found = [word for word in dict.fromkeys(_WORD.findall(raw)) if not word.isascii()], {}
    for encoding in (ENCODINGS | OFFERED_ENCODINGS) if words else ():
        with suppress(UnicodeError):
            found[encoding] = b", ".join(words[:_WORDS_SPELT]).decode(encoding)
    return {encoding: text for encoding, text in found.items() if not encoding.startswith("utf-16")}


def _stretches(raw: Data) -> Iterator[bytes]:
    """Runs of whole lines, if they are short. A large file in one piece would stall the window."""
    start = 0
    while start < len(raw):
        checkpoint()
        end = raw.find(b"\n", start + _STEP, start + 2 * _STEP) + 1 or start + 2 * _STEP
        yield bytes(raw[start:end])
        start = end


def _decoded(raw: Data, encoding: str, whole: bool, source: Source) -> Data:
    try:
        "".encode(encoding)  # refuses codecs that are not text encodings, such as base64
        decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(), translate=True)
        data = bytearray()
        for stretch in _stretches(raw):
            data += decoder.decode(stretch).encode()
        data += decoder.decode(b"", final=whole).encode()
    except LookupError:
        raise InputError(f'There is no encoding "{encoding}". Try utf-8, utf-16 or cp1252.', "encoding") from None
    except UnicodeError:
        raise _not_text(source, f"text in another encoding than {encoding}") from None
    return data


def _about(encoding: str, spelt: dict[str, str]) -> Problem:
    message = f"The text is not Unicode, and was read in the encoding {encoding} ({ENCODINGS[encoding]})"
    if encoding in spelt:
        message += f', which gives "{spelt[encoding][:60]}"'
    message += ". If any letters look wrong, choose another encoding."
    return note(message) if encoding == WESTERN else doubt(message)


def _without_controls(data: Data, source: Source) -> Data:
    start = data[:4096]
    if len(_CONTROLS.findall(re.sub(rb"\0{2,}", b"", start))) > 2 + len(start) * _MOST_CONTROL_SHARE:
        fix = Fix("Read as UTF-16", {"reading": {"encoding": "utf-16-le"}}) if data[1] == 0 else None
        raise _not_text(source, "text in an unusual encoding", fix)
    # NULs pad the cells of some exports, and Ctrl-Z ends files from DOS.
    if data.find(b"\0") >= 0 or b"\x1a" in data[-3:]:
        return b"".join(stretch.translate(None, b"\0\x1a") for stretch in _stretches(data))
    return data


def _not_text(source: Source, what: str, fix: Fix | None = None) -> InputError:
    message = f'"{source.path.name}" is a binary file, or {what}. If it is text, choose its encoding. {SAVE_AS}'
    return InputError(message, "encoding", fix)
