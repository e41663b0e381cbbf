"""Simulated data whose truth is known. The tests run a few designs briefly, and benchmarks/calibration.py runs all."""

import zlib

import numpy as np
from core.inference.running import table_of

import resample_gui

# Each has mean 0 and variance 1.
LAWS = {
    "normal": lambda random, size: random.normal(size=size),
    "skewed": lambda random, size: random.exponential(size=size) - 1,
    "lognormal": lambda random, size: (random.lognormal(size=size) - np.exp(0.5)) / np.sqrt(np.e * (np.e - 1)),
    "heavy": lambda random, size: random.standard_t(5, size) / np.sqrt(5 / 3),
}


def run(columns, seed, **method):
    return resample_gui.run({"seed": seed, "method": method}, table_of(columns))


def arms(first, second):
    return {"y": np.r_[first, second], "arm": np.repeat(["a", "b"], [len(first), len(second)])}


def clustered(random, groups, shared=0.3, sizes=None):
    """Each row's group, of which sizes are uneven unless given, and values with this share of variance in common."""
    sizes = random.integers(3, 25, groups) if sizes is None else np.resize(sizes, groups)
    group = np.repeat(np.arange(groups), sizes)
    common, own = random.normal(size=groups)[group], random.normal(size=len(group))
    return group, np.sqrt(shared) * common + np.sqrt(1 - shared) * own


def simulate(designs, name, datasets):
    """The mean, over data sets, of what a design returns for each."""
    random = np.random.default_rng(zlib.crc32(name.encode()))
    with np.errstate(all="ignore"):
        return np.mean([designs[name](random, seed) for seed in range(datasets)], axis=0)
