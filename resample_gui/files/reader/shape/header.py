"""Weighs each row as the header by how regular a table it gives, and chooses among a sheet's blocks."""

from dataclasses import dataclass
from itertools import accumulate, pairwise, takewhile

from resample_gui.files.reader.cells.classes import (
    VALUES,
    Row,
    agreement,
    class_of,
    filled,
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
                skipped = skipped if is_comment(self.rows[index]) else max(skipped, quality)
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

    def is_table(self) -> bool:
        """Whether the rows are a table, and not a list of settings."""
        profile, head = self.profile, self.ranked()[0]
        rows = [self.rows[index] for index in self.written if index >= head.data]
        rows = [row for row in rows if profile.is_wide(row) and not is_setting(row)]
        if sum(agreement(row, profile.classes)[0] > 1 for row in rows) > 1:
            return True
        if head.names is None or len(rows) < 2 or not (profile.valued or profile.used > 2):
            return False
        names = self.rows[head.names][profile.places[0] + 1 : profile.places[-1] + 1]
        even = all(len(filled(row)) <= profile.used and not agreement(row, profile.classes)[1] for row in rows)
        return even and all(names) and not is_setting(self.rows[head.names])

    @property
    def cells(self) -> int:
        profile, rows = self.profile, (self.rows[index] for index in self.written)
        return profile.used * sum(len(row) <= profile.width and profile.worth(row) > 0 for row in rows)


def starts_a_table(rows: list[Row], start: int) -> bool:
    """Whether a header, perhaps under titles, comes at this row after a gap, and the rows do not just go on."""
    before = next(filter(any, reversed(rows[max(0, start - MOST_HEADER_ROWS) : start])), [])
    alike = list(map(class_of, before)) == list(map(class_of, rows[start]))
    if (
        alike
        and (len(filled(before)) > 1 or class_of(before[0]) in VALUES)
        and not is_series(plain_numbers(rows[start]))
    ):
        return False
    ahead = [row[:COLUMNS_WEIGHED] for row in rows[start : start + ROWS_AHEAD]]
    above = list(takewhile(lambda row: not any(class_of(cell) in VALUES for cell in row), ahead))
    run = [*filter(any, above), *takewhile(any, ahead[len(above) :])]
    if len(run) < 2:
        return False
    profile = Profile(run[1:])
    for row in run[:-1][: MOST_TITLES + 1]:
        fitting, other = agreement(row, profile.classes)
        numbered = profile.valued > 1 and profile.has_values_as_names(row)
        if numbered or (other > 2 * fitting and profile.quality(row) >= GOOD_NAMES):
            return True
        if fitting and profile.is_wide(row):
            break
    return False


def first_table(rows: list[Row]) -> tuple[HeaderSearch, int | None]:
    """The search in the block that holds the table, and the start of any table that was passed over for it."""
    written = [index for index, row in enumerate(rows) if any(row) and not is_ruler(row)]
    starts = [written[0]]
    for before, index in pairwise(written):
        # A lone row above a gap is a title or a header, and belongs with what follows.
        lone = before - starts[-1] < ROWS_WEIGHED and sum(len(filled(row)) > 1 for row in rows[starts[-1] : index]) < 2
        if not any(rows[index - 1]) and not lone and starts_a_table(rows, index):
            starts.append(index)
    blocks = [HeaderSearch(rows, range(start, end)) for start, end in pairwise([*starts, len(rows)])]
    largest, passed = max(blocks, key=lambda block: block.cells), None
    for block in blocks[: blocks.index(largest)]:
        if block.is_table():
            large = DWARFED * block.cells >= largest.cells and 2 * block.profile.used >= largest.profile.used
            if large and 2 * sum(len(rows[index]) == block.profile.width for index in block.written) > len(
                block.written
            ):
                return block, passed
            passed = block.span.start if passed is None else passed
    return largest, passed
