"""Numbers as people write them: 1.234,5 and (1,200.00) and −3 %."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from resample_gui.core.arrays import Array, Floats, Mask
from resample_gui.core.spec.reading import Decimal
from resample_gui.files.reader.cells.markers import BELOW_UNSTATED_LIMIT, INFINITE, is_missing_value
from resample_gui.files.reader.cells.words import Cells

_CURRENCY = r"[A-Z]{0,2}[$€£¥₹₩₽₺₪₫฿¢]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|BRL|kr\.?|zł|Kč|Rs\.?|Fr\."
# A lone letter against the digits is more often a label (3A) or a multiplier (5k) than a unit.
_UNIT = r"(?<= )[^\W\d][\w/°²³]{0,11}\.?|(?!st|nd|rd|th)[a-zµμ][^\W\d][\w/]{0,6}|[gmsh]|°[CF]?|℃"
_NUMBER = re.compile(
    rf"'?(?:(?P<limit>[<>]=?|[≤≥]) ?)?(?P<open>\()?(?P<sign>[-+])? ?(?:(?P<before>{_CURRENCY}|%) ?)?(?P<inner>[-+(])?"
    r"(?P<body>[.,]?9(?:[9.,' ]*9)?\.?)(?:(?:[eE]|[dD](?=[-+]))(?P<power>[-+]?9{1,3}))?"
    rf" ?(?:(?P<after>{_CURRENCY}|[%‰])|(?P<unit>{_UNIT}))?(?P<close>[-)])?"
    r"(?: ?(?P<flag>[*#†‡]{1,3}|[(\[][a-z]{1,2}[)\]]|(?:(?<=[.,]9)|(?<=[.,]99)|(?<=[.,]999))[EPRepr]))?"
)
# The letters by which statistical offices mark a value as estimated or provisional, and tests mark their groups.
_FLAG = re.compile(r"[a-fnprsuzEFPR]|b?[cdef]?[ps]?u?|a?b?c?d?e?f?")
# As a number, 10E2 would be written 1E3. So it is a label, such as a plate and its well.
_LIKE_A_POWER = re.compile(r"99+[eE]9+")
_BODIES = {
    mark: re.compile(
        rf"(?:9*|9{{1,3}}([{other}' ])999(?:\1[9]99)*|99?(?:{other}99)+{other}999)(?:{point}(?P<tail>9*))?"
    )
    for mark, point, other in ((".", r"\.", ","), (",", ",", r"\."))
}
_PLAIN = str.maketrans("−–‐‑’", "----'")
EXACT = 2.0**53


@dataclass(frozen=True)
class Form:
    """How the digits of one shape make a number."""

    digits: int
    decimals: int
    power: str
    negative: bool
    sign: str  # a currency or percent sign
    unit: str
    mark: str  # the decimal mark that the shape proves
    doubtful: str  # the mark in 9,999 or 9.999, which may stand before decimals or thousands
    grouped: bool
    accounting: bool
    limit: str  # the sign in <0.05 or >100
    flag: str

    def values(self, digits: Array) -> Floats:
        """`digits` holds characters, words × digits."""
        count = len(digits)
        if self.digits <= 15 and not self.power:
            # Both sides are exact in a float, so the quotient is correctly rounded.
            scale = 10.0 ** np.arange(self.digits - 1, -1, -1)
            size = np.einsum("wd,d->w", digits[:, : self.digits] - 48.0, scale) / 10.0**self.decimals
        else:
            end = self.digits + self.power.count("9")
            whole, tail, power = np.split(digits[:, :end], [self.digits - self.decimals, self.digits], axis=1)
            point, e = (np.tile(bytearray(text), (count, 1)) for text in (b".", b"e-0" if "-" in self.power else b"e0"))
            text = np.ascontiguousarray(np.hstack([whole, point, tail, e, power]))
            with np.errstate(over="ignore"):
                size = text.view(f"S{text.shape[1]}")[:, 0].astype(float)
        return -size if self.negative else size


@lru_cache(4096)
def number_form(shape: str) -> Form | None:
    match = _NUMBER.fullmatch(shape.translate(_PLAIN)) if len(shape) < 400 else None
    if not match or ("(" in (match["open"], match["inner"])) != (match["close"] == ")"):
        return None
    signs = [sign for sign in match.group("open", "sign", "inner") if sign] + (["-"] if match["close"] == "-" else [])
    body = match["body"]
    readings = {mark: len(fit["tail"] or "") for mark, form in _BODIES.items() if (fit := form.fullmatch(body))}
    if not readings or len(signs) > 1:
        return None
    mark = max(readings, key=readings.__getitem__)
    doubtful = len(set(readings.values())) > 1
    return Form(
        digits=body.count("9"),
        decimals=readings[mark],
        power=match["power"] or "",
        negative=signs in (["-"], ["("]),
        sign=match["before"] or match["after"] or "",
        unit=match["unit"] or "",
        mark=mark if len(readings) == 1 or (doubtful and match["power"]) else "",
        doubtful=mark if doubtful and not match["power"] else "",
        grouped=bool(body.replace("9", "").replace(mark, "", 1)),
        accounting=bool(match["close"]),
        limit=match["limit"] or "",
        flag=match["flag"] or "",
    )


@dataclass
class Values:
    """What each word of a column stands for: NaN if it is missing or, where `odd`, not of the column's kind."""

    values: Floats
    odd: Mask
    markers: set[str] = field(default_factory=set)

    def set_aside(self, shape: str, words: Array) -> None:
        if is_missing_value(shape):
            self.markers.add(shape.replace("9", "0"))
        elif INFINITE.fullmatch(shape):
            self.values[words] = np.inf
        else:
            self.odd[words] = True


