"""Rules for the coefficients of a regression."""

from functools import cache, partial

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.estimators.paths import Paths
from resample_gui.core.estimators.regression import LinearCoefficients, LogisticCoefficients
from resample_gui.core.inference.auto.firth import Firth
from resample_gui.core.inference.auto.links import IDENTITY
from resample_gui.core.inference.auto.rules import ByFormula, IntervalRule, NoInterval, Plentiful, WithBca
from resample_gui.core.inference.auto.spreads import Dependence, Linearised, of_regression
from resample_gui.core.inference.auto.student import PLENTY, by_t
from resample_gui.core.inference.intervals import Distribution, Interval
from resample_gui.core.linalg.logistic_likelihood import probabilities
from resample_gui.core.theory.closed_form import product_of_t, t_quantile
from resample_gui.core.theory.first_order import FirstOrder

# With this many rows of the rarest class for each coefficient, BCa keeps its level.
_PLENTY_OF_EVENTS = 100
EXACT_FIT = "the fit is exact, so nothing shows how much it varies. More rows are needed"


def rests_on_one(dependence: Dependence) -> str:
    if dependence.in_time:
        return "a series needs more rows than this to show its memory. Use a longer one"
    unit = "row" if dependence.groups is None else "group"
    return f"it rests on a single {unit}, so nothing shows how much it varies. Merge rare levels, or add {unit}s"


def for_linear(estimator: LinearCoefficients, dependence: Dependence, bca_suits: bool) -> list[IntervalRule]:
    exact = np.abs(estimator.residuals).max() <= 1e-13 * np.abs(estimator.y).max()
    rules: list[IntervalRule] = []
    for estimate, found in zip(estimator.original, of_regression(estimator.first_order, dependence)):
        if np.isnan(found.spread.se):
            rules.append(NoInterval(rests_on_one(dependence)))
        elif exact:
            rules.append(NoInterval(EXACT_FIT))
        else:
            guard = by_t(
                float(estimate),
                found,
                IDENTITY,
                dependence,
                "HC2 t" if dependence.groups is None else "cluster-robust t",
            )
            rule = WithBca(guard, guard.caution)
            rules.append(Plentiful(lambda rule=rule: rule) if bca_suits and found.spread.freedom >= PLENTY else rule)  # type: ignore[misc]
    return rules


def for_paths(paths: Paths, dependence: Dependence, bca_suits: bool) -> list[IntervalRule]:
    def for_product(a: LinearCoefficients, b: float, of_b: Linearised) -> IntervalRule:
        (of_a,) = of_regression(a.first_order, dependence)
        errors = "cosine" if dependence.in_time else "HC2" if dependence.groups is None else "CR2"
        rule = ByFormula(
            "distribution of the product",
            f"from the distribution of the product of the two paths' t distributions, with {errors} standard errors",
            lambda level: product_of_t(float(a.original[0]), of_a.spread, b, of_b.spread, level),
            lambda level: rests_on_one(dependence),
        )
        return (
            Plentiful(lambda: rule) if bca_suits and min(of_a.spread.freedom, of_b.spread.freedom) >= PLENTY else rule
        )

    last = paths.to_response
    indirect = map(for_product, paths.to_mediators, last.original.tolist(), of_regression(last.first_order, dependence))
    return [*indirect, *(for_linear(each, dependence, bca_suits)[-1] for each in (last, paths.total))]


class _Profiles:
    """All of a logistic regression's profile intervals, which are found together, on first use."""

    def __init__(self, estimator: LogisticCoefficients, dependence: Dependence) -> None:
        self.estimator, self.dependence, self.firth = estimator, dependence, Firth(estimator.likelihood)
        self.estimands = np.kron(np.eye(self.firth.others), estimator.unscaling).astype(float)
        self.ends, self._dependent = cache(self._ends), cache(self._design_effects)

    def _ends(self, level: float) -> Floats:
        effects, freedoms = self._dependent()
        cutoffs = effects * np.square([t_quantile(level, freedom) for freedom in freedoms])
        return self.firth.profile(self.estimands, cutoffs)

    def _design_effects(self) -> tuple[Floats, Floats]:
        """Each coefficient's variance over what independent rows would give, and the degrees of freedom of that.

        Each class is taken against the first alone, as the weighted least squares that Newton's last step solves.
        """
        likelihood, found = self.estimator.likelihood, list[tuple[Linearised, float]]()
        if self.dependence.independent:
            count = len(self.estimands)
            return np.ones(count), np.full(count, max(len(likelihood.y) - likelihood.shape[1], 1))
        beta = self.firth.coefficients.reshape(1, *likelihood.shape)
        shares = probabilities(likelihood.log_odds(beta), 1)[0]
        for level in range(1, len(shares)):
            own = (likelihood.y == 0) | (likelihood.y == level)
            p = np.clip(shares[level, own] / (shares[0, own] + shares[level, own]), 1e-12, 1 - 1e-12)
            root = np.sqrt(p * (1 - p))
            residuals = ((likelihood.y[own] == level) - p) / root
            model = FirstOrder.of(likelihood.products.matrix[own] * root[:, None], self.estimator.unscaling, residuals)
            found += zip(of_regression(model, self.dependence.take(own)), np.square(model.estimands).sum(axis=1))
        effects = np.maximum([each.spread.se**2 / independent for each, independent in found], 1)
        return effects, np.array([each.spread.freedom for each, _ in found])


class _ByFirth(IntervalRule):
    def __init__(self, profiles: _Profiles, position: int) -> None:
        self.profiles, self.position = profiles, position

    def interval(self, replicates: Distribution, level: float) -> Interval:
        profiles, dependence = self.profiles, self.profiles.dependence
        if np.isnan(profiles.estimands[self.position]).any():
            return Interval()
        widened = "" if dependence.independent else ", widened by the design effect and for its degrees of freedom"
        lost = "the search for its ends did not settle. Use fewer predictors or a lower degree"
        found = ByFormula(
            "Firth's profile likelihood",
            f"the profile interval of Firth's penalised likelihood{widened}",
            lambda level: tuple(profiles.ends(level)[self.position].tolist()),
            lambda level: lost if dependence.independent else rests_on_one(dependence),
        ).interval(replicates, level)
        if np.isfinite(replicates.estimate):
            return found
        return found.about(float(profiles.estimands[self.position] @ profiles.firth.coefficients))


def for_logistic(estimator: LogisticCoefficients, dependence: Dependence, bca_suits: bool) -> list[IntervalRule]:
    profiles = _Profiles(estimator, dependence)
    rules = [partial(_ByFirth, profiles, position) for position in range(len(profiles.estimands))]
    plenty = np.bincount(estimator.design.y).min() >= _PLENTY_OF_EVENTS * estimator.basis.width
    return [Plentiful(rule) if plenty and bca_suits and dependence.independent else rule() for rule in rules]
