"""Power iteration, beside ARPACK."""

import pytest
import scipy.sparse.linalg
from numpy.testing import assert_allclose

import semiaxis as sx
from datasets import documents
from matrices import gaussian


@pytest.mark.parametrize(("n", "kind"), [(30, "dense"), (3000, "dense"), (300_000, "sparse")])
@pytest.mark.peer("ARPACK")
def test_power_iteration(benchmark, contender, rows, n, kind):
    benchmark.group = f"power_iteration, stochastic {n} x {n} {kind}"
    n = rows(n)
    P = gaussian(n, n) ** 8 if kind == "dense" else documents(n, n, 20).T
    P = P / P.sum(axis=0) if kind == "dense" else (P / P.sum(axis=0)).tocsr()
    if contender == "peer":
        value = benchmark(scipy.sparse.linalg.eigs, P, 1, tol=1e-11)[0][0]
    else:
        value = benchmark(sx.power_iteration, P).eigenvalue
    assert_allclose(value, 1, rtol=1e-10)
