"""The steps and the wording of a date axis."""

import math
from datetime import datetime, timedelta

from pyqtgraph.graphicsItems import DateAxisItem as stock

_EPOCH = datetime(1970, 1, 1)
_MINUTE, _HOUR, DAY = stock.MINUTE_SPACING, stock.HOUR_SPACING, stock.DAY_SPACING
_MONTH, _YEAR = stock.MONTH_SPACING, stock.YEAR_SPACING
FIRST_DATE, LAST_DATE = stock.MIN_REGULAR_TIMESTAMP, stock.MAX_REGULAR_TIMESTAMP


def zoom_levels() -> dict[float, stock.ZoomLevel]:
    """For DateAxisItem, by the longest step of each. Its own levels write "Mar" or "05", and never say of what year.

    Hours are counted in minutes, since it moves hourly ticks to the local time zone whatever offset it is given.
    """
    minutes = [1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720]
    specs = {
        math.inf: stock.TickSpec(_YEAR, stock.makeYStepper(1), "%Y", [1, 2, 5]),
        6 * _MONTH: stock.TickSpec(_MONTH, _next_month, "%b\n%Y", [1, 2, 3, 6]),
        14 * DAY: stock.TickSpec(DAY, stock.makeSStepper(DAY), "%d %b\n%Y", [1, 2, 4, 7, 14]),
        12 * _HOUR: stock.TickSpec(_MINUTE, stock.makeSStepper(_MINUTE), "%H:%M\n%d %b %Y", minutes),
        30: stock.TickSpec(1, stock.makeSStepper(1), "%H:%M:%S\n%d %b %Y", [1, 2, 5, 10, 15, 30]),
    }
    return {longest: stock.ZoomLevel([spec], "00:00:00") for longest, spec in specs.items()}


def formatted(seconds: float, format: str) -> str:
    """Days and years lose their leading zeros. The stock axis would strip those of midnight too."""
    moment = _EPOCH + timedelta(seconds=round(seconds))
    return moment.strftime(format.replace("%d", str(moment.day)).replace("%Y", str(moment.year)))


def without_repeats(lines: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """A label's second line, the year or the day, is kept only where it changes."""
    return [own[:1] if own[1:] == before[1:] else own for before, own in zip([(), *lines], lines)]


def written_date(seconds: float, step: float) -> str:
    """With as much of the time of day as is needed to tell it from a neighbour `step` seconds away."""
    if not FIRST_DATE <= seconds <= LAST_DATE:
        return "–"
    moment = _EPOCH + timedelta(seconds=round(seconds))
    if step >= DAY / 4:
        return moment.date().isoformat()
    return moment.isoformat(" ", "minutes" if step >= _MINUTE else "seconds")


def _next_month(seconds: float, months: int, first: bool) -> float:
    """Counts from January, so that quarters stay quarters as the view moves."""
    if not FIRST_DATE <= seconds <= LAST_DATE:
        return math.inf
    date = _EPOCH + timedelta(seconds=seconds)
    years, month = divmod(((date.month - 1) // months + 1) * months, 12)
    return (datetime(date.year + years, month + 1, 1) - _EPOCH).total_seconds()
