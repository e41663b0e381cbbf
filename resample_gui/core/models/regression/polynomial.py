"""What linear and logistic regression share: powers of the predictors, and screening."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field

from resample_gui.core.design.basis import Basis
from resample_gui.core.design.design import Design
from resample_gui.core.design.model_matrix import ModelMatrix
from resample_gui.core.design.polynomials import Polynomials, distinct_up_to
from resample_gui.core.design.shapes import MOST_DEGREE
from resample_gui.core.models.base import Shortcut, TermsModel
from resample_gui.core.models.fits import AfterStep, Fit, SideBySide
from resample_gui.core.models.regression.many_levels import has_many_levels
from resample_gui.core.models.remarks import UNDETERMINED, FitContext
from resample_gui.core.problems import InputError, counted
from resample_gui.core.spec.declaration import Sweep
from resample_gui.core.spec.markers import Rare, ShownWhen, several_predictors
from resample_gui.core.steps.screen import Kept, require_predictors, strongest_first


class PolynomialModel(TermsModel):
    sweeps = ("keep_best", "degree")

    degree: Sweep[Annotated[int, Field(ge=1, le=MOST_DEGREE)]] = Field(
        (1,), title="Degree", description="The highest power of each numeric predictor. 1 is a straight line."
    )
    keep_best: Annotated[Sweep[Annotated[int, Field(ge=1)]] | None, ShownWhen(several_predictors), Rare()] = Field(
        None,
        title="Keep best",
        description="Use only this many predictors: those most correlated with the response in the training rows.",
    )

    @classmethod
    def preset(cls, design: Design) -> dict[str, Any]:
        most = 4 if design.classes else 10 if len(design.names) == 1 else 5
        if design.rows * design.terms(most) > 30_000_000:
            most = 3
        return {"degree": list(range(1, max(1, _highest_degree(design, design.rows // 4, most)) + 1))}

    def check(self, design: Design, training_rows: int) -> None:
        if self.keep_best:
            require_predictors(design, max(self.keep_best), "keep_best")
        asked = max(self.degree)
        if asked == 1:
            return
        if self.keep_best:
            design = design.keep(np.arange(min(max(self.keep_best), len(design.names))))
        if (highest := max(1, _highest_degree(design, training_rows, asked))) < asked:
            distinct = max((distinct_up_to(values, asked + 1) for values in design.numbers), default=0)
            if not design.unshaped.names:
                cause = (
                    f"needs a numeric predictor{' with no curve of its own' if design.names else ''}, but there is none"
                )
            elif distinct <= asked:
                cause = f"needs a predictor with {asked + 1} different values, but the most here is {distinct}"
            else:
                cause = f"has {design.terms(asked):,} coefficients, but a fit has only {counted(training_rows, 'row')}"
            raise InputError(
                f"Degree {asked} {cause}. Use degree {highest}{' or lower' if highest > 1 else ''}.", "degree"
            )

    def width(self, design: Design) -> int:
        if self.keep_best and not design.factors and not design.shapes:
            return 1 + max(self.keep_best) * max(self.degree)
        return design.terms(max(self.degree))

    def fit(self, train: Design, context: FitContext) -> Fit:
        if self.keep_best is None:
            return self._fit_all(train, context)
        ranking = strongest_first(train)
        screens = [Kept(ranking[:count]) for count in self.keep_best]
        return SideBySide([AfterStep(kept, self._fit_all(kept.apply(train), context)) for kept in screens])

    def _fit_all(self, train: Design, context: FitContext) -> Fit:
        if has_many_levels(train):
            return self.fit_many_levels(*self.nested(train), train, context)
        basis = self.basis(train)
        context.remark(UNDETERMINED, basis.undetermined())
        return self.fit_basis(basis, train, context)

    def basis(self, design: Design) -> Basis:
        return Basis(design, Polynomials(design.unshaped, max(self.degree)))

    def nested(self, design: Design) -> tuple[ModelMatrix, list[int]]:
        """With how many of its leading columns each degree uses."""
        model_matrix = ModelMatrix(design, Polynomials(design.unshaped, max(self.degree)))
        return model_matrix, np.searchsorted(model_matrix.orders, self.degree, "right").tolist()

    def shortcut(self, design: Design) -> Shortcut | None:
        return self.share(design) if self.shares_a_basis(design) else None

    def shares_a_basis(self, design: Design) -> bool:
        # Screening is learnt anew in each split, and a basis as wide as the table is determined by no training set.
        return not self.keep_best and self.width(design) < design.rows

    def fit_basis(self, basis: Basis, train: Design, context: FitContext) -> Fit:
        raise NotImplementedError

    def fit_many_levels(self, model_matrix: ModelMatrix, widths: list[int], train: Design, context: FitContext) -> Fit:
        raise NotImplementedError

    def share(self, design: Design) -> Shortcut | None:
        """The shortcut over a basis of all rows. No determined prediction depends on the basis, so nothing leaks."""
        raise NotImplementedError


def _highest_degree(design: Design, training_rows: int, most: int) -> int:
    if not (plain := design.unshaped).names:
        return 1
    varied = 0
    for values in plain.numbers:
        if (varied := max(varied, distinct_up_to(values, most + 1) - 1)) == most:
            break
    return min(varied, (training_rows - design.terms(0)) // len(plain.names))
