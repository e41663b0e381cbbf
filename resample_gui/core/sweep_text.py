"""A sweep as people type it: `1-10`, or `0.01, 0.1, 1`."""

import re
from collections.abc import Sequence
from itertools import groupby

from resample_gui.core.declaration import MOST_SWEPT

_RANGE = re.compile(r"(?<![\w.-])(\d{1,9})\s*(?:[-–—:]|\.\.|to)\s*(\d{1,9})(?![\w.])")


def parse_sweep(text: str) -> list[float | str]:
    """What is not a number stays text, for the declaration to refuse in its own words."""

    def spread(match: re.Match[str]) -> str:
        first, last = sorted(map(int, match.groups()))
        return " ".join(map(str, range(first, min(last, first + MOST_SWEPT) + 1)))

    return [parse_number(word) for word in re.split(r"[,;\s]+", _RANGE.sub(spread, text)) if word]


def parse_number(text: str) -> float | str:
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            continue
    return text


def spell_sweep(values: Sequence[float | str], separator: str = ", ") -> str:
    def step_from_start(pair: tuple[int, float | str]) -> object:
        return pair[1] - pair[0] if isinstance(pair[1], int) else object()

    runs = [[value for _, value in run] for _, run in groupby(enumerate(values), step_from_start)]
    words = (
        [f"{run[0]}-{run[-1]}"] if len(run) > 2 else [str(value).removesuffix(".0") for value in run] for run in runs
    )
    return separator.join(word for some in words for word in some)
