"""Scales on which an estimate is nearer to normal."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Link:
    """`slope` is the derivative of `forward`, and `phrase` follows an interval's name in a sentence."""

    phrase: str
    forward: Callable[[Any], Any]
    back: Callable[[Any], Any]
    slope: Callable[[Any], Any]


IDENTITY = Link("", np.positive, np.positive, np.ones_like)
LOG = Link(" on the log scale", np.log, np.exp, np.reciprocal)
FISHER = Link(" on Fisher's z", np.arctanh, np.tanh, lambda r: 1 / (1 - np.square(r)))
SQUARE = Link(" of the variance", np.square, lambda variance: np.sqrt(np.maximum(variance, 0)), lambda sd: 2 * sd)


def _below_one(value: Any) -> Any:
    return -np.log1p(-value)


def _from_below_one(value: Any) -> Any:
    return -np.expm1(-value)


BELOW_ONE = Link(" on the log of its distance from 1", _below_one, _from_below_one, lambda value: 1 / (1 - value))
