import pytest
from core.inference.running import MEAN, bootstrap

from resample_gui.core.estimators.moments import Moment
from resample_gui.core.problems import InputError
from resample_gui.core.running import memory


def test_a_containers_limit_counts_and_its_spare_cache_does_not(monkeypatch, tmp_path):
    monkeypatch.setattr(memory, "_CONTAINERS", [(str(tmp_path), *memory._CONTAINERS[0][1:])])
    for name, text in {"max": "500000000", "current": "400000000", "stat": "anon 1\ninactive_file 100000000"}.items():
        (tmp_path / f"memory.{name}").write_text(text + "\n")
    with pytest.raises(InputError, match=r"needs about 0\.3 GB of memory, but 0\.2 GB is free"):
        memory.require_memory(3e8, "Use fewer rows.")
    (tmp_path / "memory.max").write_text("max\n")
    assert memory.free_memory() > 2e8


def test_running_out_of_memory_is_said_plainly(monkeypatch):
    def fail(*_):
        raise MemoryError

    monkeypatch.setattr(Moment, "values", fail)
    with pytest.raises(InputError, match="ran out of memory"):
        bootstrap({"x": [1.0, 2, 4, 8]}, MEAN)
