"""What the held-out probabilities of one model look like: its calls, its ranking, its calibration and its use."""

import numpy as np

from resample_gui.core.arrays import Floats, Ints, Mask
from resample_gui.core.methods.study import Study
from resample_gui.core.metrics.sums import votes
from resample_gui.core.rounding import as_given, measured_percent, number
from resample_gui.report.chart import Axis, Band, Boxes, Chart, Intervals, Line, Mark, Points, Rule, Texts
from resample_gui.report.fit import some_rows

_SHARE = (-0.02, 1.02)
_BINS, _STEPS, _SPAN = 10, 40, 0.75
_MOST_SMOOTHED = 4_000


def confusion_chart(predictions: Floats, y: Ints, study: Study, title: str) -> Chart:
    response, classes = study.design.response, study.design.classes
    table = np.array(
        [np.bincount(y, chosen, classes) for chosen in votes(predictions, study.positive, study.threshold)]
    ).T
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
        title if study.threshold is None else f"{title}, at a threshold of {as_given(study.threshold)}",
        Axis(f"Predicted {response.name}", limits, ticks),
        Axis(f"True {response.name}", limits, ticks, reversed=True),
        marks,
        caption="Each cell counts the held-out rows of one true class that were predicted as another, and is shaded "
        "by their share of the true class. Right predictions lie on the diagonal.",
    )


def roc_chart(
    chances: Floats, truth: np.ndarray, positive: str, title: str, pooled: bool, threshold: float | None
) -> Chart:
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
        diagonal_line(0, 1, "Chance"),
        Texts([0.72], [0.12], [f"Pooled AUC = {number(area)}" if pooled else f"AUC = {number(area)}"]),
        Line(x, y, colour="validation", width=2.5, label=positive),
    ]
    if threshold is not None:
        alarms, hits = (float(np.mean(side >= threshold - 1e-12)) for side in (missed, found))
        figures = f"sensitivity {measured_percent(hits)}, specificity {measured_percent(1 - alarms)}"
        marks.insert(-1, _at_threshold(alarms, hits, f"Threshold {as_given(threshold)}: {figures}"))
    caption = (
        "The curve follows sensitivity against false alarms as the threshold falls, and the area under it (AUC) is 0.5 "
        "by chance and 1 at best."
    )
    if pooled:
        caption += " It pools the folds, so it can differ a little from the AUC within them."
    x_axis, y_axis = Axis("1 − specificity", _SHARE), Axis("Sensitivity", _SHARE)
    return Chart("ROC", title, x_axis, y_axis, marks, caption=caption, square=True)


def calibration_chart(chances: Floats, truth: np.ndarray, positive: str, title: str) -> Chart:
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
    places, shares, errors = _smooth(np.nan_to_num(chances), truth)
    smooth, low, high = "Smooth curve, with 95% band", *np.clip([shares - 1.96 * errors, shares + 1.96 * errors], 0, 1)
    marks = [
        Band(places, low, high, colour="validation", opacity=0.18, label=smooth),
        diagonal_line(0, 1, "Perfect calibration"),
        Intervals(x, centre - reach, centre + reach, colour="faint", width=1),
        Line(places, shares, colour="validation", width=2.5, label=smooth),
        Points(x, y, size=5, tips=tips, label="Share seen in each tenth"),
    ]
    return Chart(
        "Calibration",
        title,
        Axis(f"Predicted probability that {positive}", _SHARE),
        Axis("Share of rows", _SHARE),
        marks,
        caption="Held-out rows are grouped by their predicted probability, and each dot is the share of a group that "
        "was in the class. The curve smooths the rows without groups. "
        "Probabilities that can be taken at face value lie on the diagonal.",
        square=True,
    )


def diagonal_line(low: float, high: float, label: str) -> Line:
    return Line([low, high], [low, high], colour="faint", dash="dashed", width=1.5, label=label)


def _smooth(chances: Floats, truth: Mask) -> tuple[Floats, Floats, Floats]:
    """Places, and the share of positive rows there with its standard error, by local lines (Cleveland's loess)."""
    order = np.argsort(chances, kind="stable")
    # Many rows are first pooled with their neighbours.
    starts = np.arange(0, len(order), -(-len(order) // _MOST_SMOOTHED))
    sizes = np.diff(starts, append=len(order))
    x, y = (np.add.reduceat(values[order].astype(float), starts) / sizes for values in (chances, truth))
    places = np.linspace(x[0], x[-1], _STEPS)
    offsets = x - places[:, None]
    reach = np.quantile(np.abs(offsets), _SPAN, axis=1, keepdims=True) * 1.001 + 1e-9
    weights = sizes * np.maximum(1 - np.abs(offsets / reach) ** 3, 0) ** 3
    weights /= weights.sum(axis=1, keepdims=True)
    centre = np.vecdot(weights, offsets)[:, None]
    spread = np.vecdot(weights, np.square(offsets - centre))[:, None]
    weights *= 1 - centre * (offsets - centre) / (spread + 1e-12)
    shares = np.clip(weights @ y, 0, 1)
    near = np.clip(np.interp(x, places, shares), 0.02, 0.98)
    return places, shares, np.sqrt(np.square(weights) @ (near * (1 - near) / sizes))


def decision_curve(chances: Floats, truth: Mask, positive: str, title: str, threshold: float) -> Chart:
    """Net benefit is (true positives − false positives × t / (1 − t)) / n, at threshold t (Vickers and Elkin, 2006)."""
    cuts, share = np.append(np.linspace(0.01, 0.99, 99), threshold), truth.mean()
    found, false = (
        len(side) - np.searchsorted(side, cuts - 1e-12) for side in (np.sort(chances[truth]), np.sort(chances[~truth]))
    )
    benefit, of_all = (found - false * cuts / (1 - cuts)) / len(truth), share - (1 - share) * cuts / (1 - cuts)
    marks = [
        Rule(0, colour="ink", dash="solid", width=1, label="Act on none"),
        Line(cuts[:-1], np.maximum(of_all[:-1], -1), colour="faint", dash="dashed", width=1.5, label="Act on all"),
        Line(cuts[:-1], np.maximum(benefit[:-1], -1), colour="validation", width=2.5, label="Act on the model"),
        _at_threshold(threshold, benefit[-1], f"Threshold {as_given(threshold)}: net benefit {number(benefit[-1])}"),
    ]
    return Chart(
        "Decision",
        title,
        Axis(f"Threshold for the probability that {positive}", (0, 1)),
        Axis("Net benefit", (-0.2 * share - 0.005, 1.08 * share + 0.005)),
        marks,
        caption="Net benefit is the share of rows rightly called positive, less the false alarms weighed by the odds "
        "of the threshold. The model is of use at the thresholds where it lies above both other lines.",
    )


def _at_threshold(x: float, y: float, label: str) -> Points:
    return Points([x], [y], colour="accent", symbol="ring", size=15, label=label)
