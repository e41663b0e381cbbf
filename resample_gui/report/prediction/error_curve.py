"""The error curve: each candidate's score against its flexibility."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.models.base import Candidate
from resample_gui.core.prediction.scores import Scores
from resample_gui.core.prediction.splits import Splits
from resample_gui.core.problems import listed
from resample_gui.report.chart import Axis, Chart, Colour, Intervals, Line, Mark, Points, Rule, Texts
from resample_gui.report.wording import axis_title, capital, curve_title, model_title, number

MOST_THIN_LINES = 50
_SHORT_NAMES = {"lda": "LDA", "qda": "QDA", "naive_bayes": "Naive Bayes", "baseline": "Baseline"}


@dataclass(frozen=True, eq=False)
class CurveLayout:
    """Where each candidate stands on the x axis. Each family is its candidates from left to right."""

    x: Floats
    families: list[list[int]]
    axis: Axis

    @classmethod
    def of(cls, candidates: Sequence[Candidate]) -> "CurveLayout":
        members: dict[int, list[int]] = {}
        for position, candidate in enumerate(candidates):
            members.setdefault(candidate.curve, []).append(position)
        families = [sorted(family, key=lambda i: candidates[i].value) for family in members.values()]
        x = np.array([candidate.value for candidate in candidates], float)
        if len({candidate.axis for candidate in candidates}) == 1 and candidates[0].axis and np.ptp(x):
            log = bool(x.min() > 0 and x.max() > 30 * x.min())
            few = [(value, f"{value:g}") for value in np.unique(x)] if len(x) <= 12 and not log else None
            return cls(x, families, Axis(axis_title(candidates[0]), ticks=few, log=log))
        # Models with different settings share no scale, so each gets a stretch of the axis to itself.
        start, ticks = 0.0, []
        for family in families:
            width = min(len(family) - 1, 3)
            x[family] = start + np.linspace(0, width, len(family))
            ticks.append((start + width / 2, _stretch_name([candidates[i] for i in family])))
            start += width + 1.5
        return cls(x, families, Axis(limits=(-0.75, start - 0.75), ticks=ticks))

    def joined(self, values: Floats) -> tuple[Floats, Floats]:
        """One line for each family and each column of values (candidates, lines), with gaps between them."""
        order = [position for family in self.families for position in (*family, len(self.x))]
        padded = np.vstack([values.reshape(len(self.x), -1), np.full(values.size // len(self.x), np.nan)])
        return np.tile(np.append(self.x, np.nan)[order], padded.shape[1]), padded[order].T.ravel()


def _stretch_name(family: list[Candidate]) -> str:
    first, last = family[0], family[-1]
    name = _SHORT_NAMES.get(first.family, "kNN" if first.family == "knn" else capital(first.family))
    span = f"{first.value:g}" + (f"–{last.value:g}" if first.value != last.value else "")
    name = f"{name}, {axis_title(first).lower()} {span}" if first.axis else name
    return name if first.copy == 1 else f"{name} ({first.copy})"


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


def chance_line(scores: Scores) -> Rule:
    label = f"Chance, {number(scores.chance, digits=3)}"
    return Rule(scores.chance, colour="faint", dash="dotted", label=label, beyond=f"{label}, is off the scale")


def error_curve(by_splits: dict[Splits, Scores], with_training: bool) -> Chart:
    splits, main = next(iter(by_splits.items()))
    candidates = main.evaluation.comparison.candidates
    layout, training = CurveLayout.of(candidates), main.training[: len(candidates)] if with_training else None
    limits = score_limits(list(by_splits.values()), training)
    marks: list[Mark] = [chance_line(main)]
    if training is not None:
        marks.append(Line(*layout.joined(training), colour="training", width=1.5, label="Training"))
        marks.append(Points(layout.x, training, colour="training", size=4.5))
    for position, (each, scores) in reversed(list(enumerate(by_splits.items()))):
        label = each.label if len(by_splits) > 1 else "Validation ± 1 SE"
        marks += _curve(scores, layout, position - 1 if position else "validation", label, position == 0)
    marks += _choices(main, layout)
    if limits is not None:
        marks += _off_scale(main.estimates[: len(candidates)], layout, limits)
    title = f"{main.metric.title} by {splits.describe()}"
    if len(by_splits) > 1:
        title = f"{main.metric.title} by {listed(each.label.lower() for each in by_splits)}"
    return Chart("Error curve", title, layout.axis, Axis(main.metric.title, limits), marks)


def _curve(scores: Scores, layout: CurveLayout, colour: Colour, label: str, main: bool) -> Iterator[Mark]:
    candidates = scores.evaluation.comparison.candidates
    estimates, se = scores.estimates[: len(candidates)], scores.se[: len(candidates)]
    repeats = scores.repeats[: len(candidates), :MOST_THIN_LINES]
    if repeats.shape[1] > 1 and scores.estimator is None:
        first = f" (first {MOST_THIN_LINES})" if scores.repeats.shape[1] > MOST_THIN_LINES else ""
        each = f"Each repeat{first}" if label.startswith("Validation ±") else ""
        yield Line(*layout.joined(repeats), colour=colour, width=0.8, opacity=0.45, label=each)
        alone = [family[0] for family in layout.families if len(family) == 1]
        yield Points(
            layout.x[alone].repeat(repeats.shape[1]), repeats[alone].ravel(), colour=colour, size=4, opacity=0.45
        )
    # Families that share an axis lie on one another, so only colour can tell them apart.
    tinted = main and len(layout.families) > 1 and bool(layout.axis.label)
    for position, family in enumerate(layout.families):
        own: Colour = position + 2 if tinted else colour
        name = curve_title([candidates[i] for i in family], candidates) if tinted else label
        x, y = layout.x[family], estimates[family]
        tips = [
            f"{model_title(candidates[i])}\n{scores.metric.title} {number(estimates[i])} ± {number(se[i], digits=2)}"
            for i in family
        ]
        if main:
            yield Intervals(x, y - se[family], y + se[family], colour=own)
        yield Line(x, y, colour=own, width=2.5, label=name)
        yield Points(x, y, colour=own, label=name, tips=tips, picks=family)


def _choices(scores: Scores, layout: CurveLayout) -> Iterator[Mark]:
    if scores.best is None or len(layout.x) == 1:
        return
    best, word = scores.best, "Maximum" if scores.metric.higher_is_better else "Minimum"
    yield Points([layout.x[best]], [scores.estimates[best]], symbol="cross", size=12, label=word)
    if (simplest := scores.one_se) is not None and any(
        best in family and len(family) > 1 for family in layout.families
    ):
        label = "Simplest within 1 SE"
        yield Rule(
            scores.estimates[best] + scores.metric.sign * scores.se[best],
            colour="accent",
            width=1,
            opacity=0.6,
            label=label,
        )
        yield Points(
            [layout.x[simplest]], [scores.estimates[simplest]], symbol="ring", size=17, colour="accent", label=label
        )


def _off_scale(estimates: Floats, layout: CurveLayout, limits: tuple[float, float]) -> Iterator[Mark]:
    inset = 0.1 * (limits[1] - limits[0])
    for beyond, y, arrow in (
        (estimates > limits[1], limits[1] - inset, "↑"),
        (estimates < limits[0], limits[0] + inset, "↓"),
    ):
        texts = [arrow + (f"{value:.2g}" if beyond.sum() <= 4 else "") for value in estimates[beyond]]
        yield Texts(layout.x[beyond], np.full(len(texts), y), texts)


def trace(scores: Scores) -> Line:
    candidates = scores.evaluation.comparison.candidates
    return Line(*CurveLayout.of(candidates).joined(scores.estimates[: len(candidates)]))
