import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import semiaxis as sx
from contract import standardized
from matrices import correlated, gaussian, three_columns

pytestmark = pytest.mark.usefixtures("backend")


def assert_covariance(C, X, ddof=1):
    """Each entry is judged against the spreads of its own two columns."""
    Z = standardized(X)
    truth = Z.T @ Z / (len(X) - ddof)
    spreads = np.sqrt(truth.diagonal())
    tolerance = 2e-6 if C.dtype == np.float32 else 5e-14
    assert C.shape == truth.shape
    assert (np.abs(C - truth) <= tolerance * np.outer(spreads, spreads)).all()
    assert (C == C.T).all()


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_every_width_around_the_register_tiles(dtype):
    for cols in [*range(1, 51), 63, 64, 65, 95, 96, 97]:
        X = correlated(150, cols, dtype)
        assert_covariance(sx.covariance(X), X)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("order", "CF")
def test_every_height_around_the_blocks(dtype, order):
    for rows in [2, 3, 15, 16, 17, 63, 64, 65, 127, 129, 255, 256, 257, 513, 769, 16385, 70001]:
        X = np.asarray(correlated(rows, 19, dtype), order=order)
        assert_covariance(sx.covariance(X), X)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("shape", [(40, 513), (900, 530), (100, 1031)])
def test_several_blocks_of_columns(dtype, shape):
    X = (gaussian(*shape) + 3).astype(dtype)
    assert_covariance(sx.covariance(X), X)


def test_small_examples_are_exact():
    assert sx.covariance([[1, 2], [3, 6], [5, 4]]).tolist() == [[4, 2], [2, 4]]
    assert sx.covariance([[7.0]], ddof=0).tolist() == [[0]]


@pytest.mark.parametrize("ddof", [0, 1, 2.5])
def test_ddof(ddof):
    X = three_columns()
    assert_covariance(sx.covariance(X, ddof=ddof), X, ddof)


@pytest.mark.parametrize(
    ("dtype", "offset"), [("float32", 1e4), ("float64", 1.7e9), ("float64", 1e15)]
)
def test_large_means_cost_no_accuracy(dtype, offset):
    X = (three_columns() + offset).astype(dtype)
    assert_covariance(sx.covariance(X), X)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_sample_that_misleads_is_corrected(dtype):
    """The heaviest row is a wild one, and a column alternates between two levels."""
    X = gaussian(5000, 2) + 1e3
    X[::2, 0] += 1e3
    X[0] = -1e6
    weights = np.ones(5000, int)
    weights[0] = 2
    X = X.astype(dtype)
    assert_covariance(sx.covariance(X, weights=weights), np.repeat(X, weights, axis=0))


def test_columns_at_far_apart_scales():
    X = three_columns() * [1e150, 1, 1e-150] + [1e152, 0, 1e-148]
    assert_covariance(sx.covariance(X), X)


@pytest.mark.parametrize("value", [0, 0.1, 1e9 / 3, 1e300, 1e-300])
@pytest.mark.parametrize("rows", [3, 50, 1000])
def test_a_constant_column_has_no_covariance(value, rows):
    X = np.column_stack([gaussian(rows), np.full(rows, value)])
    for weights in (None, gaussian(rows) ** 2):
        assert (sx.covariance(X, weights=weights)[1] == 0).all()
        assert sx.correlation(X, weights=weights).tolist() == [[1, 0], [0, 1]]


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("weight_type", ["int64", "uint8", "float32", ">f8"])
def test_integer_weights_repeat_rows(dtype, weight_type):
    X = correlated(3000, 21, dtype)
    weights = np.random.default_rng(1).integers(0, 4, len(X))
    C = sx.covariance(X, weights=weights.astype(weight_type))
    assert C.dtype == dtype
    assert_covariance(C, np.repeat(X, weights, axis=0))


