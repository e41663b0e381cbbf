"""Several estimates as rows of dots, each in its own units."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.rounding import interval_decimals, written
from resample_gui.core.statistics.coefficients import Regression
from resample_gui.report.chart import Axis, Chart, Mark, Panel, Rule, Trace
from resample_gui.report.dots import dots, rows_axis, written_above
from resample_gui.report.estimation.estimands import Estimand
from resample_gui.report.wording import with_interval

_MOST_ROWS = 30
_MOST_PANELS = 6
_MOST_BY_SIZE = 3
_MOST_WRITTEN = 6
# An interval can still be read on an axis this many times as long.
_READABLE = 25


def drawn_spans(traces: Sequence[Trace]) -> Floats:
    """(traces, 3)."""
    with np.errstate(over="ignore"):
        return np.array([np.exp(each.span) if each.as_odds else each.span for each in traces], float)


def forest(estimands: Sequence[Estimand], traces: Sequence[Trace]) -> Chart:
    slopes = [position for position, each in enumerate(estimands) if not each.is_intercept]
    shown, placed = slopes[:_MOST_ROWS], list(traces)
    arranged, panels = _arranged(estimands, traces, shown), []
    for number, (label, members) in enumerate(arranged):
        first = estimands[members[0]]
        for place, at in enumerate(members):
            placed[at] = replace(
                traces[at], panel=number if len(arranged) > 1 else None, place=place, as_odds=first.log_odds
            )
        marks = _marks(first, [placed[at] for at in members], members)
        names = [estimands[at].name for at in members]
        panels.append(Panel("", marks, Axis(label, log=first.log_odds), rows_axis(names)))
    first, caption = estimands[shown[0]], f"Each dot is an estimate with its {traces[0].bar}"
    title = "Estimates"
    if all(each.part is first.part for each in estimands) and first.is_coefficient:
        title = f"{'Odds ratios' if first.log_odds else 'Coefficients'} in {first.regression()}"
        caption += ", for one unit more of a number or for a level against the first"
    chart = Chart(
        "Forest",
        title + (f" (first {_MOST_ROWS} of {len(slopes):,})" if len(slopes) > _MOST_ROWS else ""),
        Axis(),
        Axis(),
        caption=f"{caption}." + (" Each panel has its own scale." if len(panels) > 1 else ""),
        traces=placed,
        layout="rows",
    )
    if len(panels) == 1:
        return replace(chart, x=panels[0].x or chart.x, y=panels[0].y or chart.y, marks=panels[0].marks)
    if all(len(members) == 1 for _, members in arranged):
        bare = replace(rows_axis([""]), ticks=())
        panels = [replace(panel, title=estimands[at].name, y=bare) for panel, (_, [at]) in zip(panels, arranged)]
    return replace(chart, panels=panels)


def _marks(first: Estimand, traces: Sequence[Trace], picks: Sequence[int]) -> list[Mark]:
    spans, bar, marks = drawn_spans(traces), traces[0].bar, list[Mark]()
    if first.no_effect is not None:
        marks.append(Rule(1 if first.log_odds else first.no_effect, upright=True, colour="faint", label="No effect"))
    tips = [f"{each.name}\n{with_interval(*span, interval=bar)}" for each, span in zip(traces, spans)]
    marks += dots(
        np.arange(len(spans)), spans, upright=False, colour="training", label=f"Estimate, {bar}", tips=tips, picks=picks
    )
    if len(spans) <= _MOST_WRITTEN:
        marks.append(written_above(spans[:, 0], [written(span[0], interval_decimals(*span)) for span in spans]))
    return marks


def _kind(estimand: Estimand) -> str:
    """The label of an axis that any estimates of this kind could share."""
    if estimand.is_coefficient:
        return f"Odds ratio for {estimand.response}" if estimand.log_odds else f"Change in {estimand.response}"
    kinds = {"cohens_d": "Cohen's d", "paired_difference": "Difference"}
    kinds |= {kind: kind.capitalize() for kind in ("difference", "ratio", "correlation", "proportion")}
    return kinds.get(estimand.statistic.kind, "Estimate")


def _unit(estimand: Estimand) -> str:
    """A slope is per unit of its own predictor, while every level's coefficient is in the response's units."""
    if estimand.log_odds or not isinstance(estimand.inner, Regression):
        return _kind(estimand)
    design, term = estimand.inner.design, estimand.term
    if term in design.dates:
        return f"{_kind(estimand)} per day of {term}"
    is_slope = term in design.names or term.rpartition("^")[0] in design.names
    return f"{_kind(estimand)} per unit of {term}" if is_slope else _kind(estimand)


def _arranged(estimands: Sequence[Estimand], traces: Sequence[Trace], shown: list[int]) -> list[tuple[str, list[int]]]:
    """Each panel's axis label and rows. Where the units are too many, those of a like size share a panel."""
    panels: dict[str, list[int]] = {}
    label = _unit if len({_unit(estimands[at]) for at in shown}) <= _MOST_PANELS else _kind
    for at in shown:
        panels.setdefault(label(estimands[at]), []).append(at)
    return [
        (name, alike)
        for name, members in panels.items()
        for alike in _by_size(members, traces, estimands[members[0]].no_effect)
    ]


def _by_size(members: list[int], traces: Sequence[Trace], no_effect: float | None) -> list[list[int]]:
    """So that no interval shrinks to a dot beside a far larger one."""
    ends = {
        at: [end for end in (*traces[at].span, no_effect) if end is not None and np.isfinite(end)] or [0.0]
        for at in members
    }
    # A lone estimate fits any axis.
    lengths = {at: float(np.ptp(own)) or np.inf for at, own in ends.items()}
    readable = _READABLE
    while True:
        panels: list[list[int]] = []
        for at in sorted(members, key=lambda at: np.abs(ends[at]).max()):
            together = [*panels[-1], at] if panels else []
            if together and np.ptp([end for each in together for end in ends[each]]) <= readable * min(
                lengths[each] for each in together
            ):
                panels[-1] = together
            else:
                panels.append([at])
        if len(panels) <= _MOST_BY_SIZE:
            return sorted(map(sorted, panels))
        readable *= 2
