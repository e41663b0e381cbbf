"""What each value of a bootstrap or a jackknife is: its statistic, its group, its rows, and how to speak of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from resample_gui.core.arrays import Array
from resample_gui.core.estimators.base import Estimator, Stacked, Within
from resample_gui.core.estimators.curve import CurveParameters
from resample_gui.core.inference.sample import Sample
from resample_gui.core.methods.estimation import Estimation
from resample_gui.core.problems import listed
from resample_gui.core.statistics.base import Statistic
from resample_gui.core.statistics.coefficients import Coefficients, Regression
from resample_gui.core.statistics.comparisons import PairedDifference, TwoGroups
from resample_gui.core.statistics.contrasts import Contrasts, Family
from resample_gui.core.statistics.curve import CurveStatistic
from resample_gui.core.statistics.formula import Formula
from resample_gui.core.statistics.measures import CronbachAlpha, MarkerAuc
from resample_gui.core.statistics.mediation import Mediation
from resample_gui.core.statistics.summaries import Correlation
from resample_gui.report.focus import is_intercept, statistic_in_focus
from resample_gui.report.wording import named

_LONGEST_FORMULA = 60
_FOUND: WeakKeyDictionary[Sample, list["Estimand"]] = WeakKeyDictionary()


def statistic_phrase(statistic: Statistic, term: str) -> str:
    """For mid-sentence. `term` is the value's name in the results."""
    if isinstance(statistic, Coefficients):
        if not is_intercept(term):
            return f"the coefficient of {term}"
        return "the intercept" if term == "intercept" else f"the intercept of {term.removesuffix(': intercept')}"
    if isinstance(statistic, CurveStatistic):
        name, _, group = term.partition(", ")
        if group and not group.startswith(f"{statistic.by} = "):
            return f"the {name} ({group})"
        return f"the {'parameter ' if statistic.curve == 'formula' else ''}{name}{f' for {group}' if group else ''}"
    if isinstance(statistic, CronbachAlpha):
        return term
    if isinstance(statistic, TwoGroups | Contrasts):
        comma = term.index(", ", term.index(statistic.column) + len(statistic.column))
        what = term[:comma] if term.startswith("Cohen") else f"the {term[:comma]}"
        return f"{what} by {statistic.by} ({term[comma + 2 :]})"
    if isinstance(statistic, Formula) and len(term) > _LONGEST_FORMULA:
        return f"the formula's value for {named(list(dict(statistic.uses())))}"
    return f"the value of {term}" if statistic.kind in ("formula", "function") else f"the {term}"


@dataclass(frozen=True, eq=False)
class Estimand:
    """`term` is its `name` without its `group`. `part` estimates it, alone or with a regression's other terms."""

    name: str
    term: str
    group: str | None
    statistic: Statistic
    part: Estimator
    log_odds: bool

    @property
    def inner(self) -> Estimator:
        return self.part.part if isinstance(self.part, Within) else self.part

    @property
    def rows(self) -> int:
        return self.inner.rows

    def own(self, values: Array) -> Array:
        """Of a column of the sample, the values in its own rows."""
        return values[self.part.positions] if isinstance(self.part, Within) else values

    @property
    def is_coefficient(self) -> bool:
        return isinstance(self.statistic, Coefficients)

    @property
    def is_intercept(self) -> bool:
        return self.is_coefficient and is_intercept(self.term)

    @property
    def in_a_model(self) -> bool:
        """Whether it is one of the coefficients or parameters of a fit."""
        return isinstance(self.statistic, Coefficients | CurveStatistic)

    @property
    def no_effect(self) -> float | None:
        """Its value where there is no difference or relationship, if it measures one."""
        match self.statistic:
            case TwoGroups() | Contrasts():
                return self.statistic.no_effect
            case MarkerAuc():
                return 0.5
            case CurveStatistic(by=str()) if self.term.startswith(("ratio of ", "difference in ")):
                return 1.0 if self.term.startswith("ratio") else 0.0
        relates = isinstance(self.statistic, PairedDifference | Correlation | Coefficients | Mediation)
        return 0.0 if relates and not self.is_intercept else None

    @property
    def response(self) -> str:
        """A regression's response, with the class whose odds are modelled."""
        if not isinstance(self.inner, Regression):
            return ""
        column = self.inner.design.response
        return f"{column.name} = {column.levels[1]}" if len(column.levels) == 2 else column.name

    @property
    def quantity(self) -> str:
        """What two analyses must share for their estimates to be compared."""
        if isinstance(self.statistic, Formula):
            return "".join(self.statistic.expression.split()) + self.name.removeprefix(self.term)
        if self.is_coefficient:
            return f"{self.name} in the {'log-odds' if self.log_odds else 'mean'} of {self.response}"
        if self.in_a_model:
            return f"{self.name} in {self.model()}"
        return f"{self.name} by {self.statistic.by}" if isinstance(self.statistic, TwoGroups | Contrasts) else self.name

    @property
    def phrase(self) -> str:
        """Without its group or its regression."""
        return statistic_phrase(self.statistic, self.term)

    @property
    def where(self) -> str:
        """Its group, with a space before it."""
        return "" if self.group is None else f" for {self.name.removeprefix(f'{self.term}, ')}"

    def model(self, most: int = 3) -> str:
        """`a linear regression of mpg on weight`, or nothing for a statistic that is in no model."""
        if isinstance(self.statistic, CurveStatistic):
            return f"{self.statistic.curve_name} of {self.statistic.response} on {self.statistic.predictor}"
        if not isinstance(self.statistic, Coefficients):
            return ""
        degree = self.statistic.model.degree[0] if self.statistic.model else 1
        kind = "logistic" if self.log_odds else "linear" if degree == 1 else "polynomial"
        curved = f" (degree {degree})" if degree > 1 else ""
        return f"a {kind} regression{curved} of {self.response} on {named(self.statistic.predictors, most)}"


