"""The bootstrap: how much would a statistic vary from sample to sample?"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from resample_gui.core.arrays import Floats
from resample_gui.core.draws import Draws
from resample_gui.core.intervals import INTERVALS, MOST_FAILED, Distribution, Interval, IntervalName
from resample_gui.core.leaving_out import LeavingOut
from resample_gui.core.memory import require_memory
from resample_gui.core.methods.base import Forecast, Setting
from resample_gui.core.methods.estimation import Estimation
from resample_gui.core.problems import Fix, InputError, Problem, note, quoted, warning
from resample_gui.core.result import Entry, Result, computed
from resample_gui.core.runner import ranges
from resample_gui.core.sample import Sample
from resample_gui.core.samplers import Blocks, Sampler
from resample_gui.core.schemes import AnyScheme, Scheme, StationaryBlocks, WholeRows

MOST_RESAMPLES = 10_000_000
Resamples = Annotated[int, Field(ge=2, le=MOST_RESAMPLES, title="Resamples")]
# A run is stable once the Monte Carlo error of each end is within this share of the interval's width.
STABLE = 0.005
MOST_UNTIL_STABLE = 1_000_000
_FEWEST_BEYOND = 10
_ODDS_RATIOS = ("odds_ratio", "odds_ratio_low", "odds_ratio_high")


class Bootstrap(Estimation):
    """Recompute a statistic on samples drawn from the data with replacement."""

    label = "Bootstrap"
    about = (
        "Draws many samples from your rows, with replacement, and recomputes the statistic on each. Their spread is "
        "its standard error and gives an interval, with no formula needed. It still assumes that the rows are "
        "independent and representative; say so under “Rows are” if they are grouped or in time order."
    )
    kind: Literal["bootstrap"] = "bootstrap"
    resamples: Resamples = Field(9_999, description="How many samples to draw. More make the result steadier.")
    until_stable: bool = Field(
        False,
        title="Run until stable",
        description="Keep doubling the resamples until each end is sure to 0.5% of the width.",
    )
    interval: IntervalName = Field(
        "bca", title="Interval", description="How the replicates are turned into an interval."
    )
    level: float = Field(
        0.95, gt=0, lt=1, title="Level", description="How often such an interval should hold the truth."
    )
    scheme: AnyScheme | None = Field(
        None,
        title="Resample",
        description="What is drawn: by default rows, or stationary blocks for rows in time order.",
    )

    def stream(self, setting: Setting) -> Iterator[Forecast | Result]:
        result = self._continued(setting.earlier) or self._begin(setting)
        sampler, studentized = result.sampler, self.interval == "studentized" or result.own_errors is not None
        seconds, size = sampler.cost(studentized)
        most = max(self.resamples, MOST_UNTIL_STABLE * self.until_stable)
        require_memory(48 * most * len(result.names) + size, "Use fewer resamples or statistics.", "resamples")
        jackknives = _jackknives(sampler, setting.draws.of("jackknife")) if result.accelerations is None else []
        yield Forecast(seconds * (self.resamples - result.done) + sum(each.seconds for each in jackknives))
        if jackknives:
            accelerations = [each.accelerations(setting.run) for each in jackknives]
            # The jackknives hold a value for every row, so they are not kept through the run.
            result, jackknives = replace(result, accelerations=np.concatenate(accelerations)), []
        if studentized and result.own_errors is None:
            result = replace(result, own_errors=sampler.standard_errors(None)[0])
        work, each = partial(_replicate, sampler, studentized), sampler.batch(studentized)
        while True:
            for piece in setting.run(work, ranges(result.done, result.total, each)):
                result = replace(result, pieces=(*result.pieces, piece), done=result.done + piece.shape[1])
                if not result.complete:
                    yield result
            if not self.until_stable or result.done >= most or result.stable:
                break
            result = replace(result, total=min(2 * result.total, most))
        yield result

    def _begin(self, setting: Setting) -> "BootstrapResult":
        scheme = self._scheme()
        sample, notes = self.sample(setting, getattr(scheme, "strata", None))
        sampler = scheme.sampler(sample, setting.draws.of("bootstrap"))
        if isinstance(sampler, Blocks):
            order = "" if self.order_by else " The order of the rows is taken as their order in time."
            notes = (*notes, note(f"Resampled by {scheme.describe(sample, sampler)}.{order}"))
        return BootstrapResult(
            method=self,
            scheme=scheme,
            sample=sample,
            sampler=sampler,
            seed=setting.seed,
            rows_used=sample.table.rows,
            done=0,
            total=self.resamples,
            notes=notes,
        )

    def _scheme(self) -> Scheme:
        scheme = self.scheme or (WholeRows() if self.order_by is None else StationaryBlocks())
        if self.order_by is not None and not scheme.respects_time:
            raise InputError(
                f'The rows are in time order by "{self.order_by}", but the scheme "{scheme.kind}" treats them as '
                "independent. Use stationary blocks.",
                "scheme",
                Fix("Use stationary blocks", {"method": {"scheme": {"kind": "stationary_blocks"}}}),
            )
        if self.group_by is not None and not scheme.respects_groups:
            raise InputError(
                f'The scheme "{scheme.kind}" would separate the groups of "{self.group_by}". Resample whole groups.',
                "scheme",
                Fix("Resample whole groups", {"method": {"scheme": {"kind": "rows"}}}),
            )
        return scheme

    def _continued(self, earlier: Result | None) -> "BootstrapResult | None":
        """The earlier result's replicates, where this run would draw the same ones."""
        if not isinstance(earlier, BootstrapResult):
            return None
        if self.interval == "studentized" and earlier.own_errors is None:
            return None
        if not self.differs_only_in(earlier.method, "resamples", "until_stable", "interval", "level"):
            return None
        done = min(earlier.done, self.resamples)
        result = replace(earlier, method=self, pieces=(earlier.joined[:, :done],), done=done, total=self.resamples)
        if self.interval != "studentized" and (done < self.resamples or self.until_stable):
            return replace(result, pieces=(result.pieces[0][:1],), own_errors=None)
        return result


