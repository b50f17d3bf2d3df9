"""Sparse input gives the dense result, stays sparse, and is checked."""

import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
import scipy.sparse
import scipy.sparse.linalg
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import semiaxis as sx
from contract import RTOL, assert_pca_contract, assert_triplets, result_dtype, standardized
from matrices import as_operator, gaussian, sparse_counts

pytestmark = pytest.mark.usefixtures("backend")


def split_and_shuffled(X, kind):
    """Each entry as two halves, in no order, under a flag that says otherwise."""
    X = kind(X)
    lines = np.repeat(np.arange(len(X.indptr) - 1), 2 * np.diff(X.indptr))
    order = np.lexsort((gaussian(len(lines)), lines))
    parts = np.repeat(X.data / 2, 2)[order], np.repeat(X.indices, 2)[order], 2 * X.indptr
    messy = kind(parts, shape=X.shape)
    messy.has_canonical_format = True
    return messy


def altered(X, **arrays):
    X = X.copy()
    vars(X).update(arrays)
    return X


def with_explicit_zeros(X):
    return scipy.sparse.csr_array(
        (
            X.toarray().ravel(),
            np.tile(np.arange(X.shape[1]), X.shape[0]),
            np.arange(X.shape[0] + 1) * X.shape[1],
        )
    )


FORMS = {
    "csr": lambda X: X,
    "csc": lambda X: X.tocsc(),
    "coo": lambda X: X.tocoo(),
    "bsr": lambda X: X.tobsr((2, 2)),
    "lil": lambda X: X.tolil(),
    "dok": lambda X: X.todok(),
    "csr_matrix": scipy.sparse.csr_matrix,
    "duplicates-csr": lambda X: split_and_shuffled(X, scipy.sparse.csr_array),
    "duplicates-csc": lambda X: split_and_shuffled(X, scipy.sparse.csc_array),
    "duplicates-coo": lambda X: split_and_shuffled(X, scipy.sparse.csr_array).tocoo(),
    "explicit-zeros": with_explicit_zeros,
    "int64-indices": lambda X: altered(
        X, indices=X.indices.astype("int64"), indptr=X.indptr.astype("int64")
    ),
    "strided-arrays": lambda X: altered(
        X, data=np.repeat(X.data, 2)[::2], indices=np.repeat(X.indices, 2)[::2]
    ),
    "spare-room": lambda X: altered(
        X, data=np.append(X.data, np.nan), indices=np.append(X.indices, X.indices.dtype.type(-1))
    ),
}


def stored_arrays(X):
    return [getattr(X, name).copy() for name in ("data", "indices", "indptr") if hasattr(X, name)]


def assert_like_dense(X, values, k=4, **options):
    """``values`` is X as an array."""
    for solver in ("arpack", "covariance_eigh"):
        pca = sx.PCA(k, svd_solver=solver, **options).fit(X)
        assert_pca_contract(pca, values)
    rtol, Z = RTOL[result_dtype(values)], standardized(values, pca.center, pca.scale)
    scores, truth = pca.transform(X), Z @ pca.components_.T
    assert scores.dtype == result_dtype(values)
    assert np.abs(scores - truth).max() <= rtol * np.abs(truth).max()
    shares = (truth / (np.abs(Z).max() or 1)) ** 2
    total = np.square(Z / (np.abs(Z).max() or 1)).sum() or 1
    assert_allclose(pca.explained_variance_ratio_, shares.sum(axis=0) / total, atol=rtol)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("shape", [(300, 100), (100, 300)])
def test_every_form_is_like_dense_and_left_untouched(form, shape):
    values = sparse_counts(*shape).toarray()
    X = FORMS[form](sparse_counts(*shape))
    before = stored_arrays(X)
    assert_like_dense(X, values)
    assert_triplets(sx.truncated_svd(X, 3), values, 3, "float64")
    assert_allclose(sx.covariance(X), np.cov(values, rowvar=False), rtol=0, atol=1e-14)
    for old, new in zip(before, stored_arrays(X), strict=True):
        assert_array_equal(old, new, strict=True)


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint16", "int64", "float32", "longdouble"])
@pytest.mark.parametrize("form", ["csr", "csc"])
def test_every_dtype(dtype, form):
    X = sparse_counts(300, 120, dtype=dtype).asformat(form)
    assert_like_dense(X, X.toarray(), scale=True)


@pytest.mark.parametrize("form", ["csr", "csc"])
@pytest.mark.parametrize("shape", [(6000, 150), (150, 6000)])
@pytest.mark.lengthy
def test_enough_entries_for_many_bands(form, shape):
    X = sparse_counts(*shape, 0.4).asformat(form)
    assert_like_dense(X, X.toarray(), k=20)
    assert_triplets(sx.truncated_svd(X, 75, center=True), standardized(X), 75, "float64")


