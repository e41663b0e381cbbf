"""Settles what 1,234 and 03/04/55 mean in a column, and says so when nothing in the file shows it."""

import re
from collections.abc import Iterator

import numpy as np

from resample_gui.core.problems import Fix, Problem, note, quoted, warning
from resample_gui.core.spec.reading import Decimal, Reading
from resample_gui.files.reader.cells.dates import Dates
from resample_gui.files.reader.cells.numbers import Numbers
from resample_gui.files.reader.cells.words import Cells
from resample_gui.files.reader.contents import Habits

# Most programs read two-digit years as 1969 to 2068, so a year that comes out earlier is news.
_USUAL_FIRST_YEAR = 1969
_BIRTH = re.compile(r"birth|born|dob|geb|naiss|naci|nasc", re.IGNORECASE)


def settle_decimal(
    name: str, cells: Cells, found: Numbers, reading: Reading, habits: Habits
) -> tuple[list[str], list[Problem]]:
    """Returns the ways of writing numbers that were met, and the doubts that remain."""
    decimal, problems = (reading.decimal, []) if reading.decimal else _decimal(name, cells, found, habits)
    forms = [form for form in found.forms if form.unit in ("", found.unit, *found.flags)]
    signs = sorted({form.sign for form in forms} - {""})
    ways = {
        "decimal commas": decimal == "," and any(form.decimals and "," in (form.mark, form.doubtful) for form in forms),
        "thousands marks": found.settle(decimal) or any(form.grouped for form in forms),
        "brackets or a trailing minus for negative numbers": any(form.accounting for form in forms),
        f"{quoted(signs or [found.unit])} beside the numbers, which was dropped": signs or found.unit,
        f"flags after some numbers ({quoted(sorted(found.flags))}), which were dropped": found.flags,
    }
    if len(signs) > 1 or ("%" in signs and (cells.parsed or not all(form.sign for form in forms))):
        mix = quoted(signs) if len(signs) > 1 else 'numbers with and without "%"'
        problems.append(warning(f'"{name}" mixes {mix}. Check that its numbers are on one scale.'))
    if len(found.marks) > 1:
        problems.append(warning(f'"{name}" has both points and commas as decimal marks. Both were read.'))
    return [way for way, used in ways.items() if used], problems


def _decimal(name: str, cells: Cells, found: Numbers, habits: Habits) -> tuple[Decimal, list[Problem]]:
    if found.marks:
        return "," if found.marks[","] > found.marks["."] else ".", []
    doubts = [mark for mark, words in found.doubtful.items() if words.any()]
    if habits.decimal or not doubts:
        return habits.decimal or ".", []
    mark, grouped = doubts[-1], found.looks_grouped()
    if mark == "." and not grouped and not habits.continental:
        return ".", []
    thousands = grouped or (mark == "," and not habits.continental)
    decimal: Decimal = "," if (mark == ",") != thousands else "."
    word = cells.words(np.flatnonzero(found.doubtful[mark])[:1])[0]
    whole = re.sub(r"\D", "", word)
    fraction = f"{whole[:-3]}.{whole[-3:]}"
    taken, other = (whole, fraction) if thousands else (fraction, whole)
    fix = Fix(f"Read {word} as {other}", {"reading": {"decimal": "." if decimal == "," else ","}})
    message = f'In "{name}", {word} was read as {taken}. Nothing in the file shows whether it means {other}.'
    return decimal, [warning(message, fix)]


def settle_order(name: str, cells: Cells, found: Dates, habits: Habits) -> list[Problem]:
    order, differing = found.orders[0], found.differing()
    if len(differing):
        american = found.slashed and not habits.continental and habits.decimal != ","
        order = habits.date_order or found.steadiest(cells) or ("month_first" if american else order)
    found.settle(order)
    if not len(differing) or habits.date_order:
        return []
    other = next(other for other in found.orders if other != order)
    word, day = cells.words(differing[:1])[0], _day(found.values[differing[0]])
    message = (
        f'In "{name}", {word} was read with the {order.replace("_", " ")}, as {day}. '
        "No date in the file shows the order of day and month."
    )
    return [warning(message, Fix(f"Read the {other.replace('_', ' ')}", {"reading": {"date_order": other}}))]


def about_century(name: str, cells: Cells, found: Dates) -> Iterator[Problem]:
    usual_start = np.datetime64(str(_USUAL_FIRST_YEAR), "s").astype(float)
    early = np.flatnonzero(found.short_years & (found.values < usual_start))
    if len(early):
        word, day = cells.words(early[:1])[0], _day(found.values[early[0]])
        fix = Fix(f"Read as {int(day[:4]) + 100}", {"reading": {"last_year": _USUAL_FIRST_YEAR + 99}})
        tell = note if _BIRTH.search(name) else warning
        yield tell(f'In "{name}", {word} was read as {day}, since a two-digit year is not put in the future.', fix)


def _day(seconds: float) -> str:
    return "missing" if np.isnan(seconds) else str(np.datetime64(int(seconds), "s").astype("datetime64[D]"))