class Numbers(Values):
    """A column's words as numbers. Doubtful marks are read as decimal marks until `settle` is called."""

    def __init__(self, cells: Cells) -> None:
        count = len(cells.weights)
        super().__init__(np.full(count, np.nan), np.zeros(count, bool))
        self.forms: Counter[Form] = Counter()
        self.marks: Counter[str] = Counter()
        self.doubtful = {".": np.zeros(count, bool), ",": np.zeros(count, bool)}
        self.lengths = np.zeros(count, np.int16)  # of words that are only digits
        self.padded = np.zeros(count, bool)
        self.like_powers = np.zeros(count, bool)
        # A word below a limit has that limit as its value, or NaN if it states none.
        self.below, self.above = np.zeros(count, bool), np.zeros(count, bool)
        self.round_ending = self._attached = False
        units: dict[str, list[Array]] = {}
        for shape, words, digits in cells.shapes():
            if form := number_form(shape):
                self._add(form, words, digits, cells.weights[words])
                self._note_digits(shape, words, digits)
                if form.unit:
                    units.setdefault(form.unit, []).append(words)
                    self._attached |= f" {form.unit}" not in shape and not form.decimals
            elif BELOW_UNSTATED_LIMIT.fullmatch(shape):
                self.below[words] = True
            else:
                self.set_aside(shape, words)
        self.unit, self.flags = "", {form.flag for form in self.forms} - {""}
        self._judge_units({unit: np.concatenate(groups) for unit, groups in units.items()}, cells)

    def _note_digits(self, shape: str, words: Array, digits: Array) -> None:
        if not shape.strip("9"):
            self.lengths[words], self.padded[words] = len(shape), (digits[:, 0] == 48) & (len(shape) > 1)
        elif re.fullmatch("9+[eE]9+", shape):
            self.lengths[words], self.like_powers[words] = len(shape), bool(_LIKE_A_POWER.fullmatch(shape))

    def _judge_units(self, units: dict[str, Array], cells: Cells) -> None:
        """Letters after the numbers are their one unit, or flags, or else make those cells odd."""
        total, lettered = self.forms.total() + cells.parsed, sum(cells.weights[words].sum() for words in units.values())
        # Dropping a unit is safe only if nothing suggests that other cells are in another.
        if len(units) == 1 and 2 * lettered > total:
            (self.unit,) = units
            return
        # Classes such as "1 a" and "1 b" have a letter in every cell, and no decimals.
        measured = lettered < total or any(form.decimals for form in self.forms)
        if measured and not self._attached and all(map(_FLAG.fullmatch, units)) and set(units) != {"s", "d"}:
            self.flags |= set(units)
            return
        for words in units.values():
            self.values[words], self.odd[words], self.below[words], self.above[words] = np.nan, True, False, False

    def _add(self, form: Form, words: Array, digits: Array, weights: Array) -> None:
        self.values[words] = form.values(digits)
        self.forms[form] += int(weights.sum())
        if form.limit:
            (self.below if form.limit[0] in "<≤" else self.above)[words] = True
        if form.mark:
            self.marks[form.mark] += int(weights.sum())
        if form.doubtful:
            # No number in thousands starts with 0.
            proof = digits[:, 0] == 48
            self.doubtful[form.doubtful][words[~proof]] = True
            self.marks += Counter({form.doubtful: int(weights[proof].sum())})
            self.round_ending |= bool((digits[:, form.digits - 1] == 48).any())

    @property
    def exact_values(self) -> Floats:
        """`values`, with NaN for limits and for codes."""
        return np.where(self.below | self.above | self.codes, np.nan, self.values)

    @property
    def codes(self) -> Mask:
        """The words whose digits a number would not keep: with leading zeros, like 10E2, or too many."""
        return self.padded | self.like_powers | ((self.lengths > 15) & (self.values > EXACT))

    def are_codes(self, weights: Array) -> bool:
        digits = self.lengths > 0
        if (np.isfinite(self.values) & ~digits).any():
            return False
        if self.like_powers.any():
            return True
        if not self.padded.any():
            # Serial numbers are all about as long, and large counts are not.
            return bool(np.ptp(self.lengths[digits]) <= 1)
        # One 08 beside 9 is a slip of the pen.
        slip = self.lengths[digits].min() < self.lengths[self.padded].min()
        return bool(not slip or 5 * weights[self.padded].sum() >= weights[digits].sum())

    def looks_grouped(self) -> bool:
        """Whether the column is like 1.200 beside 950: a program that kept that last 0 would also write 950.000."""
        whole = self.lengths[self.lengths > 0]
        return self.round_ending and len(whole) > 0 and np.median(whole) == 3

    def settle(self, decimal: Decimal) -> bool:
        """Read the other mark as a thousands mark, and say whether there was one."""
        thousands = self.doubtful["," if decimal == "." else "."]
        self.values[thousands] = np.round(self.values[thousands] * 1000)
        return bool(thousands.any())
