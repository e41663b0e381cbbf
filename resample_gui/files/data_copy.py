"""A private copy of a data file, so that what is analysed and saved cannot change when the file does."""

import hashlib
import secrets
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from resample_gui.core.problems import InputError
from resample_gui.core.running.stopping import checkpoint

_CHUNK = 1 << 20


@dataclass(frozen=True)
class DataCopy:
    """`source` is where the file was opened from, and may no longer exist. `path` has the same name and content."""

    source: Path
    path: Path
    fingerprint: str


def place_in(folder: Path, fingerprint: str, source: Path) -> Path:
    return folder / fingerprint[:16] / source.name


def copy_data(source: Path, folder: Path) -> DataCopy:
    from resample_gui.files.reader import check_file

    check_file(source)
    try:
        with source.open("rb") as file:
            return copy_from(file, source, folder)
    except OSError as error:
        raise InputError(f'Could not take a copy of "{source}" to work on: {error.strerror}.', "data") from error


def copy_from(file: IO[bytes], source: Path, folder: Path) -> DataCopy:
    folder.mkdir(parents=True, exist_ok=True)
    draft, digest = folder / secrets.token_hex(6), hashlib.sha256()
    try:
        with draft.open("xb") as copy:
            while chunk := file.read(_CHUNK):
                checkpoint()
                digest.update(chunk)
                copy.write(chunk)
        path = place_in(folder, digest.hexdigest(), source)
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    return DataCopy(source, path, digest.hexdigest())
