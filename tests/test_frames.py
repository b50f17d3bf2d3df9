"""Data frames and tensors: the values of a plain array, and names that are kept and checked."""

import datetime
import decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal

import semiaxis as sx
from matrices import correlated, sparse_counts

pl = pytest.importorskip("polars")  # It has no free-threaded build.

pytestmark = pytest.mark.two_backends
X = correlated(40, 4)
MIXED = {
    "größe": X[:, 0],
    "count": (X[:, 1] * 99).astype("int32"),
    "flag": X[:, 2] > X[0, 2],
    "z": X[:, 3],
}
PLAIN = np.column_stack(list(MIXED.values()))
FRAMES = {
    "pandas": pd.DataFrame,
    "nullable": lambda columns: pd.DataFrame(columns).convert_dtypes(),
    "arrow-backed": lambda columns: pd.DataFrame(columns).convert_dtypes(dtype_backend="pyarrow"),
    "objects": lambda columns: pd.DataFrame(columns).astype(object),
    "polars": pl.DataFrame,
    "table": lambda columns: pa.concat_tables([pa.table(columns)[:1], pa.table(columns)[1:]]),
    "record-batch": pa.record_batch,
}
each_frame = pytest.mark.parametrize("frame", FRAMES.values(), ids=FRAMES)
each_kind = pytest.mark.parametrize("kind", [sx.PCA, sx.IncrementalPCA, sx.TruncatedSVD])


@each_frame
@each_kind
def test_values_and_names(backend, frame, kind):
    model, plain = kind(2).fit(frame(MIXED)), kind(2).fit(PLAIN)
    assert list(model.feature_names_in_) == list(MIXED)
    scores = plain.transform(PLAIN)
    assert_allclose(model.transform(frame(MIXED)), scores, rtol=0, atol=1e-10 * scores.max())
    assert not hasattr(model.fit(PLAIN), "feature_names_in_")


@pytest.mark.parametrize("name", sorted(FRAMES.keys() - {"objects"}))
def test_float32_columns_give_float32(name):
    frame = FRAMES[name]({"a": X[:, 0].astype("float32"), "b": X[:, 1].astype("float32")})
    assert sx.PCA().fit_transform(frame).dtype == sx.covariance(frame).dtype == np.float32


@each_frame
def test_other_columns_are_named(frame):
    model = sx.IncrementalPCA(2).fit(frame(MIXED))
    swapped = frame({name: MIXED[name] for name in ("größe", "z", "flag", "count")})
    moments = sx.Moments().update(frame(MIXED))
    for call in model.transform, model.score, model.partial_fit, moments.update:
        with pytest.raises(ValueError, match="Column 1 is 'z', but was 'count'"):
            call(swapped)
    with pytest.raises(ValueError, match="same order"):
        model.merge(sx.IncrementalPCA().fit(swapped))
    with pytest.raises(
        ValueError, match=r"unseen at fit time:\n- new\n.*missing:\n- count\n- flag"
    ):
        model.transform(frame({"größe": X[:, 0], "new": X[:, 1], "z": X[:, 3]}))


@each_frame
@pytest.mark.parametrize(
    ("column", "cause"),
    [
        (["1", "2", "3"], "text"),
        ([datetime.datetime(2020, 1, day) for day in (1, 2, 3)], "dates|real numbers"),
        ([1.5, None, 2.5], "(NaN|missing).*(row|index) 1"),
        ([1, None, 2], "(NaN|missing).*(row|index) 1"),
        ([True, None, False], "(NaN|missing).*(row|index) 1"),
        ([1.5, np.inf, 2.5], "infinity at row 1"),
        ([[1.0, 2.0]] * 3, "several values|real numbers"),
    ],
)
@pytest.mark.filterwarnings("ignore:invalid value encountered in cast")  # In convert_dtypes.
def test_a_bad_column_is_named(frame, column, cause):
    data = frame({"good": [1.0, 2.5, 4.0], "bad": column})
    for call in sx.PCA().fit, sx.IncrementalPCA().partial_fit:
        with pytest.raises((ValueError, TypeError), match=cause) as caught:
            call(data)
        assert "'bad'" in str(caught.value)


def test_names_on_only_one_side_give_a_warning_at_the_call():
    frame = pd.DataFrame(MIXED)
    with pytest.warns(UserWarning, match="X does not have valid feature names") as caught:
        sx.PCA().fit(frame).transform(PLAIN)
    assert caught[0].filename == __file__
    with pytest.warns(UserWarning, match="X has feature names") as caught:
        sx.IncrementalPCA().fit(PLAIN).partial_fit(frame)
    assert caught[0].filename == __file__


def test_labels_that_are_not_all_text():
    assert not hasattr(sx.PCA().fit(pd.DataFrame(X)), "feature_names_in_")
    with pytest.raises(TypeError, match="got 1 among text"):
        sx.PCA().fit(pd.DataFrame(X, columns=["a", 1, "c", "d"]))


def test_repeated_names_decimals_and_categories():
    frame = pd.DataFrame({"a": [decimal.Decimal(x) for x in "139"], "b": pd.Categorical([5, 2, 5])})
    frame.columns = ["a", "a"]
    assert_allclose(sx.covariance(frame), np.cov([[1, 3, 9], [5, 2, 5]]))


def test_a_sparse_frame_stays_sparse():
    matrix = scipy.sparse.csr_array(sparse_counts(60, 9))
    frame = pd.DataFrame(matrix.toarray()).astype(pd.SparseDtype(float, 0))
    assert_array_equal(sx.PCA(2).fit_transform(frame), sx.PCA(2).fit_transform(matrix))
    ones = pd.DataFrame(matrix.toarray() + 1).astype(pd.SparseDtype(float, 1))
    assert_allclose(sx.PCA(2).fit(ones).mean_, matrix.mean(axis=0) + 1)


def test_output_frames():
    frame = pd.DataFrame(MIXED, index=np.arange(40)[::-1])
    scores = sx.PCA(2).set_output(transform="pandas").fit_transform(frame)
    assert (list(scores.columns), list(scores.index)) == (["pca0", "pca1"], list(frame.index))
    zca = sx.PCA(whiten="zca").set_output(transform="polars")
    white = zca.fit_transform(frame)
    assert white.columns == list(MIXED)
    assert_allclose(zca.inverse_transform(white), PLAIN, atol=1e-11)


class OnlyDLPack:
    def __dlpack__(self, **options):
        return X.__dlpack__(**options)

    def __dlpack_device__(self):
        return X.__dlpack_device__()


def test_dlpack():
    assert_array_equal(sx.covariance(OnlyDLPack()), sx.covariance(X))


def test_tensors():
    torch = pytest.importorskip("torch")
    tensor = torch.tensor(X, requires_grad=True)
    assert_array_equal(sx.PCA(2).fit_transform(tensor), sx.PCA(2).fit_transform(X))
    coarse = tensor.detach().bfloat16()
    assert_array_equal(sx.covariance(coarse), sx.covariance(coarse.float().numpy()))