@pytest.mark.parametrize("form", ["csr", "csc"])
@pytest.mark.parametrize("shape", [(400, 110), (110, 400)])
@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize(("dtype", "mean"), [("float32", 1e4), ("float64", 7), ("float64", 1.7e9)])
def test_dense_columns_with_large_means(form, shape, scale, dtype, mean):
    values = sparse_counts(*shape).toarray()
    values[:, 3] = mean + gaussian(shape[0])
    values[:, 5], values[:, 6], values[:, 9] = mean / 3, 0.1, 0
    values[1:, 8] = 1  # Its spread comes from the one entry that is not stored.
    values = values.astype(dtype)
    X = scipy.sparse.coo_array(values).asformat(form)
    assert_like_dense(X, values, scale=scale)
    assert_allclose(
        sx.correlation(X), sx.correlation(values.astype(float)), rtol=0, atol=RTOL[X.dtype] / 10
    )
    assert not sx.covariance(X)[[5, 6, 9]].any()


@pytest.mark.parametrize("shape", [(200, 100), (100, 200)])
@pytest.mark.parametrize(("center", "scale"), [(True, False), (True, True), (False, False)])
@pytest.mark.parametrize(
    ("dtype", "factor"),
    [("float32", 1e20), ("float32", 1e-25), ("float64", 1e200), ("float64", 1e-200)],
)
def test_extreme_magnitudes(shape, center, scale, dtype, factor):
    X = (sparse_counts(*shape) * factor).astype(dtype)
    assert_like_dense(X, X.toarray(), center=center, scale=scale)


def test_one_hot_columns_have_null_directions_that_whitening_leaves_out():
    labels = np.random.default_rng(0).integers(0, 50, (3, 5000)) + np.array([[0], [50], [100]])
    X = scipy.sparse.coo_array(
        (np.ones(labels.size), (np.tile(np.arange(5000), 3), labels.ravel()))
    )
    pca = sx.PCA(whiten=True).fit(X)
    assert_pca_contract(pca, X)
    assert_allclose(pca.transform(X).var(axis=0, ddof=1), [1] * 147 + [0] * 3, atol=1e-9)


@pytest.mark.parametrize("form", ["csr", "csc", "dense", "wide", "operator"])
@pytest.mark.lengthy
def test_many_equal_rows_leave_null_directions_null(form):
    values = np.tile(gaussian(20), (100_000, 1))
    values[:2500] = 0
    values = values.T if form == "wide" else values
    X = scipy.sparse.csc_array(values) if form == "csc" else scipy.sparse.csr_array(values)
    if form == "operator":
        S = sx.truncated_svd(as_operator(X), 3, center=True).S
    else:
        pca = sx.PCA(3, whiten=True, svd_solver="arpack").fit(values if form == "dense" else X)
        assert not pca.transform(X)[:, 1:].any()
        S = pca.singular_values_
    assert_allclose(S[0], np.linalg.norm(standardized(values)), rtol=1e-10)
    assert S[1] <= 50 * np.finfo(float).eps * S[0]


