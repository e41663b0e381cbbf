"""How strongly each predictor goes with the response."""

import numpy as np

from resample_gui.core.arrays import Floats, Ints
from resample_gui.core.data.units import cross_table
from resample_gui.core.design.design import MOST_CLASSES, Design
from resample_gui.core.running.stopping import checkpoint


def associations(design: Design) -> Floats:
    """How strongly each predictor goes with the response, from 0 to 1.

    This is the absolute correlation, or its like where a side has more than two levels: the correlation ratio
    against a number, and Cramér's V against another category.
    """
    y = design.y
    if design.classes:
        of_factors = [_cramers_v(factor.values, y) for factor in design.factors]
    else:
        y = _deviations(y)
        of_factors = [_correlation_ratio(y[None], factor.values)[0] for factor in design.factors]

    def of_numbers(numbers: Floats) -> Floats:
        checkpoint()
        centred = _deviations(numbers)
        if design.classes:
            return _correlation_ratio(centred, y)
        return np.abs(centred @ y) / np.sqrt(np.vecdot(centred, centred) * (y @ y))

    strengths = np.concatenate([*map(of_numbers, design.parts()), of_factors])
    return np.where(strengths > 0, strengths, 0)


def _deviations(values: Floats) -> Floats:
    """From the mean along the last axis, scaled so that no square overflows. A constant gives NaN."""
    centred = values - values[..., :1]
    centred /= np.maximum(centred.max(axis=-1, keepdims=True), -centred.min(axis=-1, keepdims=True))
    centred -= centred.mean(axis=-1, keepdims=True)
    return centred


def _correlation_ratio(centred: Floats, codes: Ints) -> Floats:
    sizes = np.bincount(codes)
    if len(sizes) <= MOST_CLASSES and len(centred) > len(sizes):
        sums = centred @ (codes[:, None] == np.arange(len(sizes)))
    else:
        sums = np.array([np.bincount(codes, values) for values in centred]).reshape(-1, len(sizes))
    return np.sqrt((sums**2 / np.maximum(sizes, 1)).sum(axis=1) / np.einsum("pn,pn->p", centred, centred))


def _cramers_v(first: Ints, second: Ints) -> float:
    table = cross_table(first, second)
    table = table[table.any(axis=1)][:, table.any(axis=0)]
    phi_squared = (table**2 / np.outer(table.sum(axis=1), table.sum(axis=0))).sum() - 1
    return float(np.sqrt(max(phi_squared, 0) / max(min(table.shape) - 1, 1)))
