import numpy as np
import pytest
import scipy.linalg
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import semiaxis as sx
from matrices import SPECTRA, correlated, gaussian, orthonormal, spiked
from semiaxis.lowrank import approximate, denoise, optimal_rank, pinv, polar

pytestmark = [pytest.mark.two_backends, pytest.mark.usefixtures("backend")]
EPS = np.finfo(float).eps


@pytest.mark.parametrize("shape", [(80, 30), (30, 80)])
@pytest.mark.parametrize("k", [0, 1, 7, 30])
@pytest.mark.parametrize("center", [False, True])
@pytest.mark.parametrize("container", [np.asarray, scipy.sparse.csc_array])
def test_the_approximation_is_the_truncated_svd(shape, k, center, container):
    X = correlated(*shape)
    mean = X.mean(axis=0) * center
    U, S, Vh = np.linalg.svd(X - mean, full_matrices=False)
    best = approximate(container(X), k, center=center)
    assert_allclose(best, U[:, :k] * S[:k] @ Vh[:k] + mean, atol=1e-9)
    assert_allclose(best.frobenius_error, np.linalg.norm(S[k:]), atol=1e-12, rtol=1e-10)
    assert_allclose(best.spectral_error, S[k:].max(initial=0), atol=1e-12, rtol=1e-10)
    assert (best.rank, best.storage) == (k, k * (1 + sum(shape)) + center * shape[1])


@pytest.mark.parametrize(("dtype", "noise"), [("d", 1e-6), ("d", 1e-11), ("f", 1e-2)])
@pytest.mark.parametrize("unit", [1, 1e25, 1e-25])
def test_a_small_error_keeps_its_digits(dtype, noise, unit):
    X = (spiked(3000, 40, 3, noise=noise) * unit).astype(dtype)
    values, best = np.linalg.svd(X.astype(float), compute_uv=False), approximate(X, 3)
    assert best.toarray().dtype == best.U.dtype == dtype
    rtol = 1e-5 if dtype == "f" else 1e-10
    assert_allclose(best.frobenius_error, np.linalg.norm(values[3:]), rtol, 50 * EPS * values[0])


def test_the_worked_storage_count():
    assert approximate(gaussian(480, 423), 30).storage == 27_120


def test_a_share_or_a_rule_sets_the_rank():
    X = spiked(200, 40, 4, noise=0.1)
    assert approximate(X, "auto").rank == approximate(X, 0.98).rank == 4
    with pytest.raises(sx.ParameterError, match="k must be between 0 and 40"):
        approximate(X, 41)


@pytest.mark.parametrize("shape", [(300, 100), (100, 300)])
@pytest.mark.parametrize("noise", [None, 1.0])
def test_shrinking_is_nearly_the_best_that_the_true_matrix_would_allow(shape, noise):
    signal = orthonormal(shape[0], 6) * [90, 50, 30, 22, 18, 15] @ orthonormal(shape[1], 6, 1).T
    X = signal + gaussian(*shape, seed=2)
    U, S, Vh = np.linalg.svd(X, full_matrices=False)
    oracle = U * np.diag(U.T @ signal @ Vh.T) @ Vh
    hard, rank = denoise(X, noise, method="threshold"), optimal_rank(X, noise)
    assert_allclose(hard, U[:, :rank] * S[:rank] @ Vh[:rank], atol=1e-9)
    errors = [np.linalg.norm(x - signal) for x in (oracle, denoise(X, noise), hard)]
    assert errors[1] < min(1.04 * errors[0], 0.95 * errors[2])


def test_shrinking_follows_its_formula():
    X = spiked(200, 50, 3, noise=3)
    U, S, Vh = np.linalg.svd(X, full_matrices=False)
    y = S / (3 * 200**0.5)
    shrunk = np.sqrt(np.maximum((y**2 - 1.25) ** 2 - 1, 0)) / y * (y > 1.5)
    assert_allclose(denoise(X * 1e150, 3e150) / 1e150, U * (shrunk / y * S) @ Vh, atol=1e-9)


def with_spectrum(name, rows, cols):
    side = min(rows, cols)
    U, S, V = orthonormal(rows, side), SPECTRA[name](side), orthonormal(cols, side, 1)
    return U, S, V


shapes = pytest.mark.parametrize("shape", [(130, 130), (400, 60), (60, 400)])
spectra = pytest.mark.parametrize("name", SPECTRA)


@shapes
@spectra
def test_pinv_errs_by_the_condition_number(name, shape):
    U, S, V = with_spectrum(name, *shape)
    kept = 2e-12 * S[0] < S
    found = pinv(U * S @ V.T, 2e-12)
    norm = 1 / S[kept].min(initial=1)
    assert_allclose(found, V[:, kept] / S[kept] @ U[:, kept].T, 0, 50 * EPS * S[0] * norm**2)


@shapes
@spectra
@pytest.mark.parametrize("side", ["right", "left"])
def test_the_polar_factors_meet_their_definition(name, shape, side):
    left, S, right = with_spectrum(name, *shape)
    A = left * S @ right.T
    U, P = polar(A, side)
    assert_allclose(U @ P if side == "right" else P @ U, A, 0, 50 * EPS * S[0])
    assert_allclose(np.linalg.svd(U, compute_uv=False), 1, 500 * EPS)
    assert_array_equal(P, P.T)
    assert np.linalg.eigvalsh(P)[0] >= -50 * EPS * S[0]


@given(
    rows=st.integers(1, 120),
    cols=st.integers(1, 120),
    rank=st.integers(1, 120),
    power=st.sampled_from([0, 200, -200]),
)
def test_pinv_of_a_product_drops_its_rounding_error(rows, cols, rank, power):
    rank = min(rows, cols, rank)
    left, right = gaussian(rows, rank), gaussian(rank, cols, seed=1)
    expected = np.linalg.pinv(right) @ np.linalg.pinv(left)
    found = pinv(left @ right * 10.0**power) * 10.0**power
    assert_allclose(found, expected, 0, 1e-7 * abs(expected).max())


