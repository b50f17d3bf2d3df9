"""On a free-threaded CPython, the GIL stays off and calls may overlap."""

import subprocess
import sys
import sysconfig
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import semiaxis as sx
from matrices import as_operator, gaussian, sparse_counts, symmetric

pytestmark = pytest.mark.skipif(
    not sysconfig.get_config_var("Py_GIL_DISABLED"), reason="needs a free-threaded CPython"
)
CALLERS = 8


def at_once(work):
    """What ``work`` returns in each of many threads that start together."""
    assert not sys._is_gil_enabled()
    together = threading.Barrier(CALLERS)

    def start(_):
        together.wait()
        return work()

    with ThreadPoolExecutor(CALLERS) as pool:
        return list(pool.map(start, range(CALLERS)))


def test_no_module_turns_the_gil_on_even_when_threads_race_to_load_it():
    code = f"""if True:
        import sys, threading, semiaxis as sx
        from concurrent.futures import ThreadPoolExecutor
        from semiaxis._backend import loader
        together = threading.Barrier({CALLERS})

        def first_calls(_):
            together.wait()
            for name in loader.available():
                with sx.config(backend=name):
                    assert sx.covariance([[0], [2]]) == 2

        list(ThreadPoolExecutor({CALLERS}).map(first_calls, range({CALLERS})))
        print(sys._is_gil_enabled())
    """
    assert subprocess.check_output([sys.executable, "-c", code], timeout=120).strip() == b"False"


def test_many_threads_share_inputs_and_a_fitted_model(native_backend):
    X = gaussian(3000, 40) * np.arange(1, 41)
    counts, A, stack = sparse_counts(400, 150, 0.1), symmetric(120), symmetric(50, 4)
    fitted = sx.PCA(3).fit(X)

    def results():
        with sx.config(backend=native_backend, threads=2):
            return [
                sx.PCA(3).fit(X).singular_values_,
                sx.covariance(X.astype("float32"), weights=X[:, 0] ** 2),
                fitted.transform(X),
                sx.PCA(3, svd_solver="arpack").fit_transform(counts),
                sx.PCA(2, svd_solver="power").fit_transform(X),
                sx.top_eigh(as_operator(counts.T @ counts), 2).eigenvalues,
                sx.power_iteration(A * A).eigenvector,
                sx.eigh(A).eigenvectors,
                sx.eigh(stack).eigenvectors,
            ]

    serial = results()
    assert_allclose(serial[0], np.linalg.svd(X - X.mean(axis=0), compute_uv=False)[:3], 1e-10)
    for rounds in at_once(lambda: [results() for _ in range(5)]):
        for found in rounds:
            for ours, expected in zip(found, serial, strict=True):
                assert_array_equal(ours, expected)
