"""Matrices that are known only by their products."""

import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose
from scipy.sparse.linalg import LinearOperator, aslinearoperator

import semiaxis as sx
from contract import assert_top_pairs, assert_triplets, standardized
from matrices import SPECTRA, as_operator, correlated, gaussian, symmetric, with_singular_values

pytestmark = [pytest.mark.usefixtures("backend"), pytest.mark.two_backends]

SOLVERS = {
    "truncated_svd": lambda A: sx.truncated_svd(A, 2),
    "top_eigh": lambda A: sx.top_eigh(A, 2),
    "power_iteration": sx.power_iteration,
}
DIAGONAL = 1 / np.arange(1.0, 201)


def self_adjoint(function, **options):
    return LinearOperator((200, 200), function, function, dtype=float, **options)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("shape", [(260, 180), (181, 260)])
@pytest.mark.parametrize("spectrum", SPECTRA)
def test_the_svd_on_hard_spectra(spectrum, shape, dtype):
    A = with_singular_values(SPECTRA[spectrum](180), *shape).astype(dtype)
    assert_triplets(sx.truncated_svd(as_operator(A), 22), A.astype(float), 22, dtype)


@pytest.mark.parametrize("shape", [(1, 1), (1, 8), (8, 1), (300, 140), (140, 300)])
@pytest.mark.parametrize("factor", [1, 1e200, 1e-200])
@pytest.mark.parametrize("center", [False, True])
def test_the_svd_at_any_shape_and_scale(shape, factor, center):
    A = correlated(*shape) * factor
    for k in {1, min(shape)}:
        result = sx.truncated_svd(as_operator(A), k, center=center)
        assert_triplets(result, standardized(A, center), k, "float64")


@pytest.mark.parametrize("mean", [3, 3e3, 1e5])
def test_a_float32_matrix_with_large_means(mean):
    A = (gaussian(500, 160) + mean).astype("float32")
    result = sx.truncated_svd(as_operator(A), 3, center=True)
    assert_triplets(result, standardized(A), 3, "float32")


def test_means_that_drown_the_products_raise_unless_a_tolerance_allows():
    A = gaussian(500, 160) + 1e10
    with pytest.raises(sx.ConvergenceError, match="very large means"):
        sx.truncated_svd(as_operator(A), 3, center=True)
    S = sx.truncated_svd(as_operator(A), 3, center=True, tol=1e-4).S
    assert_allclose(S, np.linalg.svd(standardized(A))[1][:3], rtol=1e-4)


class Bare:
    """Not SciPy's. It works in place, and always returns the same array."""

    shape = (200, 200)

    def __init__(self):
        self.result = np.empty(200)

    def matvec(self, x):
        x *= DIAGONAL
        self.result[:] = x
        return self.result

    rmatvec = matvec


class Subclass(LinearOperator):
    def _matvec(self, x):
        return DIAGONAL * x

    _rmatvec = _matvec


@pytest.mark.parametrize(
    "A",
    [
        Bare(),
        Subclass(float, (200, 200)),
        self_adjoint(lambda x: DIAGONAL * x),
        self_adjoint(lambda x: DIAGONAL * x, matmat=lambda X: DIAGONAL[:, None] * X),
        0.5 * self_adjoint(lambda x: DIAGONAL * x).T + aslinearoperator(np.diag(DIAGONAL / 2)),
    ],
    ids=["bare", "subclass", "functions", "block-product-one-way", "sum"],
)
def test_products_that_take_only_one_dimensional_vectors(A):
    matrix = np.diag(DIAGONAL)
    assert_top_pairs(matrix, sx.top_eigh(A, 4), 4)
    assert_triplets(sx.truncated_svd(A, 4), matrix, 4, "float64")
    assert_allclose(sx.power_iteration(A).eigenvalue, 1, rtol=1e-11)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("container", [as_operator, scipy.sparse.csr_array, scipy.sparse.csc_array])
