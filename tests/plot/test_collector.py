import subprocess
import sys
from pathlib import Path

# In a process of its own, since the collector changes the whole interpreter.
SCRIPT = """
import gc, threading
from PySide6.QtCore import QTimer
from resample_gui.plot.collector import start_garbage_collector
from resample_gui.plot.images import ensure_application

application = ensure_application()
start_garbage_collector().check()
threads = set()

class Cycle:
    def __init__(self):
        self.self = self

    def __del__(self):
        threads.add(threading.current_thread().name)
        application.exit()

worker = threading.Thread(target=lambda: all(Cycle() for _ in range(20_000)))
worker.start()
worker.join()
QTimer.singleShot(20_000, application.exit)
application.exec()
print(*threads)
"""


def test_a_workers_garbage_is_collected_on_the_main_thread():
    assert subprocess.check_output([sys.executable, "-c", SCRIPT], text=True).split() == ["MainThread"]


STREAMING = """
import sys, threading
from dataclasses import replace
from plot.pictures import MARKS, chart_of
from PySide6.QtCore import QEvent
from resample_gui.plot.collector import start_garbage_collector
from resample_gui.plot.images import Page, ensure_application, render
from resample_gui.plot.view import ChartView
from resample_gui.report.chart import Panel

application, stop = ensure_application(), threading.Event()
collector = start_garbage_collector()
sys.setswitchinterval(1e-4)

def allocate():
    while not stop.wait(1e-3):
        for cycle in [[] for _ in range(1000)]:
            cycle.append(cycle)

worker = threading.Thread(target=allocate, daemon=True)
worker.start()
marks, frames = [replace(mark, label=name) for name, mark in MARKS.items()], 0
for _ in range(int(sys.argv[1])):
    view = ChartView()
    view.show()
    for step in range(len(marks)):
        chart = replace(chart_of(*marks[step:]), panels=[Panel("A", marks[:step])] * (step % 3))
        view.show_chart(chart)
        view.repaint()
        application.processEvents()
        frames += 1
    render(chart, "svg", Page(dpi=50))
    view.deleteLater()
    application.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    collector.check()
stop.set()
worker.join()
print(frames)
"""


def test_charts_stream_and_views_close_while_a_worker_allocates():
    tests = Path(__file__).parents[1]
    run = subprocess.run([sys.executable, "-c", STREAMING, "6"], cwd=tests, capture_output=True, text=True)
    assert (run.returncode, run.stdout.split()) == (0, ["78"])
    assert "Traceback" not in run.stderr
