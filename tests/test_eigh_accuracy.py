"""The accuracy contract of eigh on hard matrices, at sizes around every block boundary."""

import functools

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import semiaxis as sx
from contract import assert_eigenvalues, assert_eigh_contract, true_eigenvalues
from matrices import (
    gaussian,
    glued_wilkinson,
    graded_definite,
    rotated,
    shuffled,
    symmetric,
    tridiagonal,
    wilkinson,
    with_eigenvalues,
)

both_dtypes = pytest.mark.parametrize("dtype", ["float32", "float64"])
every_method = pytest.mark.parametrize("method", ["auto", "jacobi", "qr", "divide"])


def check_in_full_and_in_part(A, method="auto", truth=None):
    n = A.shape[-1]
    truth = true_eigenvalues(A) if truth is None else truth
    assert_eigh_contract(A, sx.eigh(A, method=method), truth=truth)
    assert_eigenvalues(A, sx.eigvalsh(A, method=method), truth=truth)
    for subset in {(0, n // 50), (n // 3, n // 3 + n // 5), (n - 1 - n // 12, n - 1)}:
        result = sx.eigh(A, subset_by_index=subset, method=method)
        assert_eigh_contract(A, result, subset[0], truth)


HARD = {
    "zero": lambda n: np.zeros((n, n)),
    "identity": np.eye,
    "ones": lambda n: np.ones((n, n)),
    "exchange": lambda n: np.eye(n)[::-1],
    "diagonal": lambda n: np.diag(np.round(gaussian(n) * 2)),
    "laplacian": lambda n: tridiagonal(np.full(n, 2), np.full(n - 1, -1)),
    "clement": lambda n: tridiagonal(
        np.zeros(n), np.sqrt(np.arange(1, n) * np.arange(n - 1, 0, -1))
    ),
    "wilkinson": wilkinson,
    "glued-wilkinson": lambda n: glued_wilkinson(n // 21 + 1, 1e-8)[:n, :n],
    "barely-glued-wilkinson": lambda n: glued_wilkinson(n // 21 + 1, 1e-14)[:n, :n],
    "nearly-identity": lambda n: np.eye(n) + 1e-15 * symmetric(n),
    "clustered": lambda n: with_eigenvalues(np.arange(n) % 3 - 1 + 1e-13 * gaussian(n)),
    "float32-clustered": lambda n: with_eigenvalues(np.arange(n) % 2 + 1e-6 * gaussian(n)),
    "geometric": lambda n: with_eigenvalues(np.geomspace(1, 1e-20, n) * (-1) ** np.arange(n)),
    "graded-down": lambda n: tridiagonal(
        np.geomspace(1, 1e-300, n), np.geomspace(1, 1e-300, n)[1:]
    ),
    "graded-up": lambda n: symmetric(n) * np.outer(*[np.geomspace(1e-150, 1, n)] * 2),
    "graded-hollow": lambda n: tridiagonal(np.zeros(n), np.geomspace(1e-280, 1, n)[1:]),
    "graded-hollow-shuffled": lambda n: shuffled(HARD["graded-hollow"](n)),
    "hilbert": lambda n: 1 / (1 + np.add.outer(np.arange(n), np.arange(n))),
    "arrow": lambda n: (
        np.diag(np.arange(n) % 5.0)
        + np.outer(np.eye(n)[0], np.ones(n))
        + np.outer(np.ones(n), np.eye(n)[0])
    ),
}


@both_dtypes
@every_method
@pytest.mark.parametrize("name", HARD)
@pytest.mark.lengthy
def test_hard_matrices(backend, dtype, method, name):
    slow = method == "jacobi" and backend == "numpy"
    for n in (2, 3, 7, 21) if slow else (2, 3, 7, 21, 64, 147):
        check_in_full_and_in_part(HARD[name](n).astype(dtype), method)
        check_in_full_and_in_part(rotated(HARD[name](n)).astype(dtype), method)


@both_dtypes
@every_method
@pytest.mark.parametrize("n", [2, 3, 8, 21])
def test_a_stack_of_hard_matrices_at_every_scale(backend, dtype, method, n):
    info = np.finfo(dtype)
    scales = [1, float(info.max) / 2 / n, float(info.tiny) * 1e4, float(info.tiny) ** 0.5]
    matrices = [A / (np.abs(A).max() or 1) for A in (make(n) for make in HARD.values())]
    stack = np.array([A * scale for A in matrices for scale in scales]).astype(dtype)
    check_in_full_and_in_part(stack, method)


def test_hollow_matrices_on_which_lapack_alone_misses_the_contract(backend):
    for seed in (1, 2, 84, 831, 3525):
        rng = np.random.default_rng(seed)
        A = tridiagonal(np.zeros(110), 10 ** -rng.uniform(0, 15, 109))
        assert_eigh_contract(A, sx.eigh(A), truth=np.linalg.eigvalsh(A))


@both_dtypes
@every_method
@pytest.mark.parametrize("n", [3, 90])
def test_near_overflow_and_underflow(backend, dtype, method, n):
    info, A = np.finfo(dtype), np.round(symmetric(n) * 8).astype(dtype)
    values, vectors = sx.eigh(A, method=method)
    room = info.maxexp - 1 - np.frexp(np.abs(values).max())[1]
    for exponent in (room, info.minexp, info.minexp - info.nmant):
        scaled = sx.eigh(np.ldexp(A, exponent), method=method)
        assert_eigh_contract(A, (values, scaled.eigenvectors))
        slack = max(
            10 * n * info.eps * np.abs(values).max(), np.ldexp(info.smallest_subnormal, -exponent)
        )
        assert_allclose(np.ldexp(scaled.eigenvalues, -exponent), values, rtol=0, atol=slack)
    assert vectors.dtype == dtype


@both_dtypes
@pytest.mark.parametrize("method", ["auto", "qr", "divide"])
def test_every_small_size(native_backend, dtype, method):
    for n in range(1, 100):
        check_in_full_and_in_part(symmetric(n, seed=n).astype(dtype), method)


@both_dtypes
@pytest.mark.parametrize("boundary", [128, 192, 256, 384, 512, 1024])
@pytest.mark.lengthy
def test_sizes_around_the_blocks(native_backend, dtype, boundary):
    for n in (boundary - 1, boundary, boundary + 1):
        check_in_full_and_in_part(symmetric(n).astype(dtype))


@functools.cache
def large_problem(dtype):
    A = symmetric(2103).astype(dtype)
    return A, true_eigenvalues(A)


@both_dtypes
@pytest.mark.lengthy
def test_a_size_at_which_updates_are_blocked(native_backend, dtype):
    A, truth = large_problem(dtype)
    assert_eigh_contract(A, sx.eigh(A, subset_by_index=(1000, 1100)), 1000, truth)


@pytest.mark.parametrize("n", [15, 16, 17, 31, 32, 33, 47, 49, 65, 130])
def test_jacobi_around_its_blocks(native_backend, n):
    check_in_full_and_in_part(symmetric(n), "jacobi")
    check_in_full_and_in_part(with_eigenvalues(np.arange(1.0, n + 1)), "jacobi")


@both_dtypes
@pytest.mark.parametrize("n", [1, 2, 3, 4, 5, 9, 16, 33, 64, 65])
def test_stacks_of_every_length_around_the_lanes(native_backend, dtype, n):
    for count in (1, 2, 3, 5, 8, 9, 17, 33):
        check_in_full_and_in_part(symmetric(count, n).astype(dtype))


@pytest.mark.parametrize("method", ["auto", "jacobi"])
def test_a_matrix_is_not_affected_by_its_neighbours_in_a_stack(native_backend, method):
    stack = np.array([make(6) for make in HARD.values()])
    together = sx.eigh(stack, method=method)
    for A, values, vectors in zip(stack, *together, strict=True):
        alone = sx.eigh(A, method=method)
        assert_array_equal(alone.eigenvalues, values)
        assert_array_equal(alone.eigenvectors, vectors)


def test_every_subset_of_a_tight_cluster(native_backend):
    A = glued_wilkinson(3, 1e-13)
    for first in range(63):
        for last in {first, min(first + 4, 62), min(first + 20, 62)}:
            assert_eigh_contract(A, sx.eigh(A, subset_by_index=(first, last)), first)


@functools.cache
def graded_problem(n, decades, dtype, factor):
    A = graded_definite(n, decades, factor).astype(dtype)
    with mpmath.workdps(2 * decades + 30):
        exact = mpmath.eigsy(mpmath.matrix(A.astype(np.float64).tolist()), eigvals_only=True)
    return A, np.array([float(value) for value in exact])


@pytest.mark.parametrize("n", [3, 10, 40])
@pytest.mark.parametrize(
    ("dtype", "decades", "factor"),
    [("float64", 20, 1), ("float64", 200, 1e200), ("float32", 8, 1), ("float32", 30, 1e30)],
)
def test_jacobi_finds_graded_eigenvalues_to_relative_accuracy(backend, n, dtype, decades, factor):
    A, exact = graded_problem(n, decades, dtype, factor)
    rtol = 10 * n * np.finfo(dtype).eps
    assert_allclose(sx.eigh(A, method="jacobi").eigenvalues, exact, rtol=rtol)
    assert_allclose(sx.eigvalsh(np.stack([A] * 9), method="jacobi")[4], exact, rtol=rtol)


@pytest.mark.parametrize("small", [1e-100, 1e-140, 1e-155])
def test_jacobi_across_the_whole_range_of_float64(backend, small):
    scales = np.array([1e150] + [small] * 19)
    A = with_eigenvalues(np.linspace(1, 10, 20)) * np.outer(scales, scales)
    check_in_full_and_in_part(A, "jacobi")
    check_in_full_and_in_part(np.stack([A] * 9), "jacobi")


def test_jacobi_keeps_the_determinant_of_a_large_graded_matrix(native_backend):
    A = graded_definite(300, 100)
    result = sx.eigh(A, method="jacobi")
    assert_eigh_contract(A, result)
    exact = np.log(np.linspace(1, 10, 300)).sum() + 2 * np.log(np.logspace(0, -100, 300)).sum()
    assert_allclose(np.log(result.eigenvalues).sum(), exact, rtol=0, atol=1e-10)


@given(st.data())
def test_the_contract_holds_on_arbitrary_matrices(native_backend, data):
    n = data.draw(st.integers(1, 120))
    rng = np.random.default_rng(data.draw(st.integers(0, 2**32)))
    decades = data.draw(st.sampled_from([0, 3, 17, 200]))

    def entries(*shape):
        values = (
            rng.choice([-1, 0, 1, 1, 2], shape)
            if data.draw(st.booleans())
            else rng.standard_normal(shape)
        )
        return values * 10.0 ** -rng.integers(0, decades + 1, shape)

    if data.draw(st.booleans()):
        A = tridiagonal(entries(n), entries(n - 1))
    else:
        A = np.tril(entries(n, n) * (rng.random((n, n)) < data.draw(st.sampled_from([0.03, 1]))))
        A += np.tril(A, -1).T
    A = A / (np.abs(A).max() or 1) + data.draw(st.sampled_from([0, 1, 1e8])) * np.eye(n)
    A = A.astype(data.draw(st.sampled_from(["float32", "float64"])))
    check_in_full_and_in_part(A, data.draw(st.sampled_from(["auto", "jacobi", "qr", "divide"])))