def test_a_model_with_large_means_does_not_fill_in_new_rows():
    X, pca = sparse_counts(2000, 1500, 0.002), sx.PCA(3).fit(100 + gaussian(20, 1500))
    tracemalloc.start()
    scores = pca.transform(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2000 * 1500 * 8 / 20
    assert_allclose(scores, pca.transform(X.toarray()), rtol=1e-10)


@pytest.mark.parametrize("solver", ["auto", "arpack", "power"])
@pytest.mark.parametrize("shape", [(300, 200), (200, 300)])
def test_a_matrix_with_no_entries(solver, shape):
    X = scipy.sparse.csr_array(shape)
    pca = sx.PCA(3, svd_solver=solver, scale=True).fit(X)
    assert_pca_contract(pca, X)
    assert not pca.transform(X).any()


def test_weighted_covariance_and_streams():
    X, weights = sparse_counts(500, 30), np.arange(500) % 3
    truth = np.cov(X.toarray(), rowvar=False, fweights=weights)
    assert_allclose(sx.covariance(X.tocsc(), weights=weights), truth, rtol=0, atol=1e-14)
    moments = sx.Moments().update(X[:1], weights[:1]).update(X[1:1])
    moments.update(X[1:200], weights[1:200]).update(X[200:].toarray(), weights[200:])
    assert_allclose(moments.covariance(), truth, rtol=0, atol=1e-14)
    assert_array_equal(sx.covariance(X), sx.covariance(X).T)


def test_a_matrix_too_large_to_be_dense_stays_sparse():
    rng = np.random.default_rng(0)
    rows, cols = rng.integers(0, 40_000, 200_000), rng.zipf(1.2, 200_000) % 20_000
    X = scipy.sparse.csr_array((np.ones(200_000), (rows, cols)), shape=(40_000, 20_000))
    tracemalloc.start()
    pca = sx.PCA(3).fit(X)
    scores = pca.transform(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert pca.solver_ == "lanczos"
    assert peak < 40_000 * 20_000 * 8 / 100
    assert_allclose(np.cov(scores, rowvar=False), np.diag(pca.explained_variance_), atol=1e-10)


def valid(form="csr"):
    return scipy.sparse.coo_array(np.eye(4) + np.eye(4, k=1) + np.eye(4, k=-1)).asformat(form)


def replaced(form, name, place, value):
    X = valid(form)
    getattr(X, name)[place] = value
    return X


MALFORMED = {
    "the index 4 on": lambda: replaced("csr", "indices", -1, 4),
    "the index -1 on": lambda: replaced("csc", "indices", 0, -1),
    "the index 2000000000 on": lambda: replaced("csr", "indices", 3, 2 * 10**9),
    "the index 9 on": lambda: replaced("coo", "row", 2, 9),
    "the index -7 on": lambda: replaced("coo", "col", 2, -7),
    "never fall": lambda: replaced("csr", "indptr", 1, 9),
    "start at 0": lambda: replaced("csr", "indptr", 0, -5),
    "ends at 99999999,": lambda: replaced("csr", "indptr", -1, 99999999),
    "ends at 10,": lambda: altered(valid(), data=np.ones(3)),
    "has 3 entries, not 5": lambda: altered(valid(), indptr=np.arange(3)),
    "array of integers": lambda: altered(valid(), indices=np.zeros(10)),
    "differ in length": lambda: altered(valid("coo"), data=np.ones(3)),
    "indptr": lambda: replaced("bsr", "indptr", -1, 10**8),
}

CALLS = {
    "fit": lambda X: sx.PCA(2).fit(X),
    "lanczos": lambda X: sx.PCA(2, svd_solver="arpack").fit(X),
    "transform": lambda X: sx.PCA(2).fit(gaussian(9, 4)).transform(X),
    "covariance": sx.covariance,
    "truncated_svd": lambda X: sx.truncated_svd(X, 2),
    "top_eigh": lambda X: sx.top_eigh(X, 2),
    "power_iteration": sx.power_iteration,
}


@pytest.mark.parametrize("call", CALLS)
def test_a_malformed_matrix_is_refused(call):
    for cause, make in MALFORMED.items():
        with pytest.raises(ValueError, match=f"malformed sparse matrix.*{cause}"):
            CALLS[call](make())


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("form", ["csr", "csc"])
@pytest.mark.parametrize(("value", "word"), [(np.nan, "NaN"), (-np.inf, "infinity")])
def test_the_first_value_that_is_not_finite_is_named(call, form, value, word):
    values = valid().toarray()
    values[1, 3] = values[2, 0] = value
    with pytest.raises(ValueError, match=f"{word} at row 1, column 3"):
        CALLS[call](scipy.sparse.coo_array(values).asformat(form))


@pytest.mark.parametrize("call", CALLS)
def test_complex_empty_and_one_dimensional_matrices_are_refused(call):
    for X, cause in (
        (valid() * 1j, "complex"),
        (scipy.sparse.csr_array((0, 0)), "empty"),
        (scipy.sparse.coo_array(np.ones(4)), "2-D"),
    ):
        with pytest.raises(ValueError, match=cause):
            CALLS[call](X)


def test_the_full_eigen_solver_refuses_sparse_input():
    with pytest.raises(TypeError, match="must be dense"):
        sx.eigh(valid())


def test_dense_work_does_not_import_scipy(backend):
    program = (
        "import sys, numpy as np, semiaxis as sx\n"
        f"with sx.config(backend='{backend}'):\n"
        "    X = np.random.default_rng(0).random((200, 150))\n"
        "    sx.PCA(2, svd_solver='arpack').fit(X), sx.top_eigh(X.T @ X, 2)\n"
        "print('scipy' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "False"


@given(
    seed=st.integers(0, 2**32 - 1),
    shape=st.tuples(st.integers(2, 150), st.integers(1, 150)),
    form=st.sampled_from(["csr", "csc"]),
    center=st.booleans(),
    scale=st.booleans(),
)
def test_random_patterns(seed, shape, form, center, scale):
    rng = np.random.default_rng(seed)
    fill = rng.choice([0, 0.02, 0.3, 0.97, 1], shape[1], p=rng.dirichlet([0.5] * 5))
    values = rng.integers(1, 4, shape) + rng.choice([0, 0, 10, 1e6], shape[1])
    values *= (rng.random(shape) < fill) * 10.0 ** rng.integers(-3, 3, shape[1])
    X = scipy.sparse.coo_array(values).asformat(form)
    assert_like_dense(X, values, int(rng.integers(1, min(shape) + 1)), center=center, scale=scale)


def test_vectors_too_long_for_the_cache(native_backend):
    values = np.r_[9, 5, 3, np.linspace(1, 0.1, 19_997)]
    A = scipy.sparse.diags_array(values, format="csr")[np.random.default_rng(0).permutation(20_000)]
    assert_allclose(sx.truncated_svd(A, 3).S, [9, 5, 3], rtol=1e-10)
    assert_allclose(sx.PCA(3, center=False, svd_solver="power").fit(A).singular_values_, [9, 5, 3])
