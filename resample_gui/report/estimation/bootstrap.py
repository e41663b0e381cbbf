"""The report of a bootstrap."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.inference.intervals import INTERVALS
from resample_gui.core.methods.bootstrap import BootstrapResult
from resample_gui.core.problems import listed
from resample_gui.core.result import Entry
from resample_gui.report.content import Cell, Grid, KeyFigure, Report, Sheet
from resample_gui.report.estimation import bootstrap_charts as charts
from resample_gui.report.focus import statistic_in_focus
from resample_gui.report.histogram import Histogram
from resample_gui.report.wording import capital, estimated, figure, number, percent, provenance, span_figures, whole


def report(result: BootstrapResult, focus: int | None, full: bool) -> Report:
    names, method = result.names, result.method
    focus = statistic_in_focus(focus, names)
    histogram = Histogram.of(result.distributions[focus].replicates, result.total)
    kind = "" if method.interval == "auto" else f"{INTERVALS[method.interval]} "
    interval = f"{percent(method.level)} {kind}interval"
    return Report(
        title=f"Bootstrap of {estimated(method, names, 2)}",
        headline=_headline(result, focus, interval),
        methods=f"We estimated {estimated(method, names, 20)}. {_how(result, interval)} {provenance(result)}",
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


def _how(result: BootstrapResult, interval: str) -> str:
    source = f"{result.done:,} bootstrap resamples, made by {result.scheme.describe(result.sample, result.sampler)}."
    if result.choice is None:
        return f"The standard error and {interval} come from {source}"
    described: dict[str, list[int]] = {}
    for position, ends in enumerate(result.intervals):
        if np.isfinite(ends.high - ends.low):
            described.setdefault(ends.description, []).append(position)
    sentences = [f"The standard error comes from {source}"]
    for description, positions in described.items():
        whose = (
            f" of {listed((result.names[at] for at in positions), 20)}" if len(positions) < len(result.names) else ""
        )
        freedom = _degrees_of_freedom([result.intervals[at].freedom for at in positions])
        sentences.append(f"The {interval}{whose} is {description}{freedom}.")
    return " ".join(sentences)


def _degrees_of_freedom(freedoms: list[float]) -> str:
    if np.isnan(freedoms).any():
        return ""
    span = " to ".join(dict.fromkeys(f"{each:,.1f}".removesuffix(".0") for each in (min(freedoms), max(freedoms))))
    return f", with {span} degree{'' if span == '1' else 's'} of freedom"


def _figures(result: BootstrapResult, entry: Entry) -> tuple[KeyFigure, KeyFigure, KeyFigure]:
    """The estimate and the ends. A bootstrap interval's have no more digits than their Monte Carlo errors allow."""
    if result.choice is not None:
        return span_figures(entry.estimate, entry.low, entry.high)
    low, high = (
        figure(getattr(entry, end), entry.more[f"{end}_error"] or (entry.se and entry.se / 100))
        for end in ("low", "high")
    )
    return figure(entry.estimate, entry.se and entry.se / 10), low, high


def _headline(result: BootstrapResult, focus: int, interval: str) -> str:
    entry, ends = result.entries[focus], result.intervals[focus]
    subject, (estimate, low, high) = charts.subject(result, focus), _figures(result, entry)
    if entry.estimate is None:
        return f"{subject} has no value on these data."
    start, se = f"{subject} is {estimate}", number(entry.se, entry.more["se_error"])
    if ends.lacking:
        return f"{start}. There is no interval: {ends.lacking}."
    if entry.low is None or entry.high is None:
        if entry.se is None:
            return f"{start}, but too many resamples failed to say how sure that is."
        return f"{start}, with standard error {se}."
    if result.choice is None:
        return f"{start}, with standard error {se} and {interval} {low} to {high}."
    spread = f" Its bootstrap standard error is {number(entry.se, digits=2)}." if entry.se else ""
    return f"{start}, with {interval} {low} to {high} ({ends.name}).{spread}"


def _results(result: BootstrapResult) -> Grid:
    level, failures = percent(result.method.level), any(entry.failed for entry in result.entries)
    headers = ["Statistic", "Estimate", "Standard error", f"{level} low", f"{level} high", "Mean of replicates", "Bias"]
    # The finding names the interval, which is enough where they all have the same.
    named, rows = (
        len({entry.words["interval"] for entry in result.entries}) > 1 and bool(result.choice),
        list[list[Cell]](),
    )
    for entry in result.entries:
        estimate, low, high = _figures(result, entry)
        row: list[Cell] = [entry.name, estimate, figure(entry.se, entry.more["se_error"]), low, high]
        row += [figure(entry.more[name], entry.se and entry.se / np.sqrt(result.done)) for name in ("mean", "bias")]
        if failures:
            row.append(whole(entry.failed))
        if named:
            row.append(capital(entry.words["interval"] or "none"))
        rows.append(row)
    headers += [*(["Failed"] if failures else []), *(["Interval"] if named else [])]
    return Grid("Results", headers, rows, follows_focus=True)


def _odds_ratios(result: BootstrapResult) -> Iterator[Grid]:
    level, rows = percent(result.method.level), list[list[Cell]]()
    for entry in (entry for entry in result.entries if "odds_ratio" in entry.more):
        ratios = [entry.more[name] for name in ("odds_ratio", "odds_ratio_low", "odds_ratio_high")]
        # An error on the log scale is a share of the ratio.
        share = None if entry.low is None or entry.high is None else min((entry.high - entry.low) / 40, 0.03)
        rows.append([entry.name, *(figure(ratio, ratio and share and ratio * share) for ratio in ratios)])
    if rows:
        headers = ["Term", "Odds ratio", f"{level} low", f"{level} high"]
        yield Grid("Odds ratios", headers, rows, follows_focus=len(rows) == len(result.entries))


def _intervals(result: BootstrapResult, focus: int) -> Grid:
    distribution, rows = result.distributions[focus], list[list[Cell]]()
    if result.choice is not None:
        entry = result.entries[focus]
        rows.append([f"Automatic: {entry.words['interval'] or 'none'}", *_figures(result, entry)[1:]])
    for kind, label in INTERVALS.items():
        ends = distribution.interval(kind, result.method.level)
        name = capital(label) + (" (choose it to compute it)" if kind not in result.kinds else "")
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
