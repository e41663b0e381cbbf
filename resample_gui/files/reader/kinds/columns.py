"""Decides each column's kind from all of its cells, and tells what was reinterpreted."""

import re
from collections import Counter
from functools import lru_cache

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.data.table import Column, Kind
from resample_gui.core.problems import Fix, InputError, Problem, counted, note, quoted, warning
from resample_gui.core.spec.reading import Reading
from resample_gui.files.reader.cells.classes import class_of
from resample_gui.files.reader.cells.dates import Dates, from_serials
from resample_gui.files.reader.cells.durations import Durations
from resample_gui.files.reader.cells.levels import labelled, read_levels
from resample_gui.files.reader.cells.markers import NO_RESULT, STANDARD
from resample_gui.files.reader.cells.numbers import Numbers, Values
from resample_gui.files.reader.cells.words import Cells, Piece, Words, are_whole
from resample_gui.files.reader.contents import Habits, RawColumn
from resample_gui.files.reader.kinds.codes import suspected_codes
from resample_gui.files.reader.kinds.doubtful_values import about_century, settle_decimal, settle_order
from resample_gui.files.reader.kinds.findings import Finding

_DATE_NAME = re.compile(r"(?<![a-z])(date|datum|fecha)(?![a-z])", re.IGNORECASE)
_SHARE_OF_LIMIT = {"half": 0.5, "limit": 1.0, "zero": 0.0, "missing": np.nan}
# Odd cells are slips if there are this many values for each, or if they are this few different words.
_VALUES_A_SLIP, _FEW_WORDS = 9, 3
# The years 2000 to 2035, as a spreadsheet counts days.
_RECENT_DAYS = 36_526, 49_674
_MOST_STEPS_OF_A_SCALE = 12


