"""Least squares from cross-products, and what leaving out one row does to it."""

from typing import NamedTuple

import numpy as np

from resample_gui.core.arrays import Floats, Mask
from resample_gui.core.linalg.factors import inverse_factors

# Dividing by 1 − leverage loses as many digits as that has leading zeros. Past this, the fit is made without the row.
MOST_LEVERAGE = 1 - 1e-5


class NestedFits(NamedTuple):
    """`coefficients` are (..., candidates, width). `factors` are the inverse Cholesky factors of each XᵀX."""

    coefficients: Floats
    trusted: Mask
    factors: Floats


def nested_fits(grams: Floats, scale: Floats, uses: Floats) -> NestedFits:
    """β = (XᵀX)⁻¹Xᵀy from the cross-products (..., width + 1, width + 1) of X with y as one more column.

    Each candidate `uses` (0 or 1) some leading columns. `scale` is the diagonal that rounding errors are relative to.
    """
    products, width = grams[..., :-1, :-1], grams.shape[-1] - 1
    scale = np.broadcast_to(scale[..., :-1], products.shape[:-1])
    factors, trusted = inverse_factors(products.reshape(-1, width, width), scale.reshape(-1, width))
    factors = factors.reshape(products.shape)
    coefficients = (uses * np.matvec(factors, grams[..., -1, :-1])[..., None, :]) @ factors
    return NestedFits(coefficients, trusted.reshape(products.shape[:-2]), factors)


def leverages_of(columns: Floats, inverse_factor: Floats, uses: Floats) -> Floats:
    """h = xᵀ(XᵀX)⁻¹x as (..., candidates, rows), from columns (..., width, rows)."""
    whitened = inverse_factor @ columns
    return uses @ np.square(whitened, out=whitened)


def can_leave_out(leverage: Floats) -> Mask:
    return leverage < MOST_LEVERAGE


def held_out_residuals(residuals: Floats, leverage: Floats) -> Floats:
    """Each row's residual from the fit without it: e / (1 − h), as in the book's equation 5.2."""
    return residuals / (1 - leverage)
