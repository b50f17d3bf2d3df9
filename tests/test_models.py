"""What the estimators share: weights, ZCA, truncation and edited attributes."""

import pickle

import numpy as np
import pytest
import scipy.linalg
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import semiaxis as sx
from contract import RTOL, assert_svd_contract, standardized
from matrices import correlated, gaussian, sparse_counts

pytestmark = [pytest.mark.usefixtures("backend"), pytest.mark.two_backends]
KINDS = [sx.PCA, sx.IncrementalPCA, sx.TruncatedSVD]
VALUES = ["explained_variance_", "explained_variance_ratio_", "singular_values_"]


@given(
    kind=st.sampled_from(KINDS),
    counts=st.lists(st.integers(0, 3), min_size=1, max_size=8).filter(lambda x: sum(x) > 1),
    sparse=st.booleans(),
    seed=st.integers(0, 999),
)
def test_integer_weights_are_repeated_rows_even_in_the_null_directions(kind, counts, sparse, seed):
    X = gaussian(len(counts) + 1, 30, seed=seed) + 1
    counts, count = [*counts, 0], 20 if kind is sx.TruncatedSVD else None
    weighted = kind(count).fit(scipy.sparse.csr_array(X) if sparse else X, sample_weight=counts)
    repeated = kind(count).fit(X.repeat(counts, axis=0))
    assert_allclose(weighted.singular_values_, repeated.singular_values_, rtol=1e-10, atol=1e-12)
    if np.count_nonzero(counts) > 1:
        assert_allclose(weighted.explained_variance_, repeated.explained_variance_, atol=1e-11)
        assert_allclose(weighted.components_, repeated.components_, atol=1e-9)


def test_large_counts_do_not_inflate_a_wide_model():
    model = sx.PCA().fit(gaussian(12, 100_000), sample_weight=np.full(12, 10**6))
    assert model.components_.shape == (12, 100_000)


@pytest.mark.parametrize("rows", [3, 300])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("unit", [1, 1e-20])
def test_zca_is_the_inverse_square_root_of_the_covariance(rows, dtype, unit):
    X = (correlated(300, 8) * unit).astype(dtype)
    model, Z = sx.PCA(whiten="zca").fit(X), standardized(X) / unit
    white, slack = model.transform(X[:rows]), 10 * RTOL[X.dtype]
    assert white.dtype == dtype
    truth = Z[:rows] @ np.linalg.inv(scipy.linalg.sqrtm(np.cov(Z, rowvar=False)))
    assert_allclose(white, truth, rtol=0, atol=slack)
    assert_allclose(model.inverse_transform(white), X[:rows], rtol=0, atol=slack * unit)


@pytest.mark.parametrize("count", [2, None])
@pytest.mark.parametrize("form", [np.asarray, scipy.sparse.csr_array])
def test_zca_leaves_out_null_and_dropped_directions(count, form):
    X = np.tile(sparse_counts(200, 4, density=0.5).toarray(), 2)
    model = sx.PCA(count, whiten="zca", scale=True).fit(form(X))
    kept = model.components_[:4]
    assert_allclose(np.cov(model.transform(form(X)), rowvar=False), kept.T @ kept, atol=1e-12)
    assert list(model.get_feature_names_out()) == [f"x{j}" for j in range(8)]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("shape", [(80, 9), (9, 80)])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_truncate_is_a_smaller_fit(kind, shape, dtype):
    X = correlated(*shape, dtype)
    options = {} if kind is sx.TruncatedSVD else {"whiten": True, "scale": True}
    model, fitted = kind(7, **options).fit(X), kind(3, **options).fit(X)
    before, smaller, slack = model.transform(X), model.truncate(3), 10 * RTOL[X.dtype]
    assert (repr(smaller), smaller.n_components_) == (repr(fitted), 3)
    for name in [*VALUES, "components_"] + ["noise_variance_"] * bool(options):
        assert getattr(smaller, name).dtype == dtype
        assert_allclose(getattr(smaller, name), getattr(fitted, name), rtol=slack, atol=slack)
    assert_allclose(smaller.transform(X), fitted.transform(X), atol=slack * np.abs(before).max())
    smaller.components_ *= 0
    assert_array_equal(model.transform(X), before)


