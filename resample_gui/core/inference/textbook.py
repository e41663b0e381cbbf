"""The standard errors that the textbook's formulas give, for independent rows, to set beside the bootstrap's."""

from dataclasses import dataclass, replace
from math import inf, nan

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.estimators.base import Estimator, Stacked, Within
from resample_gui.core.estimators.contrast import Contrast
from resample_gui.core.estimators.curve import CurveParameters
from resample_gui.core.estimators.moments import Moment
from resample_gui.core.estimators.paths import Paths
from resample_gui.core.estimators.regression import LinearCoefficients, LogisticCoefficients
from resample_gui.core.inference.auto.counted import indicators_of
from resample_gui.core.linalg.factors import diagonal, inverse_factors
from resample_gui.core.theory.first_order import FirstOrder


@dataclass(frozen=True)
class Textbook:
    """`formula` names it. A coefficient's t has this `freedom`, which is infinite for a z and NaN if there is no test.

    Where the formula's assumptions hold, the bootstrap's variance is about `expected` times its own, and the logarithm
    of that ratio has the standard deviation `noise`.
    """

    se: float
    formula: str
    freedom: float = nan
    expected: float = 1.0
    noise: float = 0.0

    def test(self, estimate: float) -> tuple[float, float]:
        """t and its two-sided p-value."""
        from scipy.special import stdtr

        if np.isnan(self.freedom) or not self.se > 0:
            return nan, nan
        return estimate / self.se, float(2 * stdtr(self.freedom, -abs(estimate / self.se)))


def textbook_errors(estimator: Estimator) -> list[Textbook | None]:
    """One for each of its names."""
    match estimator:
        case Stacked(parts=parts):
            return [each for part in parts for each in textbook_errors(part)]
        case Within(part=part):
            return textbook_errors(part)
        case Moment(name="mean") if estimator.rows > 1:
            return [_of_mean(estimator)]
        case Contrast(comparison="difference", centres=centres):
            return [_of_difference([textbook_errors(centre)[0] for centre in centres])]
        case LinearCoefficients():
            return [*_by_least_squares(estimator.first_order, estimator.rows - estimator.basis.width)]
        case LogisticCoefficients():
            return [*_by_likelihood(estimator)]
        case CurveParameters():
            return _of_curves(estimator)
        case Paths():
            return [*_of_paths(estimator)]
    return [None] * len(estimator.original)


def _of_mean(mean: Moment) -> Textbook:
    x, rows = mean.columns[0], mean.rows
    if indicators_of(mean) is not None:
        return Textbook(float(x.std() / np.sqrt(rows)), "√(p(1 − p)/n)")
    size = np.abs(x - x.mean()).max() or 1.0
    return Textbook(float(size * (x / size).std(ddof=1) / np.sqrt(rows)), "s/√n", expected=1 - 1 / rows)


def _of_difference(sides: list[Textbook | None]) -> Textbook | None:
    first, second = sides
    if first is None or second is None or not (se := float(np.hypot(first.se, second.se))):
        return None
    expected = sum(side.expected * (side.se / se) ** 2 for side in (first, second))
    return Textbook(se, f"{first.formula} of each group, combined", expected=expected)


def _noise(weights: Floats) -> float:
    """The bootstrap weighs each squared residual by the square of its row's weight. The formula weighs all alike."""
    shares = np.square(weights / np.abs(weights).max())
    return float(np.sqrt(2 * max(shares @ shares / shares.sum() ** 2 - 1 / len(shares), 0)))


def _by_least_squares(model: FirstOrder, freedom: int) -> list[Textbook]:
    spread = float(np.linalg.norm(model.residuals) / np.sqrt(freedom)) if freedom > 0 else nan
    return [
        Textbook(
            spread * float(np.linalg.norm(estimand)), "least squares", freedom, noise=_noise(model.basis @ estimand)
        )
        for estimand in model.estimands
    ]


def _by_likelihood(fit: LogisticCoefficients) -> list[Textbook]:
    once = np.ones((1, fit.rows), np.uint8)
    information = fit.likelihood.derivatives(fit.whole.coefficients, once)[1]
    factor = inverse_factors(information, diagonal(information))[0][0]
    unscaling = np.kron(np.eye(fit.whole.coefficients.shape[1]), fit.unscaling)
    errors = np.where(np.isfinite(fit.original), np.linalg.norm(unscaling @ factor.T, axis=1), nan)
    # The rarer class decides how well a variance can be told.
    noise = float(np.sqrt(4 / np.bincount(fit.design.y).min()))
    return [Textbook(float(se), "maximum likelihood", inf, noise=noise) for se in errors]


def _of_curves(curves: CurveParameters) -> list[Textbook | None]:
    each = [_by_least_squares(fit.first_order, len(fit.y) - len(fit.theta)) for fit in curves.fits]
    each += [
        [
            replace(a, se=float(np.hypot(a.se, b.se)), noise=max(a.noise, b.noise))
            for a, b in zip(each[group], each[against])
        ]
        for group, against in curves.pairs
    ]
    logged, found = np.tile(curves.formula.logged, len(each)), [one for own in each for one in own]
    slopes = np.where(logged | np.isnan(curves.original), curves.original, 1)
    return [replace(one, se=one.se * slope, freedom=nan) for one, slope in zip(found, slopes.tolist())]


def _of_paths(paths: Paths) -> list[Textbook]:
    def errors(fit: LinearCoefficients) -> list[Textbook]:
        return _by_least_squares(fit.first_order, fit.rows - fit.basis.width)

    *of_b, direct = errors(paths.to_response)
    indirect = [
        Textbook(float(np.hypot(a.original[0] * own.se, b * errors(a)[0].se)), "Sobel's formula", inf, noise=own.noise)
        for a, b, own in zip(paths.to_mediators, paths.to_response.original, of_b)
    ]
    return [*indirect, direct, *errors(paths.total)]
