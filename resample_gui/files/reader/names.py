"""Makes one distinct name for each column from the rows of the header."""

from collections import Counter
from itertools import zip_longest

from resample_gui.core.problems import Problem, note, quoted
from resample_gui.files.reader.cells.classes import FILLER, UNIT, Row, filled
from resample_gui.files.reader.cells.levels import cleaned


def names_all(row: Row, header: list[Row]) -> bool:
    """Whether this row alone gives a name of its own to each column that the header names."""
    named = sum(map(any, zip_longest(*header)))
    return len(set(filled(row))) == named


def is_wrapped(upper: Row, lower: Row) -> bool:
    """Whether the lower row holds the ends of names that begin in the upper one."""
    ends = filled(lower)
    begun = all(top for top, end in zip(upper, lower) if end)
    uneven = len(set(filled(upper))) < len(filled(upper)) or len(ends) < len(filled(upper))
    short = all(end.isalpha() and end.islower() and not UNIT.fullmatch(end) for end in ends)
    return len(ends) > 1 and begun and uneven and short


def joined(header: list[Row]) -> Row:
    """Each column's cells as one name. A group's name reaches over the blanks to its right."""
    if len(header) == 1:
        return header[0].copy()
    names, groups = [], [""] * len(header)
    for cells in zip_longest(*header, fillvalue=""):
        first = next((level for level, cell in enumerate(cells) if cell), 0)
        groups[first:] = cells[first:]
        names.append(" ".join(dict.fromkeys(part for part in groups if part and not FILLER.fullmatch(part))))
    return names


def distinct_names(header: Row, places: list[int]) -> tuple[list[str], list[Problem]]:
    """A name for each of the columns in `places`, made up where the header has none or repeats one."""
    given = [cleaned(header[place]) if place < len(header) else "" for place in places]
    if all(given) and len(set(given)) == len(given):
        return given, []
    taken, seen, names = set(given), Counter[str](), []
    for place, name in zip(places, given):
        base = name or f"Column {place + 1}"
        if not name or seen[name]:
            name = f"{base} ({seen[base] + 1})" if name else base
            while name in taken:
                name += "'"
        seen[base] += 1
        taken.add(name)
        names.append(name)
    made = [name for name, old in zip(names, given) if name != old]
    told = [note(f"Columns with a blank or repeated name are called {quoted(made)}.")] if made and header else []
    return names, told
