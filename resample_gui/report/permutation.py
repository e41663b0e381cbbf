"""The report of a permutation test."""

from resample_gui.core.methods.permutation import PermutationResult
from resample_gui.report.bootstrap import replicates_sheet
from resample_gui.report.chart import Axis, Chart, Rule
from resample_gui.report.content import Cell, Grid, Report
from resample_gui.report.histogram import Histogram
from resample_gui.report.wording import figure, number, provenance, whole

_SIDES = {"two_sided": "two-sided", "less": "one-sided, for smaller values", "greater": "one-sided, for larger values"}


def report(result: PermutationResult, focus: int | None, full: bool) -> Report:
    entry, sides = result.entries[0], _SIDES[result.alternative]
    # At the smallest possible p-value the error is as large as the value, which must still not print as 0.
    error = entry.more["p_value_error"]
    p_value = figure(entry.p_value, error and entry.p_value and min(error, entry.p_value / 2), digits=3)
    how = f"all {result.total:,} possible arrangements" if result.exact else f"{result.done:,} random arrangements"
    headline = f"For {entry.name}, the observed value is {number(entry.estimate)}."
    if entry.p_value is not None:
        verdict = "Chance alone rarely gives one so extreme" if entry.p_value < 0.05 else "Chance alone could give that"
        headline += f" {verdict}: p = {p_value} ({sides})."
    histogram = Histogram.of(result.replicates, result.total)
    observed = Rule(result.observed, upright=True, colour="accent", dash="solid", width=2.5, label="Observed")
    chart = Chart(
        "Null distribution",
        f"What chance gives, over {how}",
        Axis(entry.name),
        Axis("Arrangements", (0, histogram.top), whole_numbers=True),
        [histogram.bars(label="By chance"), observed],
    )
    row: list[Cell] = [entry.name, figure(entry.estimate), p_value, figure(error, digits=1), whole(result.done)]
    return Report(
        title=f"Permutation test of {entry.name}",
        headline=headline,
        methods=(
            f"We tested {entry.name} by a permutation test ({sides}) over {how}, made by "
            f"{result.null.arrangements.description}. {provenance(result)}"
        ),
        charts=[chart],
        grids=[Grid("Results", ["Statistic", "Observed", "p-value", "Monte Carlo error", "Arrangements"], [row])],
        sheets=[replicates_sheet([entry.name], result.replicates[:, None])],
        trace=histogram.outline(),
    )
