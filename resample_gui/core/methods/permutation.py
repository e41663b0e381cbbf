"""Permutation tests: could a value this extreme arise if nothing were going on?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
from pydantic import Field

from resample_gui.core.arrays import Floats
from resample_gui.core.data.table import Column, Table
from resample_gui.core.inference.intervals import MOST_FAILED
from resample_gui.core.methods.base import DataMethod, RunContext
from resample_gui.core.methods.bootstrap import Resamples
from resample_gui.core.methods.model_score import ModelScore
from resample_gui.core.problems import Problem, counted, note, warning
from resample_gui.core.result import Entry, Result, computed, known
from resample_gui.core.running.forecast import Forecast, Work
from resample_gui.core.running.runner import batch_size, ranges
from resample_gui.core.shuffling.adjusted import FamilyTest
from resample_gui.core.shuffling.family import FamilyNull
from resample_gui.core.shuffling.null import Null
from resample_gui.core.shuffling.p_values import SIGNIFICANT, ByChance, why_out_of_reach
from resample_gui.core.spec.declaration import one_of
from resample_gui.core.spec.markers import Labels, NotCarried, Placed, Rare
from resample_gui.core.statistics import TESTABLE
from resample_gui.core.statistics.base import Statistic
from resample_gui.core.statistics.contrasts import Family

_AWAITING_ALL = note("An exact p-value needs every arrangement, so there is none until the run ends.")
Alternative = Annotated[
    Literal["two_sided", "less", "greater"],
    Labels(none="Automatic", two_sided="Either way", less="Less than by chance", greater="Greater than by chance"),
]


if TYPE_CHECKING:
    AnyTestable = Statistic | ModelScore
else:
    AnyTestable = one_of([*TESTABLE, ModelScore])


class PermutationTest(DataMethod):
    """Compare a statistic with its values when the data are shuffled so that nothing is going on."""

    label = "Permutation test"
    about = (
        "Shuffles the data so that any real difference, correlation or predictive skill is destroyed, and recomputes "
        "the statistic many times. The p-value is how often chance alone does as much as your data. It tests whether "
        "there is an effect; for its size, use the bootstrap."
    )
    kind: Literal["permutation_test"] = "permutation_test"
    statistic: Annotated[AnyTestable, Placed("first")] = Field(title="Statistic", description="What to test.")
    resamples: Annotated[Resamples, NotCarried()] = Field(
        9_999, description="How many shuffles to make. If there are no more arrangements, all are used."
    )
    alternative: Alternative | None = Field(
        None,
        title="Alternative",
        description="Which values count as extreme: by default either way, or for a model, better.",
    )
    studentize: Annotated[bool, Rare()] = Field(
        True,
        title="Studentize",
        description="Divide the statistic by its standard error, take groups as the units, and allow for drift and "
        "memory. Without this, the test is right only if the shuffled rows are alike in every way.",
    )

    def stream(self, context: RunContext) -> Iterator[Forecast | Result]:
        result = self._continued(context.earlier) or self._begin(context)
        null = result.null
        work = partial(null.rearranged, None if result.exact else context.draws.of("permutations"))
        each = batch_size(*null.cost)
        yield Forecast([Work.of(null.cost.seconds, work, result.total - result.done, each)])
        if result.complete:
            yield result
        for piece in context.run(work, ranges(result.done, result.total, each)):
            yield (result := replace(result, pieces=(*result.pieces, piece), done=result.done + len(piece)))

    def _begin(self, context: RunContext) -> "PermutationResult":
        uses = self.statistic.uses()
        rows = self.rows(context.table, uses, may_lack=getattr(self.statistic, "may_lack", ()))
        notes = list(self.notes(context.table, rows, uses, self.statistic.shares_of_error))
        hypothesis = self.statistic.hypothesis(rows, context.draws, self.studentize)
        notes, null = notes + hypothesis.notes, hypothesis.null
        if rows.groups is not None or rows.times is not None:
            notes.append(note(f"Chance is simulated by {null.arrangements.description}."))
        result = PermutationResult(
            method=self,
            name=hypothesis.name,
            estimate=hypothesis.estimate,
            null=null,
            natural=hypothesis.natural,
            table=rows.table,
            seed=context.seed,
            rows_used=hypothesis.rows.table.rows,
            done=0,
            total=int(min(self.resamples, null.arrangements.count)),
            notes=tuple(notes),
        )
        family = hypothesis.estimator
        return FamilyResult(**vars(result), family=family) if isinstance(family, Family) else result

    def _continued(self, earlier: Result | None) -> "PermutationResult | None":
        if not isinstance(earlier, PermutationResult):
            return None
        if not self.differs_only_in(earlier.method, "resamples", "alternative"):
            return None
        result = replace(earlier, method=self, total=int(min(self.resamples, earlier.null.arrangements.count)))
        kept = earlier.replicates[: result.total if result.exact == earlier.exact else 0]
        return replace(result, pieces=(kept,), done=len(kept))


@dataclass(frozen=True, eq=False, kw_only=True)
class PermutationResult(Result):
    """`estimate` is the statistic on the data. It is None for a model, whose score is the test's observed value."""

    method: PermutationTest
    name: str
    estimate: float | None
    null: Null
    natural: str
    table: Table
    pieces: tuple[Floats, ...] = ()

    @property
    def columns(self) -> Sequence[Column]:
        return self.table.columns

    @property
    def exact(self) -> bool:
        return self.null.arrangements.count <= self.method.resamples

    @property
    def alternative(self) -> str:
        return self.method.alternative or self.natural

    @property
    def observed(self) -> float:
        return self.null.observed

    @computed
    def replicates(self) -> Floats:
        return np.concatenate(self.pieces)

    @computed
    def by_chance(self) -> ByChance:
        """An infinite value, such as a ratio over 0, still has a place in the order."""
        values = self.replicates[~np.isnan(self.replicates)]
        return ByChance(values, self.null.tolerance, self.exact, self.alternative, centred=bool(self.null.test))

    @computed
    def least_p_value(self) -> float:
        return self.by_chance.least_p_value(self.observed)

    def _entries(self) -> Sequence[Entry]:
        failed, p_value, error, least = self.done - len(self.by_chance.values), np.nan, np.nan, np.nan
        estimate = self.observed if self.estimate is None else self.estimate
        defined = np.isfinite(self.observed) and np.isfinite(estimate)
        if defined and failed <= MOST_FAILED * self.done and (self.complete or not self.exact):
            p_value, error = self.by_chance.p_value(self.observed), self.by_chance.error(self.observed)
            least = self.least_p_value
        more = {"p_value_error": error, "least_p_value": least, "test_statistic": self.observed}
        return [Entry(self.name, estimate, p_value=p_value, failed=failed, more=dict(more))]

    def _details(self) -> dict[str, Any]:
        return {"alternative": self.alternative, "exact": self.exact, "studentized": bool(self.null.test)}

    def _problems(self) -> Sequence[Problem]:
        entry, problems = self.entries[0], []
        if entry.estimate is None:
            problems.append(
                warning(
                    f"The {entry.name} has no value on the data itself, as when a column is constant, "
                    "so it cannot be tested."
                )
            )
        elif not np.isfinite(self.observed):
            problems.append(
                warning(
                    f"The {entry.name} has no standard error here, since too little varies, so it cannot be tested."
                )
            )
        elif entry.failed:
            effect = "were left out" if entry.p_value is not None else "the rest would mislead, so there is no p-value"
            problems.append(
                warning(
                    f"{entry.failed:,} of {counted(self.done, 'shuffle')} gave no value, as after 0/0, and {effect}."
                )
            )
        if self.exact and not self.complete:
            problems.append(_AWAITING_ALL)
        if self.complete and (least := entry.more["least_p_value"]) is not None and least > SIGNIFICANT:
            problems.append(warning(why_out_of_reach(least, self.total, self.exact)))
        return problems


@dataclass(frozen=True, eq=False, kw_only=True)
class FamilyResult(PermutationResult):
    """Several comparisons that are tested together."""

    null: FamilyNull
    family: Family

    @computed
    def test(self) -> FamilyTest:
        return FamilyTest(self.null, self.replicates, self.exact, self.alternative)

    @property
    def _has_p_values(self) -> bool:
        return self.complete or not self.exact

    def _entries(self) -> Sequence[Entry]:
        entries, test = [], self.test
        for name, estimate, score, p_value in zip(
            self.null.names, self.family.original, self.null.scores, test.p_values
        ):
            more = {"p_value_error": test.error(score), "least_p_value": test.least_p_value, "test_statistic": score}
            entries.append(Entry(name, estimate, p_value=p_value if self._has_p_values else None, more=more))
        return entries

    def _details(self) -> dict[str, Any]:
        return super()._details() | {
            "overall_p_value": known(self.test.overall_p_value) if self._has_p_values else None
        }

    def _problems(self) -> Sequence[Problem]:
        return list(self.test.problems()) if self._has_p_values else [_AWAITING_ALL]
