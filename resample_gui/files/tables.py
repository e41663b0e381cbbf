"""Tables as CSV and as text for the clipboard, at full precision."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from resample_gui.core.running.stopping import checkpoint
from resample_gui.files.atomic import write_atomic
from resample_gui.report.content import OwnFormula

Records = Iterable[Sequence[Any]]
_PLAIN_WORDS = re.compile(r"(?!.*null)\w[\w .()-]*")


def inert(value: Any) -> Any:
    """A cell as a spreadsheet may safely be given it."""
    if isinstance(value, OwnFormula):
        return value
    if isinstance(value, str):
        # A spreadsheet runs text that starts like this as a formula, unless an apostrophe comes first.
        return (
            f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) or value.startswith(("\t", "\r")) else value
        )
    return "" if value is None or not math.isfinite(value) else value


def as_text(records: Records, separator: str = ",") -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(map(inert, record) for record in records)
    return text.getvalue()


def _as_csv(records: list[Sequence[Any]]) -> bytes:
    """pydantic spells numbers far faster than Python, and rows of numbers and plain words are nearly CSV as JSON."""
    text = to_json(records, inf_nan_mode="null", fallback=lambda number: number.item())
    if not all(_PLAIN_WORDS.fullmatch(words.decode()) for words in set(text.split(b'"')[1::2])):
        return as_text(records).encode()
    return text[2:-2].replace(b"],[", b"\r\n").replace(b'"', b"").replace(b"null", b"") + b"\r\n"


def write_table(records: Records, path: Path, protect: Path | None) -> None:
    def chunks() -> Iterator[bytes]:
        # Without the byte-order mark, Excel misreads any letter outside ASCII.
        yield "\ufeff".encode()
        remaining = iter(records)
        yield as_text(islice(remaining, 1)).encode()
        while some := list(islice(remaining, 500)):
            checkpoint()
            yield _as_csv(some)

    write_atomic(path, chunks(), protect)
