"""Finds the column names and the first row of data among titles, settings, units and comments."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise, zip_longest

from resample_gui.core.problems import Problem, note, quoted
from resample_gui.files.reader.classes import (
    UNIT,
    VALUES,
    Class,
    Row,
    agreement,
    class_of,
    column_classes,
    filled,
    is_comment,
    is_ruler,
)
from resample_gui.files.reader.dialect import spaced, usual_width
from resample_gui.files.reader.levels import cleaned

_SETTING = re.compile(
    r".*[:=]|.*[:=] .*|(?i:(title|operator|author|instrument|serial|software|exported|created"
    r"|generated|file ?name|sampl\w+ rate|report)\b.*)"
)


@dataclass(frozen=True)
class Head:
    """Positions among the first rows. `names` is None if the file has no header."""

    names: int | None
    data: int


class HeaderSearch:
    """Judges the first rows against the kinds that the columns have further down."""

    def __init__(self, rows: list[Row]) -> None:
        self.rows = rows
        written = [index for index, row in enumerate(rows) if any(row) and not is_ruler(row)]
        plain = [index for index in written if not is_comment(rows[index])]
        self.width = usual_width([rows[index] for index in plain or written])
        regular = [rows[index] for index in plain or written if len(rows[index]) == self.width]
        fullest = max((len(filled(row)) for row in regular), default=0)
        regular = [row for row in regular if 2 * len(filled(row)) > fullest] or regular
        self.body = spaced(regular[(len(regular) + 2) // 3 :] or regular)
        self.classes: list[Class] = column_classes(self.body)
        self.used = sum(found != "empty" for found in self.classes)
        self.valued = sum(found in VALUES for found in self.classes)
        self.written = written

    def find(self, keep_rows: bool) -> Head:
        wide = [index for index in self.written if self._is_wide(self.rows[index])] or self.written
        # Rows that start with # are data if they agree with the columns, as ranks and colours do.
        wide = [index for index in wide if not is_comment(self.rows[index]) or self._is_data(self.rows[index])] or wide
        first = next((index for index in wide if self._is_data(self.rows[index])), wide[0])
        names = self._names_above_values(wide) if self.valued else self._names_above_text(wide)
        if names is None and not self.valued:
            return Head(None, wide[0])
        if names is None and self._values_as_names(self.rows[first]):
            names = first
        if names is None:
            above = [index for index in self.written if index < first]
            if not above or not self._could_name(self.rows[above[-1]]):
                return Head(None, self._first_of_run(first))
            names = above[-1]
        return self.below(names, keep_rows)

    def below(self, names: int, keep_rows: bool) -> Head:
        """The head whose names are in this row, past any rulers, units and labels."""
        data = names + 1
        for index in range(names + 1, min(names + 5, len(self.rows) - 1)):
            row = self.rows[index]
            drawn = is_ruler(row) and index == data and (len(row) == 1 or min(map(len, filled(row))) > 1)
            if drawn or (not keep_rows and self._describes(row)):
                data = index + 1
            elif any(row):
                break
        return Head(names, data)

    def _is_wide(self, row: Row) -> bool:
        count = len(filled(row))
        if self.used == 1 or (not row[0] and count >= self.used - 1):
            return True
        return count > 1 and 2 * count >= self.used and (len(row) >= self.width - 1 or 2 * count > self.used)

    def _is_data(self, row: Row) -> bool:
        fitting, other = agreement(row, self.classes)
        return fitting > 0 and (other == 0 or (fitting > 2 * other and self.width > 2))

    def _is_names(self, row: Row) -> bool:
        fitting, other = agreement(row, self.classes)
        if len(row) == self.width - 1:
            fitting, other = min((fitting, other), agreement(["", *row], self.classes), key=lambda pair: -pair[1])
        return other > 0 and other >= fitting

    def _is_setting(self, row: Row) -> bool:
        cells = filled(row)
        return len(cells) <= 2 and bool(_SETTING.fullmatch(cells[0]))

    def _names_above_values(self, wide: list[int]) -> int | None:
        names: int | None = None
        data = 0
        for position, index in enumerate(wide):
            row = self.rows[index]
            if not self._is_names(row):
                data += (
                    len(row) <= self.width + 1
                    and self._is_data(row)
                    and not self._is_setting(row)
                    and not self._is_title(row, position)
                )
                if data > (30 if self.used == 2 else 3):
                    break
            elif names is None and not data:
                names = index
            elif self._takes_over(names, index, data, len(wide) - position - 1):
                names, data = index, 0
        return names

    def _is_title(self, row: Row, position: int) -> bool:
        """Whether a first row such as `Sales by shop, 2024` is wordier than any label below it."""
        return position == 0 and len(row[0].split()) > max(len(other[0].split()) for other in self.body)

    def _takes_over(self, earlier: int | None, index: int, data: int, following: int) -> bool:
        """Whether this row is the header, and the one that seemed so before was a title or a setting.

        `data` counts the rows between them that could be data, and `following` the rows after this one.
        """
        row, above = self.rows[index], self.rows[earlier] if earlier is not None else []
        after_gap = len(filled(self.rows[index - 1])) < min(2, self.used)
        if not following or row == above or (self._is_units(row) and (data or not after_gap)):
            return False
        if data:
            # Settings such as "Rate,100" pass for data, but are narrow, start with a word and end in a gap.
            lines = filter(None, map(filled, self.rows[:index]))
            settings = all(len(cells) < max(3, self.used) and class_of(cells[0]) == "text" for cells in lines)
            return settings and after_gap and len(filled(row)) >= self.used and (following > data or self.used > 2)
        adjacent = earlier == index - 1
        prose = abs(len(above) - self.width) > 1 >= abs(len(row) - self.width) and not adjacent
        could_be_names = adjacent and self.used == 2 and above[0].isalpha()
        return prose or (self._is_setting(above) and not could_be_names) or self._is_better(row, above, after_gap)

    def _is_better(self, row: Row, above: Row, after_gap: bool) -> bool:
        """Whether `row` makes better names than `above`, which may hold a title or the names of groups of columns."""
        if agreement(row, self.classes)[0]:
            return False
        # Row names have a blank above them, which does not make that header the emptier one.
        corner = not above[0] and len(above) > 2 and all(above[1:])
        if len(set(filled(row))) > len(set(filled(above))) + corner:
            return True
        wordier = len(" ".join(above).split()) > len(" ".join(row).split())
        titled = agreement(above, self.classes)[0] > 0 or (self.used <= 2 and (wordier or self._is_setting(above)))
        return len(filled(row)) >= len(filled(above)) and (after_gap or titled)

    def _names_above_text(self, wide: list[int]) -> int | None:
        gaps = [later for earlier, later in pairwise(wide[:4]) if not any(self.rows[later - 1])]
        titled = self.used <= 2 and gaps and gaps[0] == wide[1] and len(wide) > 3 and len(gaps) == 1
        names = gaps[0] if titled and len(" ".join(self.rows[wide[0]]).split()) > self.used else wide[0]
        following = next((index for index in wide[:-1] if index > names), names)
        if 2 * len(filled(self.rows[names])) <= len(set(filled(self.rows[following]))) == self.used > 2:
            names = following
        below = [self.rows[index] for index in wide if index > names]
        # Names do not come back as values, unless a whole header was pasted in again.
        if self.used > 1:
            below = [row for row in below if row != self.rows[names]]
        recurs = [cell in column for cell, column in zip(self.rows[names], zip_longest(*below)) if cell]
        return None if recurs and all(recurs) else names

    def _values_as_names(self, row: Row) -> bool:
        """Whether a row of numbers is a header of years, doses or wavelengths."""
        places = [place for place, found in enumerate(self.classes[: len(row)]) if found == "number"]
        others = [other for other in self.body if other is not row and len(other) >= len(row)]
        if agreement(row, self.classes)[1]:
            return class_of(row[0]) == "text" and self.classes[0] in VALUES
        if not others or len(set(row)) < len(filled(row)):
            return False
        if not row[0] and all(row[1:]) and all(other[0] for other in others):
            return True
        top, *below = (_plain_numbers([one[place] for place in places]) for one in (row, *others))
        if 2 * sum(map(_is_series, below)) > len(below):
            return False
        # Wavelengths rise along the row, and lie far from the readings under them.
        readings = [abs(value) for values in below for value in values]
        apart = len(top) > 2 and top == sorted(top) and bool(readings) and top[0] > 5 * max(readings)
        return apart or _is_series(top)

    def _could_name(self, row: Row) -> bool:
        """Whether the line just above the data is a header with blanks in it, or written as a comment."""
        if is_comment(row):
            return len(uncommented(row, len(row) > self.width)) == self.width and not any(map(_SETTING.fullmatch, row))
        return len(row) == self.width and (len(filled(row)) > 1 or not row[0] or len(row[0].split()) == 1)

    def _first_of_run(self, index: int) -> int:
        """Rows with many missing cells may come before the first full one."""
        while index and len(row := self.rows[index - 1]) == self.width and any(row) and not is_comment(row):
            if agreement(row, self.classes)[1] or self._is_title(row, 0):
                break
            index -= 1
        return index

    def _is_units(self, row: Row) -> bool:
        cells = [cell for cell, found in zip(row, self.classes) if cell and found in VALUES]
        units = [cell for cell in cells if UNIT.fullmatch(cell) and class_of(cell) != "number"]
        return 2 * len(units) > len(cells) and any(class_of(cell) == "text" for cell in cells)

    def _describes(self, row: Row) -> bool:
        """Whether a row under the names holds units or labels, and is not a row of data with an odd cell."""
        fitting, other = agreement(row, self.classes)
        dashes = len(filled(row)) >= max(2, self.valued) and set(filled(row)) <= {"-", "–"}
        if fitting or not other or is_comment(row):
            return dashes
        labels = [(cell, place) for place, cell in enumerate(row[: self.width]) if self.classes[place] == "text"]
        if any(cell and cell == below[place] for cell, place in labels for below in self.body if below is not row):
            return False
        wordy = all(" " in cell for cell in filled(row)) and len(row) > 1
        unlabelled = bool(labels) and not any(cell for cell, _ in labels)
        return self._is_units(row) or wordy or unlabelled or (other > 1 and len(set(filled(row))) > 1)


def _plain_numbers(cells: list[str]) -> list[float]:
    return [float(cell.replace(",", ".")) for cell in cells if re.fullmatch(r"-?\d+([.,]\d+)?", cell)]


def _is_series(numbers: list[float]) -> bool:
    """Whether these are years in order, or a run of whole numbers in equal steps."""
    if not numbers or not all(number.is_integer() for number in numbers):
        return False
    steps = {later - earlier for earlier, later in pairwise(numbers)}
    if all(1900 <= number <= 2100 for number in numbers):
        return all(step > 0 for step in steps) or all(step < 0 for step in steps)
    return len(numbers) > 2 and len(steps) == 1 and min(steps) > 0 and (len(numbers) > 3 or numbers[0] == 0)


def uncommented(row: Row, extra: bool) -> Row:
    """A header without the # that numpy and others put before it. `# of visits` keeps it."""
    if row[0] == "#":
        return row[1:] if extra else row
    return [re.sub(r"^(#|//) (?!of )", "", row[0]), *row[1:]]


def distinct_names(header: Row, places: list[int]) -> tuple[list[str], list[Problem]]:
    """A name for each of the columns in `places`, made up where the header has none or repeats one."""
    given = [cleaned(header[place]) if place < len(header) else "" for place in places]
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
