"""An analysis as frozen data, and the one way to run it."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any

from pydantic import Field, ValidationError

from resample_gui.core.data.table import Table
from resample_gui.core.methods.base import RunContext
from resample_gui.core.methods.bootstrap import Bootstrap
from resample_gui.core.methods.cross_validation import CrossValidation
from resample_gui.core.methods.jackknife import Jackknife
from resample_gui.core.methods.learning_curve import LearningCurve
from resample_gui.core.methods.nested import NestedCrossValidation
from resample_gui.core.methods.permutation import PermutationTest
from resample_gui.core.methods.simulation import Simulation
from resample_gui.core.preparing.recipe import Preparations, Recipe, with_time_order
from resample_gui.core.problems import InputError
from resample_gui.core.result import Result
from resample_gui.core.running.forecast import Forecast
from resample_gui.core.running.runner import Runner, computing, on_threads
from resample_gui.core.spec.declaration import Declaration
from resample_gui.core.spec.markers import Rare
from resample_gui.core.spec.reading import Reading
from resample_gui.core.spec.validation import explained
from resample_gui.core.version import FORMAT

AnyMethod = Annotated[
    CrossValidation | NestedCrossValidation | LearningCurve | Bootstrap | Jackknife | PermutationTest | Simulation,
    Field(discriminator="kind"),
]


class Analysis(Declaration):
    """Everything that decides a result."""

    format: int = Field(FORMAT, ge=1, description="The version of this file format.")
    data: str | None = Field(None, description="The data file: absolute, or relative to the analysis file.")
    reading: Reading = Field(default_factory=Reading, description="How the data file is read.")
    prepare: Preparations = Field((), title="Prepare", description="Steps that change the table once it is read.")
    seed: Annotated[int, Rare()] = Field(
        1,
        ge=0,
        lt=2**63,
        title="Seed",
        description="The same seed gives the same random draws, and so the same result.",
    )
    method: AnyMethod = Field(description="What to do with the data.")
    version: str | None = Field(None, description="The version of the program that saved it.")
    fingerprint: str | None = Field(None, description="The SHA-256 of the data file when it was saved.")

    @property
    def recipe(self) -> Recipe:
        order_by = getattr(self.method, "order_by", None)
        return Recipe(reading=self.reading, prepare=with_time_order(self.prepare, order_by))


def as_analysis(source: Analysis | Mapping[str, Any]) -> Analysis:
    if isinstance(source, Analysis):
        return source
    if not isinstance(source, Mapping):
        raise InputError('An analysis is an object with a "method", such as {"method": {"kind": "bootstrap", …}}.')
    if isinstance(format := source.get("format"), int) and format > FORMAT:
        raise InputError(
            f"This analysis has format {format}, from a newer version of Resample; this one reads up to format "
            f"{FORMAT}. Update Resample to open it.",
            "format",
        )
    try:
        return Analysis.model_validate(source)
    except ValidationError as error:
        raise explained(error, Analysis) from None


def as_reading(source: Reading | Mapping[str, Any] | None) -> Reading:
    try:
        return Reading.model_validate(source or {})
    except ValidationError as error:
        raise explained(error, Reading) from None


def as_recipe(reading: Reading | Mapping[str, Any] | None, prepare: Any = ()) -> Recipe:
    try:
        return Recipe.model_validate({"reading": as_reading(reading), "prepare": prepare})
    except ValidationError as error:
        raise explained(error, Recipe) from None


def steps(
    analysis: Analysis,
    table: Table | None,
    run: Runner = on_threads,
    earlier: Result | None = None,
    second: Table | None = None,
) -> Iterator[Forecast | Result]:
    """A forecast of the cost, then partial results, then the complete one. To cancel is to stop iterating.

    The table is already prepared, and so is the `second` one that the method may test on.
    """
    if earlier is not None and earlier.seed != analysis.seed:
        earlier = None
    stream = analysis.method.stream(RunContext(table, analysis.seed, run, earlier, second))
    while True:
        # Between steps the caller's own code runs, and must not inherit our numerical settings.
        with computing():
            step = next(stream, None)
        if step is None:
            return
        yield step
