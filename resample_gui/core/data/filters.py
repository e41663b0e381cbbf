"""Conditions such as `year >= 76`, and the rows that meet them. A condition is parsed, never run as Python.

Each side of a comparison is arithmetic as in a formula. A lone name or value needs no quotes, whatever it holds.
"""

import operator
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from resample_gui.core.arrays import Mask
from resample_gui.core.data.computed import Earlier, computed_column
from resample_gui.core.data.expressions import OF_ROWS, leaves_of, parse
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
    keep = np.logical_and.reduce([verdict_on(table, condition).holds for condition in conditions])
    count, shown = int(np.count_nonzero(keep)), listed(conditions)
    if not count:
        raise InputError(f"None of the {counted(table.rows, 'row')} has {shown}. Loosen the filter.", "filter")
    taken = table.take(keep)
    columns = tuple(column.as_category() if column.kind == "category" else column for column in taken.columns)
    told = exclusion(f"The filter {shown} keeps {count:,} of {counted(table.rows, 'row')}.")
    return replace(taken, columns=columns, problems=(*table.problems, told))


class Verdict(NamedTuple):
    """Where a condition holds, where it fails, and the columns that it looked at. Elsewhere a value is missing."""

    holds: Mask
    fails: Mask
    columns: list[Column]


def is_condition(text: str) -> bool:
    return any(_typed(text).comparisons())


def joined_by_and(condition: str) -> list[str]:
    """The conditions that this one needs all of."""
    whole = _typed(condition)
    return [condition] if len(_parts(whole, "or", "|")) > 1 else [part.as_typed for part in _parts(whole, "and", "&")]


def verdict_on(table: Table, condition: str, earlier: Earlier | None = None) -> Verdict:
    """`and` binds before `or`."""
    rows, either = _Rows(table, earlier), []
    for alternative in _parts(_typed(condition), "or", "|"):
        holds, fails = zip(*(_meets(rows, part) for part in _parts(alternative, "and", "&")))
        either.append((np.logical_and.reduce(holds), np.logical_or.reduce(fails)))
    holds, fails = zip(*either)
    return Verdict(np.logical_or.reduce(holds), np.logical_and.reduce(fails), rows.seen)


@dataclass(frozen=True)
class _Rows:
    """A table, and the columns of it that a condition has looked at so far."""

    table: Table
    earlier: Earlier | None
    seen: list[Column] = field(default_factory=list)

    def column(self, typed: _Typed) -> Column:
        """The column that this names, or that it makes as a formula."""
        column = self.table.by_name.get(typed.text) or self._computed(typed)
        self.seen.append(column)
        return column

    def _computed(self, typed: _Typed) -> Column:
        # Words with no sign among them are a name, and so get the nearest one as a suggestion.
        is_formula = any(token.kind == "sign" for token in typed.tokens)
        try:
            tree = parse(typed.as_typed, OF_ROWS) if is_formula else typed.text
            return computed_column(self.table, tree if leaves_of(tree) else typed.text, typed.as_typed, self.earlier)
        except InputError as error:
            raise InputError(str(error), "filter") from None


def _typed(text: str) -> _Typed:
    return _Typed(text, list(tokens_of(text)))


def _parts(whole: _Typed, word: str, sign: str) -> list[_Typed]:
    parts = whole.split(lambda token: token.is_word(word) or token.is_sign(sign))
    # A word joins conditions only between whole ones, for "and" also occurs in "Trinidad and Tobago".
    return parts if all(any(part.comparisons()) for part in parts) else [whole]


def _meets(rows: _Rows, condition: _Typed) -> tuple[Mask, Mask]:
    """Where it holds, and where it fails."""
    found = list(condition.comparisons())
    # A name may itself hold a sign or the word "in", so the comparison is the one that follows a name.
    named = [each for each in found if condition[: each[0]].text in rows.table.by_name]
    start, stop, words = named[-1] if named else found[0] if found else (0, 0, "")
    value = condition[stop:]
    if not start or not value.tokens:
        raise InputError(
            f'"{condition.as_typed}" is not a condition. Give a column, a comparison and a value, as in year >= 76.',
            "filter",
        )
    first, column = len(rows.seen), rows.column(condition[:start])
    if words in ("is", "is not") and value.as_typed.lower() == "missing":
        return (~column.present, column.present) if words == "is" else (column.present, ~column.present)
    if words in _ORDERINGS:
        holds = _ordered(rows, column, _ORDERINGS[words], value)
    else:
        values = _listed(value) if words in ("in", "not in") else [value]
        equal = np.logical_or.reduce([_equal(rows, column, each) for each in values])
        holds = equal if words in ("=", "is", "in") else ~equal
    # A row that lacks either side meets no comparison, and fails none.
    known = np.logical_and.reduce([each.present for each in rows.seen[first:]])
    return holds & known, ~holds & known


def _listed(values: _Typed) -> list[_Typed]:
    bracketed = values.tokens[0].is_sign("(", "[") and values.tokens[-1].is_sign(")", "]")
    return (values[1:-1] if bracketed else values).split(lambda token: token.is_sign(","))


def _equal(rows: _Rows, column: Column, value: _Typed) -> Mask:
    if column.kind != "category":
        return _ordered(rows, column, operator.eq, value)
    text = value.text
    matches = [code for code, level in enumerate(column.levels) if level.casefold() == text.casefold()]
    if not matches:
        raise InputError(
            f'"{column.name}" has no level "{text}". {suggestion(text, column.levels, "levels")}', "filter"
        )
    return np.isin(column.values, [code for code in matches if column.levels[code] == text] or matches)


def _ordered(rows: _Rows, column: Column, compare: Callable[[Any, Any], Mask], value: _Typed) -> Mask:
    if column.kind == "category":
        raise InputError(f'"{column.name}" is a category, so it has no order. Compare with =, != or in.', "filter")
    try:
        limit = typed_value(column, value.text)
    except InputError:
        with suppress(InputError):
            if (other := rows.column(value)).kind == column.kind:
                return compare(column.values, other.values)
        raise
    # A date without a time stands for its whole day.
    whole_days = column.kind == "date" and ":" not in value.text
    return compare(np.floor(column.values / SECONDS_A_DAY) * SECONDS_A_DAY if whole_days else column.values, limit)


def typed_value(column: Column, text: str) -> float:
    """A number or a date, as the column holds it."""
    try:
        if column.kind == "number":
            return float(np.asarray_chkfinite(float(text.replace("−", "-"))))
        moment = datetime.fromisoformat(text)
    except ValueError:
        example = "1234.5" if column.kind == "number" else "2024-01-31"
        raise InputError(
            f'"{column.name}" holds {column.kind}s, and "{text}" is not one. Write it like {example}.', "filter"
        ) from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
