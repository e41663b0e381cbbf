"""Runs models over a plan of splits and gathers their sums."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from math import ceil, prod
from typing import Any

import numpy as np

from resample_gui.core.arrays import Floats, Ints
from resample_gui.core.data.batch import Batch
from resample_gui.core.models.remarks import FitContext, Remark
from resample_gui.core.prediction.blocks import block_labels, needs_blocks, sums_by_block
from resample_gui.core.prediction.comparison import Comparison
from resample_gui.core.prediction.plans import Plan
from resample_gui.core.prediction.workload import fit_seconds, shares_a_path, stacks_splits
from resample_gui.core.running.forecast import Cost, Work
from resample_gui.core.running.runner import TASK_SECONDS, Runner, batch_size, once

_MOST_PREDICTIONS_KEPT = 8_000_000
_MOST_SIDE_BY_SIDE = 5


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Predictions (candidates, classes or 1, tested rows), with each one's row and fold."""

    predictions: Floats
    rows: Ints
    folds: Ints


@dataclass(frozen=True, eq=False)
class TaskResult:
    """What one task returns. `held_out` covers only the first repeat, so memory stays bounded as repeats grow.

    All the `predictions` are there only if those of the whole plan are few.
    """

    splits: range
    training_rows: int
    sums: Floats
    remarks: frozenset[Remark]
    held_out: HeldOut | None = None
    chosen: Ints | None = None
    by_block: Floats | None = None
    predictions: Floats | None = None


