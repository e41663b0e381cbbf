"""Designs for families of comparisons, curves and the ready-made statistics."""

import numpy as np
from scipy import stats
from simulations.common import LAWS, run

DOSES = np.r_[0, np.geomspace(0.03, 30, 7)]


def holds(entry, truth):
    """An undetermined value has no bounds, and so claims nothing false."""
    return entry.low is None or entry.low - 1e-12 <= truth <= entry.high + 1e-12


def family(draw, truths, group_by=None, **fields):
    """Whether every interval held, whether any true null was rejected, and whether the overall test rejected."""

    def design(random, seed):
        statistic = {"kind": "contrasts", "column": "y", "by": "arm", **fields}
        result = run(draw(random), seed, kind="bootstrap", statistic=statistic, resamples=999, group_by=group_by)
        pairs = list(zip(result.entries, np.resize(truths, len(result.entries))))
        null = 1 if fields.get("effect") == "ratio" else 0
        false = any((entry.p_value or 1) <= 0.05 for entry, truth in pairs if truth == null)
        overall = result.families[0].test.overall_p_value <= 0.05
        return [
            all(holds(*pair) for pair in pairs),
            false,
            overall if all(truth == null for _, truth in pairs) else np.nan,
        ]

    return design


def labels(sizes):
    return np.repeat(list("abcdefgh")[: len(sizes)], sizes)


def apart(sizes, spreads, law="normal", centres=0):
    def draw(random):
        means = np.repeat(np.resize(centres, len(sizes)), sizes)
        return {"arm": labels(sizes), "y": means + np.repeat(spreads, sizes) * LAWS[law](random, sum(sizes))}

    return draw


def any_design(random):
    """Three to six groups of 4 to 12, with spreads up to four times apart."""
    count = random.integers(3, 7)
    return apart(random.integers(4, 13, count), 4 ** random.random(count))(random)


def events(sizes, share):
    return lambda random: {"arm": labels(sizes), "y": 1.0 * (random.random(sum(sizes)) < share)}


def ratings(random):
    return {"arm": labels([8] * 4), "y": random.choice(5, 32, p=[0.05, 0.15, 0.3, 0.3, 0.2])}


def matched(units, spreads, gaps=0.0, centre=0):
    """Each time drifts on from the last, so that the columns' differences have unequal spreads."""

    def draw(random):
        y = (
            centre
            + 3 * random.normal(size=units)
            + np.cumsum(np.c_[spreads] * random.normal(size=(len(spreads), units)), axis=0)
        )
        y[random.random(y.shape) < gaps] = np.nan
        return {"arm": labels([units] * len(spreads)), "y": y.ravel(), "unit": np.tile(np.arange(units), len(spreads))}

    return draw


def nested(animals, spreads):
    def draw(random):
        cells, own = random.integers(5, 60, sum(animals)), apart(animals, spreads)(random)
        y = own["y"].repeat(cells) + random.normal(size=cells.sum())
        return {"arm": own["arm"].repeat(cells), "y": y, "unit": np.arange(len(cells)).repeat(cells)}

    return draw


def two_by_two(sizes, spreads, within=""):
    """Both factors have an effect, but there is no interaction. A unit has both values of those `within` it."""

    def draw(random):
        cell = np.repeat(np.arange(4), sizes)
        arm, time, place = cell % 2, cell // 2, np.concatenate([np.arange(size) for size in sizes])
        unit = place + 100 * (0 if "arm" in within else arm) + 200 * (0 if "time" in within else time)
        y = (
            2 * arm
            + 3 * time
            + np.array(spreads)[cell] * random.normal(size=len(cell))
            + random.normal(size=400)[unit] * (2 if within else 0)
        )
        return {"arm": np.array(["a", "b"])[arm], "time": time, "y": y, "unit": unit}

    return draw


