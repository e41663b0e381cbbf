"""What every lesson provides: a text, controls, and scenes that follow from the controls' values."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from resample_gui.core.data.table import Table
from resample_gui.core.methods.base import Method
from resample_gui.core.problems import InputError, Problem
from resample_gui.report.chart import Chart

Values = Mapping[str, Any]
LEAP = 1_000


@dataclass(frozen=True)
class Slider:
    name: str
    label: str
    stops: Sequence[float]
    start: float


@dataclass(frozen=True)
class Options:
    """`labels` names each value. It starts at the first."""

    name: str
    label: str
    labels: Mapping[Any, str]

    @property
    def start(self) -> Any:
        return next(iter(self.labels))


Control = Slider | Options
SOURCE = Options("own", "Data", {False: "Small example", True: "My data"})


@dataclass(frozen=True)
class OwnData:
    """What is open in the main window. `roles` holds its response, predictors, group_by and order_by."""

    table: Table
    roles: Values


@dataclass(frozen=True)
class Scene:
    """`caption` names the step, and `finding` says what the numbers show. `strips` is a diagram of the splits."""

    charts: Sequence[Chart]
    finding: str
    caption: str = ""
    problems: Sequence[Problem] = ()
    strips: Chart | None = None


@dataclass(frozen=True)
class Setup:
    """An analysis for the main window: of a table that is made on request, or else of the user's own data."""

    method: Method
    seed: int
    table: Callable[[], Table] | None


@dataclass(frozen=True)
class Showing:
    """A result, partial until `done` reaches `total`, with a scene for each of its steps. It opens at `start`."""

    scene: Callable[[int], Scene]
    setup: Setup
    steps: int = 1
    start: int = 0
    done: int = 1
    total: int = 1
    # The lesson's own analysis, where it is one that can be saved.
    saved: Method | None = None
    # The step that a click on the first candidate leads to.
    first_pick: int = 0
    # Given a step, the one that is `LEAP` resamples further on.
    leap: Callable[[int], int] | None = None


@dataclass(frozen=True)
class Lesson:
    """`run` is given a value for each control, and the seed. `reseed` labels the button that changes the seed."""

    text: str
    controls: Sequence[Control]
    run: Callable[[Values, OwnData | None], Iterator[Showing]]
    reseed: str = "New data"
    fixed: Values = field(default_factory=dict)

    @property
    def start(self) -> dict[str, Any]:
        return {"seed": 1, **self.fixed, **{control.name: control.start for control in self.controls}}


def required(own: OwnData | None) -> OwnData:
    if own is None:
        raise InputError("No data is open. Open a file in the main window, or go back to the small example.")
    return own


def first_number(own: OwnData, names: Sequence[str | None], what: str) -> str:
    for name in names:
        if name is not None and name in own.table.by_name and own.table.column(name).kind == "number":
            return name
    raise InputError(f"This lesson needs a numeric {what}, but none is chosen. Choose one in the main window.")
