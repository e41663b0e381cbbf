"""Times a job beside its peer, in one run, after checking that the two agree."""

import gc
import os
import platform
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

ROUNDS = 7
# Slow jobs get fewer rounds.
SECONDS_PER_JOB = 3.0


@dataclass(frozen=True)
class Comparison:
    """Two calls on the same loaded data. `agree(our answer, the peer's answer)` says whether they match."""

    ours: Callable[[], Any]
    peer: Callable[[], Any]
    agree: Callable[[Any, Any], bool]


@dataclass(frozen=True)
class Job:
    """`goal` is how many times faster than `peer` we aim to be, or 0. `set_up` makes the data, and is not timed."""

    name: str
    peer: str
    goal: float
    set_up: Callable[[], Comparison]


@dataclass(frozen=True)
class Timing:
    job: Job
    ours: float
    peer: float
    agreed: bool

    @property
    def ratio(self) -> float:
        return self.peer / self.ours

    @property
    def verdict(self) -> str:
        if not self.agreed:
            return "ANSWERS DIFFER"
        return "" if not self.job.goal else "met" if self.ratio >= self.job.goal else "short"


def seconds(call: Callable[[], Any]) -> float:
    gc.collect()
    # BLAS and OpenMP threads spin for a while after a call, which would slow whichever side runs next.
    time.sleep(0.15)
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def measure(job: Job) -> Timing:
    """The best time of each side. They take turns, so that a busy moment on the machine hits both."""
    comparison = job.set_up()
    # These first calls are also the warm-up, which keeps compilation and imports out of the times.
    started = time.perf_counter()
    agreed = bool(comparison.agree(comparison.ours(), comparison.peer()))
    fewest, rounds = 1 if time.perf_counter() - started > SECONDS_PER_JOB else 2, list[tuple[float, float]]()
    while len(rounds) < fewest or (len(rounds) < ROUNDS and sum(map(sum, rounds)) < SECONDS_PER_JOB):
        rounds.append((seconds(comparison.ours), seconds(comparison.peer)))
    ours, peer = map(min, zip(*rounds))
    return Timing(job, ours, peer, agreed)


def hardware() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    processor = names[0] if names else platform.processor() or platform.machine()
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    memory = psutil.virtual_memory().total / 2**30
    return f"{processor}, {cores} cores, {memory:.0f} GiB, {platform.system()}, Python {platform.python_version()}"
