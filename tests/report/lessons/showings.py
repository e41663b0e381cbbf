"""Runs a lesson without its window."""

import resample_gui
from resample_gui.report.lessons.catalogue import LESSONS


def finish(name, **changes):
    *_, showing = LESSONS[name].run(LESSONS[name].start | changes, None)
    return showing


def mark(chart, kind, label):
    return next(each for each in chart.marks if isinstance(each, kind) and each.label.startswith(label))


def ordinary(showing):
    return resample_gui.run({"method": showing.setup.method, "seed": showing.setup.seed}, showing.setup.table())
