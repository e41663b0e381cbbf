"""Every way to the cross-products gives XᵀWX, and leverages give what refitting does."""

import numpy as np
import pytest

from resample_gui.core.data.batch import Batch
from resample_gui.core.linalg.cross_products import CrossProducts
from resample_gui.core.linalg.least_squares import can_leave_out, held_out_residuals, leverages_of, nested_fits
from resample_gui.core.linalg.sparse_products import SparseProducts
from resample_gui.core.linalg.streamed_products import StreamedProducts
from resample_gui.core.running.runner import computing


def matrix_of(rows, width, filled):
    random = np.random.default_rng(rows + width)
    return random.normal(size=(rows, width)) * (random.random((rows, width)) < filled)


@pytest.mark.parametrize("dtype", [np.uint8, float])
@pytest.mark.parametrize("resamples", [1, 7, 20])
@pytest.mark.parametrize(("rows", "width", "filled"), [(30, 4, 1), (2500, 5, 1), (300, 60, 1), (900, 60, 0.03)])
@pytest.mark.parametrize("products", [CrossProducts, SparseProducts])
def test_weighted_products_equal_their_definition(products, rows, width, filled, resamples, dtype):
    x = matrix_of(rows, width, filled)
    weights = np.random.default_rng(0).poisson(1, (resamples, rows)).astype(dtype)
    expected = np.einsum("rn,ni,nj->rij", weights.astype(float), x, x)
    np.testing.assert_allclose(products(x).weighted(weights), expected, atol=1e-9)


@pytest.mark.parametrize("streamed", [False, True])
def test_a_training_set_has_the_products_of_its_rows(streamed):
    x = matrix_of(5000, 6, 1)
    products = CrossProducts(x)
    if streamed:
        products = StreamedProducts(lambda rows: np.ascontiguousarray(x[rows].T), *x.shape)
    batch = Batch.of_tests(5000, [np.arange(0, 5000, 3), np.arange(100, 130)])
    for split, found in enumerate(products.training(batch)[0]):
        np.testing.assert_allclose(found, x[batch.training(split)].T @ x[batch.training(split)], atol=1e-9)


def test_a_held_out_residual_is_that_of_refitting_unless_the_row_alone_sets_a_coefficient():
    data = matrix_of(20, 4, 1)
    data[:, 2] = np.arange(20) == 7
    x, y, uses = data[:, :3], data[:, 3], np.ones((1, 3))
    with computing():
        fit = nested_fits(data.T @ data, np.diag(data.T @ data), uses)
        leverage = leverages_of(x.T, fit.factors, uses)[0]
        found = held_out_residuals(y - x @ fit.coefficients[0], leverage)
    assert np.flatnonzero(~can_leave_out(leverage)).tolist() == [7]
    for row in (0, 12):
        others = np.arange(20) != row
        assert found[row] == pytest.approx(y[row] - x[row] @ np.linalg.lstsq(x[others], y[others])[0])