def _jackknives(sampler: Sampler, draws: Draws) -> list[LeavingOut]:
    return [LeavingOut(part.estimator, part.units).affordable(draws) for part in sampler.parts]


def _replicate(sampler: Sampler, studentized: bool, numbers: range) -> Floats:
    """(1, resamples, names) of replicates, with their standard errors as a second layer if they are wanted."""
    return np.array([sampler.replicates(numbers), *([sampler.standard_errors(numbers)] if studentized else [])])


@dataclass(frozen=True, eq=False, kw_only=True)
class BootstrapResult(Result):
    method: Bootstrap
    scheme: Scheme
    sample: Sample
    sampler: Sampler
    pieces: tuple[Floats, ...] = ()
    accelerations: Floats | None = None
    own_errors: Floats | None = None

    @property
    def names(self) -> Sequence[str]:
        return self.sample.estimator.names

    @computed
    def joined(self) -> Floats:
        return np.concatenate(self.pieces, axis=1)

    @property
    def replicates(self) -> Floats:
        """(resamples, names). A value that is not finite failed."""
        return self.joined[0]

    @computed
    def distributions(self) -> list[Distribution]:
        assert self.accelerations is not None
        layers, own = np.ascontiguousarray(self.joined.transpose(2, 0, 1)), self.own_errors
        return [
            Distribution(
                float(estimate), layers[i, 0], float(acceleration), *(() if own is None else (layers[i, 1], own[i]))
            )
            for i, (estimate, acceleration) in enumerate(
                zip(self.sample.estimator.original, np.nan_to_num(self.accelerations))
            )
        ]

    @computed
    def intervals(self) -> list[Interval]:
        return [each.interval(self.method.interval, self.method.level) for each in self.distributions]

    @property
    def kinds(self) -> list[str]:
        """The intervals that these replicates can give."""
        return [kind for kind in INTERVALS if kind != "studentized" or self.own_errors is not None]

    @property
    def stable(self) -> bool:
        return not any(
            max(each.low_error, each.high_error) > STABLE * (each.high - each.low) for each in self.intervals
        )

    def _entries(self) -> Sequence[Entry]:
        entries, log_odds = [], self.sample.estimator.log_odds
        for name, each, ends, odds in zip(self.names, self.distributions, self.intervals, log_odds):
            more: dict[str, float | None] = {"mean": each.mean, "bias": each.mean - each.estimate}
            more |= {"se_error": each.se_error, "low_error": ends.low_error, "high_error": ends.high_error}
            if odds:
                more |= dict(zip(_ODDS_RATIOS, np.exp([each.estimate, ends.low, ends.high])))
            entries.append(Entry(name, each.estimate, each.se, ends.low, ends.high, failed=each.failed, more=more))
        return entries

    def _details(self) -> dict[str, Any]:
        return {"interval": self.method.interval, "level": self.method.level}

    def _problems(self) -> Sequence[Problem]:
        causes = self.sample.estimator.failures
        failures = [problem for cause in dict.fromkeys(causes) for problem in self._about_failures(cause)]
        return [*failures, *self._about_figures(), *self._about_intervals()]

    def _named(self, chosen: Iterable[Any]) -> str:
        return quoted((name for name, flagged in zip(self.names, chosen) if flagged), 3)

    def _about_failures(self, cause: str) -> Iterator[Problem]:
        """Of the statistics that fail for this cause."""
        own = np.array([each == cause for each in self.sample.estimator.failures])
        defined, usable, failed = np.array(
            [(np.isfinite(each.estimate), each.usable, each.failed) for each in self.distributions], int
        ).T
        if names := self._named(own & (defined == 0)):
            yield warning(f"There is no value of {names} on the data itself. As for a failed resample, {cause}.")
        effects = (
            f"past {MOST_FAILED:.0%} the rest would mislead, so there is no standard error or interval",
            "were left out",
        )
        for survives, effect in enumerate(effects):
            counts = failed * own * defined * (usable == survives)
            if worst := int(counts.max()):
                fact = (
                    f"{worst:,} of {self.done:,} resamples ({worst / self.done:.1%}) failed for {self._named(counts)}"
                )
                yield warning(f"{fact}, and {effect}. The cause: {cause}.")

    def _about_figures(self) -> Iterator[Problem]:
        distributions = self.distributions
        if self.done < 2:
            yield note("One resample shows no spread, so there is no standard error or interval yet.")
        odds = zip(self.sample.estimator.log_odds, distributions, self.intervals)
        if names := self._named(
            flag and np.isinf(np.exp([each.estimate, ends.high])).any() for flag, each, ends in odds
        ):
            yield note(f"The odds ratio of {names} is too large to print. Rescale or centre the predictors.")
        if names := self._named([each.constant for each in distributions]):
            yield warning(
                f"Every resample gave the same value of {names}, so the interval has no width. "
                "The data vary too little "
                "for the bootstrap to show any uncertainty, which does not mean that there is none."
            )

    def _about_intervals(self) -> Iterator[Problem]:
        method, varied = self.method, [each.usable and not each.constant for each in self.distributions]
        assert self.accelerations is not None
        if method.interval == "bca" and (names := self._named(np.isnan(self.accelerations) & varied)):
            yield note(
                f"Leaving out one row does not move {names}, or leaves it undefined, "
                "so BCa's acceleration is taken as 0."
            )
        if names := self._named(
            [sound and not np.isfinite(ends.high - ends.low) for sound, ends in zip(varied, self.intervals)]
        ):
            yield warning(
                f"Too many resamples have a standard error of 0, so there is no studentized interval for {names}.",
                Fix("Use BCa", {"method": {"interval": "bca"}}),
            )
        if names := self._named([sound and ends.low == ends.high for sound, ends in zip(varied, self.intervals)]):
            yield warning(
                f"Ties put both ends of the interval for {names} on one value. That does not make it certain."
            )
        if self.complete and (beyond := min(ends.beyond for ends in self.intervals)) < _FEWEST_BEYOND:
            enough = 10 ** int(np.ceil(np.log10(self.done * 2 * _FEWEST_BEYOND / max(beyond, 1e-6))))
            yield warning(
                f"{self.done:,} resamples are too few for this {100 * method.level:g}% interval: "
                f"only about {beyond:.0f} lie "
                "beyond one of its ends. Use more resamples, or a lower level.",
                Fix(f"Use {enough:,} resamples", {"method": {"resamples": enough}})
                if enough <= MOST_UNTIL_STABLE
                else None,
            )
        if self.complete and method.until_stable and not self.stable:
            yield note(f"The interval's ends were still moving at the limit of {self.done:,} resamples.")
