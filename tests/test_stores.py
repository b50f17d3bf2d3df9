"""Memory maps and array stores, read in blocks, give the answer of the array in memory."""

import gc
import threading

import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import semiaxis as sx
from contract import RTOL, assert_pca_contract, assert_triplets, standardized
from matrices import (
    correlated,
    gaussian,
    in_mixed_units,
    sparse_counts,
    three_columns,
    with_singular_values,
)
from semiaxis import _tuning
from semiaxis._inputs import BY_CONTRACT, as_data, stores
from semiaxis.linalg import _gram_route
from semiaxis.linalg._request import Request

pytestmark = [pytest.mark.usefixtures("backend", "small_blocks"), pytest.mark.two_backends]


class Sliced:
    """The least that a store offers. It records what is read, and by which thread."""

    def __init__(self, X, chunks=None):
        self._X, self.shape, self.dtype, self.chunks = X, X.shape, X.dtype, chunks
        self.reads, self.threads = [], set()

    def __getitem__(self, rows):
        self.reads.append((rows.start, rows.stop))
        self.threads.add(threading.get_ident())
        return self._X[rows].copy()

    @property
    def passes(self):
        return sum(first == 0 for first, _ in self.reads)


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(_tuning, "STORE_BLOCK_BYTES", 2000)
    monkeypatch.setattr(_tuning, "LEAST_STORE_ROWS", (64, 64))
    monkeypatch.setattr(_tuning, "LARGEST_CACHED_MAP", 0)
    monkeypatch.setattr(stores, "GROUP", 3)


@pytest.fixture(params=["memory map", "Fortran memory map", "zarr", "h5py"])
def stored(request, tmp_path):
    names = (str(tmp_path / str(i)) for i in range(99))

    def mapped(X):
        order = request.param.startswith("Fortran")
        file = np.lib.format.open_memmap(next(names), "w+", X.dtype, X.shape, order)
        file[:] = X
        return file

    if request.param == "zarr":
        zarr = pytest.importorskip("zarr")
        yield lambda X: zarr.create_array(next(names), data=X, chunks=(150, 5))
    elif request.param == "h5py":
        with pytest.importorskip("h5py").File(next(names), "w") as file:
            yield lambda X: file.create_dataset(str(len(file)), data=X, compression="gzip")
    else:
        yield mapped


@pytest.mark.parametrize("dtype", ["float32", ">f8", "int16"])
def test_each_kind_of_store_is_fitted_and_written(stored, dtype):
    X = (correlated(700, 9) * 100 + 1e4).astype(dtype)
    store = stored(X)
    for estimator in (sx.PCA, sx.IncrementalPCA):
        model = estimator(4, scale=True).fit(store)
        assert_pca_contract(model, X)
    scores = model.transform(X)
    out = stored(np.zeros_like(scores))
    assert model.transform(store, out=out) is out
    for result in (out[:], model.transform(store), model.fit_transform(store)):
        assert result.dtype == scores.dtype
        assert_allclose(result, scores, rtol=0, atol=RTOL[scores.dtype])


@pytest.mark.parametrize(("dtype", "offset"), [("float32", 1e4), ("float64", 1.7e9)])
def test_one_pass_whatever_the_means(dtype, offset):
    X = (three_columns() + offset).astype(dtype)
    store = Sliced(X)
    assert_pca_contract(sx.PCA().fit(store), X)
    assert (store.passes, store.threads) == (1, {threading.get_ident()})


@pytest.mark.parametrize("offset", [0, 1e-3])
@pytest.mark.parametrize("repeats", [1, 20])
def test_small_values_take_one_more_pass(offset, repeats):
    X = with_singular_values(np.r_[np.logspace(0, -13, 20), np.zeros(10)], 640, 30)
    X = np.tile(X + offset, (repeats, 1))
    store = Sliced(X)
    model = sx.PCA().fit(store)
    assert_pca_contract(model, X)
    assert (model.solver_, store.passes) == ("refined_gram", 2)


@pytest.mark.parametrize("center", [True, False])
@pytest.mark.parametrize("unit", [1e-150, 1e-158, 1e-160, 1e-162, 1e-165, 1e-310])
def test_a_column_whose_squares_underflow_leaves_the_others_right(unit, center):
    X = gaussian(640, 20) + 1e4
    X[:, 1] = X[:, 0]
    X[:, -3:] *= unit
    assert_pca_contract(sx.PCA(center=center).fit(Sliced(X)), X)


def test_columns_in_mixed_units_take_no_second_pass():
    X = in_mixed_units(640, 30, decades=9)
    store = Sliced(X)
    model = sx.PCA().fit(store)
    assert_pca_contract(model, X)
    assert (model.solver_, store.passes) == ("refined_gram", 1)


