"""A curve's formula, with its derivatives in each parameter."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import inf
from typing import Any, Literal

import numpy as np

from resample_gui.core.arrays import Floats, Mask
from resample_gui.core.data.expressions import OPERATIONS, Call, Node, columns_of, evaluate, parse
from resample_gui.core.data.table import suggestion
from resample_gui.core.data.tokens import spelt, tokens_of
from resample_gui.core.problems import InputError, counted
from resample_gui.core.spec.sweeps import parse_number

MOST_PARAMETERS = 12

# The derivative of each function, from its argument and its value.
_SLOPES: dict[str, Callable[[Any, Any], Any]] = {
    "exp": lambda argument, value: value,
    "log": lambda argument, value: 1 / argument,
    "log10": lambda argument, value: 1 / (argument * np.log(10)),
    "log2": lambda argument, value: 1 / (argument * np.log(2)),
    "sqrt": lambda argument, value: 0.5 / value,
    "abs": lambda argument, value: np.sign(argument),
    "floor": lambda argument, value: 0 * argument,
}

# A value, and its derivative in each parameter that it depends on.
Dual = tuple[Any, dict[str, Any]]


@dataclass(frozen=True)
class Plateau:
    """A parameter that the curve approaches at one `end` of the predictor, and the one that says how soon it does."""

    level: str
    end: Literal["lowest", "highest"]
    pace: str


@dataclass(frozen=True, eq=False)
class CurveFormula:
    """`tree` has the `variable` and the `parameters` as its names.

    The `positive` parameters are searched for, and judged, by their logarithms. `theta` is a row of parameters on that
    scale. `key` is the one that users mostly want.
    """

    tree: Node
    variable: str
    parameters: Sequence[str]
    positive: Collection[str] = ()
    plateaus: Sequence[Plateau] = ()
    key: str = ""
    start: Mapping[str, float] = field(default_factory=dict)

    @cached_property
    def logged(self) -> Mask:
        return np.array([name in self.positive for name in self.parameters])

    def natural(self, theta: Floats) -> Floats:
        return np.where(self.logged, np.exp(theta), theta)

    def theta(self, natural: Floats) -> Floats:
        return np.where(self.logged, np.log(natural), natural)

    def _leaves(self, theta: Floats, x: Floats) -> dict[str | Call, Any]:
        return {self.variable: x, **dict(zip(self.parameters, self.natural(theta).T[..., None]))}

    def heights(self, theta: Floats, x: Floats) -> Floats:
        """(fits, places) from theta (fits, parameters). `x` is (places,), or (fits, places) if each has its own."""
        return np.broadcast_to(evaluate(self.tree, self._leaves(theta, x)), (len(theta), x.shape[-1]))

    def with_slopes(self, theta: Floats, x: Floats) -> tuple[Floats, Floats]:
        """The heights, and their derivatives in theta (fits, parameters, places)."""
        leaves = self._leaves(theta, x)
        duals: dict[str, Dual] = {
            name: (leaves[name], {name: leaves[name] if name in self.positive else 1.0}) for name in self.parameters
        }
        heights, derivatives = _differentiated(self.tree, {self.variable: (x, {}), **duals})
        slopes = np.empty((len(theta), len(self.parameters), len(x)))
        for position, name in enumerate(self.parameters):
            slopes[:, position] = derivatives[name]
        # A curve is flat in a parameter where the chain rule gives 0 × ∞, as at a dose of 0.
        if not np.isfinite(slopes.sum()):
            slopes[~np.isfinite(slopes)] = 0
        return np.broadcast_to(heights, (len(theta), len(x))), slopes

    @cached_property
    def linear(self) -> Mask:
        """Parameters in which, taken together, the curve is a straight line. They need no starting value."""
        found: set[str] = set()
        for name in self.parameters:
            if name not in self.positive and _degree(self.tree, found | {name}) <= 1:
                found.add(name)
        return np.array([name in found for name in self.parameters])


def _differentiated(node: Node, leaves: Mapping[str, Dual]) -> Dual:
    if isinstance(node, float):
        return np.float64(node), {}
    if isinstance(node, str):
        return leaves[node]
    arguments = [_differentiated(argument, leaves) for argument in node.arguments]
    values = [value for value, _ in arguments]
    value, derivatives = OPERATIONS[node.name](*values), dict[str, Any]()
    for position, (_, inner) in enumerate(arguments):
        slope = _slope(node.name, position, values, value) if inner else None
        for name, derivative in inner.items():
            term = derivative if slope is None else slope * derivative
            derivatives[name] = derivatives[name] + term if name in derivatives else term
    return value, derivatives


def _slope(operation: str, position: int, arguments: list[Any], value: Any) -> Any:
    """The derivative of an operation in one of its arguments, or None if that is 1."""
    match operation, position:
        case ("+", _) | ("-", 0):
            return None
        case "-", 1:
            return -1.0
        case "*", _:
            return arguments[1 - position]
        case "/", 0:
            return 1 / arguments[1]
        case "/", 1:
            return -value / arguments[1]
        case "^", 0:
            return arguments[1] * value / arguments[0]
        case "^", 1:
            return value * np.log(arguments[0])
    return _SLOPES[operation](arguments[0], value)


def _degree(node: Node, names: Collection[str]) -> float:
    """As a polynomial in these names, and infinite if it is none."""
    if not isinstance(node, Call):
        return float(node in names)
    degrees = [_degree(argument, names) for argument in node.arguments]
    if node.name in ("+", "-") or (node.name == "/" and not degrees[1]):
        return max(degrees)
    if node.name == "*":
        return sum(degrees)
    return inf if any(degrees) else 0


def typed_curve(expression: str, predictor: str, start: str | None) -> CurveFormula:
    """Every name but the predictor's, or else x, is a parameter."""
    left, equals, right = expression.partition("=")
    tree = parse(right if equals and len(list(tokens_of(left))) == 1 else expression, {})
    names = list(dict.fromkeys(columns_of(tree)))
    variable = next((name for name in (predictor, "x", "X") if name in names), None)
    if variable is None:
        raise InputError(
            f"The formula does not use the predictor. Write it as x or as {spelt(predictor)}, as in a * x ^ b.",
            "expression",
        )
    parameters = [name for name in names if name != variable]
    if not 1 <= len(parameters) <= MOST_PARAMETERS:
        raise InputError(
            f"The formula has {counted(len(parameters), 'parameter')}, but needs from 1 to {MOST_PARAMETERS}. Any name "
            "but the predictor's is one, as a and b are in a * x ^ b.",
            "expression",
        )
    return CurveFormula(tree, variable, parameters, start=_starting_values(start or "", parameters))


def _starting_values(text: str, parameters: Sequence[str]) -> dict[str, float]:
    values = {}
    for part in filter(str.strip, re.split(r"[,;]", text)):
        name, _, typed = (word.strip() for word in part.partition("="))
        if isinstance(value := parse_number(typed.replace("−", "-")), str) or not np.isfinite(value):
            raise InputError(f'"{part.strip()}" is no starting value. Write them as in a = 1, b = 0.5.', "start")
        if name not in parameters:
            raise InputError(
                f'The formula has no parameter "{name}". {suggestion(name, parameters, "parameters")}', "start"
            )
        values[name] = float(value)
    return values
