"""A standard error that holds in small samples, with its degrees of freedom, for any statistic and dependence."""

from dataclasses import dataclass, replace

import numpy as np

from resample_gui.core.arrays import Floats, Ints, Mask
from resample_gui.core.data.units import Units, crossed, groups_own
from resample_gui.core.estimators.base import Estimator
from resample_gui.core.estimators.contrast import Contrast
from resample_gui.core.estimators.moments import Moment
from resample_gui.core.estimators.spearman import Spearman
from resample_gui.core.inference.auto.links import IDENTITY, Link
from resample_gui.core.inference.jackknife import MOST_EXACT, SETS, LeavingOut
from resample_gui.core.running.draws import Draws
from resample_gui.core.running.runner import Runner
from resample_gui.core.theory.first_order import NO_SPREAD, FirstOrder, Spread
from resample_gui.core.theory.series import Series, cosine_count

_BLOCKS_A_COSINE = 4


@dataclass(frozen=True, eq=False)
class Dependence:
    """How one estimator's rows hang together. `groups` and the user's `strata` have a label for each row."""

    groups: Ints | None
    strata: Ints | None
    in_time: bool
    draws: Draws
    run: Runner

    @property
    def independent(self) -> bool:
        return self.groups is None and not self.in_time

    def take(self, rows: Ints | Mask) -> "Dependence":
        groups, strata = (
            None if labels is None else np.unique(labels[rows], return_inverse=True)[1]
            for labels in (self.groups, self.strata)
        )
        return replace(self, groups=groups, strata=strata)

    def units(self, estimator: Estimator) -> Units:
        """Rows or groups, in the estimator's own strata: the user's, and the sides of a comparison."""
        strata: Ints | None = None
        for labels in (self.strata, sides_of(estimator), estimator.samples):
            if labels is not None and self.groups is not None:
                labels = groups_own(labels, self.groups)
            if labels is not None:
                strata = labels.astype(np.intp) if strata is None else crossed(strata, labels.astype(np.intp))
        return Units.of(estimator.rows, self.groups, strata)


@dataclass(frozen=True, eq=False)
class Linearised:
    """One value's spread and, for independent rows that were left out singly, each one's share of its error."""

    spread: Spread
    influence: Floats | None = None
    memory: float = 0.0


def sides_of(estimator: Estimator) -> Mask | None:
    return estimator.first if isinstance(estimator, Contrast) else None


def of_regression(model: FirstOrder, dependence: Dependence) -> list[Linearised]:
    if not dependence.in_time:
        return [Linearised(spread) for spread in model.spreads(dependence.groups)]
    series = Series(model)
    return [Linearised(series.spread(estimand), memory=series.memory) for estimand in model.estimands]


def by_jackknife(estimator: Estimator, dependence: Dependence, link: Link = IDENTITY) -> list[Linearised]:
    """One for each of the estimator's values, on the scale of `link`."""
    if dependence.in_time:
        leaving = _in_blocks(estimator)
    else:
        leaving = LeavingOut(estimator, dependence.units(estimator))
        leaving = leaving.affordable(dependence.draws) if dependence.groups is None else leaving
    found = []
    for values, original in zip(leaving.values(dependence.run).T, estimator.original):
        changes = link.forward(values) - link.forward(original)
        if not np.isfinite(changes).all():
            # Leaving out a row can take a ratio to 0 or a correlation to 1, where the link has no value.
            changes = link.slope(original) * (values - original)
        if dependence.in_time:
            found.append(
                _of_series(changes, leaving.units, sides_of(estimator), _memory_of_products(estimator, leaving))
            )
        elif dependence.groups is None:
            found.append(_of_rows(changes, leaving.units))
        else:
            found.append(_of_groups(changes, leaving.units, sides_of(estimator), dependence.strata is not None))
    return found


def by_influence(estimator: Estimator, dependence: Dependence) -> Linearised:
    """The delta method, for one smooth value of independent rows."""
    units = dependence.units(estimator)
    influence = units.sums(estimator.influence(np.ones((1, estimator.rows), np.uint8))[0, 0])
    return _of_rows(-influence / (1 - 1 / units.stratum_sizes), units)


