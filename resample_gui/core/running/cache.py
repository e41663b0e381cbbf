"""numba's cache of compiled loops, made a convenience: whatever is wrong with it costs only a compilation."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba.core.caching import FunctionCache, NullCache


class _ForgivingCache(FunctionCache):
    """A damaged file can raise nearly anything as it is unpickled, and a full disk raises OSError."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:
            self._forget()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            super().save_overload(signature, compiled)
        except Exception:
            # The index is written first, and might now name a file that older code left.
            self._forget()

    def _forget(self) -> None:
        with suppress(OSError):
            self.flush()


def cache_for(function: Callable[..., Any]) -> Any:
    try:
        return _ForgivingCache(function)
    except RuntimeError:
        # numba found no folder that it may write to.
        return NullCache()
