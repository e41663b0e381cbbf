"""The charts of a bootstrap."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.inference.auto.choice import rules_for
from resample_gui.core.inference.intervals import INTERVALS, Distribution
from resample_gui.core.inference.workload import resample_cost
from resample_gui.core.methods.bootstrap import BootstrapResult
from resample_gui.core.running.runner import batch_size, on_threads, ranges
from resample_gui.core.statistics.coefficients import Coefficients, Regression, regression
from resample_gui.core.statistics.comparisons import CohensD, Ratio, TwoGroups
from resample_gui.core.statistics.formula import Formula
from resample_gui.report.chart import Axis, Band, Boxes, Chart, Intervals, Line, Mark, Points, Rule, Texts
from resample_gui.report.content import later
from resample_gui.report.fit import Slice, jitter, some_rows
from resample_gui.report.focus import is_intercept
from resample_gui.report.histogram import Histogram
from resample_gui.report.wording import capital, number, percent

_MOST_FOREST = 30
_BAND_RESAMPLES = 1_000


def subject(result: BootstrapResult, focus: int) -> str:
    """One statistic, as the start of a sentence."""
    name, statistics = result.names[focus], result.method.statistic
    if all(isinstance(each, Coefficients) for each in statistics) and not name.startswith("intercept"):
        return f"The coefficient of {name}"
    if len(result.names) == 1 and isinstance(statistics[0], Formula):
        return "The formula's value"
    return name if name.startswith("Cohen") else f"The {name}"


def distribution(result: BootstrapResult, focus: int, histogram: Histogram, interval: str) -> Chart:
    each, ends = result.distributions[focus], result.intervals[focus]
    # While the bars grow, the axis already has the height that they will reach.
    top = histogram.top * (result.total / result.done if result.done > result.total / 50 else 1)
    marks: list[Mark] = [histogram.bars(label="Replicates")]
    if np.isfinite(ends.high - ends.low):
        marks += [Rule(end, upright=True, colour="accent", width=2, label=interval) for end in (ends.low, ends.high)]
    estimate = np.nan if (found := result.entries[focus].estimate) is None else found
    marks.append(Rule(estimate, upright=True, dash="solid", width=2, label="Original estimate"))
    marks.append(
        Rule(each.mean, upright=True, colour="validation", dash="dotted", width=2.5, label="Mean of replicates")
    )
    x, y = Axis(result.names[focus]), Axis("Resamples", (0, top), whole_numbers=True)
    return Chart("Distribution", f"{result.done:,} bootstrap replicates", x, y, marks)


def others(result: BootstrapResult, focus: int, interval: str, full: bool) -> Iterator[Chart]:
    statistics, estimator = result.method.statistic, result.sample.estimator
    if len(result.names) > 1:
        yield _forest(result, interval)
    if len(result.names) == 1 and isinstance(statistics[0], TwoGroups):
        yield _two_groups(result, statistics[0], interval) if full else later("Two groups")
    if isinstance(estimator, Regression) and estimator.design.classes <= 2:
        yield _band(result, estimator) if full else later("Band")
    yield _quantiles(result, focus)
    yield _stability(result, focus, interval) if full else later("Stability")


def _forest(result: BootstrapResult, interval: str) -> Chart:
    slopes = [position for position, name in enumerate(result.names) if not is_intercept(name)]
    shown = (slopes or list(range(len(result.names))))[:_MOST_FOREST]
    entries = [result.entries[position] for position in shown]
    estimates, lows, highs, errors = np.array(
        [[each.estimate, each.low, each.high, each.se] for each in entries], float
    ).T
    coefficients = isinstance(result.sample.estimator, Regression)
    # Coefficients come in unlike units, and the smallest would otherwise be drawn as a dot on zero.
    rescaled = coefficients and (errors > 0).all() and np.ptp([*lows, *highs, 0]) > 60 * errors.min() and len(shown) > 1
    scale, places = errors if rescaled else 1, np.arange(len(shown))
    tips = [f"{each.name}\n{number(each.estimate)} ({number(each.low)} to {number(each.high)})" for each in entries]
    marks: list[Mark] = [Rule(0, upright=True, colour="faint")] if coefficients or (lows < 0).any() else []
    marks.append(
        Intervals(places, lows / scale, highs / scale, upright=False, colour="training", width=2, label=interval)
    )
    marks.append(Points(estimates / scale, places, tips=tips, picks=shown, label="Estimate"))
    title = "Coefficients, without the intercept" if coefficients else "Estimates"
    title += f" (first {_MOST_FOREST} of {len(slopes):,})" if len(slopes) > _MOST_FOREST else ""
    y = Axis("", (-0.7, len(shown) - 0.3), [(place, each.name) for place, each in enumerate(entries)], reversed=True)
    return Chart("Forest", title, Axis("Estimate, in its own standard errors" if rescaled else "Estimate"), y, marks)


def _two_groups(result: BootstrapResult, statistic: TwoGroups, interval: str) -> Chart:
    """A Gardner–Altman plot: the distribution is drawn on the data's scale, with no effect at the second group."""
    (x, what), (sides, names) = statistic.measured(result.sample.table), statistic.sides(result.sample.table)
    each, ends, of = result.distributions[0], result.intervals[0], getattr(statistic, "of", "mean")
    groups = [x[side] for side in sides]
    centres = [float(np.median(values) if of == "median" else values.mean()) for values in groups]
    scale = centres[1] if isinstance(statistic, Ratio) else 1.0
    if isinstance(statistic, CohensD):
        scale = float(np.sqrt(sum(values.var() * len(values) for values in groups) / (len(x) - 2)))
    marks: list[Mark] = []
    for place, (values, centre) in enumerate(zip(groups, centres)):
        shown = values[some_rows(len(values), 1_000)]
        spread = jitter(len(shown), 0.06)[::-1] * (of == "proportion")
        marks.append(Points(place + jitter(len(shown), 0.5), shown + spread, colour=place, size=5, opacity=0.55))
        marks.append(Line([place - 0.32, 2.9], [centre, centre], width=1, dash="dashed", label=f"Each group's {of}"))
    histogram = Histogram.of(each.replicates)
    heights, (low, middle, high) = (
        centres[1] + scale * (np.array(values) - statistic.no_effect)
        for values in (histogram.edges, (ends.low, each.estimate, ends.high))
    )
    marks += [
        Boxes(
            2,
            2 + 0.7 * histogram.counts / histogram.top,
            heights[:-1],
            heights[1:],
            colour="training",
            opacity=0.5,
            label="Replicates",
        ),
        Intervals([2], [low], [high], colour="accent", width=2.5, label=interval),
        Points([2], [middle], colour="accent", size=9),
        Texts([1.65], [(centres[0] + centres[1]) / 2], [number(each.estimate, each.se / 10)]),
    ]
    ticks = [(place, f"{name} ({len(values):,} rows)") for place, (name, values) in enumerate(zip(names, groups))]
    effect = "Cohen's d" if isinstance(statistic, CohensD) else capital(statistic.kind)
    y = Axis(f"Proportion {what}" if of == "proportion" else what)
    return Chart(
        "Two groups", capital(result.names[0]), Axis(statistic.by, (-0.5, 2.95), [*ticks, (2.2, effect)]), y, marks
    )