@pytest.mark.parametrize("total", [1, 1e-80])
def test_small_weights_act_as_relative_weights(total):
    X, weights = three_columns(), gaussian(1000, seed=1) ** 2
    weights *= total / weights.sum()
    truth = np.cov(X, rowvar=False, aweights=weights)
    assert_allclose(sx.covariance(X, weights=weights), truth, rtol=0, atol=1e-13)


@pytest.mark.parametrize(
    ("dtype", "unit"), [("float32", 1), ("float32", 1e-12), ("float64", 1), ("float64", 1e-150)]
)
def test_rows_of_zero_weight_may_hold_anything_finite(dtype, unit):
    X, weights = (three_columns() * unit).astype(dtype), np.arange(1000) % 10 == 3
    X[~weights] = np.finfo(dtype).min
    assert_covariance(sx.covariance(X, weights=weights), X[weights])


def test_one_weight_that_dwarfs_the_others():
    """In the limit, each other row counts by half its squared distance from that one."""
    X, weights = (three_columns() * 1e-8).astype(np.float32), np.r_[1, np.full(999, 1e-30)]
    gaps = X[1:].astype(np.float64) - X[0]
    truth = gaps.T @ gaps / 999 / 2
    assert_allclose(sx.covariance(X, weights=weights), truth, rtol=1e-6)
    spreads = np.sqrt(truth.diagonal())
    assert_allclose(
        sx.correlation(X, weights=weights), truth / np.outer(spreads, spreads), rtol=1e-6
    )


@pytest.mark.parametrize("factor", [1, 1e200, 1e-200, 1e-310, 1e307])
def test_correlation_ignores_the_units(factor):
    X = correlated(500, 7)
    R = sx.correlation(X * factor)
    assert_allclose(R, np.corrcoef(X, rowvar=False), rtol=0, atol=1e-12)
    assert (R == R.T).all()
    assert (R.diagonal() == 1).all()


def test_tiny_values_that_cancel_exactly_are_not_taken_for_zeros():
    X = np.zeros((5000, 2))
    X[[1234, 1235]] = [[1e-200, -1e-200], [-1e-200, 1e-200]]
    assert_allclose(sx.correlation(X), [[1, -1], [-1, 1]], rtol=1e-14)


def test_correlation_stays_within_one():
    X = gaussian(300, 1) * np.arange(1, 41)
    assert np.abs(sx.correlation(X)).max() <= 1


