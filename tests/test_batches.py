"""IncrementalPCA.fit on iterables, float32 products in a stream, and sketches."""

import io
import pickle
import sqlite3

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import scipy.linalg
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import semiaxis as sx
from contract import assert_orthonormal_rows, assert_pca_contract, standardized
from matrices import correlated, gaussian, sparse_counts, with_singular_values

pytestmark = [pytest.mark.usefixtures("backend"), pytest.mark.two_backends]
X = correlated(300, 4) + 1e6
FRAME = pd.DataFrame(X, columns=list("abcd"))


def from_one_buffer():
    buffer = np.empty((10, 4))
    for batch in np.split(X, 30):
        buffer[:] = batch
        yield buffer
        buffer[:] = np.nan


def from_a_database():
    connection = sqlite3.connect(":memory:")  # Only the thread that opens it may use it.
    FRAME.to_sql("samples", connection, index=False)
    yield from pd.read_sql("select * from samples", connection, chunksize=70)
    connection.close()


ITERABLES = {
    "list": lambda: np.split(X, [0, 1, 8, 8, 200]),
    "nested lists": lambda: [X[:9].tolist(), X[9:].tolist()],
    "mixed": lambda: iter([X[:0], scipy.sparse.csr_array(X[:50]), X[50:].tolist()]),
    "one buffer": from_one_buffer,
    "database": from_a_database,
    "record batches": lambda: pa.Table.from_pandas(FRAME).to_batches(64),
    "record batch reader": lambda: pa.Table.from_pandas(FRAME).to_reader(64),
}


@pytest.mark.parametrize("kind", ITERABLES)
def test_any_iterable_of_batches(kind):
    model = sx.IncrementalPCA().fit(FRAME.add_prefix("old")).fit(ITERABLES[kind]())
    assert_pca_contract(model, X)
    is_named = kind.startswith(("record", "database"))
    assert list(getattr(model, "feature_names_in_", "")) == list("abcd" * is_named)


def test_weights_run_through_the_batches():
    weights = np.arange(300) // 50 % 3
    model = sx.IncrementalPCA().fit(from_one_buffer(), sample_weight=weights)
    assert_pca_contract(model, X.repeat(weights, axis=0))
    for count in (299, 301):
        with pytest.raises(ValueError, match=f"sample_weight.*{count}"):
            model.fit(from_one_buffer(), sample_weight=np.ones(count))


@pytest.mark.parametrize("container", [list, iter])
def test_a_bad_batch_is_named_and_changes_nothing(container):
    model = sx.IncrementalPCA(2).fit(X)
    before = pickle.dumps(model)
    for batches, cause in [
        ([FRAME, FRAME.assign(c=np.nan), FRAME], r"NaN at row 300, column 2 \('c'\)"),
        ([FRAME, FRAME[list("abdc")]], "same order"),
        ([X, X[:, :3]], "3 features, but the first had 4\n.*batch 1"),
        ([X, X[0]], "2-D"),
        ([X, (X, X[:, 0])], r"such as \(X, y\)"),
        ([X * np.nan, X[:, :3]], "NaN at row 0"),
        ([X[:0]], "no samples"),
    ]:
        with pytest.raises(ValueError, match=cause):
            model.fit(container(batches))
    assert pickle.dumps(model) == before


def test_what_cannot_work_consumes_nothing_more():
    batches = from_one_buffer()
    with pytest.raises(TypeError, match="fit the batches"):
        sx.IncrementalPCA().fit_transform(batches)
    with pytest.raises(TypeError, match="use IncrementalPCA"):
        sx.PCA().fit(batches)
    with pytest.raises(sx.ParameterError, match="n_components"):
        sx.IncrementalPCA(5).fit(batches)
    assert len(list(batches)) == 29


def float32_batches(kind):
    rng, shape = np.random.default_rng(0), (8000, 130)
    noise = rng.standard_normal(shape)
    return {
        "flat": lambda: np.split(noise + 100, 2),
        "few-valued": lambda: np.split(np.sign(noise) * 0.1, 2),
        "equal batches": lambda: [noise[:4000]] * 5,
        "mixed units": lambda: np.split(noise * np.logspace(0, -8, 130), 2),
        "steep": lambda: np.split(with_singular_values(np.logspace(0, -7, 130), *shape), 2),
        "repeated column": lambda: np.split(noise[:, [0, *range(129)]], 2),
        "turns steep": lambda: [noise[:4000], noise[4000:] * 1e-3 + noise[4000:, :1] * 1e3],
    }[kind]()


@pytest.mark.parametrize(
    ("kind", "is_quick"),
    [
        *((kind, True) for kind in ("flat", "few-valued", "equal batches", "mixed units")),
        *((kind, False) for kind in ("steep", "repeated column")),
        ("turns steep", True),
    ],
)
def test_float32_products_hold_for_any_later_count_or_scaling(backend, kind, is_quick):
    batches = [batch.astype("float32") for batch in float32_batches(kind)]
    model = sx.IncrementalPCA(1).fit(batches)
    assert (model._stream.scatter.rounding > 1e-9) == (is_quick and backend != "numpy")
    for scale in (False, True):
        batches.append(batches[0][:1])
        model.set_params(n_components=None, scale=scale).partial_fit(batches[-1])
        assert_pca_contract(model, np.concatenate(batches))


