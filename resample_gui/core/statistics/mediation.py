"""How much of a cause's effect on a response passes through other columns."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from resample_gui.core.data.rows import Use, numbers_of
from resample_gui.core.data.table import Table
from resample_gui.core.estimators.paths import Paths
from resample_gui.core.estimators.regression import LinearCoefficients
from resample_gui.core.models.regression.linear import Linear
from resample_gui.core.problems import InputError, counted, quoted
from resample_gui.core.spec.declaration import AnyColumn, NumberColumn, Several, as_list
from resample_gui.core.statistics.base import Statistic
from resample_gui.core.statistics.coefficients import Coefficients

MOST_MEDIATORS = 20


class Mediation(Statistic):
    """The indirect effect through each mediator, the direct effect and their total, from linear regressions."""

    label = "Mediation"
    relates_columns = True
    kind: Literal["mediation"] = "mediation"
    response: NumberColumn = Field(title="Response", description="The outcome.")
    cause: AnyColumn = Field(title="Cause", description="A number, or a category with two values.")
    mediators: Annotated[Several[NumberColumn], Field(max_length=MOST_MEDIATORS)] = Field(
        title="Mediators", description="What the cause may act through. Several stand side by side, not in a chain."
    )
    covariates: Annotated[tuple[AnyColumn, ...], BeforeValidator(as_list)] = Field(
        (), title="Covariates", description="Columns that every regression allows for."
    )

    def uses(self) -> list[Use]:
        uses = [(self.response, "response"), (self.cause, "cause")]
        uses += [(name, field) for field in ("mediators", "covariates") for name in getattr(self, field)]
        for position, (name, field) in enumerate(uses):
            if name in dict(uses[:position]):
                raise InputError(f'"{name}" is named twice, but can play only one part. Remove it from one.', field)
        return uses

    def _cause_term(self, table: Table) -> str:
        cause = table.column(self.cause)
        if cause.distinct < 2 or (cause.kind == "category" and cause.distinct > 2):
            raise InputError(
                f'The cause must be a number that varies or a category with two values, but "{self.cause}" has '
                f"{counted(cause.distinct, 'value')}. Choose another, or filter the rows.",
                "cause",
            )
        return f"{self.cause} = {cause.as_category().levels[1]}" if cause.kind == "category" else self.cause

    def _regression(self, table: Table, response: str, predictors: list[str], terms: list[str]) -> LinearCoefficients:
        """With only the coefficients of these terms."""
        statistic = Coefficients(response=response, predictors=(*predictors, *self.covariates), model=Linear())
        whole = statistic.estimator(table)
        if whole.basis.undetermined():
            raise InputError(
                f"{quoted(sorted(whole.basis.undetermined()))} is constant or follows from the other columns, so the "
                "paths cannot be told apart. Remove it.",
                "mediators",
            )
        wanted = [list(whole.names).index(term) for term in terms]
        return LinearCoefficients(whole.basis, whole.design, whole.unscaling[wanted]).named(*terms)

    def estimator(self, table: Table) -> Paths:
        for name, field in [(self.response, "response"), *((name, "mediators") for name in self.mediators)]:
            numbers_of(table, name, field)
        cause, mediators = self._cause_term(table), list(self.mediators)
        paths = Paths(
            [self._regression(table, name, [self.cause], [cause]) for name in mediators],
            self._regression(table, self.response, [self.cause, *mediators], [*mediators, cause]),
            self._regression(table, self.response, [self.cause], [cause]),
        )
        effect = f"effect of {cause} on {self.response}"
        return paths.named(
            *(f"indirect {effect} through {name}" for name in mediators), f"direct {effect}", f"total {effect}"
        )
