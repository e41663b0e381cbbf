"""The jackknife: a standard error and bias from leaving out each row in turn."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any, Literal

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.data.table import Column
from resample_gui.core.inference.block_length import automatic_length
from resample_gui.core.inference.jackknife import LeavingOut
from resample_gui.core.inference.sample import Sample
from resample_gui.core.inference.schemes import consecutive_blocks
from resample_gui.core.methods.base import RunContext
from resample_gui.core.methods.estimation import Estimation
from resample_gui.core.problems import Fix, Problem, note, quoted, warning
from resample_gui.core.result import Entry, Result, computed
from resample_gui.core.running.forecast import Forecast
from resample_gui.core.running.memory import require_memory


class Jackknife(Estimation):
    """Recompute a statistic without each row, or group, in turn."""

    label = "Jackknife"
    about = (
        "Leaves out each row in turn and recomputes the statistic. It gives a standard error and a bias with no "
        "randomness, and shows which rows matter most. It is unreliable for medians and quantiles; bootstrap those."
    )
    kind: Literal["jackknife"] = "jackknife"

    def stream(self, context: RunContext) -> Iterator[Forecast | Result]:
        sample, notes = self.sample(context)
        units = sample.units
        if self.order_by is not None:
            units = consecutive_blocks(sample.table.rows, automatic_length(sample, stationary=False))
            notes = (
                *notes,
                note(f"The rows are in time order, so {len(units):,} consecutive blocks are left out in turn."),
            )
        require_memory(24 * len(units) * len(sample.estimator.names), "Use fewer statistics, levels or rows.")
        leaving = LeavingOut(sample.estimator, units)
        yield Forecast([leaving.workload])
        pieces: list[Floats] = []
        done = 0
        for piece in leaving.parts(context.run):
            pieces.append(piece)
            done += len(piece)
            yield JackknifeResult(
                method=self,
                sample=sample,
                leaving=leaving,
                pieces=tuple(pieces),
                seed=context.seed,
                rows_used=sample.rows_used,
                done=done,
                total=len(units),
                notes=notes,
            )


@dataclass(frozen=True, eq=False, kw_only=True)
class JackknifeResult(Result):
    method: Jackknife
    sample: Sample
    leaving: LeavingOut
    pieces: tuple[Floats, ...]

    @property
    def columns(self) -> Sequence[Column]:
        return self.sample.table.columns

    @computed
    def replicates(self) -> Floats:
        """(units, names): the values without each unit."""
        return self.pieces[0] if len(self.pieces) == 1 else np.concatenate(self.pieces)

    def unit_name(self, unit: int) -> str:
        rows, units = self.sample.rows, self.leaving.units
        row = units.first_rows[unit]
        if rows.groups is not None:
            return f"{rows.groups.name} = {rows.groups.spell(rows.groups.values[row])}"
        if rows.times is not None and not units.are_rows:
            return f"the block from {rows.times.name} = {rows.times.spell(rows.times.values[row])}"
        return f"row {1 + (row if rows.table.kept is None else rows.table.kept[row])}"

    def influential(self, position: int, count: int = 5) -> list[tuple[int, float]]:
        """The units whose removal changes one statistic most, each with that change."""
        changes = self.replicates[:, position] - self.sample.estimator.original[position]
        sizes = np.nan_to_num(np.abs(changes))
        largest = np.argpartition(-sizes, min(count, len(sizes)) - 1)[:count]
        return [
            (int(unit), float(changes[unit])) for unit in sorted(largest, key=lambda i: (-sizes[i], i)) if sizes[unit]
        ]

    def _entries(self) -> Sequence[Entry]:
        estimator, values = self.sample.estimator, self.replicates
        unknown = np.full(len(estimator.names), np.nan)
        errors = self.leaving.standard_errors(values) if self.complete else unknown
        biases = self.leaving.biases(values) if self.complete else unknown
        errors, biases = (np.where(estimator.jumping, np.nan, figures) for figures in (errors, biases))
        failed = (~np.isfinite(values)).sum(axis=0).tolist()
        figures = zip(estimator.names, estimator.original, errors, biases, failed)
        return [
            Entry(name, estimate, se, failed=count, more={"bias": bias}) for name, estimate, se, bias, count in figures
        ]

    def _details(self) -> dict[str, Any]:
        names = enumerate(self.sample.estimator.names)
        return {
            "influential": {
                name: {self.unit_name(unit): by for unit, by in self.influential(i) if np.isfinite(by)}
                for i, name in names
            }
        }

    def _problems(self) -> Sequence[Problem]:
        problems = []
        if not self.complete:
            problems.append(note("The standard error needs every row's turn, so there is none until the run ends."))
        failed: dict[str, list[str]] = {}
        for entry, cause in zip(self.entries, self.sample.estimator.failures):
            if entry.failed or entry.estimate is None:
                failed.setdefault(cause, []).append(entry.name)
        for cause, names in failed.items():
            problems.append(warning(f"There is no value of {quoted(names, 3)} once some rows are left out: {cause}."))
        if steady := [entry.name for entry in self.entries if entry.se == 0]:
            problems.append(
                warning(
                    f"Leaving out rows never changes {quoted(steady, 3)}, so the standard error is 0. That does not "
                    "make it certain."
                )
            )
        if jumping := list(compress(self.sample.estimator.names, self.sample.estimator.jumping)):
            problems.append(
                warning(
                    f"There is no standard error or bias for {quoted(jumping, 3)}. A median or quantile moves in "
                    "jumps, so the jackknife's are wrong at any sample size. Use the bootstrap.",
                    Fix("Use the bootstrap", {"method": {"kind": "bootstrap"}}),
                )
            )
        return problems
