"""The ways to draw a bootstrap sample."""

from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from resample_gui.core.data.units import Units
from resample_gui.core.estimators.parts import statistics_in
from resample_gui.core.inference.block_length import automatic_length
from resample_gui.core.inference.sample import Sample
from resample_gui.core.inference.samplers import Blocks, FixedDesign, NewErrors, Sampler
from resample_gui.core.problems import InputError
from resample_gui.core.running.draws import Draws
from resample_gui.core.spec.declaration import Declaration
from resample_gui.core.spec.markers import NamesColumn


class Scheme(Declaration):
    kind: str
    respects_time: ClassVar[bool] = False
    respects_groups: ClassVar[bool] = False

    def sampler(self, sample: Sample, draws: Draws) -> Sampler:
        raise NotImplementedError

    def describe(self, sample: Sample, sampler: Sampler) -> str:
        """What was drawn, to follow "by"."""
        raise NotImplementedError


class WholeRows(Scheme):
    """Draw rows, or whole groups, with replacement."""

    label = "Rows, or whole groups"
    respects_groups = True
    kind: Literal["rows"] = "rows"
    strata: Annotated[str | None, NamesColumn()] = Field(
        None, title="Within", description="Resample within each value of this column, so that each keeps its size."
    )

    def sampler(self, sample: Sample, draws: Draws) -> Sampler:
        estimator, units = sample.estimator, sample.units
        if units.of_row is not None and (pooled := estimator.pooled(units.of_row, len(units))):
            return Sampler(pooled, Units(None, units.edges), draws)
        return Sampler(estimator, units, draws)

    def describe(self, sample: Sample, sampler: Sampler) -> str:
        what = "rows" if sample.rows.groups is None else f'whole groups of "{sample.rows.groups.name}"'
        strata = len(sample.units.edges) - 1
        return f"drawing {what} with replacement{f' within each of {strata:,} strata' if strata > 1 else ''}"


def consecutive_blocks(rows: int, length: int) -> Units:
    return Units.of(rows, np.arange(rows) * max(rows // length, 2) // rows)


class BlockScheme(Scheme):
    respects_time = True
    stationary: ClassVar[bool]
    length: int | None = Field(
        None,
        ge=1,
        title="Block length",
        description="How many rows a block has. Left empty, it is chosen from the data.",
    )

    def sampler(self, sample: Sample, draws: Draws) -> Sampler:
        rows = sample.table.rows
        if len(sample.units.edges) > 2:
            raise InputError(
                "Blocks need the order of the rows. Choose the column that puts them in time order.", "order_by"
            )
        if self.length is not None and self.length >= rows:
            raise InputError(
                f"Blocks of {self.length:,} rows leave nothing to vary in {rows:,}. Use a shorter length.", "length"
            )
        length = self.length or automatic_length(sample, self.stationary)
        return Blocks(sample.estimator, consecutive_blocks(rows, length), draws, length, self.stationary)

    def describe(self, sample: Sample, sampler: Sampler) -> str:
        assert isinstance(sampler, Blocks)
        chosen = ", chosen by the rule of Politis and White" if self.length is None else ""
        return f"drawing {self.label.lower()} of {'mean ' if self.stationary else ''}length {sampler.length:,}{chosen}"


class StationaryBlocks(BlockScheme):
    """Draw runs of consecutive rows, of random length."""

    label = "Stationary blocks"
    stationary = True
    kind: Literal["stationary_blocks"] = "stationary_blocks"


class CircularBlocks(BlockScheme):
    """Draw runs of consecutive rows, all of one length."""

    label = "Circular blocks"
    stationary = False
    kind: Literal["circular_blocks"] = "circular_blocks"


class ErrorScheme(Scheme):
    def sampler(self, sample: Sample, draws: Draws) -> Sampler:
        if not all(isinstance(each, FixedDesign) for each, _ in statistics_in(sample.estimator)):
            raise InputError(
                f'The scheme "{self.kind}" keeps the predictors fixed, so it suits only curves and the coefficients of '
                "a linear regression. Give the other statistics an analysis of their own, or resample rows instead.",
                "scheme",
            )
        return NewErrors(sample.estimator, sample.units, draws, self.respects_groups)


class Residuals(ErrorScheme):
    """Keep the predictors, and add residuals drawn with replacement. It assumes that errors have one spread."""

    label = "Residuals"
    kind: Literal["residuals"] = "residuals"

    def describe(self, sample: Sample, sampler: Sampler) -> str:
        return "adding residuals, drawn with replacement, to the fitted values"


class Wild(ErrorScheme):
    """Keep the predictors, and give each residual a random sign. Errors may differ in spread."""

    label = "Wild"
    respects_groups = True
    kind: Literal["wild"] = "wild"

    def describe(self, sample: Sample, sampler: Sampler) -> str:
        whose = "each residual" if sample.rows.groups is None else f'the residuals of each "{sample.rows.groups.name}"'
        return f"giving {whose} a random sign (the wild bootstrap)"


AnyScheme = Annotated[WholeRows | StationaryBlocks | CircularBlocks | Residuals | Wild, Field(discriminator="kind")]
