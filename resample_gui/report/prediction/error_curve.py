"""The error curve: each candidate's score against its flexibility."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.prediction.scores import Scores
from resample_gui.core.prediction.splits.base import Splits
from resample_gui.core.problems import listed
from resample_gui.core.rounding import number
from resample_gui.report.chart import Axis, Chart, Colour, Intervals, Line, Mark, Points, Rule, Texts, Trace
from resample_gui.report.model_names import fixed_settings, model_title
from resample_gui.report.prediction.curve_panels import CurvePanel, curve_panels, has_sweep, in_panels
from resample_gui.report.prediction.score_plot import score_plot, score_trace, with_chance
from resample_gui.report.wording import capital

MOST_THIN_LINES = 50
_VALIDATION = "Validation ± 1 SE"


def score_limits(every: Sequence[Scores], training: Floats | None) -> tuple[float, float] | None:
    """A range that shows the shape of the curve, whatever a wild fit does."""
    main = every[0]
    if main.best is None:
        return None
    sign = main.metric.sign
    losses, chance = sign * main.estimates, sign * main.chance
    best, longest = losses[main.best], 2 * np.nan_to_num(main.se[main.best])
    bars = [sign * each.estimates + way * np.fmin(np.nan_to_num(each.se), longest) for each in every for way in (-1, 1)]
    lines = [sign * each.repeats[:, :MOST_THIN_LINES] for each in every if each.estimator is None]
    shown = np.concatenate([*bars, *map(np.ravel, lines), [] if training is None else sign * training])
    shown = shown[np.isfinite(shown)]
    if main.metric.suits == "number" or main.metric.name == "log_loss":
        # What is far worse than chance is wild. The rest sets the scale, by how far it lies from the best.
        tame = losses <= np.fmax(chance, best) + abs(best) / 2
        spread = max((np.nanmax(np.append(each[main.best], best)) for each in lines), default=best) - best
        gaps = [np.median(losses[tame]) - best, losses[0] - best if tame[0] else 0, min(spread, abs(best))]
        shown = shown[shown <= best + 2 * max(*gaps, best - shown.min())]
    low, high = shown.min(), shown.max()
    # Chance joins the range unless it would squeeze the curve into less than half the plot.
    if np.isfinite(chance) and (high == low or max(high, chance) - min(low, chance) <= 2 * (high - low)):
        low, high = min(low, chance), max(high, chance)
    margin = 0.1 * (high - low) or 0.1 * abs(high) or 1.0
    ends = sorted([sign * (low - margin), sign * (high + margin)])
    return float(ends[0]), float(ends[1])


def error_chart(by_splits: dict[Splits, Scores], with_training: bool, title: str = "") -> Chart:
    """An error curve where there is a sweep, and otherwise a dot plot."""
    splits, main = next(iter(by_splits.items()))
    candidates = main.evaluation.comparison.candidates
    training = main.training[: len(candidates)] if with_training else None
    how = splits.describe() if len(by_splits) == 1 else listed(each.label.lower() for each in by_splits)
    title = title or f"{main.metric.title} for {main.evaluation.plan.design.response.name} by {how}"
    if not has_sweep(candidates):
        return score_plot(by_splits, training, title)
    panels, limits = curve_panels(candidates), score_limits(list(by_splits.values()), training)
    chart = Chart(
        "Error curve",
        title,
        Axis(),
        Axis(main.metric.title, limits),
        caption=f"Each dot is a model's {main.metric.label} on held-out rows, with a bar of one standard error either "
        f"way; {'higher' if main.metric.higher_is_better else 'lower'} is better. The cross marks the best.",
        traces=_traces(main, panels, limits),
        layout="curves",
    )
    marks = [list(_marks(by_splits, panel, training, limits)) for panel in panels]
    return with_chance(in_panels(chart, panels, marks), main)


def _marks(
    by_splits: dict[Splits, Scores], panel: CurvePanel, training: Floats | None, limits: tuple[float, float] | None
) -> Iterator[Mark]:
    main, members = next(iter(by_splits.values())), panel.members
    if training is not None:
        yield Line(*panel.joined(training), colour="training", width=1.5, label="Training")
        yield Points(panel.x[members], training[members], colour="training", size=4.5, label="Training")
    for position, (splits, scores) in reversed(list(enumerate(by_splits.items()))):
        label = splits.label if len(by_splits) > 1 else _VALIDATION
        yield from _curves(scores, panel, position - 1 if position else "validation", label, position == 0)
    yield from _choices(main, panel)
    if limits is not None:
        yield from _off_scale(panel.x[members], main.estimates[members], limits)


def _curves(scores: Scores, panel: CurvePanel, colour: Colour, label: str, main: bool) -> Iterator[Mark]:
    candidates, se = scores.evaluation.comparison.candidates, scores.se
    repeats, swept = scores.repeats[: len(candidates), :MOST_THIN_LINES], len(panel.curves[0]) > 1
    # Curves that share a panel lie on one another, so only colour can tell them apart.
    tinted = main and swept and len(panel.curves) > 1
    if repeats.shape[1] > 1 and scores.estimator is None and not tinted:
        first = f" (first {MOST_THIN_LINES})" if scores.repeats.shape[1] > MOST_THIN_LINES else ""
        if swept:
            each = f"Each repeat{first}" if label == _VALIDATION else ""
            yield Line(*panel.joined(repeats), colour=colour, width=0.8, opacity=0.45, label=each)
        else:
            x = panel.x[panel.members].repeat(repeats.shape[1])
            yield Points(x, repeats[panel.members].ravel(), colour=colour, size=4, opacity=0.45)
    for position, curve in enumerate(panel.curves):
        own: Colour = position if tinted else colour
        telling = [word for word in fixed_settings(candidates[curve[0]]) if word not in panel.title.split(", ")]
        name = capital(", ".join(telling)) if tinted else label
        x, y = panel.x[curve], scores.estimates[curve]
        tips = [
            f"{model_title(candidates[i])}\n{scores.metric.title} {number(value, se[i])} ± {number(se[i], se[i])}"
            for i, value in zip(curve, y)
        ]
        if main:
            yield Intervals(x, y - se[curve], y + se[curve], colour=own)
        yield Line(x, y, colour=own, width=2.5, label=name)
        yield Points(x, y, colour=own, label=name, tips=tips, picks=curve)


def _choices(scores: Scores, panel: CurvePanel) -> Iterator[Mark]:
    if (best := scores.best) is None or best not in panel.members:
        return
    yield Points([panel.x[best]], [scores.estimates[best]], symbol="cross", size=12, label="Best")
    if (simplest := scores.one_se) is not None and len(panel.curves[0]) > 1:
        label, limit = "Simplest within 1 SE", scores.estimates[best] + scores.metric.sign * scores.se[best]
        yield Rule(limit, colour="accent", width=1, opacity=0.6, label=label)
        yield Points(
            [panel.x[simplest]], [scores.estimates[simplest]], symbol="ring", size=17, colour="accent", label=label
        )


def _off_scale(x: Floats, estimates: Floats, limits: tuple[float, float]) -> Iterator[Mark]:
    inset = 0.1 * (limits[1] - limits[0])
    for beyond, y, arrow in (
        (estimates > limits[1], limits[1] - inset, "↑"),
        (estimates < limits[0], limits[0] + inset, "↓"),
    ):
        # Neighbours' figures would run into one another.
        texts = [arrow + (number(value) if beyond.sum() == 1 else "") for value in estimates[beyond]]
        if texts:
            yield Texts(x[beyond], np.full(len(texts), y), texts)


def _traces(scores: Scores, panels: Sequence[CurvePanel], limits: tuple[float, float] | None) -> list[Trace]:
    """Each curve with its best candidate, from the best down."""
    candidates, traces = scores.evaluation.comparison.candidates, []
    losses = np.where(np.isfinite(scores.estimates), scores.metric.sign * scores.estimates, np.inf)
    for at, panel in enumerate(panels):
        for curve in panel.curves:
            best, y = curve[int(losses[curve].argmin())], scores.estimates[curve]
            trace = score_trace(scores, best, model_title(candidates[best]))
            if len(curve) > 1:
                trace = replace(
                    trace,
                    curve=Line(panel.x[curve], y),
                    sweep=f"{candidates[best].sweep.kind} by {candidates[best].axis}",
                    worth_showing=[value for value in y.tolist() if limits and limits[0] <= value <= limits[1]],
                    panel=at if len(panels) > 1 else None,
                )
            traces.append((losses[best], trace))
    return [trace for _, trace in sorted(traces, key=lambda pair: pair[0])]
