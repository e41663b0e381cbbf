"""Picks the studentized test for a statistic, by how the rows depend on one another."""

import numpy as np

from resample_gui.core.nulls import in_time, studentized
from resample_gui.core.nulls.base import Null, rounding_of
from resample_gui.core.rows import Rows
from resample_gui.core.statistics.comparisons import PairedDifference, Ratio, TwoGroups
from resample_gui.core.statistics.spearman import Ranking
from resample_gui.core.statistics.summaries import Correlation


def of_two_groups(statistic: TwoGroups, rows: Rows) -> Null:
    """A ratio is 1, and Cohen's d is 0, just when the difference is 0. So all three share one test."""
    x, first = statistic.measured(rows.table)[0], statistic.sides(rows.table)[0][0]
    medians = getattr(statistic, "of", "mean") == "median"
    if isinstance(statistic, Ratio) and statistic.centres(x, first)[1].original[0] < 0:
        # Over a negative denominator, the larger ratio goes with the smaller difference.
        x = -x
    if rows.times is not None:
        return in_time.of_step(x, first.astype(float), medians, rows)
    if rows.groups is not None:
        return studentized.of_grouped_samples(x, first, medians, statistic.by, rows)
    return studentized.of_two_samples(x, first, medians, f'shuffling the labels in "{statistic.by}"')


def of_pairs(statistic: PairedDifference, rows: Rows) -> Null:
    """For a median this is the sign test, which needs no symmetry."""
    x, y = statistic.pair(rows.table)
    differences, rounding, test = x - y, rounding_of(x) + rounding_of(y), "Studentized mean difference"
    if statistic.of == "median":
        differences, rounding, test = np.sign(differences), 0.0, "Studentized sum of signs"
    if rows.times is not None:
        return in_time.of_level(differences, rows)
    if rows.groups is None:
        return studentized.of_signs(differences, rounding, "swapping the two columns at random in each row", test)
    means = studentized.group_centres(differences, rows.groups.values, len(rows.groups.levels))
    description = f'swapping the two columns at random in each group of "{rows.groups.name}"'
    return studentized.of_signs(means, rounding, description, test)


def of_correlation(statistic: Correlation, rows: Rows) -> Null:
    (x, y), moved = statistic.pair(rows.table), statistic.columns[1]
    if statistic.measure == "spearman":
        x, y = Ranking(x).ranks, Ranking(y).ranks
    if rows.times is not None:
        return in_time.of_two_series(x, y, moved, rows)
    if rows.groups is not None:
        return studentized.of_grouped_columns(x, y, moved, rows)
    return studentized.of_two_columns(x, y, f'shuffling "{moved}"')
