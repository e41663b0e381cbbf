"""A regression's fit with its confidence band."""

from dataclasses import replace

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.inference.auto.choice import rules_for
from resample_gui.core.inference.intervals import INTERVALS, Distribution
from resample_gui.core.inference.workload import resample_cost
from resample_gui.core.methods.bootstrap_result import BootstrapResult
from resample_gui.core.problems import counted
from resample_gui.core.rounding import percent
from resample_gui.core.running.runner import batch_size, on_threads, ranges
from resample_gui.core.statistics.coefficients import Regression, regression
from resample_gui.report.chart import Band, Chart, Intervals, Mark
from resample_gui.report.fit import Slice

_BAND_RESAMPLES = 1_000


def fit_with_band(result: BootstrapResult, estimator: Regression, predictor: str | None) -> Chart:
    """The fit and its interval, read along a grid in place of the coefficients."""
    from scipy.special import expit

    view, level = Slice.of(estimator.design, predictor, 60), result.method.level
    along = regression(estimator.basis, estimator.design, estimator.basis.matrix(view.grid))
    along.names = [""] * len(view.x)
    lines, how = _percentile_band(result, along) if result.choice is None else _automatic_band(result, along)
    fitted, low, high = (expit(line) if estimator.design.classes else line for line in lines)
    points, y = view.data(1)
    label, caption = f"{percent(level)} interval", view.caption
    if np.isfinite(low).any():
        caption = f"{caption} The {label} ({how}) holds for each point of the fit, and not for a new row."
    else:
        label = "No interval: the fit is not determined"
    band: Mark = Band(view.x, low, high, colour="training", opacity=0.3, label=label)
    if view.by_category:
        band = Intervals(view.x, low, high, colour="training", width=2, label=label)
    title = f"The fit of {estimator.design.response.name} along {view.axis.label}{view.note}"
    return Chart("Fit", title, view.axis, y, [points, band, view.fitted(fitted, "training", "Fit")], caption=caption)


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
    return np.vstack([along.original, lines]), f"percentiles of {counted(len(curves), 'resample')}"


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
    return np.transpose(lines), name
