"""Fitted curves over their data, each with its band."""

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.estimators.curve import CurveParameters
from resample_gui.core.inference.auto.curves import band_of
from resample_gui.core.inference.intervals import MOST_FAILED
from resample_gui.core.methods.bootstrap_result import BootstrapResult
from resample_gui.core.rounding import as_given, percent
from resample_gui.core.statistics.curve import CurveStatistic
from resample_gui.report.chart import Axis, Band, Chart, Colour, Line, Mark
from resample_gui.report.estimation.estimands import Estimand
from resample_gui.report.fit import MOST_POINTS, some_rows
from resample_gui.report.swarm import as_points
from resample_gui.report.wording import capital

_STEPS = 80
_BAND_RESAMPLES = 1_000


def curve_chart(result: BootstrapResult, estimand: Estimand, first: int, full: bool) -> Chart:
    """`first` is the place of the curves' first parameter among the results. The band waits until `full`."""
    curves, statistic, marks = estimand.inner, estimand.statistic, list[Mark]()
    assert isinstance(curves, CurveParameters) and isinstance(statistic, CurveStatistic)
    axis = _DoseAxis(statistic, np.concatenate([fit.doses.x for fit in curves.fits]))
    label, count = f"{percent(result.method.level)} interval", len(curves.formula.parameters)
    y = np.concatenate([fit.y for fit in curves.fits])
    bottom, top, limits = y.min() - 0.15 * np.ptp(y), y.max() + 0.15 * np.ptp(y), None
    for number, (fit, name) in enumerate(zip(curves.fits, curves.groups)):
        colour: Colour = number if name else "training"
        at, drawn = axis.grid(fit.doses.x)
        if full and fit.converged:
            low, high = _band(result, estimand, number, at, first + number * count)
            limits = (bottom, top) if (low < bottom).any() or (high > top).any() else limits
            marks.append(Band(drawn, low, high, colour=colour, opacity=0.2, label=name or label))
        rows = some_rows(len(fit.x), MOST_POINTS // len(curves.fits))
        marks.append(
            Line(
                drawn,
                fit.heights(at),
                colour=colour,
                width=2.5,
                dash="solid" if fit.converged else "dashed",
                label=name or "Fit",
            )
        )
        marks.append(as_points(axis.places(fit.x[rows]), fit.y[rows], colour if name else "ink", name, 3))
    zero = " A dose of 0 stands apart at the left of the log axis." if axis.zero else ""
    return Chart(
        "Curve",
        capital(estimand.model().partition(" ")[2]) + estimand.where,
        axis.axis,
        Axis(statistic.response, limits),
        marks,
        caption=f"Each point is a row. The band is the {label} for each point of the curve, and not for a new "
        f"row.{zero}",
    )


def _band(result: BootstrapResult, estimand: Estimand, group: int, x: Floats, first: int) -> Floats:
    """(2, places): by t on the delta method's error or, for a bootstrap interval, the replicates' percentiles."""
    curves, level = estimand.inner, result.method.level
    assert isinstance(curves, CurveParameters)
    fit, formula = curves.fits[group], curves.formula
    if result.choice is not None:
        rows = estimand.own(np.arange(result.sample.table.rows))[curves.positions[group]]
        return band_of(fit, x, result.choice.dependence.take(rows), level)
    theta = formula.theta(result.replicates[:_BAND_RESAMPLES, first : first + len(fit.theta)])
    heights = formula.heights(theta[np.isfinite(theta).all(axis=1)], x)
    if len(heights) < (1 - MOST_FAILED) * len(theta):
        return np.full((2, len(x)), np.nan)
    return np.quantile(heights, [(1 - level) / 2, (1 + level) / 2], axis=0)


class _DoseAxis:
    """A log axis for a dose–response curve. A dose of 0 is drawn at `zero`, a little below the smallest other."""

    def __init__(self, statistic: CurveStatistic, doses: Floats) -> None:
        self.log, self.zero, ticks = statistic.curve == "dose_response", 0.0, None
        if self.log and doses.min() == 0:
            least, most = np.log10([doses[doses > 0].min(), doses.max()])
            self.zero = 10 ** (least - max((most - least) / 6, 0.3))
            ticks = [(self.zero, "0"), *((value, as_given(value)) for value in _round_values(least, most))]
        self.axis = Axis(statistic.predictor, log=self.log, ticks=ticks)

    def places(self, x: Floats) -> Floats:
        return np.where(x == 0, self.zero, x) if self.log else x

    def grid(self, doses: Floats) -> tuple[Floats, Floats]:
        """The values at which to work out a curve, and where to draw them."""
        if not self.log:
            return (along := np.linspace(doses.min(), doses.max(), _STEPS)), along
        along = np.geomspace(doses[doses > 0].min(), doses.max(), _STEPS)
        if doses.min() > 0:
            return along, along
        stub = (along[0] / self.zero) ** 0.25
        return np.r_[0, 0, 0, along], np.r_[self.zero / stub, self.zero * stub, np.nan, along]


def _round_values(least: float, most: float) -> list[float]:
    """Between these powers of ten."""
    multiples = (1,) if most - least > 3 else (1, 3) if most - least > 1.5 else (1, 2, 5)
    powers = range(int(np.floor(least)), int(np.ceil(most)) + 1, int((most - least) // 8 + 1))
    values = [multiple * 10.0**power for power in powers for multiple in multiples]
    return [value for value in values if least - 0.05 <= np.log10(value) <= most + 0.05]
