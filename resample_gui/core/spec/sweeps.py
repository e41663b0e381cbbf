"""A sweep as people type it: `1-10`, or `0.01, 0.1, 1`."""

import re
from collections.abc import Sequence
from itertools import groupby

from resample_gui.core.spec.declaration import MOST_SWEPT

_RANGE = re.compile(r"(?<![\w.-])(\d{1,9})\s*(?:[-–—:]|\.\.|to)\s*(\d{1,9})(?![\w.])")
_ONE_COMMA = re.compile(r"[-+]?\d+,\d+(?:[eE][-+]?\d+)?")
# A whole number with a thousands mark that could be swept. A larger one, such as 50,100, can only be a list.
_THOUSANDS = re.compile(r"(?:[1-9]|10(?=,000)),\d{3}")


def parse_sweep(text: str, whole_numbers: bool) -> list[float | str]:
    """What is not a number stays text, for the declaration to refuse in its own words. So does `0,5` on its own."""

    def spread(match: re.Match[str]) -> str:
        first, last = sorted(map(int, match.groups()))
        return " ".join(map(str, range(first, min(last, first + MOST_SWEPT) + 1)))

    words = [word for word in re.split(r",?[;\s]+", text.strip()) if word]
    words = [_without_comma(word, whole_numbers, len(words) == 1) if "." not in text else word for word in words]
    values: list[float | str] = []
    for word in _RANGE.sub(spread, " ".join(words)).split():
        doubtful = "." not in text and _is_doubtful(word, whole_numbers)
        values += [word] if doubtful else [parse_number(part) for part in word.split(",") if part]
    return values


def _is_doubtful(word: str, whole_numbers: bool) -> bool:
    """Whether its comma may be part of a number."""
    if whole_numbers:
        return bool(_THOUSANDS.fullmatch(word))
    # No list has a number such as 01, or 0 after its first place.
    return bool(_ONE_COMMA.fullmatch(word) or re.search(r",0", word))


def _without_comma(word: str, whole_numbers: bool, alone: bool) -> str:
    """As one number, where its comma cannot be a list's: something else parts the values, or a 0 follows it."""
    if not _ONE_COMMA.fullmatch(word) or not _is_doubtful(word, whole_numbers) or (alone and ",0" not in word):
        return word
    return word.replace(",", "" if whole_numbers else ".")


def comma_advice(word: str, whole_numbers: bool) -> str:
    """The ways to write what `parse_sweep` left as text because of its commas."""
    if not _ONE_COMMA.fullmatch(word):
        return "Write decimals with a point, and put a space between values."
    one = word.replace(",", "" if whole_numbers else ".")
    return f"Write {one} for one number, or {word.replace(',', ' ')} for two."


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
