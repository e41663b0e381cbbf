"""Sums over held-out predictions, from which every metric follows. Changing the metric therefore refits nothing.

Sums are (sums, candidates, parts), and those of several parts pool by adding.
"""

from collections.abc import Callable

import numpy as np

from resample_gui.core.arrays import Array, Floats, Ints
from resample_gui.core.design.design import Design
from resample_gui.core.linalg.blocks import row_blocks
from resample_gui.core.running.compiled import kernel
from resample_gui.core.running.stopping import checkpoint

# For any response: the rows, and a loss that the metric itself defines, with its square.
ROWS, OWN_LOSS, OWN_LOSS_SQUARED = range(3)
# For a number: sums of |error|, error², error⁴, and of the response and its square, measured from a typical value.
ABSOLUTE, SQUARED, FOURTH, RESPONSE, RESPONSE_SQUARED = range(3, 8)
_OF_NUMBER = 8
# For a category: each loss and its square; the pairs that AUC ranks rightly, and all of them; then `by_class`.
MISSES, MISSES_SQUARED, LOG_LOSS, LOG_LOSS_SQUARED, BRIER, BRIER_SQUARED, RANKED, PAIRS, RULED_OUT = range(3, 12)
_BY_CLASS = 12
LEAST_PROBABILITY = 1e-15
_TIED = 1e-12
_CELLS = 2_000_000
_MOST_PAIRED = 200


def by_class(sums: Floats) -> Floats:
    """Three arrays (classes, ...): rows rightly predicted as each class, predicted as it, and truly of it."""
    return sums[_BY_CLASS:].reshape(3, -1, *sums.shape[1:])


def votes(probabilities: Floats, positive: int = 0, threshold: float | None = None) -> Floats:
    """1 for the likeliest class. Classes that tie share it, so that their names cannot matter.

    With a threshold, a row is called positive if its probability reaches that, and otherwise the likeliest other class.
    """
    if threshold is not None:
        probabilities = probabilities.copy()
        probabilities[..., positive, :] = np.where(probabilities[..., positive, :] >= threshold - _TIED, 2, -1)
    top = (probabilities >= probabilities.max(axis=-2, keepdims=True) - _TIED).astype(float)
    top /= top.sum(axis=-2, keepdims=True)
    return top


class Scorer:
    """Adds up the usual losses, and the metric's `own_loss` if it has one."""

    def __init__(
        self,
        design: Design,
        positive: int,
        own_loss: Callable[[Floats, Array], Floats] | None = None,
        threshold: float | None = None,
    ) -> None:
        self.threshold = threshold
        self.y, self.classes, self.positive, self.own_loss = design.y, design.classes, positive, own_loss
        self.centre = design.outcome.origin(design.y)

    def serves(self, other: "Scorer") -> bool:
        """Whether its sums hold all that the other's would, for the same rows."""
        # With two classes, only a threshold makes them depend on which is positive.
        either = self.classes <= 2 and self.threshold is None
        same = self.threshold == other.threshold and (either or self.positive == other.positive)
        return same and other.own_loss in (None, self.own_loss)

    def __call__(self, predictions: Floats, y: Array, starts: Ints) -> Floats:
        step = _CELLS // max(predictions[0].size, 1) + 1
        if step < len(predictions):
            return np.concatenate(
                [self(predictions[at : at + step], y, starts) for at in range(0, len(predictions), step)], 1
            )
        checkpoint()
        sums = np.zeros(
            (_BY_CLASS + 3 * self.classes if self.classes else _OF_NUMBER, len(predictions), len(starts) - 1)
        )
        if self.own_loss is not None:
            _add_own(self.own_loss(predictions, y), starts, sums)
        if not self.classes:
            _add_errors(np.ascontiguousarray(predictions[:, 0]), y, starts, self.centre, sums)
            return sums
        predictions = np.ascontiguousarray(predictions)
        called = predictions if self.threshold is None else votes(predictions, self.positive, self.threshold)
        _add_classes(predictions, called, y, starts, sums)
        # A probability's bits sort as it does, which leaves the last bit free to carry the truth through the sort.
        keys = np.abs(predictions[:, self.positive]).view(np.uint64) << np.uint64(1) | (y == self.positive)
        for part in np.flatnonzero(np.diff(starts) > 1).tolist():
            keys[:, starts[part] : starts[part + 1]].sort()
        _add_ranks(keys, starts, sums)
        return sums

    def row_losses(self, predictions: Floats, y: Array, loss: int) -> Floats:
        """(candidates, rows): one of the losses, with each row as a part of its own."""
        blocks = row_blocks(len(y), _BY_CLASS + 3 * self.classes)
        each = (self(predictions[..., at], y[at], np.arange(at.stop - at.start + 1))[loss] for at in blocks)
        return np.concatenate([np.empty((len(predictions), 0)), *each], axis=1)

    def of_guess(self, guess: Floats) -> Floats:
        """(sums, 1): of giving all rows the same prediction."""
        if self.classes:
            return self.without_information(guess[None, :, None])
        return self(np.full((1, 1, len(self.y)), guess[0]), self.y, np.array([0, len(self.y)]))[..., 0]

    def without_information(self, predictions: Floats) -> Floats:
        """(sums, candidates): the means over every pairing of a prediction with a response, as if unrelated."""
        size = predictions.shape[2]
        whole = np.array([0, size])
        if self.classes:
            shares = np.bincount(self.y, minlength=self.classes) / len(self.y)
            parts = [
                share * self(predictions, np.full(size, level, np.int32), whole) for level, share in enumerate(shares)
            ]
            sums = np.sum(parts, axis=0)[..., 0] * (len(self.y) / size)
            sums[RANKED], sums[PAIRS] = 0.5, 1
            return sums
        sums, guesses = self(predictions, self.y, whole)[..., 0], predictions[:, 0] - self.centre
        y = np.sort(self.y - self.centre)
        running = np.concatenate([[0], np.cumsum(y)])
        for candidate, each in enumerate(guesses):
            checkpoint()
            # Searching in order is many times faster.
            below = np.searchsorted(y, each := np.sort(each))
            sums[SQUARED, candidate] = size * (y.var() + np.square(each - y.mean()).mean())
            sums[ABSOLUTE, candidate] = (each * (2 * below - size) + running[-1] - 2 * running[below]).mean()
        if self.own_loss is not None:
            # Evenly spaced quantiles stand for all the responses.
            count = min(len(y), _MOST_PAIRED)
            responses = np.sort(self.y)[((np.arange(count) + 0.5) * len(y) / count).astype(int)]
            losses = [self.own_loss(predictions, np.full(size, each)).sum(axis=1) for each in responses]
            sums[OWN_LOSS] = np.mean(losses, axis=0)
        return sums


