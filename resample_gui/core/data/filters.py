"""Keeps the rows that meet conditions such as `year >= 76`. A condition is parsed, never run as Python.

Each side of a comparison is arithmetic as in a formula. A lone name or value needs no quotes, whatever it holds.
"""

import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import pairwise
from typing import Any

import numpy as np

from resample_gui.core.arrays import Floats, Mask
from resample_gui.core.data.expressions import Call, evaluate, leaves_of, parse
from resample_gui.core.data.table import SECONDS_A_DAY, Column, Table, suggestion
from resample_gui.core.data.tokens import Token, tokens_of
from resample_gui.core.problems import InputError, counted, exclusion, listed

_ORDERINGS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


@dataclass(frozen=True)
class _Typed:
    """A run of tokens, and the text that they come from."""

    source: str
    tokens: list[Token]

    def __getitem__(self, part: slice) -> "_Typed":
        return _Typed(self.source, self.tokens[part])

    @property
    def as_typed(self) -> str:
        return self.source[self.tokens[0].start : self.tokens[-1].stop] if self.tokens else ""

    @property
    def text(self) -> str:
        """As one name or value."""
        return self.tokens[0].text if [token.kind for token in self.tokens] == ["quoted"] else self.as_typed

    def split(self, at: Callable[[Token], bool]) -> list["_Typed"]:
        cuts = [-1, *(position for position, token in enumerate(self.tokens) if at(token)), len(self.tokens)]
        return [self[before + 1 : after] for before, after in pairwise(cuts)]

    def comparisons(self) -> Iterator[tuple[int, int, str]]:
        """Where each possible comparison starts and stops among the tokens, and its words."""
        tokens = self.tokens
        for at, token in enumerate(tokens):
            if token.kind == "comparison":
                yield at, at + 1, token.text
            elif not at or at + 1 == len(tokens):
                continue
            elif token.is_word("is"):
                yield (at, at + 2, "is not") if tokens[at + 1].is_word("not") else (at, at + 1, "is")
            elif token.is_word("in"):
                yield (at - 1, at + 1, "not in") if tokens[at - 1].is_word("not") else (at, at + 1, "in")


def select_rows(table: Table, conditions: Sequence[str]) -> Table:
    """The rows that meet every condition, with a note of how many they are."""
    conditions = [condition.strip() for condition in conditions if condition.strip()]
    if not conditions:
        return table
    keep = np.logical_and.reduce([_meets(table, part) for whole in conditions for part in _parts(whole)])
    count, shown = int(np.count_nonzero(keep)), listed(conditions)
    if not count:
        raise InputError(f"None of the {counted(table.rows, 'row')} has {shown}. Loosen the filter.", "filter")
    taken = table.take(keep)
    columns = tuple(column.as_category() if column.kind == "category" else column for column in taken.columns)
    told = exclusion(f"The filter {shown} keeps {count:,} of {counted(table.rows, 'row')}.")
    return replace(taken, columns=columns, problems=(*table.problems, told))


def _parts(condition: str) -> list[_Typed]:
    whole = _Typed(condition, list(tokens_of(condition)))
    parts = whole.split(lambda token: token.is_word("and") or token.is_sign("&"))
    # "and" joins conditions only between whole ones, for it also occurs in "Trinidad and Tobago".
    return parts if all(any(part.comparisons()) for part in parts) else [whole]


def _meets(table: Table, condition: _Typed) -> Mask:
    found = list(condition.comparisons())
    # A name may itself hold a sign or the word "in", so the comparison is the one that follows a name.
    named = [each for each in found if condition[: each[0]].text in table.by_name]
    start, stop, words = named[-1] if named else found[0] if found else (0, 0, "")
    value = condition[stop:]
    if not start or not value.tokens:
        raise InputError(
            f'"{condition.as_typed}" is not a condition. Give a column, a comparison and a value, as in year >= 76.',
            "filter",
        )
    column = _computed(table, condition[:start]) or table.column(condition[:start].text, "filter")
    if words in _ORDERINGS:
        return _ordered(table, column, _ORDERINGS[words], value)
    if words in ("is", "is not") and value.as_typed.lower() == "missing":
        return ~column.present if words == "is" else column.present
    values = _listed(value) if words in ("in", "not in") else [value]
    equal = np.logical_or.reduce([_equal(table, column, each) for each in values])
    if words in ("=", "is", "in"):
        return equal
    if column.kind == "category":
        return ~equal & column.present
    # A row that lacks either side meets no comparison.
    return np.logical_and.reduce([_ordered(table, column, _differ, each) for each in values])


def _differ(first: Any, second: Any) -> Mask:
    return (first < second) | (first > second)


def _listed(values: _Typed) -> list[_Typed]:
    bracketed = values.tokens[0].is_sign("(", "[") and values.tokens[-1].is_sign(")", "]")
    return (values[1:-1] if bracketed else values).split(lambda token: token.is_sign(","))


def _computed(table: Table, typed: _Typed) -> Column | None:
    """The column that this names, or that it makes by arithmetic on numeric columns. None if it is neither."""
    if typed.text in table.by_name:
        return table.column(typed.text)
    try:
        tree = parse(typed.as_typed)
    except InputError:
        return None
    names = leaves_of(tree)
    numbers: dict[str | Call, Floats] = {each.name: each.values for each in table.columns if each.kind == "number"}
    if not names or not all(name in numbers for name in names):
        return None
    with np.errstate(all="ignore"):
        values = evaluate(tree, numbers)
    return Column(typed.as_typed, "number", np.where(np.isfinite(values), values, np.nan))


def _equal(table: Table, column: Column, value: _Typed) -> Mask:
    if column.kind != "category":
        return _ordered(table, column, operator.eq, value)
    text = value.text
    matches = [code for code, level in enumerate(column.levels) if level.casefold() == text.casefold()]
    if not matches:
        raise InputError(
            f'"{column.name}" has no level "{text}". {suggestion(text, column.levels, "levels")}', "filter"
        )
    return np.isin(column.values, [code for code in matches if column.levels[code] == text] or matches)


def _ordered(table: Table, column: Column, compare: Callable[[Any, Any], Mask], value: _Typed) -> Mask:
    if column.kind == "category":
        raise InputError(f'"{column.name}" is a category, so it has no order. Compare with =, != or in.', "filter")
    text = value.text
    try:
        if column.kind == "number":
            return compare(column.values, np.asarray_chkfinite(float(text.replace("−", "-"))))
        moment = datetime.fromisoformat(text)
    except ValueError:
        if (other := _computed(table, value)) and other.kind == column.kind:
            return compare(column.values, other.values)
        example = "1234.5" if column.kind == "number" else "2024-01-31"
        raise InputError(
            f'"{column.name}" holds {column.kind}s, and "{text}" is not one. Write it like {example}.', "filter"
        ) from None
    # A date without a time stands for its whole day.
    values = column.values if ":" in text else np.floor(column.values / SECONDS_A_DAY) * SECONDS_A_DAY
    return compare(values, moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
