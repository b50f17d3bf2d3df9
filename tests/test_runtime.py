"""Backends, threads, forks, interrupts and memory."""

import ctypes
import mmap
import os
import platform
import tempfile
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal

import semiaxis as sx
from matrices import correlated, gaussian, sparse_counts, symmetric, with_singular_values
from processes import on_linux, output_of, run_python, with_native
from semiaxis._backend import Backend, active, loader

forks_during_work = pytest.mark.skipif(
    "libasan" in os.environ.get("LD_PRELOAD", ""),
    reason="AddressSanitizer's own allocator can stay locked in the child",
)


def test_the_compiled_modules_are_there_when_required():
    if os.environ.get("SEMIAXIS_REQUIRE_NATIVE") != "1":
        pytest.skip("SEMIAXIS_REQUIRE_NATIVE is not set")
    assert loader.available()[0] != "numpy"


def test_each_backend_has_the_whole_protocol(backend):
    functions = [name for name in vars(Backend) if not name.startswith("_")]
    assert all(callable(getattr(active()[0], name)) for name in functions)
    assert sx.backend() == backend


def test_show_config(backend, capsys):
    with sx.config(threads=3):
        sx.show_config()
    lines = dict(line.split(maxsplit=1) for line in capsys.readouterr().out.splitlines())
    assert lines["backend"].startswith(backend)
    assert lines["threads"] == "3"


def test_config_nests_restores_and_stays_in_its_thread():
    before = sx.backend(), active()[1]
    with ThreadPoolExecutor(1) as pool, sx.config(backend="numpy"), sx.config(threads=77):
        assert (sx.backend(), active()[1]) == ("numpy", 77)
        assert pool.submit(lambda: (sx.backend(), active()[1])).result() == before
    with pytest.raises(KeyError), sx.config(backend="numpy", threads=5):
        raise KeyError
    assert (sx.backend(), active()[1]) == before


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"backend": "cuda"}, ValueError, "must be one of"),
        (
            {"backend": "avx2" if "neon" in loader.available() else "neon"},
            ValueError,
            "not available",
        ),
        ({"threads": 0}, ValueError, "at least 1"),
        ({"threads": 1.5}, TypeError, "integer"),
    ],
)
def test_bad_config(options, error, cause):
    with pytest.raises(error, match=cause), sx.config(**options):
        pass


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({"SEMIAXIS_NUM_THREADS": "3", "OMP_NUM_THREADS": "5"}, 3),
        ({"OMP_NUM_THREADS": "5,2"}, 5),
        pytest.param({"OMP_NUM_THREADS": "many"}, 1, marks=on_linux),
    ],
)
def test_default_thread_count(variables, expected):
    code = """
        import os, semiaxis._backend
        if hasattr(os, "sched_setaffinity"):
            os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        print(semiaxis._backend.active()[1])
    """
    assert output_of(code, **variables) == str(expected)


def test_backend_from_the_environment():
    code = "import semiaxis as sx; print(sx.backend())"
    assert output_of(code) == loader.available()[0]
    assert output_of(code, SEMIAXIS_BACKEND="numpy") == "numpy"
    assert "SEMIAXIS_BACKEND must be one of" in run_python(code, SEMIAXIS_BACKEND="gpu").stderr


def test_an_unrequested_fallback_warns_once():
    code = """
        import sys
        for name in ("cpu", "baseline", "avx2", "avx512", "neon"):
            sys.modules["semiaxis._backend._" + name] = None
        import semiaxis as sx
        print(sx.backend(), sx.covariance([[0], [2]]), sx.PCA().fit([[0], [2]]).mean_)
    """
    process = run_python(code)
    assert process.stdout.strip() == "numpy [[2.]] [1.]"
    assert process.stderr.count("FallbackWarning") == 1
    assert run_python(code, SEMIAXIS_BACKEND="numpy").stderr == ""


def threaded_results():
    tall, wide = gaussian(40_000, 30), gaussian(150, 3000).astype("float32")
    yield sx.covariance(tall, weights=tall[:, 0] ** 2)
    yield sx.covariance(gaussian(1000, 600))
    yield sx.PCA(7).fit_transform(tall.astype("float32"))
    yield sx.PCA(7, scale=True).fit_transform(wide)
    yield sx.truncated_svd(with_singular_values(np.geomspace(1, 1e-12, 150), 800, 150), 150).U
    for X in (gaussian(3000, 2200) / np.arange(1, 2201), sparse_counts(9000, 2100, 0.03)):
        for data in (X, X.T):
            yield sx.PCA(9, svd_solver="arpack", scale=data is X, tol=0.01).fit_transform(data)
    yield sx.covariance(X)
    yield sx.PCA(3, svd_solver="power", tol=0.01).fit(X).components_
    yield sx.power_iteration(X[:2100].T).eigenvector
    yield sx.top_eigh(sx.covariance(X), 5).eigenvectors
    yield sx.power_iteration(gaussian(700, 700) ** 2).eigenvector
    yield sx.eigh(symmetric(3000, 5)).eigenvectors
    yield sx.eigh(symmetric(5, 90)).eigenvectors
    yield sx.eigvalsh(symmetric(700))
    yield sx.eigh(symmetric(700), subset_by_index=(600, 699)).eigenvectors
    yield sx.eigh(symmetric(700)).eigenvectors
    for method in ("jacobi", "qr"):
        yield sx.eigh(symmetric(200), method=method).eigenvectors


