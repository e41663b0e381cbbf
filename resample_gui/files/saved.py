"""Saved analyses: the JSON that the window saves and `resample-cli run` takes."""

import errno
import hashlib
import json
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from resample_gui.core.analysis import Analysis, as_analysis
from resample_gui.core.prediction.splits.second_file import SecondFile
from resample_gui.core.problems import InputError, Problem, warning
from resample_gui.core.version import FORMAT, __version__
from resample_gui.files.atomic import write_atomic

SUFFIX = ".json"
_MOST_BYTES = 20 << 20


def read_analysis(path: Path) -> Analysis:
    """The analysis in a file, with its `data` as an absolute path."""
    try:
        if path.stat().st_size > _MOST_BYTES:
            raise InputError(f'"{path.name}" is too large to be an analysis. If it holds data, open it as a data file.')
        content = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f'Could not read "{path}": {error.strerror}. Check its name and folder.') from error
    except (json.JSONDecodeError, UnicodeDecodeError, RecursionError) as error:
        where = f": {error.msg.lower()} on line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise InputError(
            f'"{path.name}" is not an analysis in JSON{where}. Choose a saved analysis, or mend it.'
        ) from error
    except ValueError as error:
        raise InputError(f'"{path.name}" holds a number with thousands of digits. Write a shorter one.') from error
    return with_paths(as_analysis(content), partial(_beside, path))


def _beside(analysis: Path, name: str) -> str:
    """A file that is merely missing passes, so that the user can be asked to locate it."""
    whole = os.path.normpath(analysis.resolve().parent / name)
    try:
        os.lstat(whole)
    except (OSError, ValueError) as error:
        if isinstance(error, ValueError) or error.errno == errno.ENAMETOOLONG:
            fault = "has a character that no path may have" if isinstance(error, ValueError) else "is too long"
            raise InputError(
                f'"{analysis.name}" names a data file whose path {fault}: {json.dumps(name[:60])}. Mend its "data".',
                "data",
            ) from error
    return whole


def with_paths(analysis: Analysis, change: Callable[[str], str]) -> Analysis:
    """With each file that it names changed."""
    if analysis.data is not None:
        analysis = analysis.model_copy(update={"data": change(analysis.data)})
    if isinstance(splits := getattr(analysis.method, "splits", None), SecondFile):
        splits = splits.model_copy(update={"data": change(splits.data)})
        analysis = analysis.model_copy(update={"method": analysis.method.model_copy(update={"splits": splits})})
    return analysis


def write_analysis(analysis: Analysis, path: Path) -> None:
    """Every default is written out, so that the file gives the same numbers even if a default changes."""
    data = None if analysis.data is None else Path(analysis.data)
    analysis = with_paths(analysis, lambda name: relative_to(Path(name).resolve(), path.resolve().parent))
    content = analysis.model_dump(mode="json", exclude_none=True) | {"format": FORMAT, "version": __version__}
    content["reading"] = analysis.reading.chosen
    write_atomic(
        path, f"{json.dumps(content, indent=2, ensure_ascii=False)}\n".encode(errors="backslashreplace"), protect=data
    )


def relative_to(data: Path, folder: Path) -> str:
    """Relative if the data lies under this folder or the one above, so that the two can be handed in together."""
    return Path(os.path.relpath(data, folder)).as_posix() if data.is_relative_to(folder.parent) else str(data)


def fingerprint(data: Path) -> str | None:
    """None if the file cannot be read, which the reader then explains."""
    try:
        with data.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


def about_change(saved: str | None, found: str | None, data: Path) -> list[Problem]:
    if saved is None or saved == found:
        return []
    return [
        warning(f'"{data.name}" has changed since this analysis was saved, so the results may differ from those saved.')
    ]
