"""What the held-out predictions of one model look like, and the sheets that list them."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from resample_gui.core.arrays import Floats, Ints
from resample_gui.core.methods.prediction import Study
from resample_gui.core.metrics.sums import votes
from resample_gui.core.prediction.evaluation import Evaluation, HeldOut
from resample_gui.core.rounding import measured_percent, number
from resample_gui.core.running.runner import ranges
from resample_gui.report.chart import Axis, Boxes, Chart, Intervals, Line, Mark, Points, Texts
from resample_gui.report.content import Sheet, later
from resample_gui.report.fit import sample_note, some_rows

_SHARE = (-0.02, 1.02)
_BINS = 10


def held_out_charts(study: Study, evaluation: Evaluation, position: int, name: str, full: bool) -> list[Chart]:
    names = ["Confusion", "ROC", "Calibration"] if study.design.classes else ["Predictions"]
    if evaluation.plan.parts_each > 1:
        return []
    if not full or (held_out := evaluation.held_out) is None:
        return [later(each) for each in names]
    if not len(held_out.rows):
        return []
    predictions, y = held_out.predictions[position], study.design.y[held_out.rows]
    title = f"{name}: held-out rows{' of the first repeat' if evaluation.plan.repeats > 1 else ''}"
    if not study.design.classes:
        return [_against_truth(predictions[0], y, study.design.response.name, title)]
    chances, truth = predictions[study.positive], y == study.positive
    positive = f"{study.design.response.name} = {study.positive_name}"
    return [
        _confusion(predictions, y, study, title),
        _roc(chances, truth, positive, title, evaluation.plan.folds > 1),
        _calibration(chances, truth, positive, title),
    ]


def _diagonal(low: float, high: float, label: str) -> Line:
    return Line([low, high], [low, high], colour="faint", dash="dashed", width=1.5, label=label)


def _against_truth(predicted: Floats, y: Floats, response: str, title: str) -> Chart:
    shown, span = some_rows(len(y)), np.ptp(y)
    marks = [
        _diagonal(y.min(), y.max(), "Perfect prediction"),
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


def _confusion(predictions: Floats, y: Ints, study: Study, title: str) -> Chart:
    response, classes = study.design.response, study.design.classes
    table = np.array([np.bincount(y, chosen, classes) for chosen in votes(predictions)]).T
    shares = table / np.maximum(table.sum(axis=1, keepdims=True), 1)
    shades, marks = np.ceil(shares * 10), list[Mark]()
    for shade in np.unique(shades):
        actual, predicted = np.nonzero(shades == shade)
        marks.append(
            Boxes(
                predicted - 0.49,
                predicted + 0.49,
                actual - 0.49,
                actual + 0.49,
                colour="validation",
                opacity=0.04 + 0.06 * shade,
            )
        )
    if classes <= 15:
        actual, predicted = np.indices(table.shape).reshape(2, -1)
        texts = [
            f"{count:,.1f}".removesuffix(".0") + (f" ({measured_percent(share)})" if classes <= 5 else "")
            for count, share in zip(table.ravel(), shares.ravel())
        ]
        marks.append(Texts(predicted, actual, texts))
    limits, ticks = (-0.5, classes - 0.5), list(enumerate(response.levels))
    return Chart(
        "Confusion",
        title,
        Axis(f"Predicted {response.name}", limits, ticks),
        Axis(f"True {response.name}", limits, ticks, reversed=True),
        marks,
        caption="Each cell counts the held-out rows of one true class that were predicted as another, and is shaded "
        "by their share of the true class. Right predictions lie on the diagonal.",
    )


def _roc(chances: Floats, truth: np.ndarray, positive: str, title: str, pooled: bool) -> Chart:
    found, missed = np.sort(chances[truth]), np.sort(chances[~truth])
    if not len(found) or not len(missed):
        return Chart(
            "ROC", "There is no curve: the held-out rows lack one of the classes.", Axis(ticks=()), Axis(ticks=())
        )
    cuts = np.unique(np.concatenate([side[some_rows(len(side), 400)] for side in (found, missed)]))
    x, y = (np.append(1 - np.searchsorted(side, cuts) / len(side), 0) for side in (missed, found))
    # Ties count as half.
    area = np.mean([np.searchsorted(missed, found, side).mean() for side in ("left", "right")]) / len(missed)
    marks = [
        _diagonal(0, 1, "Chance"),
        Texts([0.72], [0.12], [f"Pooled AUC = {number(area)}" if pooled else f"AUC = {number(area)}"]),
        Line(x, y, colour="validation", width=2.5, label=positive),
    ]
    caption = (
        "The curve follows sensitivity against false alarms as the threshold falls, and the area under it (AUC) is 0.5 "
        "by chance and 1 at best."
    )
    if pooled:
        caption += " It pools the folds, so it can differ a little from the AUC within them."
    x_axis, y_axis = Axis("1 − specificity", _SHARE), Axis("Sensitivity", _SHARE)
    return Chart("ROC", title, x_axis, y_axis, marks, caption=caption, square=True)


def _calibration(chances: Floats, truth: np.ndarray, positive: str, title: str) -> Chart:
    bins = np.clip(np.nan_to_num(chances) * _BINS, 0, _BINS - 1).astype(int)
    sizes = np.bincount(bins)
    x, y = (np.bincount(bins, values)[sizes > 0] / sizes[sizes > 0] for values in (chances, truth))
    sizes = sizes[sizes > 0]
    # Wilson's interval, which stays sensible in a bin with few rows.
    pull = 1.96**2 / sizes
    centre, reach = (y + pull / 2) / (1 + pull), np.sqrt(pull * y * (1 - y) + pull**2 / 4) / (1 + pull)
    tips = [
        f"n = {size:,}: predicted {measured_percent(predicted)}, seen {measured_percent(seen)}"
        for size, predicted, seen in zip(sizes, x, y)
    ]
    marks = [
        _diagonal(0, 1, "Perfect calibration"),
        Intervals(x, centre - reach, centre + reach, colour="validation"),
        Line(x, y, colour="validation"),
        Points(x, y, colour="validation", tips=tips, label="Share seen, with 95% interval"),
    ]
    return Chart(
        "Calibration",
        title,
        Axis(f"Predicted probability that {positive}", _SHARE),
        Axis("Share of rows", _SHARE),
        marks,
        caption="Held-out rows are grouped by their predicted probability, and each dot is the share of a group that "
        "was in the class. Probabilities that can be taken at face value lie on the diagonal.",
        square=True,
    )


def held_out_sheets(study: Study, evaluation: Evaluation, names: Sequence[str]) -> list[Sheet]:
    sheets = [Sheet("Fold of each row", lambda: _folds(study, evaluation))]
    if evaluation.plan.parts_each == 1:
        sheets.insert(0, Sheet("Held-out predictions", lambda: _predictions(study, evaluation.held_out, names)))
    return sheets


def _predictions(study: Study, held_out: HeldOut | None, names: Sequence[str]) -> Iterator[Sequence[Any]]:
    assert held_out is not None
    response, numbers = study.design.response, study.rows.table.row_numbers[held_out.rows]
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
