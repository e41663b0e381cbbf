"""A typed formula of summaries, such as the book's portfolio weight."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from resample_gui.core.arrays import Floats, Ints, Mask
from resample_gui.core.data.expressions import Call, Node, columns_of, evaluate, leaves_of, parse, substituted
from resample_gui.core.data.rows import Use, complete_in, numbers_of
from resample_gui.core.data.table import Table
from resample_gui.core.data.tokens import spelt
from resample_gui.core.estimators.base import Combined, Estimator, within
from resample_gui.core.estimators.contrast import Contrast
from resample_gui.core.estimators.moments import Moment
from resample_gui.core.estimators.of_summaries import OfSummaries
from resample_gui.core.estimators.ranks import QuantileEstimator
from resample_gui.core.problems import InputError, counted, quoted
from resample_gui.core.spec.markers import IsFormula
from resample_gui.core.statistics.base import Statistic


class Formula(Statistic):
    """Arithmetic on summaries of columns."""

    label = "Formula"
    kind: Literal["formula"] = "formula"
    expression: Annotated[str, IsFormula()] = Field(
        title="Formula",
        description="Use + − * / ^, log, exp, sqrt and abs on mean, sd, var, cov, cor, median and quantile of columns. "
        "n is the number of rows. "
        'Put a name with spaces in quotes: mean("body mass") / sd("body mass").',
    )
    name: str | None = Field(
        None, max_length=100, title="Name", description="What to call it in sentences, tables and plots."
    )

    def _tree(self) -> Node:
        """Outside a summary, n is the number of rows."""
        tree = parse(self.expression)
        summaries = [leaf for leaf in leaves_of(tree) if isinstance(leaf, Call)]
        first = next((name for summary in summaries for name in columns_of(summary)), None)
        return tree if first is None else substituted(tree, "n", Call("n", (first,)))

    def uses(self) -> list[Use]:
        tree = self._tree()
        if loose := [leaf for leaf in leaves_of(tree) if isinstance(leaf, str)]:
            raise InputError(
                f'"{loose[0]}" stands for a whole column, but the formula must give one number. Put it inside a '
                f"summary, such as mean({spelt(loose[0])}).",
                "expression",
            )
        if not (columns := list(columns_of(tree))):
            raise InputError("The formula uses no column. Use a summary of one, such as mean(x).", "expression")
        return [(name, "expression") for name in columns]

    def column_sets(self) -> list[list[str]]:
        """Columns that any summary joins share their rows throughout, and others keep their own."""
        sets: list[list[str]] = []
        for columns in (list(columns_of(summary)) for summary in leaves_of(self._tree())):
            joined = [name for each in sets if set(each) & set(columns) for name in each]
            sets = [*(each for each in sets if not set(each) & set(columns)), list(dict.fromkeys([*joined, *columns]))]
        return [columns for columns in sets if columns]

    def strata(self, table: Table) -> list[Ints]:
        """Summaries with no row in common are of separate samples, which each keep their size."""
        masks = _distinct([complete_in(table, columns) for columns in self.column_sets()])
        return [np.argmax(masks, axis=0)] if len(masks) > 1 and (np.sum(masks, axis=0) <= 1).all() else []

    def estimator(self, table: Table) -> Estimator:
        tree = self._tree()
        summaries = [node for node in leaves_of(tree) if isinstance(node, Call)]
        set_of = {name: columns for columns in self.column_sets() for name in columns}
        masks = [complete_in(table, set_of.get(next(columns_of(node), ""), ())) for node in summaries]
        if empty := [node for node, own in zip(summaries, masks) if not own.any()]:
            raise InputError(f"{quoted(columns_of(empty[0]))} has no values. Use another column.", "expression")
        if "n" in leaves_of(parse(self.expression)) and len({int(own.sum()) for own in masks}) > 1:
            raise InputError(
                "The formula's columns have different numbers of values, so n is not one number. Say whose is meant, "
                f"as in n({spelt(next(columns_of(tree)))}).",
                "expression",
            )
        parts = [_summary(node, table if own.all() else table.take(own)) for node, own in zip(summaries, masks)]
        return _joined(tree, summaries, masks, parts).named(
            " ".join((self.name or "").split() or self.expression.split())
        )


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


@dataclass(frozen=True)
class _Arithmetic:
    tree: Node
    leaves: list[str | Call]

    def __call__(self, *values: Floats) -> Floats:
        return evaluate(self.tree, dict(zip(self.leaves, values)))


def _summary(call: Call, table: Table) -> Estimator:
    if call.name == "n":
        # The sample's size, which leaving out a row must not change.
        return Moment("mean", np.full(table.rows, float(table.rows)))
    arguments, q = call.arguments, 0.5 if call.name == "median" else None
    if call.name == "quantile":
        arguments, q = arguments[:1], np.nan if leaves_of(arguments[1]) else float(evaluate(arguments[1], {}))
        if not 0 <= q <= 1:
            raise InputError(
                "A quantile's second value must be a number from 0 to 1, as in quantile(x, 0.25).", "expression"
            )
    leaves = [leaf for argument in arguments for leaf in leaves_of(argument)]
    columns: dict[str | Call, Floats] = {
        leaf: numbers_of(table, leaf, "expression") for leaf in leaves if isinstance(leaf, str)
    }
    name: Any = call.name
    if inner := {leaf: _summary(leaf, table) for leaf in leaves if isinstance(leaf, Call)}:
        return OfSummaries(name, arguments, q, columns, inner, table.rows)
    values = [np.broadcast_to(evaluate(argument, columns), table.rows) for argument in arguments]
    if len(broken := np.flatnonzero(~np.isfinite(values).all(axis=0))):
        raise InputError(
            f"What is inside {call.name}(…) has no value in {counted(len(broken), 'row')}, the first being row "
            f"{table.row_numbers[broken[0]]:,}, as after the log of 0 or a division by 0. Filter those rows out, or "
            "change the formula.",
            "expression",
        )
    return Moment(name, *values) if q is None else QuantileEstimator(values[0], q)
