"""A compiled loop gives its answer whatever state its cache is in."""

import errno
import runpy

import numba
import pytest
from numba.core.caching import IndexDataCacheFile

SOURCE = """
from resample_gui.core.running.compiled import kernel

@kernel()
def triple(x):
    return 3 * x
"""


@pytest.fixture
def start(tmp_path, monkeypatch, capsys):
    """Runs the loop as a new process would, and gives numba's account of what it did with the cache."""
    (source := tmp_path / "loop.py").write_text(SOURCE)
    monkeypatch.setattr(numba.config, "DEBUG_CACHE", True)
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")

    def run():
        assert runpy.run_path(str(source), run_name="__main__")["triple"](14) == 42
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_damaged_file_is_replaced(start, tmp_path, suffix, kept):
    assert "data saved" in start()
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(file.read_bytes()[: int(kept * file.stat().st_size)])
    assert "data saved" in start()
    assert "data loaded" in start()


def fail(number):
    def failing(*_):
        raise OSError(number, "")

    return failing


def test_it_runs_on_a_full_disk(start, monkeypatch):
    monkeypatch.setattr(IndexDataCacheFile, "_open_for_write", fail(errno.ENOSPC))
    assert "data saved" not in start()


def test_it_runs_with_no_folder_to_write_to(start, monkeypatch):
    monkeypatch.setattr(numba.core.caching._CacheLocator, "ensure_cache_path", fail(errno.EROFS))
    assert start() == ""
