import subprocess
import sys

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
