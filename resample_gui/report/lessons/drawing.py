"""The bootstrap, one draw and then one resample at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from resample_gui.core.arrays import Floats, Ints
from resample_gui.core.data.table import Column, Table
from resample_gui.core.lab.walks import ResampleWalk
from resample_gui.core.methods.bootstrap import Bootstrap
from resample_gui.core.problems import InputError, Problem, counted, note
from resample_gui.core.rounding import as_given, measured_percent, number, percent
from resample_gui.core.running.draws import seeded
from resample_gui.report.chart import Axis, Boxes, Chart, Mark, Points, Rule, Texts
from resample_gui.report.fit import some_rows
from resample_gui.report.histogram import Histogram
from resample_gui.report.lessons.base import (
    LEAP,
    SOURCE,
    Lesson,
    Options,
    OwnData,
    Scene,
    Setup,
    Showing,
    Slider,
    Values,
    first_number,
    required,
)
from resample_gui.report.wording import capital

RESAMPLES = 5_000
STATISTICS = Options("statistic", "Statistic", {"mean": "Mean", "median": "Median", "sd": "Standard deviation"})
# The first resamples are shown draw by draw, for about this many draws.
_SLOW_DRAWS = 6
_MOST_LABELLED = 8
# The interval is drawn once there are enough resamples to place its ends.
_ENOUGH, _LEVEL = 200, 0.95


def example(rows: int) -> Table:
    return Table((Column("X", "number", (5 + 2 * seeded(4).normals(range(1), rows)[0]).round(1)),))


def _own_rows(own: OwnData, rows: int) -> tuple[Table, list[Problem]]:
    if (column := own.roles.get("group_by") or own.roles.get("order_by")) is not None:
        raise InputError(
            f'Your rows depend on one another through "{column}", but this lesson draws single rows. Use the small '
            "example here. The main window resamples whole groups, or blocks of time."
        )
    name = first_number(own, [own.roles.get("response"), *(own.roles.get("predictors") or ())], "column")
    column = own.table.column(name)
    present = np.flatnonzero(column.present)
    table = Table((column,)).take(present[some_rows(len(present), rows)])
    return table, (
        [note(f'This uses {table.rows} evenly spaced values of "{name}".')] if table.rows < len(present) else []
    )


def _run(values: Values, own: OwnData | None) -> Iterator[Showing]:
    table, notes = _own_rows(required(own), values["rows"]) if values["own"] else (example(values["rows"]), [])
    column = table.columns[0]
    statistic = {"kind": values["statistic"], "column": column.name}
    method = Bootstrap.model_validate({"statistic": statistic, "interval": "percentile"})
    walk = ResampleWalk.of(method.model_copy(update={"resamples": RESAMPLES}), table, values["seed"])
    scenes = _Scenes(walk, column, STATISTICS.labels[values["statistic"]].lower(), notes)
    yield Showing(
        scenes.at,
        Setup(method, values["seed"], None if values["own"] else partial(example, table.rows)),
        len(scenes.steps),
        leap=scenes.leap,
    )


def _interval(replicates: Floats) -> Floats:
    return np.quantile(replicates, [(1 - _LEVEL) / 2, (1 + _LEVEL) / 2])


@dataclass(frozen=True, eq=False)
class _Scenes:
    walk: ResampleWalk
    column: Column
    statistic: str
    problems: list[Problem]

    @property
    def rows(self) -> int:
        return len(self.column.values)

    @cached_property
    def steps(self) -> list[tuple[int, int]]:
        """Each step's resample, and how many of its draws have been made."""
        slow = round(_SLOW_DRAWS / self.rows)
        return [(each, made + 1) for each in range(slow) for made in range(self.rows)] + [
            (each, self.rows) for each in range(slow, RESAMPLES)
        ]

    @cached_property
    def _usual_height(self) -> int:
        return int(self.walk.counts[:_ENOUGH].max())

    def leap(self, step: int) -> int:
        resample, made = self.steps[step]
        whole = resample + (made == self.rows)
        return self.steps.index((min(whole + LEAP, RESAMPLES) - 1, self.rows))

    def at(self, step: int) -> Scene:
        resample, made = self.steps[step]
        drawn, whole = self.walk.drawn(resample)[:made], made == self.rows
        replicates = self.walk.result.replicates[: resample + whole, 0]
        caption = f"Resample {resample + 1:,} of {RESAMPLES:,}"
        charts = [self._draws(drawn, f"Resample {resample + 1:,}"), self._histogram(replicates, whole)]
        return Scene(charts, self._finding(drawn, replicates), caption, self.problems)

    def _finding(self, drawn: Ints, replicates: Floats) -> str:
        if len(drawn) < self.rows:
            return f"Draw {len(drawn)} of {self.rows} picks row {drawn[-1] + 1}, and puts it back."
        if (count := len(replicates)) >= _ENOUGH:
            se, (low, high) = replicates.std(ddof=1), _interval(replicates)
            return (
                f"The standard error of the {self.statistic} is the SD of these {count:,} values: {number(se)}. The "
                f"middle {percent(_LEVEL)} run from {number(low, se)} to {number(high, se)}. On average a resample "
                f"left out {measured_percent((self.walk.counts[:count] == 0).mean())} of the rows."
            )
        missed = self.rows - len(set(drawn.tolist()))
        return (
            f"This resample leaves out {counted(missed, 'row') if missed else 'no row'}. Its {self.statistic}, "
            f"{number(replicates[-1])}, drops into the histogram."
        )

    def _draws(self, drawn: Ints, name: str) -> Chart:
        """A brick for each draw, stacked on its row."""
        few, places = self.rows <= _MOST_LABELLED, np.arange(1, self.rows + 1)
        values = [as_given(value) for value in self.column.values]
        heights = np.array([np.count_nonzero(drawn[: i + 1] == row) for i, row in enumerate(drawn)])
        marks: list[Mark] = [
            Boxes(x - 0.42, x + 0.42, top - 0.96, top - 0.04, colour="training", opacity=opacity, label=label)
            for chosen, opacity, label in ((heights == 1, 0.35, "Drawn"), (heights > 1, 0.7, "Drawn again"))
            for x, top in [(drawn[chosen] + 1, heights[chosen])]
        ]
        if few:
            marks.append(Texts(drawn + 1, heights - 0.5, [values[row] for row in drawn]))
        out = np.setdiff1d(places, drawn + 1) if len(drawn) == self.rows else places[:0]
        size = 22 if few else 10
        marks.append(Points(out, np.full(len(out), 0.5), size, "cross", colour="validation", label="Left out"))
        ticks = [(place, f"Row {place} ({value})") for place, value in enumerate(values, 1)] if few else None
        x = Axis("The original rows", (0.4, self.rows + 0.6), ticks, whole_numbers=True)
        y = Axis("Times drawn", (0, max(self._usual_height, heights.max()) + 0.1), whole_numbers=True)
        listing = f": rows {', '.join(str(row + 1) for row in drawn)}" if few else ""
        return Chart("Resample", name + listing, x, y, marks)

    def _histogram(self, replicates: Floats, landing: bool) -> Chart:
        result = self.walk.result
        edges = Histogram.of(result.replicates[:, 0]).edges
        histogram = Histogram(edges, np.histogram(replicates, edges)[0].astype(float))
        top, marks = max(histogram.top, 8), list[Mark]()
        if len(replicates) >= _ENOUGH:
            low, high = _interval(replicates)
            label = f"{percent(_LEVEL)} percentile interval"
            marks.append(Boxes([low], [high], 0, top, colour="faint", opacity=0.25, label=label))
        marks.append(histogram.bars(label="Resamples so far"))
        bar = np.histogram(replicates[-1:] if landing else [], edges)[0] > 0
        tops = histogram.counts[bar]
        marks.append(Boxes(edges[:-1][bar], edges[1:][bar], tops - 1, tops, colour="accent", label="The latest"))
        marks.append(Rule(result.entries[0].estimate or 0, upright=True, label="On the original rows"))
        x = Axis(f"{capital(self.statistic)} of {self.column.name}", (edges[0], edges[-1]))
        y = Axis("Resamples", (0, top), whole_numbers=True)
        return Chart("Histogram", f"After {counted(len(replicates), 'resample')}", x, y, marks)


BOOTSTRAP = Lesson(
    "How much would a statistic change with a new sample? We have no new sample, so we let the data stand in for "
    "the population.\n\n"
    "Draw a row, note it and put it back, until there are as many as before. Some rows come up twice, and about a "
    "third are left out. Work out the statistic, and repeat. The spread of the results estimates its standard "
    "error. Press +1,000, and the middle 95% of them is shaded: the percentile interval.\n\n"
    "Three rows show the idea, but are far too few to trust. And the rows must still be independent and "
    "representative.",
    [SOURCE, Slider("rows", "Rows", (3, 4, 5, 6, 8, 10, 15, 20, 30, 50), 3), STATISTICS],
    _run,
    "Draw again",
)
