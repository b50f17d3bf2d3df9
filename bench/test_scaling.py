"""One thread up to all the CPUs, beside scikit-learn and NumPy on all of them."""

import functools

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import decomposition

import semiaxis as sx
from contract import RTOL, assert_eigh_contract, result_dtype
from datasets import documents, with_decay
from matrices import symmetric
from semiaxis._backend.cpus import usable_cpus

pytestmark = pytest.mark.skipif(sx.backend() == "numpy", reason="the threads are the core's")

PEER_RTOL = 1e-3
CPUS = usable_cpus()
THREADS = [2**power for power in range(CPUS.bit_length()) if 2**power < CPUS] + [CPUS]
SECONDS = {}


@pytest.fixture
def rows(rows):
    """A quick run shrinks twice, since each case runs once for each thread count."""
    return lambda count: rows(rows(count))


@pytest.fixture(params=[*THREADS, "peer"])
def threads(request):
    return request.param


@pytest.fixture
def measure(benchmark, report, threads):
    """Times a call, and checks that the ``arrays`` of its result are those of one thread."""

    def run(label, call, arrays=lambda result: [result]):
        benchmark.group = f"threads, {label}"
        with sx.config(threads=CPUS if threads == "peer" else threads):
            result = benchmark(call)
        if threads not in (1, "peer"):
            with sx.config(threads=1):
                for shared, alone in zip(arrays(result), arrays(call()), strict=True):
                    assert_array_equal(shared, alone)
        if not benchmark.disabled:
            SECONDS[label, threads] = benchmark.stats["min"]
            if threads == "peer" and all((label, count) in SECONDS for count in THREADS):
                times = (f"{SECONDS[label, x] * 1e3:10.4g}" for x in (*THREADS, "peer"))
                counts = ", ".join(map(str, THREADS))
                title = f"The time in ms on {counts} threads, and then the peer's on {CPUS}"
                report(title, f"{label:52}{''.join(times)}")
        return result

    return run


@functools.lru_cache(maxsize=1)
def table(n, d, kind):
    if kind in ("csr", "csc"):
        return documents(n, d, 50).asformat(kind)
    if kind == "uint8":
        return np.clip(with_decay(n, d, "typical", "float32") * 40 + 128, 0, 255).astype(kind)
    return with_decay(n, d, "typical", kind)


def by_peer(X, k):
    """Off tall data, scikit-learn's default is an approximation."""
    solver = "covariance_eigh" if X.shape[0] >= 10 * X.shape[1] else "arpack"
    return decomposition.PCA(k, svd_solver=solver, tol=RTOL[result_dtype(X)] ** 0.5).fit(X)


@functools.cache
def singular_values(n, d, kind, k):
    return by_peer(table(n, d, kind).astype("float64"), k).singular_values_


@functools.lru_cache(maxsize=1)
def eigenproblem(*shape):
    A = symmetric(*shape)
    return A, np.linalg.eigvalsh(A)


def cases(*values):
    """Module scope runs the thread counts of a case together, so its data is made once."""
    return pytest.mark.parametrize(
        "case", values, ids=lambda value: "-".join(map(str, value)), scope="module"
    )


@cases(
    (150, 4, "float64", 2, "auto"),
    (1800, 64, "float64", 10, "auto"),
    (2_000_000, 16, "float64", 4, "auto"),
    (500_000, 100, "float64", 10, "auto"),
    (200_000, 384, "float32", 50, "auto"),
    (70_000, 784, "uint8", 50, "auto"),
    (400, 10_304, "float64", 50, "auto"),
    (2000, 20_000, "float32", 20, "randomized"),
    (10_000, 4000, "float64", 20, "randomized"),
    (100_000, 30_000, "csr", 50, "auto"),
)
def test_fit(measure, rows, case, threads):
    n, d, kind, k, solver = case
    X, truth = table(rows(n), rows(d), kind), singular_values(rows(n), rows(d), kind, k)
    is_peer = threads == "peer"
    pca = measure(
        f"PCA({k}).fit, {n} x {d} {kind}, {solver}",
        lambda: by_peer(X, k) if is_peer else sx.PCA(k, svd_solver=solver).fit(X),
        lambda fitted: [fitted.singular_values_, fitted.components_, fitted.mean_],
    )
    assert_allclose(
        pca.singular_values_, truth, rtol=PEER_RTOL if is_peer else RTOL[result_dtype(X)]
    )


@cases((1800, 64, "float64", 10), (500_000, 100, "float64", 10), (200_000, 384, "float32", 50))
def test_transform(measure, rows, case, threads):
    n, d, kind, k = case
    X = table(rows(n), d, kind)
    pca = (decomposition if threads == "peer" else sx).PCA(k).fit(X[:2000])
    scores = measure(f"PCA({k}).transform, {n} x {d} {kind}", lambda: pca.transform(X))
    truth = (X - pca.mean_.astype("float64")) @ pca.components_.T
    rtol = PEER_RTOL if threads == "peer" else RTOL[scores.dtype]
    assert np.abs(scores - truth).max() <= rtol * np.abs(truth).max()


@cases((1000, 30, "float64"), (5000, 384, "float32"))
def test_covariance(measure, rows, case, threads):
    n, d, kind = case
    X = table(rows(n), d, kind)
    C = measure(
        f"covariance, {n} x {d} {kind}",
        lambda: np.cov(X, rowvar=False, dtype=kind) if threads == "peer" else sx.covariance(X),
    )
    assert_allclose(C, np.cov(X, rowvar=False), rtol=0, atol=RTOL[X.dtype] * C.max())


@cases((64,), (256,), (1000,), (2000,), (20_000, 8))
def test_eigh(measure, rows, case, threads):
    A, truth = eigenproblem(rows(case[0]), *case[1:])
    solve = np.linalg.eigh if threads == "peer" else sx.eigh
    result = measure(f"eigh, {' x '.join(map(str, A.shape))} float64", lambda: solve(A), tuple)
    if threads == "peer":
        assert_allclose(result[0], truth, rtol=0, atol=1e-12 * truth.max())
    else:
        assert_eigh_contract(A, result, truth=truth)
