"""Scores, the covariance and small singular values, beside scikit-learn and NumPy."""

import functools

import numpy as np
import pytest
import scipy.linalg
from numpy.testing import assert_allclose
from sklearn import decomposition

import semiaxis as sx
from contract import RTOL, assert_svd_contract
from matrices import correlated, in_mixed_units, spiked, with_singular_values

pytestmark = pytest.mark.peer("scikit-learn")

PEER_RTOL = 1e-3


@functools.lru_cache(maxsize=1)
def problem(n, d, dtype):
    """The data, its centred form in float64, and the singular values of that."""
    X = correlated(n, d)
    if dtype == "uint8":
        X = np.clip(X * (40 / X.std()) + 128, 0, 255)
    X = X.astype(dtype)
    Z = X - X.mean(axis=0, dtype=np.float64)
    squares = np.linalg.eigvalsh(Z.T @ Z if n >= d else Z @ Z.T)[::-1]
    return X, Z, np.sqrt(np.maximum(squares, 0))


def cases(*values):
    return [pytest.param(value, id="-".join(map(str, value))) for value in values]


@pytest.fixture(
    scope="module",
    params=cases(
        (150, 4, "float64", 2),
        (1800, 64, "float64", 10),
        (2_000_000, 16, "float64", 4),
        (500_000, 100, "float64", 10),
        (500_000, 100, "float32", 10),
        (70_000, 784, "uint8", 50),
        (400, 10_304, "float64", 50),
    ),
)
def case(request):
    return request.param


def test_transform(benchmark, contender, rows, case):
    n, d, dtype, k = case
    benchmark.group = f"PCA({k}).transform, {n} x {d} {dtype}"
    X, Z, _ = problem(rows(n), d, dtype)
    pca = (decomposition if contender == "peer" else sx).PCA(k).fit(X)
    scores, truth = benchmark(pca.transform, X), Z @ pca.components_.T
    rtol = PEER_RTOL if contender == "peer" else RTOL[scores.dtype]
    assert np.abs(scores - truth).max() <= rtol * np.abs(truth).max()


@pytest.mark.peer("NumPy")
def test_covariance(benchmark, contender, rows):
    benchmark.group = "covariance, 300000 x 50 float64"
    X, Z, _ = problem(rows(300_000), 50, "float64")
    C = benchmark(
        functools.partial(np.cov, rowvar=False) if contender == "peer" else sx.covariance, X
    )
    assert_allclose(C, Z.T @ Z / (len(X) - 1), rtol=0, atol=1e-13 * C.max())


@pytest.mark.peer("scikit-learn's full SVD")
def test_fit_with_tiny_singular_values(benchmark, contender, rows):
    benchmark.group = "PCA().fit, 50000 x 100 float64, singular values down to 1e-12"
    X = with_singular_values(np.geomspace(1, 1e-12, 100), rows(50_000), 100)
    pca = decomposition.PCA(svd_solver="full") if contender == "peer" else sx.PCA()
    benchmark(pca.fit, X)
    assert_svd_contract(pca.singular_values_, pca.components_, X - X.mean(axis=0))


@pytest.mark.parametrize(
    ("kind", "n", "d", "k"),
    [
        ("columns in mixed units", 200_000, 30, None),
        ("columns in mixed units", 30_000, 200, None),
        ("rank 10 over faint noise", 30_000, 200, None),
        ("rank 10 over faint noise", 3000, 1500, 50),
    ],
)
def test_fit_with_small_values(benchmark, contender, module, rows, kind, n, d, k):
    benchmark.group = f"PCA({k or ''}).fit, {n} x {d} float64, {kind}"
    n, d = rows(n), rows(d)
    X = in_mixed_units(n, d, decades=5) if "units" in kind else spiked(n, d, 10, noise=1e-3)
    pca = benchmark(module.PCA(k).fit, X)
    if contender == "peer":  # Its default misses the small values.
        assert_allclose(pca.explained_variance_[0], sx.PCA(1).fit(X).explained_variance_[0])
    else:
        assert_svd_contract(pca.singular_values_, pca.components_, X - X.mean(axis=0))


@pytest.mark.peer("SciPy's full SVD")
def test_truncated_svd(benchmark, contender, rows):
    benchmark.group = "truncated_svd(k=20), 20000 x 500 float64"
    _, Z, truth = problem(rows(20_000), 500, "float64")
    if contender == "peer":
        U, S, Vh = benchmark(scipy.linalg.svd, Z, full_matrices=False)
    else:
        U, S, Vh = benchmark(sx.truncated_svd, Z, 20)
    assert_allclose(S[:20], truth[:20], rtol=1e-10)
    assert_allclose(Z @ Vh[:20].T, U[:, :20] * S[:20], rtol=0, atol=1e-10 * S[0])
