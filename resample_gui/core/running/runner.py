"""Runs pure tasks on threads, or on any executor, and yields their results in order."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import cache, cached_property
from itertools import islice
from typing import Any, Protocol, TypeVar, cast
from weakref import WeakKeyDictionary

import numpy as np

from resample_gui.core.running.memory import within_memory
from resample_gui.core.running.stopping import checkpoint, stop_when

Task = TypeVar("Task")
Output = TypeVar("Output")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
TASK_SECONDS = 0.02
TASK_BYTES = 32 << 20
# Within tasks that already fill the cores, further threads would only crowd out the window.
_CORES_TAKEN = ContextVar("cores_taken", default=False)


class Runner(Protocol):
    def __call__(self, work: Callable[[Task], Output], tasks: Sequence[Task], /) -> Iterator[Output]:
        """Yield `work(task)` for each task in order. To cancel is to stop iterating."""


def batch_size(seconds_each: float, bytes_each: float) -> int:
    """How many resamples make one task. It rests on estimates, not timings, so that every run adds alike."""
    return max(1, int(min(TASK_SECONDS / seconds_each, TASK_BYTES / max(bytes_each, 1))))


def ranges(start: int, stop: int, size: int) -> list[range]:
    return [range(first, min(first + size, stop)) for first in range(start, stop, size)]


def in_turn(work: Callable[[Task], Output], tasks: Sequence[Task], /) -> Iterator[Output]:
    for task in tasks:
        checkpoint()
        yield work(task)


def on_threads(work: Callable[[Task], Output], tasks: Sequence[Task], /) -> Iterator[Output]:
    if len(tasks) < 2:
        yield from in_turn(work, tasks)
        return
    abandoned = threading.Event()

    def perform(task: Task) -> Output:
        _CORES_TAKEN.set(len(tasks) >= 2 * CORES)
        with stop_when(abandoned.is_set):
            return work(task)

    # A pool for each run, so that a fit which cannot be interrupted does not hold up the next run.
    pool = ThreadPoolExecutor(CORES, "resample")
    try:
        yield from in_order((pool.submit(copy_context().run, perform, task) for task in tasks), 3 * CORES)
    finally:
        abandoned.set()
        pool.shutdown(wait=False, cancel_futures=True)


def on_executor(executor: Executor, share: Callable[[Any], Any] = lambda work: work, width: int = CORES) -> Runner:
    """Run on `width` workers of the caller's. `share` sends the work, which holds the data, ahead of its tasks."""

    def run(work: Callable[[Task], Output], tasks: Sequence[Task], /) -> Iterator[Output]:
        shared = share(work)
        return in_order((executor.submit(_perform, shared, task) for task in tasks), 4 * width)

    return run


def _perform(work: Callable[[Task], Output], task: Task) -> Output:
    with computing():
        return work(task)


def in_order(futures: Iterator[Future[Output]], ahead: int) -> Iterator[Output]:
    """Keep `ahead` tasks in flight, which bounds the memory that finished ones hold."""
    pending = deque(islice(futures, ahead))
    try:
        while pending:
            checkpoint()
            if wait([pending[0]], timeout=0.02).done:
                pending.extend(islice(futures, 1))
                yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


def across_cores(work: Callable[[Task], Output], blocks: Iterable[Task], cells: int) -> list[Output]:
    """Share the blocks of one pass over `cells` numbers among the cores, where the pass is long enough to pay."""
    blocks = list(blocks)
    helpers = min(CORES, len(blocks)) - 1
    if cells < 1_000_000 or helpers < 1 or _CORES_TAKEN.get():
        return list(in_turn(work, blocks))
    outputs: dict[int, Output] = {}
    waiting = deque(range(len(blocks)))

    def take_part() -> None:
        try:
            while (position := _next_of(waiting)) is not None:
                checkpoint()
                outputs[position] = work(blocks[position])
        finally:
            waiting.clear()

    # The caller works too: a pass may last only a few times as long as it takes a thread to wake.
    with ThreadPoolExecutor(helpers, "resample") as pool:
        futures = [pool.submit(copy_context().run, take_part) for _ in range(helpers)]
        take_part()
    for future in futures:
        future.result()
    return [outputs[position] for position in range(len(blocks))]


def _next_of(waiting: deque[int]) -> int | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None


def once(function: Callable[[Any], Output]) -> "cached_property[Output]":
    """A property that tasks share: the first to ask works it out, on the cores of those that wait."""
    locks: WeakKeyDictionary[Any, threading.Lock] = WeakKeyDictionary()
    name = f"_{function.__name__}"

    def get(self: Any) -> Output:
        if name not in vars(self):
            with locks.setdefault(self, threading.Lock()):
                if name not in vars(self):
                    context = copy_context()
                    context.run(_CORES_TAKEN.set, False)
                    vars(self)[name] = context.run(function, self)
        return vars(self)[name]

    return cast("cached_property[Output]", property(get, doc=function.__doc__))


class _SingleThreadedBlas:
    """Holds BLAS to one thread while any run is computing. The setting belongs to the whole process."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._before: list[tuple[Any, int]] = []

    def __enter__(self) -> None:
        with self._lock:
            self._users += 1
            if self._users == 1:
                libraries = _blas_libraries("scipy.linalg" in sys.modules)
                self._before = [(library, library.get_num_threads()) for library in libraries]
                for library in libraries:
                    library.set_num_threads(1)

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                for library, threads in self._before:
                    library.set_num_threads(threads)


@cache
def _blas_libraries(with_scipy: bool) -> list[Any]:
    """scipy brings a BLAS of its own, so the search is made again once that is loaded."""
    from threadpoolctl import ThreadpoolController

    return list(ThreadpoolController().select(user_api="blas").lib_controllers)


_BLAS = _SingleThreadedBlas()


@contextmanager
def computing() -> Iterator[None]:
    """The setting for all numerical work. Values that are not finite are counted afterwards, not warned of."""
    with _BLAS, np.errstate(all="ignore"), within_memory():
        yield
