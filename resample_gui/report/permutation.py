"""The report of a permutation test."""

from dataclasses import replace
from math import ceil, floor, log10

from resample_gui.core.methods.permutation import SIGNIFICANT, PermutationResult
from resample_gui.report.chart import Axis, Chart, Rule
from resample_gui.report.content import Cell, Grid, Report
from resample_gui.report.estimation.bootstrap import replicates_sheet
from resample_gui.report.histogram import Histogram
from resample_gui.report.wording import figure, number, provenance, whole

_SIDES = {"two_sided": "two-sided", "less": "one-sided, for smaller values", "greater": "one-sided, for larger values"}


def report(result: PermutationResult, focus: int | None, full: bool) -> Report:
    entry, sides, test = result.entries[0], _SIDES[result.alternative], result.null.test
    # At the smallest possible p-value the error is as large as the value, which must still not print as 0.
    error = entry.more["p_value_error"]
    p_value = figure(entry.p_value, min(error, entry.p_value / 2) if error and entry.p_value else None, digits=2)
    relation = "=" if entry.p_value is None or entry.p_value > result.least_p_value else "≤"
    if relation == "≤":
        p_value = replace(p_value, text=_upper_bound(result.least_p_value))
    how = f"all {result.total:,} possible arrangements" if result.exact else f"{result.done:,} random arrangements"
    headline = f"For {entry.name}, the observed value is {number(entry.estimate)}.{_adjusted(result)}"
    if entry.p_value is not None:
        headline += f" {_verdict(result, entry.p_value)}: p {relation} {p_value} ({sides})."
    if relation == "≤":
        p_value = replace(p_value, text=f"≤ {p_value}")
    histogram = Histogram.of(result.replicates, result.total)
    observed = Rule(result.observed, upright=True, colour="accent", dash="solid", width=2.5, label="Observed")
    chart = Chart(
        "Null distribution",
        f"What chance gives, over {how}",
        Axis(test or entry.name),
        Axis("Arrangements", (0, histogram.top), whole_numbers=True),
        [histogram.bars(label="By chance"), observed],
    )
    row: list[Cell] = [entry.name, figure(entry.estimate), p_value, figure(error, digits=1), whole(result.done)]
    statistic = (
        f" The test statistic was {test if test.startswith('Welch') else f'the {test.lower()}'}." if test else ""
    )
    return Report(
        title=f"Permutation test of {entry.name}",
        headline=headline,
        methods=(
            f"We tested {entry.name} by a permutation test ({sides}) over {how}, made by "
            f"{result.null.arrangements.description}.{statistic} {provenance(result)}"
        ),
        charts=[chart],
        grids=[Grid("Results", ["Statistic", "Observed", "p-value", "Monte Carlo error", "Arrangements"], [row])],
        sheets=[replicates_sheet([test or entry.name], result.replicates[:, None])],
        trace=histogram.outline(),
    )


def _adjusted(result: PermutationResult) -> str:
    """What is tested in the estimate's place, where the two differ. With a space before it."""
    if result.null.adjusted is None or result.entries[0].p_value is None:
        return ""
    phrase, value = result.null.adjusted
    return "" if number(value) == number(result.entries[0].estimate) else f" {phrase} is {number(value)}."


def _verdict(result: PermutationResult, p_value: float) -> str:
    if result.least_p_value > SIGNIFICANT and result.complete:
        return f"This test cannot reach p = {SIGNIFICANT}, however large the effect, so it decides nothing"
    return "Chance alone rarely gives one so extreme" if p_value <= SIGNIFICANT else "Chance alone could give that"


def _upper_bound(p_value: float) -> str:
    """Two digits, rounded up so that the bound stays true."""
    places = 1 - floor(log10(p_value))
    return f"{ceil(round(p_value * 10**places, 6)) / 10**places:.{places}f}".rstrip("0").rstrip(".")
