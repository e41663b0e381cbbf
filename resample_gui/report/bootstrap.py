"""The report of a bootstrap."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.intervals import INTERVALS
from resample_gui.core.methods.bootstrap import BootstrapResult
from resample_gui.core.result import Entry
from resample_gui.report import bootstrap_charts as charts
from resample_gui.report.content import Cell, Figure, Grid, Report, Sheet
from resample_gui.report.focus import statistic_in_focus
from resample_gui.report.histogram import Histogram
from resample_gui.report.wording import capital, estimated, figure, number, percent, provenance, whole


def report(result: BootstrapResult, focus: int | None, full: bool) -> Report:
    names, method = result.names, result.method
    focus = statistic_in_focus(focus, names)
    histogram = Histogram.of(result.distributions[focus].replicates, result.total)
    interval = f"{percent(method.level)} {INTERVALS[method.interval]} interval"
    return Report(
        title=f"Bootstrap of {estimated(method, names, 2)}",
        headline=_headline(result, focus, interval),
        methods=(
            f"We estimated {estimated(method, names, 20)}. The standard error and {interval} come from "
            f"{result.done:,} bootstrap resamples, made by {result.scheme.describe(result.sample, result.sampler)}. "
            f"{provenance(result)}"
        ),
        charts=[charts.distribution(result, focus, histogram, interval), *charts.others(result, focus, interval, full)],
        grids=[_results(result), *_odds_ratios(result), _intervals(result, focus), _precision(result)],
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
    return figure(getattr(entry, end), entry.more[f"{end}_error"] or (entry.se and entry.se / 100))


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
    level, failures = percent(result.method.level), any(entry.failed for entry in result.entries)
    rows: list[list[Cell]] = []
    for entry in result.entries:
        row: list[Cell] = [entry.name, _estimate(entry), figure(entry.se, entry.more["se_error"])]
        row += [_end(entry, "low"), _end(entry, "high")]
        row += [figure(entry.more[name], entry.se and entry.se / np.sqrt(result.done)) for name in ("mean", "bias")]
        rows.append(row + [whole(entry.failed)] * failures)
    headers = ["Statistic", "Estimate", "Standard error", f"{level} low", f"{level} high", "Mean of replicates", "Bias"]
    return Grid("Results", headers + ["Failed"] * failures, rows, follows_focus=True)


def _odds_ratios(result: BootstrapResult) -> Iterator[Grid]:
    level, rows = percent(result.method.level), list[list[Cell]]()
    for entry in (entry for entry in result.entries if "odds_ratio" in entry.more):
        ratios = (entry.more[name] for name in ("odds_ratio", "odds_ratio_low", "odds_ratio_high"))
        errors = (entry.se and entry.se / 10, entry.more["low_error"], entry.more["high_error"])
        rows.append(
            [entry.name, *(figure(ratio, ratio and error and ratio * error) for ratio, error in zip(ratios, errors))]
        )
    if rows:
        headers = ["Term", "Odds ratio", f"{level} low", f"{level} high"]
        yield Grid("Odds ratios", headers, rows, follows_focus=len(rows) == len(result.entries))


def _intervals(result: BootstrapResult, focus: int) -> Grid:
    distribution, rows = result.distributions[focus], list[list[Cell]]()
    for kind, label in INTERVALS.items():
        ends = distribution.interval(kind, result.method.level)
        name = capital(label) + " (choose it to compute it)" * (kind not in result.kinds)
        finest = distribution.se / 100
        rows.append([name, figure(ends.low, ends.low_error or finest), figure(ends.high, ends.high_error or finest)])
    return Grid(
        "Intervals", [f"{percent(result.method.level)} interval for {result.names[focus]}", "Low", "High"], rows
    )


def _precision(result: BootstrapResult) -> Grid:
    rows: list[list[Cell]] = [
        [entry.name, *(figure(entry.more[name], digits=1) for name in ("se_error", "low_error", "high_error"))]
        for entry in result.entries
    ]
    return Grid(
        "Precision", ["Monte Carlo error for", "Standard error", "Low end", "High end"], rows, follows_focus=True
    )
