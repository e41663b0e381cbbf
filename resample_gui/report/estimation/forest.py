"""Several estimates as rows of dots, each in its own units."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.statistics.coefficients import Regression
from resample_gui.core.statistics.contrasts import Family
from resample_gui.core.statistics.mediation import Mediation
from resample_gui.report.chart import Axis, Chart, Mark, Panel, Rule, Trace
from resample_gui.report.dots import dots, rows_axis
from resample_gui.report.estimation.estimands import Estimand
from resample_gui.report.estimation.family_chart import effect_title
from resample_gui.report.wording import with_interval

_MOST_ROWS = 30
_MOST_PANELS = 6
_MOST_BY_SIZE = 3
# An interval can still be read on an axis this many times as long.
_READABLE = 25


def drawn_spans(traces: Sequence[Trace]) -> Floats:
    """(traces, 3)."""
    with np.errstate(over="ignore"):
        return np.array([np.exp(each.span) if each.as_odds else each.span for each in traces], float)


def forest(estimands: Sequence[Estimand], traces: Sequence[Trace]) -> Chart:
    slopes = [position for position, each in enumerate(estimands) if not each.is_intercept]
    shown, placed = slopes[:_MOST_ROWS] or [0], list(traces)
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
        title = f"{'Odds ratios' if first.log_odds else 'Coefficients'} in {first.model()}"
        caption += ", for one unit more of a number or for a level against the first"
    chart = Chart(
        "Forest",
        title + (f" (first {_MOST_ROWS} of {len(slopes):,})" if len(slopes) > _MOST_ROWS else ""),
        Axis(),
        Axis(),
        caption=f"{caption}. Each panel has its own scale." if len(panels) > 1 else f"{caption}.",
        traces=placed,
        layout="rows",
    )
    if len(panels) == 1:
        return replace(chart, x=panels[0].x or chart.x, y=panels[0].y or chart.y, marks=panels[0].marks)
    return replace(chart, panels=[_headed(panel) for panel in panels])


def _headed(panel: Panel) -> Panel:
    """A lone row is named above its panel, which leaves the width to its interval."""
    assert panel.y is not None and panel.y.ticks is not None
    if len(panel.y.ticks) > 1:
        return panel
    return replace(panel, title=panel.y.ticks[0][1], y=rows_axis([""]))


def _marks(first: Estimand, traces: Sequence[Trace], picks: Sequence[int]) -> list[Mark]:
    spans, bar, marks = drawn_spans(traces), traces[0].bar, list[Mark]()
    if first.no_effect is not None:
        marks.append(Rule(1 if first.log_odds else first.no_effect, upright=True, colour="faint", label="No effect"))
    tips = [f"{each.name}\n{with_interval(*span, interval=bar)}" for each, span in zip(traces, spans)]
    marks += dots(
        np.arange(len(spans)), spans, upright=False, colour="training", label=f"Estimate, {bar}", tips=tips, picks=picks
    )
    return marks


def _kind(estimand: Estimand) -> str:
    """The label of an axis that any estimates of this kind could share."""
    if estimand.is_coefficient:
        return f"Odds ratio for {estimand.response}" if estimand.log_odds else f"Change in {estimand.response}"
    if isinstance(estimand.inner, Family):
        return effect_title(estimand.inner)
    if isinstance(estimand.statistic, Mediation):
        return f"Effect on {estimand.statistic.response}"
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


def _any_unit(estimand: Estimand) -> str:
    return f"{_kind(estimand)} per unit" if estimand.is_coefficient and not estimand.log_odds else _kind(estimand)


def _arranged(estimands: Sequence[Estimand], traces: Sequence[Trace], shown: list[int]) -> list[tuple[str, list[int]]]:
    """Each panel's axis label and rows. Where the units are too many, those of a like size share a panel."""
    panels: dict[str, list[int]] = {}
    units = [_unit(estimands[at]) for at in shown]
    if len(set(units)) > _MOST_PANELS:
        units = [_any_unit(estimands[at]) for at in shown]
    for at, unit in zip(shown, units):
        panels.setdefault(unit, []).append(at)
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

    def fit_together(some: list[int], readable: float) -> bool:
        return np.ptp([end for at in some for end in ends[at]]) <= readable * min(lengths[at] for at in some)

    first, *others = sorted(members, key=lambda at: np.abs(ends[at]).max())
    readable = float(_READABLE)
    while True:
        panels = [[first]]
        for at in others:
            if fit_together([*panels[-1], at], readable):
                panels[-1].append(at)
            else:
                panels.append([at])
        if len(panels) <= _MOST_BY_SIZE:
            return sorted(map(sorted, panels))
        readable *= 2
