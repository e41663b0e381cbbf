"""Filling in missing numbers. It comes before any other step."""

from dataclasses import dataclass, replace

import numpy as np

from resample_gui.core.design.design import Design


@dataclass(frozen=True, eq=False)
class Medians:
    """Of each numeric predictor, by name."""

    values: dict[str, float]
    keeps_values = True

    @classmethod
    def of(cls, train: Design) -> "Medians":
        """A predictor with no value at all is filled with 0, and so is constant."""
        known = (values[~np.isnan(values)] for values in train.numbers)
        return cls({name: float(np.median(own)) if len(own) else 0.0 for name, own in zip(train.names, known)})

    def apply(self, design: Design) -> Design:
        numbers = design.numbers.copy()
        for position, (name, values) in enumerate(zip(design.names, design.numbers)):
            numbers[position] = np.where(np.isnan(values), self.values[name], values)
        return replace(design, numbers=numbers, impute=False)


def filled_in(design: Design) -> Design:
    """From its own rows, for pictures and checks. No model is scored on this."""
    return Medians.of(design).apply(design) if design.has_gaps else design
