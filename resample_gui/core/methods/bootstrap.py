"""The bootstrap: how much would a statistic vary from sample to sample?"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from resample_gui.core.arrays import Floats
from resample_gui.core.estimators.base import Stacked
from resample_gui.core.inference.auto.choice import choose
from resample_gui.core.inference.auto.spreads import Dependence
from resample_gui.core.inference.families import FamilyShuffles, shuffles_for
from resample_gui.core.inference.intervals import IntervalName
from resample_gui.core.inference.jackknife import LeavingOut
from resample_gui.core.inference.samplers import Blocks, Sampler
from resample_gui.core.inference.schemes import AnyScheme, Scheme, StationaryBlocks, WholeRows, Wild
from resample_gui.core.inference.workload import resample_cost, resamples_a_task
from resample_gui.core.methods.base import RunContext
from resample_gui.core.methods.bootstrap_result import BootstrapResult
from resample_gui.core.methods.estimation import Estimation
from resample_gui.core.problems import Fix, InputError, note
from resample_gui.core.result import Result
from resample_gui.core.running.draws import Draws
from resample_gui.core.running.forecast import Forecast, Work
from resample_gui.core.running.memory import require_memory
from resample_gui.core.running.runner import ranges
from resample_gui.core.spec.markers import Rare

MOST_RESAMPLES = 10_000_000
Resamples = Annotated[int, Field(ge=2, le=MOST_RESAMPLES, title="Resamples")]
MOST_UNTIL_STABLE = 1_000_000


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
    until_stable: Annotated[bool, Rare()] = Field(
        False,
        title="Run until stable",
        description="Keep doubling the resamples until each end is sure to 0.5% of the width.",
    )
    interval: IntervalName = Field(
        "auto",
        title="Interval",
        description="Automatic picks one that keeps its level with these rows. The others are the textbook's "
        "bootstrap intervals, which are too narrow for few rows.",
    )
    level: float = Field(
        0.95, gt=0, lt=1, title="Level", description="How often such an interval should hold the truth."
    )
    scheme: Annotated[AnyScheme | None, Rare()] = Field(
        None,
        title="Resample",
        description="What is drawn: by default rows, the residuals' signs for a curve, or blocks for rows in time "
        "order.",
    )

    def stream(self, context: RunContext) -> Iterator[Forecast | Result]:
        result = self._continued(context.earlier) or self._begin(context)
        sampler, studentized = result.sampler, self.interval == "studentized" or result.own_errors is not None
        seconds, size = resample_cost(sampler, studentized)
        most = max(self.resamples, MOST_UNTIL_STABLE if self.until_stable else 0)
        require_memory(48 * most * len(result.names) + size, "Use fewer resamples or statistics.", "resamples")
        jackknives = _jackknives(sampler, context.draws.of("jackknife")) if result.accelerations is None else []
        work, each = partial(_replicate, sampler, studentized), resamples_a_task(sampler, studentized)
        shuffles = FamilyShuffles(result.sample.estimator, self.resamples, context.draws.of("permutations"))
        stages = [Work.of(seconds, work, self.resamples - result.done, each), *(one.workload for one in jackknives)]
        yield Forecast(stages if result.families else [*stages, *shuffles.workload])
        result = replace(result, families=result.families or tuple(shuffles.tested(context.run)))
        if jackknives:
            accelerations = [each.accelerations(context.run) for each in jackknives]
            # The jackknives hold a value for every row, so they are not kept through the run.
            result, jackknives = replace(result, accelerations=np.concatenate(accelerations)), []
        if studentized and result.own_errors is None:
            result = replace(result, own_errors=sampler.standard_errors(None)[0])
        if self.interval == "auto" and result.choice is None:
            result = _with_choice(result, context)
        if result.choice is not None and (pivots := result.choice.pivots):
            both = replace(sampler, estimator=Stacked([sampler.estimator, *pivots.values()]))
            work, each = partial(_with_pivots, both, list(pivots)), resamples_a_task(both)
        while True:
            for piece in context.run(work, ranges(result.done, result.total, each)):
                result = replace(result, pieces=(*result.pieces, piece), done=result.done + piece.shape[1])
                if not result.complete:
                    yield result
            if not self.until_stable or result.done >= most or result.stable:
                break
            result = replace(result, total=min(2 * result.total, most))
        yield result

    def _begin(self, context: RunContext) -> BootstrapResult:
        scheme = self._scheme()
        sample, notes = self.sample(context, getattr(scheme, "strata", None))
        sampler = scheme.sampler(sample, context.draws.of("bootstrap"))
        if isinstance(sampler, Blocks):
            order = "" if self.order_by else " The order of the rows is taken as their order in time."
            notes = (*notes, note(f"Resampled by {scheme.describe(sample, sampler)}.{order}"))
        return BootstrapResult(
            method=self,
            scheme=scheme,
            sample=sample,
            sampler=sampler,
            seed=context.seed,
            rows_used=sample.rows_used,
            done=0,
            total=self.resamples,
            notes=notes,
        )

    def _scheme(self) -> Scheme:
        usual = Wild() if any(each.keeps_design for each in self.statistic) else WholeRows()
        scheme = self.scheme or (usual if self.order_by is None else StationaryBlocks())
        if self.order_by is not None and not scheme.respects_time:
            raise InputError(
                f'The rows are in time order by "{self.order_by}", but the scheme "{scheme.label}" treats them as '
                "independent. Use stationary blocks.",
                "scheme",
                Fix("Use stationary blocks", {"method": {"scheme": {"kind": "stationary_blocks"}}}),
            )
        if self.group_by is not None and not scheme.respects_groups:
            raise InputError(
                f'The scheme "{scheme.label}" would separate the groups of "{self.group_by}". Resample whole groups.',
                "scheme",
                Fix("Resample whole groups", {"method": {"scheme": {"kind": "rows"}}}),
            )
        return scheme

    def _continued(self, earlier: Result | None) -> BootstrapResult | None:
        """The earlier result's replicates, where this run would draw the same ones."""
        if not isinstance(earlier, BootstrapResult):
            return None
        if self.interval == "studentized" and earlier.own_errors is None:
            return None
        if not self.differs_only_in(earlier.method, "resamples", "until_stable", "interval", "level"):
            return None
        done = min(earlier.done, self.resamples)
        result = replace(earlier, method=self, pieces=(earlier.joined[:, :done],), done=done, total=self.resamples)
        if shuffles_for(self.resamples) != shuffles_for(earlier.method.resamples):
            result = replace(result, families=())
        adds_more = done < self.resamples or self.until_stable
        if self.interval != "auto" and result.choice is not None:
            result = replace(result, pieces=(result.pieces[0][:1],), choice=None)
        if self.interval != "studentized" and result.own_errors is not None and (adds_more or self.interval == "auto"):
            result = replace(result, pieces=(result.pieces[0][:1],), own_errors=None)
        return result


