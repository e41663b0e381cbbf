"""Parses and evaluates arithmetic, in formulas and filters. Nothing in it is ever run as Python."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from resample_gui.core.data.table import suggestion
from resample_gui.core.data.tokens import Token, tokens_of
from resample_gui.core.problems import InputError, counted

# The number of arguments that each takes.
FUNCTIONS = {"log": 1, "log10": 1, "log2": 1, "exp": 1, "sqrt": 1, "abs": 1, "floor": 1}
OF_ROWS = {"year": 1, "month": 1, "weekday": 1, "lag": 2}
SUMMARIES = {"mean": 1, "sd": 1, "var": 1, "cov": 2, "cor": 2, "median": 1, "quantile": 2, "n": 1}
MOST_TOKENS = 400
# Parsing, evaluating and pickling all recurse, and must stay well within Python's limit.
MOST_DEPTH = 80

_BINDING = {"+": 1, "-": 1, "*": 2, "/": 2, "^": 4}
_NEGATION = 3


@dataclass(frozen=True)
class Call:
    name: str
    arguments: tuple["Node", ...]


# A number, a column's name, or an operation.
Node = float | str | Call


def parse(expression: str, further: Mapping[str, int] = SUMMARIES) -> Node:
    """`further` are the functions that it may use besides those of arithmetic."""
    return _Parser(expression, further).whole()


def _error(message: str) -> InputError:
    return InputError(message, "expression")


class _Parser:
    def __init__(self, expression: str, further: Mapping[str, int]) -> None:
        self.expression, self.further, self.tokens = expression, further, list[Token]()
        for token in tokens_of(expression):
            self.tokens.append(token)
            if len(self.tokens) > MOST_TOKENS:
                raise _error(f"The formula has more than {MOST_TOKENS} parts. Shorten it.")
        if not self.tokens:
            example = "mean(x) / sd(x)" if further is SUMMARIES else "log(x) / y"
            raise _error(f"The formula is empty. Type one, such as {example}.")
        self.tokens.append(Token("end", "", len(expression), len(expression)))
        self.tokens.reverse()
        self.depth = 0

    def whole(self) -> Node:
        node = self._expression(0)
        if self.tokens[-1].kind != "end":
            raise self._unexpected("an operator such as + or *")
        return node

    def _unexpected(self, wanted: str) -> InputError:
        kind, _, start, stop = self.tokens[-1]
        text, place = self.expression[start:stop], start + 1
        if kind == "end":
            return _error(f"The formula ends where it needs {wanted}.")
        if kind == "other" and text[0] in "\"'`“":
            return _error(f"The quote at character {place} of the formula is never closed. Add the closing quote.")
        hint = " Put a column's name in quotes if it has spaces or signs." if kind != "sign" else ""
        return _error(f'The formula has "{text}" at character {place}, where it needs {wanted}.{hint}')

    def _accept(self, sign: str) -> bool:
        if found := self.tokens[-1].is_sign(sign):
            self.tokens.pop()
        return found

    def _close(self) -> None:
        if not self._accept(")"):
            raise self._unexpected("a closing bracket")

    def _expression(self, looser: int) -> Node:
        outer = self.depth
        self._deepen()
        node = self._operand()
        while self.tokens[-1].kind == "sign" and _BINDING.get(sign := self.tokens[-1].text, 0) > looser:
            self.tokens.pop()
            self._deepen()
            # Powers bind to the right.
            node = Call(sign, (node, self._expression(_BINDING[sign] - (sign == "^"))))
        self.depth = outer
        return node

    def _deepen(self) -> None:
        self.depth += 1
        if self.depth > MOST_DEPTH:
            raise _error(f"The formula has more than {MOST_DEPTH} operations one inside another. Simplify it.")

    def _operand(self) -> Node:
        if self._accept("-"):
            return Call("-", (0.0, self._expression(_NEGATION)))
        if self._accept("+"):
            return self._expression(_NEGATION)
        if self._accept("("):
            node = self._expression(0)
            self._close()
            return node
        if self.tokens[-1].kind not in ("number", "name", "quoted"):
            raise self._unexpected("a number, a column or a function")
        kind, text, _, _ = self.tokens.pop()
        if kind == "number":
            return float(text)
        if kind == "quoted":
            return text
        return self._call(text) if self._accept("(") else text

    def _call(self, typed: str) -> Node:
        name, known = typed.lower(), {**self.further, **FUNCTIONS}
        if name in SUMMARIES and name not in known:
            raise _error(f"{name} would use other rows, but this formula can use only a row's own values.")
        if name not in known:
            raise _error(f'There is no function "{typed}". {suggestion(typed, known, "functions")}')
        arguments = [self._expression(0)]
        while self._accept(","):
            arguments.append(self._expression(0))
        self._close()
        if len(arguments) != known[name]:
            example = {"quantile": "x, 0.25", "lag": "x, 1"}.get(name, "x, y" if known[name] == 2 else "x")
            raise _error(
                f"{name} takes {counted(known[name], 'value')}, not {len(arguments)}. Write it as {name}({example})."
            )
        return Call(name, tuple(arguments))


OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "log": np.log,
    "log10": np.log10,
    "log2": np.log2,
    "floor": np.floor,
    "exp": np.exp,
    "sqrt": np.sqrt,
    "abs": np.abs,
}


def leaves_of(node: Node) -> list[str | Call]:
    """The distinct columns and further functions that plain arithmetic joins."""
    if isinstance(node, float):
        return []
    if isinstance(node, str) or node.name not in OPERATIONS:
        return [node]
    return list(dict.fromkeys(leaf for argument in node.arguments for leaf in leaves_of(argument)))


def columns_of(node: Node) -> Iterator[str]:
    if isinstance(node, str):
        yield node
    elif isinstance(node, Call):
        for argument in node.arguments:
            yield from columns_of(argument)


def substituted(node: Node, name: str, value: Node) -> Node:
    """With `value` wherever plain arithmetic uses the name."""
    if isinstance(node, Call) and node.name in OPERATIONS:
        return Call(node.name, tuple(substituted(argument, name, value) for argument in node.arguments))
    return value if node == name else node


def evaluate(node: Node, leaves: Mapping[str | Call, Any]) -> Any:
    if isinstance(node, float):
        return np.float64(node)
    if isinstance(node, str) or node.name not in OPERATIONS:
        return leaves[node]
    return OPERATIONS[node.name](*[evaluate(argument, leaves) for argument in node.arguments])