def estimands_of(method: Estimation, sample: Sample) -> list[Estimand]:
    """One for each of the sample's names."""
    if sample not in _FOUND:
        _FOUND[sample] = _estimands(method, sample)
    return _FOUND[sample]


def _estimands(method: Estimation, sample: Sample) -> list[Estimand]:
    """The sample has a part for each statistic and, within that, for each group that has rows."""
    estimator, by = sample.estimator, method.for_each
    several = isinstance(estimator, Stacked) and (by is not None or len(method.statistic) > 1)
    parts = estimator.parts if isinstance(estimator, Stacked) and several else [estimator]
    groups = None if by is None else sample.table.column(by).as_category()
    found: list[Estimand] = []
    statistics, earlier = iter(method.statistic), (np.inf, "")
    for part in parts:
        code, group, suffix = 0, None, ""
        if groups is not None:
            code = int((groups.values[part.positions] if isinstance(part, Within) else groups.values)[0])
            group = groups.levels[code]
            suffix = f", {by} = {group}"
        terms = [name.removesuffix(suffix) for name in part.names]
        if code <= earlier[0] or (terms[0] != earlier[1] and not is_intercept(terms[0])):
            statistic = next(statistics, method.statistic[-1])
        earlier = (code, terms[0])
        found += [
            Estimand(name, term, group, statistic, part, odds)
            for name, term, odds in zip(part.names, terms, part.log_odds)
        ]
    return found


def estimated(method: Estimation, estimands: Sequence[Estimand], most: int) -> str:
    """All that is estimated, for mid-sentence."""

    def phrase(each: Estimand) -> str:
        if isinstance(each.inner, Family) and len(each.inner.pairs) > 1:
            return family_phrase(each.inner)
        if isinstance(paths := each.statistic, Mediation):
            return (
                f"the effects of {paths.cause} on {paths.response}, directly and through {named(paths.mediators, most)}"
            )
        if each.in_a_model:
            return f"the {'coefficients' if each.is_coefficient else 'parameters'} of {each.model(most)}"
        return each.phrase

    split = "" if method.for_each is None else f", for each {method.for_each}"
    return listed(dict.fromkeys(map(phrase, estimands)), most) + split


def family_phrase(family: Family) -> str:
    statistic = family.statistic
    whose = (
        f"every pair of groups of {statistic.by}"
        if statistic.against is None
        else f"{statistic.against} and each other {statistic.by}"
    )
    return f"{'' if statistic.effect == 'standardised' else 'the '}{statistic.noun} {family.what} between {whose}"


def estimand_in_focus(asked: int | None, estimands: Sequence[Estimand]) -> int:
    """By default a curve's main parameter, or the comparison of that, and otherwise the first that is no intercept."""
    curves = estimands[0].inner
    if (asked is None or asked >= len(estimands)) and isinstance(curves, CurveParameters) and curves.formula.key:
        parameters = list(curves.formula.parameters)
        return parameters.index(curves.formula.key) + (len(parameters) * len(curves.fits) if curves.pairs else 0)
    return statistic_in_focus(asked, [each.name for each in estimands])