@pytest.mark.two_backends
def test_the_thread_count_changes_no_bit(native_backend):
    with sx.config(threads=1):
        expected = list(threaded_results())
    for threads in (2, 3, 16):
        with sx.config(threads=threads):
            for ours, serial in zip(threaded_results(), expected, strict=True):
                assert_array_equal(ours, serial)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(("features", "count"), [(3, 1), (70, 9), (64, 32), (531, 37), (1100, 70)])
@pytest.mark.parametrize("options", [{}, {"whiten": True, "scale": True}])
def test_a_row_scores_the_same_alone_and_in_a_batch(
    native_backend, dtype, features, count, options
):
    X = correlated(100, features, dtype)
    pca = sx.PCA(count, **options).fit(X)
    scores = pca.transform(X)
    for data in X, np.asfortranarray(X):
        assert_array_equal(pca.transform(data[57:58]), scores[57:58], strict=True)


def test_many_callers_at_once(native_backend):
    inputs = [gaussian(20_000, 20, seed=seed) for seed in range(6)]
    expected = [sx.PCA(3).fit_transform(X) for X in inputs]
    together = threading.Barrier(len(inputs))

    def work(X):
        together.wait()
        with sx.config(backend=native_backend, threads=3):
            return [sx.PCA(3).fit_transform(X) for _ in range(10)]

    with ThreadPoolExecutor(len(inputs)) as pool:
        for repeats, serial in zip(pool.map(work, inputs), expected, strict=True):
            assert all((scores == serial).all() for scores in repeats)


@on_linux
@with_native
@forks_during_work
def test_forking_while_another_thread_computes():
    code = """
        import os, threading, numpy as np, semiaxis as sx
        X = np.random.default_rng(0).standard_normal((50_000, 20))
        expected = sx.covariance(X)

        def keep_busy():
            while True:
                sx.covariance(X)

        threading.Thread(target=keep_busy, daemon=True).start()
        for _ in range(20):
            if (child := os.fork()) == 0:
                same = (sx.covariance(X) == expected).all()
                os._exit(0 if same and len(os.listdir("/proc/self/task")) >= 3 else 1)
            assert os.waitpid(child, 0)[1] == 0
        print("done")
    """
    assert output_of(code, SEMIAXIS_NUM_THREADS="3") == "done"


@on_linux
@pytest.mark.parametrize("threads", ["1", "3"])
@with_native
def test_ctrl_c_stops_a_fit_that_would_take_days(threads):
    code = """
        import signal, numpy as np, semiaxis as sx
        pca = sx.PCA(1).fit([[0, 1], [2, 5]])
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.2)
        try:
            pca.fit(np.broadcast_to(np.arange(100.0), (10**13, 100)))
        except KeyboardInterrupt:
            print(pca.n_samples_, sx.covariance(np.ones((100_000, 9))).sum())
    """
    assert output_of(code, SEMIAXIS_NUM_THREADS=threads) == "2 0.0"


@on_linux
@pytest.mark.parametrize(
    "call",
    [
        "sx.top_eigh(line, 5, max_iter=10**9)",
        "sx.PCA(5, svd_solver='power', max_iter=10**9).fit(line)",
        "sx.truncated_svd(1.0 * aslinearoperator(line), 5, max_iter=10**9)",
    ],
)
def test_ctrl_c_stops_an_iteration_that_would_take_hours(call):
    code = f"""
        import signal, semiaxis as sx, scipy.sparse
        from scipy.sparse.linalg import aslinearoperator
        line = scipy.sparse.diags_array([1.0, 1.0], offsets=[-1, 1], shape=(200_000, 200_000))
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.3)
        try:
            {call}
        except KeyboardInterrupt:
            print(sx.top_eigh(line.tocsr()[:2, :2], 1).eigenvalues.round(9))
    """
    assert output_of(code) == "[1.]"


@on_linux
@with_native
@pytest.mark.parametrize("size", [9000, 1_000_000])
def test_exiting_while_a_daemon_thread_iterates(size):
    """The process lingers in an exit handler, so that a long step ends after Python has."""
    code = f"""
        import ctypes, threading, time, semiaxis as sx, scipy.sparse
        from scipy.sparse.linalg import aslinearoperator
        libc = ctypes.CDLL(None)
        getattr(libc, "__cxa_atexit")(libc.usleep, ctypes.c_void_p(900_000), None)
        line = scipy.sparse.diags_array([1.0, 1.0], offsets=[-1, 1], shape=({size}, {size}))
        for A in (line.tocsr(), 1.0 * aslinearoperator(line)):
            threading.Thread(target=sx.top_eigh, args=(A, 20), daemon=True).start()
        time.sleep(0.5)
        print("done")
    """
    assert output_of(code) == "done"


