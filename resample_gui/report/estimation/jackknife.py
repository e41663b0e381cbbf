"""The report of a jackknife."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from resample_gui.core.methods.jackknife import JackknifeResult
from resample_gui.core.result import Entry
from resample_gui.core.rounding import decimals, number, written
from resample_gui.report.chart import Axis, Chart, Points, Rule, Trace, as_span
from resample_gui.report.content import Cell, Grid, Report, Sheet
from resample_gui.report.estimation.estimands import Estimand, estimand_in_focus, estimands_of, estimated
from resample_gui.report.estimation.findings import MOST_REPORTED, opening, reported
from resample_gui.report.fit import sample_note, some_rows
from resample_gui.report.wording import capital, dependence, figure, figure_to, provenance


def report(result: JackknifeResult, focus: int | None, full: bool, along: str | None) -> Report:
    entries = result.entries
    names = result.sample.estimator.names
    estimands = estimands_of(result.method, result.sample)
    focus = estimand_in_focus(focus, estimands)
    entry, influential, estimand = entries[focus], result.influential(focus, 10), estimands[focus]
    unit = "row" if result.leaving.units.are_rows else "group" if result.method.group_by else "block"
    headline = f"{opening(estimand, estimand.phrase + estimand.where)} is {_with_error(entry)}."
    if entry.se is None and result.sample.estimator.jumping[focus]:
        headline += " The jackknife gives no standard error for a median or quantile, so use the bootstrap."
    results = list(reported(estimands, [_with_error(each) for each in entries[:MOST_REPORTED]]))
    if influential:
        most, change = result.unit_name(influential[0][0]), influential[0][1]
        headline += f" The most influential is {most}."
        if np.isfinite(change):
            results.append(f"Leaving out {most} changed {estimand.phrase}{estimand.where} most, by {number(change)}.")
    rows: list[list[Cell]] = [
        [
            each.name,
            *(
                figure_to(value, decimals(each.estimate, each.se))
                for value in (each.estimate, each.se, each.more["bias"])
            ),
        ]
        for each in entries
    ]
    pulls: list[list[Cell]] = [[capital(result.unit_name(at)), figure(change)] for at, change in influential]
    chart = replace(
        _influence(result, focus, [at for at, _ in influential[:5]], unit), traces=_traces(entries, estimands, focus)
    )

    def records() -> Iterator[Sequence[Any]]:
        yield ["without", *names]
        yield from ([result.unit_name(at), *values.tolist()] for at, values in enumerate(result.replicates))

    return Report(
        title=f"Jackknife of {estimated(result.method, estimands, 2)}",
        headline=headline,
        results=" ".join(results),
        methods=(
            f"We estimated {estimated(result.method, estimands, 20)}. The standard error and bias come from the "
            f"jackknife, leaving out each {unit} in turn.{dependence(result.method)} {provenance(result)}"
        ),
        charts=[chart],
        grids=[
            Grid("Results", ["Statistic", "Estimate", "Standard error", "Bias"], rows, follows_focus=True),
            Grid("Most influential", ["Without", f"Change in {entry.name}"], pulls),
        ],
        sheets=[Sheet("Replicates", records)],
        subjects=names,
        focus=focus,
    )


def _with_error(entry: Entry) -> str:
    places = decimals(entry.estimate, entry.se)
    estimate, se, bias = (written(value, places) for value in (entry.estimate, entry.se, entry.more["bias"]))
    if entry.estimate is None:
        return "undefined"
    return estimate if entry.se is None else f"{estimate} (jackknife standard error {se}, bias {bias})"


def _traces(entries: Sequence[Entry], estimands: Sequence[Estimand], focus: int) -> list[Trace]:
    """The jackknife gives no interval, so its bar is two standard errors either way."""
    traces = []
    for entry, estimand in zip(entries, estimands):
        estimate, se, _ = as_span(entry.estimate, entry.se, None)
        span = (estimate, estimate - 2 * se, estimate + 2 * se)
        traces.append(Trace(quantity=estimand.quantity, name=entry.name, span=span, bar="± 2 SE"))
    return [replace(traces.pop(focus), place=0), *traces]


def _influence(result: JackknifeResult, focus: int, largest: list[int], unit: str) -> Chart:
    changes, name = result.replicates[:, focus] - result.sample.estimator.original[focus], result.entries[focus].name
    places = (
        result.sample.table.row_numbers[result.leaving.units.first_rows]
        if unit == "row"
        else np.arange(1, result.total + 1)
    )

    def points(units: list[int], **style: Any) -> Points:
        return Points(
            places[units],
            changes[units],
            tips=[f"{capital(result.unit_name(at))}: {number(changes[at])}" for at in units],
            **style,
        )

    shown = some_rows(len(changes)).tolist()
    marks = [
        Rule(0, colour="faint"),
        points(shown, colour="training", size=5, opacity=0.6),
        points(largest, colour="accent", size=8, label="Most influential"),
    ]
    title = f"The change when one {unit} is left out{sample_note(len(shown), len(changes))}"
    caption = (
        f"Each point is how far the estimate moves without one {unit}. One far from the zero line sways the result."
    )
    x, y = Axis(capital(unit), whole_numbers=True), Axis(f"Change in {name}")
    return Chart("Influence", title, x, y, marks, caption=caption)
