"""Runs models over a plan of splits and gathers their tallies."""

from collections import Counter, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil
from typing import Any

import numpy as np

from resample_gui.core.arrays import Floats, Ints
from resample_gui.core.batch import Batch
from resample_gui.core.blocks import block_labels, needs_blocks, tally_by_block
from resample_gui.core.design import Design
from resample_gui.core.draws import Draws
from resample_gui.core.memory import require_memory
from resample_gui.core.models.base import Candidate, Fitting, Model, Remark
from resample_gui.core.models.learner import Learner, split_cost
from resample_gui.core.plans import Plan
from resample_gui.core.runner import CORES, TASK_SECONDS, Runner, batch_size, once
from resample_gui.core.tallies import Tally


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Predictions (candidates, classes or 1, tested rows), with each one's row and fold."""

    predictions: Floats
    rows: Ints
    folds: Ints


@dataclass(frozen=True, eq=False)
class Piece:
    """What one task returns. `held_out` covers only the first repeat, so memory stays bounded as repeats grow."""

    splits: int
    training_rows: int
    tallies: Floats
    remarks: frozenset[Remark]
    held_out: HeldOut | None = None
    chosen: Ints | None = None
    by_block: Floats | None = None


def told_apart(models: Sequence[Model]) -> Iterator[Candidate]:
    """Every candidate, with its curve numbered, and a number added to a name that is already taken."""
    seen: Counter[str] = Counter()
    curves: dict[tuple[int, str], int] = {}
    for position, model in enumerate(models):
        for candidate in model.candidates():
            seen[candidate.name] += 1
            copy, curve = seen[candidate.name], curves.setdefault((position, candidate.family), len(curves))
            name = candidate.name if copy == 1 else f"{candidate.name} ({copy})"
            yield replace(candidate, name=name, curve=curve, copy=copy)


