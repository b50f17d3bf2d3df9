"""Power iteration, beside ARPACK."""

import pytest
import scipy.sparse.linalg
from numpy.testing import assert_allclose

import semiaxis as sx
from matrices import gaussian


@pytest.mark.parametrize("n", [30, 3000])
def test_power_iteration(benchmark, contender, rows, n):
    benchmark.group = f"power_iteration, stochastic {n} x {n}"
    P = gaussian(rows(n), rows(n)) ** 8
    P /= P.sum(axis=0)
    if contender == "peer":
        value = benchmark(scipy.sparse.linalg.eigs, P, 1, tol=1e-11)[0][0]
    else:
        value = benchmark(sx.power_iteration, P).eigenvalue
    assert_allclose(value, 1, rtol=1e-10)
