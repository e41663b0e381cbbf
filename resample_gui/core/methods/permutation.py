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
from resample_gui.core.methods import nulls
from resample_gui.core.methods.base import DataMethod, Forecast, Setting
from resample_gui.core.methods.bootstrap import Resamples
from resample_gui.core.methods.nulls import ModelScore, Null
from resample_gui.core.problems import Problem, note, warning
from resample_gui.core.result import Entry, Result, computed
from resample_gui.core.runner import batch_size, ranges
from resample_gui.core.sample import wanted_rows
from resample_gui.core.statistics.comparisons import CohensD, Difference, PairedDifference, Ratio
from resample_gui.core.statistics.summaries import Correlation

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
        notes = list(self.notes(setting.table, rows, [name for name, field in uses if field != "predictors"]))
        natural = "two_sided"
        if isinstance(statistic, ModelScore):
            study = statistic.study(rows, setting.draws)
            null, natural = nulls.of_model(statistic, study), "greater" if study.metric.higher_is_better else "less"
            notes += statistic.design_notes(study)
        elif isinstance(statistic, Correlation):
            null = nulls.of_correlation(statistic, rows)
        elif isinstance(statistic, PairedDifference):
            null = nulls.of_pairs(statistic, rows)
        else:
            rows, left_out = wanted_rows(rows, [statistic])
            null, notes = nulls.of_two_groups(statistic, rows), notes + left_out
        if rows.groups is not None or rows.times is not None:
            notes.append(note(f"Chance is simulated by {null.arrangements.description}."))
        return PermutationResult(
            method=self,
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
    method: PermutationTest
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

    def _entries(self) -> Sequence[Entry]:
        # An infinite value, such as a ratio over 0, still has a place in the order.
        values = self.replicates[~np.isnan(self.replicates)]
        failed, p_value, error = self.done - len(values), np.nan, np.nan
        if np.isfinite(self.observed) and failed <= MOST_FAILED * self.done and (self.complete or not self.exact):
            tolerance, extra = self.null.tolerance, int(not self.exact)
            hits = {
                "less": (values <= self.observed + tolerance).sum(),
                "greater": (values >= self.observed - tolerance).sum(),
            }
            sides = 2 if self.alternative == "two_sided" else 1
            tail = (hits.get(self.alternative, min(hits.values())) + extra) / (len(values) + extra)
            p_value, error = min(1, sides * tail), extra * sides * np.sqrt(tail * (1 - tail) / len(values))
        return [Entry(self.null.name, self.observed, p_value=p_value, failed=failed, more={"p_value_error": error})]

    def _details(self) -> dict[str, Any]:
        return {"alternative": self.alternative, "exact": self.exact}

    def _problems(self) -> Sequence[Problem]:
        entry, problems = self.entries[0], []
        if entry.estimate is None:
            problems.append(
                warning(
                    f"The {entry.name} has no value on the data itself, as when a column is constant, "
                    "so it cannot be tested."
                )
            )
        elif entry.failed:
            effect = "were left out" if entry.p_value is not None else "the rest would mislead, so there is no p-value"
            problems.append(
                warning(f"{entry.failed:,} of {self.done:,} shuffles gave no value, as after 0/0, and {effect}.")
            )
        if self.exact and not self.complete:
            problems.append(note("An exact p-value needs every arrangement, so there is none until the run ends."))
        least = (2 if self.alternative == "two_sided" else 1) / (self.total + (not self.exact))
        if least > 0.05:
            what, remedy = (
                ("possible arrangements", "More rows or groups are needed") if self.exact else ("resamples", "Use more")
            )
            problems.append(
                warning(f"With {self.total:,} {what} the p-value cannot fall below {min(least, 1):.2g}. {remedy}.")
            )
        return problems
