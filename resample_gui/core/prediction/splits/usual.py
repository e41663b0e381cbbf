"""Splits that take no account of time: the chapter's three, folds from a column, and bootstrap samples."""

from functools import partial
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from resample_gui.core.arrays import Ints
from resample_gui.core.data.table import Column
from resample_gui.core.design.design import Design
from resample_gui.core.prediction.plans import (
    Drawn,
    EachRow,
    Partitions,
    Plan,
    balanced_groups,
    dealt,
    units_of,
)
from resample_gui.core.prediction.splits.base import Splits
from resample_gui.core.problems import InputError, counted, warning
from resample_gui.core.rounding import as_given, measured_percent
from resample_gui.core.running.draws import Draws
from resample_gui.core.spec.markers import Labels, NamesColumn, StartsAt

MOST_REPEATS = 100_000
Repeats = Annotated[
    int,
    Field(ge=1, le=MOST_REPEATS, title="Repeats", description="How many times to reshuffle and start again."),
    StartsAt(10, below_rows=5_000),
]


def _times(repeats: int) -> str:
    return f", repeated {repeats:,} times" if repeats > 1 else ""


def _smallest_groups(design: Design, count: int) -> int:
    """The fewest rows that this many units can hold."""
    if design.groups is None:
        return count
    sizes = np.bincount(design.groups.values)
    return int(np.sort(sizes[sizes > 0])[:count].sum())


class ValidationSet(Splits):
    """Train on a random part of the rows and test on the rest."""

    label = "Validation set"
    about = (
        "Trains on a random part of the rows and measures the error on the rest. It is the quickest method, but its "
        "answer changes from split to split, and it overestimates the error because each fit sees only part of the "
        "data. Use it on very large tables, or repeat it to see that spread."
    )
    kind: Literal["validation_set"] = "validation_set"
    train_fraction: float = Field(0.5, gt=0, lt=1, title="Training share", description="The share of rows to train on.")
    repeats: Repeats = 1

    def describe(self) -> str:
        return f"a validation set holding {measured_percent(1 - self.train_fraction)} of the data{_times(self.repeats)}"

    def plan(self, design: Design, draws: Draws, columns: list[Column]) -> Plan:
        units = units_of(design)
        # Spacing the training places evenly gives every class its share.
        trains = np.diff(np.floor(np.arange(len(units) + 1) * self.train_fraction + 1e-9)).astype(np.uint8)
        if not 0 < (training := int(np.count_nonzero(trains))) < len(units):
            held = counted(len(units), "group" if design.groups else "row")
            raise InputError(
                f"A training share of {as_given(self.train_fraction)} of {held} "
                f"leaves none to {'test' if training else 'train'} on. Use a share nearer 0.5.",
                "train_fraction",
            )
        return Partitions(
            design=design,
            folds=1,
            repeats=self.repeats,
            tested=design.rows * (1 - training / len(units)),
            training=_smallest_groups(design, training),
            label=partial(dealt, units, trains, draws),
        )


class LeaveOneOut(Splits):
    """Hold out each row, or each group, in turn."""

    label = "Leave-one-out"
    about = (
        "Holds out each row in turn and trains on all the others. It is nearly unbiased and has no randomness, so it "
        "always gives the same answer. Its fits are highly correlated, and for some models it takes one fit per row. "
        "Use it on small tables, and for least squares, where it costs a single fit."
    )
    kind: Literal["leave_one_out"] = "leave_one_out"

    def describe(self) -> str:
        return "leave-one-out cross-validation"

    def plan(self, design: Design, draws: Draws, columns: list[Column]) -> Plan:
        groups = design.groups and design.groups.as_category()
        if (len(groups.levels) if groups else design.rows) < 2:
            unit = "group" if groups else "row"
            raise InputError(f"Leaving out the only {unit} leaves nothing to train on. Use more {unit}s.", "splits")
        if groups:
            return _fixed(design, groups.values)
        return EachRow(design=design, folds=design.rows, tested=1, training=design.rows - 1)


def _same_labels(labels: Ints, repeats: range) -> Ints:
    return labels[None]


def _fixed(design: Design, labels: Ints, **more: Any) -> Plan:
    sizes = np.bincount(labels)
    return Partitions(
        design=design,
        folds=len(sizes),
        tested=design.rows / len(sizes),
        training=design.rows - int(sizes.max()),
        label=partial(_same_labels, labels),
        **more,
    )


