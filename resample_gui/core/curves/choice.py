"""The curves that can be chosen, as the fields that a statistic and a model share."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from resample_gui.core.arrays import Floats
from resample_gui.core.curves.formula import CurveFormula, Plateau, typed_curve
from resample_gui.core.data.expressions import parse
from resample_gui.core.data.tokens import spelt
from resample_gui.core.problems import InputError, counted
from resample_gui.core.rounding import as_given
from resample_gui.core.spec.declaration import Declaration
from resample_gui.core.spec.markers import IsFormula, Labels, ShownWhen

CURVE_LABELS = {
    "dose_response": "Dose–response",
    "michaelis_menten": "Michaelis–Menten",
    "exponential": "Exponential",
    "formula": "A formula of my own",
}
_NO_DOSE, _HIGH_DOSE = "level at no dose", "level at high dose"
_NAMES = {
    "dose_response": "a dose–response curve",
    "michaelis_menten": "a Michaelis–Menten curve",
    "exponential": "an exponential curve",
}
_EQUATIONS = {
    "dose_response": f'"{_HIGH_DOSE}" + ("{_NO_DOSE}" - "{_HIGH_DOSE}") / (1 + (x / EC50) ^ "Hill slope")',
    "michaelis_menten": 'maximum * x / ("half-saturation" + x)',
    "exponential": "plateau + (start - plateau) * exp(-rate * x)",
}
_READY_MADE = {
    "dose_response": CurveFormula(
        # An exponential takes a fifth of the time of a power.
        parse(
            _EQUATIONS["dose_response"].replace(
                '(x / EC50) ^ "Hill slope"', 'exp("Hill slope" * (log(x) - log(EC50)))'
            ),
            {},
        ),
        "x",
        [_NO_DOSE, _HIGH_DOSE, "EC50", "Hill slope"],
        positive=["EC50", "Hill slope"],
        plateaus=[Plateau(_HIGH_DOSE, "highest", "EC50"), Plateau(_NO_DOSE, "lowest", "EC50")],
        key="EC50",
    ),
    "michaelis_menten": CurveFormula(
        parse(_EQUATIONS["michaelis_menten"], {}),
        "x",
        ["maximum", "half-saturation"],
        positive=["half-saturation"],
        plateaus=[Plateau("maximum", "highest", "half-saturation")],
        key="half-saturation",
    ),
    "exponential": CurveFormula(
        parse(_EQUATIONS["exponential"], {}),
        "x",
        ["start", "plateau", "rate"],
        plateaus=[Plateau("plateau", "highest", "rate")],
        key="rate",
    ),
}
_IF_TYPED = ShownWhen(lambda values, _: values.get("curve") == "formula", only=True)


class CurveChoice(Declaration):
    curve: Annotated[Literal["dose_response", "michaelis_menten", "exponential", "formula"], Labels(**CURVE_LABELS)] = (
        Field("dose_response", title="Curve", description="Its shape. Starting values are found for you.")
    )
    expression: Annotated[str | None, IsFormula(of_rows="a * x ^ b"), _IF_TYPED] = Field(
        None,
        title="Formula",
        description="Write x for the predictor. Every other name is a parameter, as in top * x / (k + x) + slope * x.",
    )
    start: Annotated[str | None, _IF_TYPED] = Field(
        None, title="Start at", description="Values to try first, as in a = 1, b = 0.5. They are seldom needed."
    )

    @property
    def curve_name(self) -> str:
        """For mid-sentence."""
        return _NAMES.get(self.curve, f"the curve {self.equation}")

    @property
    def equation(self) -> str:
        return " ".join(_EQUATIONS.get(self.curve, self.expression or "").split())

    def formula(self, predictor: str) -> CurveFormula:
        if self.curve == "formula":
            return typed_curve(self.expression or "", predictor, self.start)
        return _READY_MADE[self.curve]

    def check_predictor(self, name: str, x: Floats, field: str) -> None:
        formula = self.formula(name)
        if formula.positive and x.min() < 0:
            raise InputError(
                f'"{name}" has values below 0, such as {as_given(x.min())}, but {self.curve_name} needs doses '
                f"themselves. If these are logarithms, make a new column on the Data tab, such as 10 ^ {spelt(name)}.",
                field,
            )
        if (distinct := len(np.unique(x))) < (needed := len(formula.parameters)):
            raise InputError(
                f'"{name}" has {counted(distinct, "different value")}, too few for the {needed} parameters of '
                f"{self.curve_name}. Choose a simpler curve.",
                field,
            )