FAMILIES = {
    "Any 3 to 6 groups of 4 to 12, against a control": family(any_design, 0, against="a"),
    "Any 3 to 6 groups of 4 to 12, every pair": family(any_design, 0),
    "3 groups of 4, one spread": family(apart([4] * 3, [1] * 3), 0),
    "4 groups of 10, one spread": family(apart([10] * 4, [1] * 4), 0, against="a"),
    "3 groups of 4, 8 and 12, the smallest widest": family(apart([4, 8, 12], [3, 2, 1]), 0),
    "6 groups of 4, spreads 1 to 4": family(apart([4] * 6, [1, 1, 2, 2, 3, 4]), 0, against="a"),
    "6 groups of 4 to 12, the smallest widest": family(apart([4, 5, 6, 8, 10, 12], [4, 3, 2, 1, 1, 1]), 0),
    "A narrow control of 12, and 4 wide groups of 4": family(apart([12, 4, 4, 4, 4], [1, 3, 3, 3, 3]), 0, against="a"),
    "4 groups of 6, of which one is far off": family(
        apart([6] * 4, [1, 2, 3, 1], centres=[0, 0, 0, 20]), [0, 0, 20], against="a"
    ),
    "4 skewed groups of 8, one spread": family(apart([8] * 4, [1] * 4, "skewed"), 0),
    "4 skewed groups of 8, spreads 1 to 3": family(apart([8] * 4, [1, 1, 2, 3], "skewed"), 0),
    "3 skewed groups of 4, 8 and 12, the smallest widest": family(apart([4, 8, 12], [3, 2, 1], "skewed"), 0),
    "4 groups of 8 ratings from 1 to 5": family(ratings, 0),
    "Medians, 4 groups of 6 to 12, spreads 1 to 3": family(apart([6, 8, 10, 12], [3, 2, 1, 1]), 0, of="median"),
    "Proportions, 4 groups of 10 to 40": family(events([10, 20, 30, 40], 0.25), 0, of="proportion"),
    "Ratios, 4 groups of 5 to 10, spreads 1 to 3": family(
        apart([5, 6, 8, 10], [3, 2, 1, 1], centres=12), 1, effect="ratio"
    ),
    "Cohen's d, 4 groups of 8": family(
        apart([8] * 4, [1] * 4, centres=[0, 0, 1, 2]), [0, 1, 2], effect="standardised", against="a"
    ),
    "Matched, 5 units at 3 times": family(matched(5, [1, 1, 1]), 0, "unit"),
    "Matched, 8 units at 6 times, uneven steps": family(matched(8, [1, 0.3, 0.3, 3, 1, 2]), 0, "unit"),
    "Matched, 12 units at 4 times, with gaps": family(matched(12, [1, 1, 2, 3], 0.1), 0, "unit", against="a"),
    "Matched medians, 12 units at 3 times": family(matched(12, [1, 1, 2]), 0, "unit", of="median"),
    "Matched ratios, 8 units at 3 times": family(matched(8, [1, 1, 2], centre=20), 1, "unit", effect="ratio"),
    "Cells in 3 groups of 3 animals": family(nested([3] * 3, [1] * 3), 0, "unit"),
    "Cells in 4 groups of 4 to 8 animals, spreads 1 to 3": family(nested([4, 5, 6, 8], [3, 2, 1, 1]), 0, "unit"),
    "2 × 2, cells of 4 to 10, spreads 1 to 3": family(two_by_two([4, 6, 8, 10], [3, 2, 1, 1]), 0, across="time"),
    "2 × 2, 5 and 10 units measured twice": family(
        two_by_two([5, 10, 5, 10], [3, 1, 3, 1], "time"), 0, "unit", across="time"
    ),
    "2 × 2, 8 units in all four": family(two_by_two([8] * 4, [3, 2, 1, 1], "arm time"), 0, "unit", across="time"),
}


def dose_response(x, ec50=1.0):
    return 10 + 90 * x**1.2 / (ec50**1.2 + x**1.2)


def curve(kind, x, mean, truths, noise, uneven=False):
    """Whether the interval held the first of the truths, whether it held the second, and whether both had bounds."""

    def design(random, seed):
        y = mean(x) + noise * (mean(x) / mean(x).mean() if uneven else 1) * random.normal(size=len(x))
        statistic = {"kind": "curve", "response": "y", "predictor": "x", "curve": kind}
        found = {
            each.name: each
            for each in run({"x": x, "y": y}, seed, kind="bootstrap", statistic=statistic, resamples=2).entries
        }
        bounded = all(found[name].low is not None for name in truths)
        return [*(holds(found[name], truth) for name, truth in truths.items()), bounded]

    return design


def of_doses(copies, noise, uneven=False, ec50=1.0):
    truths = {"EC50": ec50, "level at high dose": 100}
    return curve("dose_response", DOSES.repeat(copies), lambda x: dose_response(x, ec50), truths, noise, uneven)


