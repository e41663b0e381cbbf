"""Text for a terminal or a pipe, whose encoding may lack our symbols and whose disk may be full."""

import codecs
import io
import os
import sys

from resample_gui.files.atomic import not_written

_PLAINER = {
    "−": "-",
    "–": "-",
    "—": "-",
    "×": "x",
    "·": "*",
    "²": "^2",
    "±": "+/-",
    "≤": "<=",
    "≥": ">=",
    "≠": "!=",
    "→": "->",
    "…": "...",
    "“": '"',
    "”": '"',
}


def _spelt_plainly(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    letter = error.object[error.start]
    # Any other letter is given by its number, so that two names never print alike.
    return _PLAINER.get(letter, letter.encode("ascii", "backslashreplace").decode()), error.start + 1


def allow_any_encoding() -> None:
    """The encoding is left as it is, because that is the one in which a Windows shell reads a pipe."""
    codecs.register_error("plainly", _spelt_plainly)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="plainly")


def show(text: str) -> None:
    try:
        print(text, flush=True)
    except OSError as error:
        # Python would otherwise try again as it exits, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        # A broken pipe means only that the reader, such as `head`, has all it wants.
        if not isinstance(error, BrokenPipeError):
            raise not_written("the output", error) from error
