"""How far each parameter can go, the others being refitted, before the fit is clearly worse (Bates and Watts, 1988)."""

import numpy as np

from resample_gui.core.arrays import Floats, Ints
from resample_gui.core.curves.fitted import FittedCurve

_MOST_ROUNDS = 60
# A parameter that can go this far has no bound: a factor if it is positive, and otherwise in its own sizes.
_FAR = 1e4


def profile_ends(fit: FittedCurve, cutoffs: Floats) -> Floats:
    """(parameters, 2) of theta: where the root of the rise in the sum of squares reaches each one's cutoff.

    An end is infinite if the rise never does. Each walk goes outward in growing strides, and then closes in.
    """
    count = len(fit.theta)
    moved, directions, cutoffs = np.tile(np.arange(count), 2), np.repeat([-1, 1], count), np.tile(cutoffs, 2)
    logged, walks = fit.formula.logged[moved], np.arange(2 * count)
    reaches = cutoffs * np.sqrt(np.square(fit.first_order.estimands).sum(axis=1))[moved]
    if not fit.converged:
        reaches = cutoffs / np.linalg.norm(fit.slopes, axis=0)[moved]
    limits = np.where(logged, np.log(_FAR), _FAR * (np.abs(fit.theta[moved]) + np.fmin(reaches, np.ptp(fit.y))))
    strides = np.where(logged, np.fmin(reaches / 2, 0.5), np.fmin(reaches / 2, limits / _FAR))
    # The furthest point inside and the nearest outside: their distances, and their rises.
    inside, outside = np.zeros((2, 2 * count)), np.full((2, 2 * count), np.inf)
    path, ends = np.tile(fit.theta, (2 * count, 1)), np.full(2 * count, np.nan)
    active = walks[cutoffs > 0]
    for _ in range(_MOST_ROUNDS):
        if not len(active):
            break
        distance, cutoff = strides[active], cutoffs[active]
        theta, rise = _held_at(
            fit, path[active], moved[active], fit.theta[moved[active]] + directions[active] * distance
        )
        within = rise < cutoff
        path[active[within]] = theta[within]
        inside[:, active[within]], outside[:, active[~within]] = (
            np.array([distance, rise])[:, side] for side in (within, ~within)
        )
        strides[active] = _next_distance(inside[:, active], outside[:, active], cutoff)
        settled = (np.abs(rise - cutoff) < 1e-3 * cutoff) | (outside[0, active] < 1.0001 * inside[0, active])
        unbounded = within & (distance > limits[active])
        ends[active] = np.where(
            unbounded, np.inf, distance * np.where(np.abs(rise / cutoff - 1) < 1e-3, cutoff / rise, 1)
        )
        active = active[~settled & ~unbounded]
    return (fit.theta[moved] + directions * ends).reshape(2, count).T


def _held_at(fit: FittedCurve, last: Floats, moved: Ints, values: Floats) -> tuple[Floats, Floats]:
    """The best fit with one parameter held, and its rise. It starts from the last one, and from that carried on."""
    walks = np.arange(len(last))
    ahead = (values - fit.theta[moved]) / (last[walks, moved] - fit.theta[moved])
    starts = np.array([last, fit.theta + np.nan_to_num(ahead, posinf=0, neginf=0)[:, None] * (last - fit.theta)])
    starts[:, walks, moved] = values
    free = np.tile(moved[:, None] != np.arange(last.shape[1]), (2, 1))
    fits = fit.problem.solve(np.concatenate(starts), free, tolerance=0.02, most_steps=40)
    best = fits.squares.reshape(2, -1).argmin(axis=0) * len(last) + walks
    return fits.theta[best], np.sqrt(np.maximum(fits.squares[best] - fit.squares, 0))


def _next_distance(inside: Floats, outside: Floats, cutoffs: Floats) -> Floats:
    (near, near_rise), (far, far_rise) = inside, outside
    share = np.nan_to_num((cutoffs - near_rise) / (far_rise - near_rise))
    # A rise that bends sharply would keep one end of the bracket in place for ever.
    between = near + (far - near) * np.where(far_rise > 2 * cutoffs, np.maximum(share, 0.3), share)
    return np.where(np.isfinite(far), between, near * np.clip((cutoffs / near_rise) ** 1.1, 1.0, 3))
