"""The report of a bootstrap."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.intervals import INTERVALS
from resample_gui.core.methods.bootstrap import BootstrapResult
from resample_gui.core.problems import listed
from resample_gui.core.result import Entry
from resample_gui.report import bootstrap_charts as charts
from resample_gui.report.content import Cell, Figure, Grid, Report, Sheet
from resample_gui.report.histogram import Histogram
from resample_gui.report.wording import capital, figure, number, percent, provenance, whole


def report(result: BootstrapResult, focus: int | None, full: bool) -> Report:
    names, method = result.names, result.method
    if focus is None or focus >= len(names):
        focus = next((position for position, name in enumerate(names) if not charts.is_intercept(name)), 0)
    histogram = Histogram.of(result.distributions[focus].replicates, result.total)
    interval = f"{percent(method.level)} {INTERVALS[method.interval]} interval"
    return Report(
        title=f"Bootstrap of {listed(names, 2)}",
        headline=_headline(result, focus, interval),
        methods=(
            f"We estimated {listed(names, 20)}. The standard error and {interval} come from {result.done:,} bootstrap "
            f"resamples, made by {result.scheme.describe(result.sample, result.sampler)}. {provenance(result)}"
        ),
        charts=[charts.distribution(result, focus, histogram, interval), *charts.others(result, focus, interval, full)],
        grids=[_results(result), _intervals(result, focus)],
        sheets=[replicates_sheet(names, result.replicates)],
        subjects=names,
        focus=focus,
        trace=histogram.outline(),
    )


def replicates_sheet(names: Sequence[str], replicates: Floats) -> Sheet:
    def records() -> Iterator[Sequence[Any]]:
        yield ["resample", *names]
        yield from ([position, *row.tolist()] for position, row in enumerate(replicates, 1))

    return Sheet("Replicates", records)


def _estimate(entry: Entry) -> Figure:
    """The estimate has no Monte Carlo error; its digits stop at a hundredth of the standard error."""
    return figure(entry.estimate, entry.se and entry.se / 10)


def _end(entry: Entry, end: str) -> Figure:
    return figure(getattr(entry, end), entry.more[f"{end}_error"])


def _headline(result: BootstrapResult, focus: int, interval: str) -> str:
    entry = result.entries[focus]
    subject = charts.subject(result, focus)
    if entry.estimate is None:
        return f"{subject} has no value on these data."
    if entry.se is None:
        return f"{subject} is {_estimate(entry)}, but too many resamples failed to say how sure that is."
    start = f"{subject} is {_estimate(entry)}, with standard error {number(entry.se, entry.more['se_error'])}"
    return (
        f"{start}."
        if entry.low is None or entry.high is None
        else f"{start} and {interval} {_end(entry, 'low')} to {_end(entry, 'high')}."
    )


def _results(result: BootstrapResult) -> Grid:
    level, entries = percent(result.method.level), result.entries
    odds, failures = "odds_ratio" in entries[0].more, any(entry.failed for entry in entries)
    rows: list[list[Cell]] = []
    for entry in entries:
        mean_error = entry.se and entry.se / np.sqrt(result.done)
        row: list[Cell] = [
            entry.name,
            _estimate(entry),
            figure(entry.se, entry.more["se_error"]),
            _end(entry, "low"),
            _end(entry, "high"),
        ]
        row += [figure(entry.more[name], mean_error) for name in ("mean", "bias")]
        for name, error in (
            ("", entry.se and entry.se / 10),
            ("_low", entry.more["low_error"]),
            ("_high", entry.more["high_error"]),
        ) * odds:
            ratio = entry.more[f"odds_ratio{name}"]
            row.append(figure(ratio, ratio and error and ratio * error))
        rows.append(row + [whole(entry.failed)] * failures)
    headers = ["Statistic", "Estimate", "Standard error", f"{level} low", f"{level} high", "Mean of replicates", "Bias"]
    return Grid(
        "Results",
        headers + ["Odds ratio", "Its low", "Its high"] * odds + ["Failed"] * failures,
        rows,
        follows_focus=True,
    )


def _intervals(result: BootstrapResult, focus: int) -> Grid:
    distribution, level = result.distributions[focus], result.method.level
    rows: list[list[Cell]] = []
    for kind, label in INTERVALS.items():
        ends = distribution.interval(kind, level)
        cells: list[Cell] = [capital(label) + " (choose it to compute it)" * (kind not in result.kinds)]
        for end, error in ((ends.low, ends.low_error), (ends.high, ends.high_error)):
            cells += [figure(end, error), figure(error, digits=1)]
        rows.append(cells)
    rows.append(
        [
            "Standard error",
            figure(distribution.se, distribution.se_error),
            figure(distribution.se_error, digits=1),
            "",
            "",
        ]
    )
    return Grid(
        "Intervals and precision", [result.names[focus], "Low", "Monte Carlo error", "High", "Monte Carlo error"], rows
    )
