"""The parameters of a fitted curve."""

from collections.abc import Iterator
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from resample_gui.core.arrays import Floats, Ints
from resample_gui.core.curves.choice import CurveChoice
from resample_gui.core.curves.fitted import NO_HEIGHT, FittedCurve
from resample_gui.core.data.rows import Use, numbers_of, stratum_edges
from resample_gui.core.data.table import Table
from resample_gui.core.estimators.curve import CurveParameters
from resample_gui.core.problems import InputError, warning
from resample_gui.core.rounding import measured_percent
from resample_gui.core.spec.declaration import Level, NumberColumn
from resample_gui.core.spec.markers import Labels, NamesColumn, NamesLevel, ShownWhen
from resample_gui.core.statistics.base import Statistic
from resample_gui.core.statistics.contrasts import compared_pairs

MOST_CURVES = 50
# A curve that has come less than this share of the way to a plateau is said to stop short of it.
_REACHED = 0.8


class _OfTwoColumns(Statistic):
    response: NumberColumn = Field(title="Response", description="What was measured.")
    predictor: NumberColumn = Field(title="Predictor", description="The dose, concentration or time.")


class CurveStatistic(CurveChoice, _OfTwoColumns):
    """A dose–response, Michaelis–Menten, exponential or typed curve, fitted by least squares."""

    label = "Fitted curve"
    keeps_design = True
    kind: Literal["curve"] = "curve"
    by: Annotated[str | None, NamesColumn(prefers="groups"), Labels(none="All rows")] = Field(
        None, title="A curve for", description="Fit a curve to each value of this column, and compare their parameters."
    )
    against: Annotated[
        Level | None,
        NamesLevel("by"),
        Labels(none="Every pair"),
        ShownWhen(lambda values, _: bool(values.get("by")), only=True),
    ] = Field(None, title="Against", description="The group that each other one is compared with.")

    def uses(self) -> list[Use]:
        if len({self.response, self.predictor, self.by}) < 3:
            raise InputError("The same column is named twice. Choose different ones.", "predictor")
        return [(self.predictor, "predictor"), (self.response, "response"), *([(self.by, "by")] if self.by else [])]

    def strata(self, table: Table) -> list[Ints]:
        return [table.column(self.by).as_category().values] if self.by else []

    def groups(self, table: Table) -> tuple[list[str], list[Ints], list[tuple[int, int]]]:
        """Each curve's group and rows, and the pairs of them that are compared."""
        if self.by is None:
            return [""], [np.arange(table.rows)], []
        by = table.column(self.by).as_category()
        if len(by.levels) > MOST_CURVES:
            raise InputError(
                f'"{self.by}" has {len(by.levels):,} values, more than the limit of {MOST_CURVES} curves. Choose '
                "another column, or use “Split by”, which compares none.",
                "by",
            )
        order, edges = stratum_edges(by.values)
        return list(by.levels), np.split(order, edges[1:-1]), compared_pairs(by, self.against)

    def estimator(self, table: Table) -> CurveParameters:
        x, y = numbers_of(table, self.predictor, "predictor"), numbers_of(table, self.response, "response")
        formula, (names, positions, pairs) = self.formula(self.predictor), self.groups(table)
        wheres = [f"Where {self.by} = {name}: " if name else "" for name in names]
        estimator = CurveParameters(
            [self._fit(x[own], y[own], where) for own, where in zip(positions, wheres)], names, positions, pairs
        )
        estimator.names = [
            f"{each}, {self.by} = {name}" if name else each for name in names for each in formula.parameters
        ] + [
            f"ratio of {each}, {names[group]} / {names[against]}"
            if each in formula.positive
            else f"difference in {each}, {names[group]} − {names[against]}"
            for group, against in pairs
            for each in formula.parameters
        ]
        estimator.problems = [
            warning(where + text) for fit, where in zip(estimator.fits, wheres) for text in self._short_of_plateaus(fit)
        ]
        return estimator

    def _fit(self, x: Floats, y: Floats, where: str) -> FittedCurve:
        try:
            self.check_predictor(self.predictor, x, "predictor")
        except InputError as error:
            raise InputError(f"{where}{error}", error.field) from None
        fit = FittedCurve(self.formula(self.predictor), x, y)
        if not np.isfinite(fit.squares):
            raise InputError(f"{where}{NO_HEIGHT}", "expression")
        return fit

    def _short_of_plateaus(self, fit: FittedCurve) -> Iterator[str]:
        for plateau in fit.formula.plateaus:
            side = f'the {plateau.end} "{self.predictor}"'
            if (share := fit.share_reached(plateau)) < _REACHED and not fit.converged:
                yield (
                    f"The data never reach the {plateau.level}, so it is undetermined: the curve is still moving at "
                    f"{side}."
                )
            elif share < _REACHED:
                yield (
                    f"At {side} the curve has come only {measured_percent(share)} of the way to the {plateau.level}. "
                    f"That and the {plateau.pace} rest on the curve's shape, and not on data near the plateau."
                )
