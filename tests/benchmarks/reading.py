"""Times opening files against pandas.read_csv told the right settings.

python tests/benchmarks/reading.py [ROWS]    long files
python tests/benchmarks/reading.py wide      wide files, also in the window, and a sheet with a stray cell
"""

import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import openpyxl
import pandas as pd
import psutil

from resample_gui.files.reader import load

PART = 100_000


def forms() -> Iterator[tuple[str, pd.DataFrame, dict[str, Any], dict[str, Any]]]:
    """A name, a part of the table, how to write it and how to read it."""
    random = np.random.default_rng(1)
    numbers = pd.DataFrame(random.normal(50, 20, (PART, 10)).round(4)).add_prefix("x")
    yield "numbers", numbers, {}, {}
    continental = {"sep": ";", "decimal": ","}
    yield "decimal commas, CRLF", numbers, continental | {"lineterminator": "\r\n"}, continental
    mixed = numbers.assign(
        x0=random.choice(["north", "south", "east, far"], PART),
        x1=random.integers(0, 1000, PART),
        x2=np.datetime64("2020-01-01") + random.integers(0, 2000, PART),
        x9=numbers["x9"].mask(random.random(PART) < 0.05),
    )
    yield "labels, dates and gaps", mixed, {"na_rep": "?"}, {"parse_dates": ["x2"], "na_values": "?"}
    yield (
        "a column with thousands marks",
        numbers.assign(x0=(numbers["x0"] * 1000).map("{:,.2f}".format)),
        {},
        {"thousands": ","},
    )


def seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def longest_stall(job: Callable[[], object]) -> float:
    """The longest that the main thread waits while another does the job."""
    worker, longest = threading.Thread(target=job), 0.0
    worker.start()
    while worker.is_alive():
        longest = max(longest, seconds(partial(time.sleep, 0.001)))
    return longest


def peak_bytes(job: Callable[[], object]) -> int:
    """How far the job raises the resident memory. Only a new process has no freed memory to reuse."""
    process, worker = psutil.Process(), threading.Thread(target=job)
    before = peak = process.memory_info().rss
    worker.start()
    while worker.is_alive():
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.002)
    return peak - before


def compare(name: str, path: Path, reading: dict[str, Any]) -> float:
    """Prints our time and memory, and returns pandas' time."""
    ours, theirs = partial(load, path), partial(pd.read_csv, path, **reading)
    mine, other = np.min([(seconds(ours), seconds(theirs)) for _ in range(3)], axis=0)
    peak = peak_in_a_new_process(ours)
    print(
        f"{name:36} {mine:5.2f} s, {mine / other:.1f}× pandas; "
        f"memory {peak / 1e6:,.0f} MB, {peak / path.stat().st_size:.1f}× the file; "
        f"longest stall {longest_stall(ours) * 1000:.0f} ms"
    )
    return float(other)


def peak_in_a_new_process(job: Callable[[], object]) -> int:
    with get_context("spawn").Pool(1) as pool:
        return pool.apply(peak_bytes, (job,))


def long_files(path: Path, parts: int) -> None:
    print(f"{parts * PART:,} rows by 10 columns")
    for name, frame, writing, reading in forms():
        header, rows = frame.to_csv(index=False, **writing).encode().split(b"\n", 1)
        path.write_bytes(header + b"\n" + rows * parts)
        compare(name, path, reading)


def wide_forms() -> Iterator[tuple[str, pd.DataFrame]]:
    random = np.random.default_rng(1)
    for rows, columns in ((70, 30_000), (60, 50_000)):
        numbers = pd.DataFrame(random.normal(5, 2, (rows, columns)).round(4)).add_prefix("g")
        yield f"{rows} by {columns:,}, numbers", numbers
    labels = pd.DataFrame({"sample": [f"s{row}" for row in range(70)], "arm": random.choice(["case", "control"], 70)})
    counts = pd.DataFrame(random.poisson(random.gamma(1, 20, 30_000), (70, 30_000))).add_prefix("g")
    yield "70 by 30,000, counts and labels", labels.join(counts)
    gaps = pd.DataFrame(random.normal(5, 2, (70, 30_000)).round(4)).add_prefix("g")
    yield "70 by 30,000, gaps and labels", labels.join(gaps.mask(random.random(gaps.shape) < 0.05))


def in_the_window(path: Path, pandas_seconds: float) -> None:
    """From the request until the data is on show, with the longest that the window does not answer."""
    from PySide6.QtWidgets import QApplication

    from resample_gui.gui.app import open_window

    application = QApplication.instance() or QApplication([])
    window = open_window(application)
    window.show()
    session = window.session

    def wait(request: Callable[[], object]) -> tuple[float, float]:
        start, longest = time.perf_counter(), seconds(request)
        while session.opening:
            longest = max(longest, seconds(lambda: (application.processEvents(), time.sleep(0.001))))
        took = time.perf_counter() - start
        session.close()
        session.saved = session.workspace
        return took, longest

    opening, stall = min(wait(partial(window.documents.open, path)) for _ in range(3))
    kind = wait(partial(session.apply_fix, {"reading": {"kinds": {"g7": "category"}}}))[0]
    rows = wait(partial(session.apply_fix, {"reading": {"filter": ["g8 > 1"]}}))[0]
    print(
        f"{'  in the window':36} {opening:5.2f} s, {opening / pandas_seconds:.1f}× pandas; "
        f"longest stall {stall * 1000:.0f} ms; a change of kind {kind:.2f} s; a filter {rows:.2f} s"
    )
    window.close()


def stray_cell(path: Path) -> None:
    book = openpyxl.Workbook()
    for row in [["x", "y"], *([number, number**2 % 17] for number in range(50))]:
        book.active.append(row)
    book.active["Z1048576"] = "x"
    book.save(path)
    job = partial(load, path)
    print(f"{'a stray cell at Z1048576':36} {seconds(job):5.2f} s; memory {peak_in_a_new_process(job) / 1e6:.0f} MB")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data.csv")
        if sys.argv[1:] != ["wide"]:
            long_files(path, max(1, int(sys.argv[1]) // PART) if len(sys.argv) > 1 else 10)
            return
        for name, frame in wide_forms():
            frame.to_csv(path, index=False)
            in_the_window(path, compare(name, path, {}))
        stray_cell(path.with_suffix(".xlsx"))


if __name__ == "__main__":
    main()