def _band(result: BootstrapResult, estimator: Regression) -> Chart:
    """The fit and its interval, read along a grid in place of the coefficients."""
    from scipy.special import expit

    view, level = Slice.of(estimator.design, 60), result.method.level
    along = regression(estimator.basis, estimator.design, estimator.basis.matrix(view.grid))
    along.names = [""] * len(view.x)
    lines, how = _percentile_band(result, along) if result.choice is None else _automatic_band(result, along)
    fitted, low, high = (expit(line) if estimator.design.classes else line for line in lines)
    points, y = view.data(1)
    label = f"{percent(level)} pointwise {how}" if np.isfinite(low).any() else "No band: the fit is not determined"
    marks = [
        points,
        Band(view.x, low, high, colour="training", opacity=0.3, label=label),
        Line(view.x, fitted, colour="training", label="Fit"),
    ]
    return Chart("Band", f"The fitted curve{view.caption}", view.axis, y, marks)


def _replicated(result: BootstrapResult, along: Regression) -> Floats:
    """(resamples, grid), from the first of the same resamples."""
    sampler = replace(result.sampler, estimator=along)
    cost = resample_cost(sampler)
    count = min(result.done, _BAND_RESAMPLES if cost.seconds < 1e-3 else _BAND_RESAMPLES // 5)
    return np.concatenate(list(on_threads(sampler.replicates, ranges(0, count, batch_size(*cost)))))


def _percentile_band(result: BootstrapResult, along: Regression) -> tuple[Floats, str]:
    curves, level = _replicated(result, along), result.method.level
    usable, lines = np.isfinite(curves).all(axis=1), np.full((2, curves.shape[1]), np.nan)
    if usable.mean() >= 0.95:
        lines = np.quantile(curves[usable], [(1 - level) / 2, (1 + level) / 2], axis=0)
    return np.vstack([along.original, lines]), f"percentile band, {len(curves):,} resamples"


def _automatic_band(result: BootstrapResult, along: Regression) -> tuple[Floats, str]:
    """By the part of the automatic interval that needs no replicates, unless the rows are plentiful."""
    assert result.choice is not None
    if all(ends.name == INTERVALS["bca"] for ends in result.intervals):
        return _percentile_band(result, along)
    rules, lines, name = rules_for(along, result.choice.dependence, bca_suits=False), [], ""
    for rule, estimate in zip(rules, along.original.tolist()):
        ends = rule.interval(Distribution(estimate, np.empty(0)), result.method.level)
        lines.append([estimate if np.isfinite(estimate) else ends.estimate, ends.low, ends.high])
        name = name or ends.name
    return np.transpose(lines), f"band ({name})"


def _quantiles(result: BootstrapResult, focus: int) -> Chart:
    from scipy.special import ndtr, ndtri

    each = result.distributions[focus]
    count = len(each.ordered)
    reach = -ndtri(0.5 / max(count, 1))
    # Even steps along the normal axis keep every point of the tails and thin out the middle.
    ranks = np.unique((ndtr(np.linspace(-reach, reach, 500)) * count).astype(int))[:count]
    marks = [
        Line(
            [-reach, reach],
            each.mean + each.se * np.array([-reach, reach]),
            colour="faint",
            dash="dashed",
            label="Normal",
        ),
        Points(ndtri((ranks + 0.5) / count), each.ordered[ranks], colour="training", size=4.5, label="Replicates"),
    ]
    return Chart(
        "Q-Q", "Replicates against a normal distribution", Axis("Normal quantile"), Axis(result.names[focus]), marks
    )


def _stability(result: BootstrapResult, focus: int, interval: str) -> Chart:
    each = result.distributions[focus]
    counts = np.unique(np.geomspace(min(100, max(result.done // 10, 2)), result.done, 40).round().astype(int))
    found = [result.interval_from(focus, each.first(count)) for count in counts.tolist()]
    marks: list[Mark] = []
    for values, errors in np.array(
        [[(ends.low, ends.low_error), (ends.high, ends.high_error)] for ends in found]
    ).transpose(1, 2, 0):
        marks.append(
            Band(
                counts,
                values - 2 * errors,
                values + 2 * errors,
                colour="accent",
                opacity=0.18,
                label="± 2 Monte Carlo errors",
            )
        )
        marks.append(Line(counts, values, colour="accent", label=f"Ends of the {interval}"))
    marks.append(Rule(each.estimate, dash="solid", label="Original estimate"))
    return Chart(
        "Stability",
        "The interval as resamples are added",
        Axis("Resamples", log=True),
        Axis(result.names[focus]),
        marks,
    )
