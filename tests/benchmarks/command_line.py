"""python tests/benchmarks/command_line.py [ROWS...] times whole commands, from start to exit, with peak memory."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from harness import hardware

PREDICT = "--response y --predictors x0 x1 x2 x3"
COMMANDS = {
    "describe": "describe",
    "10-fold, degrees 1–3": f"cv {PREDICT} --degree 1-3 --json",
    "The same, with a PDF report": f"cv {PREDICT} --degree 1-3 --report out.pdf",
    "The same, with held-out predictions": f"cv {PREDICT} --degree 1-3 --table-name held-out_predictions --table o.csv",
    "10-fold logistic and LDA": "cv --response arm --predictors x0 x1 x2 x3 --models logistic lda --json",
    "999 resamples of a median, with a plot": "bootstrap --statistic median --column y --resamples 999 --plot out.png",
    "Jackknife of coefficients": f"jackknife {PREDICT} --json",
    "999 shuffles of two groups": "permutation --column y --by arm --resamples 999 --json",
}


def write(path, rows):
    x = np.random.default_rng(0).normal(size=(6, min(rows, 100_000))).round(4)
    frame = pd.DataFrame(
        {"y": x[0] + x[4], "arm": np.where(x[0] > x[5], "a", "b"), **{f"x{j}": x[j] for j in range(4)}}
    )
    header, _, lines = frame.round(4).to_csv(index=False).partition("\n")
    with path.open("w") as file:
        file.writelines([f"{header}\n", *[lines] * (rows // len(frame))])


def measure(command, data):
    name, *flags = (word.replace("_predictions", " predictions") for word in command.split())
    started = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "resample_gui.cli", name, data, *flags], cwd=data.parent, stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    assert not status, command
    return f"{time.perf_counter() - started:.1f} s, {usage.ru_maxrss / 2**20:.1f} GiB"


if __name__ == "__main__":
    sizes = [int(word) for word in sys.argv[1:]] or [1_000, 1_000_000]
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{rows}.csv") for rows in sizes]
        for path, rows in zip(files, sizes):
            write(path, rows)
        heads = " | ".join(f"{rows:,} rows" for rows in sizes)
        print(f"{hardware()}\n\n| Command | {heads} |\n|---|{'--:|' * len(sizes)}")
        for label, command in COMMANDS.items():
            print(f"| {label} | {' | '.join(measure(command, path) for path in files)} |", flush=True)
