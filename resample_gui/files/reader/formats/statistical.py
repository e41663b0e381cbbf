"""Reads the files of SPSS, Stata, SAS and Weka, which state each column's kind."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from resample_gui.core.problems import InputError, Problem, listed, note, quoted
from resample_gui.core.running.stopping import checkpoint
from resample_gui.core.spec.reading import Reading
from resample_gui.files.reader.contents import Contents
from resample_gui.files.reader.formats.arrays import contents_of
from resample_gui.files.reader.formats.sources import SAVE_AS, Source
from resample_gui.files.reader.formats.text import read_text

PACKAGES = {"sav": "SPSS", "por": "SPSS", "dta": "Stata", "sas7bdat": "SAS", "xport": "SAS"}
_ATTRIBUTE = re.compile(r"""(\s*@attribute)\s+("[^"]*"|'[^']*'|[^\s{]+)\s*(.*?)\s*""", re.IGNORECASE)


class _Watched:
    """A file that is read through Python, which lets the window run, and Cancel work, while a library reads it."""

    def __init__(self, file: Any) -> None:
        self._file, self.seek, self.tell = file, file.seek, file.tell

    def read(self, count: int = -1) -> bytes:
        checkpoint()
        return bytes(self._file.read(count))


def read_stated(source: Source, reading: Reading, most_rows: int | None = None) -> Contents:
    if reading.range:
        raise InputError(f'"{source.path.name}" has no grid of cells to take a range from. Use a filter.', "range")
    return (_read_arff if source.format == "arff" else _read_package_file)(source, reading, most_rows)


def _read_package_file(source: Source, reading: Reading, most_rows: int | None) -> Contents:
    import pyreadstat

    read, file = getattr(pyreadstat, f"read_{source.format}"), source.seekable()
    options: dict[str, Any] = {"encoding": reading.encoding} if reading.encoding and source.format != "por" else {}
    declared = {}
    try:
        if source.format == "sav":
            declared = read(_Watched(file), metadataonly=True, user_missing=True, **options)[1].missing_ranges
            file.seek(0)
        frame, about = read(_Watched(file), row_limit=most_rows or 0, **options)
        labels = about.variable_value_labels or _sas_labels(source, about.original_variable_types)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OverflowError) as error:
        # The library reports a stop as a file cut short.
        checkpoint()
        spelling = isinstance(error, UnicodeError) or "encod" in str(error) or "character set" in str(error)
        raise InputError(
            f'"{source.path.name}" cannot be read as a file from {PACKAGES[source.format]} ({error}). '
            + ("Choose another encoding." if spelling else SAVE_AS),
            "encoding" if spelling else "data",
        ) from None
    for name, meanings in labels.items():
        if name in frame and not pd.api.types.is_numeric_dtype(frame[name]):
            frame[name] = frame[name].replace(meanings)
    contents = contents_of(frame)
    for column in contents.columns:
        if column.stated == "number":
            column.labels = {
                code: text for code, text in labels.get(column.name, {}).items() if not isinstance(code, str)
            }
    return replace(contents, problems=[*contents.problems, *_declared(declared)])


def _sas_labels(source: Source, formats: dict[str, str | None]) -> dict[str, dict[Any, str]]:
    """SAS keeps labels in a catalogue beside the data."""
    import pyreadstat

    places = (source.path.with_suffix(".sas7bcat"), source.path.with_name("formats.sas7bcat"))
    catalogue = next((path for path in places if source.format == "sas7bdat" and path.is_file()), None)
    sets = pyreadstat.read_sas7bcat(str(catalogue))[1].value_labels if catalogue else {}
    # The catalogue's ARM. is a column's ARM8. or ARM.
    sets = {key.rstrip("."): labels for key, labels in sets.items()}
    return {name: sets[key] for name, used in formats.items() if (key := (used or "").rstrip("0123456789.")) in sets}


def _declared(ranges: dict[str, list[dict[str, Any]]]) -> Iterator[Problem]:
    ends = [[str(one[end]).removesuffix(".0") for end in ("lo", "hi")] for each in ranges.values() for one in each]
    if codes := dict.fromkeys(low if low == high else f"{low} to {high}" for low, high in ends):
        yield note(f"In {quoted(ranges)}, the values that the file declares missing ({listed(codes)}) were read so.")


def _read_arff(source: Source, reading: Reading, most_rows: int | None) -> Contents:
    import arff

    text = read_text(source, reading.encoding)
    dates: list[int] = []
    try:
        lines = _plain_attributes(io.TextIOWrapper(io.BytesIO(text.data), "utf-8-sig"), dates)
        found = arff.load(lines, return_type=arff.DENSE_GEN)
        rows = [row for row, _ in zip(found["data"], range(most_rows or len(text.data)))]
    except (arff.ArffException, ValueError, TypeError) as error:
        raise InputError(f'"{source.path.name}" cannot be read as ARFF: {_said(error)} {SAVE_AS}', "data") from None
    kinds = [float if kind in ("NUMERIC", "REAL") else object for _, kind in found["attributes"]]
    columns = zip(found["attributes"], kinds, zip(*rows))
    contents = contents_of({name: np.array(cells, kind) for (name, _), kind, cells in columns})
    for place in dates:
        contents.columns[place].stated = None
    return replace(contents, problems=[*text.problems, *contents.problems])


def _said(error: Exception) -> str:
    try:
        return str(error).replace(", at line -1", "").replace(" in line -1", "")
    except (TypeError, ValueError):
        # The library's message fails when the row that it quotes holds a percent sign.
        return "a row does not match the attributes."


def _plain_attributes(lines: Iterator[str], dates: list[int]) -> Iterator[str]:
    """The library refuses dates and cuts the decimals off integers. The places of dates are added to `dates`."""
    place = 0
    for line in lines:
        checkpoint()
        if found := _ATTRIBUTE.fullmatch(line):
            kind = found[3]
            if kind.lower().startswith("date"):
                kind = "string"
                dates.append(place)
            elif kind.lower().startswith(("integer", "real", "numeric")):
                kind = "numeric"
            line, place = f"@attribute {found[2]} {kind}", place + 1
        yield re.sub(r"(?i)^(@relation)\s.*", r"\1 data", line) if line[:1] == "@" else line
