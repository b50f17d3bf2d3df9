"""Dask arrays on a local cluster of two processes, beside dask-ml's exact solver."""

import os
from unittest import mock

import numpy as np
import pytest
from numpy.testing import assert_allclose

import semiaxis as sx

da, distributed = pytest.importorskip("dask.array"), pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        mock.patch.dict(os.environ),  # Starting workers sets thread counts there.
        distributed.LocalCluster(n_workers=2, **options) as cluster,
        distributed.Client(cluster),
    ):
        yield


def persisted(n, d, dtype, chunks):
    noise = da.random.default_rng(0).standard_normal((n, d), chunks=(n // chunks, d))
    X = (noise * np.arange(1, d + 1) ** -0.5 + 1).astype(dtype).persist()
    distributed.wait(X)
    return X


@pytest.mark.parametrize("library", ["semiaxis", "dask-ml"])
@pytest.mark.parametrize(
    ("method", "n", "d", "dtype", "chunks"),
    [
        ("fit_transform", 100_000, 30, "float64", 4),
        ("fit", 4_000_000, 16, "float64", 40),
        ("fit", 1_000_000, 100, "float64", 16),
        ("fit_transform", 1_000_000, 100, "float32", 200),
        ("fit", 50_000, 800, "float32", 8),
    ],
)
def test_tall(benchmark, cluster, rows, library, method, n, d, dtype, chunks):
    if rows(n) < n and n != 100_000:
        pytest.skip("one case shows that it runs")
    benchmark.group = f"Dask {method}, {n} x {d} {dtype} in {chunks} chunks"
    benchmark.extra_info.update(
        contender="native" if library == "semiaxis" else "peer", peer="dask-ml"
    )
    if library == "semiaxis":
        model = sx.PCA(10)
    else:
        model = pytest.importorskip("dask_ml.decomposition").PCA(10, svd_solver="full")
    X = persisted(rows(n), d, dtype, chunks)

    def run():
        result = getattr(model, method)(X)
        return result if method == "fit" else distributed.wait(result.persist())

    benchmark.pedantic(run, rounds=3 if library == "semiaxis" or n * d < 1e7 else 1)
    assert_allclose(model.explained_variance_, 1 / np.arange(1, 11), rtol=10 / rows(n) ** 0.5)


def test_wide(benchmark, cluster, rows, report):
    benchmark.group = "Dask fit, 4000 x 40000 float32 in 8 chunks"
    X = persisted(rows(4000), rows(40_000), "float32", 8)
    model = benchmark(sx.PCA(10).fit, X)
    if not benchmark.disabled:
        report(benchmark.group, f"{benchmark.stats['min']:.1f} s, in {model.n_iter_} passes")
    truth = sx.PCA(10).fit(X.compute()).singular_values_
    assert_allclose(model.singular_values_, truth, rtol=2e-5)