class KFold(Splits):
    """Hold out each of k parts in turn."""

    label = "k-fold"
    about = (
        "Divides the rows into k parts and holds out each in turn. With 5 or 10 folds it lies between the validation "
        "set and leave-one-out: little bias, little spread and only k fits. It is the usual choice."
    )
    kind: Literal["k_fold"] = "k_fold"
    folds: int = Field(10, ge=2, title="Folds", description="How many parts the rows are divided into.")
    repeats: Repeats = 1

    def describe(self) -> str:
        return f"{self.folds:,}-fold cross-validation{_times(self.repeats)}"

    def plan(self, design: Design, draws: Draws, columns: list[Column]) -> Plan:
        units = units_of(design)
        if self.folds > len(units):
            held = f'groups, but "{design.groups.name}" has' if design.groups else "rows, but there are only"
            raise InputError(
                f"{self.folds:,} folds need at least {self.folds:,} {held} {len(units):,}. "
                f"Use {len(units):,} folds or fewer.",
                "folds",
            )
        largest = -(-design.rows // self.folds)
        if design.groups is None:
            in_turn = np.tile(np.arange(self.folds, dtype=np.min_scalar_type(self.folds)), largest)
            label = partial(dealt, units, in_turn[: design.rows], draws)
        else:
            label = partial(balanced_groups, design, design.groups.as_category().values, self.folds, draws)
            largest = int(np.bincount(label(range(1))[0]).max())
        tested = design.rows / self.folds
        return Partitions(
            design=design,
            folds=self.folds,
            repeats=self.repeats,
            tested=tested,
            training=design.rows - largest,
            label=label,
        )


class FromColumn(Splits):
    """Hold out each value of a column in turn."""

    label = "Folds from a column"
    about = (
        "Makes each value of a column a fold. Use it to repeat someone else's folds, or to ask how well the model "
        "carries over to a new site or year."
    )
    respects_time = True
    kind: Literal["from_column"] = "from_column"
    column: Annotated[str, NamesColumn(prefers="folds")] = Field(
        title="Fold column", description="Rows with the same value here are held out together."
    )

    @property
    def columns(self) -> list[str]:
        return [self.column]

    def describe(self) -> str:
        return f'cross-validation with one fold for each value of "{self.column}"'

    def plan(self, design: Design, draws: Draws, columns: list[Column]) -> Plan:
        folds = columns[0].as_category()
        if len(folds.levels) < 2:
            raise InputError(
                f'"{self.column}" has one value, but folds need two or more. Choose another column.', "column"
            )
        if (groups := design.groups) is not None:
            last_fold = np.empty(len(groups.levels), int)
            last_fold[groups.values] = folds.values
            if len(split := np.flatnonzero(last_fold[groups.values] != folds.values)):
                raise InputError(
                    f'Group "{groups.spell(groups.values[split[0]])}" of "{groups.name}" lies in several folds of '
                    f'"{self.column}", but a group must stay together. Use k-fold, which keeps groups whole.',
                    "column",
                )
        future = warning("These folds train on later rows to predict earlier ones. Rolling splits do not.")
        return _fixed(design, folds.values, problems=(future,) if design.times else (), names=folds.levels)


ESTIMATORS = {"out_of_bag": "out-of-bag", "632": ".632", "632+": ".632+", "optimism": "optimism-corrected"}


class BootstrapSplits(Splits):
    """Train on bootstrap samples."""

    label = "Bootstrap prediction error"
    about = (
        "Trains on bootstrap samples and tests on the rows that each one missed. That out-of-bag error is too high, "
        "because a sample holds only 63% of the distinct rows; .632 and .632+ correct for it, and .632+ also copes "
        "with a model that overfits. The optimism correction is usual for regression in medicine."
    )
    kind: Literal["bootstrap"] = "bootstrap"
    resamples: int = Field(
        200, ge=1, le=MOST_REPEATS, title="Resamples", description="How many bootstrap samples to fit."
    )
    estimator: Annotated[
        Literal["out_of_bag", "632", "632+", "optimism"], BeforeValidator(str), Labels(**ESTIMATORS)
    ] = Field("632+", title="Estimator", description="How the bootstrap fits are turned into an estimate of the error.")

    def describe(self) -> str:
        return f"the {ESTIMATORS[self.estimator]} bootstrap with {counted(self.resamples, 'resample')}"

    def plan(self, design: Design, draws: Draws, columns: list[Column]) -> Plan:
        optimism = self.estimator == "optimism"
        return Drawn(
            design=design,
            folds=1,
            repeats=self.resamples,
            tested=design.rows * (2.37 if optimism else 0.37),
            training=max(1, round(0.6 * design.rows)),
            units=units_of(design),
            draws=draws,
            optimism=optimism,
        )
