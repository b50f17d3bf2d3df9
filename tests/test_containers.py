"""Any dtype, strides and container give the result of a plain float array."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import semiaxis as sx
from contract import RTOL, result_dtype, standardized
from matrices import LAYOUTS, correlated, gaussian

pytestmark = pytest.mark.usefixtures("backend")
SHAPES = [(1101, 37), (21, 601)]


def assert_same_results(X, plain, backend):
    """Bit for bit on the native backends, which pack every input into one form."""
    for ours, expected in zip(results(X), results(plain), strict=True):
        assert ours.dtype == expected.dtype
        slack = RTOL[ours.dtype] if backend == "numpy" else 0
        assert np.abs(ours - expected).max() <= slack * np.abs(expected).max()


def results(X):
    pca = sx.PCA(3)
    return pca.fit_transform(X), pca.components_, sx.covariance(X), sx.truncated_svd(X, 2).U


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("dtype", ["float32", "float64", "int16"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(backend, shape, dtype, layout):
    plain = (correlated(*shape) * 100).astype(dtype)
    X = LAYOUTS[layout](plain)
    assert_same_results(X, plain, backend)
    assert_array_equal(X, plain)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("dtype", [*"?bhilqBHILQ", "float16", "longdouble", ">f2", ">i8", "object"])
@pytest.mark.parametrize("order", "CF")
def test_dtypes(backend, shape, dtype, order):
    values = np.round(correlated(*shape) * 20)
    X = np.asarray(np.abs(values) if dtype in "BHILQ" else values, order=order).astype(dtype)
    # Bytes are multiplied exactly, which floats are not. test_bytes.py compares the two.
    plain = X.astype(X.dtype if X.itemsize == 1 else result_dtype(X), order="C")
    assert_same_results(X, plain, backend)


def test_every_finite_float16():
    values = np.arange(2**16, dtype=np.uint16).view(np.float16)
    values = values[np.isfinite(values)][:, None]
    identity = sx.PCA(center=False).fit(np.ones((2, 1), np.float32))
    assert_array_equal(identity.transform(values), values)


@pytest.mark.parametrize(
    ("dtype", "offset"), [("int64", 2**53 - 100), ("int64", -(2**53)), ("uint64", 2**63)]
)
def test_large_integers_are_no_worse_than_float64(dtype, offset):
    X = np.random.default_rng(0).integers(0, 100, (500, 4)).astype(dtype) * (
        1 + abs(offset) // 2**54
    )
    X += np.array(offset, dtype)
    Z = standardized(X.astype(np.float64) - float(offset))
    assert_allclose(sx.covariance(X), Z.T @ Z / 499, rtol=1e-12)


@pytest.mark.parametrize("source", [(1, 1), (1, 300), (600, 1)])
def test_broadcast_arrays(backend, source):
    pca = sx.PCA(2).fit(gaussian(50, 300))
    for X in (np.broadcast_to(gaussian(*source), (600, 300))[:rows] for rows in (2, 257, 600)):
        plain = X.copy(order="C")
        assert_allclose(sx.covariance(X), sx.covariance(plain), rtol=1e-13)
        assert_allclose(sx.covariance(X.T), sx.covariance(plain.T), rtol=1e-13)
        assert_allclose(sx.PCA(1).fit(X).singular_values_, sx.PCA(1).fit(plain).singular_values_)
        assert_allclose(pca.transform(X), pca.transform(plain), rtol=0, atol=1e-13)


def test_memory_map(backend, tmp_path):
    plain = correlated(500, 9)
    np.save(tmp_path / "data.npy", plain)
    assert_same_results(np.load(tmp_path / "data.npy", mmap_mode="r"), plain, backend)


@pytest.mark.parametrize(
    "container",
    [
        np.ndarray.tolist,
        pd.DataFrame,
        lambda X: pd.DataFrame(X, dtype="Float64"),
        np.ma.masked_invalid,
        memoryview,
    ],
    ids=["list", "data-frame", "nullable-data-frame", "nothing-masked", "buffer"],
)
def test_other_containers(backend, container):
    plain = correlated(50, 9)
    assert_same_results(container(plain), plain, backend)
