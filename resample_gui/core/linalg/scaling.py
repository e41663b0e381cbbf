"""Centring and scaling that lose no digits, and residuals from a small regression."""

import numpy as np

from resample_gui.core.arrays import Floats


def typical(values: Floats) -> Floats:
    """A middle value along the last axis, to measure from. Unlike the mean, an outlier cannot drag it."""
    sample = values[..., :: max(1, values.shape[-1] // 500)]
    return np.sort(sample)[..., sample.shape[-1] // 2]


def rounding_of(x: Floats) -> float:
    """How far a mean of some of these values can be off, from storing them and from adding them."""
    centre = typical(x)
    return float(np.finfo(float).eps * (8 * abs(centre) + (8 + np.sqrt(len(x))) * np.abs(x - centre).mean()))


def standardised(x: Floats) -> tuple[Floats, float]:
    """With mean 0 and variance 1, or NaN if constant; and its rounding in those units."""
    centred = x - typical(x)
    size = np.abs(centred).max()
    scaled = centred / size
    return (scaled - scaled.mean()) / scaled.std(), float(rounding_of(x) / size / scaled.std())


def less_fit(y: Floats, columns: Floats) -> Floats:
    return y - columns @ np.linalg.lstsq(columns, y)[0] if columns.size else y


def softmax(scores: Floats, axis: int) -> Floats:
    odds = np.exp(scores - scores.max(axis=axis, keepdims=True))
    return odds / odds.sum(axis=axis, keepdims=True)


def chances(log_odds_against: Floats) -> Floats:
    """The logistic function of their negatives. They are overwritten."""
    odds_against = np.exp(log_odds_against, out=log_odds_against)
    odds_against += 1
    return np.reciprocal(odds_against, out=odds_against)
