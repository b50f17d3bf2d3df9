"""The time, error and peak memory of a fit, for both backends, LAPACK and scikit-learn."""

import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import scipy.linalg
import scipy.sparse

import semiaxis as sx
from contenders import CONTENDERS
from contract import RTOL, dense, result_dtype
from datasets import documents, mixed
from footprint import extra_megabytes
from semiaxis._backend import active

PEER_RTOL = 1e-3


def generated(n, d, dtype, k, decay="typical"):
    label = f"{n:,} x {d:,} {dtype}" + ", flat spectrum" * (decay == "flat")
    return label, k, lambda rows: mixed(rows(n), rows(d), dtype, decay)


def public(name):
    if not os.environ.get("SEMIAXIS_DATA"):
        pytest.skip("SEMIAXIS_DATA does not name a folder of public data sets")
    return Path(os.environ["SEMIAXIS_DATA"], name)


def mnist(rows):
    return np.load(public("mnist_test.npz"))["X"][: rows(10_000), :: 784 // rows(784)]


def faces(rows):
    return np.load(public("orl_faces.npz"))["images"].reshape(400, -1)[:, : rows(10_304)]


def cells(rows):
    counts = scipy.sparse.load_npz(public("pbmc3k_counts.npz"))[: rows(2700)]
    return counts.log1p().astype("float32")


CASES = [
    generated(150, 4, "float64", 2),
    generated(1800, 64, "float64", 10),
    generated(2_000_000, 16, "float64", 4),
    generated(500_000, 100, "float64", 10),
    generated(500_000, 100, "float32", 10),
    generated(70_000, 784, "uint8", 50),
    generated(100_000, 768, "float32", 128),
    generated(50_000, 784, "float64", 50),
    generated(5000, 1000, "float64", None),
    generated(2000, 20_000, "float32", 20),
    generated(10_000, 4000, "float64", 20),
    generated(8000, 2000, "float32", 20, "flat"),
    ("50,000 x 2,000 CSR float32", 50, lambda rows: documents(rows(50_000), rows(2000), 140, "f")),
    ("MNIST, 10,000 x 784 uint8", 50, mnist),
    ("MNIST, 10,000 x 784 uint8", None, mnist),
    ("ORL faces, 400 x 10,304 uint8", 50, faces),
    ("pbmc3k, 2,700 x 13,714 CSR float32", 50, cells),
]


@pytest.fixture(scope="module", params=CASES, ids=lambda case: f"{case[0]}-{case[1]}")
def case(request, rows):
    label, k, make = request.param
    X = make(rows)
    Z = dense(X).astype("float64")
    Z -= Z.mean(axis=0)
    if k is None:
        return f"{label}, all", X, scipy.linalg.svdvals(Z)
    squares = np.linalg.eigvalsh(Z.T @ Z if len(Z) >= Z.shape[1] else Z @ Z.T)
    return f"{label}, k={k}", X, np.sqrt(squares[::-1][:k])


def peak_megabytes(contender, X, k, path):
    path.write_bytes(pickle.dumps(X, 5))
    setup = f"import pickle, contenders; X = pickle.load(open({str(path)!r}, 'rb'))"
    try:
        return extra_megabytes(setup, f"contenders.CONTENDERS[{contender!r}](X, {k})", sx.backend())
    finally:
        path.unlink()


@pytest.mark.parametrize("contender", CONTENDERS, indirect=True)
def test_fit(benchmark, pytestconfig, tmp_path, contender, case):
    benchmark.group, X, truth = case
    if contender == "lapack" and scipy.sparse.issparse(X):
        pytest.skip("LAPACK takes no sparse matrix")
    k, dtype, found = len(truth), result_dtype(X), benchmark.extra_info
    errors = np.abs(benchmark(CONTENDERS[contender], X, k) - truth)
    allowed = RTOL[dtype] * truth + 50 * np.finfo(dtype).eps * truth[0]
    found["error"] = float(np.max(errors / allowed))
    if contender == "native" and isinstance(X, np.ndarray) and "gram" in sx.PCA(k).fit(X).solver_:
        # Only float64 input needs float64 products, and the others have twice their rate.
        found["work"] = X.size * min(X.shape) / 2 / (1 if X.dtype == "float64" else 2)
        if program := pytestconfig.getoption("--peak-program"):
            command = [program + sx.backend(), str(active()[1])]
            found["peak"] = float(subprocess.check_output(command))
    if sys.platform == "linux" and (X.size < 1000 or not pytestconfig.getoption("--quick")):
        found["megabytes"] = peak_megabytes(contender, X, k, tmp_path / "X")
    is_ours = contender in ("native", "fallback")
    assert (errors <= (allowed if is_ours else 10 * PEER_RTOL * truth[0])).all()