def test_float32_count_and_mean_over_tens_of_millions_of_rows():
    rows = 2**25 + 3
    X = np.empty((rows, 1), np.float32)
    X[::2], X[1::2] = 0.1, 0.7
    low, high = np.float64(X[0, 0]), np.float64(X[1, 0])
    share = (rows // 2) / rows
    mean, variance = low + share * (high - low), share * (1 - share) * (high - low) ** 2
    moments, pca = sx.Moments().update(X), sx.PCA().fit(X)
    assert moments.count == pca.n_samples_ == rows
    assert_allclose([moments.mean[0], pca.mean_[0]], mean, rtol=2e-7)
    assert_allclose([sx.covariance(X)[0, 0], pca.explained_variance_[0]], variance, rtol=2e-6)


class TestMoments:
    @pytest.mark.parametrize("batch", [1, 7, 10_000])
    @pytest.mark.parametrize("offset", [0, 1.7e9])
    def test_batches_give_the_result_of_one_pass(self, batch, offset):
        X = np.sort(three_columns(), axis=0) + offset
        moments = sx.Moments()
        for first in range(0, len(X), batch):
            assert moments.update(X[first : first + batch]).update(X[:0]) is moments
        assert moments.count == 1000
        assert isinstance(moments.count, int)
        assert_allclose(moments.mean, offset + (X - offset).mean(axis=0), rtol=1e-13)
        assert_covariance(moments.covariance(), X)

    def test_merging_leaves_the_other_unchanged(self):
        X = three_columns()
        first, second = sx.Moments().update(X[:10]), sx.Moments().update(X[10:])
        merged = sx.Moments().merge(first).merge(second).merge(sx.Moments())
        assert_covariance(merged.covariance(), X)
        assert_covariance(first.covariance(), X[:10])
        assert_covariance(second.covariance(), X[10:])

    def test_merging_with_itself_doubles_the_rows(self):
        X = three_columns()
        moments = sx.Moments().update(X)
        assert_covariance(moments.merge(moments).covariance(), np.vstack([X, X]))

    def test_batches_at_different_extreme_scales(self):
        X = np.vstack(
            [
                np.zeros((5, 3)),
                three_columns() * [1e-140, 1, 1e100],
                three_columns() * [1e-150, 1, 1e153],
            ]
        )
        moments = sx.Moments().update(X[:5]).update(X[5:1005]).update(X[1005:])
        units = np.array([2.0**460, 1, 2.0**-500])
        assert_covariance(moments.covariance() * units * units[:, None], X * units)

    def test_weights_that_decay_to_nothing(self):
        X, weights = three_columns(), np.exp(-np.arange(1000.0))
        moments = sx.Moments()
        for first in range(990, -1, -10):
            moments.update(X[first : first + 10], weights[first : first + 10])
        assert_allclose(moments.covariance(), sx.covariance(X, weights=weights), rtol=1e-13)

    def test_pickles_in_mid_stream(self):
        X = three_columns()
        resumed = pickle.loads(pickle.dumps(sx.Moments().update(X[:400])))
        assert_covariance(resumed.update(X[400:]).covariance(), X)

    def test_result_type_follows_the_batches(self):
        X = three_columns().astype(np.float32)
        moments = sx.Moments().update(X)
        assert moments.mean.dtype == moments.covariance().dtype == np.float32
        C = moments.update(X.astype(np.float64)).covariance()
        assert C.dtype == np.float64
        assert_covariance(C, np.vstack([X, X]))

    @pytest.mark.parametrize(
        ("batch", "weights", "cause"),
        [
            ([[1, 2, np.nan]], None, "NaN at row 0, column 2"),
            ([[1, 2, np.inf]], [0], "infinity at row 0, column 2"),
            ([[1, 2]], None, "2 features.*had 3"),
            ([[1, 2, 3]], [-1], "negative"),
        ],
    )
    def test_a_refused_batch_changes_nothing(self, batch, weights, cause):
        moments = sx.Moments().update(three_columns())
        before = pickle.dumps(moments)
        with pytest.raises(ValueError, match=cause):
            moments.update(batch, weights)
        assert pickle.dumps(moments) == before

    def test_no_rows_yet(self):
        moments = sx.Moments().update([[1, 2]], weights=[0])
        assert moments.count == 0
        with pytest.raises(ValueError, match="no samples"):
            moments.covariance()

    @given(st.data())
    def test_any_split_and_weights_give_the_same_result(self, data):
        rows, cols = data.draw(st.integers(2, 300)), data.draw(st.integers(1, 20))
        rng = np.random.default_rng(data.draw(st.integers(0, 2**32)))
        X = rng.standard_normal((rows, cols)) + data.draw(st.sampled_from([0, 1e3, 1e12]))
        weights = rng.integers(0, 3, rows)
        weights[:2] = 1
        cuts = sorted(data.draw(st.lists(st.integers(0, rows), max_size=4)))
        moments = sx.Moments()
        for batch, batch_weights in zip(np.split(X, cuts), np.split(weights, cuts), strict=True):
            moments.merge(sx.Moments().update(batch, batch_weights))
        assert moments.count == weights.sum()
        assert_covariance(moments.covariance(), np.repeat(X, weights, axis=0))


@pytest.mark.parametrize(("dtype", "size"), [("float32", 1e20), ("float64", 1e160)])
def test_a_variance_that_is_out_of_range_is_infinite_without_a_warning(dtype, size):
    assert sx.covariance(np.array([[0], [size]], dtype)).tolist() == [[np.inf]]
