import functools

import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import semiaxis as sx
from contract import assert_top_pairs, true_eigenvalues
from matrices import (
    LAYOUTS,
    SPECTRA,
    as_operator,
    gaussian,
    glued_wilkinson,
    symmetric,
    with_eigenvalues,
)

pytestmark = [pytest.mark.usefixtures("backend"), pytest.mark.two_backends]

CONTAINERS = {
    "dense": np.asarray,
    "csr": scipy.sparse.csr_array,
    "csc": scipy.sparse.csc_array,
    "operator": as_operator,
}


@functools.cache
def problem(spectrum, dtype, size=220, shift=0):
    A = with_eigenvalues(SPECTRA[spectrum](size) - shift).astype(dtype)
    return A, true_eigenvalues(A)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("spectrum", SPECTRA)
@pytest.mark.parametrize("container", ["dense", "csr", "operator"])
@pytest.mark.lengthy
def test_hard_spectra(container, spectrum, dtype):
    A, truth = problem(spectrum, dtype, 700 if container == "dense" else 220)
    for k in (1, 24):
        assert_top_pairs(A, sx.top_eigh(CONTAINERS[container](A), k), k, truth)


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("shift", [0.4, 1, 5])
def test_the_largest_are_the_most_positive(container, shift):
    A, truth = problem("decaying", "float64", 500, shift)
    assert_top_pairs(A, sx.top_eigh(CONTAINERS[container](A), 8), 8, truth)


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("n", [1, 2, 7, 60, 130])
def test_every_count(container, n):
    A = symmetric(n)
    for k in {1, (n + 1) // 2, n}:
        assert_top_pairs(A, sx.top_eigh(CONTAINERS[container](A), k), k)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout(layout):
    A, truth = problem("decaying", "float32", 700)
    assert_top_pairs(A, sx.top_eigh(LAYOUTS[layout](A), 3), 3, truth)


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize(
    ("dtype", "factor"),
    [
        ("float32", 1e35),
        ("float32", 1e-30),
        ("float64", 1e300),
        ("float64", 1e-290),
        ("int16", 1e3),
    ],
)
def test_extreme_magnitudes_and_integers(container, dtype, factor):
    A = (problem("decaying", "float64", 500)[0] * factor).astype(dtype)
    assert_top_pairs(A, sx.top_eigh(CONTAINERS[container](A), 3), 3)


@pytest.mark.parametrize("copies", [3, 12, 40])
def test_every_copy_of_an_eigenvalue_of_a_graph_with_equal_components(copies):
    A = scipy.sparse.csr_array(glued_wilkinson(copies, 0))
    assert_top_pairs(A, sx.top_eigh(A, 2 * copies + 3), 2 * copies + 3)


@pytest.mark.parametrize("members", [30, 90])
@pytest.mark.parametrize("k", [1, 5])
def test_a_tight_cluster_far_larger_than_k(members, k):
    values = np.append(1 + 1e-6 * np.linspace(1, 0, members), np.linspace(0.9, 0, 500))
    A = scipy.sparse.diags_array(values)
    assert_top_pairs(A, sx.top_eigh(A, k), k, values)


def test_the_laplacian_of_a_grid():
    line = scipy.sparse.diags_array([-1.0, 2, -1], offsets=[-1, 0, 1], shape=(40, 40))
    A, waves = scipy.sparse.kronsum(line, line), 2 - 2 * np.cos(np.arange(1, 41) * np.pi / 41)
    assert_top_pairs(A, sx.top_eigh(A, 10), 10, np.add.outer(waves, waves).ravel())


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("n", [3, 400])
def test_one_asymmetric_entry_is_refused(container, n):
    A = symmetric(n)
    A[2, 1] += 1e-5
    place = "" if container == "operator" else r": A\[(1, 2|2, 1)\] is"
    with pytest.raises(ValueError, match=f"not symmetric{place}"):
        sx.top_eigh(CONTAINERS[container](A), 1)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_rounding_between_the_triangles_is_accepted(dtype):
    B, weights = gaussian(600, 600).astype(dtype), 1 / np.arange(1, 601, dtype=dtype)
    A = (B * weights) @ B.T
    assert (A != A.T).any()
    assert_top_pairs(A, sx.top_eigh(A, 5), 5)


@pytest.mark.parametrize("place", [(1, 300), (300, 1)])
def test_nan_in_either_triangle_is_named(place):
    A = symmetric(400)
    A[place] = np.nan
    with pytest.raises(ValueError, match=f"NaN at row {place[0]}, column {place[1]}"):
        sx.top_eigh(A, 2)


def test_too_few_iterations_raise_with_the_best_result():
    A, truth = problem("flat", "float64")
    with pytest.raises(sx.ConvergenceError, match="Lanczos iteration did not converge") as caught:
        sx.top_eigh(scipy.sparse.csr_array(A), 2, max_iter=6)
    assert_allclose(caught.value.result.eigenvalues, truth[:-3:-1], rtol=0.05)


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"k": 0}, ValueError, "k must be between 1 and 3"),
        ({"k": 4}, ValueError, "k must be between 1 and 3"),
        ({"k": 1.0}, TypeError, "k must be an integer"),
        ({"k": 1, "tol": -1}, ValueError, "tol must be"),
        ({"k": 1, "max_iter": 0}, ValueError, "max_iter must be"),
    ],
)
def test_bad_parameters(options, error, cause):
    with pytest.raises(error, match=cause):
        sx.top_eigh(np.eye(3), **options)


@given(seed=st.integers(0, 2**32 - 1), n=st.integers(1, 300), k=st.integers(1, 40))
def test_random_sparse_graphs(seed, n, k):
    rng = np.random.default_rng(seed)
    edges = rng.integers(0, n, (2, int(n * rng.choice([0.1, 0.5, 3]))))
    A = scipy.sparse.coo_array((np.ones(edges.shape[1]), tuple(edges)), shape=(n, n))
    A = (A + A.T).astype(rng.choice(["float32", "float64"]))
    assert_top_pairs(A, sx.top_eigh(A, min(k, n)), min(k, n))
