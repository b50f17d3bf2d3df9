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
LEAST_SECONDS = 0.5


def compare(X, k, label, report, quick):
    """The solvers take turns, so that drift in the machine's speed hits them alike."""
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
    report(
        "auto over the best route; times in ms",
        f"{auto / min(lanczos, gram):5.2f}  {label:36}k={k:<4}{models['auto'].solver_:9}"
        f"{auto:8.1f}  lanczos{lanczos:8.1f}  gram{gram:8.1f}",
    )
    truth = models["covariance_eigh"].singular_values_
    for model in models.values():
        assert_allclose(model.singular_values_, truth, rtol=2 * RTOL[truth.dtype])


@pytest.mark.parametrize("decay", DECAYS)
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
def test_dense(pytestconfig, rows, report, n, d, dtype, counts, decay):
    X = with_decay(rows(n), rows(d), decay, dtype)
    for k in counts:
        compare(X, k, f"{n} x {d} {dtype} {decay}", report, pytestconfig.getoption("--quick"))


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
    for k in (5, 50):
        compare(X, k, f"{n} x {d} {form}, {words} a row", report, pytestconfig.getoption("--quick"))
