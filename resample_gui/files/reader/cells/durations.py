"""Durations and times of day, such as 1:02:03 and 9:30 PM, as seconds."""

import re
from functools import lru_cache

import numpy as np

from resample_gui.core.arrays import Array, Floats
from resample_gui.core.data.table import SECONDS_A_DAY
from resample_gui.core.spec.reading import Clock
from resample_gui.files.reader.cells.numbers import Values
from resample_gui.files.reader.cells.words import Cells

_DURATION = re.compile(
    r"(?P<sign>[-−])?(?:(?P<days>9{1,5}) days?,? \+?)?(?P<first>9{1,6}):(?P<second>99)(?::(?P<third>99))?"
    r"(?:[.,](?P<part>9{1,9}))?(?: ?(?P<half>[ap])\.?m\.?)?",
    re.IGNORECASE,
)


@lru_cache(4096)
def duration_form(shape: str) -> re.Match[str] | None:
    return _DURATION.fullmatch(shape)


def _number(form: re.Match[str], name: str, digits: Array) -> Floats:
    """The part with this name, or 0 if the shape lacks it."""
    length = len(form[name] or "")
    start = form.string.count("9", 0, max(form.start(name), 0))
    return (digits[:, start : start + length] - 48.0) @ 10.0 ** np.arange(length)[::-1]


class Durations(Values):
    """A column's words as seconds. `clock` is what two parts were taken for, and `guessed` says that nothing showed."""

    def __init__(self, cells: Cells, chosen: Clock | None) -> None:
        count = len(cells.weights)
        super().__init__(np.full(count, np.nan), np.zeros(count, bool))
        groups = []
        for shape, words, digits in cells.shapes():
            if form := duration_form(shape):
                groups.append((form, words, digits))
            else:
                self.set_aside(shape, words)
        pairs = [(form, digits) for form, _, digits in groups if not form["third"] and not form["half"]]
        firsts = {first for form, digits in pairs for first in np.unique(_number(form, "first", digits)).tolist()}
        # 59:30 beside 1:02:03, or 4:05.3, is a stopwatch's.
        stopwatch = any(form["part"] for form, _ in pairs) or max(firsts, default=0) > 24
        self.clock: Clock = chosen or ("minutes_seconds" if stopwatch else "hours_minutes")
        self.guessed = bool(pairs) and not chosen and not any(form["part"] for form, _ in pairs)
        # Dilutions such as 1:10 and 1:20 all start with 1.
        self.are_ratios = (
            len(pairs) == len(groups)
            and firsts == {1}
            and all(not form["part"] and (_number(form, "second", digits) % 2 == 0).all() for form, digits in pairs)
        )
        for form, words, digits in groups:
            self.values[words] = self._seconds(form, digits)
            self.odd[words] = np.isnan(self.values[words])

    def _seconds(self, form: re.Match[str], digits: Array) -> Floats:
        days, first, second, third, part = (
            _number(form, name, digits) for name in ("days", "first", "second", "third", "part")
        )
        if form["half"]:
            first = first % 12 + (12 if form["half"].lower() == "p" else 0)
        if form["third"] or form["half"] or self.clock == "hours_minutes":
            seconds = first * 3600 + second * 60 + third
        else:
            seconds = first * 60 + second
        seconds = np.where((second < 60) & (third < 60), seconds + part / 10 ** len(form["part"] or ""), np.nan)
        sign = -1 if form["sign"] else 1
        # Python and pandas write minus two hours as "-1 day, 22:00:00".
        return sign * days * SECONDS_A_DAY + seconds if form["days"] else sign * seconds
