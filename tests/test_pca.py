"""The estimator's behaviour. test_pca_accuracy.py has the hard numbers."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import decomposition

import semiaxis as sx
from contract import assert_pca_contract, standardized
from matrices import correlated, gaussian, three_columns, with_singular_values

pytestmark = pytest.mark.usefixtures("backend")
SHAPES = [(200, 12), (12, 200), (30, 30)]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("n_components", [1, 5, 0.3, 0.9, np.int64(3), np.float64(0.5)])
@pytest.mark.parametrize("whiten", [False, True])
def test_agrees_with_scikit_learn(shape, n_components, whiten):
    X, new = correlated(*shape), gaussian(9, shape[1])
    ours = sx.PCA(n_components, whiten=whiten).fit(X)
    theirs = decomposition.PCA(n_components, whiten=whiten, svd_solver="full").fit(X)
    for name in ("n_components_", "n_samples_", "n_features_in_"):
        assert getattr(ours, name) == getattr(theirs, name)
    for name in (
        "components_",
        "explained_variance_",
        "explained_variance_ratio_",
        "singular_values_",
        "mean_",
    ):
        assert_allclose(getattr(ours, name), getattr(theirs, name), rtol=0, atol=1e-11)
    scores = theirs.transform(new)
    assert_allclose(ours.transform(new), scores, rtol=0, atol=1e-10)
    assert_allclose(
        ours.inverse_transform(scores), theirs.inverse_transform(scores), rtol=0, atol=1e-10
    )


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("center", [False, True])
@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("whiten", [False, True])
def test_all_components_give_the_data_back(shape, dtype, center, scale, whiten):
    X = (correlated(*shape) * np.linspace(1, 9, shape[1])).astype(dtype)
    pca = sx.PCA(center=center, scale=scale, whiten=whiten)
    scores = pca.fit_transform(X)
    assert scores.shape == (len(X), min(shape))
    assert_pca_contract(pca, X)
    assert_array_equal(scores, pca.transform(X))
    restored = pca.inverse_transform(scores)
    assert scores.dtype == restored.dtype == dtype
    assert_allclose(restored, X, rtol=0, atol=200 * np.finfo(dtype).eps * np.abs(X).max())
    assert_allclose(pca.explained_variance_ratio_.sum(), 1, rtol=100 * np.finfo(dtype).eps)


def test_scale_divides_by_the_standard_deviation():
    X = np.column_stack([three_columns() + 5, np.full(1000, 0.3)])
    pca = sx.PCA(2, scale=True).fit(X)
    assert_allclose(pca.scale_, [*X[:, :3].std(axis=0, ddof=1), 1], rtol=1e-14)
    assert_allclose(pca.transform(X), standardized(X, scale=True) @ pca.components_.T, atol=1e-13)
    assert sx.PCA(2).fit(X).scale_ is None


def test_whitened_scores_have_unit_covariance():
    scores = sx.PCA(5, whiten=True).fit_transform(correlated(500, 20))
    assert_allclose(np.cov(scores, rowvar=False), np.eye(5), atol=1e-13)


@pytest.mark.parametrize("shape", SHAPES)
def test_noise_variance_is_the_mean_over_all_directions_left_out(shape):
    X = correlated(*shape)
    variances = np.linalg.eigvalsh(np.cov(X, rowvar=False))
    assert_allclose(sx.PCA(4).fit(X).noise_variance_, variances[:-4].mean(), rtol=1e-12)
    assert sx.PCA().fit(X).noise_variance_ == 0


@pytest.mark.parametrize(
    ("dtype", "noise"), [("float32", 1e-4), ("float64", 1e-7), ("float64", 1e-10)]
)
def test_faint_noise_is_not_lost_to_rounding(dtype, noise):
    X = with_singular_values([1, 1, 1] + [noise] * 37, 5000, 40).astype(dtype)
    assert_allclose(sx.PCA(3).fit(X).noise_variance_, noise**2 / 4999, rtol=1e-3)


def test_a_fraction_keeps_the_fewest_components_that_exceed_it():
    X = with_singular_values(np.sqrt([50, 30, 15, 5]), 40, 6)
    counts = [sx.PCA(share).fit(X).n_components_ for share in (0.01, 0.49, 0.51, 0.94, 0.999999)]
    assert counts == [1, 1, 2, 3, 4]


def test_a_share_read_from_the_ratios_is_not_exceeded_by_them():
    X = correlated(60, 30)
    shares = sx.PCA().fit(X).explained_variance_ratio_.cumsum()[:-1]
    assert [sx.PCA(share).fit(X).n_components_ for share in shares] == list(range(2, 31))


@pytest.mark.parametrize("shape", SHAPES)
def test_zero_components(shape):
    X = correlated(*shape)
    pca = sx.PCA(0)
    scores = pca.fit_transform(X)
    assert scores.shape == (len(X), 0)
    assert_allclose(pca.inverse_transform(scores), np.broadcast_to(X.mean(axis=0), shape))
    assert_allclose(pca.noise_variance_, X.var(axis=0, ddof=1).mean())


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_scores_of_every_shape_around_the_tiles(dtype):
    X = correlated(700, 530, dtype)
    pca = sx.PCA(50).fit(X)
    components, centred = pca.components_, standardized(X)
    for count in (1, 2, 3, 4, 7, 8, 9, 16, 17, 24, 25, 33, 48, 49):
        pca.components_ = components[:count]
        truth = centred @ pca.components_.T
        for rows in (1, 2, 3, 5, 8, 9, 97, 700):
            assert_allclose(
                pca.transform(X[:rows]), truth[:rows], rtol=0, atol=100 * np.finfo(dtype).eps
            )


def test_mixed_precision_gives_float64_scores():
    X = three_columns()
    assert sx.PCA(2).fit(X).transform(X.astype("float32")).dtype == np.float64
    assert sx.PCA(2).fit(X.astype("float32")).transform(X).dtype == np.float64


def test_transform_follows_edits_to_the_components():
    X = three_columns()
    pca = sx.PCA(2)
    scores = pca.fit_transform(X)
    pca.components_[0] *= -1
    assert_array_equal(pca.transform(X), scores * [-1, 1])


def test_inverse_transform_takes_a_single_point():
    pca = sx.PCA(2).fit(three_columns())
    assert_array_equal(pca.inverse_transform([1, 2]), pca.inverse_transform([[1, 2]])[0])


def test_a_failed_refit_keeps_the_model():
    X = three_columns()
    pca = sx.PCA(2).fit(X)
    before = pickle.dumps(pca)
    with pytest.raises(ValueError, match="NaN"):
        pca.fit(np.full((5, 4), np.nan))
    assert pickle.dumps(pca) == before
    assert_array_equal(pickle.loads(before).transform(X), pca.transform(X))


def test_solver_names_the_route():
    graded = np.logspace(0, -9, 10)
    assert sx.PCA(2).fit(with_singular_values(graded, 50, 10)).solver_ == "gram"
    assert sx.PCA(9).fit(with_singular_values(graded, 50, 10)).solver_ == "refined_gram"
    assert sx.PCA(9).fit(with_singular_values(graded, 12, 50)).solver_ == "refined_row_gram"
    assert sx.PCA().fit(gaussian(10, 50)).solver_ == "row_gram"


def test_repr_shows_what_differs_from_the_defaults():
    assert repr(sx.PCA()) == "PCA()"
    assert repr(sx.PCA(3, scale=True)) == "PCA(n_components=3, scale=True)"
