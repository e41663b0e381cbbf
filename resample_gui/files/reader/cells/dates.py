"""Dates as people write them, with the order of day and month decided for a whole column."""

import re
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

import numpy as np

from resample_gui.core.arrays import Array, Floats
from resample_gui.core.data.table import SECONDS_A_DAY
from resample_gui.core.spec.reading import DateOrder
from resample_gui.files.reader.cells.numbers import Values
from resample_gui.files.reader.cells.words import Cells

# English, German, French, Spanish, Italian, Portuguese and Dutch. Three letters or more of a name stand for it.
_MONTHS = (
    "january januar janvier enero gennaio janeiro januari",
    "february februar février febrero febbraio fevereiro februari",
    "march märz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
)
_MONTH_OF = {
    name[:end]: month
    for month, names in enumerate(_MONTHS, 1)
    for name in names.split()
    for end in range(3, len(name) + 1)
}
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_TIME = (
    r"(?:(?:t|,? |,? at )(?P<hour>99?)(?::(?P<minute>99)(?::(?P<second>99)(?:[.,](?P<part>9{1,9}))?)?|(?= ?[ap]))"
    r" ?(?:(?P<half>[ap])\.?m\.?)? ?(?:z|utc|gmt)?(?:(?P<side>[-+])(?P<zone>99?):?(?P<zone_minute>99)?)?)?"
)
_NAME = r"(?P<name>[^\W\d]{3,10})\.?"
_DAY = r"(?P<day>99?)(?:st|nd|rd|th|er|\.)?"
_DATES = [
    re.compile(_WEEKDAY + day + _TIME)
    for day in (
        r"(?P<year>9999)(?P<gap>[-/.])(?P<month>99?)(?P=gap)(?P<day>99?)",
        r"(?P<year>9999)[年년] ?(?P<month>99?)[月월] ?(?P<day>99?)[日일]",
        r"(?P<a>99?)(?P<gap>[-/.]|\. )(?P<b>99?)(?P=gap)(?P<year>9999)",
        # Without the padding, 1.2.10 is a version and 1-2-10 a score.
        r"(?P<a>99)(?P<gap>[-.])(?P<b>99)(?P=gap)(?P<year>99)",
        r"(?P<a>99?)/(?P<b>99?)/(?P<year>99)",
        rf"{_DAY}(?:[-/ ]| de | of )?{_NAME}(?:[-/ ]|, | de )?(?P<year>9999|99)",
        rf"{_NAME}[-/ ]{_DAY}(?:[-/ ]|, ?)(?P<year>9999|99)",
        rf"(?P<year>9999)[-/ ]{_NAME}(?:[-/ ]{_DAY})?",
        rf"{_NAME}[-/ ](?P<year>9999)",
        r"(?P<year>9999)-(?P<month>99)",
        r"(?P<month>99)/(?P<year>9999)",
    )
]


@dataclass(frozen=True)
class DateForm:
    """Where each part lies among the digits of one shape. The parts `a` and `b` are day and month in some order."""

    places: dict[str, slice]
    month: int
    half: str
    west: bool

    @property
    def has_short_year(self) -> bool:
        return self.places["year"].stop - self.places["year"].start == 2

    def seconds(self, digits: Array, order: DateOrder, last_year: int) -> Floats:
        """Seconds since 1970, and NaN for a day that does not exist."""
        part: dict[str, Array] = {
            name: (digits[:, place].astype(np.int64) - 48) @ 10 ** np.arange(place.stop - place.start)[::-1]
            for name, place in self.places.items()
        }
        short = self.has_short_year
        if "a" in part:
            names = ("day", "month", "year") if order == "day_first" else ("month", "day", "year")
            names = ("year", "month", "day") if order == "year_first" and short else names
            part |= dict(zip(names, (part["a"], part["b"], part["year"])))
        year = last_year - (last_year - part["year"]) % 100 if short else part["year"]
        month, day = part.get("month", self.month), part.get("day", 1)
        hour, minute, second = (part.get(name, 0) for name in ("hour", "minute", "second"))
        months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
        first, after = (
            edge.astype("datetime64[D]").astype(np.int64) for edge in (months, months + np.timedelta64(1, "M"))
        )
        real = (month >= 1) & (month <= 12) & (day >= 1) & (day <= after - first) & (year >= 1000) & (year < 3000)
        real &= (hour <= 24) & (minute < 60) & (second <= 60)
        if self.half:
            hour = hour % 12 + 12 * (self.half == "p")
        zone = (part.get("zone", 0) * 3600 + part.get("zone_minute", 0) * 60) * (-1 if self.west else 1)
        whole = (first + day - 1) * SECONDS_A_DAY + hour * 3600 + minute * 60 + second - zone
        place = self.places.get("part", slice(0, 0))
        return np.where(real, whole + part.get("part", 0) / 10 ** (place.stop - place.start), np.nan)


