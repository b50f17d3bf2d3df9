import numpy as np
import pytest
from numpy.testing import assert_allclose

import semiaxis as sx
from contract import assert_triplets, standardized
from matrices import correlated, gaussian, with_singular_values

pytestmark = pytest.mark.usefixtures("backend")


def checked_svd(A, k, center=False):
    result = sx.truncated_svd(A, k, center=center)
    assert_triplets(result, standardized(A, center), k, A.dtype)
    return result.S


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (9, 1), (25, 25), (2000, 30), (30, 2000)])
@pytest.mark.parametrize("center", [False, True])
def test_every_shape(dtype, shape, center):
    for k in {1, (min(shape) + 1) // 2, min(shape)}:
        checked_svd(correlated(*shape, dtype), k, center)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("shape", [(900, 40), (41, 900), (41, 40)])
@pytest.mark.parametrize(
    "values",
    [np.geomspace(1, 1e-14, 40), np.geomspace(1, 3e-3, 40), [3, 3, 3, 1e-7, 1e-7], [1], [0]],
    ids=["graded", "mildly-graded", "repeated", "rank-one", "zero"],
)
def test_hard_spectra(dtype, shape, values):
    for k in (4, 30, 40):
        checked_svd(with_singular_values(values, *shape).astype(dtype), k)


@pytest.mark.parametrize("shape", [(50, 7), (7, 50)])
@pytest.mark.parametrize("factor", [1e200, 1e-200])
def test_extreme_magnitudes(shape, factor):
    checked_svd(gaussian(*shape) * factor, 7)


@pytest.mark.parametrize("A", [np.ones((40, 9)), np.eye(12), np.diag([1.0, 0, 2, 0]), np.tri(20)])
def test_matrices_of_exact_structure(A):
    checked_svd(A, A.shape[1])
    checked_svd(A.T, A.shape[1], center=True)


def test_the_singular_values_multiply_to_the_stretch_of_areas():
    assert_allclose(checked_svd(np.array([[3.0, 1], [0, 2]]), 2).prod(), 6, rtol=1e-15)


@pytest.mark.parametrize(("dtype", "value"), [("float32", 3e38), ("float64", 1e308)])
def test_a_singular_value_out_of_range_is_infinite(dtype, value):
    assert sx.truncated_svd(np.full((3, 3), value, dtype), 1).S[0] == np.inf


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("last", [1, 0.3, 0.035, 1e-4])
def test_long_left_vectors_are_orthonormal(dtype, last):
    checked_svd(with_singular_values(np.geomspace(1, last, 12), 3000, 12).astype(dtype), 12)
