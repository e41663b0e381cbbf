"""Times each lesson from a slider's move to its first painted result: `python tests/benchmarks/lessons.py`."""

import statistics
import time

from pydantic import Field  # noqa: F401  (loading it after PySide6 can raise a circular ImportError)
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication, QSlider

from resample_gui.gui.app import open_window
from resample_gui.report.lessons import TITLES


def wait(milliseconds):
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def settle(learn):
    while learn.busy:
        wait(5)


def timed_move(learn, slider, position):
    """Milliseconds to the first result and to the last."""
    wait(100)
    loop = QEventLoop()
    learn.stage.shown.connect(loop.quit)
    started = time.perf_counter()
    slider.setValue(position)
    loop.exec()
    learn.repaint()
    first = time.perf_counter()
    learn.stage.shown.disconnect(loop.quit)
    settle(learn)
    return 1e3 * (first - started), 1e3 * (time.perf_counter() - started)


def main():
    window = open_window(QApplication([]))
    learn = window.learn
    for name, title in TITLES.items():
        learn.show_lesson(name)
        settle(learn)
        moves = [(slider, slider.value() + by) for slider in learn.controls.findChildren(QSlider) for by in (1, 0) * 3]
        first, last = zip(*(timed_move(learn, *move) for move in moves))
        print(f"| {title} | {statistics.median(first):.0f} | {max(first):.0f} | {statistics.median(last):.0f} |")
    window.close()


if __name__ == "__main__":
    main()