@lru_cache(4096)
def date_form(shape: str, forced: bool = False) -> DateForm | None:
    """`forced` also takes 20240131 and 2024, which are otherwise numbers."""
    shape = shape.lower()
    if forced and shape in ("9999", "99999999"):
        parts = zip(("year", "month", "day"), (slice(0, 4), slice(4, 6), slice(6, 8)))
        return DateForm({name: place for name, place in parts if place.stop <= len(shape)}, 1, "", False)
    match = next(filter(None, (pattern.fullmatch(shape) for pattern in _DATES)), None) if "99" in shape[:60] else None
    if not match:
        return None
    found = {name: text for name, text in match.groupdict().items() if text}
    if "name" in found and found["name"] not in _MONTH_OF:
        return None
    places = {
        name: slice(start := shape.count("9", 0, match.start(name)), start + len(text))
        for name, text in found.items()
        if text[0] == "9"
    }
    return DateForm(places, _MONTH_OF.get(found.get("name", ""), 0), found.get("half", ""), found.get("side") == "-")


class Dates(Values):
    """A column's words as dates, in each order that they could be in."""

    def __init__(
        self, cells: Cells, orders: tuple[DateOrder, ...], forced: bool = False, last_year: int | None = None
    ) -> None:
        """A two-digit year is the latest one that is not past `last_year`, which is this year if left out."""
        self.last_year = last_year or date.today().year
        count = len(cells.weights)
        super().__init__(np.full(count, np.nan), np.zeros(count, bool))
        self.readings = {order: np.full(count, np.nan) for order in orders}
        self.dated = np.zeros(count, bool)
        self.short_years = np.zeros(count, bool)
        self.zoned = self.slashed = False
        for shape, words, digits in cells.shapes():
            if not (form := date_form(shape, forced)):
                self.set_aside(shape, words)
                continue
            self.dated[words], self.short_years[words] = True, form.has_short_year
            self.zoned |= "zone" in form.places
            self.slashed |= "/" in shape
            seconds = None
            for order, reading in self.readings.items():
                if seconds is None or "a" in form.places:
                    seconds = form.seconds(digits, order, self.last_year)
                reading[words] = seconds
        failures = {order: cells.weights[np.isnan(reading)].sum() for order, reading in self.readings.items()}
        self.orders = [order for order in orders if failures[order] == min(failures.values())]

    def differing(self) -> Array:
        """The words that the best orders read differently."""
        first, last = self.readings[self.orders[0]], self.readings[self.orders[-1]]
        return np.flatnonzero((first != last) & ~(np.isnan(first) & np.isnan(last)))

    def steadiest(self, cells: Cells) -> DateOrder | None:
        """The order in which the rows run through time without turning back, and with the shortest leap."""
        leaps = {}
        for order in self.orders:
            times = cells.spread(self.readings[order])
            steps = np.diff(times[~np.isnan(times)])
            if len(steps) > 2 and ((steps >= 0).all() or (steps <= 0).all()):
                leaps[order] = np.abs(steps).max()
        return min(leaps, key=leaps.__getitem__, default=None)

    def settle(self, order: DateOrder) -> None:
        self.values = self.readings[order]
        self.odd |= self.dated & np.isnan(self.values)


def from_serials(days: Floats) -> Floats:
    """Dates from a spreadsheet's count of days, in which 1 January 1970 is 25569."""
    with np.errstate(over="ignore"):
        return np.where((days > 60) & (days < 400_000), np.round((days - 25569) * SECONDS_A_DAY), np.nan)
