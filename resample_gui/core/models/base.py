"""What every model provides: one plain fit, and a batched shortcut where that pays."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import prod
from typing import Any, ClassVar, Literal, NamedTuple, Protocol

import numpy as np

from resample_gui.core.arrays import Floats, Mask
from resample_gui.core.batch import Batch
from resample_gui.core.declaration import Declaration
from resample_gui.core.design import Design
from resample_gui.core.draws import Draws
from resample_gui.core.plans import Plan
from resample_gui.core.table import Kind

# Predictions are (candidates, 1, rows) for a number, and (candidates, classes, rows) of probabilities for a category.
Predict = Callable[[Design], Floats]


class Remark(NamedTuple):
    """Something that a fit met, which users are told of."""

    kind: Literal["undetermined", "unseen level", "unseen class", "separated", "pooled"]
    subject: str


@dataclass(frozen=True)
class Fitting:
    """What a plain fit has besides its rows: random draws, and somewhere to leave remarks."""

    draws: Draws
    remarks: set[Remark]

    def remark(self, kind: Any, subjects: Iterable[str]) -> None:
        self.remarks.update(Remark(kind, subject) for subject in subjects)


class Shortcut(Protocol):
    def predict(self, batch: Batch, fitting: Fitting) -> tuple[Floats, Mask]:
        """Predictions of the tested rows, and for each split whether they can be trusted to equal a plain fit's."""


@dataclass(frozen=True, eq=False)
class Candidate:
    """One model at one setting. Those of one `curve` differ only along `axis`, and `family` is their common name.

    `copy` counts the candidates of a contest that would have the same name.
    """

    sweep: "Model"
    setting: dict[str, float]
    name: str
    family: str
    axis: str | None
    value: float
    curve: int = 0
    copy: int = 1

    @cached_property
    def model(self) -> "Model":
        return self.sweep.model_copy(update={field: (value,) for field, value in self.setting.items()})

    @property
    def flexibility(self) -> float:
        return -self.value if self.axis in self.sweep.stiffening else self.value


class Model(Declaration):
    kind: str
    suits: ClassVar[tuple[Kind, ...]] = ("number", "category")
    # The fields that may be swept. The last varies fastest among the candidates.
    sweeps: ClassVar[tuple[str, ...]] = ()
    # Those of them where a larger value gives a simpler model.
    stiffening: ClassVar[tuple[str, ...]] = ()
    # Whether its shortcut needs several splits side by side to run at full speed.
    stacks_splits: ClassVar[bool] = False

    @property
    def name(self) -> str:
        return self.kind

    @property
    def predicts(self) -> tuple[Kind, ...]:
        """The kinds of response that this very model suits."""
        return self.suits

    def candidates(self) -> list[Candidate]:
        swept = {field: getattr(self, field) for field in self.sweeps if getattr(self, field) is not None}
        axis = max(reversed(swept), key=lambda field: len(swept[field]), default=None)
        defaults, name, candidates = type(self).model_fields, self.name, []
        telling = [field for field in swept if field != axis and swept[field] != defaults[field].default]
        for values in product(*swept.values()):
            setting = dict(zip(swept, values))
            words = {field: f"{field} {value:g}" for field, value in setting.items()}
            full, family = (
                ", ".join([name, *reversed(words.values())]),
                ", ".join([name, *map(words.__getitem__, telling)]),
            )
            candidates.append(Candidate(self, setting, full, family, axis, setting.get(axis or "", 0)))
        return candidates

    @property
    def count(self) -> int:
        """How many candidates there are."""
        return prod(len(getattr(self, field) or [None]) for field in self.sweeps)

    @classmethod
    def preset(cls, design: Design) -> dict[str, Any]:
        """The sweep that the form starts with."""
        return {}

    def check(self, design: Design, training_rows: int) -> None:
        """Refuse settings that the smallest training set cannot carry."""

    def fit(self, train: Design, fitting: Fitting) -> Predict:
        raise NotImplementedError

    def shortcut(self, design: Design) -> Shortcut | None:
        """A faster way to the same predictions, for splits that train on every level and class."""
        return None

    def width(self, design: Design) -> int:
        """How many columns the model matrix has."""
        return design.terms()

    def cost(self, design: Design) -> float:
        """Rough seconds for one plain fit."""
        width = self.width(design)
        return 4e-4 + design.rows * width * (1e-8 + 5e-11 * min(width, design.rows))

    def split_cost(self, plan: Plan) -> tuple[float, float]:
        """Rough seconds and bytes for one split, by the shortcut if there is one."""
        return self.refit_cost(plan), 0

    def refit_cost(self, plan: Plan) -> float:
        return self.cost(plan.design) * max(plan.training / plan.design.rows, 0.4)


def declined(batch: Batch, candidates: int, classes: int) -> tuple[Floats, Mask]:
    """A shortcut's answer to a batch that it leaves to plain fits."""
    return np.empty((candidates, max(classes, 1), len(batch.rows))), np.zeros(len(batch), bool)


def side_by_side(fits: list[Predict]) -> Predict:
    return lambda test: np.concatenate([predict(test) for predict in fits])


def among_all_classes(probabilities: Floats, seen: np.ndarray, classes: int) -> Floats:
    """Widen (candidates, seen classes, rows) to every class. One that training never saw has probability 0."""
    if len(seen) == classes:
        return probabilities
    widened = np.zeros((len(probabilities), classes, probabilities.shape[2]))
    widened[:, seen] = probabilities
    return widened


def softmax(scores: Floats, axis: int) -> Floats:
    odds = np.exp(scores - scores.max(axis=axis, keepdims=True))
    return odds / odds.sum(axis=axis, keepdims=True)


def seen_classes(train: Design) -> tuple[np.ndarray, np.ndarray]:
    """The classes that occur, and each row's position among them."""
    occurs = np.bincount(train.y, minlength=train.classes) > 0
    return np.flatnonzero(occurs), (np.cumsum(occurs) - 1)[train.y]
