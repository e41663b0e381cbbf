"""Decides each column's kind from all of its cells, and tells what was reinterpreted."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.data.table import Column, Kind
from resample_gui.core.problems import Fix, InputError, Problem, counted, listed, note, quoted, warning
from resample_gui.core.spec.reading import DateOrder, Decimal, Reading
from resample_gui.files.reader.classes import class_of
from resample_gui.files.reader.dates import Dates, from_serials
from resample_gui.files.reader.levels import read_levels
from resample_gui.files.reader.markers import STANDARD
from resample_gui.files.reader.numbers import Numbers, Values
from resample_gui.files.reader.words import Cells, Words

_SENTINELS = (-99.0, -999.0, -9999.0, -99999.0, -999.9, -99.99, -999.99)
_DATE_NAME = re.compile(r"(?<![a-z])(date|datum|fecha)(?![a-z])", re.IGNORECASE)


@dataclass(frozen=True)
class Habits:
    """What the rest of the file shows, for a column whose own cells leave the matter open."""

    decimal: Decimal | None = None
    date_order: DateOrder | None = None
    continental: bool = False  # semicolons, which go with decimal commas


class ColumnReader:
    """Reads one column. `as_words` gives its cells again, with plain numbers as they were written."""

    def __init__(self, name: str, cells: Cells, as_words: Callable[[], Cells], reading: Reading, habits: Habits):
        self.name, self.cells, self.as_words, self.reading, self.habits = name, cells, as_words, reading, habits
        self.kind = reading.kinds.get(name)
        self.problems: list[Problem] = []
        self.markers: set[str] = set()
        self.spellings: list[str] = []

    def read(self) -> Column:
        if self.kind == "date":
            return self._forced_dates()
        if not self.cells.texts:
            column = self._finished(np.concatenate(self.cells.pieces))  # type: ignore[arg-type]
            return column.as_category() if self.kind == "category" else column
        likely = "number" if self.kind == "number" else self._likely_kind()
        found = self._numbers() if likely == "number" else self._dates() if likely == "date" else None
        if found:
            return found.as_category() if self.kind == "category" else found
        return self.read_labels()

    def read_labels(self) -> Column:
        column, problems = read_levels(self.name, self._words(), self.reading)
        self.problems += problems
        return column

    def _words(self) -> Cells:
        return self.cells if len(self.cells.texts) == len(self.cells.pieces) else self.as_words()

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
        return Fix(
            f"Read as {'a category' if kind == 'category' else kind + 's'}", {"reading": {"kinds": {self.name: kind}}}
        )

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
            if good > odd and not self.kind:
                message = f'"{self.name}" is mostly {kind}s, but was read as a category because of {quoted(examples)}.'
                self.problems.append(note(message, self._fix(kind)))
            return False
        if odd:
            cells = "1 cell is not a" if odd == 1 else f"{odd:,} cells are not a"
            message = f'In "{self.name}", {cells} {kind} and became missing: {quoted(examples)}.'
            self.problems.append(warning(message, self._fix("category")))
        self.markers |= found.markers - set(STANDARD)
        return True

    def _are_mistakes(self, found: Values, odd: int, good: int, examples: list[str]) -> bool:
        values = self.cells.spread(found.values)
        values = values[np.isfinite(values)][:10_000]
        scale = bool((values % 1 == 0).all()) and len(np.unique(values)) <= min(12, good / 2)
        # Beside 0, 1 and 2, a recurring "3+" is the top of a scale, and a frequent "Control" is a group.
        if scale and odd > len(examples) and (9 * odd > good or all(re.search(r"\d", word) for word in examples)):
            return False
        if not scale and len(examples) <= 3 and 3 * odd <= good:
            return True
        return 9 * odd <= good or (odd == 1 and good >= 2) or (odd == 2 and good >= 6)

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
        if not self._accepts(found, "number"):
            return None
        decimal = self._decimal(found)
        forms = [form for form in found.forms if form.unit == found.unit or not form.unit]
        signs = sorted({form.sign for form in forms} - {""})
        ways = {
            "decimal commas": decimal == ","
            and any(form.decimals and "," in (form.mark, form.doubtful) for form in forms),
            "thousands marks": found.settle(decimal) or any(form.grouped for form in forms),
            "brackets or a trailing minus for negative numbers": any(form.accounting for form in forms),
            f"{quoted(signs or [found.unit])} beside the numbers, which was dropped": signs or found.unit,
        }
        self.spellings += [way for way, used in ways.items() if used]
        if len(signs) > 1 or ("%" in signs and (self.cells.parsed or not all(form.sign for form in forms))):
            mix = quoted(signs) if len(signs) > 1 else 'numbers with and without "%"'
            self.problems.append(warning(f'"{self.name}" mixes {mix}. Check that its numbers are on one scale.'))
        if len(found.marks) > 1:
            self.problems.append(warning(f'"{self.name}" has both points and commas as decimal marks. Both were read.'))
        return self._finished(self.cells.spread(found.values))

    def _decimal(self, found: Numbers) -> Decimal:
        if self.reading.decimal:
            return self.reading.decimal
        if found.marks:
            return "," if found.marks[","] > found.marks["."] else "."
        doubts = [mark for mark, words in found.doubtful.items() if words.any()]
        if self.habits.decimal or not doubts:
            return self.habits.decimal or "."
        mark, grouped = doubts[-1], found.looks_grouped()
        if mark == "." and not grouped and not self.habits.continental:
            return "."
        thousands = grouped or (mark == "," and not self.habits.continental)
        decimal: Decimal = "," if (mark == ",") != thousands else "."
        word = self.cells.words(np.flatnonzero(found.doubtful[mark])[:1])[0]
        digits = re.sub(r"\D", "", word)
        taken, other = (digits, f"{digits[:-3]}.{digits[-3:]}")[:: 1 if thousands else -1]
        fix = Fix(f"Read {word} as {other}", {"reading": {"decimal": "." if decimal == "," else ","}})
        message = f'In "{self.name}", {word} was read as {taken}. Nothing in the file shows whether it means {other}.'
        self.problems.append(warning(message, fix))
        return decimal

    def _finished(self, values: Floats) -> Column:
        if infinite := int(np.count_nonzero(endless := np.isinf(values))):
            values[endless] = np.nan
            self.problems.append(warning(f'In "{self.name}", {counted(infinite, "infinite value")} became missing.'))
        lowest = np.fmin.reduce(values)
        if lowest in _SENTINELS and np.min(values, where=values > lowest, initial=0) > lowest / 10:
            code = f"{lowest:g}"
            fix = Fix(f"Read {code} as missing", {"reading": {"missing": [*self.reading.missing, code]}})
            message = f'"{self.name}" holds {code}, far below its other values. It was kept, but may mean missing.'
            self.problems.append(warning(message, fix))
        elif not self.kind and _DATE_NAME.search(self.name) and lowest > 10_000:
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
        told = self.reading.date_order
        found = Dates(self.cells, (told,) if told else ("day_first", "month_first"), self.kind == "date")
        order, doubt = found.orders[0], found.differing()
        if len(doubt):
            american = found.slashed and not self.habits.continental and self.habits.decimal != ","
            order = self.habits.date_order or found.steadiest(self.cells) or ("month_first" if american else order)
        found.settle(order)
        if not self._accepts(found, "date"):
            return None
        column = Column(self.name, "date", self.cells.spread(found.values))
        if len(doubt) and not self.habits.date_order:
            other = next(other for other in found.orders if other != order)
            word, taken = self.cells.words(doubt[:1])[0], order.replace("_", " ")
            fix = Fix(f"Read the {other.replace('_', ' ')}", {"reading": {"date_order": other}})
            message = (
                f'In "{self.name}", {word} was read with the {taken}, as {column.spell(found.values[doubt[0]])}. '
                "No date in the file shows the order of day and month."
            )
            self.problems.append(warning(message, fix))
        if found.zoned:
            self.spellings.append("time zones, which were converted to UTC")
        return column


def shared_notes(readers: list[ColumnReader]) -> list[Problem]:
    """One note for each marker or spelling, however many columns have it."""
    spellings: dict[str, list[str]] = {}
    for reader in readers:
        for spelling in dict.fromkeys(reader.spellings):
            spellings.setdefault(spelling, []).append(reader.name)
    notes = [note(f"{quoted(names)} {'has' if len(names) == 1 else 'have'} {way}.") for way, names in spellings.items()]
    if marked := [reader for reader in readers if reader.markers]:
        markers = sorted(set().union(*(reader.markers for reader in marked)))
        names = listed(f'"{reader.name}"' for reader in marked)
        notes.append(
            note(f"In {names}, {quoted(markers, 12)} {'was' if len(markers) == 1 else 'were'} read as missing.")
        )
    return notes


def without_values(piece: Words | Floats, missing: tuple[str, ...]) -> Words | Floats:
    """The piece with the values that the user calls missing made empty."""
    if not missing:
        return piece
    if isinstance(piece, Words):
        return Words.of(piece.codes, ["" if word.strip() in missing else word for word in piece.unpack()])
    numbers = Numbers(Cells([Words.of(np.arange(len(missing)), missing)])).values
    return np.where(np.isin(piece, numbers), np.nan, piece)
