"""Weighs each row as the header by how regular a table it gives, and chooses among a sheet's blocks."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from resample_gui.files.reader.cells.classes import (
    VALUES,
    Class,
    Row,
    agreement,
    class_of,
    column_classes,
    filled,
    has_values,
    is_comment,
    is_ruler,
    is_sentence,
    is_setting,
)
from resample_gui.files.reader.shape.profile import SETTING_OR_UNITS, Profile, is_series, plain_numbers

# A reading scores the worth of its rows, plus the quality of its names, less that of names which it skips.
NAMES_WEIGHT, SKIPPED_NAMES_WEIGHT = 2.0, 0.5
CLEAR_LEAD = 0.5
GOOD_NAMES, GOOD_ROW = 0.5, 0.5
# Above one or two columns, a title and a header differ in little but their number of words.
WORDY = 0.6
MOST_HEADER_ROWS, MOST_TITLES = 5, 3
ROWS_WEIGHED, ROWS_AHEAD, COLUMNS_WEIGHED = 40, 15, 200
# A first block is taken for the table unless a later one has this many times its cells.
DWARFED = 10


@dataclass(frozen=True)
class Head:
    """Positions among the first rows. `names` is None if the table has no header."""

    names: int | None
    data: int
    score: float = 0


class HeaderSearch:
    def __init__(self, rows: list[Row], span: range) -> None:
        self.rows, self.span = rows, span
        self.written = [index for index in span if any(rows[index]) and not is_ruler(rows[index])]
        self.profile = Profile([rows[index] for index in self.written])

    def ranked(self, keep_rows: bool = False) -> list[Head]:
        """The readings, best first."""
        worths: dict[int, float] = {}
        fitting = 0
        for index in self.written:
            worths[index] = self.profile.worth(self.rows[index])
            if (fitting := fitting + (worths[index] > 0)) > ROWS_WEIGHED:
                break
        totals = dict(zip(reversed(worths), accumulate(reversed(worths.values()))))
        heads, skipped = [], 0.0
        for index in worths:
            heads.append(Head(None, index, totals[index] - SKIPPED_NAMES_WEIGHT * skipped))
            if quality := self.quality(index):
                data = self.data_under(index, keep_rows)
                below = next((totals[row] for row in range(data, max(worths) + 1) if row in totals), None)
                if below is not None or len(heads) == 1:
                    score = NAMES_WEIGHT * quality + (below or 0) - SKIPPED_NAMES_WEIGHT * skipped
                    heads.append(Head(index, data, score))
                # Above one column, a word that a gap sets apart is more likely a title than the name.
                title = self.profile.used == self.profile.valued == 1 and index + 1 not in worths
                skipped = max(skipped, 0 if is_comment(self.rows[index]) else quality / 2 if title else quality)
        return sorted(heads, key=lambda head: -round(head.score, 6))

    def quality(self, index: int) -> float:
        row, profile = self.rows[index], self.profile
        apart = profile.valued or not any(map(any, self.rows[index + 1 : index + 2]))
        wordy = apart and profile.used <= 2 and len(" ".join(row).split()) >= 2 * len(filled(row))
        # "day" is a unit only under another row.
        units = profile.is_units(row) and (index - 1 in self.written or filled(row)[0][0] in "([")
        return profile.quality(row) * (WORDY if wordy else 1) * (SETTING_OR_UNITS if units else 1)

    def data_under(self, names: int, keep_rows: bool) -> int:
        """Where the data starts under this row, past any rulers, units and further names."""
        data = names + 1
        for index in range(data, min(names + MOST_HEADER_ROWS, self.span.stop - 1)):
            row = self.rows[index]
            if is_ruler(row) and index == data and (len(row) == 1 or min(map(len, filled(row))) > 1):
                data = index + 1
            elif any(row):
                if keep_rows or not self.profile.continues(row, self.rows[names]):
                    break
                # Past a gap, or in a list of settings two cells wide, a row of good names starts afresh.
                listed = self.profile.used <= 2 and (index > names + 1 or names - 1 in self.written)
                if (index > data or listed) and self.quality(index) > self.quality(names) / 2:
                    break
                data = index + 1
        return data

    def top_of(self, names: int) -> int:
        """The first row of the header, which may have names of groups above this row."""
        top, profile = names, self.profile
        while top - 1 in self.written and names - top < MOST_TITLES - 1:
            row = self.rows[top - 1]
            beside = any(row[profile.places[0] + 1 :]) and abs(len(row) - profile.width) <= 1 and not is_sentence(row)
            if not beside or is_setting(row) or is_comment(row) or (row[0] and agreement(row, profile.classes)[0]):
                break
            top -= 1
        return top

    def cells(self) -> int:
        """How many cells of data there are, or 0 if the rows are prose or a list of settings."""
        profile, head = self.profile, self.ranked()[0]
        names = [] if head.names is None else self.rows[head.names][profile.places[0] : profile.places[-1] + 1]
        named = bool(names) and all(names[1:]) and not is_setting(names)
        rows = [self.rows[index] for index in self.written if index >= head.data]
        even = [row for row in rows if len(row) == profile.width and len(filled(row)) <= profile.used]
        # Without names, it takes two values in a row to tell data from a setting.
        fits = [row for row in even if (profile.worth(row) > 0 if named else agreement(row, profile.classes)[0] > 1)]
        data = [row for row in fits if not is_setting(row)]
        # Prose that was cut at its spaces is even only in places.
        enough = len(data) > len(rows) / 2 if profile.valued else len(data) == len(rows)
        return profile.used * len(data) if enough and len(data) > 1 else 0


def starts_a_table(rows: list[Row], start: int, classes: Sequence[Class]) -> bool:
    """Whether names come after a gap before any more data does, under a table whose columns have these classes."""
    # Some files have an empty line after every row, so a row on its own is first given a quick look.
    lone = not any(map(any, rows[start + 1 : start + 2]))
    if lone and (any(cell[:1].isdigit() for cell in rows[start]) or agreement(rows[start], classes)[1] < 2):
        return False
    valued = sum(found in VALUES for found in classes)
    ahead = [row[:COLUMNS_WEIGHED] for row in rows[start : start + ROWS_AHEAD] if any(row[:COLUMNS_WEIGHED])]
    for index, (row, under) in enumerate(pairwise(ahead), 1):
        fitting, other = agreement(row, classes)
        words, numbers = {cell for cell in row if class_of(cell) == "text"}, plain_numbers(row[1:])
        # Names do not come again as labels or values, and a comment names columns only if it has a cell for each.
        if set(filled(row)).isdisjoint(under) and (len(row) == len(under) or not is_comment(row)):
            if len(words) > 1 and not fitting and (other or agreement(row, column_classes([under]))[1]):
                return True
            if len(numbers) > 1 and is_series(numbers) and Profile(ahead[index:]).has_values_as_names(row):
                return True
        if fitting == valued:
            break
    return False


def first_table(rows: list[Row]) -> tuple[HeaderSearch, int | None]:
    """The search in the block that holds the table, and the start of any table that was passed over for it."""
    starts = [0]
    above: list[Row] = []
    for index, row in enumerate(rows):
        if above and any(row) and not any(rows[index - 1]) and starts_a_table(rows, index, column_classes(above[-3:])):
            starts, above = [*starts, index], []
        if has_values(row):
            above.append(row)
    blocks = [HeaderSearch(rows, range(start, end)) for start, end in pairwise([*starts, len(rows)])]
    sizes = {block: cells for block in blocks if len(blocks) > 1 and (cells := block.cells())} or {blocks[-1]: 0}
    first, *_ = sizes
    # Labels beside one value each may be settings after all, and so give way to any larger block.
    weights = {block: 1 if block.profile.used <= 2 and block.profile.valued < 2 else DWARFED for block in sizes}
    chosen = next(block for block, cells in sizes.items() if weights[block] * cells >= max(sizes.values()))
    return chosen, None if chosen is first else first.written[0]
