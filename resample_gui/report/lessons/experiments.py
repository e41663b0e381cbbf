"""Two experiments: whether bootstrap intervals cover the truth, and where predictors must be chosen."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from resample_gui.core.inference.intervals import INTERVALS
from resample_gui.core.lab.coverage import GROUP_ROWS, SAMPLES, TRUE_SAMPLES, Coverage, Covered
from resample_gui.core.lab.screening import DATASETS, TRUE_ERROR, Screened, Screening
from resample_gui.core.problems import counted
from resample_gui.core.rounding import measured_percent, number, percent
from resample_gui.core.simulation.truths import table_of
from resample_gui.report.chart import Axis, Chart, Colour, Line, Mark, Points, Rule
from resample_gui.report.fit import jitter
from resample_gui.report.histogram import Histogram
from resample_gui.report.lessons.base import Lesson, Options, OwnData, Scene, Setup, Showing, Slider, Values
from resample_gui.report.lessons.drawing import STATISTICS

_WAYS: tuple[tuple[str, Colour], ...] = (("Wrong: before the folds", "accent"), ("Right: inside each fold", "training"))
POPULATION = Options("population", "Population", {"normal": "Normal", "skewed": "Skewed"})


def _run_coverage(values: Values, own: OwnData | None) -> Iterator[Showing]:
    experiment = Coverage(**values)
    setup = Setup(experiment.method, experiment.seed, partial(experiment.table, 0))
    for covered in experiment.stream():
        yield Showing(partial(_coverage_scene, covered), setup, done=len(covered.covers), total=SAMPLES)


def _coverage_scene(covered: Covered, step: int) -> Scene:
    experiment = covered.experiment
    count, level = len(covered.covers), experiment.level
    luck = 2 * np.sqrt(count * level * (1 - level))
    finding = (
        f"{covered.covers.sum()} of {count} intervals cover the truth; a true {percent(level)} would give about "
        f"{max(count * level - luck, 0):.0f} to {min(count * level + luck, count):.0f}. The first sample's bootstrap "
        f"gives a standard error of {number(covered.first.entries[0].se)}, and the true one is "
        f"{number(experiment.sampling_distribution.std(ddof=1))}."
    )
    title = f"{percent(level)} {INTERVALS.get(experiment.interval, 'automatic')} intervals from {SAMPLES} samples"
    return Scene([_distributions(covered), intervals_chart(covered, title)], finding)


def _distributions(covered: Covered) -> Chart:
    experiment, replicates = covered.experiment, covered.first.replicates[:, 0]
    edges = Histogram.of(np.concatenate([experiment.sampling_distribution, replicates])).edges
    true, imitated = (
        Histogram(edges, np.histogram(each, edges)[0]).densities
        for each in (experiment.sampling_distribution, replicates)
    )
    marks = [
        imitated.bars(label="Bootstrap of one sample"),
        replace(true.outline(), label=f"{TRUE_SAMPLES:,} new samples"),
        Rule(covered.estimates[0], upright=True, colour="training", label="That sample's estimate"),
        Rule(experiment.truth, upright=True, label="True value"),
    ]
    x, y = Axis(STATISTICS.labels[experiment.statistic]), Axis("Density", (0, max(true.top, imitated.top)))
    return Chart("Distributions", "The bootstrap and the true sampling distribution", x, y, marks)


def intervals_chart(covered: Covered, title: str, limits: tuple[float, float] | None = None) -> Chart:
    experiment, places = covered.experiment, np.arange(1, len(covered.covers) + 1)
    kinds: list[tuple[np.ndarray, Colour, str]] = [
        (covered.covers, "training", "Covers"),
        (~covered.covers, "accent", "Misses"),
    ]
    marks: list[Mark] = []
    for chosen, colour, label in kinds:
        ends = np.column_stack([covered.low, covered.high, np.full(len(places), np.nan)])[chosen]
        faded = 0.6 if colour == "training" else 1
        marks.append(Line(places[chosen].repeat(3), ends.ravel(), colour=colour, opacity=faded, label=label))
        marks.append(Points(places[chosen], covered.estimates[chosen], colour=colour, size=3.5))
    marks.append(Rule(experiment.truth, label="True value"))
    x, y = Axis("Sample", (0, SAMPLES + 1)), Axis(STATISTICS.labels[experiment.statistic], limits)
    return Chart("Intervals", title, x, y, marks)


def _run_screening(values: Values, own: OwnData | None) -> Iterator[Showing]:
    experiment = Screening(**values)
    setup = Setup(experiment.method, experiment.seed, lambda: table_of(experiment.design(0)))
    for screened in experiment.stream():
        yield Showing(partial(_screening_scene, screened), setup, done=screened.errors.shape[1], total=DATASETS)


def _screening_scene(screened: Screened, step: int) -> Scene:
    wrong, right = screened.errors.mean(axis=1)
    finding = (
        f"The true error rate is {percent(TRUE_ERROR)}. Over {counted(screened.errors.shape[1], 'data set')}, the "
        f"wrong way claims {measured_percent(wrong)} and the right way finds {measured_percent(right)}."
    )
    return Scene([_estimates(screened), _agreements(screened)], finding)


def _estimates(screened: Screened) -> Chart:
    marks: list[Mark] = [Rule(TRUE_ERROR, colour="faint", label="True error rate")]
    for place, ((_, colour), errors) in enumerate(zip(_WAYS, screened.errors)):
        marks.append(Points(place + jitter(len(errors), 0.5), errors, colour=colour, size=8, opacity=0.7))
        marks.append(Line([place - 0.35, place + 0.35], [errors.mean()] * 2, width=3, label="Mean"))
    x = Axis("Where the predictors are chosen", (-0.6, 1.6), [(place, way) for place, (way, _) in enumerate(_WAYS)])
    y = Axis("Error rate by 5-fold cross-validation", (-0.03, max(0.8, screened.errors.max() + 0.03)))
    return Chart("Estimates", "A dot for each data set of pure noise", x, y, marks)


def _agreements(screened: Screened) -> Chart:
    edges, marks = np.linspace(-1, 1, 21), list[Mark]()
    for (way, colour), values in zip(_WAYS, screened.agreements):
        marks.append(Histogram(edges, np.histogram(values, edges)[0]).densities.bars(colour, way))
    marks.append(Rule(0, upright=True, colour="faint"))
    x = Axis("Correlation in the held-out rows (positive agrees with training)", (-1, 1))
    return Chart("The leak", "Do the chosen predictors know the held-out rows?", x, Axis("Density"), marks)


COVERAGE = Lesson(
    "The bootstrap imitates, from one sample, how a statistic varies over many. It centres on that sample's "
    "estimate and not on the truth, but its width is about right.\n\n"
    "A 95% interval should cover the truth for about 95 samples in 100. With few rows from a skewed population it "
    "covers fewer.\n\n"
    "The bootstrap still assumes independent, representative rows. Change the sampling and watch it fail. "
    "Resampling whole groups repairs dependence; nothing repairs a sample that misses part of the population.",
    [
        POPULATION,
        Slider("rows", "Rows", (10, 15, 20, 30, 50, 75, 100, 150, 200), 100),
        Slider("level", "Level", (0.5, 0.8, 0.9, 0.95, 0.99), 0.95),
        STATISTICS,
        Options(
            "sampling",
            "Sampling",
            {
                "independent": "Independent rows",
                "grouped": f"Groups of {GROUP_ROWS}, ignored",
                "declared": f"Groups of {GROUP_ROWS}, resampled whole",
                "unrepresentative": "Misses the lowest fifth",
            },
        ),
        Options(
            "interval",
            "Interval",
            {"percentile": "Percentile", "auto": "Automatic", "bca": "BCa", "basic": "Basic", "normal": "Normal"},
        ),
    ],
    _run_coverage,
)
WRONG_WAY = Lesson(
    "Every predictor here is pure noise, so any classifier is wrong half of the time. Among so many, though, a few "
    "match the classes by chance.\n\n"
    "The wrong way keeps the best of them using all rows, and then cross-validates. The held-out rows helped to "
    "choose, so they are no longer new, and the error looks far too low.\n\n"
    "The right way chooses again inside each fold, from its training rows alone. The main window's Keep best always "
    "does so.",
    [
        Slider("rows", "Rows", (20, 30, 40, 50, 70, 100, 200), 50),
        Slider("predictors", "Predictors", (20, 50, 100, 200, 500, 1000, 2000, 5000), 1000),
        Slider("keep", "Keep best", (1, 2, 3, 5, 7, 10, 15), 10),
    ],
    _run_screening,
)
