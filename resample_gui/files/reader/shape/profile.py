"""How well a row passes for data or for column names, judged by what the table's columns hold further down."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from resample_gui.files.reader.cells.classes import (
    FILLER,
    UNIT,
    VALUES,
    Row,
    agreement,
    class_of,
    column_classes,
    filled,
    is_comment,
    is_sentence,
    is_setting,
    spaced,
    uncommented,
    usual_width,
)
from resample_gui.files.reader.cells.words import shape_of

# A row's worth as data runs from -1 to 1. These are for rows that hold no evidence either way.
WORTH_OF_A_FULL_ROW, WORTH_OF_A_SPARSE_ROW = 0.25, -0.1
# A row's quality as names runs from 0 to 1. These scale it down.
UNPROVEN, COMMENTED, SETTING_OR_UNITS = 0.6, 0.7, 0.3
# Rising numbers are names if they are this many times the readings under them.
FAR_ABOVE = 5
YEARS = range(1900, 2101)
ROWS_OF_LABELS = 100


class Profile:
    """`rows` have something in them, and most are data."""

    def __init__(self, rows: Sequence[Row]) -> None:
        rows = [row for row in rows if not is_comment(row)] or rows
        self.width = usual_width(rows)
        regular = [row for row in rows if len(row) == self.width]
        fullest = max(len(filled(row)) for row in regular)
        full = [row for row in regular if 2 * len(filled(row)) > fullest]
        regular = full if len(full) > 1 else regular
        # The first third may be titles and settings.
        self.body = spaced(regular[(len(regular) + 2) // 3 :] or regular)
        self.classes = column_classes(self.body)
        self.places = [place for place, found in enumerate(self.classes) if found != "empty"] or [0]
        self.used, self.valued = len(self.places), sum(found in VALUES for found in self.classes)
        # Labels such as A1 and A2 count as one, and a header that was pasted in again counts once.
        first = list(map(tuple, regular[:ROWS_OF_LABELS]))
        self._rows = set(first) if self.used > 1 else first
        self._labels = {
            place: Counter(shape_of(row[place]) for row in self._rows if row[place])
            for place in self.places
            if self.classes[place] == "text"
        }

    def is_wide(self, row: Row) -> bool:
        """Whether the row fills most columns, or is one of the table's width with several cells."""
        count = len(filled(row))
        return 2 * count > self.used or (count + (not row[0]) > 1 and len(row) == self.width)

    def labels(self, row: Row) -> tuple[int, int]:
        """How many of the row's labels come again in their column, and how many are new where most others do."""
        known = new = 0
        for place, counts in self._labels.items():
            if place < len(row) and row[place]:
                again = counts[shape_of(row[place])] > (tuple(row) in self._rows)
                known, new = known + again, new + (not again and 2 * len(counts) <= counts.total() + 1)
        return known, new

    def is_written_like_labels(self, row: Row) -> bool:
        """Whether neither a value, a label that comes again nor its capitals set the row apart from those below."""
        below = [other for other in self.body if other != row]
        alike = (any(cell.istitle() == other[place].istitle() for other in below) for place, cell in enumerate(row))
        return (
            not self.valued
            and len(self._rows) > 2
            and len(row) == self.width
            and not self.labels(row)[1]
            and all(alike)
        )

    def worth(self, row: Row) -> float:
        (fitting, other), known = agreement(row, self.classes), self.labels(row)[0]
        # A title such as `Sales by shop, 2024` is wordier than any label below it.
        title = len(filled(row)) <= 2 and len(row[0].split()) > 1 + max(len(one[0].split()) for one in self.body)
        aside = (is_comment(row) and not fitting) or (fitting and not known and (title or is_setting(row)))
        if aside or (other and 2 * len(row) < self.width):
            return WORTH_OF_A_SPARSE_ROW
        if evidence := fitting + known + other:
            return (fitting + known - other) / max(evidence, 2)
        return WORTH_OF_A_FULL_ROW if self.is_wide(row) else WORTH_OF_A_SPARSE_ROW

    def quality(self, row: Row) -> float:
        scale = SETTING_OR_UNITS if is_setting(row) else 1.0
        if is_comment(row) and not (row[0] == "#" and len(row) == self.width):
            if is_setting(row) or len(row := uncommented(row, len(row) > self.width)) != self.width:
                return 0
            scale = COMMENTED
        if is_sentence(row) or not self.is_wide(row):
            return 0
        if self.has_values_as_names(row):
            return scale if self.valued > 1 or not row[0] else scale * UNPROVEN
        # Row names have a blank above them, or no cell at all.
        corner = not row[0] or len(row) == self.width - 1
        distinct = min(1, (len(set(filled(row))) + corner) / self.used)
        # Words that were split at spaces may outnumber the columns.
        scale *= min(1, (self.width + 1) / len(filled(row))) ** 2
        fitting, other = map(sum, zip(agreement(row, self.classes), self.labels(row)))
        return scale * distinct * (other / (fitting + other) if fitting + other else UNPROVEN)

    def has_values_as_names(self, row: Row) -> bool:
        """Whether a row of values is a header of years, doses or wavelengths."""
        if not agreement(row, self.classes)[0] or is_comment(row):
            return False
        # The corner is blank or a word, where the rows below have something else.
        word = len(row) > 2 and class_of(row[0]) == "text" and self.classes[0] in VALUES
        blank = not row[0] and self.lacks_its_label(row) and not self.labels(row)[0]
        if (word or blank) and all(row[1:]) and len(set(row)) == len(row):
            return True
        places = [place for place, found in enumerate(self.classes[: len(row)]) if found == "number"]
        top = plain_numbers([row[place] for place in places])
        # Wavelengths rise along the row, and lie far from the readings under them.
        if not is_series(top) and not (len(top) > 2 and top == sorted(set(top))):
            return False
        below = [plain_numbers([other[place] for place in places]) for other in self.body if other is not row]
        readings = [abs(value) for values in below for value in values]
        apart = is_series(top) or top[0] > FAR_ABOVE * max(readings, default=top[0])
        return apart and bool(readings) and 2 * sum(map(is_series, below)) <= len(below)

    def lacks_its_label(self, row: Row) -> bool:
        """Whether the row is blank in the first column, which the rows further down never are."""
        first = self.places[0]
        return not any(row[: first + 1]) and all(other[first] for other in self.body if other is not row)

    def is_units(self, row: Row) -> bool:
        cells = [cell for cell, found in zip(row, self.classes) if cell and found in VALUES]
        units = [cell for cell in cells if UNIT.fullmatch(cell) and class_of(cell) != "number"]
        return 2 * len(units) > len(cells) and any(class_of(cell) == "text" for cell in cells)

    def continues(self, row: Row, names: Row) -> bool:
        """Whether a row under the names is more of the header, and not a row of data with an odd cell."""
        (fitting, other), (known, new), cells = agreement(row, self.classes), self.labels(row), filled(row)
        # Names of groups leave blanks, or come again.
        grouped = len(set(filled(names[self.places[0] + 1 :]))) < self.used - 1
        if is_comment(row) and not is_comment(names):
            return False
        if fitting:
            again = len(set(cells)) < len(cells) or self.lacks_its_label(row)
            return grouped and again and self.has_values_as_names(row)
        if sum(bool(FILLER.fullmatch(cell)) for cell in cells) > (0 if grouped or not row[0] else 1):
            return True
        if self.lacks_its_label(row) and (other or new > known or (self.valued and (grouped or not known))):
            return True
        if not other:
            # Under two rows of names, pandas gives the name of the index a row of its own.
            index_name = self.used > 2 and not names[0] and cells == row[:1] and not known
            return index_name or (len(cells) >= max(2, self.valued) and set(cells) <= {"-", "–"})
        wordy = all(" " in cell for cell in cells) and len(row) > 1
        return self.is_units(row) or (known < other and (wordy or (other > 1 and len(set(cells)) > 1)))


def plain_numbers(cells: list[str]) -> list[float]:
    return [float(cell.replace(",", ".")) for cell in cells if re.fullmatch(r"-?\d+([.,]\d+)?", cell)]


def is_series(numbers: list[float]) -> bool:
    """Whether these are years in order, or a run of whole numbers in equal steps. Either may come again."""
    once = list(dict.fromkeys(numbers))
    if len(once) > 1 and numbers == once * (len(numbers) // len(once)):
        numbers = once
    if not numbers or not all(number.is_integer() for number in numbers):
        return False
    steps = {later - earlier for earlier, later in pairwise(numbers)}
    if all(int(number) in YEARS for number in numbers):
        return all(step > 0 for step in steps) or all(step < 0 for step in steps)
    return len(numbers) > 2 and len(steps) == 1 and min(steps) > 0 and (len(numbers) > 3 or numbers[0] in (0, 1))