class ColumnReader:
    def __init__(self, raw: RawColumn, reading: Reading, habits: Habits) -> None:
        self.raw, self.name, self.reading, self.habits = raw, raw.name, reading, habits
        self.kind = reading.kinds.get(raw.name)
        self.missing = reading.missing
        if codes := reading.missing_codes.get(raw.name):
            self.missing += tuple(code.strip() for code in codes.split(","))
        self.cells = _without(raw.cells, self.missing)
        self.problems: list[Problem] = []
        self.markers = set(raw.markers)
        self.spellings: list[str] = []
        self.codes: tuple[str, ...] = ()
        self.below: tuple[int, str] | None = None
        self.odd_rows: list[tuple[int, str]] = []

    def read(self) -> Finding:
        column = self._column()
        if self.kind == "category":
            column = column.as_category()
        if column.kind == "category":
            return Finding(column, self.problems)
        if self.raw.decimal_commas and column.kind == "number" and not are_whole(column.values):
            self.spellings = list(dict.fromkeys(["decimal commas", *self.spellings]))
        return Finding(column, self.problems, self.markers, self.spellings, self.codes, self.below, self.odd_rows)

    def _column(self) -> Column:
        if self.raw.stated == "date" and self.kind != "number":
            return Column(self.name, "date", self._plain_values())
        if self.kind == "date":
            return self._forced_dates()
        if self.raw.stated == "date":
            self.cells = self._words()
        if not self.cells.texts:
            return self._plain_numbers()
        if self.raw.stated == "category" and not self.kind:
            return self._labels()
        likely = "number" if self.kind == "number" else self._likely_kind()
        found = (self._durations() or self._numbers()) if likely == "number" else None
        return found or (self._dates() if likely == "date" else None) or self._labels()

    def _plain_values(self) -> Floats:
        (values,) = self.cells.pieces
        assert not isinstance(values, Words)
        return values

    def _plain_numbers(self) -> Column:
        column = self._finished(self._plain_values())
        if not self.raw.labels or self.kind == "number":
            return column
        column, problems = labelled(column, self.raw.labels, self.kind == "category")
        self.problems += problems
        return column

    def _labels(self) -> Column:
        column, problems = read_levels(self.name, self._words(), self.reading)
        self.problems += problems
        return column

    def _words(self) -> Cells:
        """The cells with none of them as plain numbers."""
        if len(self.cells.texts) == len(self.cells.pieces):
            return self.cells
        if self.raw.as_written:
            return _without(self.raw.as_written(), self.missing)
        levels = Column(self.name, self.raw.stated or "number", self._plain_values()).as_category()
        return Cells([Words.of(levels.values, levels.levels)])

    def _likely_kind(self) -> Kind:
        """A guess from some of the words, which saves trying a million names as numbers."""
        counts = Counter({"number": float(self.cells.parsed)})
        step = max(1, len(self.cells.texts) // 6)
        for piece in self.cells.texts[::step]:
            stride = max(1, piece.count // 100)
            for word, weight in zip(piece.packed.split(b"\0")[::stride], piece.weights[::stride].tolist()):
                counts[class_of(word.decode())] += weight * stride * step
        if counts["text"] > counts["number"] + counts["date"]:
            return "category"
        return "date" if counts["date"] > counts["number"] else "number"

    def _fix(self, kind: Kind) -> Fix:
        label = "Read as a category" if kind == "category" else f"Read as {kind}s"
        return Fix(label, {"reading": {"kinds": {self.name: kind}}})

    def _accepts(self, found: Values, kind: Kind) -> bool:
        """Whether the odd cells are few enough to be mistakes. Either way, they are quoted."""
        weights = self.cells.weights
        odd, good = int(weights[found.odd].sum()), int(weights[np.isfinite(found.values)].sum()) + self.cells.parsed
        examples = list(dict.fromkeys(word[:30] for word in self.cells.words(np.flatnonzero(found.odd)[:200])))
        if self.kind == kind and odd and not good:
            raise InputError(
                f'"{self.name}" cannot be read as {kind}s: it holds {quoted(examples, 3)}. Leave it as a category.',
                "kinds",
            )
        if self.kind != kind and not good:
            return False
        if odd and self.kind != kind and (self.kind or not self._are_mistakes(found, odd, good, examples)):
            if good >= odd and not self.kind:
                share = "mostly" if good > odd else "half"
                message = f'"{self.name}" is {share} {kind}s, but was read as a category because of {quoted(examples)}.'
                self.problems.append(note(message, self._fix(kind)))
            return False
        if odd:
            cells = "1 cell is not a" if odd == 1 else f"{odd:,} cells are not a"
            message = f'In "{self.name}", {cells} {kind} and became missing: {quoted(examples)}.'
            self.problems.append(warning(message, self._fix("category")))
            self.odd_rows = [pair for pair in self.cells.first_rows(found.odd, 20) if class_of(pair[1]) == "text"]
        self.markers |= found.markers - set(STANDARD)
        return True

    def _are_mistakes(self, found: Values, odd: int, good: int, examples: list[str]) -> bool:
        if all(map(NO_RESULT.fullmatch, examples)):
            return True
        values = self.cells.spread(found.values)
        values = values[np.isfinite(values)][:10_000]
        scale = are_whole(values) and len(np.unique(values)) <= min(_MOST_STEPS_OF_A_SCALE, good / 2)
        rare = _VALUES_A_SLIP * odd <= good
        # Beside 0, 1 and 2, a recurring "3+" is the top of a scale, and a frequent "Control" is a group.
        if scale and odd > len(examples) and (not rare or all(re.search(r"\d", word) for word in examples)):
            return False
        if not scale and len(examples) <= _FEW_WORDS and (3 * odd <= good or len(examples) < odd < good):
            return True
        return rare or (odd == 1 and good >= 2) or (odd == 2 and good >= 6)

    def _durations(self) -> Column | None:
        if self.kind == "category" or not any(b":" in piece.packed for piece in self.cells.texts):
            return None
        found = Durations(self.cells, self.reading.clock)
        timed = np.isfinite(found.values)
        if self.cells.weights[timed].sum() <= self.cells.parsed + self.cells.weights[found.odd].sum():
            return None
        # Beside 1:5 or 56:60, 6:10 is a ratio or a span.
        misfits = [word for word in self.cells.words(np.flatnonzero(found.odd)[:20]) if re.fullmatch(r"\d+:\d+", word)]
        if (found.are_ratios or (misfits and found.guessed)) and not self.kind:
            return self._labels()
        if self.cells.parsed:
            self.cells = self._words()
            return self._durations()
        if not self._accepts(found, "number"):
            return self._labels()
        if found.guessed:
            word = min(self.cells.words(np.flatnonzero(timed)[:200]), key=lambda word: word.count(":"))
            other = "minutes_seconds" if found.clock == "hours_minutes" else "hours_minutes"
            fix = Fix(f"Read as {other.replace('_', ' and ')}", {"reading": {"clock": other}})
            taken = f"taking {word} for {found.clock.replace('_', ' and ')}"
            self.problems.append(note(f'"{self.name}" has times, which were read as seconds, {taken}.', fix))
        else:
            self.spellings.append("times, which were read as seconds")
        return Column(self.name, "number", self.cells.spread(found.values))

    def _numbers(self) -> Column | None:
        found = Numbers(self.cells)
        if self.kind != "number" and found.codes.any():
            if self.cells.parsed:
                self.cells = self._words()
                found = Numbers(self.cells)
            if found.are_codes(self.cells.weights):
                example = self.cells.words(np.flatnonzero(found.codes)[:1])[0]
                message = f'"{self.name}" holds codes such as {example}, which were kept as labels.'
                self.problems += [] if self.kind else [note(message, self._fix("number"))]
                return None
        limited = found.below | found.above
        # Bands such as "<18" and ">65" have no measured value among them.
        measured = self.cells.parsed or (np.isfinite(found.values) & ~limited).any()
        if self.kind == "category" and (limited.any() or found.flags):
            return None
        if (limited.any() and not measured and not self.kind) or not self._accepts(found, "number"):
            return None
        spellings, problems = settle_decimal(self.name, self.cells, found, self.reading, self.habits)
        self.spellings += spellings
        self.problems += problems
        if limited.any():
            self._apply_limits(found)
        return self._finished(self.cells.spread(found.values))

    def _apply_limits(self, found: Numbers) -> None:
        weights = self.cells.weights
        if found.above.any():
            word, count = self.cells.words(np.flatnonzero(found.above)[:1])[0], int(weights[found.above].sum())
            message = (
                f'In "{self.name}", the limit was taken for {counted(count, "value")} above one, such as "{word}".'
            )
            self.problems.append(warning(f"{message} The true values are higher.", self._fix("category")))
        if not found.below.any():
            return
        self.below = int(weights[found.below].sum()), self.cells.words(np.flatnonzero(found.below)[:1])[0]
        if (unstated := found.below & np.isnan(found.values)).any():
            found.values[unstated] = np.fmin.reduce(self.cells.spread(found.values))
            self.spellings.append("a limit that is not stated, for which the column's lowest number was taken")
        limits = found.values[found.below]
        # Half of a negative limit would lie above it.
        share = _SHARE_OF_LIMIT[self.reading.below_limit]
        found.values[found.below] = limits * share if np.isnan(share) else np.minimum(limits * share, limits)

    def _finished(self, values: Floats) -> Column:
        lowest, highest = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
        if lowest == -np.inf or highest == np.inf:
            endless = np.isinf(values)
            count = counted(int(np.count_nonzero(endless)), "infinite value")
            self.problems.append(warning(f'In "{self.name}", {count} became missing.'))
            return self._finished(np.where(endless, np.nan, values))
        self.codes = suspected_codes(values, lowest, highest)
        if lowest > 10_000 and not self.kind and (_DATE_NAME.search(self.name) or _like_days(values, lowest, highest)):
            message = f'"{self.name}" was read as numbers, but {lowest:.0f} may be a date written as a number.'
            self.problems.append(note(message, self._fix("date")))
        return Column(self.name, "number", values)

    def _forced_dates(self) -> Column:
        self.cells = self._words()
        days = Numbers(self.cells)
        known = days.values[np.isfinite(days.values)]
        if len(known) > days.odd.sum() and 10_000 <= np.median(known) < 100_000:
            days.values = from_serials(serials := days.values)
            days.odd |= np.isnan(days.values) & ~np.isnan(serials)
            self._accepts(days, "date")
            return Column(self.name, "date", self.cells.spread(days.values))
        return self._dates() or Column(self.name, "date", self.cells.spread(np.full(len(days.odd), np.nan)))

    def _dates(self) -> Column | None:
        self.cells = self._words()
        told, forced = self.reading.date_order, self.kind == "date"
        found = Dates(self.cells, (told,) if told else ("day_first", "month_first"), forced, self.reading.last_year)
        doubts = settle_order(self.name, self.cells, found, self.habits)
        if not self._accepts(found, "date"):
            return None
        self.problems += doubts
        if not self.reading.last_year:
            self.problems += about_century(self.name, self.cells, found)
        if found.zoned:
            self.spellings.append("time zones, which were converted to UTC")
        return Column(self.name, "date", self.cells.spread(found.values))


def _like_days(values: Floats, lowest: float, highest: float) -> bool:
    """Whether these could be a spreadsheet's counts of days. Sums of money in that range are mostly round."""
    first, last = _RECENT_DAYS
    return first <= lowest and highest <= last and len(values) > 4 and are_whole(values) and any(values[:100] % 10)


def _without(cells: Cells, missing: tuple[str, ...]) -> Cells:
    """The cells with the values that the user calls missing made empty, however a number among them is written."""
    if not missing:
        return cells
    numbers = _as_numbers(missing)

    def emptied(piece: Piece) -> Piece:
        if not isinstance(piece, Words):
            return np.where(np.isin(piece, numbers), np.nan, piece)
        equal = np.isin(Numbers(Cells([piece])).exact_values, numbers).tolist()
        words = ["" if same or word.strip() in missing else word for word, same in zip(piece.unpack(), equal)]
        return Words.of(piece.codes, words)

    return Cells(list(map(emptied, cells.pieces)))


@lru_cache(64)
def _as_numbers(words: tuple[str, ...]) -> Floats:
    return Numbers(Cells([Words.one_each(words)])).exact_values
