"""What the held-out predictions of one model look like, and the sheets that list them."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.methods.study import Study
from resample_gui.core.prediction.evaluation import Evaluation, HeldOut
from resample_gui.core.running.runner import ranges
from resample_gui.report.chart import Axis, Chart, Points
from resample_gui.report.content import Sheet, later
from resample_gui.report.fit import sample_note, some_rows
from resample_gui.report.prediction.class_charts import (
    calibration_chart,
    confusion_chart,
    decision_curve,
    diagonal_line,
    roc_chart,
)


def shown_threshold(study: Study) -> float | None:
    """With more than two classes there is none, unless one was asked for."""
    return study.threshold or (0.5 if study.design.classes == 2 else None)


def held_out_charts(study: Study, evaluation: Evaluation, position: int, name: str, full: bool) -> list[Chart]:
    names = ["Confusion", "ROC", "Calibration", "Decision"] if study.design.classes else ["Predictions"]
    if not full or (held_out := evaluation.held_out) is None:
        return [later(each) for each in names]
    if not len(held_out.rows):
        return []
    plan, threshold = evaluation.plan, shown_threshold(study)
    predictions, y = held_out.predictions[position], plan.design.y[held_out.rows]
    first = f" of the first {'resample' if plan.counted else 'repeat'}" if plan.repeats > 1 else ""
    title = f"{name}: {'the second file' if plan.apart else f'held-out rows{first}'}"
    if not study.design.classes:
        return [_against_truth(predictions[0], y, study.design.response.name, title)]
    chances, truth = predictions[study.positive], y == study.positive
    positive = f"{study.design.response.name} = {study.positive_name}"
    return [
        confusion_chart(predictions, y, study, title),
        roc_chart(chances, truth, positive, title, plan.folds > 1, threshold),
        calibration_chart(chances, truth, positive, title),
        decision_curve(chances, truth, positive, title, threshold or 0.5),
    ]


def _against_truth(predicted: Floats, y: Floats, response: str, title: str) -> Chart:
    shown, span = some_rows(len(y)), np.ptp(y)
    marks = [
        diagonal_line(y.min(), y.max(), "Perfect prediction"),
        Points(y[shown], predicted[shown], colour="validation", size=5, opacity=0.6),
    ]
    limits = (y.min() - span / 2, y.max() + span / 2) if span and not np.ptp(predicted) <= 2 * span else None
    return Chart(
        "Predictions",
        title + sample_note(len(shown), len(y)),
        Axis(f"True {response}"),
        Axis(f"Predicted {response}", limits),
        marks,
        caption="Each point is a row, predicted by a fit that did not see it. Nearer the diagonal is better.",
    )


def held_out_sheets(study: Study, evaluation: Evaluation, names: Sequence[str]) -> list[Sheet]:
    sheets = [] if evaluation.plan.apart else [Sheet("Fold of each row", lambda: _folds(study, evaluation))]
    if evaluation.plan.parts_each == 1:
        sheets.insert(0, Sheet("Held-out predictions", lambda: _predictions(study, evaluation.held_out, names)))
    return sheets


def _predictions(study: Study, held_out: HeldOut | None, names: Sequence[str]) -> Iterator[Sequence[Any]]:
    assert held_out is not None
    rows, design = study.second or (study.rows, study.design)
    response, numbers = design.response, rows.table.row_numbers[held_out.rows]
    yield [
        "row",
        "fold",
        response.name,
        *(name + (f": P({level})" if level else "") for name in names for level in response.levels or [""]),
    ]
    order, values = np.argsort(numbers), held_out.predictions.reshape(-1, len(numbers))
    for block in ranges(0, len(order), 2_000):
        some = order[block.start : block.stop]
        truth = response.values[held_out.rows[some]].tolist()
        shown = map(response.spell, truth) if response.levels else truth
        yield from zip(numbers[some].tolist(), (held_out.folds[some] + 1).tolist(), shown, *values[:, some].tolist())


def _folds(study: Study, evaluation: Evaluation) -> Iterator[Sequence[Any]]:
    """The fold that tests each row in each repeat or, for a bootstrap, how often each resample drew it."""
    plan, numbers = evaluation.plan, study.rows.table.row_numbers
    drawn, repeats = plan.counted and plan.repeats > 1, -(-evaluation.done // plan.folds)
    yield ["resample", "row", "times drawn"] if drawn else ["repeat", "row", "fold (0: only trains)"]
    order = np.argsort(numbers)
    for repeat in range(repeats):
        labels = np.zeros(plan.design.rows, int)
        for splits in ranges(repeat * plan.folds, (repeat + 1) * plan.folds, 1 if plan.counted else plan.folds):
            batch = plan.batch(splits)
            labels[batch.rows] = batch.owners + splits.start % plan.folds + 1
        values = batch.training_counts()[0] if drawn else labels
        yield from ((repeat + 1, int(numbers[row]), int(values[row])) for row in order)
