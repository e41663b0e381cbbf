"""Writes a file whole or not at all."""

import errno
import os
import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from resample_gui.core.problems import InputError

_READ_ONLY = "the file or its folder is read-only, or another program has it open. Close it there, or save elsewhere"
_NO_FOLDER = "its folder does not exist. Create the folder, or choose another"
_FULL = "the disk is full. Free some space, or save to another disk"
_CAUSES: dict[int | None, str] = {
    errno.EACCES: _READ_ONLY,
    errno.EPERM: _READ_ONLY,
    errno.EROFS: "the disk is read-only. Save to another disk",
    errno.ENOENT: _NO_FOLDER,
    errno.ENOTDIR: _NO_FOLDER,
    errno.ENOSPC: _FULL,
    errno.EDQUOT: _FULL,
    errno.ENAMETOOLONG: "the name is too long. Choose a shorter one",
}


def write_atomic(
    path: Path, content: bytes | Iterable[bytes] | Callable[[BinaryIO], None], protect: Path | None = None
) -> None:
    """Replace `path` with `content`, or with what it writes, or else leave it as it was.

    `protect` is the data file, which is never replaced.
    """
    with _draft_of(path, protect) as (draft, target):
        with draft.open("xb") as file:
            if callable(content):
                content(file)
            else:
                file.writelines([content] if isinstance(content, bytes) else content)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)


def check_writable(path: Path, protect: Path | None = None) -> None:
    """Raise what writing there would, before the work that is to be written."""
    with _draft_of(path, protect) as (draft, _):
        # An empty file would fit on a full disk.
        draft.write_bytes(b"\0")


@contextmanager
def _draft_of(path: Path, protect: Path | None) -> Iterator[tuple[Path, Path]]:
    """A name to write under, and the file that it is to become."""
    # Following a link keeps the link, and keeps the draft on the disk where it will stay.
    target = Path(os.path.realpath(path))
    # Not tempfile, whose files only their owner can read.
    draft = target.parent / f".resample-{secrets.token_hex(6)}.tmp"
    try:
        if target.exists():
            _check_replaceable(path, protect)
        try:
            yield draft, target
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise not_written(f'"{path}"', error) from error


def not_written(what: str, error: OSError) -> InputError:
    cause = _CAUSES.get(error.errno, f"{error.strerror or error}. Choose another name or folder")
    return InputError(f"Could not write {what}: {cause}.")


def _check_replaceable(path: Path, protect: Path | None) -> None:
    if protect is not None and os.path.exists(protect) and os.path.samefile(path, protect):
        raise InputError(f'"{path}" is the data file, and saving there would destroy it. Choose another name.')
    if not os.path.isfile(path):
        raise InputError(f'"{path}" is a folder or a device, not a file. Choose another name.')
    # Renaming asks only the folder's permission, so it would replace a file that its owner had locked.
    if not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
