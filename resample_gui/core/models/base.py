"""What every model provides: one plain fit, and a batched shortcut where that pays."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from math import prod
from typing import Annotated, Any, ClassVar, Protocol, runtime_checkable

import numpy as np
from pydantic import BeforeValidator, Field

from resample_gui.core.arrays import Floats, Mask
from resample_gui.core.data.batch import Batch
from resample_gui.core.data.table import Kind
from resample_gui.core.design.design import Design
from resample_gui.core.design.shapes import AnyShape, Shape
from resample_gui.core.models.fits import Fit
from resample_gui.core.models.remarks import FitContext
from resample_gui.core.problems import counted, listed
from resample_gui.core.spec.declaration import AnyColumn, Declaration, Several, as_list
from resample_gui.core.spec.markers import Inner, Labels, Placed, Rare, ShownWhen, Situation, WhenEmpty
from resample_gui.core.steps import AnyStep


class Shortcut(Protocol):
    def predict(self, batch: Batch, context: FitContext) -> tuple[Floats, Mask]:
        """Predictions of the tested rows, and for each split whether they can be trusted to equal a plain fit's."""


@runtime_checkable
class GivesFits(Protocol):
    """A shortcut that can hand over each split's fit."""

    def fits(self, batch: Batch, context: FitContext) -> tuple[list[Fit], Mask]:
        """With whether each can be trusted."""


@dataclass(frozen=True, eq=False)
class Candidate:
    """One model at one setting. Those of one `curve` differ only along `axis`, and `family` is their common name.

    `copy` counts the candidates of a comparison that would have the same name.
    """

    sweep: "Model"
    setting: dict[str, float]
    name: str
    family: str
    axis: str | None
    value: float
    curve: int = 0
    copy: int = 1
    # Its own predictors, terms and steps, as phrases.
    particulars: tuple[str, ...] = ()

    @cached_property
    def model(self) -> "Model":
        return self.sweep.model_copy(update={field: (value,) for field, value in self.setting.items()})

    @property
    def flexibility(self) -> float:
        return -self.value if self.axis in self.sweep.stiffening else self.value


def _uses_predictors(values: Mapping[str, Any], situation: Situation) -> bool:
    return values["kind"] != "baseline"


def _may_take_steps(values: Mapping[str, Any], situation: Situation) -> bool:
    return situation.predictors > 1 and values["kind"] != "baseline"