@given(
    rows=st.integers(65, 400),
    features=st.integers(1, 90),
    share=st.floats(0, 1),
    decades=st.sampled_from([0, 2, 12]),
    unit=st.sampled_from([("f4", 1), ("f4", 1e20), ("f4", 1e-25), ("f8", 1), ("f8", 1e200)]),
    solver=st.sampled_from(["auto", "full", "arpack"]),
    flags=st.tuples(st.booleans(), st.booleans()),
)
def test_any_shape_spectrum_and_route(rows, features, share, decades, unit, solver, flags):
    side = min(rows, features)
    X = with_singular_values(np.logspace(0, -decades, side), rows, features)
    X = ((X + 3) * unit[1]).astype(unit[0])
    options = {"svd_solver": solver, "center": flags[0], "scale": flags[1]}
    assert_pca_contract(sx.PCA(max(round(share * side), 1), **options).fit(Sliced(X)), X)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.lengthy
def test_wide_data_is_iterated_on_and_never_held(native_backend, dtype):
    X = (with_singular_values(np.logspace(0, -8, 8), 600, 6000) + 1e-3).astype(dtype)
    store = Sliced(X)
    model = sx.PCA(6).fit(store)
    assert_pca_contract(model, X)
    assert model.solver_ == "lanczos"
    assert max(last - first for first, last in store.reads) == 64


def test_a_few_long_rows_are_the_small_problem():
    X = correlated(100, 7000)
    store = Sliced(X)
    model = sx.PCA(3).fit(store)
    assert_pca_contract(model, X)
    assert (model.solver_, store.passes) == ("row_gram", 1)


@pytest.mark.lengthy
def test_float32_products_are_repeated_if_they_fall_short(native_backend):
    for values, passes in (np.linspace(2, 1, 450), 1), (np.logspace(0, -5, 450), 2):
        X = with_singular_values(values, 6000, 450).astype("float32")
        store = Sliced(X)
        assert_pca_contract(sx.PCA(449).fit(store), X)
        assert store.passes == passes


@pytest.mark.parametrize(("decades", "is_single"), [(0.3, True), (5, False)])
def test_the_first_rows_foretell_if_float32_will_do(
    native_backend, monkeypatch, decades, is_single
):
    monkeypatch.setattr(_tuning, "LEAST_FORETOLD_WORK", 0)
    X = with_singular_values(np.logspace(0, -decades, 60), 2000, 60).astype("float32")
    store = Sliced(X)
    request = Request(as_data(store), 60, True, BY_CONTRACT)
    assert _gram_route.gram_route(request, None).single == is_single
    assert sum(last - first for first, last in store.reads) == 2000 + 512
    assert_pca_contract(sx.PCA().fit(store), X)


@pytest.mark.parametrize("solver", ["auto", "full", "arpack"])
@pytest.mark.parametrize("n_components", [3, 0.9, "mle"])
def test_weights_and_every_attribute(solver, n_components):
    X, weights = correlated(500, 12) + 50, np.arange(500) % 4 * 0.7
    weights[100:300] = 0
    models = [sx.PCA(n_components, svd_solver=solver).fit(x, None, weights) for x in (Sliced(X), X)]
    for name in ("components_", "explained_variance_ratio_", "noise_variance_", "mean_"):
        assert_allclose(*(getattr(model, name) for model in models), rtol=1e-9, atol=1e-9)
    assert_allclose(models[0].score(Sliced(X), None, weights), models[1].score(X, None, weights))


def test_the_functions_and_truncated_svd_read_stores_too():
    X, weights = correlated(500, 12) + 50, np.arange(500) % 3
    assert_allclose(sx.covariance(Sliced(X), weights=weights), np.cov(X.T, fweights=weights))
    assert_allclose(sx.correlation(Sliced(X)), np.corrcoef(X.T))
    assert_allclose(sx.Moments().update(Sliced(X[:200])).update(X[200:]).covariance(), np.cov(X.T))
    assert_triplets(sx.truncated_svd(Sliced(X), 4, center=True), standardized(X), 4, X.dtype)
    model = sx.TruncatedSVD(3)
    assert_allclose(model.fit_transform(Sliced(X)).var(axis=0), model.explained_variance_)
    assert_allclose(model.singular_values_, np.linalg.svd(X)[1][:3])


def test_blocks_follow_the_chunks_of_the_store():
    X = correlated(1000, 2)
    for chunk, step in (50, 100), (400, 400):
        store = Sliced(X, (chunk, 1))
        sx.PCA().fit(store)
        assert [first for first, _ in store.reads] == list(range(0, 1000, step))


