"""python tests/benchmarks/grid.py api|cli|window [WORD...] times each job at a usual size and at ten times that.

It ends with the worst ratios and the worst growth. Peers are timed only beside the API. The window needs a display.
"""

import json
import math
import os
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from grid_jobs import SHAPES, GridJob, Shape, frame_of, jobs
from harness import hardware

import resample_gui
from resample_gui.core.analysis import as_analysis
from resample_gui.core.running.stopping import Stopped, stop_when

# A run is given up after this long. A peer is tried at the larger size only if it was quick at the usual one.
MOST_SECONDS, QUICK_SECONDS = 4.0, 0.25
FOLDER = tempfile.TemporaryDirectory()


class Row(NamedTuple):
    name: str
    usual: float
    larger: float
    ratio: float

    def __str__(self) -> str:
        ratio = "" if math.isnan(self.ratio) else f"{self.ratio:.1f}x"
        return f"| {self.name} | {self.usual:.3f} s | {self.larger:.3f} s | {self.larger / self.usual:.0f}x | {ratio} |"


def timed(call: Callable[[], Any]) -> float:
    """A quick call is made again, so that loading and compiling are left out."""
    times: list[float] = []
    while len(times) < 2 and sum(times) < 0.8:
        started = time.perf_counter()
        call()
        times.append(time.perf_counter() - started)
    return min(times)


@cache
def file_of(shape: Shape) -> str:
    frame_of(shape).to_csv(path := str(Path(FOLDER.name, f"{hash(shape)}.csv")), index=False)
    return path


table_of = cache(lambda shape: resample_gui.load(frame_of(shape)))


def through_api(method: dict[str, Any], shape: Shape) -> float:
    def run() -> None:
        deadline = time.perf_counter() + MOST_SECONDS
        with stop_when(lambda: time.perf_counter() > deadline):
            result = resample_gui.run({"method": method}, table_of(shape))
            _ = result.entries, result.problems

    table_of(shape)
    return timed(run)


def through_cli(method: dict[str, Any], shape: Shape) -> float:
    (path := Path(FOLDER.name, "job.json")).write_text(json.dumps({"data": file_of(shape), "method": method}))
    started, command = time.perf_counter(), [sys.executable, "-m", "resample_gui.cli", "run", path]
    if (ended := subprocess.run(command, capture_output=True, text=True, timeout=MOST_SECONDS)).returncode:
        raise resample_gui.InputError(ended.stderr.strip())
    return time.perf_counter() - started


@cache
def bench() -> Any:
    from window import Bench, QApplication, open_window

    os.environ.update(XDG_CONFIG_HOME=FOLDER.name, XDG_DATA_HOME=FOLDER.name)
    return Bench(open_window(QApplication([])))


def through_window(method: dict[str, Any], shape: Shape) -> float:
    """From Run to the finished plots."""
    from window import watch

    own, analysis = bench(), as_analysis({"data": file_of(shape), "method": method})
    own.open(lambda: own.window.documents.open_analysis(analysis))
    watch(own.session.stop, own.idle)
    deadline = time.perf_counter() + MOST_SECONDS
    own.session.set_field(("seed",), 2)
    seconds, gap = watch(own.session.run.start, lambda: own.idle() or time.perf_counter() > deadline)
    if not own.idle():
        own.session.stop()
        raise Stopped
    if gap > 0.25:
        print(f"The window paused for {gap:.2f} s in the next job.")
    return seconds


def measured(job: GridJob, through: Callable[[dict[str, Any], Shape], float]) -> Row:
    ours, ratios, peer = [], [], 0.0
    for shape in SHAPES[job.shape]:
        frame = frame_of(shape)
        try:
            ours.append(through(job.method(frame), shape))
        except (Stopped, subprocess.TimeoutExpired):
            ours.append(math.inf)
        if job.peer and through is through_api and peer < QUICK_SECONDS:
            ratios.append((peer := timed(lambda frame=frame: job.peer(frame))) / ours[-1])
    return Row(f"{job.name}, {job.shape}", *ours, min(ratios, default=math.nan))


def main(surface: str = "api", *words: str) -> None:
    warnings.simplefilter("ignore")
    through = {"api": through_api, "cli": through_cli, "window": through_window}[surface]
    header = "| Job | Usual size | Ten times that | Growth | Over the peer, at worst |\n|---|--:|--:|--:|--:|"
    rows = []
    print(hardware(), header, sep="\n\n")
    for job in (each for each in jobs() if all(word in f"{each.name}, {each.shape}" for word in words)):
        try:
            rows.append(measured(job, through))
            print(rows[-1], flush=True)
        except (resample_gui.InputError, ValueError) as error:
            print(f"| {job.name}, {job.shape} | refused: {str(error)[:80]} |", flush=True)
    slowest = sorted((row for row in rows if not math.isnan(row.ratio)), key=lambda row: row.ratio)
    steepest = sorted(rows, key=lambda row: -row.larger / min(row.usual, MOST_SECONDS))
    for title, worst in (("Worst ratios", slowest), ("Worst growth", steepest)):
        print(f"\n{title}\n", header, *worst[:20], sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
