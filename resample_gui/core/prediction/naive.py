"""The forecasts that a model of a series has to beat: the last value, and the value one season before."""

import numpy as np

from resample_gui.core.data.table import SECONDS_A_DAY, Column
from resample_gui.core.prediction.plans import Forward
from resample_gui.core.prediction.scores import Scores
from resample_gui.core.result import Entry

# The days between rows, and how many such rows make a day, a week or a year.
_SEASONS = ((1 / 48, 48), (1 / 24, 24), (1, 7), (7, 52), (30.4, 12), (91.3, 4))


def season_of(times: Column | None) -> int | None:
    """What evenly spaced dates imply."""
    if times is None or times.kind != "date":
        return None
    gaps = np.diff(times.values) / SECONDS_A_DAY
    return next((rows for days, rows in _SEASONS if np.mean(np.abs(gaps / days - 1) < 0.1) > 0.95), None)


def naive_scores(scores: Scores, season: int | None, lag: int | None) -> list[Entry]:
    """On the tested rows. They know what the models know: the training rows, and the response `lag` rows back."""
    plan = scores.evaluation.plan
    design, scorer = plan.design, scores.evaluation.comparison.scorer
    tied = design.times is not None and (np.diff(design.times.values) == 0).any()
    if not isinstance(plan, Forward) or tied or (design.classes and not scores.metric.of_votes):
        return []
    rows = np.arange(plan.first_tested(0), design.rows)
    known = plan.stops.repeat(int(plan.tested)) - 1
    if lag is not None:
        known = np.maximum(known, rows - lag)
    sources = {"the last value": known}
    if (season := season or season_of(design.times)) and season < design.rows / 2:
        # Until a whole season has passed, the last value has to do.
        before = rows - season * -((known - rows) // season)
        sources[f"the last season ({season} rows)"] = np.where(before < 0, known, before)
    predictions = np.array([design.outcome.targets(design.y[each]) for each in sources.values()])
    estimates = scores.value(scorer(predictions, design.y[rows], np.array([0, len(rows)])))[:, 0]
    return [Entry(name, estimate) for name, estimate in zip(sources, estimates)]
