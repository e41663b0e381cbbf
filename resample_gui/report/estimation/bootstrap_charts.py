"""The charts of a bootstrap."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from resample_gui.core.estimators.paths import Paths
from resample_gui.core.methods.bootstrap_result import BootstrapResult
from resample_gui.core.problems import counted
from resample_gui.core.statistics.coefficients import Regression
from resample_gui.core.statistics.comparisons import PairedDifference, TwoGroups
from resample_gui.core.statistics.contrasts import Contrasts
from resample_gui.core.statistics.curve import CurveStatistic
from resample_gui.core.statistics.mediation import Mediation
from resample_gui.report.chart import Axis, Band, Chart, Line, Mark, Points, Rule, Trace, as_span
from resample_gui.report.content import later
from resample_gui.report.estimation.band import fit_with_band
from resample_gui.report.estimation.curve_chart import curve_chart
from resample_gui.report.estimation.estimands import Estimand
from resample_gui.report.estimation.family import Compared
from resample_gui.report.estimation.family_chart import family_chart
from resample_gui.report.estimation.forest import forest
from resample_gui.report.estimation.groups import groups_chart
from resample_gui.report.estimation.path_chart import path_chart
from resample_gui.report.estimation.two_groups import groups_of, two_groups_chart
from resample_gui.report.histogram import Histogram
from resample_gui.report.wording import capital


def drawn_regression(result: BootstrapResult) -> Regression | None:
    """The regression that has a Fit chart, if any."""
    estimator = result.sample.estimator
    return estimator if isinstance(estimator, Regression) and estimator.design.classes <= 2 else None


def charts(
    result: BootstrapResult,
    estimands: Sequence[Estimand],
    focus: int,
    interval: str,
    full: bool,
    along: str | None,
    compared: Compared | None,
) -> Iterator[Chart]:
    """The first answers the question: it compares groups or estimates where there are several."""
    histogram, shown = Histogram.of(result.distributions[focus].replicates, result.total), estimands[focus]
    traces = [
        Trace(quantity=each.quantity, name=each.name, span=as_span(entry.estimate, entry.low, entry.high), bar=interval)
        for each, entry in zip(estimands, result.entries)
    ]
    distribution = _distribution(result, shown, focus, histogram, traces)
    positions = [at for at, each in enumerate(estimands) if each.part is shown.part]
    own, in_focus = slice(positions[0], positions[-1] + 1), [replace(traces[focus], place=0)]
    if compared is not None:
        yield family_chart(compared.family, compared.title, traces[own], result.replicates[:, own], own.start)
    elif isinstance(shown.statistic, CurveStatistic):
        yield replace(curve_chart(result, shown, own.start, full), traces=in_focus)
    elif isinstance(shown.inner, Paths) and isinstance(shown.statistic, Mediation):
        yield replace(path_chart(shown.inner, shown.statistic, result.entries[own]), traces=in_focus)
    if result.method.for_each is not None:
        yield from (groups_chart(result, estimands, traces), distribution)
    elif len(positions) == len(estimands) and isinstance(shown.statistic, Contrasts | CurveStatistic):
        yield distribution
    elif (groups := groups_of(result.sample, estimands)) is not None:
        yield from (two_groups_chart(groups, shown, traces[0], result.replicates[:, 0]), distribution)
    elif sum(not each.is_intercept for each in estimands) > 1:
        yield from (forest(estimands, traces), distribution)
    else:
        yield distribution
        if len(estimands) > 1:
            yield forest(estimands, traces)
    if (estimator := drawn_regression(result)) is not None:
        yield fit_with_band(result, estimator, along) if full else later("Fit")
    yield _quantiles(result, focus, _label(shown))
    yield _stability(result, focus, interval, _label(shown)) if full else later("Stability")


def _label(estimand: Estimand) -> str:
    if not estimand.is_coefficient:
        return estimand.name
    return capital(estimand.phrase.removeprefix("the ")) + estimand.where + (" (log-odds)" if estimand.log_odds else "")


def _distribution(
    result: BootstrapResult, estimand: Estimand, focus: int, histogram: Histogram, traces: Sequence[Trace]
) -> Chart:
    own, mean = replace(traces[focus], curve=histogram.outline(), place=0), result.distributions[focus].mean
    # While the bars grow, the axis already has the height that they will reach.
    top = histogram.top * (result.total / result.done if result.done > result.total / 50 else 1)
    marks: list[Mark] = [histogram.bars(label="Replicates")]
    if np.isfinite(own.span[1:]).all():
        marks += [Rule(end, upright=True, colour="accent", width=2, label=own.bar) for end in own.span[1:]]
    marks.append(Rule(own.estimate, upright=True, dash="solid", width=2, label="Estimate"))
    marks.append(Rule(mean, upright=True, colour="validation", dash="dotted", width=2.5, label="Mean of replicates"))
    if (none := estimand.no_effect) is not None:
        is_near = abs(none - own.estimate) < 1.5 * np.ptp(histogram.edges)
        if is_near or isinstance(estimand.statistic, TwoGroups | PairedDifference | Contrasts):
            marks.append(Rule(none, upright=True, colour="faint", label="No effect"))
    subject = estimand.phrase + estimand.where + (f" for {estimand.response}" if estimand.is_coefficient else "")
    return Chart(
        "Distribution",
        f"{capital(subject)}, in {counted(result.done, 'resample')}",
        Axis(_label(estimand)),
        Axis("Resamples", (0, top), whole_numbers=True),
        marks,
        caption="The bars count the values that the resamples gave, and their spread is the standard error. The solid "
        "line is the estimate from the data themselves.",
        traces=[own, *traces[:focus], *traces[focus + 1 :]],
        layout="histogram",
    )


def _quantiles(result: BootstrapResult, focus: int, label: str) -> Chart:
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
        "Q-Q",
        "Replicates against a normal distribution",
        Axis("Normal quantile"),
        Axis(label),
        marks,
        caption="The points follow the line if the replicates are normal. A bend means skew, and steps mean that the "
        "statistic takes few values.",
    )


def _stability(result: BootstrapResult, focus: int, interval: str, label: str) -> Chart:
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
    marks.append(Rule(each.estimate, dash="solid", label="Estimate"))
    return Chart(
        "Stability",
        "The interval as resamples are added",
        Axis("Resamples", log=True),
        Axis(label),
        marks,
        caption="Each line is one end of the interval, from the first so many resamples. Once both are level, more "
        "resamples would change little.",
    )
