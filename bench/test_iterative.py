"""A few components of large, sparse and matrix-free problems, beside ARPACK."""

import functools

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.sparse.linalg import LinearOperator, eigsh, svds
from sklearn import decomposition

import semiaxis as sx
from contract import RTOL
from datasets import documents, with_decay
from matrices import as_operator

pytestmark = pytest.mark.peer("ARPACK")

PEER_RTOL = 1e-3


def by_arpack(X, k):
    """ARPACK's tolerance is on the residual, whose square bounds the error of a value."""
    return decomposition.PCA(k, svd_solver="arpack", tol=RTOL[X.dtype] ** 0.5).fit(X)


@pytest.fixture(
    scope="module",
    params=[
        (
            "100000 x 30000 CSR, 50 a row",
            50,
            lambda rows: documents(rows(100_000), rows(30_000), 50),
        ),
        (
            "100000 x 30000 CSC, 50 a row",
            50,
            lambda rows: documents(rows(100_000), rows(30_000), 50).tocsc(),
        ),
    ],
    ids=["documents", "documents-csc"],
)
def case(request, rows):
    label, k, make = request.param
    X = make(rows)
    return label, X, k, by_arpack(X.astype("float64"), k).singular_values_


def test_fit(benchmark, contender, case):
    label, X, k, truth = case
    benchmark.group = f"PCA({k}).fit, {label}"
    is_peer = contender == "peer"
    pca = benchmark(by_arpack, X, k) if is_peer else benchmark(sx.PCA(k).fit, X)
    assert_allclose(pca.singular_values_, truth, rtol=PEER_RTOL if is_peer else RTOL[X.dtype])


@pytest.mark.parametrize("count", [1, 100_000])
@pytest.mark.peer("scikit-learn")
def test_sparse_transform(benchmark, contender, rows, count):
    benchmark.group = f"PCA(50).transform, {count} x 30000 CSR, 50 a row"
    X = documents(rows(100_000), rows(30_000), 50)
    pca = (decomposition if contender == "peer" else sx).PCA(50).fit(X[:300])
    truth = X[:count] @ pca.components_.T - pca.mean_ @ pca.components_.T
    assert_allclose(benchmark(pca.transform, X[:count]), truth, rtol=0, atol=1e-12)


@pytest.mark.peer("SciPy")
def test_sparse_covariance(benchmark, contender, rows):
    benchmark.group = "covariance, 50000 x 2000 CSR, 40 a row"
    X = documents(rows(50_000), 2000, 40)

    def by_scipy(X):
        mean, n = X.mean(axis=0), X.shape[0]
        return ((X.T @ X).toarray() - n * np.outer(mean, mean)) / (n - 1)

    C = benchmark(by_scipy if contender == "peer" else sx.covariance, X)
    assert_allclose(C, by_scipy(X), rtol=0, atol=1e-13)


@functools.cache
def symmetric_problem(kind, n):
    if kind == "dense":
        return np.cov(with_decay(2 * n, n, "typical", "float64"), rowvar=False)
    links = documents(n, n, 10)
    A = (links + links.T).tocsr()
    if kind == "matvec":
        return LinearOperator(A.shape, A.dot, dtype=A.dtype)
    return as_operator(A) if kind == "operator" else A


@pytest.mark.parametrize(
    ("kind", "n", "k"),
    [
        ("dense", 2000, 50),
        ("dense", 300, 3),
        ("sparse", 100_000, 10),
        ("operator", 100_000, 10),
        ("matvec", 100_000, 10),
    ],
)
def test_top_eigh(benchmark, contender, rows, kind, n, k):
    benchmark.group = f"top_eigh(k={k}), {n} x {n} {kind}"
    A = symmetric_problem(kind, rows(n))
    arpack = functools.partial(eigsh, which="LA", tol=1e-10)
    values, vectors = benchmark(arpack if contender == "peer" else sx.top_eigh, A, k)
    assert_allclose(np.sort(values), arpack(A, k)[0], rtol=1e-10)
    assert np.linalg.norm(A @ vectors - vectors * values, axis=0).max() <= 1e-10 * values.max()


@pytest.mark.parametrize("kind", ["CSR", "operator"])
def test_truncated_svd(benchmark, contender, rows, kind):
    benchmark.group = f"truncated_svd(k=20), 100000 x 30000, 50 a row, {kind}"
    A = documents(rows(100_000), rows(30_000), 50)
    A = as_operator(A) if kind == "operator" else A
    arpack = functools.partial(svds, tol=1e-5)
    U, S, Vh = benchmark(arpack if contender == "peer" else sx.truncated_svd, A, 20)
    assert_allclose(np.sort(S), np.sort(arpack(A, 20)[1]), rtol=1e-10)
    assert_allclose(A @ Vh.T, U * S, rtol=0, atol=1e-10 * S.max())
