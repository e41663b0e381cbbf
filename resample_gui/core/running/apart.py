"""Runs a library's long call in a process of its own, since only a process can be stopped in the middle of one.

A new process imports the program's main module, which a script may not be ready for. So only the window asks for this.
"""

import multiprocessing
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from resample_gui.core.running.stopping import checkpoint

Output = TypeVar("Output")

# A call that is expected to take longer than this goes apart.
_LONG_SECONDS = 0.7
# A process holds on to its memory, so one that has had no call for this long ends.
_IDLE_SECONDS = 20.0
_ALLOWED = threading.Event()
_IDLE: list["_Process"] = []
_LOCK = threading.Lock()


def allow_processes() -> None:
    _ALLOWED.set()


def goes_apart(seconds: float) -> bool:
    return seconds > _LONG_SECONDS and _ALLOWED.is_set()


def stoppably(seconds: float, function: Callable[..., Output], *arguments: Any) -> Output:
    """The function's result. It is expected to take about this many seconds."""
    checkpoint()
    if not goes_apart(seconds):
        return function(*arguments)
    try:
        process = _idle_process() or _Process()
    except (EOFError, OSError):
        # A managed machine may forbid new processes, which costs only the stopping.
        _ALLOWED.clear()
        return function(*arguments)
    try:
        process.send((function, arguments))
        failed, outcome = process.receive()
    except (EOFError, OSError) as error:
        process.end()
        # The system ends a process that takes too much memory, without a word.
        raise MemoryError from error
    except BaseException:
        process.end()
        raise
    process.rest()
    if failed:
        raise outcome
    return outcome


def _idle_process() -> "_Process | None":
    with _LOCK:
        return _IDLE.pop() if _IDLE else None


class _Process:
    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._connection, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs,), daemon=True)
        self._process.start()
        theirs.close()
        self._timer: threading.Timer | None = None
        # It says when it has started. Sending before then would block, with no way to stop.
        try:
            self.receive()
        except BaseException:
            self.end()
            raise

    def send(self, call: tuple[Callable[..., Any], tuple[Any, ...]]) -> None:
        if self._timer is not None:
            self._timer.cancel()
        self._connection.send(call)

    def receive(self) -> Any:
        while not self._connection.poll(0.02):
            checkpoint()
        return self._connection.recv()

    def rest(self) -> None:
        self._timer = threading.Timer(_IDLE_SECONDS, self._end_if_idle)
        self._timer.daemon = True
        self._timer.start()
        with _LOCK:
            _IDLE.append(self)

    def _end_if_idle(self) -> None:
        with _LOCK:
            if self in _IDLE:
                _IDLE.remove(self)
                self.end()

    def end(self) -> None:
        self._process.kill()
        self._process.join()
        self._connection.close()


def _serve(connection: Connection) -> None:
    # The window's splits already fill the cores.
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    threading.Thread(target=_end_with_parent, daemon=True).start()
    connection.send(None)
    with suppress(EOFError, OSError):
        while True:
            function, arguments = connection.recv()
            try:
                connection.send((False, function(*arguments)))
            except Exception as error:
                connection.send((True, error))
            del arguments


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
