"""Lets long loops notice that their caller no longer wants the answer."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_CONDITIONS: ContextVar[tuple[Callable[[], bool], ...]] = ContextVar("conditions", default=())


class Stopped(Exception):
    """Raised at a checkpoint once the work is no longer wanted."""


@contextmanager
def stop_when(condition: Callable[[], bool]) -> Iterator[None]:
    token = _CONDITIONS.set((*_CONDITIONS.get(), condition))
    try:
        yield
    finally:
        _CONDITIONS.reset(token)


def checkpoint() -> None:
    for condition in _CONDITIONS.get():
        if condition():
            raise Stopped
