"""Several statistics taken apart, each over only its own strata, so that work on every row is not rows × levels."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from resample_gui.core.arrays import Ints
from resample_gui.core.data.units import Units
from resample_gui.core.estimators.base import Estimator, Stacked, Within


class Part(NamedTuple):
    estimator: Estimator
    units: Units
    rows: slice = slice(None)


def separately(estimator: Estimator, units: Units) -> list[Part]:
    """In the order of the estimator's names."""
    if isinstance(estimator, Stacked):
        return [each for part in estimator.parts for each in separately(part, units)]
    if isinstance(estimator, Within) and isinstance(own := estimator.where, slice) and units.of_row is None:
        inside = units.edges[(own.start <= units.edges) & (units.edges <= own.stop)] - own.start
        if len(inside) and inside[-1] - inside[0] == estimator.part.rows:
            return [Part(estimator.part, Units(None, inside), own)]
    return [Part(estimator, units)]


def statistics_in(estimator: Estimator) -> Iterator[tuple[Estimator, Ints]]:
    """Each of a sample's statistics, for each level, with the positions of its own rows."""
    return map(with_positions, estimator.parts if type(estimator) is Stacked else [estimator])


def with_positions(part: Estimator) -> tuple[Estimator, Ints]:
    return (part.part, part.positions) if isinstance(part, Within) else (part, np.arange(part.rows))
