"""Random draws that depend only on the seed, their purpose and the resample's number.

The generator is SplitMix64 used as a hash of a counter. Whole numbers come from Lemire's multiply-and-shift,
with the rejection step that makes them exactly uniform.
"""

import hashlib
from dataclasses import dataclass
from typing import Any

import numpy as np

from resample_gui.core.arrays import Array, Counts, Floats, Ints
from resample_gui.core.running.compiled import kernel

U = np.uint64
_STEP, _LOW, _HALF = U(0x9E3779B97F4A7C15), U(0xFFFFFFFF), U(32)
_BLOCK = 256
# With only this many draws made at a time, a processor makes the next in its vector units while it counts these.
_FEW = 32


@dataclass(frozen=True)
class Draws:
    """Each method returns one row for each of `numbers`. Strata are given by their edges, from 0 to the total."""

    key: int

    def of(self, purpose: str | int) -> "Draws":
        """An independent family of draws."""
        digest = hashlib.blake2b(f"{self.key}/{purpose}".encode(), digest_size=8).digest()
        return Draws(int.from_bytes(digest, "little"))

    def counts(self, numbers: range, edges: Ints) -> Counts:
        """How often each unit is drawn when each stratum is resampled with replacement.

        A byte is enough: the chance that a count reaches 256 is below 1/256!, or 1e-500, at any size.
        """
        counts = np.zeros((len(numbers), edges[-1]), np.uint8)
        _count(self._streams(numbers), np.asarray(edges, np.int64), counts, *_scratch())
        return counts

    def integers(self, numbers: range, bound: int, size: int) -> Ints:
        """`size` whole numbers from 0 up to but not including `bound`."""
        drawn = np.empty((len(numbers), size), np.int32)
        _collect(self._streams(numbers), U(bound), drawn, *_scratch())
        return drawn

    def shuffles(self, numbers: range, values: Array, edges: Ints | None = None) -> Array:
        """`values`, which are int32 or uint8, shuffled within each stratum."""
        shuffled = np.tile(values, (len(numbers), 1))
        _shuffle(self._streams(numbers), np.asarray([0, len(values)] if edges is None else edges, np.int64), shuffled)
        return shuffled

    def uniforms(self, numbers: range, size: int) -> Floats:
        """Strictly between 0 and 1."""
        return ((self._words(numbers, size) >> U(12)) + 0.5) * 2.0**-52

    def coins(self, numbers: range, size: int) -> Counts:
        """0 or 1."""
        return np.unpackbits(self._words(numbers, -(-size // 64)).view(np.uint8), axis=1, count=size)

    def normals(self, numbers: range, size: int) -> Floats:
        from scipy.special import ndtri

        return ndtri(self.uniforms(numbers, size))

    def _words(self, numbers: range, size: int) -> Array:
        return _mix(self._streams(numbers)[:, None] + np.arange(size, dtype=U) * _STEP)

    def _streams(self, numbers: range) -> Array:
        return _mix(U(self.key) + np.arange(numbers.start, numbers.stop, dtype=U) * _STEP)


def seeded(seed: int) -> Draws:
    return Draws(seed).of("seed")


def _scratch() -> tuple[Array, Array]:
    pairs = np.empty(_FEW // 2, U)
    return pairs, pairs.view(np.uint32)


def _mix(word: Any) -> Any:
    word = (word ^ (word >> U(30))) * U(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> U(27))) * U(0x94D049BB133111EB)
    return word ^ (word >> U(31))


def _threshold(bound: Any) -> Any:
    """A draw is rejected if the low half of its product is below this."""
    return np.uint32(((_LOW + U(1)) - bound) % bound)


def _product(state: Any, bound: Any, i: int) -> Any:
    """Of a block's i-th 32 bits and the bound. Its high half is the draw."""
    return ((_mix(state + U(i // 2) * _STEP) >> U(i % 2 * 32)) & _LOW) * bound


def _fill(state: Any, bound: Any, pairs: Array, least: Any) -> Any:
    """The next few draws, two to a word, none rejected. Returns the least low half so far."""
    for i in range(_FEW // 2):
        word = _mix(state + U(i) * _STEP)
        first, second = (word & _LOW) * (bound & _LOW), (word >> _HALF) * (bound & _LOW)
        pairs[i] = (first >> _HALF) | (second & ~_LOW)
        lower = np.uint32(first) if np.uint32(first) < np.uint32(second) else np.uint32(second)
        least = lower if lower < least else least
    return least


@kernel(_mix, _threshold, _product, _fill)
def _count(streams: Array, edges: Ints, counts: Counts, pairs: Array, few: Array) -> None:
    """Every draw is counted at once, and the rare one that should have been rejected is taken back."""
    for resample in range(len(streams)):
        state = streams[resample]
        for stratum in range(len(edges) - 1):
            units = counts[resample, edges[stratum] : edges[stratum + 1]]
            left, bound = len(units), U(len(units))
            threshold = _threshold(bound)
            while left:
                wanted, least = left if left < _BLOCK else _BLOCK, np.uint32(_LOW)
                for first in range(0, wanted, _FEW):
                    least = _fill(state + U(first // 2) * _STEP, bound, pairs, least)
                    if wanted - first >= _FEW:
                        for i in range(_FEW):
                            units[few[i]] += 1
                    else:
                        for i in range(wanted - first):
                            units[few[i]] += 1
                if least < threshold:
                    for i in range(wanted):
                        product = _product(state, bound, i)
                        if (product & _LOW) < threshold:
                            units[product >> _HALF] -= 1
                            left += 1
                state += U(_BLOCK) * _STEP
                left -= wanted


@kernel(_mix, _threshold, _product, _fill)
def _collect(streams: Array, bound: Any, drawn: Ints, pairs: Array, few: Array) -> None:
    threshold = _threshold(bound)
    for resample in range(len(streams)):
        state, left = streams[resample], drawn.shape[1]
        while left:
            wanted, least = left if left < _BLOCK else _BLOCK, np.uint32(_LOW)
            place = drawn[resample, left - wanted : left]
            for first in range(0, wanted, _FEW):
                least = _fill(state + U(first // 2) * _STEP, bound, pairs, least)
                for i in range(min(_FEW, wanted - first)):
                    place[U(first + i)] = few[i]
            # Those that are kept move to the end of their place, and the next block fills the rest.
            kept = 0 if least < threshold else wanted
            for i in range(wanted - 1, kept - 1, -1):
                product = _product(state, bound, i)
                if (product & _LOW) >= threshold:
                    kept += 1
                    place[wanted - kept] = product >> _HALF
            state += U(_BLOCK) * _STEP
            left -= kept


@kernel(_mix)
def _shuffle(streams: Array, edges: Ints, shuffled: Array) -> None:
    for resample in range(len(streams)):
        state = streams[resample]
        for stratum in range(len(edges) - 1):
            values = shuffled[resample, edges[stratum] : edges[stratum + 1]]
            bound = U(len(values))
            while bound > U(1):
                product = (_mix(state) >> _HALF) * bound
                state += _STEP
                if (product & _LOW) < bound and (product & _LOW) < ((_LOW + U(1)) - bound) % bound:
                    continue
                bound -= U(1)
                other = product >> _HALF
                values[other], values[bound] = values[bound], values[other]