class Contest:
    """Models that share a design."""

    def __init__(self, models: Sequence[Model], design: Design, positive: int, draws: Draws) -> None:
        self.models, self.design, self.draws = models, design, draws
        self.tally = Tally(design, positive)
        self.candidates = list(told_apart(models))

    def check(self, plan: Plan) -> None:
        for model in self.models:
            model.check(self.design, plan.training)
        rows, widths = self.design.rows, [model.width(self.design) for model in self.models]
        matrices = sum(3 * rows * width + 6 * min(rows, width) ** 2 for width in widths)
        # Each core may hold a copy of the training rows.
        matrices += min(CORES, len(plan)) * rows * len(self.design.predictors)
        classes = max(self.design.classes, 1)
        parts = 1 if plan.one_out else len(plan)
        kept = len(self.candidates) * (2 * rows * classes + 3 * parts * (10 + 3 * classes))
        require_memory(8 * (matrices + kept), "Use fewer predictors, swept values, repeats or rows.")

    @once
    def learners(self) -> list[Learner]:
        return [Learner(model, self.design) for model in self.models]

    def cost(self, plan: Plan) -> tuple[float, float]:
        """Rough seconds and bytes for one split."""
        costs = [split_cost(model, plan) for model in self.models]
        return sum(cost[0] for cost in costs), max(cost[1] for cost in costs) + 3 * plan.counted * self.design.rows

    def predict(self, batch: Batch, fitting: Fitting) -> tuple[Floats, Ints | None]:
        """Predictions, and the candidate chosen in each split where there is a choice."""
        parts = [learner.predict(batch, fitting) for learner in self.learners]
        return parts[0] if len(parts) == 1 else np.concatenate(parts), None

    @cached_property
    def fitted(self) -> Floats:
        """The predictions of a fit to all rows, on those rows."""
        return self.predict(Batch.everything(self.design.rows), Fitting(self.draws, set()))[0]

    @cached_property
    def apparent(self) -> Floats:
        """(sums, candidates): the tallies behind the training error."""
        return self.tally(self.fitted, self.design.y, np.array([0, self.design.rows]))[..., 0]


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
    """A contest over a plan, with the pieces finished so far."""

    contest: Contest
    plan: Plan
    pieces: tuple[Piece, ...] = ()
    done: int = 0

    def stream(self, run: Runner) -> Iterator["Evaluation"]:
        # Made before the tasks start, or each worker of a cluster would make its own.
        _ = self.contest.learners
        evaluation = self
        for piece in run(self.work, self._tasks()):
            evaluation = Evaluation(
                self.contest, self.plan, (*evaluation.pieces, piece), evaluation.done + piece.splits
            )
            yield evaluation

    def finish(self, run: Runner) -> "Evaluation":
        return deque(self.stream(run), maxlen=1)[0]

    @cached_property
    def _cost(self) -> tuple[float, float]:
        return self.contest.cost(self.plan)

    @property
    def seconds(self) -> float:
        """Each shortcut takes about one plain fit to set up."""
        return sum(model.cost(self.plan.design) for model in self.contest.models) / 2 + self._cost[0] * len(self.plan)

    def _tasks(self) -> "_Tasks":
        plan, (seconds, size) = self.plan, self._cost
        each = batch_size(seconds + 1e-8 * plan.tested, size)
        if any(model.stacks_splits for model in self.contest.models):
            each = max(each, min(batch_size(seconds / 4, size), 16))
        if each < plan.folds and not (plan.one_out or plan.counted):
            # Part of a repeat must shuffle all its rows, so a quick repeat is not worth dividing.
            each = max(each, batch_size(seconds * TASK_SECONDS / (1e-7 * plan.design.rows), size / 8))
        if each >= plan.folds:
            return _Tasks(len(plan), 1, each - each % plan.folds)
        return _Tasks(plan.folds, plan.repeats, ceil(plan.folds / ceil(plan.folds / each)))

    def work(self, splits: range) -> Piece:
        batch, starts = self.plan.scored(splits)
        fitting = Fitting(self.contest.draws, set())
        predictions, chosen = self.contest.predict(batch, fitting)
        tallies = self.contest.tally(predictions, self.plan.design.y.take(batch.rows), starts)
        trained = len(batch) * batch.size - len(batch.rows) if batch.counts is None else int(batch.counts.sum())
        if self.plan.parts_each > 1:
            tested = np.repeat(np.arange(len(starts) - 1) % self.plan.parts_each == 0, np.diff(starts))
            sizes = np.diff(starts)[:: self.plan.parts_each]
            predictions, batch = predictions[..., tested], Batch(batch.size, batch.rows[tested], np.cumsum([0, *sizes]))
        by_block = None
        if self._blocks is not None:
            # Under leave-one-out no split has a pair of rows, so they are pooled.
            owners = np.zeros(len(batch.rows), np.intp) if self.plan.one_out else batch.owners
            by_block = tally_by_block(self.contest.tally, predictions, batch.rows, owners, self._blocks)
        held_out = self._of_first_repeat(splits, batch, predictions)
        return Piece(len(splits), trained, tallies, frozenset(fitting.remarks), held_out, chosen, by_block)

    @once
    def _blocks(self) -> Ints | None:
        """Blocks serve a choice among candidates, and rows that depend on one another."""
        design = self.plan.design
        wanted = len(self.contest.candidates) > 1 or design.groups is not None or design.times is not None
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
        return sum(piece.training_rows for piece in self.pieces) / self.done

    @property
    def training_share(self) -> float:
        return self.training_rows / self.plan.design.rows

    @cached_property
    def by_block(self) -> Floats | None:
        """(sums, candidates, blocks), added over every split so far."""
        blocks = [piece.by_block for piece in self.pieces if piece.by_block is not None]
        return np.sum(blocks, axis=0) if blocks else None

    @property
    def remarks(self) -> set[Remark]:
        return set().union(*(piece.remarks for piece in self.pieces))

    @cached_property
    def tallies(self) -> Floats:
        """(sums, candidates, repeats, parts) of the whole repeats so far, or else of the first as far as it goes."""
        joined = np.concatenate([piece.tallies for piece in self.pieces], axis=2)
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
