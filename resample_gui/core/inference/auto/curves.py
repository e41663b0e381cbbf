"""Rules for the parameters of a curve, and for their differences between groups."""

from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.curves.fitted import FittedCurve
from resample_gui.core.curves.profile import profile_ends
from resample_gui.core.estimators.curve import CurveParameters
from resample_gui.core.inference.auto.regression import EXACT_FIT, rests_on_one
from resample_gui.core.inference.auto.rules import ByFormula, IntervalRule
from resample_gui.core.inference.auto.spreads import Dependence, of_regression
from resample_gui.core.rounding import number
from resample_gui.core.theory.closed_form import NO_ENDS, Ends, difference_from_ends, t_quantile
from resample_gui.core.theory.first_order import FirstOrder, Spread

_NAME = "profile"
_DESCRIPTION = "the profile interval of the sum of squares, scaled to {}"
UNDETERMINED_PARAMETER = "it is undetermined"


class _Profile:
    """All of one curve's ends, on the scale of theta. For a straight line they would be Bell and McCaffrey's."""

    def __init__(self, fit: FittedCurve, dependence: Dependence) -> None:
        self.fit, self.dependence, self.ends = fit, dependence, cache(self._ends)
        self.spreads = spreads_of(fit.first_order, dependence)

    def _ends(self, level: float) -> Floats:
        fit = self.fit
        if fit.exact or not fit.converged:
            return np.full((len(fit.theta), 2), np.nan)
        reaches = np.array([spread.se * t_quantile(level, spread.freedom) for spread in self.spreads])
        return profile_ends(fit, reaches / np.linalg.norm(fit.first_order.estimands, axis=1))

    def lacking(self, position: int, level: float) -> str:
        fit, name = self.fit, self.fit.formula.parameters[position]
        ends = dict(zip(fit.formula.parameters, self.ends(level)))
        if fit.exact or np.isnan(ends[name]).any():
            return EXACT_FIT if fit.exact else rests_on_one(self.dependence)
        unreached = [
            each
            for each in fit.formula.plateaus
            if name in (each.level, each.pace) and np.isinf(ends[each.level]).any()
        ]
        if unreached:
            plateau = min(unreached, key=fit.share_reached)
            more = "higher" if plateau.end == "highest" else "lower"
            return (
                f"{UNDETERMINED_PARAMETER}, since the data never clearly reach the {plateau.level}. Measure at {more} "
                "values"
            )
        low, high = fit.formula.natural(self.ends(level).T)[:, position]
        side = f"below {number(high)}" if np.isinf(ends[name][0]) else f"above {number(low)}"
        which = "almost any value" if np.isinf(ends[name]).all() else f"any value {side}"
        return (
            f"{UNDETERMINED_PARAMETER}, since {which} fits about as well. Measure where the curve changes, or choose a "
            "simpler curve"
        )


def spreads_of(model: FirstOrder, dependence: Dependence) -> list[Spread]:
    return [each.spread for each in of_regression(model, dependence)]


def for_curves(curves: CurveParameters, dependence: Dependence) -> list[IntervalRule]:
    profiles = [_Profile(fit, dependence.take(own)) for fit, own in zip(curves.fits, curves.positions)]
    errors = (
        "the cosine variance"
        if dependence.in_time
        else f"{'HC2' if dependence.groups is None else 'CR2'} standard errors"
    )
    description, logged = _DESCRIPTION.format(errors), curves.formula.logged

    def natural(position: int, ends: Any) -> Ends:
        low, high = np.exp(ends) if logged[position] else ends
        return (float(low), float(high)) if np.isfinite(ends).all() else NO_ENDS

    def of_one(profile: _Profile, position: int) -> IntervalRule:
        return ByFormula(
            _NAME,
            description,
            lambda level: natural(position, profile.ends(level)[position]),
            partial(profile.lacking, position),
            freedom=profile.spreads[position].freedom,
        )

    def of_two(pair: tuple[int, int], position: int) -> IntervalRule:
        def ends(level: float) -> Ends:
            first, second = (
                (
                    profiles[group].fit.theta[position],
                    tuple(profiles[group].ends(level ** (1 / len(curves.pairs)))[position]),
                )
                for group in pair
            )
            return natural(position, difference_from_ends(*first, *second))

        together = ", at Šidák's level for all of that parameter's comparisons" if len(curves.pairs) > 1 else ""
        return ByFormula(
            _NAME,
            f"Zou and Donner's combination of the two groups' profile intervals{together}",
            ends,
            lambda level: f"{UNDETERMINED_PARAMETER}, since one of the two groups has no interval",
        )

    positions = range(len(logged))
    return [of_one(profile, at) for profile in profiles for at in positions] + [
        of_two(pair, at) for pair in curves.pairs for at in positions
    ]


def band_of(fit: FittedCurve, x: Floats, dependence: Dependence, level: float) -> Floats:
    """(2, places): each height's t interval, by the delta method."""
    heights, slopes = fit.formula.with_slopes(fit.theta[None], x)
    model = replace(fit.first_order, estimands=slopes[0].T @ fit.first_order.estimands)
    reaches = [spread.se and spread.se * t_quantile(level, spread.freedom) for spread in spreads_of(model, dependence)]
    return heights + np.outer([-1, 1], reaches)
