"""A diagram of the splits: one strip each, with training rows blue and validation rows orange."""

from typing import Literal

import numpy as np

from resample_gui.core.arrays import Mask
from resample_gui.core.prediction.plans import Plan
from resample_gui.report.chart import Axis, Boxes, Chart
from resample_gui.report.fit import runs, some_rows

MOST_STRIPS = 20
MOST_COLUMNS = 400


def splits_diagram(plan: Plan) -> Chart:
    within_repeat, rows = plan.folds > 1, plan.design.rows
    count = min(plan.folds if within_repeat else plan.repeats, MOST_STRIPS if within_repeat else 10)
    batch = plan.batch(range(count))
    columns, label = some_rows(rows, MOST_COLUMNS), "Row, in time order" if plan.design.times else "Row"
    width = rows / len(columns)
    if plan.tested < min(2 * width, 3) and not plan.counted and rows > 2 * MOST_STRIPS:
        others = np.setdiff1d(np.arange(min(rows, 8 * MOST_STRIPS)), batch.rows)[:MOST_STRIPS]
        columns, width = np.concatenate([batch.rows, others]), 1
        label = f"{len(columns)} of the {rows:,} rows"
    elif within_repeat and not plan.counted:
        untested = np.ones(rows, bool)
        untested[batch.rows] = False
        columns, label = np.concatenate([batch.rows, np.flatnonzero(untested)])[columns], "Rows, sorted by fold"
    trains = batch.training_counts()[:, columns] > 0
    tests = (
        np.array([np.isin(columns, batch.rows[batch.span(split)], kind="table") for split in range(count)]) & ~trains
    )
    what = "Fold" if within_repeat else "Resample" if plan.counted else "Repeat"
    title = "The splits" if count > 1 else "The split"
    if count < len(plan):
        title = f"The first {count} of {len(plan):,} splits"
    marks = [_strips(trains, width, "training"), _strips(tests, width, "validation")]
    y = Axis(what, (0.4, count + 0.6), [(split, str(split)) for split in range(1, count + 1)], reversed=True)
    x = Axis(label, (0, width * len(columns)), whole_numbers=True)
    caption = (
        "Each strip is one split of the rows. The model is fitted to its training rows and scored on its "
        "validation rows."
    )
    return Chart("Splits", title, x, y, marks, caption=caption)


def _strips(cells: Mask, width: float, role: Literal["training", "validation"]) -> Boxes:
    strips, starts, stops = runs(cells)
    return Boxes(starts * width, stops * width, strips + 0.62, strips + 1.38, colour=role, label=role.capitalize())
