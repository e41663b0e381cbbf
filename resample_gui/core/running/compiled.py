"""Small loops compiled by numba, which is imported only when one first runs."""

import threading
from collections.abc import Callable
from functools import wraps
from typing import Any

_LOCK = threading.Lock()
Function = Callable[..., Any]


def kernel(*helpers: Function, reorder_sums: bool = False) -> Callable[[Function], Function]:
    """Compile a function, which may call `helpers`, on first use. It runs without the GIL and is cached on disk.

    `reorder_sums` lets the compiler add in any order, which it needs to vectorise a sum.
    """

    def decorate(function: Function) -> Function:
        compiled: list[Function] = []

        @wraps(function)
        def call(*arguments: Any) -> Any:
            if not compiled:
                with _LOCK:
                    compiled.append(compiled[0] if compiled else _compile(function, helpers, reorder_sums))
            return compiled[0](*arguments)

        return call

    return decorate


def _compile(function: Function, helpers: tuple[Function, ...], reorder_sums: bool) -> Function:
    import numba
    from numba.extending import register_jitable

    from resample_gui.core.running.cache import cache_for

    for helper in helpers:
        if not vars(helper).get("registered"):
            register_jitable(helper)
            vars(helper)["registered"] = True
    flags = {"reassoc", "contract"} if reorder_sums else False
    compiled = numba.njit(function, nogil=True, error_model="numpy", fastmath=flags)
    # This is all that `cache=True` does, but numba has no option to pass over a cache that fails.
    compiled._cache = cache_for(function)
    return compiled