def test_truncate_by_share_and_out_of_range():
    X = correlated(80, 9) * 1e200
    smaller, fitted = sx.PCA().fit(X).truncate(0.7), sx.PCA(0.7).fit(X)
    assert smaller.n_components_ == fitted.n_components_
    assert_allclose(smaller.score_samples(X), fitted.score_samples(X), rtol=1e-12)


def test_a_truncated_stream_goes_on_by_itself():
    X = correlated(80, 9)
    model = sx.IncrementalPCA().partial_fit(X[:40])
    smaller = model.truncate(2).partial_fit(X[40:])
    assert_allclose(smaller.components_, sx.PCA(2).fit(X).components_, atol=1e-12)
    assert (model.n_samples_seen_, model.n_components_) == (40, 9)


@pytest.mark.parametrize("kind", KINDS[:2])
@pytest.mark.parametrize("whiten", [False, True])
def test_a_model_put_together_by_hand(kind, whiten):
    X = correlated(80, 9)
    fitted, model = kind(5, whiten=whiten).fit(X), kind(whiten=whiten)
    model.components_, model.mean_ = fitted.components_[:3], fitted.mean_
    model.explained_variance_ = fitted.explained_variance_[:3]
    scores = fitted.transform(X)[:, :3]
    assert_allclose(model.transform(X), scores, atol=1e-13)
    assert_allclose(model.inverse_transform(scores), fitted.truncate(3).inverse_transform(scores))


def test_edits_leave_nothing_of_the_old_values():
    X = (correlated(80, 4) + 1e6).astype("float32")
    model = sx.PCA(2).fit(X)
    model.mean_[:], model.noise_variance_ = 0, 0.0
    assert np.linalg.matrix_rank(model.get_covariance()) == 2
    for copy in model, pickle.loads(pickle.dumps(model)):
        assert not copy.transform(np.zeros((1, 4), "float32")).any()
    model.whiten, model.explained_variance_[1] = True, 0
    assert not model.transform(X)[:, 1].any()
    model.whiten, model.mean_, model.components_ = False, [[1, 2]], [[3, 4]]
    assert model.transform([[2, 3]]) == 7


def test_whitening_follows_an_edit_to_the_variances():
    X = correlated(80, 9)
    model = sx.PCA(3, whiten=True)
    scores = model.fit_transform(X)
    model.explained_variance_ *= 4
    assert_allclose(model.transform(X), scores / 2, rtol=1e-14)


@pytest.mark.parametrize("shape", [(300, 12), (12, 300)])
@pytest.mark.parametrize("form", [np.asarray, scipy.sparse.csr_array])
@pytest.mark.parametrize(
    ("dtype", "offset", "unit"),
    [
        ("f8", 0, 1),
        ("f8", 1e4, 1),
        ("f4", 30, 1),
        ("f4", 3e6, 1),
        ("f8", 1e14, 1),
        ("f8", 3, 1e200),
        ("f8", 3, 1e-200),
        ("f4", 3, 1e20),
    ],
)
def test_truncated_svd_explains_the_variance_of_its_scores(shape, form, dtype, offset, unit):
    X = ((correlated(*shape) + offset) * unit).astype(dtype)
    model, Z = sx.TruncatedSVD(5).fit(form(X)), standardized(X) / unit
    assert_svd_contract(model.singular_values_, model.components_, X.astype("float64"))
    variances = (Z @ model.components_.T.astype("float64")).var(axis=0)
    slack = 10 * RTOL[X.dtype]
    assert_allclose(model.explained_variance_ratio_, variances / Z.var(axis=0).sum(), rtol=slack)
    if unit == 1:
        assert_allclose(model.explained_variance_, variances, rtol=slack)


def test_truncated_svd_of_few_rows_or_none_that_vary():
    model = sx.TruncatedSVD(3).fit([[3, 4, 0]])
    assert_allclose(model.components_, [[0.6, 0.8, 0]])
    assert list(model.explained_variance_ratio_) == [0]
    assert not sx.TruncatedSVD().fit(np.zeros((4, 3))).explained_variance_ratio_.any()
