"""What every kind of splits provides."""

from typing import ClassVar

from resample_gui.core.data.table import Column
from resample_gui.core.design.design import Design
from resample_gui.core.prediction.plans import Plan
from resample_gui.core.running.draws import Draws
from resample_gui.core.spec.declaration import Declaration


class Splits(Declaration):
    kind: str
    respects_time: ClassVar[bool] = False

    @property
    def columns(self) -> list[str]:
        return []

    def plan(self, design: Design, draws: Draws, columns: list[Column]) -> Plan:
        """`columns` holds the design's rows of `self.columns`."""
        raise NotImplementedError

    def describe(self) -> str:
        """A noun phrase for a sentence."""
        raise NotImplementedError
