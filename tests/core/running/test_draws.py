from collections import Counter
from math import factorial

import numpy as np
import pytest
from scipy import stats

from resample_gui.core.running.draws import seeded

DRAWS = seeded(7)
KINDS = {
    "counts": lambda draws, numbers: draws.counts(numbers, np.array([0, 3, 700])),
    "integers": lambda draws, numbers: draws.integers(numbers, 1_500_000_000, 601),
    "shuffles": lambda draws, numbers: draws.shuffles(numbers, np.arange(50, dtype=np.int32)),
    "uniforms": lambda draws, numbers: draws.uniforms(numbers, 9),
    "coins": lambda draws, numbers: draws.coins(numbers, 130),
}


def is_uniform(tallies):
    return 1e-4 < stats.chisquare(tallies).pvalue < 1 - 1e-4


@pytest.mark.parametrize("rows", [3, 7, 100, 255, 257, 1000, 65_537])
def test_counts_are_uniform(rows):
    counts = DRAWS.counts(range(max(40, 200_000 // rows)), np.array([0, rows]))
    assert (counts.sum(axis=1) == rows).all()
    assert is_uniform(counts.sum(axis=0))
    assert (counts == 0).mean() == pytest.approx((1 - 1 / rows) ** rows, abs=0.003)


def test_rejection_removes_the_bias_of_a_large_bound():
    # Without it, multiply-and-shift gives the remainders 0, 1 and 2 in the ratio 3 : 3 : 2 at this bound.
    drawn = DRAWS.integers(range(30), 3 << 29, 3001).ravel()
    assert drawn.min() >= 0 and drawn.max() < 3 << 29
    assert is_uniform(np.bincount(drawn % 3))
    assert is_uniform(np.bincount(drawn >> 26))


def test_neighbouring_draws_and_resamples_are_independent():
    drawn = DRAWS.integers(range(600), 7, 600)
    assert is_uniform(np.bincount((7 * drawn[:, ::2] + drawn[:, 1::2]).ravel()))
    assert is_uniform(np.bincount((7 * drawn[::2] + drawn[1::2]).ravel()))
    assert is_uniform(np.bincount((7 * drawn[:, :256] + drawn[:, 256:512]).ravel()))


def test_each_stratum_keeps_its_size():
    edges = np.array([0, 1, 4, 304, 310])
    assert (np.add.reduceat(DRAWS.counts(range(50), edges).astype(int), edges[:-1], axis=1) == np.diff(edges)).all()


def test_every_order_within_strata_is_equally_likely():
    shuffled = DRAWS.shuffles(range(30_000), np.arange(7, dtype=np.int32), np.array([0, 3, 7]))
    orders = Counter(map(tuple, shuffled.tolist()))
    assert len(orders) == factorial(3) * factorial(4)
    assert shuffled[:, :3].max() == 2
    assert is_uniform(list(orders.values()))


def test_uniforms_normals_and_coins_have_their_distributions():
    assert stats.kstest(DRAWS.uniforms(range(100), 300).ravel(), "uniform").pvalue > 1e-3
    assert stats.kstest(DRAWS.of("other").normals(range(100), 300).ravel(), "norm").pvalue > 1e-3
    assert is_uniform(np.bincount(DRAWS.coins(range(20_000), 67)[:, 61:] @ (1 << np.arange(6))))


@pytest.mark.parametrize("draw", KINDS.values(), ids=KINDS)
def test_a_resample_depends_only_on_seed_purpose_and_number(draw):
    whole = draw(DRAWS, range(20))
    assert (np.concatenate([draw(seeded(7), some) for some in (range(1), range(1, 8), range(8, 20))]) == whole).all()
    assert (draw(seeded(8), range(20)) != whole).mean() > 0.4
    assert (draw(DRAWS.of("other"), range(20)) != whole).mean() > 0.4
