"""The interface of eigh: NumPy's conventions, subsets and errors."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import semiaxis as sx
from contract import assert_eigenvalues, assert_eigh_contract
from matrices import LAYOUTS, gaussian, symmetric

pytestmark = pytest.mark.usefixtures("backend")
METHODS = ["auto", "jacobi", "qr", "divide"]


@pytest.mark.parametrize("method", METHODS)
def test_the_worked_two_by_two(method):
    result = sx.eigh([[9, 4], [4, 3]], method=method)
    assert_allclose(result.eigenvalues, [1, 11], rtol=4e-15)
    assert_allclose(result.eigenvectors[:, 1], np.array([2, 1]) / np.sqrt(5), rtol=1e-15)


@pytest.mark.parametrize("shape", [(1,), (5,), (1, 4), (37, 3), (2, 3, 6), (3, 1, 2, 40), (19, 1)])
@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "int16", "bool"])
def test_shapes_and_result_types(shape, dtype):
    A = (symmetric(*shape) * 3).astype(dtype)
    assert_eigh_contract(A, sx.eigh(A))
    assert_eigenvalues(A, sx.eigvalsh(A))


@pytest.mark.parametrize("shape", [(0, 0), (3, 0, 0), (0, 4, 4), (2, 0, 1, 1)])
@pytest.mark.parametrize("dtype", ["float32", "int64"])
def test_empty_input(shape, dtype):
    A = np.zeros(shape, dtype)
    for ours, theirs in zip(
        (*sx.eigh(A), sx.eigvalsh(A)), (*np.linalg.eigh(A), np.linalg.eigvalsh(A)), strict=True
    ):
        assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)


@pytest.mark.parametrize("shape", [(3,), (70,), (21, 3), (21, 12)])
@pytest.mark.parametrize("method", METHODS)
def test_only_the_named_triangle_is_used(shape, method):
    A = symmetric(*shape)
    lower = np.where(np.tri(shape[-1], dtype=bool), A, np.nan)
    for result in (
        sx.eigh(lower, method=method),
        sx.eigh(lower.swapaxes(-1, -2), "U", method=method),
    ):
        assert_eigh_contract(A, result)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("shape", [(45,), (20, 3), (20, 11)])
def test_the_layout_changes_nothing(layout, shape):
    A = symmetric(*shape)
    arranged = LAYOUTS[layout](A)
    for ours, expected in zip(sx.eigh(arranged), sx.eigh(A), strict=True):
        assert_array_equal(ours, expected)
    assert_array_equal(arranged, A)


@pytest.mark.parametrize("shape", [(9,), (60,), (20, 9)])
@pytest.mark.parametrize("subset", [(0, 0), (0, 3), (2, 6), (8, 8), (0, 8)])
@pytest.mark.parametrize("method", METHODS)
def test_subsets(shape, subset, method):
    A = symmetric(*shape)
    result = sx.eigh(A, subset_by_index=subset, method=method)
    values = sx.eigvalsh(A, subset_by_index=subset, method=method)
    assert values.shape == result.eigenvalues.shape == (*shape[:-1], subset[1] - subset[0] + 1)
    assert_eigh_contract(A, result, subset[0])
    assert_eigenvalues(A, values, subset[0])


def test_complex_input_goes_to_numpy():
    A = gaussian(2, 5, 5) + 1j * gaussian(2, 5, 5, seed=1)
    values, vectors = np.linalg.eigh(A, "U")
    result = sx.eigh(A, "U", subset_by_index=(1, 2))
    assert_array_equal(result.eigenvalues, values[:, 1:3])
    assert_array_equal(result.eigenvectors, vectors[..., 1:3])
    assert_array_equal(sx.eigvalsh(A), np.linalg.eigvalsh(A))


@pytest.mark.parametrize("solve", [sx.eigh, sx.eigvalsh])
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("value", "word"), [(np.nan, "NaN"), (-np.inf, "infinity")])
@pytest.mark.parametrize("n", [3, 10, 70])
def test_nan_and_infinity_are_located(solve, method, value, word, n):
    A = symmetric(20, n)
    A[17, 2, 1] = value
    with pytest.raises(ValueError, match=f"{word} at row 2, column 1 of matrix 17$"):
        solve(A, method=method)
    with pytest.raises(ValueError, match=f"{word} at row 1, column 2$"):
        solve(A[17].T, "U", method=method)
