"""Which model or statistic a report shows in detail: the one asked for, if it exists, or else the usual one."""

from collections.abc import Sequence

from resample_gui.core.prediction.scores import Scores, SelectionRule


def is_intercept(name: str) -> bool:
    return name.rpartition(": ")[2] == "intercept"


def model_in_focus(asked: int | None, scores: Scores, rule: SelectionRule) -> int:
    count = len(scores.evaluation.comparison.candidates)
    return next(each for each in (asked, scores.selected(rule), 0) if each is not None and each < count)


def statistic_in_focus(asked: int | None, names: Sequence[str]) -> int:
    if asked is not None and asked < len(names):
        return asked
    return next((position for position, name in enumerate(names) if not is_intercept(name)), 0)