@pytest.mark.parametrize("shape", [(3, 2), (4, 2, 3), (2, 2, 40, 50), (0, 3), (0, 50, 50)])
@pytest.mark.parametrize("dtype", ["d", "f", "D", "F", "i"])
def test_stacks_and_dtypes_are_as_in_numpy_and_scipy(shape, dtype):
    A = (9 * gaussian(*shape) + (1j * gaussian(*shape, seed=1) if dtype in "DF" else 0)).astype(
        dtype
    )
    inverse, (U, P) = pinv(A), polar(A)
    assert inverse.dtype == U.dtype == P.dtype == (dtype if dtype != "i" else "d")
    assert_allclose(inverse, np.linalg.pinv(A), atol=1e-6)
    if A.size:
        first = (0,) * (A.ndim - 2)
        assert_allclose(U[first], scipy.linalg.polar(A[first])[0], atol=1e-5)
        assert_allclose(P[first], scipy.linalg.polar(A[first])[1], atol=1e-3)


def test_the_worked_map_stretches_areas_by_six():
    A = np.array([[3, 1], [0, 2]])
    assert_allclose(np.linalg.det(polar(A).P), 6)
    assert_allclose(pinv(A) @ [[3, -2], [0, 2]], [[1, -1], [0, 1]], atol=1e-15)


@pytest.mark.parametrize("call", [pinv, polar, denoise, optimal_rank, lambda X: approximate(X, 1)])
@pytest.mark.parametrize("shape", [(3, 4), (60, 50), (50, 60)])
def test_a_value_that_is_not_finite_is_named(call, shape):
    A = gaussian(*shape)
    A[1, 2] = np.inf
    with pytest.raises(ValueError, match="infinity at row 1, column 2"):
        call(A)


def test_a_cut_off_of_zero_keeps_every_value():
    values = np.logspace(0, -20, 40)
    assert_allclose(pinv(np.diag(values), 0), np.linalg.pinv(np.diag(values), 0))


@pytest.mark.parametrize("unit", [1, 1j])
def test_pinv_at_the_ends_of_the_range(unit):
    A = np.array([[1, 1], [1, -1], [1, 1], [1, -1]]) * unit
    for size in 1.7e308, 2e-309:
        stack = pinv([A * size, A, 0 * A])
        assert_allclose(stack[0] * size, A.conj().T / 4, rtol=1e-12)
        assert_allclose(stack[1:], [A.conj().T / 4, 0 * A.T], rtol=1e-14)


@pytest.mark.parametrize("size", [2, 40])
def test_long_doubles_give_float64(size):
    A = np.eye(size, dtype=np.longdouble) * 2
    U, P = polar(A)
    assert U.dtype == P.dtype == pinv(A).dtype == np.float64
    assert_allclose(U @ P, A.astype(float), atol=1e-14)


def test_a_cutoff_beyond_the_floats_is_named():
    with pytest.raises(ValueError, match="cut-off must be finite"):
        pinv(np.eye(2), 10**400)


@pytest.mark.parametrize("shape", [(200, 6), (300, 40), (6, 6)])
@pytest.mark.parametrize("is_wide", [False, True])
def test_float32_pinv_keeps_small_units_and_drops_rounding(shape, is_wide):
    def inverse(A):
        return pinv(A.T).T if is_wide else pinv(A)

    units = np.logspace(0, -9, shape[1])
    A = (gaussian(*shape) * units).astype("f4")
    truth = np.linalg.pinv(A / units)
    assert_allclose(inverse(A) * units[:, None], truth, atol=1e-5 * np.abs(truth).max())

    # The last but one repeats the last, so the larger columns still count.
    A[:, -2] = A[:, -1] * 3
    sizes = np.linalg.norm(A.astype(float), axis=0)
    found = inverse(A) * sizes[:, None]
    assert np.abs(found).max() < 100
    assert_allclose(A / sizes @ found @ (A / sizes), A / sizes, atol=1e-3)


def test_each_float32_matrix_of_a_stack_has_its_own_cut_off():
    column = gaussian(5, 1)
    small_unit, repeated = gaussian(5, 2) * [1, 1e-7], column * [1, 1e-3 / 3]
    found = pinv(np.array([small_unit, repeated], "f4"))
    assert_allclose(found[0] @ small_unit @ np.diag([1, 1e7]) * [[1], [1e-7]], np.eye(2), atol=1e-5)
    assert_allclose(found[1], np.linalg.pinv(repeated, 1e-10), atol=1e-5)


def test_float32_pinv_of_a_covariance_matrix_in_mixed_units():
    units = np.logspace(0, -5, 8)
    regular, singular = (np.cov(gaussian(rows, 8).T) for rows in (100, 5))
    found = pinv((regular * units * units[:, None]).astype("f4"))
    assert_allclose(found * units * units[:, None], np.linalg.inv(regular), atol=1e-5)
    found = pinv((singular * units * units[:, None]).astype("f4"))
    assert np.linalg.matrix_rank(found.astype(float), rtol=1e-7) <= 4


def test_float32_pinv_drops_the_rounding_of_a_mean_that_was_removed():
    celsius = gaussian(200, 1) + 20
    A = np.hstack([gaussian(200, 1, seed=1) * 1000, celsius, celsius + 273.15]).astype("f4")
    assert_allclose(pinv(A - A.mean(axis=0)) @ (celsius - 20), [[0], [0.5], [0.5]], atol=1e-3)
