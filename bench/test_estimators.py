"""The rest of the estimators' methods, and small calls, beside scikit-learn's."""

import functools
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from sklearn import decomposition

from matrices import correlated, gaussian, sparse_counts

pytestmark = pytest.mark.peer("scikit-learn")

data = functools.lru_cache(maxsize=1)(correlated)


def top_variances(X, k):
    return np.linalg.eigvalsh(np.cov(X, rowvar=False))[::-1][:k]


@pytest.mark.parametrize("whiten", [False, True])
def test_transform_of_one_row(benchmark, module, whiten):
    benchmark.group = f"PCA(32, whiten={whiten}).transform, 1 x 384 float32"
    X = data(5000, 384, "float32")
    pca = module.PCA(32, whiten=whiten).fit(X)
    truth = (X[:1] - pca.mean_) @ pca.components_.T / pca.explained_variance_ ** (whiten / 2)
    assert_allclose(benchmark(pca.transform, X[:1].copy()), truth, atol=1e-4)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(
    ("n", "d", "size"), [(300, 20, 1), (20_000, 100, 200), (40_000, 384, 5000)]
)
def test_partial_fit(benchmark, module, rows, n, d, size, dtype):
    benchmark.group = f"IncrementalPCA(10), {n} x {d} {dtype} in batches of {size}"
    X = data(rows(n), d, dtype)

    def feed():
        model = module.IncrementalPCA(10).partial_fit(X[: max(size, 10)])
        for first in range(max(size, 10), len(X), size):
            model.partial_fit(X[first : first + size])
        return model.explained_variance_

    rtol = 0.5 if module is decomposition else 2e-5  # scikit-learn's is an approximation.
    assert_allclose(benchmark(feed), top_variances(X, 10), rtol=rtol)


@pytest.mark.parametrize(("n", "d", "k"), [(150, 4, 2), (200_000, 20, 5), (20_000, 784, 50)])
def test_score(benchmark, module, rows, n, d, k):
    benchmark.group = f"PCA({k}).score, {n} x {d} float64"
    X = data(max(rows(n), d), d)
    pca = module.PCA(k, svd_solver="covariance_eigh").fit(X)
    variances = np.r_[pca.explained_variance_, [pca.noise_variance_] * (d - k)]
    truth = -(d * (1 - 1 / len(X)) + np.log(2 * np.pi * variances).sum()) / 2
    assert_allclose(benchmark(pca.score, X), truth, rtol=1e-9)


def test_most_likely_count(benchmark, module, rows):
    benchmark.group = "PCA('mle').fit, 5000 x 100 float64"
    X = gaussian(rows(5000), 7) @ gaussian(7, 100, seed=1) + gaussian(rows(5000), 100, seed=2)
    assert benchmark(module.PCA("mle").fit, X).n_components_ == 7


def test_truncated_svd_of_sparse_counts(benchmark, module, rows):
    benchmark.group = "TruncatedSVD(20).fit_transform, 20000 x 2000 CSR"
    X = sparse_counts(rows(20_000), 2000, 0.05)
    model = module.TruncatedSVD(20, algorithm="arpack", tol=1e-5 * (module is decomposition))
    scores = benchmark(model.fit_transform, X)
    assert_allclose(np.linalg.norm(scores, axis=0), model.singular_values_, rtol=1e-8)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame], ids=["pandas", "polars"])
@pytest.mark.parametrize("n", [150, 500_000])
def test_fit_of_a_mixed_frame(benchmark, module, rows, frame, n):
    benchmark.group = f"PCA(5).fit, {n} x 20 {frame.__module__.split('.')[0]} frame of mixed types"
    X = (data(rows(n), 20) * 100).round()
    table = frame({f"c{j}": X[:, j].astype("int32" if j % 2 else "float64") for j in range(20)})
    assert_allclose(benchmark(module.PCA(5).fit, table).explained_variance_, top_variances(X, 5))


def test_import(report, tmp_path):
    code = "import numpy, timeit; print(timeit.timeit('from semiaxis import PCA', number=1))"
    cached = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(tmp_path)}
    command = [sys.executable, "-c", code]
    seconds = [float(subprocess.check_output(command, env=cached)) for _ in range(5)]
    report("Importing PCA", f"{min(seconds) * 1e3:.1f} ms beyond NumPy's import")
    assert min(seconds) > 0
