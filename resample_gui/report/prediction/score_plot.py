"""The scores of models that have no sweep, as a dot plot."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.prediction.error_intervals import error_interval
from resample_gui.core.prediction.scores import Scores
from resample_gui.core.prediction.splits.base import Splits
from resample_gui.core.rounding import interval_decimals, number, written
from resample_gui.report.chart import Axis, Chart, Mark, Points, Rule, Texts, Trace, as_span
from resample_gui.report.dots import dots, rows_axis, written_above
from resample_gui.report.model_names import model_title
from resample_gui.report.wording import with_interval

_MOST_WRITTEN = 6


def score_quantity(scores: Scores) -> str:
    """What two analyses must share for their scores to be compared."""
    response = scores.evaluation.plan.design.response
    positive = f" = {response.levels[scores.positive]}" if scores.metric.of_positive else ""
    return f"{scores.metric.label} for {response.name}{positive}"


def score_trace(scores: Scores, position: int, name: str) -> Trace:
    span = as_span(scores.estimates[position], *error_interval(scores, position))
    return Trace(quantity=score_quantity(scores), name=name, span=span, bar="95% interval", place=0)


def chance_text(scores: Scores) -> str:
    """To the decimals of the best score, which it is read against."""
    at = scores.best or 0
    return written(scores.chance, interval_decimals(scores.estimates[at], *error_interval(scores, at), scores.se[at]))


def with_chance(chart: Chart, scores: Scores, upright: bool = False) -> Chart:
    """Chance as a line where the scale holds it, and otherwise in words."""
    limits, text = (chart.x if upright else chart.y).limits, chance_text(scores)
    if not np.isfinite(scores.chance):
        return chart
    if limits is not None and not limits[0] <= scores.chance <= limits[1]:
        return replace(chart, title=f"{chart.title} (chance, {text}, is not drawn)")
    rule = Rule(scores.chance, upright=upright, colour="faint", dash="dotted", label=f"Chance, {text}")
    caption = f"{chart.caption.removesuffix('.')}, and chance is the score of ignoring the predictors."
    return replace(chart, marks=[rule, *chart.marks], caption=caption)


def score_plot(by_splits: dict[Splits, Scores], training: Floats | None, title: str) -> Chart:
    main = next(iter(by_splits.values()))
    names = [model_title(candidate) for candidate in main.evaluation.comparison.candidates]
    places, traces = np.arange(len(names)), [score_trace(main, at, name) for at, name in enumerate(names)]
    marks: list[Mark] = []
    shown: list[float] = []
    for position, (splits, scores) in enumerate(by_splits.items()):
        spans = [score_trace(scores, at, name).span for at, name in enumerate(names)]
        marks += dots(
            places + 0.15 * position,
            spans,
            upright=False,
            colour=position - 1 if position else "validation",
            label=splits.label if len(by_splits) > 1 else "Validation, 95% interval",
            tips=[f"{name}\n{main.metric.title} {with_interval(*span)}" for name, span in zip(names, spans)],
            picks=places.tolist(),
        )
        shown += np.ravel(spans).tolist()
    if len(names) == 1:
        marks += _references(main, training, traces[0])
        rows, limits = [*names, "On its training rows", "Ignoring the predictors"], None
    else:
        if training is not None:
            marks.append(Points(training, places, colour="training", symbol="diamond", size=6, label="Training"))
            shown += training.tolist()
        if len(names) <= _MOST_WRITTEN:
            marks.append(_values(traces))
        rows, limits = names, _limits(main, np.array(shown))
    chart = Chart(
        "Scores",
        title,
        Axis(main.metric.title, limits),
        rows_axis(rows),
        marks,
        caption=f"A dot on a bar is a model's {main.metric.label} on held-out rows, with its 95% interval; "
        f"{'higher' if main.metric.higher_is_better else 'lower'} is better. "
        "The score on the training rows flatters it.",
        traces=sorted(traces, key=lambda trace: np.nan_to_num(main.metric.sign * trace.estimate, nan=np.inf)),
        layout="list",
    )
    return chart if len(names) == 1 else with_chance(_with_strays(chart, traces), main, upright=True)


def _values(traces: Sequence[Trace]) -> Mark:
    texts = [written(each.estimate, interval_decimals(*each.span)) for each in traces]
    return written_above([each.estimate for each in traces], texts)


def _references(scores: Scores, training: Floats | None, own: Trace) -> list[Mark]:
    """A lone score means little, so it stands over the two that it should lie between."""
    values = [own.estimate, np.nan if training is None else training[0], scores.chance]
    return [
        Points([values[1]], [1], colour="training", symbol="diamond", size=8, label="Training"),
        Points([values[2]], [2], colour="faint", size=9, label="Chance"),
        written_above(values, [written(value, interval_decimals(*own.span)) for value in values]),
    ]


def _limits(scores: Scores, shown: Floats) -> tuple[float, float] | None:
    """Without what is far worse than chance, and without chance where it would squeeze the dots together."""
    if scores.best is None:
        return None
    sign, best = scores.metric.sign, scores.estimates[scores.best]
    worst = np.fmax(sign * scores.chance, sign * best) + 2 * np.nanmax([abs(best), abs(scores.chance)])
    shown = shown[np.isfinite(shown) & (sign * shown <= worst)]
    if np.ptp([*shown, scores.chance]) <= 3 * np.ptp(shown):
        shown = np.append(shown, scores.chance)
    margin = 0.06 * np.ptp(shown) or 0.1 * abs(best) or 1.0
    return float(shown.min() - margin), float(shown.max() + margin)


def _with_strays(chart: Chart, traces: Sequence[Trace]) -> Chart:
    """A score beyond the axis is written at its edge."""
    if chart.x.limits is None:
        return chart
    (low, high), estimates = chart.x.limits, np.array([each.estimate for each in traces])
    rows = np.flatnonzero((estimates < low) | (estimates > high))
    texts = [f"← {number(value)}" if value < low else f"{number(value)} →" for value in estimates[rows]]
    return replace(
        chart, marks=[*chart.marks, Texts(estimates[rows].clip(low, high), rows, texts)] if texts else chart.marks
    )
