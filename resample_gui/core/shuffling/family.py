"""Several comparisons tested together, by the most extreme of them in each shuffle (Westfall and Young, 1993).

Shuffling the values themselves among three or more small groups is wrong up to 13% of the time when their spreads
differ. So what is shuffled is each value's distance from its own group's centre, in that group's standard deviations,
and it takes on the spread of the group in which it lands.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np

from resample_gui.core.arrays import Array, Floats, Ints
from resample_gui.core.data.arms import Arms, Effect, Sampled
from resample_gui.core.data.units import Units, group_centres
from resample_gui.core.linalg.scaling import rounding_of, typical
from resample_gui.core.problems import InputError
from resample_gui.core.running.forecast import Cost
from resample_gui.core.shuffling.arrangements import Arrangements
from resample_gui.core.shuffling.null import Null
from resample_gui.core.shuffling.studentized import (
    EFFICIENCY_OF_ORDER_STATISTICS,
    LARGEST_SCORE,
    median_reach,
    normal_score,
)

_TIED = 1e-9


@dataclass(frozen=True, eq=False)
class _Scores:
    """`values` are rearranged, and then multiplied by the `spreads` of their places."""

    values: Floats
    spreads: Floats | None
    effects: Sequence[Effect]
    of: str
    studentize: bool
    # Whether every sample is an arm of its own, so that an analysis of variance applies.
    one_way: bool

    @cached_property
    def samples(self) -> list[Sampled]:
        return list(dict.fromkeys(sample for effect in self.effects for _, sample in effect))

    @cached_property
    def _parts(self) -> tuple[Ints, Floats]:
        """(samples in an effect, effects): which they are, and their signs."""
        position = {sample: at for at, sample in enumerate(self.samples)}
        found = np.array([[(position[sample], sign) for sign, sample in effect] for effect in self.effects])
        return found[..., 0].T, found[..., 1].T

    @cached_property
    def _freedoms(self) -> Floats:
        efficiency = EFFICIENCY_OF_ORDER_STATISTICS if self.of == "median" else 1
        return np.maximum([efficiency * len(sample) - 1 for sample in self.samples], 1)[:, None]

    def summaries(self, values: Floats) -> Floats:
        """(2, samples, arrangements): each sample's centre, and the variance of that."""
        return np.stack([_summary(sample.values(values), self.of) for sample in self.samples], axis=1)

    def of_each(self, summaries: Floats) -> Floats:
        """(effects, arrangements)."""
        (centres, variances), (samples, signs) = summaries, self._parts
        differences = (centres[samples] * signs[..., None]).sum(axis=0)
        differences[np.abs(differences) < 1e-13] = 0
        return (
            normal_score(differences, variances[samples], self._freedoms[samples]) if self.studentize else differences
        )

    def overall(self, summaries: Floats, scores: Floats) -> Floats:
        if not self.one_way or len(self.effects) == 1:
            return np.abs(scores).max(axis=0)
        return _welch_anova(summaries[0], summaries[1], self._freedoms) if self.studentize else summaries[0].var(axis=0)

    def __call__(self, orders: Array) -> Floats:
        """(arrangements, 3): the least score, the greatest, and the overall one."""
        values = self.values.take(orders)
        if self.spreads is not None:
            values *= self.spreads
        summaries = self.summaries(values)
        scores = self.of_each(summaries)
        return np.column_stack([scores.min(axis=0), scores.max(axis=0), self.overall(summaries, scores)])


def _summary(x: Floats, of: str) -> Floats:
    """(2, arrangements) from (arrangements, units)."""
    rows = x.shape[1]
    if of == "median":
        reach = median_reach(rows)
        low, centre, high = np.quantile(x, [0.5 - reach, 0.5, 0.5 + reach], axis=1)
        return np.array([centre, np.square((high - low) / (4 * reach)) / rows])
    centre = x.mean(axis=1)
    x -= centre[:, None]
    scatter = np.vecdot(x, x)
    # Half an event is added to counts, so that none out of five does not pass for certainty.
    scatter = scatter + 0.5 if of == "proportion" else np.where(scatter < 1e-26 * rows, 0, scatter)
    return np.array([centre, scatter / (rows - 1) / rows])


def _welch_anova(centres: Floats, variances: Floats, freedoms: Floats) -> Floats:
    """Minus the logarithm of the p-value of Welch's (1951) analysis of variance."""
    from scipy.special import fdtrc

    arms, weights = len(centres), 1 / (variances + 1e-24)
    shares = weights / weights.sum(axis=0)
    between = (weights * np.square(centres - (shares * centres).sum(axis=0))).sum(axis=0) / (arms - 1)
    unsure = (np.square(1 - shares) / freedoms).sum(axis=0) / (arms**2 - 1)
    return -np.log(fdtrc(arms - 1, 1 / (3 * unsure), between / (1 + 2 * (arms - 2) * unsure)) + 1e-300)


