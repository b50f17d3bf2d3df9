"""8-bit data is multiplied exactly."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import semiaxis as sx

EPS = np.finfo(float).eps


def exact_covariance(X):
    whole = X.astype(np.int64)
    rows, sums = len(X), whole.sum(axis=0)
    return (rows * (whole.T @ whole) - np.outer(sums, sums)) / (rows * (rows - 1))


@given(
    st.integers(0, 2**32 - 1),
    st.sampled_from([np.uint8, np.int8, np.bool_]),
    st.sampled_from([2, 3, 255, 257, 700, 3001]),
    st.sampled_from([1, 5, 16, 49, 130]),
    st.sampled_from("CF"),
    st.sampled_from([0.001, 0.5, 0.97]),
)
def test_a_covariance_is_right_to_its_last_digits(backend, seed, dtype, rows, cols, order, share):
    """Only the two extremes, whose products are the largest."""
    low, high = (False, True) if dtype is np.bool_ else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    is_high = np.random.default_rng(seed).random((rows, cols)) < share
    X = np.asarray(np.where(is_high, high, low), dtype, order)
    truth = exact_covariance(X)
    sizes = np.sqrt(np.outer(truth.diagonal(), truth.diagonal()))
    assert (
        np.abs(sx.covariance(X) - truth) <= (200 if backend == "numpy" else 8) * EPS * sizes
    ).all()


def test_a_long_run_at_the_far_extreme_does_not_overflow(backend):
    X = np.zeros((200_000, 20), np.uint8)
    X[1000:1300] = 255  # The mean rounds to 0, so each product is 255^2.
    assert_allclose(sx.covariance(X), exact_covariance(X), rtol=1e-13)


@pytest.mark.parametrize("shape", [(1500, 600), (150, 3000)])
@pytest.mark.parametrize("options", [{}, {"center": False}, {"scale": True}])
def test_a_fit_equals_that_of_floats(backend, shape, options):
    X = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    X[:, 1], X[:, 2], X[:, 3:50] = X[:, 0], 7, X[:, 3:50] // 128
    ours, theirs = (sx.PCA(40, **options).fit(data) for data in (X, X.astype(float)))
    assert_allclose(ours.singular_values_, theirs.singular_values_, rtol=1e-11)
    assert_allclose(ours.mean_, theirs.mean_, rtol=1e-14)
    assert_allclose(ours.components_, theirs.components_, atol=1e-7)


@pytest.mark.parametrize("shape", [(300, 12), (12, 300)])
def test_repeated_lines_give_values_of_zero(backend, shape):
    X = np.tile(np.random.default_rng(0).random((shape[0] // 2, shape[1] // 2)) < 0.5, (2, 2))
    values = sx.PCA().fit(X).singular_values_
    truth = np.linalg.svd(X - X.mean(axis=0), compute_uv=False)
    assert_allclose(values, truth, rtol=1e-10, atol=50 * EPS * truth[0])
