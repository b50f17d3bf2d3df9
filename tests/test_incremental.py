"""A stream of batches gives the answer of one fit, within the contract."""

import pickle

import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import semiaxis as sx
from contract import assert_pca_contract
from matrices import correlated, gaussian, sparse_counts, three_columns, with_singular_values
from semiaxis.decomposition import _incremental
from semiaxis.linalg import _stream

pytestmark = [pytest.mark.usefixtures("backend"), pytest.mark.two_backends]


@pytest.fixture(params=["usual", "low"])
def levels(request, monkeypatch):
    """Low levels fill up on little data, and so show what happens in a very long stream."""
    if request.param == "low":
        monkeypatch.setattr(_stream, "_level_rows", lambda features: 3 * features)


def fed(X, size, weights=None, **options):
    model = sx.IncrementalPCA(**options)
    for first in range(0, X.shape[0], size):
        rows = slice(first, first + size)
        model.partial_fit(X[rows], sample_weight=None if weights is None else weights[rows])
    return model


@pytest.mark.parametrize("size", [1, 7, 100, 10_000])
@pytest.mark.parametrize(("dtype", "offset"), [("float32", 1e4), ("float64", 1.7e9)])
def test_any_batch_size_and_any_mean(levels, size, dtype, offset):
    X = (three_columns() + offset).astype(dtype)
    model = fed(X, size)
    assert_pca_contract(model, X)
    assert model.n_samples_seen_ == 1000
    assert_allclose(model.var_, (X - X[0]).var(axis=0, dtype="float64"), rtol=1e-6)
    assert_allclose(model.transform(X), sx.PCA().fit_transform(X), rtol=0, atol=1e-4)


@pytest.mark.parametrize("size", [3, 50, 2000])
@pytest.mark.parametrize("order", ["shuffled", "sorted"])
def test_small_singular_values_survive(levels, size, order):
    X = with_singular_values(np.r_[np.logspace(0, -12, 10), 0, 0], 2000, 12)
    X = X[np.argsort(X[:, 0])] if order == "sorted" else X
    assert_pca_contract(fed(X, size), X)


@pytest.mark.lengthy
def test_a_long_stream_does_not_pile_up_rounding(native_backend):
    X = with_singular_values(np.r_[np.logspace(0, -13, 30), np.zeros(10)], 100_000, 40) + 1e-3
    for size in (500, 2100, 7000):
        assert_pca_contract(fed(X, size), X)


@pytest.mark.parametrize(
    ("dtype", "unit"), [("f4", 1e20), ("f4", 1e-25), ("f8", 1e200), ("f8", 1e-200)]
)
@pytest.mark.parametrize("size", [2, 300])
def test_extreme_magnitudes(levels, dtype, unit, size):
    X = (correlated(600, 5) * unit).astype(dtype)
    assert_pca_contract(fed(X, size), X)


@pytest.mark.parametrize("size", [4, 300])
def test_scaling_columns_of_very_different_units(levels, size):
    X = correlated(600, 5) * [1e-150, 1, 1e150, 0, 1e-20] + [0, 0, 0, 7, 0]
    model = fed(X, size, scale=True)
    assert_pca_contract(model, X)
    assert_allclose(model.scale_, sx.PCA(scale=True).fit(X).scale_, rtol=1e-12)


@pytest.mark.parametrize("n_components", [None, 0, 4, 0.8])
@pytest.mark.parametrize("shape", [(20, 300), (300, 20)])
@pytest.mark.parametrize("form", [np.asarray, scipy.sparse.csr_array, scipy.sparse.csc_array])
def test_same_as_pca(levels, n_components, shape, form):
    X = sparse_counts(*shape, density=0.4).toarray()
    new, weights = gaussian(5, shape[1]), np.arange(len(X)) % 3 * 0.7
    whole = sx.PCA(n_components).fit(X, sample_weight=weights)
    for size in (1, 7, 150):
        model = fed(form(X), size, weights, n_components=n_components)
        assert_allclose(model.n_samples_seen_, weights.sum())
        for name in (
            "explained_variance_",
            "explained_variance_ratio_",
            "noise_variance_",
            "mean_",
        ):
            assert_allclose(getattr(model, name), getattr(whole, name), rtol=1e-10, atol=1e-14)
        assert_allclose(model.transform(new), whole.transform(new), rtol=0, atol=1e-9)


