"""Four intervals for the mean of a few rows, each mending a fault of the one before, over many samples."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.lab.coverage import Coverage, Covered
from resample_gui.core.methods.bootstrap_result import BootstrapResult
from resample_gui.core.theory.closed_form import student

MANY_SAMPLES = 1_000
PERCENTILE, STRETCHED, STUDENT, AUTOMATIC = range(4)


def shrinkage(rows: int) -> float:
    """The bootstrap's standard error of a mean over s / √n. Resampling divides the variance by n, and not n − 1."""
    return math.sqrt((rows - 1) / rows)


def _ends(result: BootstrapResult, values: Floats, level: float) -> Floats:
    """(4, 2), from a bootstrap whose own interval is the automatic one."""
    mean, entry = values.mean(), result.entries[0]
    percentile = np.quantile(result.replicates[:, 0], [(1 - level) / 2, (1 + level) / 2])
    stretched = mean + (percentile - mean) / shrinkage(len(values))
    return np.array([percentile, stretched, student(values, level), (entry.low, entry.high)], float)


def stream(experiment: Coverage) -> Iterator[list[Covered]]:
    """Each of the four intervals, on the samples so far."""
    samples, ends = experiment.values(range(MANY_SAMPLES)), np.empty((4, 2, MANY_SAMPLES))
    whole = Covered(experiment, experiment.bootstrap(0), samples.mean(axis=1), *ends[0])
    for number, values in enumerate(samples):
        ends[..., number] = _ends(experiment.bootstrap(number), values, experiment.level)
        yield [replace(whole, low=low, high=high).until(number + 1) for low, high in ends]