def test_the_next_block_is_read_while_this_one_is_worked_on():
    store, was_read = Sliced(correlated(200, 4)), threading.Event()
    read = store.__getitem__

    class Signalling(Sliced):
        def __getitem__(self, rows):
            if rows.start:
                was_read.set()
            return read(rows)

    source = stores.Store(Signalling(store._X), "X")
    assert all(source.results(lambda *_: was_read.wait(20)))


def test_a_store_may_refill_one_buffer():
    X, buffer = correlated(640, 4), np.empty((64, 4))

    class Refilling(Sliced):
        def __getitem__(self, rows):
            buffer[:] = self._X[rows]
            return buffer

    blocks = stores.Store(Refilling(X), "X").results(lambda block, _: block)
    assert_array_equal(np.concatenate(list(blocks)), X)


def test_a_batch_that_is_a_store_is_read_before_the_next():
    X = correlated(900, 4)

    def batches():
        for part in np.split(X, 3):
            yield (store := Sliced(part))
            assert (store.reads[-1][1], store.threads) == (300, {threading.get_ident()})

    assert_pca_contract(sx.IncrementalPCA().fit(batches()), X)


def test_no_thread_outlives_a_pass():
    gc.disable()
    try:
        before = set(threading.enumerate())
        sx.covariance(Sliced(correlated(900, 4)))
        for thread in set(threading.enumerate()) - before:
            thread.join(20)
            assert not thread.is_alive()
    finally:
        gc.enable()


def test_a_store_with_fewer_rows_than_it_says():
    X = correlated(300, 4)
    store, model, out = Sliced(X), sx.PCA().fit(X), np.zeros((400, 4))
    store.shape = out.shape
    with pytest.raises(ValueError, match=r"X\[256:320\] has the shape \(44, 4\)"):
        model.transform(store, out=out)
    assert_allclose(out[:256], model.transform(X[:256]))


def test_the_thread_count_changes_no_bit(native_backend):
    X = correlated(700, 40)
    with sx.config(threads=1):
        alone = sx.PCA(5).fit(Sliced(X)).components_
    with sx.config(threads=3):
        assert_array_equal(sx.PCA(5).fit(Sliced(X)).components_, alone)


def test_a_bad_value_is_named_and_stops_the_reading():
    X = correlated(5000, 4)
    model = sx.PCA(2).fit(X)
    before, X[[300, 4000], [2, 1]] = model.components_.copy(), np.nan
    weights = np.arange(5000) // 1000
    for call in (model.fit, model.transform, sx.covariance, lambda x: model.fit(x, None, weights)):
        store = Sliced(X)
        with pytest.raises(ValueError, match="NaN at row 300, column 2"):
            call(store)
        assert store.reads[-1][1] < 500
    assert_array_equal(model.components_, before)
    with pytest.raises(ValueError, match=r"masked.* row 44, column 2\n.*starts at row 256"):
        sx.PCA().fit(Sliced(np.ma.masked_invalid(X)))


@pytest.mark.parametrize(
    ("X", "cause"),
    [(np.zeros(99), "2-D"), (np.zeros((0, 3)), "empty"), (np.zeros((99, 2), complex), "complex")],
)
def test_a_bad_store_is_refused_unread(X, cause):
    store = Sliced(X)
    with pytest.raises(ValueError, match=cause):
        sx.PCA().fit(store)
    assert store.reads == []


@pytest.mark.parametrize("form", [np.asarray, scipy.sparse.csr_array, scipy.sparse.csc_array])
@pytest.mark.parametrize("whiten", [False, "zca"])
def test_out_for_data_in_memory(form, whiten):
    X = form(sparse_counts(300, 8, density=0.4).toarray())
    model = sx.PCA(3, whiten=whiten).set_output(transform="pandas").fit(X)
    for rows in (1, 300):
        scores = model.transform(X[:rows]).to_numpy()
        out = np.full((rows, 2 * scores.shape[1]), np.nan)[:, ::2]
        assert model.transform(X[:rows], out=out) is out
        assert_allclose(out, scores, rtol=0, atol=1e-12)


def test_a_bad_out_is_refused():
    X = gaussian(100, 3)
    model, kept = sx.PCA().fit(X), X.copy()
    for out, error, cause in [
        (np.zeros((99, 3)), ValueError, r"shape of the scores, \(100, 3\)"),
        (np.zeros((100, 3), int), ValueError, "floats"),
        (X[::-1], ValueError, "share memory"),
        (np.broadcast_to(0.0, (100, 3)), ValueError, "read-only"),
        ([], TypeError, "array store"),
    ]:
        with pytest.raises(error, match=cause):
            model.transform(X, out=out)
    assert_array_equal(X, kept)
