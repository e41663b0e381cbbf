"""What users should know about a bootstrap's failures and intervals."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from resample_gui.core.estimators.base import Estimator
from resample_gui.core.estimators.ranks import QuantileEstimator
from resample_gui.core.inference.intervals import MOST_FAILED, Distribution, Interval
from resample_gui.core.inference.sample import Sample
from resample_gui.core.problems import Fix, Problem, counted, note, quoted, warning
from resample_gui.core.rounding import as_given, measured_percent, percent

FEW_ROWS = 15
FEW_GROUPS = 20
_FEWEST_BEYOND_QUANTILE = 5
_FEWEST_BEYOND_END = 10
_MOST_OFFERED = 1_000_000
_USE_AUTO = Fix("Use the automatic interval", {"method": {"interval": "auto"}})


@dataclass(frozen=True, eq=False)
class Findings:
    """One distribution and one interval for each of the sample's names, from `done` resamples."""

    sample: Sample
    distributions: Sequence[Distribution]
    intervals: Sequence[Interval]
    done: int

    def _named(self, chosen: Iterable[Any]) -> str:
        return quoted((name for name, flagged in zip(self.sample.estimator.names, chosen) if flagged), 3)

    def _by_text(self, texts: Sequence[str]) -> Iterator[tuple[str, str]]:
        """Each text that occurs, after the names that it belongs to."""
        for text in dict.fromkeys(filter(None, texts)):
            yield self._named(each == text for each in texts), text

    def about_failures(self) -> Iterator[Problem]:
        causes, pairs = self.sample.estimator.failures, list(zip(self.distributions, self.intervals))
        for names, cause in self._by_text([c if self._undefined(*pair) else "" for c, pair in zip(causes, pairs)]):
            yield warning(f"There is no value of {names} on the data itself. As for a failed resample, {cause}.")
        if names := self._named(np.isfinite(ends.estimate) for ends in self.intervals):
            yield warning(
                f"The predictors separate the classes, so maximum likelihood has no finite value of {names}. The "
                "estimate is Firth's penalised one, and there is no bootstrap standard error."
            )
        kinds = [(cause, self._effect(*pair)) for cause, pair in zip(causes, pairs)]
        for kind in dict.fromkeys(kind for kind in kinds if kind[1]):
            worst = max(each.failed for each, own in zip(self.distributions, kinds) if own == kind)
            fact = f"{worst:,} of {counted(self.done, 'resample')} ({measured_percent(worst / self.done)}) failed"
            yield warning(
                f"{fact} for {self._named(own == kind for own in kinds)}, and {kind[1]}. The cause: {kind[0]}."
            )

    @staticmethod
    def _undefined(replicates: Distribution, ends: Interval) -> bool:
        return not np.isfinite(replicates.estimate) and not np.isfinite(ends.estimate)

    @staticmethod
    def _effect(replicates: Distribution, ends: Interval) -> str:
        if not replicates.failed or not np.isfinite(replicates.estimate):
            return ""
        if replicates.usable:
            return "were left out"
        lost = f"past {percent(MOST_FAILED)} the rest would mislead, so there is no standard error"
        return f"{lost}. The interval does not rest on them" if np.isfinite(ends.low) else f"{lost} or interval"

    def about_figures(self) -> Iterator[Problem]:
        if self.done < 2:
            yield note("One resample shows no spread, so there is no standard error yet.")
        odds = zip(self.sample.estimator.log_odds, self.distributions, self.intervals)
        if names := self._named(
            flag and np.isfinite(ends.high) and np.isinf(np.exp([each.estimate, ends.high])).any()
            for flag, each, ends in odds
        ):
            yield note(f"The odds ratio of {names} is too large to print. Rescale or centre the predictors.")
        pairs = list(zip(self.distributions, self.intervals))
        if names := self._named(each.constant and ends.low == ends.high for each, ends in pairs):
            yield warning(
                f"Every resample gave the same value of {names}, so the interval has no width. The data vary too "
                "little for the bootstrap to show any uncertainty, which does not mean that there is none."
            )
        if names := self._named(not each.constant and ends.low == ends.high for each, ends in pairs):
            yield warning(
                f"Ties put both ends of the interval for {names} on one value. That does not make it certain."
            )

    def about_automatic(self, cautions: Sequence[str]) -> Iterator[Problem]:
        reasons = [
            ends.lacking if np.isfinite(each.estimate) else "" for each, ends in zip(self.distributions, self.intervals)
        ]
        for names, reason in self._by_text(reasons):
            yield warning(f"There is no interval for {names}: {reason}.")
        for names, caution in self._by_text(cautions):
            yield warning(caution.format(names))

    def about_chosen(self, kind: str, accelerations: Iterable[float]) -> Iterator[Problem]:
        """Of one of the five bootstrap intervals."""
        varied = [each.usable and not each.constant for each in self.distributions]
        if kind == "bca" and (names := self._named(np.isnan(list(accelerations)) & varied)):
            yield note(
                f"Leaving out one row does not move {names}, or leaves it undefined, so BCa's acceleration is taken "
                "as 0."
            )
        if names := self._named(
            sound and not np.isfinite(ends.high - ends.low) for sound, ends in zip(varied, self.intervals)
        ):
            yield warning(
                f"Too many resamples have a standard error of 0, so there is no studentized interval for {names}.",
                _USE_AUTO,
            )
        yield from self._about_size()
        yield from _about_extremes(self.sample.estimator)

    def _about_size(self) -> Iterator[Problem]:
        groups, units = self.sample.rows.groups, self.sample.units
        fewest = int(np.diff(units.edges).min())
        if groups is not None and (len(units) < FEW_GROUPS or fewest < FEW_GROUPS // 2):
            held = f'{counted(fewest, "group")} of "{groups.name}"'
        elif groups is None and fewest < FEW_ROWS:
            held = counted(fewest, "row")
        else:
            return
        where = " in the smallest stratum" if len(units.edges) > 2 else ""
        yield warning(
            f"With only {held}{where}, resampling sees little of the true variation, so this interval tends to be "
            "too narrow. The automatic interval allows for that.",
            _USE_AUTO,
        )

    def about_resamples(self, level: float) -> Iterator[Problem]:
        if (beyond := min(ends.beyond for ends in self.intervals)) < _FEWEST_BEYOND_END:
            enough = 10 ** int(np.ceil(np.log10(self.done * 2 * _FEWEST_BEYOND_END / max(beyond, 1e-6))))
            yield warning(
                f"{self.done:,} resamples are too few for this {percent(level)} interval: "
                f"{_about(beyond)} beyond one of its ends. Use more resamples, or a lower level.",
                Fix(f"Use {enough:,} resamples", {"method": {"resamples": enough}})
                if enough <= _MOST_OFFERED
                else None,
            )


def _about(count: float) -> str:
    if count < 1:
        return "hardly any lie"
    return "only about 1 lies" if round(count) == 1 else f"only about {round(count):,} lie"


def _about_extremes(estimator: Estimator) -> Iterator[Problem]:
    for part in getattr(estimator, "parts", ()):
        yield from _about_extremes(part)
    if isinstance(estimator, QuantileEstimator) and abs(estimator.q - 0.5) > 0.2:
        beyond = min(estimator.q, 1 - estimator.q) * estimator.rows
        if beyond < _FEWEST_BEYOND_QUANTILE:
            yield warning(
                f"Of {counted(estimator.rows, 'row')}, {_about(beyond)} beyond the {as_given(estimator.q)} quantile. "
                "Resampling never goes past the data, so it understates the uncertainty of extremes. Use a quantile "
                "nearer the middle."
            )
