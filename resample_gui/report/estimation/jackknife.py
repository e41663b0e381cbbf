"""The report of a jackknife."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from resample_gui.core.methods.jackknife import JackknifeResult
from resample_gui.report.chart import Axis, Chart, Points, Rule
from resample_gui.report.content import Cell, Grid, Report, Sheet
from resample_gui.report.fit import sample_note, some_rows
from resample_gui.report.focus import statistic_in_focus
from resample_gui.report.wording import capital, dependence, estimated, figure, number, provenance


def report(result: JackknifeResult, focus: int | None, full: bool) -> Report:
    entries, names = result.entries, result.sample.estimator.names
    focus = statistic_in_focus(focus, names)
    entry, influential = entries[focus], result.influential(focus, 10)
    unit = "row" if result.leaving.units.are_rows else "group" if result.method.group_by else "block"
    headline = f"For {entry.name}, the estimate is {number(entry.estimate)}"
    if entry.se is not None:
        bias = number(entry.more["bias"], entry.se / 100)
        headline += f", with jackknife standard error {number(entry.se, digits=3)} and bias {bias}"
    elif result.sample.estimator.jumping[focus]:
        headline += ". The jackknife gives no standard error for a median or quantile, so use the bootstrap"
    if influential:
        headline += f". The most influential is {result.unit_name(influential[0][0])}"
    rows: list[list[Cell]] = [
        [
            each.name,
            figure(each.estimate),
            figure(each.se, digits=3),
            figure(each.more["bias"], each.se and each.se / 100),
        ]
        for each in entries
    ]
    pulls: list[list[Cell]] = [[capital(result.unit_name(at)), figure(change, digits=3)] for at, change in influential]

    def records() -> Iterator[Sequence[Any]]:
        yield ["without", *names]
        yield from ([result.unit_name(at), *values.tolist()] for at, values in enumerate(result.replicates))

    return Report(
        title=f"Jackknife of {estimated(result.method, names, 2)}",
        headline=f"{headline}.",
        methods=(
            f"We estimated {estimated(result.method, names, 20)}. The standard error and bias come from the "
            f"jackknife, leaving out each {unit} in turn.{dependence(result.method)} {provenance(result)}"
        ),
        charts=[_influence(result, focus, [at for at, _ in influential[:5]], unit)],
        grids=[
            Grid("Results", ["Statistic", "Estimate", "Standard error", "Bias"], rows, follows_focus=True),
            Grid("Most influential", ["Without", f"Change in {entry.name}"], pulls),
        ],
        sheets=[Sheet("Replicates", records)],
        subjects=names,
        focus=focus,
    )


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
            tips=[f"{capital(result.unit_name(at))}: {number(changes[at], digits=3)}" for at in units],
            **style,
        )

    shown = some_rows(len(changes)).tolist()
    marks = [
        Rule(0, colour="faint"),
        points(shown, colour="training", size=5, opacity=0.6),
        points(largest, colour="accent", size=8, label="Most influential"),
    ]
    title = f"The change when one {unit} is left out{sample_note(len(shown), len(changes))}"
    return Chart("Influence", title, Axis(capital(unit), whole_numbers=True), Axis(f"Change in {name}"), marks)