def test_power_iteration_follows_the_dense_history(container, dtype):
    P = gaussian(400, 400) ** 8 * (gaussian(400, 400, seed=1) > 0)
    P = (P / P.sum(axis=0)).astype(dtype)
    result, dense = (sx.power_iteration(A, history=True) for A in (container(P), P))
    rtol = 1e-5 if dtype == "float32" else 1e-10
    assert result.eigenvector.dtype == dtype
    assert_allclose(result.eigenvector, dense.eigenvector, rtol=0, atol=rtol)
    assert_allclose(result.history.eigenvalues[:5], dense.history.eigenvalues[:5], rtol=rtol)


@pytest.mark.parametrize("container", [as_operator, scipy.sparse.csr_array])
def test_power_iteration_finds_the_dominant_pair_or_raises(container):
    lesser = sx.power_iteration(container(np.diag([1.0, 3, 2])), start=[0, 0, 1])
    assert_allclose(lesser.eigenvalue, 3, rtol=1e-10)
    for A in (np.diag([2.0, -2, 1]), np.array([[0.0, -1], [1, 0]])):
        with pytest.raises(sx.ConvergenceError):
            sx.power_iteration(container(A), max_iter=200)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("good_calls", [0, 9])
@pytest.mark.parametrize(
    ("fault", "error", "cause"),
    [
        (lambda x: 1 / 0, ZeroDivisionError, "raised by A.r?matvec"),
        (lambda x: x[:-1], ValueError, r"to return shape \(200,\)"),
        (lambda x: x * np.nan, ValueError, "returned NaN"),
        (lambda x: x * 1j, ValueError, "real numbers"),
    ],
    ids=["raises", "too-short", "nan", "complex"],
)
def test_a_faulty_product_gives_a_clean_error(solver, good_calls, fault, error, cause):
    calls = iter(range(good_calls))
    A = self_adjoint(lambda x: fault(x) if next(calls, None) is None else DIAGONAL * x)
    with pytest.raises(error, match=cause):
        SOLVERS[solver](A)


@pytest.mark.parametrize("solver", SOLVERS)
def test_a_block_product_of_the_wrong_shape(solver):
    with pytest.raises(ValueError, match=r"A.matmat must return shape \(200, 1\); got \(1, 200\)"):
        SOLVERS[solver](self_adjoint(lambda x: x, matmat=np.transpose))


def test_the_transpose_must_be_there_and_be_right():
    B = gaussian(200, 200)
    with pytest.raises(TypeError, match="must define rmatvec"):
        sx.truncated_svd(LinearOperator(B.shape, B.dot), 2)
    with pytest.raises(ValueError, match="not the transpose"):
        sx.truncated_svd(self_adjoint(B.dot), 2)


def test_a_product_that_changes_is_never_a_quiet_approximation():
    calls, B = iter(range(10**6)), symmetric(200)
    A = self_adjoint(lambda x: DIAGONAL * x + (1e-6 * B @ x if 8 < next(calls) < 14 else 0))
    with pytest.raises(sx.ConvergenceError, match="not linear"):
        sx.top_eigh(A, 2)


def test_an_operator_may_call_the_library():
    pca = sx.PCA(3).fit(correlated(400, 200))
    A = self_adjoint(lambda x: pca.inverse_transform(pca.transform([x + pca.mean_]))[0] - pca.mean_)
    assert_allclose(sx.top_eigh(A, 3).eigenvalues, 1, rtol=1e-10)


def test_pca_needs_the_entries():
    with pytest.raises(TypeError, match="must be an array"):
        sx.PCA(2).fit(as_operator(np.eye(4)))


@pytest.mark.parametrize("container", [np.asarray, scipy.sparse.csr_array, scipy.sparse.lil_matrix])
def test_a_matrix_in_scipys_wrapper_is_taken_as_it_is(container):
    A = container(correlated(60, 20))
    for wrapped, matrix in (aslinearoperator(A), A), (aslinearoperator(A).H, A.T):
        for found, expected in zip(
            sx.truncated_svd(wrapped, 3), sx.truncated_svd(matrix, 3), strict=True
        ):
            np.testing.assert_array_equal(found, expected)


def test_a_subclass_of_scipys_wrapper_keeps_its_own_products():
    class MatrixLinearOperator(type(aslinearoperator(np.eye(2)))):
        def _matmat(self, X):
            return 2 * (self.A @ X)

    assert_allclose(sx.top_eigh(MatrixLinearOperator(np.diag([3.0, 2, 1])), 1).eigenvalues, [6])
