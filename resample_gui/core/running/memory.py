"""Refuses an analysis that cannot fit in memory, before it starts."""

from resample_gui.core.problems import InputError

_ALWAYS_FITS = 256 << 20


def require_memory(need: float, remedy: str, field: str | None = None) -> None:
    if need < _ALWAYS_FITS:
        return
    import psutil

    free = psutil.virtual_memory().available
    if need > free:
        raise InputError(
            f"This analysis needs about {need / 1e9:,.1f} GB of memory, but {free / 1e9:,.1f} GB is free. {remedy}",
            field,
        )
