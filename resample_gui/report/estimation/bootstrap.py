"""The report of a bootstrap."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.inference.intervals import INTERVALS
from resample_gui.core.methods.bootstrap_result import BootstrapResult
from resample_gui.core.problems import counted, quoted
from resample_gui.core.result import Entry
from resample_gui.core.rounding import UNDEFINED, percent, shown_difference, written
from resample_gui.core.statistics.curve import CurveStatistic
from resample_gui.core.statistics.mediation import Mediation
from resample_gui.report.content import Cell, Grid, KeyFigure, Report, Sheet
from resample_gui.report.estimation import family, findings
from resample_gui.report.estimation.bootstrap_charts import charts, drawn_regression
from resample_gui.report.estimation.estimands import estimand_in_focus, estimands_of, estimated
from resample_gui.report.estimation.findings import MOST_REPORTED, odds_span
from resample_gui.report.estimation.path_chart import ASSUMPTIONS
from resample_gui.report.estimation.textbook import textbook_grid
from resample_gui.report.fit import drawn_along
from resample_gui.report.wording import (
    capital,
    entry_decimals,
    error_figure,
    figure_to,
    named,
    p_figure,
    provenance,
    span_figures,
    whole,
)


def report(result: BootstrapResult, focus: int | None, full: bool, along: str | None) -> Report:
    names, method, estimands = result.names, result.method, estimands_of(result.method, result.sample)
    focus = estimand_in_focus(focus, estimands)
    kind = "" if method.interval == "auto" else f"{INTERVALS[method.interval]} "
    interval, regression = f"{percent(method.level)} {kind}interval", drawn_regression(result)
    families = list(family.families_of(result, estimands, interval))
    shown = next((each for each in families if each.family is estimands[focus].inner), None)
    only_families = sum(len(each.entries) for each in families) == len(names)
    grids = [
        family.comparisons_grid(families) if only_families else _results(result),
        family.groups_grid(shown.family) if shown else None,
        *_odds_ratios(result),
        textbook_grid(result),
        _intervals(result, focus),
        _precision(result),
    ]
    results = (
        map(family.results, families[:MOST_REPORTED])
        if only_families
        else [findings.results(result, estimands, interval)]
    )
    methods = [
        f"We estimated {estimated(method, estimands, 20)}.",
        _how(result, interval),
        *_more_methods(result, families),
    ]
    return Report(
        title=f"Bootstrap of {estimated(method, estimands, 2)}",
        headline=family.headline(shown) if shown else findings.headline(result, estimands, focus, interval),
        results=" ".join(results),
        methods=" ".join([*methods, provenance(result)]),
        charts=list(charts(result, estimands, focus, interval, full, along, shown)),
        grids=list(filter(None, grids)),
        sheets=[replicates_sheet(names, result.replicates)],
        subjects=names,
        focus=focus,
        predictors=() if regression is None else regression.design.predictors,
        along=None if regression is None else drawn_along(regression.design, along),
    )


def _more_methods(result: BootstrapResult, families: Sequence[family.Compared]) -> Iterable[str]:
    """What some kinds of statistic need said besides."""
    sentences = [
        family.methods(found, result.levels[each.positions.start], each.by_shuffles(result.method.interval == "auto"))
        for found, each in zip(families[:MOST_REPORTED], result.families)
    ]
    for statistic in result.method.statistic:
        if isinstance(statistic, Mediation):
            allowing = f", which all allowed for {named(statistic.covariates, 20)}" if statistic.covariates else ""
            sentences.append(
                f"Each indirect effect is the product of two coefficients from linear regressions{allowing}. "
                f"{ASSUMPTIONS}"
            )
        if isinstance(statistic, CurveStatistic):
            sentences.append(f"The curve was fitted by least squares, as {statistic.equation}.")
    return dict.fromkeys(filter(None, sentences))


def replicates_sheet(names: Sequence[str], replicates: Floats) -> Sheet:
    def records() -> Iterator[Sequence[Any]]:
        yield ["resample", *names]
        yield from ([position, *row.tolist()] for position, row in enumerate(replicates, 1))

    return Sheet("Replicates", records)


def _how(result: BootstrapResult, interval: str) -> str:
    how = result.scheme.describe(result.sample, result.sampler)
    source = f"{counted(result.done, 'bootstrap resample')}, made by {how}."
    if result.choice is None:
        return f"The standard error and {interval} come from {source}"
    described: dict[str, list[int]] = {}
    for position, ends in enumerate(result.intervals):
        if np.isfinite(ends.high - ends.low):
            described.setdefault(ends.description, []).append(position)
    sentences = [f"The standard error comes from {source}"]
    for description, positions in described.items():
        whose = (
            f" of {quoted((result.names[at] for at in positions), 20)}" if len(positions) < len(result.names) else ""
        )
        freedom = _degrees_of_freedom([result.intervals[at].freedom for at in positions])
        sentences.append(f"The {interval}{whose} is {description}{freedom}.")
    return " ".join(sentences)


def _degrees_of_freedom(freedoms: list[float]) -> str:
    if np.isnan(freedoms).any():
        return ""
    span = " to ".join(dict.fromkeys(f"{each:,.1f}".removesuffix(".0") for each in (min(freedoms), max(freedoms))))
    return f", with {span} degree{'' if span == '1' else 's'} of freedom"


def _bias(entry: Entry, places: int) -> KeyFigure:
    bias, mean = entry.more["bias"], entry.more["mean"]
    if bias is None or mean is None or entry.estimate is None:
        return figure_to(bias, places)
    return KeyFigure(written(shown_difference(mean, entry.estimate, places), places), bias)


def _results(result: BootstrapResult) -> Grid:
    level, failures = percent(result.method.level), any(entry.failed for entry in result.entries)
    headers = ["Statistic", "Estimate", "Standard error", f"{level} low", f"{level} high", "Mean of replicates", "Bias"]
    # The finding names the interval, which is enough where they all have the same.
    several = len({entry.words["interval"] for entry in result.entries}) > 1 and bool(result.choice)
    rows = list[list[Cell]]()
    for entry in result.entries:
        places, values = entry_decimals(entry), (entry.estimate, entry.se, entry.low, entry.high, entry.more["mean"])
        row: list[Cell] = [entry.name, *(figure_to(value, places) for value in values), _bias(entry, places)]
        if result.families:
            row.append(p_figure(entry.p_value))
        if failures:
            row.append(whole(entry.failed))
        if several:
            row.append(capital(entry.words["interval"] or UNDEFINED))
        rows.append(row)
    headers += [
        *(["p-value"] if result.families else []),
        *(["Failed"] if failures else []),
        *(["Interval"] if several else []),
    ]
    return Grid("Results", headers, rows, follows_focus=True)


def _odds_ratios(result: BootstrapResult) -> Iterator[Grid]:
    level = percent(result.method.level)
    rows: list[list[Cell]] = [
        [entry.name, *span_figures(*odds_span(entry))] for entry in result.entries if "odds_ratio" in entry.more
    ]
    if rows:
        headers = ["Term", "Odds ratio", f"{level} low", f"{level} high"]
        yield Grid("Odds ratios", headers, rows, follows_focus=len(rows) == len(result.entries))


def _intervals(result: BootstrapResult, focus: int) -> Grid:
    distribution, rows = result.distributions[focus], list[list[Cell]]()
    entry = result.entries[focus]
    places = entry_decimals(entry)
    if result.choice is not None:
        rows.append(
            [
                f"Automatic: {entry.words['interval'] or 'none'}",
                figure_to(entry.low, places),
                figure_to(entry.high, places),
            ]
        )
    for kind, label in INTERVALS.items():
        ends = distribution.interval(kind, result.levels[focus])
        name = capital(label) + (" (choose it to compute it)" if kind not in result.kinds else "")
        rows.append([name, figure_to(ends.low, places), figure_to(ends.high, places)])
    return Grid(
        "Intervals", [f"{percent(result.method.level)} interval for {result.names[focus]}", "Low", "High"], rows
    )


def _precision(result: BootstrapResult) -> Grid:
    rows: list[list[Cell]] = [
        [entry.name, *(error_figure(entry.more[name]) for name in ("se_error", "low_error", "high_error"))]
        for entry in result.entries
    ]
    return Grid(
        "Precision", ["Monte Carlo error for", "Standard error", "Low end", "High end"], rows, follows_focus=True
    )
