"""Peak memory beyond the input, measured in a fresh process."""

import sys

import numpy as np
import pytest

import semiaxis as sx
from footprint import extra_megabytes, megabytes_and_seconds

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


@pytest.mark.parametrize("backend", sorted({sx.backend(), "numpy"}))
@pytest.mark.parametrize(("d", "dtype"), [(100, "float64"), (100, "float32"), (784, "uint8")])
def test_a_tall_fit_needs_no_more_memory_for_more_rows(rows, report, backend, d, dtype):
    block = f"(rng.random((1000, {d})) * 200).astype('{dtype}')"
    sizes = [rows(n * 100 // d) // 1000 + 1 for n in (400_000, 4_000_000)]
    small, large = (
        extra_megabytes(f"X = np.tile({block}, ({size}, 1))", "sx.PCA(10).fit(X)", backend)
        for size in sizes
    )
    figures = f"{small:.1f} and {large:.1f} MB at {sizes[0] * 1000:,} and {sizes[1] * 1000:,} rows"
    report("The memory of PCA(10).fit, beyond its input", f"{backend:9}d={d} {dtype:8}{figures}")
    assert large <= small + 8
    assert large <= 12 * d * d * 8 / 2**20 + 16


@pytest.mark.skipif(sx.backend() == "numpy", reason="LAPACK's workspace is not ours")
@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize(
    ("options", "size", "share"),
    [
        ("", 3000, 1),
        ("subset_by_index=(0, n // 2 - 2)", 3000, 0.5),
        ("method='qr'", 1500, 1),
        ("method='jacobi'", 1000, 1),
    ],
)
def test_the_workspace_of_eigh(rows, report, dtype, options, size, share):
    n = rows(size)
    setup = f"n = {n}; A = rng.standard_normal((n, n), dtype='{dtype}')"
    matrix = n * n * np.dtype(dtype).itemsize / 2**20
    workspace = extra_megabytes(setup, f"sx.eigh(A, {options})", sx.backend()) - share * matrix
    report(
        "The workspace of eigh, beyond its result",
        f"{workspace / matrix:5.2f} n^2  {dtype} {options}",
    )
    assert workspace <= 3 * matrix + 4  # The module's own pages and the threads' stacks.


@pytest.mark.skipif(sx.backend() == "numpy", reason="it would take many minutes")
@pytest.mark.parametrize(
    ("n", "d", "make"),
    [
        (10_000, 4000, "with_decay(n, d, 'typical', 'float64')"),
        (4000, 40_000, "with_decay(n, d, 'typical', 'float32')"),
        (100_000, 30_000, "documents(n, d, 200, 'float32')"),
        (1_000_000, 30_000, "documents(n, d, 200, 'float32')"),
    ],
)
def test_lanczos_needs_a_few_vectors_for_each_component(rows, report, n, d, make):
    n, d, k = rows(n), rows(d), 50
    setup = f"from datasets import *; n, d = {n}, {d}; X = {make}"
    call = f"sx.PCA({k}, svd_solver='randomized').fit(X)"
    extra, seconds = megabytes_and_seconds(setup, call, sx.backend())
    report(f"PCA({k}).fit by Lanczos", f"{seconds:6.2f} s {extra:6.0f} MB  {n} x {d} {make}")
    assert extra <= 8 * (n + d) * k * 8 / 2**20 + 16
