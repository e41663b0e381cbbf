"""Numbers and names in the words that users read."""

from collections.abc import Sequence

from resample_gui.core.methods.base import DataMethod
from resample_gui.core.problems import counted, listed
from resample_gui.core.result import Entry, Result, known
from resample_gui.core.rounding import decimals, interval_decimals, p_value, upper_bound, written
from resample_gui.core.version import __version__
from resample_gui.report.content import KeyFigure


def figure(value: float | None, error: float | None = None) -> KeyFigure:
    return figure_to(value, decimals(value, error))


def figure_to(value: float | None, places: int) -> KeyFigure:
    return KeyFigure(written(value, places), known(value))


def error_figure(error: float | None) -> KeyFigure:
    """An error that stands alone is its own measure of precision."""
    return figure(error, error)


def p_figure(value: float | None, least: float | None = None) -> KeyFigure:
    """`least` is the smallest that a permutation test can give, which is only a bound."""
    if value is not None and least is not None and value <= least:
        return KeyFigure(f"≤ {upper_bound(least)}", value)
    return KeyFigure(p_value(value), known(value))


def p_phrase(value: float | None, least: float | None = None) -> str:
    """`p = 0.023` or `p < 0.0001`, and nothing where there is none."""
    if known(value) is None:
        return ""
    text = p_figure(value, least).text
    return f"p {text}" if text.startswith(("<", "≤")) else f"p = {text}"


def arrangements(count: int, exact: bool) -> str:
    return f"all {counted(count, 'possible arrangement')}" if exact else counted(count, "random arrangement")


def span_figures(estimate: float | None, low: float | None, high: float | None) -> list[KeyFigure]:
    places = interval_decimals(estimate, low, high)
    return [figure_to(value, places) for value in (estimate, low, high)]


def with_interval(
    estimate: float | None, low: float | None, high: float | None, more: str = "", *, interval: str = "95% interval"
) -> str:
    """`19.3 (95% interval 15.4 to 24.1)`, with `more` after the ends."""
    middle, start, end = span_figures(estimate, low, high)
    if middle.value is None:
        return "undefined"
    ends = "" if start.value is None or end.value is None else f"{interval} {start} to {end}"
    inside = ", ".join(filter(None, [ends, more]))
    return f"{middle} ({inside})" if inside else str(middle)


def named(columns: Sequence[str], most: int = 3) -> str:
    """`a, b, c and 4 more`. One more is named, since that is no longer."""
    return listed(columns, most + 1 if len(columns) == most + 1 else most)


def whole(count: int) -> KeyFigure:
    return KeyFigure(f"{count:,}", int(count))


def capital(text: str) -> str:
    return text if text.startswith(("k ", "k-")) else text[:1].upper() + text[1:]


def duration(seconds: float) -> str:
    for unit, size in (("days", 86_400), ("hours", 3_600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:,.0f} {unit}"
    return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"


def dependence(method: DataMethod) -> str:
    """A sentence on how the rows were treated, with a space before it."""
    if method.group_by is not None:
        return f' Rows with the same "{method.group_by}" were kept together.'
    return "" if method.order_by is None else f' Rows were treated as a time series in order of "{method.order_by}".'


def provenance(result: Result) -> str:
    """The rows that were left out, and what it takes to repeat the analysis."""
    exclusions = dict.fromkeys(problem.exclusion for problem in result.notes if problem.exclusion)
    used = f"The analysis used {counted(result.rows_used, 'row')}, with seed {result.seed}, in Resample {__version__}."
    return " ".join([*exclusions, used])


def entry_decimals(entry: Entry) -> int:
    return interval_decimals(entry.estimate, entry.low, entry.high, entry.se)
