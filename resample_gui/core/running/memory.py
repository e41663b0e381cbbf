"""Refuses an analysis that cannot fit in memory, before it starts, and says so plainly if one runs out all the same."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from resample_gui.core.problems import InputError

_ALWAYS_FITS = 256 << 20
OUT_OF_MEMORY = "The computer ran out of memory. Close other programs, or use fewer rows or columns."
# For each version of Linux's control groups: the files of the limit and the use, and the line of what can be freed.
_CONTAINERS = [
    ("/sys/fs/cgroup", "memory.max", "memory.current", "inactive_file"),
    ("/sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
]


def require_memory(need: float, remedy: str, field: str | None = None) -> None:
    if need >= _ALWAYS_FITS and need > (free := free_memory()):
        raise InputError(
            f"This analysis needs about {need / 1e9:,.1f} GB of memory, but {free / 1e9:,.1f} GB is free. {remedy}",
            field,
        )


def free_memory() -> float:
    """Of the machine or, if less, of the container. Past a container's limit the program is ended without a word."""
    import psutil

    free = psutil.virtual_memory().available
    for folder, limit, use, spare in _CONTAINERS:
        with suppress(OSError, ValueError):
            figures = dict(line.split() for line in Path(folder, "memory.stat").read_text().splitlines())
            room = int(Path(folder, limit).read_text()) - int(Path(folder, use).read_text())
            free = min(free, room + int(figures.get(spare, 0)))
    return max(free, 0)


@contextmanager
def within_memory() -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise InputError(OUT_OF_MEMORY) from None
