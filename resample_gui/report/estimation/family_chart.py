"""An estimation plot of several groups: their values, beside each effect on an axis of its own."""

from collections.abc import Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from resample_gui.core.arrays import Floats, Ints
from resample_gui.core.data.arms import Arms
from resample_gui.core.data.units import crossed
from resample_gui.core.statistics.contrasts import Family
from resample_gui.report.chart import Axis, Boxes, Chart, Line, Mark, Panel, Points, Rule, Trace
from resample_gui.report.dots import columns_axis, dots, rows_axis
from resample_gui.report.fit import jitter, some_rows
from resample_gui.report.swarm import MOST_IN_SWARM, as_points, half_violin, swarmed
from resample_gui.report.wording import capital, with_interval

_MOST_COLUMNS, _MOST_ROWS = 4, 30
_MOST_POINTS, _MOST_JOINED = 3_000, 150
# A swarm is too slow to lay out again for every streamed result.
_DRAWN: WeakKeyDictionary[Family, list[Mark]] = WeakKeyDictionary()


def effect_title(family: Family) -> str:
    statistic = family.statistic
    if statistic.effect == "standardised":
        return "Cohen's d"
    return "Difference of differences" if statistic.across else f"{capital(statistic.effect)} of {statistic.of}s"


def cell_centres(family: Family) -> list[float]:
    centre = np.median if family.of == "median" else np.mean
    samples = (family.arms.values[family.arms.slots_of(cell)] for cell in range(family.arms.count))
    return [float(centre(values)) for values in samples]


def family_chart(family: Family, title: str, traces: Sequence[Trace], replicates: Floats, first: int) -> Chart:
    """`traces` and the columns of `replicates` are the family's own, which start at `first` among the results."""
    if family not in _DRAWN:
        _DRAWN[family] = _data(family)
    arms, statistic, upright = family.arms, family.statistic, len(traces) <= _MOST_COLUMNS
    shown, bar = traces[:_MOST_ROWS], traces[0].bar
    log = statistic.effect == "ratio" and all(np.nanmin([1, *each.span]) > 0 for each in shown)
    labels = [family.pair_label(pair) for pair in family.pairs[: len(shown)]]
    effects: list[Mark] = [
        Rule(statistic.no_effect, upright=not upright, colour="faint", dash="solid", width=1),
        *(half_violin(place, replicates[:, place], upright, log) for place in range(len(shown))),
        *dots(
            np.arange(len(shown)),
            [each.span for each in shown],
            upright=upright,
            colour="ink",
            label=f"Effect, {bar}",
            tips=[f"{label}\n{with_interval(*each.span, interval=bar)}" for label, each in zip(labels, shown)],
            picks=range(first, first + len(shown)),
        ),
    ]
    scale = Axis(effect_title(family), log=log)
    x, y = (columns_axis("", labels), scale) if upright else (scale, rows_axis(labels))
    ticks = [f"{arms.cell_name(cell)}\nn = {size:,}" for cell, size in enumerate(np.diff(arms.edges))]
    return Chart(
        "Estimation",
        title + (f" (first {len(shown)} of {len(traces):,})" if len(shown) < len(traces) else ""),
        columns_axis("", ticks),
        Axis(f"Proportion {family.what}" if statistic.of == "proportion" else family.what),
        panels=[Panel("", _DRAWN[family]), Panel("", effects, x, y)],
        caption=_caption(family, bar),
        traces=[replace(each, panel=1, place=place) for place, each in enumerate(shown)],
        layout="columns" if upright else "rows",
    )


def _caption(family: Family, bar: str) -> str:
    arms, unit = family.arms, family.unit
    left = f"On the left are the values, with a line at each group's {family.of}."
    if arms.nested:
        left = (
            f"On the left each large dot is the {family.statistic.of} of one {unit}, and each line the mean of those."
        )
    elif family.of == "proportion":
        left = "On the left is each group's proportion."
    joined = f" Grey lines join the values of one {unit}." if arms.matched and family.of != "proportion" else ""
    together = " The intervals hold together." if len(family.pairs) > 1 else ""
    return f"{left}{joined} On the right is each effect with its {bar} and its bootstrap distribution.{together}"


def _data(family: Family) -> list[Mark]:
    arms, centres, marks = family.arms, np.array(cell_centres(family)), list[Mark]()
    cells = list(range(arms.count))
    if family.of == "proportion":
        return [Boxes(at - 0.3, at + 0.3, 0, centres[at], colour=at % len(arms.names), opacity=0.6) for at in cells]
    slots = _shown_slots(arms)
    x, y = swarmed([arms.values[own] for own in slots], cells)
    shown = np.concatenate(slots)
    if arms.nested:
        x = _side_by_side(arms)[shown]
    if arms.nested and family.statistic.of != "proportion":
        rows = some_rows(len(family.x), _MOST_POINTS)
        around = _side_by_side(arms)[arms.slot_of_row[rows]] + jitter(len(rows), 0.45 / np.diff(arms.edges).max())
        marks.append(Points(around, family.x[rows], colour="faint", size=3.5, opacity=0.45, label="Rows"))
    if arms.matched:
        marks.append(_joined(arms, shown, x, y))
    for arm in range(len(arms.names)):
        own = arms.cells[shown] % len(arms.names) == arm
        points = as_points(x[own], y[own], arm, "", len(arms.conditions))
        marks.append(replace(points, size=10, opacity=1) if arms.nested else points)
    ends = np.add.outer(cells, [-0.3, 0.3, np.nan]).ravel()
    return [*marks, Line(ends, centres.repeat(3), width=2, label=capital(family.of))]


def _shown_slots(arms: Arms) -> list[Ints]:
    """As many of each cell's as a swarm can show. Matched ones are of the same units, so that their lines are whole."""
    most, slots = min(MOST_IN_SWARM, _MOST_POINTS // arms.count), list(map(arms.slots_of, range(arms.count)))
    if not arms.matched or max(map(len, slots)) <= most:
        return [own[some_rows(len(own), most)] for own in slots]
    units = np.unique(arms.units)[some_rows(arms.unit_count, most)]
    return [own[np.isin(arms.units[own], units)] for own in slots]


def _side_by_side(arms: Arms) -> Floats:
    """An x for each slot, so that each stands over its own rows."""
    sizes = np.diff(arms.edges)
    ranks = np.arange(len(arms.cells)) - arms.edges[arms.cells]
    return arms.cells + 0.7 * (ranks - (sizes[arms.cells] - 1) / 2) / sizes.max()


def _joined(arms: Arms, shown: Ints, x: Floats, y: Floats) -> Line:
    """From each of a unit's values to its next. Where only the conditions are matched, that is in the other one."""
    paths = crossed(arms.units[shown], arms.cells[shown] // len(arms.names)) if arms.arms_matched else arms.units[shown]
    order = np.lexsort((arms.cells[shown], paths))
    order = order[np.isin(paths[order], np.unique(paths)[:_MOST_JOINED])]
    breaks = np.flatnonzero(np.diff(paths[order])) + 1
    return Line(
        np.insert(x[order], breaks, np.nan), np.insert(y[order], breaks, np.nan), width=1, colour="faint", opacity=0.7
    )