class Model(Declaration):
    kind: str
    suits: ClassVar[tuple[Kind, ...]] = ("number", "category")
    # Whether its fit may have coefficients.
    has_equation: ClassVar[bool] = False
    # The metric that it is scored by when none is named, if not its response's usual one.
    usual_metric: ClassVar[str | None] = None
    # The fields that may be swept. The last varies fastest among the candidates.
    sweeps: ClassVar[tuple[str, ...]] = ()
    # Those of them where a larger value gives a simpler model.
    stiffening: ClassVar[tuple[str, ...]] = ()

    predictors: Annotated[
        Several[AnyColumn] | None,
        Placed("last"),
        ShownWhen(_uses_predictors),
        Labels(none="Those ticked above"),
        WhenEmpty("This model has no predictor. Choose at least one column for it to predict from."),
    ] = Field(None, title="Predictors", description="This model's own predictors, in place of the shared ones.")
    steps: Annotated[
        tuple[AnyStep, ...], BeforeValidator(as_list), Placed("last"), ShownWhen(_may_take_steps), Rare()
    ] = Field(
        (), title="Step", description="What is done to the predictors first. It is learnt anew from each training set."
    )

    @property
    def name(self) -> str:
        return self.kind

    @property
    def title(self) -> str:
        """What users call this very model."""
        return self.label or self.name

    @property
    def shapes(self) -> tuple[Shape, ...]:
        return ()

    def particulars(self, shared: Sequence[str] = ()) -> tuple[str, ...]:
        """What its own predictors, its terms and its steps add to its name."""
        phrases = [_against(self.predictors, shared)] if self.predictors else []
        if shapes := self.shapes:
            phrases.append(
                f"with {listed(each.name for each in shapes) if len(shapes) < 3 else f'{len(shapes)} terms'}"
            )
        if self.steps:
            phrases.append(f"after {listed(step.name for step in self.steps)}")
        return tuple(filter(None, phrases))

    def without(self, names: Set[str]) -> Any:
        """As plain values, with these columns gone from its predictors and terms."""
        values = self.model_dump()
        if self.predictors:
            values["predictors"] = [name for name in self.predictors if name not in names]
        if self.shapes:
            values["terms"] = [shape.model_dump() for shape in self.shapes if names.isdisjoint(shape.predictors)]
        return values

    def own(self, design: Design) -> Design:
        """The design with only this model's predictors, and with its terms."""
        design = design.only(self.predictors) if self.predictors else design
        return replace(design, shapes=self.shapes) if self.shapes else design

    @property
    def predicts(self) -> tuple[Kind, ...]:
        """The kinds of response that this very model suits."""
        return self.suits

    def candidates(self, shared: Sequence[str] = ()) -> list[Candidate]:
        swept = {field: getattr(self, field) for field in self.sweeps if getattr(self, field) is not None}
        axis = max(reversed(swept), key=lambda field: len(swept[field]), default=None)
        defaults, name, candidates = type(self).model_fields, self.name, []
        telling = [field for field in swept if field != axis and swept[field] != defaults[field].default]
        particulars = self.particulars(shared)
        for values in product(*swept.values()):
            setting = dict(zip(swept, values))
            words = {field: f"{field} {value:g}" for field, value in setting.items()}
            full = ", ".join([name, *reversed(words.values()), *particulars])
            family = ", ".join([name, *(words[field] for field in telling), *particulars])
            candidates.append(
                Candidate(self, setting, full, family, axis, setting.get(axis or "", 0), particulars=particulars)
            )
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

    def fit(self, train: Design, context: FitContext) -> Fit:
        """Every candidate's plain fit to these rows, on which the steps have already been taken."""
        raise NotImplementedError

    def shortcut(self, design: Design) -> Shortcut | None:
        """A faster way to the same predictions, for splits that train on every level and class."""
        return None

    def width(self, design: Design) -> int:
        """How many columns the model matrix has."""
        return design.terms()


class TermsModel(Model):
    """A model whose predictors may each have a curve, and may interact."""

    has_equation = True
    terms: Annotated[tuple[AnyShape, ...], BeforeValidator(as_list), Placed("last"), Inner("term")] = Field(
        (), title="Term", description="A curve in one predictor, in place of its straight line, or an interaction."
    )

    @property
    def shapes(self) -> tuple[Shape, ...]:
        return self.terms


def _against(own: Sequence[str], shared: Sequence[str]) -> str:
    """The shortest way to say how a model's predictors differ from the shared ones."""
    lacking, added = (
        [name for name in these if name not in those] for these, those in ((shared, set(own)), (own, set(shared)))
    )
    if not lacking and not added:
        return ""
    if not (lacking and added) and len(lacking + added) < min(len(own), 4):
        return f"without {listed(lacking)}" if lacking else f"adding {listed(added)}"
    return f"on {listed(own) if len(own) < 4 else counted(len(own), 'predictor')}"


def declined(batch: Batch, candidates: int, width: int) -> tuple[Floats, Mask]:
    """A shortcut's answer to a batch that it leaves to plain fits."""
    return np.empty((candidates, width, len(batch.rows))), np.zeros(len(batch), bool)


def among_all_classes(probabilities: Floats, seen: np.ndarray, classes: int) -> Floats:
    """Widen (candidates, seen classes, rows) to every class. One that training never saw has probability 0."""
    if len(seen) == classes:
        return probabilities
    widened = np.zeros((len(probabilities), classes, probabilities.shape[2]))
    widened[:, seen] = probabilities
    return widened


def seen_classes(train: Design) -> tuple[np.ndarray, np.ndarray]:
    """The classes that occur, and each row's position among them."""
    occurs = np.bincount(train.y, minlength=train.classes) > 0
    return np.flatnonzero(occurs), (np.cumsum(occurs) - 1)[train.y]
