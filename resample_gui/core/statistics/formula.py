"""A typed formula of summaries, such as the book's portfolio weight."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from resample_gui.core.arrays import Counts, Floats, Ints, Mask
from resample_gui.core.declaration import IsFormula
from resample_gui.core.problems import InputError, counted, quoted
from resample_gui.core.rows import Use, complete_in, numbers_of
from resample_gui.core.statistics.base import Statistic
from resample_gui.core.statistics.contrast import Contrast
from resample_gui.core.statistics.estimator import Combined, Estimator, within
from resample_gui.core.statistics.expanding import positions
from resample_gui.core.statistics.moments import Moment, features, from_sums
from resample_gui.core.statistics.parser import SUMMARIES, Call, Node, parse, spelt
from resample_gui.core.statistics.ranks import Quantile, interpolate
from resample_gui.core.table import Table

_OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "log": np.log,
    "exp": np.exp,
    "sqrt": np.sqrt,
    "abs": np.abs,
}


class Formula(Statistic):
    """Arithmetic on summaries of columns."""

    label = "Formula"
    kind: Literal["formula"] = "formula"
    expression: Annotated[str, IsFormula()] = Field(
        title="Formula",
        description="Use + − * / ^, log, exp, sqrt and abs on mean, sd, var, cov, cor, median and quantile of columns. "
        'Put a name with spaces in quotes: mean("body mass") / sd("body mass").',
    )

    def uses(self) -> list[Use]:
        tree = parse(self.expression)
        if loose := [leaf for leaf in _leaves(tree) if isinstance(leaf, str)]:
            raise InputError(
                f'"{loose[0]}" stands for a whole column, but the formula must give one number. Put it inside a '
                f"summary, such as mean({spelt(loose[0])}).",
                "expression",
            )
        if not (columns := list(_columns(tree))):
            raise InputError("The formula uses no column. Use a summary of one, such as mean(x).", "expression")
        return [(name, "expression") for name in columns]

    def column_sets(self) -> list[list[str]]:
        """Columns that any summary joins share their rows throughout, and others keep their own."""
        sets: list[list[str]] = []
        for columns in (list(_columns(summary)) for summary in _leaves(parse(self.expression))):
            joined = [name for each in sets if set(each) & set(columns) for name in each]
            sets = [*(each for each in sets if not set(each) & set(columns)), list(dict.fromkeys([*joined, *columns]))]
        return [columns for columns in sets if columns]

    def strata(self, table: Table) -> Ints | None:
        """Summaries with no row in common are of separate samples, which each keep their size."""
        masks = _distinct([complete_in(table, columns) for columns in self.column_sets()])
        return np.argmax(masks, axis=0) if len(masks) > 1 and (np.sum(masks, axis=0) <= 1).all() else None

    def estimator(self, table: Table) -> Estimator:
        tree = parse(self.expression)
        summaries = [node for node in _leaves(tree) if isinstance(node, Call)]
        set_of = {name: columns for columns in self.column_sets() for name in columns}
        masks = [complete_in(table, set_of.get(next(_columns(node), ""), ())) for node in summaries]
        if empty := [node for node, own in zip(summaries, masks) if not own.any()]:
            raise InputError(f"{quoted(_columns(empty[0]))} has no values. Use another column.", "expression")
        parts = [_summary(node, table if own.all() else table.take(own)) for node, own in zip(summaries, masks)]
        return _joined(tree, summaries, masks, parts).named(" ".join(self.expression.split()))


def _distinct(masks: list[Mask]) -> list[Mask]:
    return list({mask.tobytes(): mask for mask in masks}.values())


def _joined(tree: Node, summaries: list[Call], masks: list[Mask], parts: list[Estimator]) -> Estimator:
    """A formula that spells out a ready-made statistic becomes that one, and so gets the same interval."""
    if tree == summaries[0]:
        return parts[0]
    if len(summaries) == 2 and (masks[0] != masks[1]).all():
        if tree == Call("-", tuple(summaries)):
            return Contrast("difference", masks[0], parts)
        if tree == Call("/", tuple(summaries)):
            return Contrast("ratio", masks[0], parts)
    return Combined(_Arithmetic(tree, list(summaries)), [within(own, part) for own, part in zip(masks, parts)])


def _leaves(node: Node) -> list[str | Call]:
    """The distinct columns and summaries that plain arithmetic joins."""
    if isinstance(node, float):
        return []
    if isinstance(node, str) or node.name in SUMMARIES:
        return [node]
    return list(dict.fromkeys(leaf for argument in node.arguments for leaf in _leaves(argument)))


def _columns(node: Node) -> Iterator[str]:
    if isinstance(node, str):
        yield node
    elif isinstance(node, Call):
        for argument in node.arguments:
            yield from _columns(argument)


def _evaluate(node: Node, leaves: Mapping[str | Call, Any]) -> Any:
    if isinstance(node, float):
        return np.float64(node)
    if isinstance(node, str) or node.name in SUMMARIES:
        return leaves[node]
    return _OPERATIONS[node.name](*[_evaluate(argument, leaves) for argument in node.arguments])


@dataclass(frozen=True)
class _Arithmetic:
    tree: Node
    leaves: list[str | Call]

    def __call__(self, *values: Floats) -> Floats:
        return _evaluate(self.tree, dict(zip(self.leaves, values)))


def _summary(call: Call, table: Table) -> Estimator:
    arguments, q = call.arguments, 0.5 if call.name == "median" else None
    if call.name == "quantile":
        arguments, q = arguments[:1], np.nan if _leaves(arguments[1]) else float(_evaluate(arguments[1], {}))
        if not 0 <= q <= 1:
            raise InputError(
                "A quantile's second value must be a number from 0 to 1, as in quantile(x, 0.25).", "expression"
            )
    leaves = [leaf for argument in arguments for leaf in _leaves(argument)]
    columns: dict[str | Call, Floats] = {
        leaf: numbers_of(table, leaf, "expression") for leaf in leaves if isinstance(leaf, str)
    }
    if inner := {leaf: _summary(leaf, table) for leaf in leaves if isinstance(leaf, Call)}:
        return _OfSummaries(call.name, arguments, q, columns, inner, table.rows)
    values = [np.broadcast_to(_evaluate(argument, columns), table.rows) for argument in arguments]
    if len(broken := np.flatnonzero(~np.isfinite(values).all(axis=0))):
        raise InputError(
            f"What is inside {call.name}(…) has no value in {counted(len(broken), 'row')}, the first being row "
            f"{table.row_numbers[broken[0]]:,}, as after the log of 0 or a division by 0. Filter those rows out, or "
            "change the formula.",
            "expression",
        )
    name: Any = call.name
    return Moment(name, *values) if q is None else Quantile(values[0], q)


class _OfSummaries(Estimator):
    """A summary of values that depend on the resample, as in mean(abs(x - median(x)))."""

    def __init__(
        self,
        name: Any,
        arguments: tuple[Node, ...],
        q: float | None,
        columns: dict[str | Call, Floats],
        inner: dict[Call, Estimator],
        rows: int,
    ) -> None:
        self.name, self.arguments, self.q = name, arguments, q
        self.columns, self.inner, self.rows = columns, inner, rows
        self.seconds, self.size = (3e-9 if q is None else 6e-9) + sum(part.seconds for part in inner.values()), 200
        self.jumps = q is not None or any(part.jumps for part in inner.values())

    def values(self, counts: Counts) -> Floats:
        leaves = self.columns | {node: estimator.values(counts) for node, estimator in self.inner.items()}
        values = [np.broadcast_to(_evaluate(argument, leaves), counts.shape) for argument in self.arguments]
        if self.q is not None:
            return _quantiles(values[0], counts, self.q)[:, None]
        # A value that is not finite matters only where its row was drawn.
        values = [x if np.isfinite(x).all() else np.where(counts, x, 0) for x in values]
        weights = counts.astype(float)
        rows = weights.sum(axis=1)
        if self.name != "mean":
            values = [x - (np.vecdot(weights, x) / rows)[:, None] for x in values]
        sums = np.array([np.vecdot(weights, each) for each in features(self.name, *values)])
        return from_sums(self.name, rows, sums)[:, None]


def _quantiles(x: Floats, counts: Counts, q: float) -> Floats:
    """Resamples of one size are stacked, and only partitioned."""
    sizes, found = counts.sum(axis=1, dtype=np.uint32), np.full(len(x), np.nan)
    for size in np.unique(sizes[sizes > 0]).tolist():
        alike = slice(None) if (sizes == size).all() else sizes == size
        drawn = x[alike].take(positions(counts[alike])).reshape(-1, size)
        lower, share = divmod(q * (size - 1), 1)
        drawn.partition(int(lower))
        # NaN sorts last, so one anywhere in a resample reaches this minimum.
        high = drawn[:, int(lower) + (share > 0) :].min(axis=1)
        found[alike] = interpolate(drawn[:, int(lower)], high, share)
    return found
