"""The area under the ROC curve of one marker, with the rows sorted only once."""

import numpy as np

from resample_gui.core.arrays import Counts, Floats, Ints, Mask
from resample_gui.core.estimators.base import Estimator
from resample_gui.core.estimators.spearman import Ranking
from resample_gui.core.running.compiled import kernel


class Concordance(Estimator):
    """Of all pairs of a `positive` row and another, the share in which the positive is higher. Ties count as half."""

    failure = "the resample had no row of one class. More rows, or more groups, are needed"

    def __init__(self, x: Floats, positive: Mask) -> None:
        self.rows, self.positive, self.ranking = len(x), positive, Ranking(x)
        self.samples = positive.astype(np.intp)
        self._places = 2 * self.ranking.level + positive

    def values(self, counts: Counts) -> Floats:
        found, drawn = np.empty((len(counts), 1)), np.empty(2 * int(self.ranking.level.max()) + 2, np.int32)
        _concordance(np.ascontiguousarray(counts), self._places, drawn, found)
        return found

    def leaving_out(self, groups: Ints | None, count: int) -> Floats | None:
        if groups is not None:
            return None
        positives = self.positive.sum()
        others = self.rows - positives
        # For each row, its concordant pairs less its discordant ones.
        own = np.where(
            self.positive,
            -self.ranking.above_less_below((~self.positive).astype(float)),
            self.ranking.above_less_below(self.positive.astype(float)),
        )
        pairs = np.where(self.positive, (positives - 1) * others, positives * (others - 1))
        return (0.5 + (own[self.positive].sum() - own) / (2 * pairs))[:, None]


@kernel()
def _concordance(counts: Counts, places: Ints, drawn: Ints, found: Floats) -> None:
    """`drawn` is scratch: for each distinct value in order, how many others and how many positives have it."""
    for resample in range(len(counts)):
        for place in range(len(drawn)):
            drawn[place] = 0
        for i in range(len(places)):
            drawn[np.uint32(places[i])] += counts[resample, i]
        others = positives = twice = 0
        for place in range(0, len(drawn), 2):
            twice += drawn[place + 1] * (2 * others + drawn[place])
            others += drawn[place]
            positives += drawn[place + 1]
        found[resample, 0] = twice / (2.0 * others * positives)
