"""Every kind of input and of setting, beside the same call in scikit-learn."""

import functools
import time

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse
import threadpoolctl
from numpy.testing import assert_allclose
from sklearn import decomposition

import semiaxis as sx
from contract import dense
from datasets import mixed

pytestmark = pytest.mark.peer("scikit-learn")

KINDS = {
    "float64": lambda X: X,
    "float64 by columns": np.asfortranarray,
    "float32": lambda X: X.astype("float32"),
    "float32 by columns": lambda X: np.asfortranarray(X, "float32"),
    "int64": lambda X: (1000 * X).astype("int64"),
    "pandas": lambda X: pd.DataFrame(X).add_prefix("c"),
    "Polars": pl.DataFrame,
    "CSR": lambda X: scipy.sparse.csr_array(X * (X > 2)),
    "CSC": lambda X: scipy.sparse.csc_array(X * (X > 2)),
}
table = functools.lru_cache(maxsize=1)(mixed)


def checked(model, X):
    """scikit-learn's default is an approximation on some of these shapes."""
    Z = dense(X).astype("float64")
    variances = np.var(Z @ model.components_.T, axis=0, ddof=1)
    assert_allclose(model.explained_variance_, variances, rtol=1e-2)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("n", "d"), [(200, 8), (50_000, 120), (200, 6000)])
def test_fit_transform(benchmark, module, rows, n, d, kind):
    benchmark.group = f"PCA(5).fit_transform, {n} x {d} {kind}"
    X, model = KINDS[kind](table(rows(n), rows(d), "float64")), module.PCA(5)
    benchmark(model.fit_transform, X)
    checked(model, X)


@pytest.mark.parametrize(("n", "d"), [(2000, 50), (50_000, 120), (8000, 600)])
def test_on_one_thread(benchmark, module, rows, n, d):
    benchmark.group = f"PCA(5).fit, {n} x {d} float64, on one thread"
    X = table(rows(n), rows(d), "float64")
    with threadpoolctl.threadpool_limits(1), sx.config(threads=1):
        checked(benchmark(module.PCA(5).fit, X), X)


@pytest.mark.parametrize(("n", "d"), [(2000, 50), (50_000, 120), (8000, 600)])
def test_after_a_matrix_product(benchmark, module, rows, n, d):
    """The threads of NumPy's BLAS are then still spinning."""
    benchmark.group = f"PCA(5).fit, {n} x {d} float64, just after a product in NumPy"
    X, square = table(rows(n), rows(d), "float64"), np.ones((300, 300))

    def multiply():
        np.matmul(square, square)

    checked(benchmark.pedantic(lambda: module.PCA(5).fit(X), setup=multiply, rounds=7), X)


@pytest.mark.parametrize("method", ["inverse_transform", "get_covariance", "get_precision"])
@pytest.mark.parametrize(("n", "d"), [(200, 8), (4000, 1500)])
def test_methods_of_a_model(benchmark, module, rows, n, d, method):
    benchmark.group = f"PCA(5).{method}, {n} x {d} float64"
    X = table(rows(n), rows(d), "float64")
    model, theirs = module.PCA(5).fit(X), decomposition.PCA(5)
    vars(theirs).update({x: y for x, y in vars(model).items() if x.endswith("_")})
    arguments = [model.transform(X)] * (method == "inverse_transform")
    result = benchmark(getattr(model, method), *arguments)
    assert_allclose(result, getattr(theirs, method)(*arguments), atol=1e-9)


@pytest.mark.parametrize(
    ("n", "d", "longer"), [(200_000, 100, (10, 1)), (200, 20_000, (1, 10)), (3000, 2000, (10, 1))]
)
def test_ten_times_the_data(report, rows, n, d, longer):
    def seconds(X):
        start = time.perf_counter()
        assert sx.PCA(10).fit(X).n_components_ == 10
        return time.perf_counter() - start

    X = table(rows(n), rows(d), "float32")
    time.sleep(0.15)
    short, long = (min(map(seconds, [data] * 3)) for data in (X, np.tile(X, longer)))
    report(
        "PCA(10).fit in float32, and on ten times the longer side",
        f"{n:>7} x {d:<6}{short * 1e3:8.1f} ms{long * 1e3:8.1f} ms{long / short:6.1f} times",
    )