class _Tasks(Sequence[range]):
    """Ranges of at most `most` splits that cross the edge of no span. There may be too many to list."""

    def __init__(self, span: int, spans: int, most: int) -> None:
        self.span, self.spans, self.most, self.pieces = span, spans, most, -(-span // most)

    def __len__(self) -> int:
        return self.spans * self.pieces

    def __getitem__(self, position: Any) -> Any:
        span, piece = divmod(range(len(self))[position], self.pieces)
        return range(span * self.span, (span + 1) * self.span)[piece * self.most : (piece + 1) * self.most]


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A comparison over a plan, with the pieces finished so far."""

    comparison: Comparison
    plan: Plan
    pieces: tuple[TaskResult, ...] = ()
    done: int = 0

    def stream(self, run: Runner) -> Iterator["Evaluation"]:
        # Made before the tasks start, or each worker of a cluster would make its own.
        _ = self.comparison.predictors
        evaluation = self
        for piece in run(self.work, self._tasks()):
            evaluation = Evaluation(
                self.comparison, self.plan, (*evaluation.pieces, piece), evaluation.done + len(piece.splits)
            )
            yield evaluation

    def finish(self, run: Runner) -> "Evaluation":
        return deque(self.stream(run), maxlen=1)[0]

    @cached_property
    def _cost(self) -> Cost:
        return self.comparison.cost(self.plan)

    @property
    def seconds(self) -> float:
        """Each shortcut takes about half a plain fit to set up."""
        fits = sum(fit_seconds(model, self.comparison.design) for model in self.comparison.models)
        return fits / 2 + self._cost.seconds * len(self.plan)

    @property
    def workload(self) -> Work:
        first = self._tasks()[0]
        return Work(self.seconds, partial(self.work, first), len(first) / len(self.plan))

    def _tasks(self) -> "_Tasks":
        plan, (seconds, size) = self.plan, self._cost
        each = batch_size(seconds + 1e-8 * plan.tested, size)
        if any(stacks_splits(model, plan.design) for model in self.comparison.models):
            each = max(each, min(batch_size(seconds / 4, size), 16))
        if any(shares_a_path(model, plan.design) for model in self.comparison.models):
            each = max(each, min(batch_size(1e-9, size / 8), _MOST_SIDE_BY_SIDE))
        if each < plan.folds and not (plan.one_out or plan.counted):
            # Part of a repeat must shuffle all its rows, so a quick repeat is not worth dividing.
            each = max(each, batch_size(seconds * TASK_SECONDS / (1e-7 * plan.design.rows), size / 8))
        if each >= plan.folds:
            return _Tasks(len(plan), 1, each - each % plan.folds)
        return _Tasks(plan.folds, plan.repeats, ceil(plan.folds / ceil(plan.folds / each)))

    def work(self, splits: range) -> TaskResult:
        batch, starts = self.plan.scored(splits)
        context = FitContext(self.comparison.draws, set())
        predictions, chosen = self.comparison.predict(batch, context)
        return self._scored(splits, batch, starts, predictions, chosen, frozenset(context.remarks))

    def _scored(
        self,
        splits: range,
        batch: Batch,
        starts: Ints,
        predictions: Floats,
        chosen: Ints | None,
        remarks: frozenset[Remark],
    ) -> TaskResult:
        few = len(self.plan) * self.plan.tested * prod(predictions.shape[:2]) <= _MOST_PREDICTIONS_KEPT
        kept = predictions if few else None
        sums = self.comparison.scorer(predictions, self.plan.design.y.take(batch.rows), starts)
        trained = len(batch) * batch.size - len(batch.rows) if batch.counts is None else int(batch.counts.sum())
        if self.plan.parts_each > 1:
            tested = np.repeat(np.arange(len(starts) - 1) % self.plan.parts_each == 0, np.diff(starts))
            sizes = np.diff(starts)[:: self.plan.parts_each]
            predictions, batch = predictions[..., tested], Batch(batch.size, batch.rows[tested], np.cumsum([0, *sizes]))
        by_block = None
        if self._blocks is not None:
            # Under leave-one-out no split has a pair of rows, so they are pooled.
            owners = np.zeros(len(batch.rows), np.intp) if self.plan.one_out else batch.owners
            by_block = sums_by_block(self.comparison.scorer, predictions, batch.rows, owners, self._blocks)
        held_out = self._of_first_repeat(splits, batch, predictions)
        return TaskResult(splits, trained, sums, remarks, held_out, chosen, by_block, kept)

    def scored_by(self, comparison: Comparison) -> "Evaluation | None":
        """With another scorer and no new fit, if its predictions are still at hand."""
        other, pieces = Evaluation(comparison, self.plan), []
        for piece in self.pieces:
            if (predictions := self.predictions_in(piece)) is None:
                return None
            pieces.append(
                other._scored(piece.splits, *self.plan.scored(piece.splits), predictions, piece.chosen, piece.remarks)
            )
        return replace(other, pieces=tuple(pieces), done=self.done)

    def predictions_in(self, piece: TaskResult) -> Floats | None:
        if piece.predictions is None and piece.held_out and self.plan.repeats == self.plan.parts_each == 1:
            return piece.held_out.predictions
        return piece.predictions

    @once
    def _blocks(self) -> Ints | None:
        """Blocks serve a choice among candidates, and rows that depend on one another."""
        design = self.plan.design
        wanted = len(self.comparison.candidates) > 1 or design.groups is not None or design.times is not None
        return block_labels(self.plan) if wanted and needs_blocks(self.plan) else None

    def _of_first_repeat(self, splits: range, batch: Batch, predictions: Floats) -> HeldOut | None:
        if splits.start >= self.plan.folds:
            return None
        count, rows = batch.starts[min(self.plan.folds - splits.start, len(batch))], batch.rows
        if count < len(rows):
            predictions, rows = predictions[..., :count].copy(), rows[:count].copy()
        sizes = batch.sizes[: self.plan.folds]
        folds = np.arange(splits.start, splits.start + len(sizes), dtype=np.int32).repeat(sizes)
        return HeldOut(predictions, rows, folds)

    @property
    def complete(self) -> bool:
        return self.done == len(self.plan)

    @cached_property
    def training_rows(self) -> float:
        """The mean size of a training set."""
        if self.plan.apart:
            return self.plan.training
        return sum(piece.training_rows for piece in self.pieces) / self.done

    @property
    def training_share(self) -> float:
        return self.training_rows / self.comparison.design.rows

    @cached_property
    def by_block(self) -> Floats | None:
        """(sums, candidates, blocks), added over every split so far."""
        blocks = [piece.by_block for piece in self.pieces if piece.by_block is not None]
        return np.sum(blocks, axis=0) if blocks else None

    @property
    def remarks(self) -> set[Remark]:
        return set().union(*(piece.remarks for piece in self.pieces))

    @cached_property
    def sums(self) -> Floats:
        """(sums, candidates, repeats, parts) of the whole repeats so far, or else of the first as far as it goes."""
        joined = np.concatenate([piece.sums for piece in self.pieces], axis=2)
        if self.plan.one_out:
            return joined.sum(axis=2)[..., None, None]
        parts = min(self.plan.folds, self.done) * self.plan.parts_each
        return joined[..., : joined.shape[2] // parts * parts].reshape(*joined.shape[:2], -1, parts)

    @cached_property
    def held_out(self) -> HeldOut | None:
        parts = [piece.held_out for piece in self.pieces if piece.held_out is not None]
        if len(parts) < 2:
            return parts[0] if parts else None
        columns = zip(*((part.predictions, part.rows, part.folds) for part in parts))
        return HeldOut(*(np.concatenate(column, axis=-1) for column in columns))
