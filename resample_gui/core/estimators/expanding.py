"""From how often each row was drawn to the drawn values themselves, for statistics that have no shortcut."""

import numpy as np

from resample_gui.core.arrays import Counts, Ints
from resample_gui.core.running.compiled import kernel

_AHEAD = 4


def positions(counts: Counts) -> Ints:
    """Each position in the flattened `counts`, as often as its count. `np.repeat` is several times slower."""
    flat = np.ascontiguousarray(counts).ravel()
    found = np.empty(int(flat.sum(dtype=np.uint32)) + _AHEAD, np.intp)
    _repeat(flat, found)
    return found[:-_AHEAD]


@kernel()
def _repeat(counts: Counts, found: Ints) -> None:
    filled = 0
    for position in range(len(counts)):
        # Writing ahead, to be overwritten, spares a branch on the count that no processor could predict.
        for copy in range(_AHEAD):
            found[np.uint64(filled + copy)] = position
        for copy in range(_AHEAD, counts[position]):
            found[filled + copy] = position
        filled += counts[position]
