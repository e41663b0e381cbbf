"""Picks the studentized test for a statistic, by how the rows depend on one another."""

import numpy as np

from resample_gui.core.arrays import Floats, Mask
from resample_gui.core.data.rows import Rows
from resample_gui.core.data.units import group_centres
from resample_gui.core.estimators.spearman import Ranking
from resample_gui.core.linalg.scaling import rounding_of
from resample_gui.core.shuffling import in_time, studentized
from resample_gui.core.shuffling.arrangements import swapping
from resample_gui.core.shuffling.null import Null


def of_two_groups(x: Floats, first: Mask, medians: bool, by: str, rows: Rows) -> Null:
    if rows.times is not None:
        return in_time.of_step(x, first.astype(float), medians, rows)
    if rows.groups is not None:
        return studentized.of_grouped_samples(x, first, medians, by, rows)
    return studentized.of_two_samples(x, first, medians, f'shuffling the labels in "{by}"')


def of_pairs(x: Floats, y: Floats, of: str, rows: Rows) -> Null:
    """For a median this is the sign test, which needs no symmetry."""
    differences, rounding, test = x - y, rounding_of(x) + rounding_of(y), "Studentized mean difference"
    if of == "median":
        differences, rounding, test = np.sign(differences), 0.0, "Studentized sum of signs"
    if rows.times is not None:
        return in_time.of_level(differences, rows)
    if rows.groups is not None:
        differences = group_centres(differences, rows.groups.values, len(rows.groups.levels))
    return studentized.of_signs(differences, rounding, swapping(rows), test)


def of_correlation(x: Floats, y: Floats, names: tuple[str, str], ranked: bool, rows: Rows) -> Null:
    moved = names[1]
    if ranked:
        x, y = Ranking(x).ranks, Ranking(y).ranks
    if rows.times is not None:
        return in_time.of_two_series(x, y, moved, rows)
    if rows.groups is not None:
        return studentized.of_grouped_columns(x, y, moved, rows)
    return studentized.of_two_columns(x, y, f'shuffling "{moved}"')