@on_linux
@with_native
@forks_during_work
def test_a_child_forked_by_a_signal_handler_does_not_wait_for_the_workers():
    code = """
        import os, signal, numpy as np, semiaxis as sx

        def fork(*_):
            if child := os.fork():
                os._exit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))

        signal.signal(signal.SIGALRM, fork)
        signal.setitimer(signal.ITIMER_REAL, 0.2)
        try:
            sx.covariance(np.broadcast_to(np.arange(100.0), (10**13, 100)))
        except RuntimeError as error:
            print(error)
    """
    assert "forked" in output_of(code, SEMIAXIS_NUM_THREADS="4")


@on_linux
@pytest.mark.parametrize("dtype", [np.float64, np.longdouble])
def test_the_callers_rounding_mode_is_neither_used_nor_changed(native_backend, dtype):
    libm, X = ctypes.CDLL("libm.so.6"), gaussian(40_000, 30).astype(dtype) / 3
    toward_zero = {"x86_64": 0xC00, "aarch64": 0xC00000}[platform.machine()]
    kernels = active()[0]
    expected = kernels.moments(X, None, True, False, 1)[3]
    libm.fesetround(toward_zero)
    try:
        scatter, mode = kernels.moments(X, None, True, False, 3)[3], libm.fegetround()
    finally:
        libm.fesetround(0)
    assert mode == toward_zero
    assert_array_equal(scatter, expected)


@pytest.mark.parametrize("method", ["auto", "jacobi"])
@pytest.mark.parametrize("n", [10**8, 2**31 - 7, 3 * 10**9])
def test_a_matrix_too_large_for_any_memory_is_refused(native_backend, method, n):
    with pytest.raises(MemoryError):
        sx.eigvalsh(np.broadcast_to(np.int8(1), (n, n)), subset_by_index=(0, 0), method=method)


@pytest.mark.lengthy
def test_more_than_two_to_the_31_elements(native_backend):
    rows = 2**27 + 5
    pattern = np.arange(rows + 15, dtype=np.uint8)
    X = np.lib.stride_tricks.sliding_window_view(pattern, 16)
    periods = np.full(256, rows // 256) + (np.arange(256) < rows % 256)
    truth = np.cov(X[:256], rowvar=False, fweights=periods)
    assert_allclose(sx.covariance(X), truth, rtol=1e-12)


def repeated_in_memory(pattern, repeats):
    """The same pages mapped again and again, so that a huge array costs no memory."""
    map_fixed, libc = 0x10, ctypes.CDLL(None)
    libc.mmap.restype = ctypes.c_void_p
    libc.mmap.argtypes = [ctypes.c_void_p, ctypes.c_size_t, *[ctypes.c_int] * 3, ctypes.c_long]
    space = mmap.mmap(-1, pattern.nbytes * repeats, mmap.MAP_PRIVATE, mmap.PROT_READ)
    array = np.frombuffer(space, pattern.dtype)
    with tempfile.TemporaryFile() as file:
        pattern.tofile(file)
        for start in range(array.ctypes.data, array.ctypes.data + array.nbytes, pattern.nbytes):
            flags = mmap.MAP_SHARED | map_fixed
            assert (
                libc.mmap(start, pattern.nbytes, mmap.PROT_READ, flags, file.fileno(), 0) == start
            )
    return array


@on_linux
@with_native
def test_more_than_two_to_the_31_stored_entries():
    rows, cols = 2052, 2**20
    period = np.random.default_rng(0).integers(0, 100, (3, cols), np.int8)
    X = scipy.sparse.csr_array((rows, cols), dtype=np.int8)
    X.data = repeated_in_memory(period.ravel(), rows // 3)
    X.indices = repeated_in_memory(np.arange(cols, dtype=np.int32), rows)
    X.indptr = np.arange(rows + 1) * cols
    pca = sx.PCA(1, center=False).fit(period)
    assert_allclose(pca.transform(X), np.tile(pca.transform(period), (rows // 3, 1)), rtol=1e-10)


@pytest.mark.parametrize("dtype", ["uint8", "float16", ">f8"])
@pytest.mark.parametrize("repeats", [(2500, 1), (1, 2500)], ids=["tall", "wide"])
@pytest.mark.two_backends
@pytest.mark.lengthy
def test_the_input_is_never_copied_whole(backend, dtype, repeats):
    """Counts NumPy's allocations; bench/test_memory.py measures the whole process."""
    X = np.tile((gaussian(800, 16) ** 2).astype(dtype), repeats)[::-1]
    tracemalloc.start()
    try:
        sx.PCA(1, scale=True).fit(X).transform(X[:1000])
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < X.size
