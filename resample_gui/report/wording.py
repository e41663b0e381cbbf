"""Numbers and names in the words that users read."""

import math
from collections.abc import Sequence

from resample_gui.core.methods.base import DataMethod
from resample_gui.core.methods.estimation import Estimation
from resample_gui.core.models.base import Candidate
from resample_gui.core.problems import listed, quoted
from resample_gui.core.result import Result, known
from resample_gui.core.spec.fields import fields_of
from resample_gui.core.statistics.coefficients import Coefficients
from resample_gui.core.version import __version__
from resample_gui.report.content import KeyFigure

UNDEFINED = "–"


def number(value: float | None, error: float | None = None, digits: int = 4) -> str:
    """At most `digits` significant digits, and none past the first that `error` leaves uncertain."""
    if value is None or not math.isfinite(value):
        return UNDEFINED
    if value == 0:
        return "0"
    size = math.floor(math.log10(abs(value)))
    place = min(size - digits + 1, 0) if size < 9 else size - digits + 1
    if error == 0:
        return f"{value:,.{max(size + 1, digits + 2)}g}".replace("-", "−")
    if error is not None and 0 < error < math.inf:
        # A small error earns more digits, or the ends of a narrow interval far from zero would print alike.
        place = max(math.floor(math.log10(error)), size - 12)
    rounded = round(value, -place) + 0.0
    if rounded and not -5 < size < 9:
        return f"{rounded:.{max(size - place, 0)}e}".replace("-", "−")
    return f"{rounded:,.{max(-place, 0)}f}".replace("-", "−") if rounded or place > -7 else "0"


def figure(value: float | None, error: float | None = None, digits: int = 4) -> KeyFigure:
    return KeyFigure(number(value, error, digits), known(value))


def span_figures(
    estimate: float | None, low: float | None, high: float | None
) -> tuple[KeyFigure, KeyFigure, KeyFigure]:
    """An estimate and the ends of its interval, all to the decimal place that the interval's nearer end calls for."""
    if estimate is None or low is None or high is None or not low < high:
        return figure(estimate, digits=3), figure(low, digits=3), figure(high, digits=3)
    reaches = [reach for reach in (estimate - low, high - estimate) if reach > 1e-3 * (high - low)]
    error = min([*reaches, high - low]) / 10
    return figure(estimate, error), figure(low, error), figure(high, error)


def with_interval(estimate: float | None, low: float | None, high: float | None) -> str:
    """`19.3 (95% interval 15.4 to 24.1)`."""
    shown = span_figures(estimate, low, high)
    if shown[1].value is None or shown[2].value is None:
        return str(shown[0])
    return f"{shown[0]} (95% interval {shown[1]} to {shown[2]})"


def whole(count: int) -> KeyFigure:
    return KeyFigure(f"{count:,}", int(count))


def percent(share: float) -> str:
    return f"{100 * share:g}%"


def capital(text: str) -> str:
    return text if text.startswith(("k ", "k-")) else text[:1].upper() + text[1:]


def duration(seconds: float) -> str:
    for unit, size in (("days", 86_400), ("hours", 3_600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:,.0f} {unit}"
    return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"


def axis_title(candidate: Candidate) -> str:
    return fields_of(type(candidate.model))[candidate.axis].title if candidate.axis else ""


def family_title(candidate: Candidate) -> str:
    return (candidate.model.label or candidate.model.name) + candidate.family.removeprefix(candidate.model.name)


def setting(candidate: Candidate) -> str:
    """Its place in its sweep, such as `degree 2`."""
    return f"{'k =' if candidate.axis == 'neighbors' else axis_title(candidate).lower()} {candidate.value:g}"


def model_title(candidate: Candidate) -> str:
    title = f"{family_title(candidate)}, {setting(candidate)}" if candidate.axis else family_title(candidate)
    return title if candidate.copy == 1 else f"{title} ({candidate.copy})"


def curve_title(curve: Sequence[Candidate], every: Sequence[Candidate]) -> str:
    """Its family's title, with its range where another curve has that title too."""
    first, title = curve[0], family_title(curve[0])
    if not any(each.family == first.family and each.curve != first.curve for each in every):
        return title
    low, high = min(each.value for each in curve), max(each.value for each in curve)
    span = f", {axis_title(first).lower()} {low:g}{f'–{high:g}' if high > low else ''}" if first.axis else ""
    return f"{title}{span}" if first.copy == 1 else f"{title}{span} ({first.copy})"


def in_sentence(title: str) -> str:
    """A title in mid-sentence. Names such as RandomForestRegressor keep their capitals."""
    word = title.split()[0]
    return title if word[1:] != word[1:].lower() else title[0].lower() + title[1:]


def dependence(method: DataMethod) -> str:
    """A sentence on how the rows were treated, with a space before it."""
    if method.group_by is not None:
        return f' Rows with the same "{method.group_by}" were kept together.'
    return "" if method.order_by is None else f' Rows were treated as a time series in order of "{method.order_by}".'


def estimated(method: Estimation, names: Sequence[str], most: int) -> str:
    """What a bootstrap or jackknife is of."""
    first = method.statistic[0]
    if len(method.statistic) == 1 and isinstance(first, Coefficients):
        model = f"{first.model.label.lower()} (degree {first.model.degree[0]})" if first.model else "regression"
        each = f', for each "{method.for_each}"' if method.for_each is not None else ""
        return f'the coefficients of a {model} of "{first.response}" on {quoted(first.predictors, most)}{each}'
    return listed(names, most)


def provenance(result: Result) -> str:
    """The rows that were left out, and what it takes to repeat the analysis."""
    exclusions = dict.fromkeys(problem.exclusion for problem in result.notes if problem.exclusion)
    used = f"The analysis used {result.rows_used:,} rows, with seed {result.seed}, in Resample {__version__}."
    return " ".join([*exclusions, used])
