"""python tests/benchmarks/window.py measures how the real window responds. Give it a display, such as Xvfb's."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from harness import hardware

import resample_gui  # noqa: F401  (pydantic must load before PySide6)

# isort: split
from PySide6.QtCore import QEventLoop, Qt, QThread, QTimer
from PySide6.QtWidgets import QApplication

from resample_gui.core.analysis import as_analysis
from resample_gui.gui.app import open_window

PAINTED = "window.show(); application.processEvents(); window.repaint(); import os; os._exit(0)"
EMPTY = f"import pyqtgraph as pg; application = pg.mkQApp(); window = pg.PlotWidget(); {PAINTED}"
OURS = (
    f"from resample_gui.gui.app import *; application = QApplication([]); window = open_window(application); {PAINTED}"
)
XS = [f"x{number}" for number in range(8)]
NUMBER = {"kind": "cross_validation", "response": "y", "predictors": XS}
CLASS = NUMBER | {"response": "arm"}
LARGE = {
    "10-fold × 10, degrees 1–5": NUMBER
    | {"models": [{"kind": "linear", "degree": [1, 2, 3, 4, 5]}], "splits": {"kind": "k_fold", "repeats": 10}},
    "Leave-one-out, degrees 1–3": NUMBER
    | {"models": [{"kind": "linear", "degree": [1, 2, 3]}], "splits": {"kind": "leave_one_out"}},
    "Logistic and LDA, 10-fold": CLASS | {"models": [{"kind": "logistic"}, {"kind": "lda"}]},
    "kNN, 10-fold": CLASS | {"predictors": XS[:2], "models": [{"kind": "knn", "neighbors": [1, 5, 15]}]},
    "Bootstrap of a median": {"kind": "bootstrap", "statistic": {"kind": "median", "column": "y"}, "resamples": 3_000},
    "Bootstrap of coefficients": {
        "kind": "bootstrap",
        "statistic": {"kind": "coefficients", "response": "y", "predictors": XS},
        "resamples": 1_000,
    },
    "Permutation test": {
        "kind": "permutation_test",
        "statistic": {"kind": "difference", "column": "y", "by": "arm"},
        "resamples": 1_000,
    },
}


def start_up(code):
    def once():
        started = time.perf_counter()
        subprocess.run([sys.executable, "-c", code], check=True)
        return time.perf_counter() - started

    return min(once() for _ in range(7))


def watch(action, until):
    """Seconds from `action` until a condition holds, and the longest gap in the event loop meanwhile."""
    loop, timer, ticks = QEventLoop(), QTimer(timerType=Qt.TimerType.PreciseTimer, interval=1), [time.perf_counter()]
    timer.timeout.connect(lambda: (ticks.append(time.perf_counter()), until() and loop.quit()))
    action()
    timer.start()
    loop.exec()
    timer.stop()
    return ticks[-1] - ticks[0], max(np.diff(ticks))


class Bench:
    def __init__(self, window):
        self.window, self.session = window, window.session

    def idle(self):
        return not any(thread.isRunning() for thread in self.window.findChildren(QThread)) and not self.session.run.busy

    def open(self, opener):
        self.window.documents.may_discard = lambda: True
        return watch(opener, lambda: self.session.opening is None)

    def small(self, name):
        self.open(lambda: self.window.documents.open_example(name))
        first_gap = watch(lambda: None, self.idle)[1]
        first, gap = watch(lambda: self.session.set_field(("seed",), 2), lambda: self.session.run.current)
        gap = max(gap, first_gap, watch(lambda: None, self.idle)[1])
        print(f"| {name} | {first * 1000:.0f} ms | {gap * 1000:.0f} ms |", flush=True)

    def large(self, name, method, data):
        session, results = self.session, self.window.results
        self.open(lambda: self.window.documents.open_analysis(as_analysis({"data": str(data), "method": method})))
        watch(session.stop, self.idle)
        seconds, gap = watch(session.run.start, self.idle)
        for _ in results.plot_tabs.names:
            gap = max(gap, watch(lambda: (results.step_plot(1), self.window.repaint()), lambda: True)[1])
        session.set_field(("seed",), 2)
        started = time.perf_counter()
        watch(session.run.start, lambda: time.perf_counter() - started > seconds / 3)
        shown = watch(self.window.commands.stop.trigger, lambda: not session.run.busy)[0]
        freed = shown + watch(lambda: None, self.idle)[0]
        print(
            f"| {name} | {seconds:.1f} s | {gap * 1000:.0f} ms | {shown * 1000:.0f} ms | {freed * 1000:.0f} ms |",
            flush=True,
        )


def main(folder):
    os.environ.update(XDG_CONFIG_HOME=folder, XDG_DATA_HOME=folder)
    empty, ours = start_up(EMPTY), start_up(OURS)
    print(f"{hardware()}\n\nStart-up: {ours:.2f} s, {ours / empty:.1f}x an empty pyqtgraph window ({empty:.2f} s)\n")
    x = np.random.default_rng(0).normal(size=(10, 1_000_000))
    frame = pd.DataFrame({"y": x[0] + x[1] ** 2 + x[8], "arm": np.where(x[0] > x[9], "a", "b"), **dict(zip(XS, x))})
    frame.round(5).to_csv(data := Path(folder, "large.csv"), index=False)
    bench = Bench(open_window(QApplication([])))
    print("| Example | First result after a change | Longest gap, from opening |\n|---|--:|--:|")
    for name in ("Auto", "Portfolio", "Default", "penguins"):
        bench.small(name)
    seconds, gap = bench.open(lambda: bench.window.documents.open(data))
    print(f"\nOpening 1,000,000 × 10: {seconds:.2f} s, longest gap {gap * 1000:.0f} ms\n")
    print("| A million rows | Run and plots | Longest gap | Stop shows | Worker ends |\n|---|--:|--:|--:|--:|")
    for name, method in LARGE.items():
        bench.large(name, method, data)
    bench.window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)
