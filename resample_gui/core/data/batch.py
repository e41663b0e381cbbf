"""A batch of splits: for each, the rows to train on and the rows to test."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from resample_gui.core.arrays import Counts, Ints, Mask

_PIECE_CELLS = 1 << 16


@dataclass(frozen=True, eq=False)
class Batch:
    """Split i tests `rows[starts[i]:starts[i + 1]]`, out of `size` rows in all.

    It trains on `counts[i]` copies of each row or, where `counts` is None, on every row that it does not test.
    Where `partition` is not 0, that many leading splits test every row exactly once between them.
    """

    size: int
    rows: Ints
    starts: Ints
    counts: Counts | None = None
    partition: int = 0

    @classmethod
    def of_tests(cls, size: int, tests: Sequence[Ints], counts: Counts | None = None) -> "Batch":
        return cls(size, np.concatenate(tests), np.cumsum([0, *map(len, tests)]), counts)

    @classmethod
    def everything(cls, size: int) -> "Batch":
        """One split that trains and tests on all rows."""
        return cls.of_tests(size, [np.arange(size)], np.ones((1, size), np.uint8))

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def sizes(self) -> Ints:
        return np.diff(self.starts)

    @cached_property
    def owners(self) -> Ints:
        """The split that each of `rows` belongs to."""
        return np.repeat(np.arange(len(self)), self.sizes)

    @cached_property
    def leaves_one_out(self) -> bool:
        return self.counts is None and len(self.rows) == len(self) and bool((self.sizes == 1).all())

    def span(self, split: int) -> slice:
        return slice(self.starts[split], self.starts[split + 1])

    def training(self, split: int) -> Ints:
        """The training rows of one split, with a row repeated as often as it was drawn."""
        counts = self.training_counts(range(split, split + 1))[0]
        return np.flatnonzero(counts.view(bool)) if counts.max() < 2 else np.repeat(np.arange(self.size), counts)

    def training_counts(self, splits: range | None = None) -> Counts:
        first, stop = (0, len(self)) if splits is None else (splits.start, splits.stop)
        if self.counts is not None:
            return self.counts[first:stop]
        counts = np.ones((stop - first, self.size), np.uint8)
        tested = slice(self.starts[first], self.starts[stop])
        counts[self.owners[tested] - first, self.rows[tested]] = 0
        return counts

    def among(self, wanted: Mask) -> "Batch":
        """The same splits with only the wanted rows tested and, where they are counted, trained on."""
        kept = wanted[self.rows]
        starts = np.concatenate([[0], np.cumsum(kept)])[self.starts]
        return Batch(self.size, self.rows[kept], starts, None if self.counts is None else self.counts * wanted)

    def only(self, splits: Mask) -> "Batch":
        starts = np.concatenate([[0], np.cumsum(self.sizes[splits])])
        return Batch(
            self.size, self.rows[splits[self.owners]], starts, None if self.counts is None else self.counts[splits]
        )

    def pieces(self, width: int) -> list[tuple[Ints, Ints]]:
        """The tested rows as cache-sized stacks: splits (s,), and their positions in `rows` (s, m).

        Splits of one size are stacked together, and a large split comes in several pieces.
        """
        most = max(_PIECE_CELLS // width, 256)
        pieces: list[tuple[Ints, Ints]] = []
        for size in np.unique(self.sizes[self.sizes > 0]).tolist():
            alike = np.flatnonzero(self.sizes == size)
            height = max(1, most // size)
            for first in range(0, len(alike), height):
                splits = alike[first : first + height]
                for offset in range(0, size, most):
                    pieces.append((splits, self.starts[splits, None] + np.arange(offset, min(offset + most, size))))
        return pieces

    def trains_on_every_level(self, codes: Ints, totals: Ints) -> Mask:
        """For each split, whether it trains on every level that occurs; `totals` counts the rows of each level."""
        fewest = totals[totals > 0].min()
        if self.counts is not None:
            # Some of each level's rows are nearly always enough to show that it is there.
            sample, levels = slice(None, None, fewest // 50 + 1), np.count_nonzero(totals)
            return np.array(
                [
                    any(np.count_nonzero(np.bincount(codes[rows], counts[rows])) == levels for rows in (sample, ...))
                    for counts in self.counts
                ]
            )
        covered = np.ones(len(self), bool)
        if fewest <= self.sizes.max():
            pairs, tested = np.unique(self.owners * len(totals) + codes[self.rows], return_counts=True)
            covered[pairs[tested == totals[pairs % len(totals)]] // len(totals)] = False
        return covered
