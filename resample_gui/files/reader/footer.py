"""Finds the totals and notes under a table. Any row can equal a sum, so a total needs a label or a gap too."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from resample_gui.files.reader.cells.classes import (
    VALUES,
    Class,
    Row,
    agreement,
    class_of,
    filled,
    is_comment,
    is_ruler,
)
from resample_gui.files.reader.cells.words import shape_of

_TOTAL = r"totals?|sum|summe|gesamt|gesamtsumme|insgesamt|totale|totaal|totalt|total général|somme|suma|合计|合計|итого"
_PLAIN_TOTAL = re.compile(
    rf"\W*(?:(?:grand|overall|sub)[- ]?)?(?:{_TOTAL}|mean|mittelwert|moyenne) ?(?:\(.*\))?\W*", re.I
)
SUBTOTAL = re.compile(r"\W*(?:sub[- ]?total|zwischensumme|sous-total)\b.*", re.I)
# These also name ratings, people and films, so they need a second sign.
_SUM_OR_MEAN = rf"(?:.* )?(?:{_TOTAL})\b.*|all(?: .*)?|(?:overall|average|avg|mean|durchschnitt|promedio|media)\b.*"
_STATISTIC = re.compile(
    r"(?:mean|average|median|min|max|minimum|maximum|count|n|sd|sem|std"
    r"|st\.? ?dev|std\.? ?dev|standard \w+|variance)\W*",
    re.I,
)
_MAYBE_TOTAL = re.compile(f"{_SUM_OR_MEAN}|{_STATISTIC.pattern}", re.I)
_NOTE = re.compile(
    r"(?:sources?|notes?|quelle|fuente|data source|legend|key|n)\s*[:=]|[*†©]+\s*\w|\(?\d+ rows?\b|-+ ?end\b"
    r"|(?:generated|exported|printed|downloaded|retrieved|last updated|copyright|end of)\b",
    re.I,
)
_HEADING = re.compile(r"(?:remarks?|notes?|comments?|legend|footnotes?|end|eof)\W*", re.I)
USUAL_FOOTER_ROWS, MOST_FOOTER_ROWS = 20, 100


def label_of(row: Row) -> tuple[int, str]:
    """The place and text of the cell that may mark the row as a total: the first of its cells that holds words."""
    return next(((place, cell) for place, cell in enumerate(row) if class_of(cell) == "text"), (0, ""))


def is_total_label(label: str) -> bool:
    return bool(_PLAIN_TOTAL.fullmatch(label))


def is_inner_total(row: Row, classes: Sequence[Class]) -> bool:
    """Whether a row amid the table is a total for certain. There, "Total" among labels may be a level."""
    place, label = label_of(row)
    among_values = place < len(classes) and classes[place] in VALUES
    # A subtotal operation is a level too, in a row that is otherwise complete.
    apart = not any(row[:place]) or not all(row)
    return (apart and bool(SUBTOTAL.fullmatch(label))) or (among_values and is_total_label(label))


class FooterSearch:
    """`is_level` says whether a label also stands further up in a column, and `adds_up` whether a row sums it up."""

    def __init__(
        self,
        rows: list[Row],
        classes: Sequence[Class],
        is_level: Callable[[int, str], bool],
        adds_up: Callable[[int], bool],
    ) -> None:
        self.rows, self.classes, self.is_level, self.adds_up = rows, classes, is_level, adds_up
        self.used = sum(found != "empty" for found in classes)
        written = list(filter(any, rows[-2 * MOST_FOOTER_ROWS :]))
        self.body = written[: max(1, len(written) // 2, len(written) - USUAL_FOOTER_ROWS)]

    def find(self) -> int:
        """The position of the first row that is not part of the table."""
        start = len(self.rows)
        for index in range(len(self.rows) - 1, max(0, len(self.rows) - MOST_FOOTER_ROWS), -1):
            row = self.rows[index]
            if not any(row):
                start = index if start == index + 1 else start
            elif self._is_total(index) or self._is_note(index):
                start = index
            elif not self._may_follow(row):
                break
        return start

    def _may_follow(self, row: Row) -> bool:
        """Whether the row belongs to a footer, if one has begun above it."""
        fitting, other = agreement(row, self.classes)
        if _MAYBE_TOTAL.fullmatch(label_of(row)[1]) or is_ruler(row):
            return True
        return self.used > 1 and not fitting and (other > 0 or 2 * len(filled(row)) <= self.used)

    def _is_total(self, index: int) -> bool:
        row, after_gap = self.rows[index], not any(self.rows[index - 1])
        place, label = label_of(row)
        if not label:
            # Numbers alone under a gap are a formula's sum or mean, unless every row has a gap above it.
            touching = any(any(one) and any(other) for one, other in pairwise(self.rows))
            lone = len(filled(row)) == 1 and all(len(filled(other)) > 1 for other in self.body)
            seen = any(cell and cell == old for other in self.rows[:index] for cell, old in zip(row, other))
            return after_gap and touching and self.used > 1 and (lone or (not seen and self.adds_up(index)))
        plain = is_total_label(label)
        if not (plain or _MAYBE_TOTAL.fullmatch(label)) or not any(class_of(cell) == "number" for cell in row):
            return False
        if place >= len(self.classes) or self.classes[place] != "text":
            return plain or place == 0
        if self.is_level(place, label):
            return False
        labels = [at for at, found in enumerate(self.classes) if found in ("text", "date") and at != place]
        bare = bool(labels) and not any(row[at] for at in labels if at < len(row))
        if plain:
            return bare or not any(row[:place]) or self.adds_up(index)
        near = {label_of(other)[1] for other in self.rows[index - 1 : index + 2]}
        listed = _STATISTIC.fullmatch(label) and len(set(filter(_STATISTIC.fullmatch, near))) > 1
        return bool(after_gap or listed or (re.fullmatch(_SUM_OR_MEAN, label, re.I) and self.adds_up(index)))

    def _is_note(self, index: int) -> bool:
        """Whether the row has two signs of a note. A row of data may have any one."""
        row = self.rows[index]
        cells, (fitting, other) = filled(row), agreement(row, self.classes)
        if is_ruler(row):
            return len(row) < len(self.classes) or len(cells[0]) > 3
        place, above = row.index(cells[0]), [one for one in self.body if one is not row]
        labels = [one[place] for one in above if place < len(one)]
        after_gap, too_long = not any(self.rows[index - 1]), len(row) > len(self.classes)
        marked = bool(_NOTE.match(cells[0]) or _HEADING.fullmatch(" ".join(cells))) or is_comment(row)
        told = bool(_NOTE.match(cells[0])) and (after_gap or ":" in cells[0])
        if class_of(cells[0]) != "text" or cells[0] in labels or (fitting and not (other or too_long or told)):
            return False
        longest = max((len(label.split()) for label in labels), default=0)
        wordy = len(cells[0].split()) > longest + (2 if len(cells) == 1 else 1)
        misfit = too_long or (place == 0 and other >= max(1, fitting))
        narrow = len(cells) == 1 < self.used or 2 * len(row) < self.used
        # No row of data is so bare, and none has a label written like this one.
        bare = narrow and self.used > 2 and all(agreement(one, self.classes)[0] for one in above)
        unlike = bare and shape_of(cells[0]) not in map(shape_of, labels)
        return sum([marked, told, after_gap, wordy, misfit, narrow, unlike]) > 1
