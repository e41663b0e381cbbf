"""What a model's `terms` ask for: a curve in one predictor, or an interaction."""

from math import prod
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from resample_gui.core.design.design import MOST_LEVELS, Design
from resample_gui.core.design.interactions import Interaction
from resample_gui.core.design.polynomials import Polynomials, distinct_up_to
from resample_gui.core.design.splines import NaturalSplines, quantile_knots, sorted_predictors
from resample_gui.core.design.terms import Term
from resample_gui.core.problems import InputError, counted, quoted
from resample_gui.core.spec.declaration import Declaration, Several
from resample_gui.core.spec.markers import NamesColumn, StartsWith

MOST_DEGREE, MOST_DF = 30, 100
CurvedColumn = Annotated[str, NamesColumn(("number", "date"), "predictors")]


class Shape(Declaration):
    kind: str
    # Whether it takes the place of its predictor's straight line.
    is_curve: ClassVar[bool] = False
    # Whether other training rows would give it other curves to choose from.
    learns: ClassVar[bool] = False

    @property
    def predictors(self) -> tuple[str, ...]:
        raise NotImplementedError

    @property
    def name(self) -> str:
        """A phrase that can follow "with"."""
        raise NotImplementedError

    def width(self, design: Design) -> int:
        raise NotImplementedError

    def check(self, design: Design) -> None:
        if absent := [name for name in self.predictors if name not in design.predictors]:
            raise InputError(
                f"{quoted(absent)} is not among this model's predictors, so it cannot have {self.name}. Add the "
                "predictor, or remove the term.",
                "terms",
            )

    def term(self, train: Design, every_level: bool) -> Term:
        raise NotImplementedError


class CurveShape(Shape):
    is_curve = True
    column: CurvedColumn = Field(title="Of", description="The predictor that may bend.")

    @property
    def predictors(self) -> tuple[str, ...]:
        return (self.column,)

    def check(self, design: Design) -> None:
        super().check(design)
        if self.column not in design.names:
            raise InputError(f'"{self.column}" is a category, so it cannot have a curve. Remove the term.', "terms")
        if sum(shape.is_curve and shape.predictors == self.predictors for shape in design.shapes) > 1:
            raise InputError(f'"{self.column}" has more than one curve. Keep one of them.', "terms")
        needed = self.width(design) + 1
        if (distinct := distinct_up_to(design.values_of(self.column), needed)) < needed:
            raise InputError(
                f'"{self.column}" has {counted(distinct, "different value")}, but {self.name} needs {needed}. Use a '
                "simpler curve.",
                "terms",
            )


class SplineShape(CurveShape):
    """A natural cubic spline in one predictor, with knots at quantiles of the training rows."""

    label = "Spline"
    learns = True
    kind: Literal["spline"] = "spline"
    df: int = Field(3, ge=1, le=MOST_DF, title="Degrees of freedom", description="How freely the curve may bend.")

    @property
    def name(self) -> str:
        return f"a spline in {self.column}" + ("" if self.df == 3 else f" of {self.df} df")

    def width(self, design: Design) -> int:
        return self.df

    def term(self, train: Design, every_level: bool) -> Term:
        own = train.only(self.predictors)
        return NaturalSplines(own, quantile_knots(sorted_predictors(own), self.df)[0])


class PolynomialShape(CurveShape):
    """Powers of one predictor."""

    label = "Polynomial"
    kind: Literal["polynomial"] = "polynomial"
    degree: int = Field(2, ge=1, le=MOST_DEGREE, title="Degree", description="The highest power.")

    @property
    def name(self) -> str:
        curve = {1: "line", 2: "quadratic", 3: "cubic"}.get(self.degree, f"polynomial of degree {self.degree}")
        return f"a {curve} in {self.column}"

    def width(self, design: Design) -> int:
        return self.degree

    def term(self, train: Design, every_level: bool) -> Term:
        return Polynomials(train.only(self.predictors), self.degree)


class InteractionShape(Shape):
    """Products of predictors, which let the effect of one depend on another."""

    label = "Interaction"
    kind: Literal["interaction"] = "interaction"
    columns: Annotated[Several[str], NamesColumn(prefers="predictors"), StartsWith(2)] = Field(
        title="Of", description="The predictors to multiply."
    )

    @property
    def predictors(self) -> tuple[str, ...]:
        return self.columns

    @property
    def name(self) -> str:
        return " × ".join(self.columns)

    def width(self, design: Design) -> int:
        return prod(len(factor.levels) - 1 for factor in design.factors if factor.name in self.columns)

    def check(self, design: Design) -> None:
        if len(set(self.columns)) < max(len(self.columns), 2):
            raise InputError(
                "An interaction needs two or more different predictors. For a square, use a polynomial.", "terms"
            )
        super().check(design)
        if (width := self.width(design)) > MOST_LEVELS:
            raise InputError(
                f"{self.name} would have {width:,} coefficients, and the limit is {MOST_LEVELS:,}. Merge some levels.",
                "terms",
            )

    def term(self, train: Design, every_level: bool) -> Term:
        return Interaction(train, self.columns, every_level)


AnyShape = Annotated[SplineShape | PolynomialShape | InteractionShape, Field(discriminator="kind")]
