"""The accuracy contract on data that breaks the usual formulas."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_breast_cancer

import semiaxis as sx
from contract import RTOL, assert_pca_contract, assert_svd_contract, standardized
from matrices import correlated, gaussian, three_columns, with_singular_values

pytestmark = pytest.mark.usefixtures("backend")
both_dtypes = pytest.mark.parametrize("dtype", ["float32", "float64"])
tall_and_wide = pytest.mark.parametrize("shape", [(3000, 40), (41, 3000)])


def checked_fit(X, n_components=None, **options):
    pca = sx.PCA(n_components, **options).fit(X)
    assert_pca_contract(pca, X)
    return pca


def test_the_worked_two_by_two_covariance():
    root = np.linalg.cholesky([[9, 4], [4, 3]]).T
    pca = checked_fit(np.vstack([root, -root]) * np.sqrt(1.5))
    assert_allclose(pca.explained_variance_, [11, 1], rtol=1e-14)
    assert_allclose(pca.components_[0], np.array([2, 1]) / np.sqrt(5), rtol=1e-14)


@pytest.mark.parametrize(
    ("dtype", "offset"), [("float64", 0), ("float32", 1e4), ("float64", 1.7e9)]
)
def test_variances_and_scores_do_not_depend_on_the_means(dtype, offset):
    X = (three_columns() + offset).astype(dtype)
    pca = checked_fit(X)
    assert_allclose(pca.explained_variance_, [8.844, 3.731, 1.043], rtol=0, atol=5e-4)
    truth = standardized(X) @ pca.components_.T
    assert_allclose(pca.transform(X), truth, rtol=0, atol=50 * np.finfo(dtype).eps)


@tall_and_wide
@pytest.mark.parametrize(("dtype", "offset"), [("float32", 1e5), ("float64", 1e14)])
@pytest.mark.parametrize("n_components", [3, None])
def test_large_means_on_larger_data(shape, dtype, offset, n_components):
    checked_fit((correlated(*shape) * 50 + offset).astype(dtype), n_components)


@both_dtypes
@pytest.mark.parametrize("disorder", ["sorted", "drifting", "wild first row", "jump"])
def test_the_order_of_the_rows_does_not_matter(dtype, disorder):
    X = correlated(30_000, 8) + 100
    if disorder == "sorted":
        X = X[np.argsort(X[:, 0])]
    elif disorder == "drifting":
        X += np.linspace(0, 1e3, len(X))[:, None]
    elif disorder == "wild first row":
        X[0] = 1e7
    else:
        X[:300] += 1e5
    X = X.astype(dtype)
    checked_fit(X)
    checked_fit(np.random.default_rng(0).permutation(X))


@tall_and_wide
@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize(
    ("dtype", "factor"),
    [
        ("float32", 1e20),
        ("float32", 1e-25),
        ("float32", 1e36),
        ("float32", 1e-35),
        ("float64", 1e200),
        ("float64", 1e-200),
        ("float64", 1e305),
        ("float64", 1e-300),
    ],
)
def test_extreme_magnitudes(shape, scale, dtype, factor):
    X = (correlated(*shape) * factor).astype(dtype)
    pca = sx.PCA(5, scale=scale, whiten=True).fit(X)
    unit = 1 if scale else factor
    Z = standardized(X / np.float64(factor), scale=scale)
    values = (pca.singular_values_ / np.float64(unit)).astype(dtype)
    assert_svd_contract(values, pca.components_, Z)
    assert_allclose(pca.explained_variance_ratio_, values**2 / (Z**2).sum(), rtol=3 * RTOL[X.dtype])
    scores = pca.transform(X)
    assert_allclose(scores.std(axis=0, ddof=1, dtype=float), 1, rtol=3 * RTOL[X.dtype])
    assert_allclose(pca.transform(pca.inverse_transform(scores)), scores, atol=1e-4)


@both_dtypes
def test_values_whose_differences_overflow(dtype):
    X = np.sign(gaussian(200_000, 3) + 1) * 0.9
    pca = sx.PCA(scale=True)
    scores = pca.fit_transform((X * np.finfo(dtype).max).astype(dtype))
    assert_svd_contract(pca.singular_values_, pca.components_, standardized(X, scale=True))
    assert_allclose(scores, standardized(X, scale=True) @ pca.components_.T, atol=2e-5)


@pytest.mark.parametrize("shape", [(300, 3), (3, 300)])
@pytest.mark.parametrize("center", [False, True])
def test_columns_at_far_apart_scales(shape, center):
    X = gaussian(*shape) * np.resize([1e-200, 1, 1e200], shape[1])
    X[:, 1] = 1e250
    checked_fit(X, center=center)
    checked_fit(X, center=center, scale=True)


@both_dtypes
@tall_and_wide
@pytest.mark.parametrize("smallest", [1e-2, 1e-3, 1e-4, 1e-6, 1e-8, 1e-12, 1e-18])
@pytest.mark.parametrize("n_components", [25, None])
def test_graded_singular_values(dtype, shape, smallest, n_components):
    X = with_singular_values(np.geomspace(1, smallest, 40), *shape) + 1e-3
    checked_fit(X.astype(dtype), n_components)


@both_dtypes
@tall_and_wide
def test_one_small_value_at_every_depth(dtype, shape):
    """Wherever the cheap routes stop being accurate, the next one has to take over."""
    for smallest in np.geomspace(1e-1, 1e-5, 17):
        checked_fit(with_singular_values([1] * 39 + [smallest], *shape).astype(dtype), 40)


@both_dtypes
@pytest.mark.parametrize("wide", [False, True])
@pytest.mark.lengthy
def test_copies_of_few_valued_columns_do_not_add_up_their_rounding(dtype, wide):
    rng = np.random.default_rng(0)
    base, other = rng.choice([0.1, 0.7], (2, 4000))
    for gap in np.geomspace(0.3, 1e-3, 9):
        X = np.repeat(np.column_stack([base, base + gap * other]), 40, axis=1).astype(dtype)
        checked_fit(X.T if wide else X, 2, center=not wide)


@pytest.mark.parametrize("layout", ["periodic", "sorted", "one-loud-chunk"])
@pytest.mark.parametrize("cols", [3, 24])
@pytest.mark.lengthy
def test_few_valued_rows_do_not_add_up_their_rounding_across_chunks(layout, cols):
    for smallest in np.geomspace(0.1, 1e-3, 9):
        rows = with_singular_values([1, 0.7, smallest], 4, cols)
        X = np.repeat(rows, 30_000, axis=0) if layout == "sorted" else np.tile(rows, (30_000, 1))
        if layout == "one-loud-chunk":
            X[256:] *= 1e-4
        checked_fit(X.astype(np.float32), 3)


@both_dtypes
def test_one_hot_columns(dtype):
    X = np.eye(30, dtype=dtype)[np.sort(np.random.default_rng(0).zipf(1.5, 20_000) % 30)]
    checked_fit(X)
    checked_fit(X, 10, scale=True)


def test_exactly_collinear_columns_far_from_zero():
    X = np.random.default_rng(0).integers(0, 8, (5000, 2)) + 2.0**50
    X = np.column_stack([X, X[:, 0] + X[:, 1]])
    centred = standardized(X - X[0])
    pca = sx.PCA().fit(X)
    assert_svd_contract(pca.singular_values_, pca.components_, centred)


def test_a_flat_spectrum_matches_a_full_svd_on_every_run():
    X = gaussian(600, 100)
    pca = checked_fit(X, 10)
    assert_array_equal(sx.PCA(10).fit_transform(X), pca.transform(X))


@both_dtypes
@tall_and_wide
@pytest.mark.parametrize("n_components", [2, 4, 7])
def test_repeated_values_are_all_found(dtype, shape, n_components):
    X = with_singular_values([5, 5, 5, 5, 2, 2, 2, 1, 1, 0.5], *shape)
    checked_fit(X.astype(dtype), n_components)


@both_dtypes
@pytest.mark.parametrize("shape", [(20, 5), (5, 20), (3000, 40), (41, 3000)])
@pytest.mark.parametrize("value", [0, 0.1])
@pytest.mark.parametrize("scale", [False, True])
def test_data_with_no_variance(dtype, shape, value, scale):
    X = np.full(shape, value, dtype)
    pca = checked_fit(X, scale=scale, whiten=True)
    assert not pca.explained_variance_.any()
    assert not pca.explained_variance_ratio_.any()
    assert not pca.transform(X + 1).any()
    assert_array_equal(pca.inverse_transform(pca.transform(X)), X)
    assert sx.PCA(0.9).fit(X).n_components_ == 1


@both_dtypes
@tall_and_wide
@pytest.mark.parametrize("scale", [False, True])
def test_constant_columns_and_more_components_than_the_rank(dtype, shape, scale):
    X = with_singular_values([3, 2, 1], *shape)
    X[:, ::4] = 7.3
    pca = checked_fit(X.astype(dtype), 10, scale=scale)
    assert_allclose(pca.explained_variance_ratio_[3:], 0, atol=np.finfo(dtype).eps)


@both_dtypes
@tall_and_wide
@pytest.mark.parametrize("unit", [1, 1e-9])
def test_whitening_rank_deficient_data(dtype, shape, unit):
    X = ((gaussian(shape[0], 3) @ gaussian(3, shape[1], seed=1) + 2) * unit).astype(dtype)
    pca = sx.PCA(8, whiten=True)
    scores = pca.fit_transform(X)
    assert_allclose(scores[:, :3].std(axis=0, ddof=1, dtype=float), 1, rtol=RTOL[X.dtype])
    assert not scores[:, 3:].any()
    assert_allclose(pca.inverse_transform(scores), X, rtol=0, atol=10 * RTOL[X.dtype] * unit)


def test_whitening_keeps_the_small_real_directions_of_columns_in_different_units():
    X = load_breast_cancer().data.astype(np.float32)
    pca = sx.PCA(whiten=True)
    scores = pca.fit_transform(X)
    assert_allclose(scores.std(axis=0, ddof=1), 1, rtol=1e-4)
    assert (np.abs(pca.inverse_transform(scores) - X) <= 1e-4 * X.std(axis=0)).all()


@both_dtypes
@tall_and_wide
@pytest.mark.parametrize("scale", [False, True])
def test_whitening_drops_directions_that_are_only_the_rounding_of_large_means(dtype, shape, scale):
    X = (gaussian(shape[0], 3) @ (2 + gaussian(3, shape[1], seed=1)) + 1e4).astype(dtype)
    scores = sx.PCA(8, whiten=True, scale=scale).fit(X).transform(X + 0.01 * gaussian(*shape))
    assert_allclose(scores[:, :3].std(axis=0, ddof=1), 1, rtol=0.01)
    assert not scores[:, 3:].any()


def test_a_float32_scale_beyond_the_range_of_float32():
    X = np.array([[3e38, 1], [-3e38, 0]], np.float32)
    assert_allclose(sx.PCA(1, scale=True).fit_transform(X), [[1], [-1]], rtol=1e-6)


def test_a_faint_direction_spread_over_a_large_null_space():
    checked_fit(with_singular_values([1, 150 * 2.0**-52], 900, 400), 3)


@both_dtypes
@pytest.mark.parametrize("scale", [False, True])
def test_signs_of_two_standardized_columns_survive_shuffling(dtype, scale):
    for seed in range(50):
        X = standardized(correlated(100, 2, seed=seed), scale=True).astype(dtype)
        shuffled = np.random.default_rng(seed).permutation(X)
        first, second = (sx.PCA(scale=scale).fit(data).components_ for data in (X, shuffled))
        assert_array_equal(np.sign(first), np.sign(second))


@pytest.mark.lengthy
def test_very_wide_data_is_the_small_problem():
    X = np.random.default_rng(0).integers(0, 3, (20, 200_000), dtype=np.int8)
    checked_fit(X, 5)


@given(st.data())
def test_the_contract_holds_on_arbitrary_data(data):
    sides = data.draw(st.integers(2, 1500)), data.draw(st.integers(1, 60))
    rows, cols = sides if data.draw(st.booleans()) else (sides[1] + 1, sides[0])
    rng = np.random.default_rng(data.draw(st.integers(0, 2**32)))
    rank = data.draw(st.integers(1, min(rows, cols)))
    spectrum = np.geomspace(1, 10.0 ** -data.draw(st.integers(0, 16)), rank)
    factors = rng.standard_t(data.draw(st.sampled_from([1, 3, 100])), (rows, rank))
    X = (factors * spectrum) @ rng.standard_normal((rank, cols))
    if data.draw(st.booleans()):
        X = np.round(X * 2) * 0.3
    X = (X + data.draw(st.sampled_from([0, 1, 1e4]))) * 10 ** rng.uniform(
        0, data.draw(st.integers(0, 8)), cols
    )
    X = X.astype(data.draw(st.sampled_from(["float32", "float64"])))
    keep = data.draw(st.none() | st.integers(1, min(rows, cols)) | st.floats(0.01, 0.999999))
    checked_fit(X, keep, center=data.draw(st.booleans()), scale=data.draw(st.booleans()))


@both_dtypes
@pytest.mark.parametrize("offset", [0, 0.3, 1, 3, 30, 1e4])
@pytest.mark.parametrize("order", ["C", "F"])
def test_each_row_of_a_long_table_keeps_the_digits_of_its_scores(dtype, offset, order):
    X = np.asarray(gaussian(4096, 24) / np.arange(1, 25) ** 0.5 + offset, dtype, order)
    pca = sx.PCA(4).fit(X)
    truth = standardized(X) @ pca.components_.T.astype("float64")
    X[::256] *= 1e6  # Wild rows must not make the others' means look small.
    errors = np.delete(pca.transform(X) - truth, np.s_[::256], axis=0)
    assert np.abs(errors).max() <= 20 * np.finfo(dtype).eps * np.abs(truth).max()


@pytest.mark.parametrize(("rows", "period"), [(1000, 24), (4096, 64), (6400, 50)])
def test_regular_spikes_do_not_cost_the_other_rows_their_digits(rows, period):
    X = (gaussian(rows, 50) + 1000).astype("float32")
    pca = sx.PCA(5).fit(X)
    truth = standardized(X) @ pca.components_.T.astype("float64")
    X[::period] += 1e4 * gaussian(*X[::period].shape, seed=1)
    errors = np.delete(pca.transform(X) - truth, np.s_[::period], axis=0)
    assert np.abs(errors).max() <= 20 * np.finfo("float32").eps * np.abs(truth).max()


@both_dtypes
@pytest.mark.parametrize("offset", [1, 10, 1e4])
def test_wide_rows_keep_the_digits_of_their_scores(dtype, offset):
    X = (gaussian(300, 1) + gaussian(300, 4000, seed=1) + offset).astype(dtype)
    pca = sx.PCA(4).fit(X)
    truth = standardized(X) @ pca.components_.T.astype("float64")
    assert np.abs(pca.transform(X) - truth).max() <= 50 * np.finfo(dtype).eps * np.abs(truth).max()
