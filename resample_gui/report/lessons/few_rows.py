"""Why the percentile interval is too narrow for few rows. Each step mends one fault."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from resample_gui.core.lab.coverage import SAMPLES, Coverage, Covered
from resample_gui.core.lab.few_rows import AUTOMATIC, MANY_SAMPLES, PERCENTILE, STRETCHED, shrinkage, stream
from resample_gui.core.rounding import number, percent
from resample_gui.core.theory.closed_form import t_quantile
from resample_gui.report.chart import Axis, Boxes, Chart, Mark, Rule, Texts
from resample_gui.report.lessons.base import Lesson, OwnData, Scene, Setup, Showing, Slider, Values
from resample_gui.report.lessons.experiments import POPULATION, intervals_chart

_NAMES = ("Percentile", "Stretched", "Student's t", "Automatic")
_LEVEL = 0.95


def _run(values: Values, own: OwnData | None) -> Iterator[Showing]:
    experiment = Coverage(statistic="mean", sampling="independent", interval="auto", level=_LEVEL, **values)
    setup = Setup(experiment.method, experiment.seed, partial(experiment.table, 0))
    for kinds in stream(experiment):
        yield Showing(partial(_scene, kinds), setup, len(kinds), done=len(kinds[0].covers), total=MANY_SAMPLES)


def _scene(kinds: Sequence[Covered], step: int) -> Scene:
    first = [each.until(SAMPLES) for each in kinds]
    intervals = intervals_chart(first[step], f"{_NAMES[step]}: the first {SAMPLES} samples", _limits(first))
    return Scene([intervals, _shares(kinds, step)], _finding(kinds, step), _NAMES[step])


def _limits(kinds: Sequence[Covered]) -> tuple[float, float]:
    """One scale for all four, so that the intervals can be seen to grow. A few very long ones may overrun it."""
    low = min(np.nanquantile(each.low, 0.03) for each in kinds)
    high = max(np.nanquantile(each.high, 0.95) for each in kinds)
    truth = kinds[0].experiment.truth
    return float(min(low, truth)), float(max(high, truth))


def _share(covered: Covered) -> str:
    return f"{covered.covers.mean():.0%}"


def _finding(kinds: Sequence[Covered], step: int) -> str:
    covered, rows = kinds[step], kinds[step].experiment.rows
    covers = f"covers the truth in {_share(covered)} of {len(covered.covers):,} samples"
    if step == PERCENTILE:
        return f"With {rows} rows, the percentile interval promises {percent(_LEVEL)}. It {covers}."
    if step == STRETCHED:
        short = f"{1 - shrinkage(rows):.1%}"
        return f"Resampling {rows} rows understates the standard error by {short}. The stretched interval {covers}."
    if step == AUTOMATIC:
        wider = np.median((covered.high - covered.low) / (kinds[PERCENTILE].high - kinds[PERCENTILE].low))
        return (
            f"The default also follows the skew. It {covers}, and is typically {wider:.1f} times as wide as the "
            "percentile interval."
        )
    return (
        f"The standard error is itself uncertain, so Student's t reaches {number(t_quantile(_LEVEL, rows - 1))} "
        f"standard errors each way, and not 1.96. It {covers}."
    )


def _shares(kinds: Sequence[Covered], step: int) -> Chart:
    places, shares = np.arange(step + 1), np.array([100 * each.covers.mean() for each in kinds[: step + 1]])
    marks: list[Mark] = [
        Boxes(places - 0.35, places + 0.35, 0, shares, colour="training", opacity=0.4, label="Covers"),
        Boxes(places - 0.35, places + 0.35, shares, 100, colour="accent", opacity=0.8, label="Misses"),
        Rule(100 * _LEVEL, label=f"The promised {percent(_LEVEL)}"),
        Texts(places, shares - 6, [_share(each) for each in kinds[: step + 1]]),
    ]
    x, y = Axis("Interval", (-0.6, len(kinds) - 0.4), list(enumerate(_NAMES))), Axis("Samples, %", (0, 100))
    return Chart("Coverage", "How often each covers the truth", x, y, marks)


FEW_ROWS = Lesson(
    "The percentile interval is the middle 95% of the resampled means. With few rows it is too narrow, for two "
    "reasons.\n\n"
    "Resamples of a small sample tend to vary less than new samples would. And the interval takes its own spread as "
    "exact, though a few rows often lie close together by luck. More resamples mend neither.\n\n"
    "Student's t allows for both, but assumes a normal population. The default, Automatic, takes at each end the "
    "further of t and the studentized bootstrap, which follows the skew. With the skewed population it covers more "
    "often than t, but can still fall short.",
    [POPULATION, Slider("rows", "Rows", (4, 5, 6, 8, 10, 15, 20, 30, 50, 100), 5)],
    _run,
)
