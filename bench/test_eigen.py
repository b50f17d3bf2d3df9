"""The symmetric eigen-solver, beside LAPACK through NumPy and SciPy."""

import functools

import numpy as np
import pytest
import scipy.linalg

import semiaxis as sx
from contract import assert_eigenvalues, eigh_errors
from matrices import symmetric

pytestmark = pytest.mark.peer("NumPy")

SIZES = [2, 12, 64, 256, 1000, 3000]
STACKS = [(200_000, 3), (20_000, 8), (2000, 32)]


@functools.lru_cache(maxsize=1)
def problem(shape, dtype):
    A = symmetric(*shape).astype(dtype)
    return A, np.linalg.eigvalsh(A.astype(np.float64))


@pytest.fixture(
    scope="module",
    params=[
        pytest.param((shape, dtype), id=f"{'x'.join(map(str, shape))}-{dtype}")
        for dtype in ("float64", "float32")
        for shape in [(n,) for n in SIZES] + STACKS
    ],
)
def case(request):
    return request.param


@pytest.fixture
def check(benchmark, contender, report):
    def check_and_report(A, result, truth, first=0):
        assert_eigenvalues(A, result[0], first, truth)
        residual, overlap = eigh_errors(A, *result, truth)
        benchmark.extra_info.update(residual=residual, orthogonality=overlap)
        if len(A) == 1000:
            report(
                "The residual and the loss of orthogonality, in n * eps. The contract allows 10",
                f"{benchmark.group:32}{contender:10}{residual:8.3f}{overlap:8.3f}",
            )
        assert max(residual, overlap) <= 10

    return check_and_report


def sized(case, rows):
    shape, dtype = case
    A, truth = problem((rows(shape[0]), *shape[1:]), dtype)
    return A, truth, f"{' x '.join(map(str, A.shape))} {dtype}"


def test_eigh(benchmark, contender, rows, check, case):
    A, truth, label = sized(case, rows)
    benchmark.group = f"eigh, {label}"
    check(A, benchmark(np.linalg.eigh if contender == "peer" else sx.eigh, A), truth)


def test_eigvalsh(benchmark, contender, rows, case):
    A, truth, label = sized(case, rows)
    benchmark.group = f"eigvalsh, {label}"
    values = benchmark(np.linalg.eigvalsh if contender == "peer" else sx.eigvalsh, A)
    assert_eigenvalues(A, values, truth=truth)


@pytest.mark.parametrize("size", [200, 2000])
@pytest.mark.peer("SciPy")
def test_subset(benchmark, contender, rows, check, size):
    A, truth, label = sized(((size,), "float64"), rows)
    subset = (len(A) - len(A) // 40, len(A) - 1)
    benchmark.group = f"eigh, top {len(A) // 40} of {label}"
    solve = scipy.linalg.eigh if contender == "peer" else sx.eigh
    check(A, benchmark(solve, A, subset_by_index=subset), truth, subset[0])


@pytest.mark.parametrize("method", ["qr", "jacobi"])
@pytest.mark.peer("LAPACK's QR driver")
def test_methods(benchmark, contender, rows, check, method):
    """LAPACK has no symmetric Jacobi solver, so its QR driver is the peer of both."""
    A, truth, label = sized(((200,), "float64"), rows)
    benchmark.group = f"eigh by {method}, {label}"
    if contender == "peer":
        check(A, benchmark(scipy.linalg.eigh, A, driver="ev"), truth)
    else:
        check(A, benchmark(sx.eigh, A, method=method), truth)
