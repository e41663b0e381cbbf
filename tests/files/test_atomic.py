import errno
import os
import subprocess
import sys

import pytest

from resample_gui.core.problems import InputError
from resample_gui.files.atomic import write_atomic

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links and POSIX permissions")


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "result.csv"
    path.write_bytes(b"old")
    return path


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def failing_with(error):
    yield b"half"
    raise error


@pytest.mark.parametrize("content", [b"new", [b"n", b"", b"ew"]])
def test_the_file_is_replaced_and_nothing_else_is_left(old, content):
    write_atomic(old, content, protect=old.with_name("moved away.csv"))
    assert contents(old.parent) == {"result.csv": b"new"}


@pytest.mark.parametrize(("code", "cause"), [(errno.ENOSPC, "disk is full"), (errno.EROFS, "read-only")])
def test_a_failing_disk_leaves_the_old_file(old, code, cause):
    with pytest.raises(InputError, match=cause):
        write_atomic(old, failing_with(OSError(code, os.strerror(code))))
    assert contents(old.parent) == {"result.csv": b"old"}


def test_an_interruption_leaves_the_old_file(old):
    with pytest.raises(KeyboardInterrupt):
        write_atomic(old, failing_with(KeyboardInterrupt()))
    assert contents(old.parent) == {"result.csv": b"old"}


def test_a_crash_leaves_the_old_file(old):
    script = (
        "import os, pathlib, sys; from resample_gui.files.atomic import write_atomic;"
        "write_atomic(pathlib.Path(sys.argv[1]), (os._exit(9) if last else bytes(99999) for last in (0, 1)))"
    )
    assert subprocess.run([sys.executable, "-c", script, old]).returncode == 9
    assert old.read_bytes() == b"old"


@pytest.mark.skipif(os.name != "posix" or os.geteuid() == 0, reason="permissions must apply")
@pytest.mark.parametrize("locked", ["file", "folder"])
def test_what_is_read_only_is_refused(old, locked):
    (old if locked == "file" else old.parent).chmod(0o500)
    with pytest.raises(InputError, match="read-only"):
        write_atomic(old, b"new")
    assert contents(old.parent) == {"result.csv": b"old"}


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("missing/a.csv", "folder does not exist"),
        ("result.csv/a.csv", "folder does not exist"),
        (".", "is a folder"),
        pytest.param("x" * 300, "too long", marks=posix_only, id="long"),
    ],
)
def test_an_impossible_name_is_explained(old, name, cause):
    with pytest.raises(InputError, match=cause):
        write_atomic(old.parent / name, b"new")


@pytest.mark.parametrize("link", [None, pytest.param(os.symlink, marks=posix_only), os.link])
def test_the_data_file_is_never_overwritten(old, link):
    path = old.with_name("link.csv") if link else old
    if link:
        link(old, path)
    with pytest.raises(InputError, match="is the data file"):
        write_atomic(path, b"new", protect=old)
    assert path.read_bytes() == old.read_bytes() == b"old"


@posix_only
def test_a_link_and_the_permissions_survive(old):
    link = old.with_name("link.csv")
    link.symlink_to(old)
    old.chmod(0o640)
    write_atomic(link, b"new")
    assert link.is_symlink()
    assert (old.read_bytes(), old.stat().st_mode & 0o777) == (b"new", 0o640)
