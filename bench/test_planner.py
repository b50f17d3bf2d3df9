"""The planner's choice beside each route that it could have taken."""

import time

import pytest
from numpy.testing import assert_allclose

import semiaxis as sx
from contract import RTOL
from datasets import DECAYS, documents, with_decay

pytestmark = pytest.mark.skipif(sx.backend() == "numpy", reason="the costs are the compiled core's")

SOLVERS = ("auto", "randomized", "covariance_eigh")
LEAST_ROUNDS = 3
LEAST_SECONDS = 0.3
TITLE = 'The time of svd_solver="auto" over that of the better route, at its worst count'


def compare(X, k, quick):
    """The time of "auto" over that of the better route. They take turns, in case of drift."""
    times, models = dict.fromkeys(SOLVERS, float("inf")), {}
    rounds, deadline = 0, time.perf_counter() + LEAST_SECONDS
    while rounds < 1 or not (quick or (rounds >= LEAST_ROUNDS and time.perf_counter() > deadline)):
        rounds += 1
        # A short fit goes twice, or it would pay for what the one before left in the caches.
        for solver in (x for x in SOLVERS for _ in range(1 + (times[x] < 20))):
            start = time.perf_counter()
            models[solver] = sx.PCA(k, svd_solver=solver).fit(X)
            times[solver] = min(times[solver], (time.perf_counter() - start) * 1e3)
    auto, lanczos, gram = times.values()
    truth = models["covariance_eigh"].singular_values_
    for model in models.values():
        assert_allclose(model.singular_values_, truth, rtol=2 * RTOL[truth.dtype])
    return auto / min(lanczos, gram)


@pytest.mark.parametrize(
    ("n", "d", "dtype", "counts"),
    [
        (1000, 300, "float64", (2, 20)),
        (20_000, 600, "float64", (2, 20)),
        (1000, 1000, "float32", (3, 30, 140)),
        (6000, 1500, "float64", (3, 15, 60)),
        (1500, 10_000, "float32", (3, 15, 60)),
        (5000, 3000, "float32", (10, 100)),
    ],
)
def test_dense(pytestconfig, rows, report, n, d, dtype, counts):
    quick, line = pytestconfig.getoption("--quick"), f"{f'{n} x {d} {dtype}':22}"
    for decay in DECAYS:
        X = with_decay(rows(n), rows(d), decay, dtype)
        line += f"  {decay} {max(compare(X, k, quick) for k in counts):.2f}"
    report(f"{TITLE}, on each kind of spectrum", line)


@pytest.mark.parametrize("form", ["csr", "csc"])
@pytest.mark.parametrize(
    ("n", "d", "words"),
    [
        (3000, 500, 10),
        (100_000, 400, 20),
        (50_000, 2000, 140),
        (200_000, 3000, 10),
        (2700, 14_000, 800),
    ],
)
def test_sparse(pytestconfig, rows, report, n, d, words, form):
    X = documents(rows(n), d, words, "float32").asformat(form)
    worst = max(compare(X, k, pytestconfig.getoption("--quick")) for k in (5, 50))
    report(f"{TITLE}, on sparse data", f"{f'{n} x {d} {form}, {words} a row':32}{worst:.2f}")
