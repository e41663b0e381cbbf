"""Passes over the rows of a matrix, a block at a time."""

from collections.abc import Callable

import numpy as np

from resample_gui.core.arrays import Array, Floats
from resample_gui.core.running.runner import across_cores, in_turn, ranges
from resample_gui.core.running.stopping import checkpoint

_BLOCK_CELLS = 1 << 16


def row_blocks(rows: int, width: int) -> list[slice]:
    """Blocks of rows that stay in the processor's cache."""
    # A length that is a power of two would map a whole column of a transposed block to the same cache lines.
    step = max(_BLOCK_CELLS // max(width, 1), 256) | 8
    return [slice(first, min(first + step, rows)) for first in range(0, rows, step)]


def long_blocks(rows: int, width: int) -> list[slice]:
    """Long enough that adding up their cross-products costs next to nothing, and short enough to stop between."""
    step = min(max(1_000_000_000 // max(width, 1) ** 2, 512), 8192)
    return [slice(first, first + step) for first in range(0, rows, step)]


def summed(work: Callable[[slice], Floats], blocks: list[slice], cells: int) -> Floats:
    """The sum over blocks, in at most 16 shares whatever the cores, so that every machine adds in the same order."""

    def add(share: range) -> Floats:
        return sum(in_turn(work, blocks[share.start + 1 : share.stop]), work(blocks[share.start]))

    first, *rest = across_cores(add, ranges(0, len(blocks), len(blocks) // 16 + 1), cells) or [work(slice(0))]
    return sum(rest, first)


def contiguous(matrix: Floats) -> Floats:
    """As `np.ascontiguousarray`, but along the longer side a block at a time, which is faster and can be stopped."""
    if matrix.flags.c_contiguous:
        return matrix
    copy = np.empty(matrix.shape)
    source, target = (matrix, copy) if matrix.shape[0] >= matrix.shape[1] else (matrix.T, copy.T)
    for block in row_blocks(*source.shape):
        checkpoint()
        target[block] = source[block]
    return copy


def enlarged(array: Array, shape: tuple[int, ...]) -> Array:
    """With zeros after its values along each axis."""
    larger = np.zeros(shape, array.dtype)
    larger[tuple(slice(size) for size in array.shape)] = array
    return larger
