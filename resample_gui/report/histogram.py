"""Histograms of replicates."""

from dataclasses import dataclass

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.report.chart import Boxes, Colour, Line


@dataclass(frozen=True, eq=False)
class Histogram:
    edges: Floats
    counts: Floats

    @classmethod
    def of(cls, values: Floats, total: int | None = None) -> "Histogram":
        """Bins suit the `total` that will arrive, and keep round edges, so that the bars grow in place."""
        values = values[np.isfinite(values)]
        if not len(values):
            return cls(np.array([0.0, 1.0]), np.zeros(1))
        low, lower, upper, high = np.quantile(values[:50_000], [0, 0.01, 0.99, 1])
        if upper > lower:
            # A few wild replicates must not squeeze the rest into one bar.
            low, high = max(low, 2 * lower - upper), min(high, 2 * upper - lower)
        if high - low <= 1e-12 * abs(high):
            reach = 0.01 * abs(high) or 0.01
            return cls(high + reach * np.array([-10, -1, 1, 10]), np.array([0, len(values), 0.0]))
        bins = float(np.clip(1.5 * (total or len(values)) ** (1 / 3), 6, 50))
        width, start = _round_width(((upper - lower) or (high - low)) / bins), 0.0
        steps = np.diff(np.unique(values[:2000]))
        steps = steps[steps > 1e-6 * width]
        if (
            len(steps)
            and (step := steps.min()) > width / 20
            and np.allclose(steps / step, np.round(steps / step), atol=1e-4)
        ):
            # Values on a lattice get a whole number of its points in each bar, or the bars would alternate.
            width, start = step * max(round(width / step), 1), values[0] - step / 2
        first, last = np.floor((low - start) / width), np.floor((high - start) / width) + 1
        edges = start + width * np.arange(first, last + 1)
        return cls(edges, np.histogram(values, edges)[0].astype(float))

    def bars(self, colour: Colour = "training", label: str = "") -> Boxes:
        gap = 0.04 * np.diff(self.edges)
        return Boxes(
            self.edges[:-1] + gap, self.edges[1:] - gap, 0, self.counts, colour=colour, opacity=0.55, label=label
        )

    @property
    def densities(self) -> "Histogram":
        return Histogram(self.edges, self.counts / max(self.counts.sum(), 1) / np.diff(self.edges))

    def outline(self) -> Line:
        return Line(self.edges.repeat(2), np.concatenate([[0], self.counts.repeat(2), [0]]))

    @property
    def top(self) -> float:
        return 1.08 * float(self.counts.max()) or 1.0


def _round_width(width: float) -> float:
    power = 10 ** np.floor(np.log10(width))
    return float(power * min((1, 2, 2.5, 5, 10), key=lambda step: abs(np.log(step * power / width))))