def _with_choice(result: BootstrapResult, context: RunContext) -> BootstrapResult:
    rows, column = result.sample.rows, getattr(result.scheme, "strata", None)
    dependence = Dependence(
        groups=None if rows.groups is None else rows.groups.values,
        strata=None if column is None else rows.table.column(column).as_category().values,
        in_time=result.scheme.respects_time,
        draws=context.draws.of("automatic"),
        run=context.run,
    )
    choice = choose(result.sample, dependence)
    # Replicates from another interval's run have no pivots beside them.
    return replace(result, choice=choice, pieces=(), done=0) if choice.pivots else replace(result, choice=choice)


def _jackknives(sampler: Sampler, draws: Draws) -> list[LeavingOut]:
    return [LeavingOut(part.estimator, part.units).affordable(draws) for part in sampler.parts]


def _replicate(sampler: Sampler, studentized: bool, numbers: range) -> Floats:
    """(1, resamples, names) of replicates, with their standard errors as a second layer if they are wanted."""
    return sampler.studentized(numbers) if studentized else sampler.replicates(numbers)[None]


def _with_pivots(sampler: Sampler, studentizing: list[int], numbers: range) -> Floats:
    """The same with pivots as the second layer. The sampler gives those after the replicates."""
    replicates, pivots = np.split(sampler.replicates(numbers), [-len(studentizing)], axis=1)
    layers = np.array([replicates, np.zeros_like(replicates)])
    layers[1][:, studentizing] = pivots
    return layers
