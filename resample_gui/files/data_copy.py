"""A private copy of a data file, so that what is analysed and saved cannot change when the file does."""

import hashlib
import secrets
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from pydantic import ValidationError

from resample_gui.core.prediction.splits.second_file import SecondFile
from resample_gui.core.problems import InputError
from resample_gui.core.running.stopping import checkpoint

_CHUNK = 1 << 20


@dataclass(frozen=True)
class DataCopy:
    """`source` is where the file was opened from, and may no longer exist. `path` has the same name and content."""

    source: Path
    path: Path
    fingerprint: str

    @property
    def folder(self) -> Path:
        """Where other copies are kept with it."""
        return self.path.parents[1]


def place_in(folder: Path, fingerprint: str, source: Path) -> Path:
    return folder / fingerprint[:16] / source.name


def copy_data(source: Path, folder: Path) -> DataCopy:
    from resample_gui.files.reader import check_file

    check_file(source)
    try:
        with source.open("rb") as file:
            return copy_from(file, source, folder)
    except OSError as error:
        raise InputError(
            f'Could not take a copy of "{source}" to work on: {error.strerror}. '
            f'Check that "{folder}" has room, and may be written to.',
            "data",
        ) from error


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


def second_file_in(method: Mapping[str, Any]) -> SecondFile | None:
    """What a method's plain values test on, if they name a file."""
    with suppress(ValidationError):
        if (splits := method.get("splits")) and splits.get("kind") == "test_file":
            second = SecondFile.model_validate(splits)
            return second if second.name not in ("", "..") else None
    return None


def copy_of_second(splits: SecondFile, folder: Path) -> DataCopy | None:
    if splits.fingerprint is None or not (path := place_in(folder, splits.fingerprint, Path(splits.name))).is_file():
        return None
    return DataCopy(Path(splits.data), path, splits.fingerprint)


def with_second_copy(method: dict[str, Any], folder: Path) -> tuple[dict[str, Any], DataCopy | None]:
    """The method with its second file's fingerprint, and the copy of that file, which is made now if there is none."""
    if (splits := second_file_in(method)) is None:
        return method, None
    try:
        kept = copy_of_second(splits, folder) or copy_data(Path(splits.data), folder)
    except InputError:
        return method, None
    return method | {"splits": method["splits"] | {"fingerprint": kept.fingerprint}}, kept