@dataclass(frozen=True, eq=False, kw_only=True)
class FamilyNull(Null):
    """`scores` are the observed ones, NaN where there is none. Unless `holds_data`, no arrangement is the real one."""

    names: Sequence[str]
    scores: Floats
    overall: float
    holds_data: bool
    overall_test: str
    # Matched columns whose differences vary unevenly make the shuffles too hopeful, while each paired t is exact.
    # So their p-values are at least Šidák's.
    at_least_sidak: bool

    @property
    def cost(self) -> Cost:
        seconds, size = super().cost
        return Cost(seconds, size + 200 * len(self.scores))


def family_null(
    arms: Arms, effects: Sequence[Effect], names: Sequence[str], of: str, studentize: bool, unit: str
) -> FamilyNull:
    """`unit` is what one unit is called."""
    values = arms.values - (0 if of == "proportion" else typical(arms.values))
    values = values / (np.abs(values).max() or 1.0) if studentize else values
    testable = [all(len(sample) > 1 for _, sample in effect) for effect in effects]
    one_way = not arms.matched and len(arms.conditions) == 1
    data = _Scores(values, None, list(compress(effects, testable)), of, studentize, one_way)
    if not data.effects:
        raise InputError(f"Every comparison has a side with only one {unit}, so none can be tested. Add more.", "by")
    holds_data = not studentize or (len(arms.conditions) == 1 and (len(effects) == 1 or of == "proportion"))
    shuffle = _within_units if _overlap(arms, data.samples) else _among_samples
    shuffled, arrangements = shuffle(arms, data, holds_data, unit)
    summaries, scores = data.summaries(values[None]), np.full(len(effects), np.nan)
    scores[testable] = (observed := data.of_each(summaries))[:, 0]
    if not holds_data:
        # With no spread on either side there is nothing to set a difference against.
        scores[np.abs(scores) == LARGEST_SCORE] = np.nan
    return FamilyNull(
        arrangements,
        shuffled,
        np.arange(len(shuffled.values), dtype=np.int32),
        rounding=_TIED if studentize else rounding_of(values),
        test="Studentized difference, as a normal score" if studentize else "",
        fitting_seconds=3e-7 * len(effects) + 2e-9 * sum(sample.slots.size for sample in data.samples),
        names=names,
        scores=scores,
        overall=float(data.overall(summaries, observed)[0]) if np.isfinite(scores).any() else np.nan,
        holds_data=holds_data,
        overall_test="Welch's analysis of variance" if one_way and studentize else "",
        at_least_sidak=shuffle is _within_units and not holds_data and of != "median",
    )


def _overlap(arms: Arms, samples: Sequence[Sampled]) -> bool:
    """Whether the comparisons are made within units, and not between separate samples of them."""
    return arms.arms_matched and (len(arms.conditions) == 1 or arms.conditions_matched or len(samples) > 2)


def _among_samples(arms: Arms, data: _Scores, holds_data: bool, unit: str) -> tuple[_Scores, Arrangements]:
    parts = [sample.values(data.values) for sample in data.samples]
    sizes = [len(part) for part in parts]
    places = np.split(np.arange(sum(sizes)), np.cumsum(sizes)[:-1])
    placed = {sample: Sampled(own[None], (1,)) for sample, own in zip(data.samples, places)}
    effects = [[(sign, placed[sample]) for sign, sample in effect] for effect in data.effects]
    order = np.arange(sum(sizes), dtype=np.int32)
    if holds_data:
        arrangements = Arrangements(order, Units.of(len(order)), f"shuffling each {unit} among the groups")
        return replace(data, values=np.concatenate(parts), effects=effects), arrangements
    spreads = np.repeat([part.std() if np.ptp(part) > 1e-13 else 0 for part in parts], sizes)
    residuals = np.where(spreads > 0, np.concatenate([part - part.mean() for part in parts]) / spreads, 0)
    if data.of == "median" and spreads.any():
        residuals -= np.median(residuals[spreads > 0])
    # A group with no spread, such as a control that was set to 100, has nothing to give or take.
    units = Units.of(len(order), strata=(spreads == 0).astype(np.intp))
    description = f"shuffling the standardised residual of each {unit} among the groups, which each kept their spread"
    return (
        replace(data, values=residuals, spreads=spreads, effects=effects),
        Arrangements(order[units.first_rows], units, description),
    )


def _within_units(arms: Arms, data: _Scores, holds_data: bool, unit: str) -> tuple[_Scores, Arrangements]:
    order, units = np.arange(len(arms.values), dtype=np.int32), Units.of(len(arms.values), strata=arms.units)
    what = "values" if holds_data else "residuals"
    arrangements = Arrangements(order[units.first_rows], units, f"shuffling the {what} within each {unit}")
    if holds_data:
        return data, arrangements
    # Each unit's own level comes off first, so that a gap in one cell does not shift that cell's centre.
    within = data.values - group_centres(data.values, arms.units, int(arms.units.max()) + 1)[arms.units]
    return replace(data, values=within - group_centres(within, arms.cells, arms.count)[arms.cells]), arrangements
