"""Every metric that suits one candidate, from the sums that were already made; and its score in each group."""

from dataclasses import replace

import numpy as np

from resample_gui.core.data.rows import stratum_edges
from resample_gui.core.metrics import METRICS
from resample_gui.core.metrics.base import own_loss
from resample_gui.core.prediction.error_intervals import error_interval
from resample_gui.core.prediction.scores import Scores
from resample_gui.core.prediction.using.calibration import calibration
from resample_gui.core.result import Entry


def performance(scores: Scores, position: int) -> list[Entry]:
    """Each entry has its metric's name. One that has no value on these splits is left out."""
    evaluation, entries = scores.evaluation, []
    design, scorer = evaluation.plan.design, evaluation.comparison.scorer
    for metric in METRICS.values():
        if metric.suits != design.outcome.kind or own_loss(metric) not in (None, scorer.own_loss):
            continue
        own = scores if metric is scores.metric else replace(scores, metric=metric)
        if np.isfinite(estimate := own.estimates[position]):
            entries.append(Entry(metric.name, estimate, None, *error_interval(own, position)))
    if design.classes == 2:
        key = ("calibration", position, evaluation.plan, evaluation.done, scores.positive)
        entries += evaluation.comparison.kept(key, lambda: calibration(scores, position))
    return entries


def by_group(scores: Scores, position: int) -> list[Entry]:
    """Each group's score in the first repeat, with its `rows`. A group that this did not test is left out."""
    evaluation, groups = scores.evaluation, scores.evaluation.plan.design.groups
    if groups is None or (held_out := evaluation.held_out) is None or not len(held_out.rows):
        return []
    labels, scorer = groups.values[held_out.rows], evaluation.comparison.scorer
    order, edges = stratum_edges(labels)
    sums = scorer(held_out.predictions[position, None].take(order, axis=2), scorer.y[held_out.rows[order]], edges)
    return [
        Entry(groups.levels[label], estimate, more={"rows": rows})
        for label, estimate, rows in zip(labels[order[edges[:-1]]], scores.value(sums)[0], np.diff(edges))
    ]
