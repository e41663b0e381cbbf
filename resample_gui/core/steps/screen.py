"""Screening: keep the predictors that go most strongly with the response."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import Field

from resample_gui.core.arrays import Ints
from resample_gui.core.design.association import associations
from resample_gui.core.design.design import Design
from resample_gui.core.problems import InputError, counted
from resample_gui.core.steps.base import Step


@dataclass(frozen=True, eq=False)
class Kept:
    """Positions among the design's predictors, the strongest first."""

    positions: Ints
    keeps_values = True

    def apply(self, design: Design) -> Design:
        return design.keep(self.positions)


def strongest_first(train: Design) -> Ints:
    return np.argsort(-associations(train), kind="stable")


def require_predictors(design: Design, wanted: int, field: str) -> None:
    if wanted > (present := len(design.predictors)):
        raise InputError(
            f"The best {wanted:,} cannot be kept out of {counted(present, 'predictor')}. Keep {present:,} or fewer.",
            field,
        )


class Screen(Step):
    """Use only the predictors that are most correlated with the response in the training rows."""

    label = "Keep the best predictors"
    kind: Literal["screen"] = "screen"
    keep: int = Field(
        1,
        ge=1,
        title="Keep",
        description="How many predictors to use: those most correlated with the response in the training rows.",
    )

    @property
    def name(self) -> str:
        return f"keeping the best {counted(self.keep, 'predictor')}"

    def check(self, design: Design) -> None:
        require_predictors(design, self.keep, "keep")

    def learn(self, train: Design) -> Kept:
        return Kept(strongest_first(train)[: self.keep])
