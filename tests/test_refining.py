"""Fits in which only the smallest values are found anew, and constant columns are set aside."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import semiaxis as sx
from contract import assert_pca_contract, assert_svd_contract, assert_top_pairs, standardized
from matrices import correlated, gaussian, in_mixed_units, spiked, with_singular_values
from semiaxis import _tuning
from semiaxis.linalg import _gram_route, _refining

pytestmark = [pytest.mark.usefixtures("backend"), pytest.mark.two_backends]

TAILS = {
    "null": np.zeros(20),
    "graded": np.geomspace(1e-2, 1e-15, 20),
    "slightly small": np.geomspace(1e-2, 1e-4, 20),
    "equal": np.full(20, 1e-9),
    "crowded at the boundary": np.append(np.geomspace(2e-2, 1e-3, 39), 1e-13),
}


@pytest.fixture
def refined_shapes(monkeypatch):
    """Of each matrix that a second Gram matrix is taken of."""
    shapes, svd = [], _refining._svd

    def noted(tall, basis, *rest):
        shapes.append((tall.shape[0], len(basis.values)))
        return svd(tall, basis, *rest)

    monkeypatch.setattr(_refining, "_svd", noted)
    return shapes


def with_tail(tail, rows, cols, side=180):
    return with_singular_values(
        np.append(np.geomspace(1, 0.02, side - len(tail)), tail), rows, cols
    )


@pytest.mark.parametrize("tail", TAILS)
@pytest.mark.parametrize("shape", [(2000, 180), (181, 2000)])
def test_only_the_small_values_are_refined(refined_shapes, tail, shape):
    X = with_tail(TAILS[tail], *shape)
    pca = sx.PCA().fit(X)
    assert_pca_contract(pca, X)
    assert pca.solver_.startswith("refined")
    assert 0 < refined_shapes[0][1] < 90


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize("center", [True, False])
def test_columns_in_mixed_units_are_refined_without_the_rows(refined_shapes, dtype, center):
    X = in_mixed_units(9000, 40, decades=9).astype(dtype)
    pca = sx.PCA(center=center).fit(X)
    assert_pca_contract(pca, X)
    assert refined_shapes[0][0] == 40
    scores = standardized(X, center) @ (pca.components_.T / pca.singular_values_)
    assert_allclose(scores.T @ scores, np.eye(40), atol=1e-5 if dtype == "float32" else 1e-6)


@pytest.mark.parametrize("seed", range(4))
def test_whitening_two_groups_of_units_that_are_far_apart(seed):
    X = gaussian(9000, 30, seed=seed) * np.random.default_rng(seed).choice([1, 1, 1e-12], 30)
    assert_allclose(np.cov(sx.PCA(whiten=True).fit_transform(X).T), np.eye(30), atol=1e-10)


@pytest.mark.parametrize("gap", [1e-1, 1e-2, 1e-3, 1e-5, 0])
def test_mixed_units_do_not_hide_nearly_equal_columns(refined_shapes, gap):
    X = gaussian(9000, 40)
    X[:, 1] = X[:, 0] + gap * X[:, 1]
    X *= np.append([1, 1], np.logspace(-1, -9, 38))
    assert_pca_contract(sx.PCA().fit(X), X)
    assert gap > 1e-3 or refined_shapes[0][0] == 9000


@pytest.mark.parametrize("level", [1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8])
def test_a_few_strong_directions_over_a_floor_of_noise(level):
    X = with_singular_values(np.geomspace(1, 1e-3, 8), 1500, 150) + level * gaussian(1500, 150) / 39
    pca = sx.PCA(whiten=True).fit(X)
    assert_pca_contract(pca, X)
    assert_allclose(np.cov(pca.transform(X).T), np.eye(150), atol=1e-6)


@pytest.mark.parametrize("center", [True, False])
@pytest.mark.parametrize("is_weighted", [True, False])
def test_a_floor_of_noise_is_refined_from_residuals(
    monkeypatch, refined_shapes, center, is_weighted
):
    monkeypatch.setattr(_tuning, "RESIDUAL_BLOCK_ELEMENTS", 1 << 16)
    X = spiked(1500, 150, 5, noise=5e-3) + gaussian(150)
    X[:, 7] = 2
    counts = np.arange(1500) % 3 if is_weighted else np.ones(1500, int)
    pca = sx.PCA(center=center).fit(X, sample_weight=counts if is_weighted else None)
    Z = standardized(np.repeat(X, counts, axis=0), center)
    assert_svd_contract(pca.singular_values_, pca.components_, Z)
    assert (pca.solver_, refined_shapes) == ("refined_gram", [])


@pytest.mark.parametrize("is_singular", [False, True])
def test_a_sample_foretells_whether_float32_products_will_do(monkeypatch, is_singular):
    X, passes, form = correlated(6000, 40, "float32"), [], _gram_route.gram_matrix
    if is_singular:
        X[:, 0] = X[:, 1] - X[:, 2]

    def noted(request, data, is_wide, single):
        passes.extend([single] * (request.X is X))
        return form(request, data, is_wide, single)

    monkeypatch.setattr(_gram_route, "gram_matrix", noted)
    assert_pca_contract(sx.PCA().fit(X), X)
    assert passes == [not is_singular]


def test_whitened_scores_of_refined_values_are_uncorrelated():
    X = with_tail(np.geomspace(1e-2, 1e-9, 20), 2000, 180)
    assert_allclose(np.cov(sx.PCA(whiten=True).fit_transform(X).T), np.eye(180), atol=1e-6)


def test_the_noise_variance_counts_the_refined_values():
    tail = np.geomspace(1e-8, 1e-9, 20)
    pca = sx.PCA(160).fit(with_tail(tail, 2000, 180))
    assert_allclose(pca.noise_variance_, np.mean(tail**2) / 1999, rtol=1e-2)


def test_weights_act_as_repeated_rows():
    X, counts = with_tail(TAILS["graded"], 1500, 180), np.arange(1500) % 3
    pca = sx.PCA().fit(X, sample_weight=counts)
    Z = standardized(np.repeat(X, counts, axis=0))
    assert_svd_contract(pca.singular_values_, pca.components_, Z)


@pytest.mark.parametrize("dtype", ["float64", "float32", "uint8"])
@pytest.mark.parametrize("scale", [False, True])
def test_constant_columns_get_their_own_axes_and_no_refining(dtype, scale):
    X = (gaussian(500, 30) * 20 + 100).astype(dtype)
    X[:, [0, 7, 29]] = [0, 3, 200]
    pca = sx.PCA(scale=scale).fit(X)
    assert_pca_contract(pca, X)
    assert pca.solver_ == "gram"
    assert_array_equal(pca.components_[27:], np.eye(30)[[0, 7, 29]])
    assert_array_equal(pca.singular_values_[27:], 0)
    assert sx.PCA(27).fit(X).noise_variance_ == 0


@settings(max_examples=25)
@given(
    seed=st.integers(0, 1000),
    dtype=st.sampled_from(["float64", "float32"]),
    constants=st.integers(0, 20),
    copies=st.integers(0, 20),
    decades=st.integers(0, 14),
    left_out=st.sampled_from([0, 0, 1, 25]),
    center=st.booleans(),
)
def test_any_mixture_of_constant_repeated_and_faint_columns(
    seed, dtype, constants, copies, decades, left_out, center
):
    X = correlated(900, 150, seed=seed)
    X[:, :constants] = np.arange(constants) % 3
    X[:, 30 : 30 + copies] = X[:, 60 : 60 + copies] + X[:, 100:101]
    X[:, -10:] *= np.logspace(0, -decades, 10)
    X = np.random.default_rng(seed).permutation(X, axis=1).astype(dtype)
    assert_pca_contract(sx.PCA(150 - left_out, center=center).fit(X), X)


@pytest.mark.parametrize("level", [0.4, 1.4, 2.4])
def test_equal_constant_columns_leave_null_values_without_centring(backend, level):
    """The sums of a QR factorization drift on them."""
    X = np.full((1000, 130), level)
    X[:, -1] = np.random.default_rng(0).standard_normal(1000)
    S = sx.truncated_svd(X, 130).S
    assert_allclose(S[:2], np.linalg.svd(X, compute_uv=False)[:2], rtol=1e-10)
    assert S[2] <= 50 * np.finfo(float).eps * S[0]


@pytest.mark.parametrize("level", [3e-12, 1e-11, 1e-7])
def test_a_wide_cluster_of_faint_values_is_not_blurred(level):
    X = gaussian(1800, 1) + level * gaussian(1800, 600, seed=1)
    pca = sx.PCA(whiten=True).fit(X)
    assert_pca_contract(pca, X)
    assert_allclose(pca.transform(X).var(axis=0, ddof=1), 1, atol=0.01)


def test_a_scale_that_underflows_is_the_least_float():
    X = np.column_stack([gaussian(100, 2), np.eye(100)[0] * 5e-324])
    pca = sx.PCA(scale=True, whiten=True).fit(X)
    assert pca.scale_[2] == 5e-324
    assert np.isfinite(pca.transform(X)).all()


@pytest.mark.parametrize("size", [120, 250, 500])
def test_the_roundings_of_equal_entries_do_not_add_up(size):
    for share in np.linspace(0.003, 0.005, 5):
        small = (0.7 + share * 0.7 * size) - 0.7
        A = np.full((size, size), 0.7) + small * np.eye(size)
        truth = np.append(0.7 * size + small, np.full(size - 1, small))
        assert_svd_contract(*sx.truncated_svd(A, size)[1:], A, truth)


@pytest.mark.parametrize("entry", [1.0, -(2.0**980), 2.0**-990])
def test_top_eigh_of_equal_entries(entry):
    A, truth = np.full((1200, 1200), entry), np.append(entry * 1200, np.zeros(1199))
    assert_top_pairs(A, sx.top_eigh(A, 1100), 1100, truth)
