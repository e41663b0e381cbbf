"""The automatic block length of Politis and White (2004), as corrected by Patton, Politis and White (2009)."""

from itertools import islice

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.estimators.parts import separately
from resample_gui.core.inference.sample import Sample
from resample_gui.core.running.stopping import checkpoint

_MOST_SERIES = 20


def automatic_length(sample: Sample, stationary: bool) -> int:
    """The longest that any value calls for: by its influence where it has one, or else by the columns themselves."""
    estimator, times = sample.estimator, sample.rows.times
    if estimator.smooth:
        parts = [part.estimator for part in separately(estimator, sample.units)]
        series = (each for part in parts for each in part.influence(np.ones((1, part.rows), np.uint8))[0])
    else:
        others = [column for column in sample.table.columns if times is None or column.name != times.name]
        series = (column.values.astype(float) for column in others or sample.table.columns)
    return max(1, round(max(block_length(each, stationary) for each in islice(series, _MOST_SERIES))))


def block_length(x: Floats, stationary: bool) -> float:
    checkpoint()
    rows, centred = len(x), x - x.mean()
    quiet_run, longest = max(5, int(np.sqrt(np.log10(rows)))), np.ceil(min(3 * np.sqrt(rows), rows / 3))
    most_lag = min(int(np.ceil(np.sqrt(rows))) + quiet_run, rows - 1)
    size = 1 << (rows + most_lag).bit_length()
    covariances = np.fft.irfft(np.abs(np.fft.rfft(centred, size)) ** 2, size)[: most_lag + 1] / rows
    if not covariances[0] > 0:
        return 1
    quiet = np.abs(covariances[1:] / covariances[0]) < 2 * np.sqrt(np.log10(rows) / rows)
    # The last lag before a run of negligible correlations.
    last = next((lag for lag in range(len(quiet) - quiet_run + 1) if quiet[lag : lag + quiet_run].all()), most_lag)
    lags = np.arange(1, min(2 * max(last, 1), most_lag) + 1)
    weighted = np.minimum(1, 2 * (1 - lags / lags[-1])) * covariances[lags]
    slope, spectrum = 2 * lags @ weighted, covariances[0] + 2 * weighted.sum()
    return float(np.fmin((2 * slope**2 / ((2 if stationary else 4 / 3) * spectrum**2) * rows) ** (1 / 3), longest))
