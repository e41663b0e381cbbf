"""Permutation tests: could a value this extreme arise if nothing were going on?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from resample_gui.core.arrays import Floats
from resample_gui.core.declaration import Labels
from resample_gui.core.draws import Draws
from resample_gui.core.intervals import MOST_FAILED
from resample_gui.core.methods.base import DataMethod, Forecast, Setting
from resample_gui.core.methods.bootstrap import Resamples
from resample_gui.core.methods.model_score import ModelScore, of_model
from resample_gui.core.nulls import choice, plain
from resample_gui.core.nulls.base import Null
from resample_gui.core.problems import Problem, note, warning
from resample_gui.core.result import Entry, Result, computed
from resample_gui.core.runner import batch_size, ranges
from resample_gui.core.sample import shares_of_error, wanted_rows
from resample_gui.core.statistics.comparisons import CohensD, Difference, PairedDifference, Ratio
from resample_gui.core.statistics.summaries import Correlation

SIGNIFICANT = 0.05
Alternative = Annotated[
    Literal["two_sided", "less", "greater"],
    Labels(none="Automatic", two_sided="Either way", less="Less than by chance", greater="Greater than by chance"),
]


class PermutationTest(DataMethod):
    """Compare a statistic with its values when the data are shuffled so that nothing is going on."""

    label = "Permutation test"
    about = (
        "Shuffles the data so that any real difference, correlation or predictive skill is destroyed, and recomputes "
        "the statistic many times. The p-value is how often chance alone does as much as your data. It tests whether "
        "there is an effect; for its size, use the bootstrap."
    )
    kind: Literal["permutation_test"] = "permutation_test"
    statistic: Annotated[
        Difference | Ratio | CohensD | PairedDifference | Correlation | ModelScore, Field(discriminator="kind")
    ] = Field(title="Statistic", description="What to test.")
    resamples: Resamples = Field(
        9_999, description="How many shuffles to make. If there are no more arrangements, all are used."
    )
    alternative: Alternative | None = Field(
        None,
        title="Alternative",
        description="Which values count as extreme: by default either way, or for a model, better.",
    )
    studentize: bool = Field(
        True,
        title="Studentize",
        description="Divide the statistic by its standard error, take groups as the units, and allow for drift and "
        "memory. Without this, the test is right only if the shuffled rows are alike in every way.",
    )

    def stream(self, setting: Setting) -> Iterator[Forecast | Result]:
        result = self._continued(setting.earlier) or self._begin(setting)
        null = result.null
        yield Forecast(null.seconds * (result.total - result.done))
        if result.complete:
            yield result
        work = partial(_rearrange, null, None if result.exact else setting.draws.of("permutations"))
        each = batch_size(null.seconds + 1e-7, 30 * len(null.original))
        for piece in setting.run(work, ranges(result.done, result.total, each)):
            yield (result := replace(result, pieces=(*result.pieces, piece), done=result.done + len(piece)))

    def _begin(self, setting: Setting) -> "PermutationResult":
        statistic, uses = self.statistic, self.statistic.uses()
        rows = self.rows(setting.table, uses)
        shares = statistic.shares_of_error if isinstance(statistic, ModelScore) else partial(shares_of_error, statistic)
        notes = list(self.notes(setting.table, rows, uses, shares))
        natural, tests = "two_sided", choice if self.studentize else plain
        if isinstance(statistic, ModelScore):
            study = statistic.study(rows, setting.draws)
            (name, null), notes = of_model(statistic, study, self.studentize), notes + statistic.design_notes(study)
            natural, estimate = "greater" if study.metric.higher_is_better else "less", None
        else:
            rows, left_out = wanted_rows(rows, [statistic])
            estimator, notes = statistic.estimator(rows.table), notes + left_out
            name, estimate = estimator.names[0], float(estimator.original[0])
            if isinstance(statistic, Correlation):
                null = tests.of_correlation(statistic, rows)
            elif isinstance(statistic, PairedDifference):
                null = tests.of_pairs(statistic, rows)
            else:
                null = tests.of_two_groups(statistic, rows)
        if rows.groups is not None or rows.times is not None:
            notes.append(note(f"Chance is simulated by {null.arrangements.description}."))
        return PermutationResult(
            method=self,
            name=name,
            estimate=estimate,
            null=null,
            natural=natural,
            seed=setting.seed,
            rows_used=rows.table.rows,
            done=0,
            total=int(min(self.resamples, null.arrangements.count)),
            notes=tuple(notes),
        )

    def _continued(self, earlier: Result | None) -> "PermutationResult | None":
        if not isinstance(earlier, PermutationResult):
            return None
        if not self.differs_only_in(earlier.method, "resamples", "alternative"):
            return None
        result = replace(earlier, method=self, total=int(min(self.resamples, earlier.null.arrangements.count)))
        kept = earlier.replicates[: result.total * (result.exact == earlier.exact)]
        return replace(result, pieces=(kept,), done=len(kept))


def _rearrange(null: Null, draws: Draws | None, numbers: range) -> Floats:
    return null.statistic(
        null.arrangements.listed(numbers) if draws is None else null.arrangements.drawn(numbers, draws)
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class PermutationResult(Result):
    """`estimate` is the statistic on the data. It is None for a model, whose score is the test's observed value."""

    method: PermutationTest
    name: str
    estimate: float | None
    null: Null
    natural: str
    pieces: tuple[Floats, ...] = ()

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
    def _values(self) -> Floats:
        """An infinite value, such as a ratio over 0, still has a place in the order."""
        return self.replicates[~np.isnan(self.replicates)]

    def _tail(self, observed: float) -> tuple[float, int]:
        """The share of arrangements at least as extreme as this value, and how many such tails make the p-value."""
        values, tolerance, extra = self._values, self.null.tolerance, int(not self.exact)
        less, greater = (values <= observed + tolerance).sum(), (values >= observed - tolerance).sum()
        if self.alternative != "two_sided":
            hits, sides = less if self.alternative == "less" else greater, 1
        elif self.null.test:
            hits, sides = (np.abs(values) >= abs(observed) - tolerance).sum(), 1
        else:
            hits, sides = min(less, greater), 2
        return float((hits + extra) / (len(values) + extra)), sides

    @computed
    def least_p_value(self) -> float:
        """That of the most extreme arrangement. Ties, as among counts, can keep it well above 1 / arrangements."""
        if not len(self._values):
            return np.nan
        extremes = [self.observed, self._values.min(), self._values.max()]
        # Without ties, a drawn arrangement could have been more extreme than all those seen.
        tolerance = self.null.tolerance
        if not self.exact and (np.abs(self._values[:, None] - extremes[1:]) <= tolerance).sum(axis=0).min() < 2:
            extremes += [-np.inf, np.inf]
        return min(min(1.0, tail * sides) for tail, sides in map(self._tail, extremes))

    def _entries(self) -> Sequence[Entry]:
        failed, p_value, error, least = self.done - len(self._values), np.nan, np.nan, np.nan
        estimate = self.observed if self.estimate is None else self.estimate
        defined = np.isfinite(self.observed) and np.isfinite(estimate)
        if defined and failed <= MOST_FAILED * self.done and (self.complete or not self.exact):
            tail, sides = self._tail(self.observed)
            p_value, least = min(1, sides * tail), self.least_p_value
            error = 0 if self.exact else sides * np.sqrt(tail * (1 - tail) / len(self._values))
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
                warning(f"{entry.failed:,} of {self.done:,} shuffles gave no value, as after 0/0, and {effect}.")
            )
        if self.exact and not self.complete:
            problems.append(note("An exact p-value needs every arrangement, so there is none until the run ends."))
        if self.complete and (least := entry.more["least_p_value"]) is not None and least > SIGNIFICANT:
            problems.append(warning(self._why_out_of_reach(least)))
        return problems

    def _why_out_of_reach(self, least: float) -> str:
        limit = f"the p-value cannot fall below {least:.2g}"
        if not self.exact and 2 / (self.total + 1) > SIGNIFICANT:
            return f"With {self.total:,} resamples {limit}. Use more."
        if self.exact and 2 / self.total > SIGNIFICANT:
            return f"With {self.total:,} possible arrangements {limit}. More rows or groups are needed."
        return f"So many arrangements give the same value that {limit}. More varied rows are needed."
