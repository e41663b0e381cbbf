"""Turns a text file into UTF-8."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import chardet

from resample_gui.core.problems import Fix, InputError, Problem, note, quoted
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
    "cp932": "Japanese",
    "gb18030": "Chinese, simplified",
    "big5hkscs": "Chinese, traditional",
    "cp949": "Korean",
}
# The preview offers these too. They are so like the ones above that detecting them would misread commoner files.
RARER_ENCODINGS = {"cp1257": "Baltic", "cp874": "Thai", "mac-roman": "Old Mac", "utf-16-le": "UTF-16, unmarked"}
_STEP = 1 << 18
_SAMPLE_BYTES = 1 << 19
_LETTERS = bytes(range(ord("@"), 256))
_WORD = re.compile(rb"[@-\xff]{2,}")
_LONE_RETURN = re.compile(rb"\r(?!\n)")
# °C, µg and m² belong to no language, and their two bytes make a character in several.
_UNIT = re.compile(rb"[\xb0\xb5][A-Za-z]{1,3}|[a-z]{1,2}[\xb2\xb3]")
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
    foreign, plain = _survey(raw)
    words = _foreign_words(foreign if whole and len(foreign) < _SAMPLE_BYTES else foreign.rstrip(_LETTERS))
    encoding = chosen or (_detected(words) if foreign else "utf-8")
    data = raw if plain and not chosen else _decoded(raw, encoding, whole, source)
    if not whole:
        data = data[: data.rfind(b"\n") + 1 or None]
    problems = () if chosen or encoding.startswith("utf") else (_about(encoding, words),)
    return DecodedText(_without_controls(data, source), whole, encoding, None, problems)


def _survey(raw: Data) -> tuple[bytes, bool]:
    """The first stretches that are not ASCII, wherever they lie, and whether the bytes can be used as they are."""
    foreign, lone_returns = b"", False
    for stretch in _stretches(raw):
        lone_returns = lone_returns or (b"\r" in stretch and bool(_LONE_RETURN.search(stretch)))
        if not stretch.isascii() and len(foreign := foreign + stretch) >= _SAMPLE_BYTES:
            break
    return foreign, not foreign and not lone_returns


def spellings(raw: bytes) -> dict[str, str]:
    """The first words that are not ASCII, under each encoding in which they are text at all."""
    words, found = b", ".join(_foreign_words(raw)[:4]), {}
    for encoding in (ENCODINGS | RARER_ENCODINGS) if words else ():
        with suppress(UnicodeError):
            found[encoding] = words.decode(encoding)
    return {encoding: text for encoding, text in found.items() if not encoding.startswith("utf-16")}


def _foreign_words(raw: bytes) -> list[bytes]:
    """The words that are not ASCII. Among a table's digits they are too thinly spread to show their language."""
    return [word for word in dict.fromkeys(_WORD.findall(raw)) if not word.isascii()]


def _detected(words: list[bytes]) -> str:
    words = [word for word in words if not _UNIT.fullmatch(word)]
    found = chardet.detect(b" ".join(words), include_encodings=[*ENCODINGS, "utf-8-sig"], empty_input_encoding=WESTERN)
    return codecs.lookup(found["encoding"] or WESTERN).name.removesuffix("-sig")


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


def _about(encoding: str, words: list[bytes]) -> Problem:
    message = f"The text is not Unicode, and was read in the encoding {encoding} ({ENCODINGS.get(encoding, 'other')})"
    if shown := [word.decode(encoding, "replace")[:20] for word in words[:3]]:
        message += f", which gives {quoted(shown)}"
    tell = note if encoding == WESTERN else doubt
    return tell(f"{message}. If any letters look wrong, choose another encoding.")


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