def _welch(variances: Floats, freedoms: Floats) -> Spread:
    """The sum of independent strata's variances, with Welch and Satterthwaite's degrees of freedom."""
    total = variances.sum()
    freedom = 1 / (np.square(variances / total) / freedoms).sum() if total > 0 else freedoms.min()
    return Spread(float(np.sqrt(total)), float(freedom))


def _of_rows(changes: Floats, units: Units) -> Linearised:
    sizes, centred = np.diff(units.edges), units.centred(changes)
    if sizes.min() < 2:
        return Linearised(NO_SPREAD)
    variances = np.add.reduceat(np.square(centred), units.edges[:-1]) * (1 - 1 / sizes)
    influence = units.to_rows(-centred * (1 - 1 / units.stratum_sizes)) if units.are_rows else None
    return Linearised(_welch(variances, sizes - 1.0), influence)


def _of_groups(changes: Floats, units: Units, first: Mask | None, centre: bool) -> Linearised:
    """For means this is CR2. Unequal groups have fewer degrees of freedom than their number."""
    changes, groups = units.centred(changes) if centre else changes, units.to_rows(np.arange(len(units)))
    variances, freedoms, expected = [], [], []
    for start, stop in zip(units.edges[:-1], units.edges[1:]):
        own = (start <= groups) & (groups < stop)
        labels, means = groups[own] - start, FirstOrder.of_means(int(own.sum()), None if first is None else first[own])
        # Leaving a group out inflates its residuals by 1 / (1 − leverage), where CR2 takes the root of that.
        shares = np.array([np.bincount(labels, np.square(column)) for column in means.basis.T])
        leverage = np.square(shares).sum(axis=0) / shares.sum(axis=0)
        variances.append(np.square(changes[start:stop]) @ (1 - leverage))
        freedoms.append(means.spreads(labels)[0].freedom)
        expected.append(1 / len(labels))
    # A few groups show their strata's variances only roughly, so the degrees of freedom lie midway between Welch's and
    # those that equal spreads would give.
    found, equal = (_welch(np.array(each), np.array(freedoms)) for each in (variances, expected))
    return Linearised(Spread(found.se, (found.freedom + equal.freedom) / 2 if not centre else found.freedom))


def _in_blocks(estimator: Estimator) -> LeavingOut:
    """Single rows, or runs of them where single ones would be too slow or would move the value in jumps."""
    rows = estimator.rows
    singly = LeavingOut(estimator, Units.of(rows))
    if estimator.jumps:
        blocks = min(rows, _BLOCKS_A_COSINE * cosine_count(rows))
    elif rows > MOST_EXACT and singly.shortcut is None:
        blocks = SETS
    else:
        return singly
    return LeavingOut(estimator, Units.of(rows, np.arange(rows) * blocks // rows))


def _memory_of_products(estimator: Estimator, leaving: LeavingOut) -> float:
    """A correlation or a variance adds up products, whose memory is that of their factors multiplied (Bartlett, 1935).

    The factors show it far more surely than the products do.
    """
    if isinstance(estimator, Spearman):
        first, second = estimator.x.ranks, estimator.y.ranks
    elif isinstance(estimator, Moment) and estimator.name != "mean":
        first, second = estimator.columns[0], estimator.columns[-1]
    else:
        return -1
    return Series.of(first).memory * Series.of(second).memory if leaving.units.are_rows else -1


def _of_series(changes: Floats, units: Units, first: Mask | None, least_memory: float) -> Linearised:
    first = None if first is None else units.sums(np.where(first, 1, -1)) > 0
    means = FirstOrder.of_means(len(units), first)
    leverage, weights = np.square(means.basis).sum(axis=1), means.basis @ means.estimands[0]
    # For a mean, the change is −weight × residual / (1 − leverage). The same turns any statistic's into residuals.
    residuals = -changes * (1 - leverage) / weights
    residuals -= means.basis @ (residuals @ means.basis)
    series = Series(replace(means, residuals=residuals), least_memory)
    spread = series.spread(means.estimands[0]) if leverage.max() < 0.99 else NO_SPREAD
    return Linearised(spread, memory=series.memory)
