"""Times opening files against pandas.read_csv told the right settings.

python tests/benchmarks/reading.py [ROWS]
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


def main() -> None:
    parts = max(1, int(sys.argv[1]) // PART) if len(sys.argv) > 1 else 10
    print(f"{parts * PART:,} rows by 10 columns")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data.csv")
        for name, frame, writing, reading in forms():
            header, rows = frame.to_csv(index=False, **writing).encode().split(b"\n", 1)
            path.write_bytes(header + b"\n" + rows * parts)
            ours, theirs = partial(load, path), partial(pd.read_csv, path, **reading)
            mine, other = np.min([(seconds(ours), seconds(theirs)) for _ in range(3)], axis=0)
            with get_context("spawn").Pool(1) as pool:
                peak = pool.apply(peak_bytes, (ours,))
            print(
                f"{name:30} {mine:5.2f} s, {mine / other:.1f}× pandas; "
                f"memory {peak / path.stat().st_size:.1f}× the file; "
                f"longest stall {longest_stall(ours) * 1000:.0f} ms"
            )


if __name__ == "__main__":
    main()
