"""The lasso, and the elastic net between it and ridge regression."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from resample_gui.core.models.regression.penalised import Penalised


class Lasso(Penalised):
    """Regression with some coefficients shrunk to zero: minimises RSS/2n, or the log loss, + penalty·‖β‖₁."""

    label = "Lasso"
    kind: Literal["lasso"] = "lasso"

    @property
    def lasso_share(self) -> float:
        return 1.0


class ElasticNet(Penalised):
    """A mix of the two penalties, which keeps or drops correlated predictors together."""

    label = "Elastic net"
    kind: Literal["elastic_net"] = "elastic_net"
    mix: float = Field(
        0.5, ge=0, le=1, title="Mix", description="The lasso's share of the penalty. The rest is ridge's."
    )

    @property
    def lasso_share(self) -> float:
        return self.mix

    def particulars(self, shared: Sequence[str] = ()) -> tuple[str, ...]:
        return (*([] if self.mix == 0.5 else [f"mix {self.mix:g}"]), *super().particulars(shared))
