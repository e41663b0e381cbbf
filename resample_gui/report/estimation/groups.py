"""A statistic for each of several groups, as a dot plot."""

from collections.abc import Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

from resample_gui.core.arrays import Floats
from resample_gui.core.methods.bootstrap_result import BootstrapResult
from resample_gui.report.chart import Axis, Chart, Mark, Panel, Rule, Trace
from resample_gui.report.dots import columns_axis, dots
from resample_gui.report.estimation.estimands import Estimand
from resample_gui.report.estimation.forest import drawn_spans
from resample_gui.report.fit import some_rows
from resample_gui.report.swarm import MOST_IN_SWARM, as_points, swarmed
from resample_gui.report.wording import capital, with_interval

_MOST_PANELS = 6
_MOST_POINTS = 2_000
# A swarm is too slow to lay out again for every streamed result.
_SWARMS: WeakKeyDictionary[Estimand, tuple[Floats, Floats]] = WeakKeyDictionary()
# These lie among the values that they summarise, so the rows can be drawn behind them.
_ON_THE_DATAS_SCALE = ("mean", "median", "trimmed_mean", "quantile")


def groups_chart(result: BootstrapResult, estimands: Sequence[Estimand], traces: Sequence[Trace]) -> Chart:
    """A panel for each statistic or coefficient."""
    by_term: dict[tuple[int, str], list[int]] = {}
    for position, each in enumerate(estimands):
        if not each.is_intercept:
            by_term.setdefault((id(each.statistic), each.term), []).append(position)
    shown, placed = list(by_term.values())[:_MOST_PANELS] or [[0]], list(traces)
    names = list(dict.fromkeys(each.group for each in estimands))
    panels = []
    for number, members in enumerate(shown):
        places, first = [names.index(estimands[at].group) for at in members], estimands[members[0]]
        for at, place in zip(members, places):
            placed[at] = replace(
                traces[at], panel=number if len(shown) > 1 else None, place=place, as_odds=first.log_odds
            )
        marks = _behind(result, [estimands[at] for at in members], places)
        spans, bar = drawn_spans([placed[at] for at in members]), traces[0].bar
        tips = [f"{traces[at].name}\n{with_interval(*span, interval=bar)}" for at, span in zip(members, spans)]
        marks += dots(
            places, spans, upright=True, colour="training", label=f"Estimate, {bar}", tips=tips, picks=members
        )
        panels.append(Panel(_heading(first), marks, y=_axis(first)))
    sizes = [{each.rows for each in estimands if each.group == name} for name in names]
    ticks = list(map(str, names))
    if all(len(own) == 1 for own in sizes):
        ticks = [f"{name} (n = {size:,})" for name, [size] in zip(names, sizes)]
    by, first = result.method.for_each or "", estimands[shown[0][0]]
    subject = capital(first.phrase) if len(shown) == 1 else "Estimates"
    title = f"{subject}{f' in {first.model()},' if first.is_coefficient else ''} for each {by}"
    chart = Chart(
        "Groups",
        title + (f" (first {len(shown)} of {len(by_term):,})" if len(by_term) > len(shown) else ""),
        columns_axis(by, ticks),
        Axis(),
        caption=f"Each dot on a bar is one group's estimate with its {traces[0].bar}. Two groups can differ although "
        "their bars overlap.",
        traces=placed,
        layout="columns",
    )
    return replace(chart, panels=panels) if len(panels) > 1 else replace(chart, y=_axis(first), marks=panels[0].marks)


def _heading(estimand: Estimand) -> str:
    return estimand.term if estimand.is_coefficient or estimand.statistic.kind == "formula" else capital(estimand.term)


def _axis(estimand: Estimand) -> Axis:
    if estimand.is_coefficient:
        return Axis("Odds ratio", log=True) if estimand.log_odds else Axis("Coefficient")
    if estimand.statistic.kind in _ON_THE_DATAS_SCALE:
        return Axis(estimand.statistic.uses()[0][0])
    return Axis(_heading(estimand))


def _behind(result: BootstrapResult, groups: Sequence[Estimand], places: Sequence[int]) -> list[Mark]:
    """The line of no effect, or the rows."""
    first = groups[0]
    if first.no_effect is not None:
        return [Rule(1 if first.log_odds else first.no_effect, colour="faint", label="No effect")]
    if first.statistic.kind not in _ON_THE_DATAS_SCALE:
        return []
    if first not in _SWARMS:
        column = result.sample.table.column(first.statistic.uses()[0][0])
        most = min(_MOST_POINTS // len(groups), MOST_IN_SWARM)
        _SWARMS[first] = swarmed([group.own(column.values)[some_rows(group.rows, most)] for group in groups], places)
    return [as_points(*_SWARMS[first], "faint", "Rows", len(groups))]
