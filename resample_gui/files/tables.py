"""Tables as CSV and as text for the clipboard, at full precision."""

import csv
import io
import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from resample_gui.core.running.stopping import checkpoint
from resample_gui.files.atomic import write_atomic
from resample_gui.report.content import OwnFormula

Records = Iterable[Sequence[Any]]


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


def write_table(records: Records, path: Path, protect: Path | None) -> None:
    def chunks() -> Iterator[bytes]:
        # Without the byte-order mark, Excel misreads any letter outside ASCII.
        yield "\ufeff".encode()
        remaining = iter(records)
        while text := as_text(islice(remaining, 500)):
            checkpoint()
            yield text.encode()

    write_atomic(path, chunks(), protect)
