"""Powers of the numeric predictors."""

from collections.abc import Iterator
from itertools import accumulate

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.data.expressions import Call, Node
from resample_gui.core.design.design import Design
from resample_gui.core.design.terms import Coefficient, Curves
from resample_gui.core.linalg.scaling import typical
from resample_gui.core.running.compiled import kernel
from resample_gui.core.running.runner import across_cores
from resample_gui.core.running.stopping import checkpoint


def distinct_up_to(values: Floats, enough: int) -> int:
    """How many distinct values there are, counting no further than `enough`."""
    if len(set(values[: 20 * enough].tolist())) >= enough:
        return enough
    return min(len(np.unique(values)), enough)


class Polynomials(Curves):
    """Orthogonal polynomials of each numeric predictor, by Stieltjes' three-term recurrence.

    pₖ₊₁(x) = ((x − shiftₖ) pₖ(x) − backₖ pₖ₋₁(x)) × gainₖ, where shiftₖ is the mean of x pₖ², gainₖ gives pₖ₊₁ a mean
    square of 1, and backₖ is 1 / gainₖ₋₁ (Forsythe, 1957). They span the same models as raw powers, which lose every
    digit by degree 10.
    """

    def __init__(self, design: Design, degree: int) -> None:
        super().__init__(design, degree)
        self.centre, self.unit = np.zeros((2, len(design.names), 1))
        self.shift, self.back, self.gain = np.zeros((3, degree, len(design.names), 1))
        self.gain[0] = 1
        # A straight line needs only a rough centre and scale, which a sample gives wherever it shows any variation.
        parts = (design if degree > 1 else design.sample(500)).parts()
        edges = list(accumulate(map(len, parts), initial=0))
        cells = degree * sum(part.size for part in parts)
        across_cores(lambda at: self._learn(parts[at], slice(edges[at], edges[at + 1])), range(len(parts)), cells)
        for position in np.flatnonzero(self.unit == np.inf):
            self.unit[position] = 1 / (np.ptp(design.numbers[position]) or 1)

    def _learn(self, numbers: Floats, at: slice) -> None:
        self.centre[at] = typical(numbers)[:, None]
        x = numbers - self.centre[at]
        self.unit[at] = 1 / np.abs(x).max(axis=1, keepdims=True)
        if self.order == 1:
            return
        x *= self.unit[at]
        distinct = np.array([[distinct_up_to(values, self.order + 1)] for values in numbers])
        x[distinct[:, 0] == 1] = 0
        before, current, size, rows = np.zeros_like(x), np.ones_like(x), np.zeros((len(x), 1)), x.shape[1]
        for power in range(self.order):
            checkpoint()
            raised = x * current
            shift = np.vecdot(raised, current)[:, None] / rows
            raised -= shift * current + size * before
            self.shift[power, at], self.back[power, at] = shift, size
            size = np.sqrt(np.vecdot(raised, raised)[:, None] / rows)
            self.gain[power, at] = gain = ((power + 1 < distinct) & (size > 0)) / (size + 1e-300)
            before, current = current, raised * gain

    def expand(self, numbers: Floats | list[Floats], out: Floats) -> None:
        x = out[0] if self.order == 1 else np.empty_like(out[0])
        if isinstance(numbers, list):
            for values, centre, unit, scaled in zip(numbers, self.centre.flat, self.unit.flat, x):
                _rescale(values, centre, unit, scaled)
        else:
            np.multiply(np.subtract(numbers, self.centre, out=x), self.unit, out=x)
        if self.order > 1:
            np.multiply(x - self.shift, self.gain, out=out)
            back = self.back * self.gain
            for power in range(1, self.order):
                out[power] *= out[power - 1]
                out[power] -= back[power] * out[power - 2] if power > 1 else back[power]

    def coefficients(self) -> list[Coefficient]:
        powers, found = self._powers(self.centre), []
        for position, name in enumerate(self.names):
            at, weights = np.arange(position, len(self.owners), len(self.names)), powers[:, position].T
            found += [Coefficient("", "intercept", at, weights[0]), Coefficient(name, name, at, weights[1])]
            found += [Coefficient(name, f"{name}^{power}", at, weights[power]) for power in range(2, self.order + 1)]
        return found

    def summands(self, beta: Floats) -> Iterator[tuple[float, Node]]:
        """A curve is in powers of the distance from a middle value, since raw powers would lose digits."""
        origins = self.centre if self.order > 1 else np.zeros_like(self.centre)
        slopes = np.einsum("op,opk->pk", beta.reshape(self.order, -1), self._powers(self.centre - origins))
        for name, origin, own in zip(self.names, origins[:, 0].tolist(), slopes):
            x = Call("-", (name, origin)) if origin else name
            yield from ((own[0], 1.0), (own[1], x))
            yield from ((own[power], Call("^", (x, float(power)))) for power in range(2, self.order + 1))

    def _powers(self, centre: Floats) -> Floats:
        """(order, predictors, order + 1): each polynomial's coefficients of 1, x, x², …, about this centre."""
        before, current = np.zeros((2, len(self.centre), self.order + 1))
        current[:, 0] = 1
        polynomials = []
        for shift, back, gain in zip(self.shift, self.back, self.gain):
            raised = (np.roll(current, 1, axis=1) - centre * current) * self.unit
            before, current = current, (raised - shift * current - back * before) * gain
            polynomials.append(current)
        return np.array(polynomials)


@kernel()
def _rescale(values: Floats, centre: float, unit: float, out: Floats) -> None:
    for i in range(len(values)):
        out[i] = (values[i] - centre) * unit
