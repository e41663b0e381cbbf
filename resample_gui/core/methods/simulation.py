"""Simulation: how close does each method come to a test error that is known?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from resample_gui.core.arrays import Floats
from resample_gui.core.methods.base import Method, RunContext
from resample_gui.core.models import AnyModel
from resample_gui.core.problems import InputError, Problem, note, quoted, warning
from resample_gui.core.result import Entry, Result, computed
from resample_gui.core.running.forecast import Forecast, Work
from resample_gui.core.running.memory import require_memory
from resample_gui.core.running.runner import batch_size, ranges
from resample_gui.core.simulation.trials import ESTIMATORS, Trials
from resample_gui.core.simulation.truths import Boundary, Curve, CurveName
from resample_gui.core.spec.declaration import Several
from resample_gui.core.spec.markers import Placed

# One data set that supplies this share of a sum, and this many times its due, has decided the mean alone.
_WILD_SHARE, _WILD_TIMES = 0.1, 10


class Simulation(Method):
    """Compare the validation set, k-fold and leave-one-out with the true test error, on simulated data."""

    label = "Simulation"
    kind: Literal["simulation"] = "simulation"
    truth: CurveName = Field("wave", title="True curve", description="The curve that the data are drawn around.")
    task: Literal["regression", "classification"] = Field(
        "regression", title="Task", description="Whether the curve is a response's mean or the boundary of two classes."
    )
    rows: int = Field(100, ge=10, le=5_000, title="Rows", description="How many rows each data set has.")
    noise: float = Field(1.0, ge=1e-6, le=1e6, title="Noise", description="The standard deviation of the errors.")
    datasets: int = Field(200, ge=1, le=1_000_000, title="Data sets", description="How many data sets to draw.")
    models: Annotated[Several[AnyModel], Placed("first")] = Field(
        title="Model", description="The models to score, all on the same data sets."
    )

    def stream(self, context: RunContext) -> Iterator[Forecast | Result]:
        population = Curve if self.task == "regression" else Boundary
        trials = Trials(
            population(self.truth, self.noise, context.draws.of("data")), self.rows, self.models, context.draws
        )
        self._check(trials)
        seconds, size = trials.cost()
        yield Forecast([Work.of(seconds, trials.errors, self.datasets, batch_size(seconds, size))])
        notes = () if context.source is None else (note("A simulation draws its own data, so the table is not used."),)
        pieces: list[Floats] = []
        tasks = ranges(0, self.datasets, batch_size(seconds, size))
        for task, piece in zip(tasks, context.run(trials.errors, tasks)):
            pieces.append(piece)
            yield SimulationResult(
                method=self,
                trials=trials,
                pieces=tuple(pieces),
                seed=context.seed,
                rows_used=self.rows,
                done=task.stop,
                total=self.datasets,
                notes=notes,
            )

    def _check(self, trials: Trials) -> None:
        comparison = trials.first
        for model in self.models:
            if model.predictors or model.shapes:
                raise InputError(
                    "A simulation makes its own predictors. Remove the model's predictors and terms.", "models"
                )
            if comparison.design.response.kind not in model.suits:
                other = "classification" if self.task == "regression" else "regression"
                raise InputError(
                    f'{model.label} is for {other}, but the task is {self.task}. Set the task to "{other}", or choose '
                    "another model.",
                    "models",
                )
        try:
            comparison.check(min(trials.plans(comparison.design), key=lambda plan: plan.training))
        except InputError as error:
            raise InputError(
                f"The validation set trains on half of the {self.rows:,} rows. {error}", error.field
            ) from None
        require_memory(200 * self.datasets * len(comparison.candidates), "Use fewer data sets or models.", "datasets")


@dataclass(frozen=True, eq=False, kw_only=True)
class SimulationResult(Result):
    """Summaries over the data sets are (5, candidates): of the true test error, then of each method's estimate."""

    method: Simulation
    trials: Trials
    pieces: tuple[Floats, ...]

    @property
    def quantities(self) -> list[str]:
        return [f"true test {self.trials.population.metric.label}", *ESTIMATORS]

    @computed
    def errors(self) -> Floats:
        """(data sets, 5, candidates)."""
        return np.concatenate(self.pieces)[:, :-1]

    @computed
    def training_errors(self) -> Floats:
        """(data sets, candidates)."""
        return np.concatenate([piece[:, -1] for piece in self.pieces])

    @computed
    def means(self) -> Floats:
        return self.errors.mean(axis=0)

    @computed
    def spreads(self) -> Floats:
        return self._sd(self.errors)

    @computed
    def biases(self) -> Floats:
        return self.means - self.means[0]

    @computed
    def bias_errors(self) -> Floats:
        """The Monte Carlo standard errors of the biases."""
        return self._sd(self.errors - self.errors[:, :1]) / np.sqrt(self.done)

    @computed
    def best(self) -> int:
        """The candidate whose true test error is least on average."""
        return int(self.means[0].argmin())

    def _sd(self, values: Floats) -> Floats:
        return values.std(axis=0, ddof=1) if self.done > 1 else np.full(values.shape[1:], np.nan)

    def _entries(self) -> Sequence[Entry]:
        return [
            Entry(
                f"{candidate.name}: {quantity}",
                self.means[i, j],
                self.spreads[i, j] / np.sqrt(self.done),
                more={"sd": self.spreads[i, j], "bias": self.biases[i, j], "bias_se": self.bias_errors[i, j]},
            )
            for j, candidate in enumerate(self.trials.first.candidates)
            for i, quantity in enumerate(self.quantities)
        ]

    def _details(self) -> dict[str, Any]:
        population = self.trials.population
        return {"metric": population.metric.name, "least_error": population.least_error}

    def _problems(self) -> Sequence[Problem]:
        if self.done == 1:
            return [note("One data set shows no spread, so there are no standard errors.")]
        wild = self.errors.max(axis=0) > self.means * max(_WILD_SHARE * self.done, _WILD_TIMES)
        names = [each.name for each, flags in zip(self.trials.first.candidates, wild.T) if flags.any()]
        message = (
            f"A few wild fits dominate some means for {quoted(names, 2)}, so those are rough. "
            "More rows or a simpler model would steady them."
        )
        return [warning(message)] if names else []