def test_summed_float32_rows_never_pass_for_float64():
    rough, fine = X[:200].astype("float32"), X[200:]
    saved = pickle.dumps(sx.IncrementalPCA().partial_fit(rough))
    assert pickle.loads(saved).partial_fit(fine).components_.dtype == np.float32
    assert_pca_contract(sx.IncrementalPCA().fit([rough[:3], fine]), np.vstack([rough[:3], fine]))


def assert_within_its_bound(model, data):
    Z = standardized(data, model.center)
    unit = np.abs(Z).max() or 1
    squares = np.pad(scipy.linalg.svdvals(Z / unit) ** 2, (0, model.max_rank + 1))
    found = (model.singular_values_.astype(float) / unit) ** 2
    bound, slack = (model._stream.cut / unit) ** 2, 3e-5 * squares[0]
    truth = squares[: len(found)]
    assert (found - bound - slack <= truth).all()
    assert (truth <= found + slack).all()
    assert bound <= slack + min(
        squares[k:].sum() / (model.max_rank + 1 - k) for k in range(model.max_rank + 1)
    )
    assert_allclose(model.explained_variance_ratio_ * squares.sum(), found, rtol=3e-5)
    assert_orthonormal_rows(model.components_, 1e-5)
    V = model.components_.T.astype(float)
    assert np.linalg.norm(Z.T / unit @ (Z / unit @ V) - V * found, axis=0).max() <= bound + slack


@given(
    sizes=st.lists(st.integers(0, 40), min_size=1, max_size=8),
    rank=st.integers(1, 12),
    decades=st.sampled_from([0, 1, 8]),
    unit=st.sampled_from([("f4", 1), ("f8", 1), ("f8", 1e200), ("f8", 1e-200)]),
    center=st.booleans(),
    seed=st.integers(0, 999),
)
def test_a_sketch_keeps_its_bound_through_merges_and_pickles(
    sizes, rank, decades, unit, center, seed
):
    data = gaussian(sum(sizes) + 2, 30, seed=seed) * np.logspace(0, -decades, 30) + 1
    data = (data * unit[1]).astype(unit[0])
    model = sx.IncrementalPCA(max_rank=rank, center=center)
    for number, batch in enumerate(np.split(data, np.cumsum(sizes))):
        if number % 3:
            model.partial_fit(batch)
        else:
            other = sx.IncrementalPCA(max_rank=None if seed % 2 else rank).partial_fit(batch)
            model = pickle.loads(pickle.dumps(model.merge(other)))
    assert_within_its_bound(model, data)


def test_a_sketch_finds_a_direction_that_comes_late_and_slowly():
    early = np.kron(np.eye(3, 20), [[10], [-10]])
    late = np.tile([[1], [-1]], (1000, 1)) * np.eye(20)[9]
    data = np.vstack([early, late])
    model = sx.IncrementalPCA(1, max_rank=3).fit(np.split(data, 1003))
    assert_within_its_bound(model, data)
    assert_allclose(model.components_[0], np.eye(20)[9], atol=1e-12)


def test_a_sketch_of_low_rank_data_is_exact():
    data = with_singular_values([5, 3, 1], 400, 50)
    model = sx.IncrementalPCA(3, max_rank=5).fit(np.split(data, 40))
    assert_pca_contract(model, data)
    assert model.error_bound_ < 1e-25
    assert sx.IncrementalPCA(3).fit(data).error_bound_ == 0


def test_a_sketch_of_sparse_weighted_batches_resumes_from_a_file():
    data, weights = sparse_counts(240, 90, density=0.1).tocsr(), np.arange(240) % 3
    model = sx.IncrementalPCA(4, max_rank=20).partial_fit(data[:99], sample_weight=weights[:99])
    model.save(file := io.BytesIO())
    loaded = sx.load(io.BytesIO(file.getvalue()))
    assert_array_equal(loaded.error_bound_, model.error_bound_)
    loaded.partial_fit(data[99:], sample_weight=weights[99:])
    assert_within_its_bound(loaded, data.toarray().repeat(weights, axis=0))
    assert_allclose(loaded.error_bound_, loaded._stream.cut**2 / (weights.sum() - 1))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"scale": True}, "scale must be False"),
        ({"n_components": 0.9}, "a count or None"),
        ({"n_components": "mle"}, "a count or None"),
        ({"n_components": 3}, r"between 0 and 2 \(max_rank\)"),
        ({"max_rank": 0}, "max_rank must be at least 1"),
        ({"max_rank": None}, "max_rank must be set"),
    ],
)
def test_what_a_sketch_cannot_give_is_refused(options, cause):
    model = sx.IncrementalPCA(max_rank=2).fit(X)
    with pytest.raises(sx.ParameterError, match=cause):
        model.set_params(**options).partial_fit(X)
    assert model.n_samples_seen_ == 300