def _add_own(losses: Floats, starts: Ints, sums: Floats) -> None:
    parts = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
    for candidate, each in enumerate(losses):
        sums[OWN_LOSS, candidate] = np.bincount(parts, each, len(starts) - 1)
        sums[OWN_LOSS_SQUARED, candidate] = np.bincount(parts, np.square(each), len(starts) - 1)


@kernel(reorder_sums=True)
def _add_errors(predictions: Floats, y: Floats, starts: Ints, centre: float, sums: Floats) -> None:
    for part in range(len(starts) - 1):
        truth = y[starts[part] : starts[part + 1]]
        for candidate in range(len(predictions)):
            guesses = predictions[candidate, starts[part] : starts[part + 1]]
            absolute = squared = fourth = response = response_squared = 0.0
            for i in range(len(truth)):
                error, centred = guesses[i] - truth[i], truth[i] - centre
                absolute += abs(error)
                squared += error * error
                fourth += (error * error) * (error * error)
                response += centred
                response_squared += centred * centred
            out = sums[:, candidate, part]
            out[ROWS], out[ABSOLUTE], out[SQUARED], out[FOURTH] = len(truth), absolute, squared, fourth
            out[RESPONSE], out[RESPONSE_SQUARED] = response, response_squared


@kernel()
def _add_classes(predictions: Floats, called: Floats, y: Ints, starts: Ints, sums: Floats) -> None:
    """A row's vote goes to the class that is highest in `called`."""
    classes = predictions.shape[1]
    for candidate in range(len(predictions)):
        shares, calls = predictions[candidate], called[candidate]
        for part in range(len(starts) - 1):
            out = sums[:, candidate, part]
            for i in range(starts[part], starts[part + 1]):
                top = brier = tied = 0.0
                for k in range(classes):
                    top = calls[k, i] if calls[k, i] > top else top
                    miss = shares[k, i] - (k == y[i])
                    brier += miss * miss
                for k in range(classes):
                    tied += calls[k, i] >= top - _TIED
                for k in range(classes):
                    out[_BY_CLASS + classes + k] += (calls[k, i] >= top - _TIED) / tied
                true = shares[y[i], i]
                hit = (calls[y[i], i] >= top - _TIED) / tied
                # With two classes the usual Brier score counts only one of them.
                brier /= 2 if classes == 2 else 1
                log_loss = -np.log(LEAST_PROBABILITY if true < LEAST_PROBABILITY else true)
                for position, loss in ((MISSES, 1 - hit), (LOG_LOSS, log_loss), (BRIER, brier)):
                    out[position] += loss
                    out[position + 1] += loss * loss
                out[ROWS] += 1
                out[RULED_OUT] += true < LEAST_PROBABILITY
                out[_BY_CLASS + y[i]] += hit
                out[_BY_CLASS + 2 * classes + y[i]] += 1


@kernel()
def _add_ranks(keys: Array, starts: Ints, sums: Floats) -> None:
    one = np.uint64(1)
    for candidate in range(len(keys)):
        for part in range(len(starts) - 1):
            below = level = positives = ranked = 0.0
            score = np.uint64(0)
            # Among equal scores the negatives sort first, so `level` is complete before a positive needs it.
            for key in keys[candidate, starts[part] : starts[part + 1]]:
                if key >> one != score:
                    score, below, level = key >> one, below + level, 0.0
                positive = float(key & one)
                ranked += positive * (below + level / 2)
                positives += positive
                level += 1 - positive
            sums[RANKED, candidate, part], sums[PAIRS, candidate, part] = ranked, positives * (below + level)
