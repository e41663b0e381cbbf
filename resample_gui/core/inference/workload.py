"""The rough cost of one bootstrap resample: of drawing it, and of recomputing the statistic and its standard error."""

from resample_gui.core.estimators.moments import Moment
from resample_gui.core.estimators.workload import recomputing_cost, task_size
from resample_gui.core.inference.samplers import INNER_RESAMPLES, Blocks, NewErrors, Sampler, with_sandwich
from resample_gui.core.running.forecast import Cost

# Seconds to draw one random row.
_DRAW = 5e-10


def resample_cost(sampler: Sampler, studentized: bool = False) -> Cost:
    drawing, recomputing = _drawing_cost(sampler), recomputing_cost(sampler.estimator)
    seconds, size = drawing.seconds + recomputing.seconds, drawing.bytes + recomputing.bytes
    if not studentized:
        return Cost(seconds, size)
    if not sampler.has_influence:
        return Cost(1e-4 + INNER_RESAMPLES * (seconds + 2 * _DRAW * sampler.estimator.rows), size)
    cells = sum(
        part.estimator.rows * len(part.estimator.names)
        for part in sampler.parts
        if not with_sandwich(part) and not isinstance(part.estimator, Moment)
    )
    return Cost(3 * seconds + 14 * _DRAW * cells, 2 * size + 200 * cells / len(sampler.parts))


def resamples_a_task(sampler: Sampler, studentized: bool = False) -> int:
    return task_size(sampler.estimator, resample_cost(sampler, studentized))


def _drawing_cost(sampler: Sampler) -> Cost:
    rows, units = sampler.estimator.rows, sampler.units
    match sampler:
        case Blocks(length=length, stationary=stationary):
            runs = 0 if length == 1 else rows / length + (40 if stationary else 0)
            return Cost(_DRAW * (0.6 * rows + (40 if stationary else 20) * runs), 100 * runs)
        case NewErrors(wild=wild):
            return Cost((2 if wild else 5) * _DRAW * rows, 16 * rows)
    return Cost(_DRAW * (len(units) + 20 * len(units.edges) + (0 if units.of_row is None else rows)))