@given(
    sizes=st.lists(st.integers(0, 90), min_size=1, max_size=8),
    features=st.integers(1, 14),
    decades=st.sampled_from([1, 6, 13]),
    dtype=st.sampled_from(["float32", "float64"]),
    flags=st.tuples(st.booleans(), st.booleans()),
    seed=st.integers(0, 999),
)
def test_any_tree_of_merges_and_pickles(levels, sizes, features, decades, dtype, flags, seed):
    rng, rows = np.random.default_rng(seed), sum(sizes) + 2
    X = gaussian(rows, features, seed=seed) * np.logspace(0, -decades, features)
    X = (X @ gaussian(features, features, seed=1) + rng.choice([0, 100])).astype(dtype)
    models = [
        sx.IncrementalPCA(center=flags[0], scale=flags[1]).partial_fit(batch)
        for batch in np.split(X, np.cumsum(sizes))
    ]
    while len(models) > 1:
        other = pickle.loads(pickle.dumps(models.pop(rng.integers(len(models)))))
        models[rng.integers(len(models))].merge(other)
    assert_pca_contract(models[0], X)


def test_the_count_does_not_depend_on_the_batches():
    X, weights = correlated(4, 10), np.array([3, 3, 0.5, 0.7])
    assert fed(X, 2, weights).n_components_ == sx.PCA().fit(X, None, weights).n_components_ == 4


def test_fewer_rows_than_components():
    X, model = correlated(6, 9), sx.IncrementalPCA(4, whiten=True)
    for rows in range(1, 7):
        model.partial_fit(X[rows - 1 : rows])
        assert np.count_nonzero(model.explained_variance_) == min(rows - 1, 4)
        assert_allclose(model.components_ @ model.components_.T, np.eye(4), atol=1e-14)
        assert np.isfinite(model.transform(X)).all()


def test_it_solves_only_when_used(monkeypatch):
    solves, original = [], _incremental.spectrum_of
    monkeypatch.setattr(_incremental, "spectrum_of", lambda *a: solves.append(1) or original(*a))
    X = correlated(100, 5)
    model = fed(X, 10, n_components=2).set_params(n_components=3)
    assert (solves, model.n_samples_seen_, model.n_features_in_) == ([], 100, 5)
    assert (model.transform(X).shape, len(model.explained_variance_), solves) == ((100, 2), 2, [1])
    assert model.partial_fit(X).components_.shape == (3, 5)


def test_looking_at_the_model_or_editing_it_changes_no_later_result():
    X, model = correlated(100, 5), sx.IncrementalPCA(2)
    for batch in np.split(X.copy(), 10):
        model.partial_fit(batch).mean_[:] = 0
        batch[:] = 0
    assert_array_equal(model.components_, fed(X, 10, n_components=2).components_)


def test_a_refused_or_empty_batch_changes_nothing():
    X = correlated(30, 4)
    model = fed(X, 10)
    before = pickle.dumps(model)
    for batch, cause in [
        (X * np.nan, "NaN"),
        (X[:, :3], "3 features"),
        (np.sign(X - X.mean(0)) * 1e308, "too large"),
    ]:
        with pytest.raises(ValueError, match=cause):
            model.partial_fit(batch)
    with pytest.raises(ValueError, match="NaN"):
        model.fit(X * np.nan)
    model.partial_fit(X[:0]).partial_fit(X, sample_weight=np.zeros(30)).merge(sx.IncrementalPCA())
    assert pickle.dumps(model) == before


def test_fit_starts_afresh_and_can_be_continued():
    X = correlated(60, 4)
    assert_pca_contract(fed(X * 5, 10).fit(X[:20]).partial_fit(X[20:]), X)
