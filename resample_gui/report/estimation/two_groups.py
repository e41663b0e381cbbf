"""An estimation plot: the rows of two groups, beside their difference on an axis of its own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.inference.sample import Sample
from resample_gui.core.result import Entry
from resample_gui.core.rounding import decimals, interval_decimals, shown_difference, written
from resample_gui.core.statistics.comparisons import CohensD, TwoGroups
from resample_gui.report.chart import Axis, Boxes, Chart, Line, Mark, Panel, Rule, Texts, Trace
from resample_gui.report.dots import columns_axis, dots
from resample_gui.report.estimation.estimands import Estimand
from resample_gui.report.fit import some_rows
from resample_gui.report.swarm import MOST_IN_SWARM, as_points, half_violin, swarmed
from resample_gui.report.wording import capital, with_interval

# Finding a median of many rows is too slow to repeat for every streamed result.
_FOUND: WeakKeyDictionary[Sample, "Groups"] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Groups:
    """`swarms` places as many of each group's values as a plot can show, and `centres` are `of` them all."""

    statistic: TwoGroups
    of: str
    what: str
    names: list[str]
    sizes: list[int]
    centres: list[float]
    error: float
    swarms: tuple[Floats, Floats]

    @property
    def by(self) -> str:
        return self.statistic.by

    def centre_texts(self, entry: Entry) -> list[str]:
        """To the decimals of their difference, where that is the estimate, or one more if they would not add up."""
        places = decimals(self.centres[0], self.error)
        if self.statistic.kind == "difference":
            places = interval_decimals(entry.estimate, entry.low, entry.high, entry.se)
            shown = shown_difference(self.centres[0], self.centres[1], places)
            if entry.estimate is not None and written(shown, places) != written(entry.estimate, places):
                places = max(places, 0) + 1
        return [written(centre, places) for centre in self.centres]


def groups_of(sample: Sample, estimands: Sequence[Estimand]) -> Groups | None:
    """The two groups, if their comparison is all that is estimated."""
    if len(estimands) > 1 or not isinstance(statistic := estimands[0].statistic, TwoGroups):
        return None
    if sample not in _FOUND:
        (x, what), (sides, names) = statistic.measured(sample.table), statistic.sides(sample.table)
        of, groups = getattr(statistic, "of", "mean"), [x[side] for side in sides]
        _FOUND[sample] = Groups(
            statistic,
            of,
            what,
            names,
            sizes=[len(values) for values in groups],
            centres=[float(np.median(values) if of == "median" else values.mean()) for values in groups],
            error=max(float(values.std() / np.sqrt(len(values))) for values in groups),
            swarms=swarmed([values[some_rows(len(values), MOST_IN_SWARM)] for values in groups], [0, 1]),
        )
    return _FOUND[sample]


def two_groups_chart(groups: Groups, estimand: Estimand, trace: Trace, replicates: Floats) -> Chart:
    effect = "Cohen's d" if isinstance(groups.statistic, CohensD) else capital(groups.statistic.kind)
    is_ratio, is_share = groups.statistic.no_effect == 1, groups.of == "proportion"
    data: list[Mark] = [] if is_share else [as_points(*groups.swarms, "faint", "Rows", 2)]
    for place, centre in enumerate(groups.centres):
        if is_share:
            data.append(Boxes(place - 0.3, place + 0.3, 0, centre, colour="faint", opacity=0.35))
        data.append(Line([place - 0.3, place + 0.3], [centre, centre], width=2.5, label=capital(groups.of)))
    estimate: list[Mark] = [
        Rule(groups.statistic.no_effect, colour="faint", label="No difference"),
        half_violin(0, replicates),
        *dots(
            [0],
            trace.span,
            upright=True,
            colour="accent",
            label=trace.bar,
            tips=[with_interval(*trace.span, interval=trace.bar)],
        ),
        Texts([-0.2], [trace.estimate], [written(trace.estimate, interval_decimals(*trace.span))]),
    ]
    x = columns_axis("", [f" {'/' if is_ratio else '−'} ".join(groups.names)])
    return Chart(
        "Two groups",
        capital(estimand.phrase),
        columns_axis(groups.by, [f"{name} (n = {size:,})" for name, size in zip(groups.names, groups.sizes)]),
        Axis(f"Proportion {groups.what}" if is_share else groups.what),
        panels=[Panel("", data), Panel("", estimate, replace(x, limits=(-0.5, 0.6)), Axis(effect))],
        caption=f"On the left is each group with its {groups.of}. On the right is the estimate with its {trace.bar} "
        "and its bootstrap distribution, against a dashed line for no difference.",
        traces=[replace(trace, panel=1, place=0)],
        layout="columns",
    )
