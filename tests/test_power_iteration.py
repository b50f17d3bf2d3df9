import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

import semiaxis as sx
from matrices import LAYOUTS, gaussian, with_eigenvalues

pytestmark = pytest.mark.usefixtures("backend")


def test_the_worked_symmetric_example():
    result = sx.power_iteration([[2, 0.8], [0.8, 0.6]], start=[-1, 1], history=True)
    steps = result.history
    assert_allclose(steps.vectors[0], np.array([-1, 1]) / np.sqrt(2))
    assert_allclose(steps.vectors[1], np.array([-1.2, -0.2]) / np.hypot(1.2, 0.2))
    assert_allclose(result.eigenvector[1] / result.eigenvector[0], 0.454, atol=5e-4)
    assert len(steps.vectors) == len(steps.residuals) == result.iterations
    assert (steps.eigenvalues[-1], steps.residuals[-1]) == (result.eigenvalue, result.residual)


def test_the_worked_triangular_example():
    A = np.array([[3, 1], [0, 2]])
    result, inverse = sx.power_iteration(A), sx.power_iteration(np.linalg.inv(A))
    assert_allclose([result.eigenvalue, 1 / inverse.eigenvalue], [3, 2], rtol=1e-10)
    assert_allclose(result.eigenvector, [1, 0], atol=1e-10)
    assert_allclose(inverse.eigenvector[1] / inverse.eigenvector[0], -1, rtol=1e-10)
    assert result.history is None


@pytest.mark.parametrize(("dtype", "rtol"), [("float32", 1e-5), ("float64", 1e-10)])
@pytest.mark.parametrize("dominant", [5, -5])
@pytest.mark.parametrize("n", [1, 2, 37, 600])
def test_the_pair_of_largest_magnitude(dtype, rtol, dominant, n):
    A = with_eigenvalues([dominant, *np.linspace(-4, 4, n - 1)]).astype(dtype)
    result = sx.power_iteration(A)
    value, vector = result.eigenvalue, result.eigenvector
    assert value.dtype == vector.dtype == dtype
    assert_allclose(value, dominant, rtol=rtol)
    assert np.linalg.norm(A @ vector.astype(float) - value * vector) <= 5 * rtol
    assert vector[np.argmax(np.abs(vector))] > 0


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_stochastic_matrix_in_any_layout(layout):
    P = gaussian(70, 70) ** 2
    P /= P.sum(axis=0)
    result = sx.power_iteration(LAYOUTS[layout](P))
    assert_allclose(result.eigenvalue, 1, rtol=1e-10)
    assert_allclose(P @ result.eigenvector, result.eigenvector, rtol=1e-9)


@pytest.mark.parametrize("factor", [1e-300, 1e300])
def test_extreme_magnitudes(factor):
    result = sx.power_iteration(np.array([[9, 4], [4, 3]]) * factor, start=[factor, 0])
    assert_allclose(result.eigenvalue, 11 * factor, rtol=1e-10)


@pytest.mark.parametrize(
    ("A", "start", "dominant"),
    [
        ([[3, 1], [0, 2]], [-1, 1], 3),
        (np.diag([1, -5, 2]), [1, 0, 1], -5),
        (np.diag([0, 4]), [1, 0], 4),
    ],
)
def test_a_start_that_misses_the_dominant_direction(A, start, dominant):
    result = sx.power_iteration(A, start=start, history=True)
    assert_allclose(result.eigenvalue, dominant, rtol=1e-10)
    assert len(result.history.vectors) == result.iterations


def test_a_spike_that_the_start_barely_touches():
    for place in range(0, 200, 7):
        diagonal = np.ones(200, np.float32)
        diagonal[place] = 1.1
        assert_allclose(sx.power_iteration(np.diag(diagonal)).eigenvalue, 1.1, rtol=1e-6)
    start = sx.power_iteration(np.eye(200), history=True).history.vectors[0].astype(float)
    spike = gaussian(200)
    spike += (1e-6 - spike @ start) * start
    A = np.eye(200) + 0.1 * np.outer(spike, spike) / (spike @ spike)
    assert_allclose(sx.power_iteration(A.astype(np.float32)).eigenvalue, 1.1, rtol=1e-6)


def test_a_small_residual_alone_is_not_trusted():
    assert_allclose(sx.power_iteration([[1, 1e13], [0, 2]]).eigenvalue, 2, rtol=1e-10)


@pytest.mark.parametrize("A", [np.zeros((3, 3)), [[0, 1], [0, 0]]])
def test_nilpotent_matrices(A):
    result = sx.power_iteration(A)
    assert result.eigenvalue == 0
    assert not (A @ result.eigenvector).any()
    assert_allclose(np.linalg.norm(result.eigenvector), 1)


@pytest.mark.parametrize(
    ("A", "start"),
    [
        (np.diag([2.0, -2, 1]), None),
        ([[0, -2, 0], [2, 0, 0], [0, 0, 1]], None),
        ([[0, -2, 0], [2, 0, 0], [0, 0, 1]], [0, 0, 1]),
        (np.array([[1, 1], [0, 1]], np.float32), None),
    ],
    ids=["opposite-signs", "complex", "complex-behind-a-real-start", "defective"],
)
def test_no_dominant_pair_raises(A, start):
    with pytest.raises(sx.ConvergenceError, match="did not converge"):
        sx.power_iteration(A, start=start, max_iter=3000)


def test_the_error_carries_the_best_result():
    with pytest.raises(sx.ConvergenceError) as caught:
        sx.power_iteration(np.diag([1, 0.9]), max_iter=60)
    result = pickle.loads(pickle.dumps(caught.value)).result
    assert result.iterations == 60
    assert_allclose(result.eigenvalue, 1, rtol=1e-3)


def test_a_looser_tolerance_stops_sooner():
    A = np.diag([1, 0.9])
    loose = sx.power_iteration(A, tol=1e-3)
    assert loose.residual <= 1e-3
    assert loose.iterations < sx.power_iteration(A).iterations
