"""Finds the nearest of a set of points: by a k-d tree where they are many for their dimension, else by trying all."""

import numpy as np

from resample_gui.core.arrays import Floats, Ints
from resample_gui.core.running.compiled import kernel
from resample_gui.core.running.stopping import checkpoint

_POINTS_AT_ONCE = 512


def _suits_a_tree(points: int, width: int) -> bool:
    return points > 40 * 2 ** min(width, 40)


def query_seconds(points: int, width: int, wanted: int) -> float:
    if _suits_a_tree(points, width):
        return 1.2e-7 * wanted + 3e-8 * 1.8**width * wanted**0.5
    return 2e-7 * wanted + points * (5e-10 + 4e-11 * width)


class Nearest:
    def __init__(self, points: Floats) -> None:
        self.points, self.squares, self.tree = points, np.vecdot(points, points), None
        if _suits_a_tree(*points.shape):
            from scipy.spatial import KDTree

            checkpoint()
            self.tree = KDTree(points, leafsize=24, balanced_tree=False, compact_nodes=False)

    def query(self, x: Floats, wanted: int, stretch: Floats | None) -> tuple[Floats, Ints, Floats]:
        """Distances to the nearest points in order, which they are, and how near any other could be.

        `stretch` multiplies each row's squared distances along each axis.
        """
        if self.tree is not None:
            distances, found = (each.reshape(len(x), wanted) for each in self.tree.query(x, wanted))
            if stretch is None:
                return distances, found, distances[:, -1]
        else:
            found = self._trying_all(x, wanted)
        squares = self.points.take(found, axis=0)
        squares -= x[:, None]
        np.square(squares, out=squares)
        distances = squares @ np.ones(x.shape[1])
        # Expanding the square loses digits in proportion to the distance from the origin.
        beyond = np.maximum(distances.max(axis=1) - 1e-14 * (self.tree is None) * np.vecdot(x, x), 0)
        if stretch is not None:
            distances, beyond = np.matvec(squares, stretch), beyond * stretch.min(axis=1)
        order = np.argsort(distances, axis=1)
        return np.sqrt(np.take_along_axis(distances, order, 1)), np.take_along_axis(found, order, 1), np.sqrt(beyond)

    def _trying_all(self, x: Floats, wanted: int) -> Ints:
        heaps, found, doubled = np.full((len(x), wanted), np.inf), np.zeros((len(x), wanted), np.intp), -2 * x
        for first in range(0, len(self.points), _POINTS_AT_ONCE):
            checkpoint()
            some = slice(first, first + _POINTS_AT_ONCE)
            _keep_least(doubled @ self.points[some].T, self.squares[some], first, heaps, found)
        return found


@kernel()
def _keep_least(products: Floats, squares: Floats, first: int, heaps: Floats, found: Ints) -> None:
    """Each row's heap has the farthest of its nearest points on top, where any nearer one replaces it."""
    size = heaps.shape[1]
    for row in range(len(heaps)):
        farthest = heaps[row, 0]
        for point in range(len(squares)):
            distance = products[row, point] + squares[point]
            if distance < farthest:
                at, child = 0, 1
                while child < size:
                    child += child + 1 < size and heaps[row, child + 1] > heaps[row, child]
                    if heaps[row, child] <= distance:
                        break
                    heaps[row, at], found[row, at] = heaps[row, child], found[row, child]
                    at, child = child, 2 * child + 1
                heaps[row, at], found[row, at] = distance, first + point
                farthest = heaps[row, 0]