def two_curves(random, seed):
    x, arm = np.tile(DOSES.repeat(3), 2), labels([24, 24])
    y = dose_response(x, np.where(arm == "a", 0.5, 1.5)) + 6 * random.normal(size=48)
    statistic = {"kind": "curve", "response": "y", "predictor": "x", "by": "arm"}
    _, top, ec50, _ = run(
        {"x": x, "y": y, "arm": arm}, seed, kind="bootstrap", statistic=statistic, resamples=2
    ).entries[-4:]
    return [holds(ec50, 3), holds(top, 0), ec50.low is not None]


SUBSTRATE, TIMES = np.geomspace(0.2, 12, 6).repeat(2), np.linspace(0, 10, 15)
CURVES = {
    "EC50, 8 doses × 1": of_doses(1, 3),
    "EC50, 8 doses × 2": of_doses(2, 5),
    "EC50, 8 doses × 3": of_doses(3, 8),
    "EC50, 8 doses × 3, errors that grow with the response": of_doses(3, 6, uneven=True),
    "EC50, 8 doses × 10, errors that grow with the response": of_doses(10, 10, uneven=True),
    "EC50 near the highest dose, 8 doses × 3": of_doses(3, 5, ec50=15),
    "Ratio of two EC50s, 8 doses × 3": two_curves,
    "Half-saturation, 6 doses × 2": curve(
        "michaelis_menten", SUBSTRATE, lambda x: 50 * x / (2 + x), {"half-saturation": 2, "maximum": 50}, 3
    ),
    "Rate, 15 times": curve("exponential", TIMES, lambda x: 5 + 20 * np.exp(-0.4 * x), {"rate": 0.4, "plateau": 5}, 1),
}


def single(draw, statistic, truth, **fields):
    def design(random, seed):
        result = run(draw(random), seed, kind="bootstrap", statistic=statistic, resamples=999, **fields)
        return [holds(result.entries[0], truth), holds(result.distributions[0].interval("bca", 0.95), truth)]

    return design


def indirect(rows, a, b, law="normal"):
    def draw(random):
        c, x = random.normal(size=(2, rows))
        m = a * x + 0.5 * c + LAWS[law](random, rows)
        return {"x": x, "c": c, "m": m, "y": b * m + 0.3 * x + c + LAWS[law](random, rows)}

    return single(
        draw, {"kind": "mediation", "response": "y", "cause": "x", "mediators": ["m"], "covariates": ["c"]}, a * b
    )


def alpha(rows, law):
    def draw(random):
        trait = LAWS[law](random, rows)
        return {name: trait + random.normal(size=rows) for name in "abcde"}

    return single(draw, {"kind": "cronbach_alpha", "columns": list("abcde")}, 5 / 6)


def auc(sizes, shift, cluster=1):
    def draw(random):
        own = apart(sizes, [1, 1], centres=[0, shift * np.sqrt(2)])(random)
        y = own["y"].repeat(cluster) + random.normal(size=sum(sizes) * cluster)
        return {"arm": own["arm"].repeat(cluster), "y": y, "unit": np.arange(sum(sizes)).repeat(cluster)}

    statistic, truth = {"kind": "auc", "column": "y", "by": "arm"}, stats.norm.cdf(shift / np.sqrt(2))
    return single(draw, statistic, truth, group_by="unit" if cluster > 1 else None)


READY_MADE = {
    "Indirect effect, 20 rows": indirect(20, 0.6, 0.6),
    "Indirect effect, 50 rows": indirect(50, 0.4, 0.4),
    "Indirect effect, 50 skewed rows": indirect(50, 0.4, 0.4, "skewed"),
    "Indirect effect of 0, 50 rows": indirect(50, 0, 0.6),
    "Weak indirect effect, 100 rows": indirect(100, 0.15, 0.15),
    "Cronbach's alpha, 15 rows": alpha(15, "normal"),
    "Cronbach's alpha, 50 skewed rows": alpha(50, "skewed"),
    "AUC of 0.76, 10 and 10 rows": auc([10, 10], 1),
    "AUC of 0.92, 60 and 15 rows": auc([60, 15], 2),
    "AUC of 0.76, 6 and 6 groups": auc([6, 6], 1, 10),
}
DESIGNS = FAMILIES | CURVES | READY_MADE
