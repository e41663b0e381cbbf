"""Keeps the rows that meet conditions such as `year >= 76`. A condition is parsed, never run as Python."""

import operator
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

import numpy as np

from resample_gui.core.arrays import Mask
from resample_gui.core.problems import InputError, counted, listed, note
from resample_gui.core.table import SECONDS_A_DAY, Column, Table, suggestion

_ORDERINGS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_SYNONYMS = {"==": "=", "is": "=", "in": "=", "<>": "!=", "≠": "!=", "is not": "!=", "not in": "!="}
_SYNONYMS |= {"≤": "<=", "≥": ">=", "=<": "<=", "=>": ">="}
_COMPARISON = re.compile(r"[=!<>]=|=[<>]|<>|[=<>≠≤≥]|(?<=\s)(?:is\s+not|is|not\s+in|in)(?=[\s(\[])", re.IGNORECASE)
_QUOTED = r""""[^"]*"|“[^”]*”|(?<!\w)'[^']*'|`[^`]*`"""
_AND = re.compile(rf"{_QUOTED}|(\s+(?:and|&&?)\s+)", re.IGNORECASE)
_COMMA = re.compile(rf"{_QUOTED}|(,)")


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
    told = note(f"The filter {shown} keeps {count:,} of {counted(table.rows, 'row')}.")
    return replace(taken, columns=columns, problems=(*table.problems, told))


def _split(text: str, pattern: re.Pattern[str]) -> list[str]:
    """`text` cut at the pattern's group, except inside quotes."""
    cuts = [0, *(end for match in pattern.finditer(text) if match[1] for end in match.span()), len(text)]
    return [text[start:end] for start, end in zip(cuts[::2], cuts[1::2])]


def _parts(condition: str) -> list[str]:
    # "and" joins conditions only between whole ones, for it also occurs in "Trinidad and Tobago".
    parts = _split(condition, _AND)
    return parts if all(_COMPARISON.search(part) for part in parts) else [condition]


def _unquoted(text: str) -> str:
    text = text.strip()
    return text[1:-1] if re.fullmatch(_QUOTED, text) else text


def _meets(table: Table, condition: str) -> Mask:
    signs = list(_COMPARISON.finditer(condition))
    # A name may itself hold a sign or the word "in", so the comparison is the one that follows a name.
    named = [sign for sign in signs if _unquoted(condition[: sign.start()]) in table.by_name]
    sign = named[-1] if named else signs[0] if signs else None
    if sign is None or not condition[sign.end() :].strip() or not sign.start():
        raise InputError(
            f'"{condition}" is not a condition. Give a column, a comparison and a value, as in year >= 76.', "filter"
        )
    column = table.column(_unquoted(condition[: sign.start()]), "filter")
    word, value = " ".join(sign[0].lower().split()), condition[sign.end() :].strip()
    comparison = _SYNONYMS.get(word, word)
    if word.startswith("is") and value.lower() == "missing":
        return ~column.present if comparison == "=" else column.present
    if comparison in _ORDERINGS:
        return _ordered(column, _ORDERINGS[comparison], _unquoted(value))
    values = _split(re.sub(r"^[(\[](.*)[)\]]$", r"\1", value), _COMMA) if word.endswith("in") else [value]
    equal = np.logical_or.reduce([_equal(column, _unquoted(one)) for one in values])
    return equal if comparison == "=" else ~equal & column.present


def _equal(column: Column, text: str) -> Mask:
    if column.kind != "category":
        return _ordered(column, operator.eq, text)
    matches = [code for code, level in enumerate(column.levels) if level.casefold() == text.casefold()]
    if not matches:
        raise InputError(
            f'"{column.name}" has no level "{text}". {suggestion(text, column.levels, "levels")}', "filter"
        )
    return np.isin(column.values, [code for code in matches if column.levels[code] == text] or matches)


def _ordered(column: Column, compare: Callable[[Any, Any], Mask], text: str) -> Mask:
    if column.kind == "category":
        raise InputError(f'"{column.name}" is a category, so it has no order. Compare with =, != or in.', "filter")
    try:
        if column.kind == "number":
            return compare(column.values, np.asarray_chkfinite(float(text.replace("−", "-"))))
        moment = datetime.fromisoformat(text)
    except ValueError:
        example = "1234.5" if column.kind == "number" else "2024-01-31"
        raise InputError(
            f'"{column.name}" holds {column.kind}s, and "{text}" is not one. Write it like {example}.', "filter"
        ) from None
    # A date without a time stands for its whole day.
    values = column.values if ":" in text else np.floor(column.values / SECONDS_A_DAY) * SECONDS_A_DAY
    return compare(values, moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
