"""Bad input gets a ValueError or a TypeError that names the cause."""

import contextlib

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as npst

import semiaxis as sx
from matrices import gaussian

pytestmark = [pytest.mark.usefixtures("backend"), pytest.mark.two_backends]
X = gaussian(6, 3)

TAKES_DATA = {
    "covariance": sx.covariance,
    "correlation": sx.correlation,
    "moments": lambda data: sx.Moments().update(data).covariance(),
    "svd": lambda data: sx.truncated_svd(data, 1),
    "fit": lambda data: sx.PCA(1).fit(data),
    "partial-fit": lambda data: sx.IncrementalPCA(1).partial_fit(data).transform(data),
    "truncated": lambda data: sx.TruncatedSVD(1).fit(data),
    "fit-scaled": lambda data: sx.PCA(scale=True, center=False).fit(data),
}
TAKES_ANY_ARRAY = {**TAKES_DATA, "eigh": sx.eigh, "power": sx.power_iteration}


@pytest.mark.parametrize("call", TAKES_DATA)
@pytest.mark.parametrize("shape", [(9000, 37), (37, 900)])
@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
@pytest.mark.parametrize(("value", "word"), [(np.nan, "NaN"), (np.inf, "infinity")])
def test_the_first_nan_or_infinity_is_located(call, shape, dtype, value, word):
    data = gaussian(*shape).astype(dtype)
    row, column = shape[0] - 2, shape[1] - 1
    data[row, column], data[-1, 0] = value, -value
    with pytest.raises(ValueError, match=f"{word} at row {row}, column {column}$"):
        TAKES_DATA[call](data)


@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.parametrize("n_components", [0, 1, 3])
def test_nan_or_infinity_in_a_column_that_no_component_uses(value, n_components):
    data = X * [1, 1, 0]
    pca = sx.PCA(n_components, whiten=True).fit(data)
    data[4, 2] = value
    with pytest.raises(ValueError, match="row 4, column 2"):
        pca.transform(data)


@pytest.mark.parametrize("call", TAKES_ANY_ARRAY)
@pytest.mark.parametrize(
    ("data", "error", "cause"),
    [
        (np.ones(4), ValueError, r"shape \(4,\)"),
        (3.0, ValueError, r"shape \(\)"),
        (np.ones((2, 3, 4)), ValueError, r"shape \(2, 3, 4\)"),
        ([[1, 2], [3]], ValueError, "not a rectangular array"),
        ([["1", "2"], ["3", "4"]], ValueError, "holds text"),
        ("data.csv", ValueError, "holds text"),
        (pd.DataFrame({"a": [1, 2], "b": ["x", "y"]}), ValueError, "holds text.*'x'"),
        ([[1, 2], [None, 4]], ValueError, "missing value, None, at row 1, column 0"),
        ([[1, 2], [3, 10**400]], TypeError, "at row 1, column 1"),
        (None, TypeError, "got NoneType"),
        ({"a": [1, 2]}, TypeError, "got dict"),
        (np.zeros((2, 2), "datetime64[s]"), ValueError, "holds dates"),
        (np.ma.masked_equal([[1, 2], [2, 4]], 4), ValueError, "masked.*row 1, column 1"),
        (list(np.ma.masked_equal([[1, 2], [2, 4]], 4)), ValueError, "masked.*row 1, column 1"),
        ([[1, 0], [np.nan, 1]], ValueError, "NaN at row 1, column 0"),
    ],
)
def test_what_is_not_a_matrix_of_numbers(call, data, error, cause):
    with pytest.raises(error, match=cause):
        TAKES_ANY_ARRAY[call](data)


@pytest.mark.parametrize("call", TAKES_DATA)
@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (np.ones((0, 3)), "empty|no samples|not fitted"),
        (np.ones((3, 0)), "empty"),
        (X + 0j, "complex"),
    ],
)
def test_empty_and_complex_data(call, data, cause):
    with pytest.raises(ValueError, match=cause):
        TAKES_DATA[call](data)


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda: sx.PCA(4).fit(X), ValueError, "n_components must be between 0 and 3"),
        (lambda: sx.PCA(-1).fit(X), ValueError, "n_components must be between 0 and 3"),
        (lambda: sx.PCA(2.0).fit(X), ValueError, "between 0 and 1; got 2.0"),
        (lambda: sx.PCA(np.nan).fit(X), ValueError, "between 0 and 1; got nan"),
        (lambda: sx.PCA("many").fit(X), ValueError, "n_components must be"),
        (lambda: sx.PCA(True).fit(X), TypeError, "n_components must be an integer"),
        (lambda: sx.PCA([2]).fit(X), TypeError, "n_components must be"),
        (lambda: sx.PCA(scale="no").fit(X), TypeError, "scale must be True or False"),
        (lambda: sx.PCA(whiten="yes").fit(X), TypeError, "whiten must be True, False or"),
        (lambda: sx.PCA(copy=1).fit(X), ValueError, "copy must be True or False"),
        (lambda: sx.PCA(random_state="0").fit(X), ValueError, "random_state must be"),
        (lambda: sx.PCA(iterated_power=-1).fit(X), ValueError, "iterated_power must be"),
        (lambda: sx.PCA(n_oversamples=0).fit(X), ValueError, "n_oversamples must be"),
        (lambda: sx.PCA(power_iteration_normalizer="qr").fit(X), ValueError, "auto, QR, LU"),
        (lambda: sx.PCA("mle").fit(X.T), ValueError, "3 samples of 6 features"),
        (lambda: sx.PCA().fit(X, sample_weight=np.eye(6)[0]), ValueError, "1 sample"),
        (lambda: sx.PCA().set_params(k=1), ValueError, "Invalid parameter 'k'"),
        (lambda: sx.PCA().set_output(transform="arrow"), ValueError, "default, pandas, polars"),
        (lambda: sx.PCA(2).fit(X).truncate(3), ValueError, "between 0 and 2"),
        (lambda: sx.PCA(1).fit(X).truncate(0.99), ValueError, "explain only"),
        (lambda: sx.PCA(1).fit(X).truncate(None), TypeError, "a count or a fraction"),
        (lambda: sx.PCA(1).fit(X).score(X * np.nan), ValueError, "NaN at row 0"),
        (lambda: sx.PCA(0).fit(X).score(X * np.inf), ValueError, "infinity at row 0"),
        (lambda: sx.IncrementalPCA(4).partial_fit(X), ValueError, "between 0 and 3"),
        (lambda: sx.IncrementalPCA(batch_size=0).fit(X), ValueError, "batch_size must be"),
        (lambda: sx.load(b"PK"), TypeError, "a path or a binary file; got bytes"),
        (lambda: sx.IncrementalPCA().merge(sx.PCA()), TypeError, "only an IncrementalPCA"),
        (lambda: sx.TruncatedSVD(4).fit(X), ValueError, "between 1 and 3"),
        (lambda: sx.TruncatedSVD(algorithm="full").fit(X), ValueError, "algorithm must be"),
        (lambda: sx.PCA().fit(X[:1]), ValueError, "1 sample"),
        (lambda: sx.PCA().transform(X), sx.NotFittedError, "not fitted"),
        (lambda: sx.PCA().inverse_transform(X), sx.NotFittedError, "not fitted"),
        (lambda: sx.PCA().fit(X).transform(X.T), ValueError, "6 features.*expecting 3"),
        (lambda: sx.PCA().fit(X).transform(X[0]), ValueError, "Reshape"),
        (lambda: sx.PCA(2).fit(X).inverse_transform(X), ValueError, "each of the 2 components"),
        (lambda: sx.PCA(1).fit(X).inverse_transform([[np.nan]]), ValueError, "NaN at row 0"),
        (lambda: sx.PCA(whiten=True).fit(X * 1e-200).transform(X * 1e200), ValueError, "overflows"),
        (lambda: sx.truncated_svd(X, 0), ValueError, "k must be between 1 and 3"),
        (lambda: sx.truncated_svd(X, 10**30), ValueError, "k must be between 1 and 3"),
        (lambda: sx.truncated_svd(X, 1.5), TypeError, "k must be an integer"),
        (lambda: sx.truncated_svd(X, 1, tol=-1), ValueError, "tol must be"),
        (lambda: sx.covariance(X[:1]), ValueError, "more than 1 sample"),
        (lambda: sx.covariance(X, ddof=6), ValueError, "ddof=6"),
        (lambda: sx.covariance(X, ddof="1"), TypeError, "ddof must be a number"),
        (lambda: sx.covariance(X, weights=[1, 2]), ValueError, "each of the 6 samples"),
        (lambda: sx.covariance(X, weights=np.zeros(6)), ValueError, "weights are zero"),
        (lambda: sx.covariance(X, weights=np.eye(6)[0] * 0.3), ValueError, "more than 1 sample"),
        (lambda: sx.covariance(X, weights=[1, 1, -1, 1, 1, 1]), ValueError, "-1 at index 2"),
        (lambda: sx.covariance(X, weights=[1, np.nan, 1, 1, 1, 1]), ValueError, "NaN at index 1"),
        (lambda: sx.covariance(X, weights=np.full(6, 1e200)), ValueError, "Rescale"),
        (lambda: sx.covariance(X, weights=np.full(6, 1e-200)), ValueError, "Rescale"),
        (lambda: sx.correlation(X, weights=np.eye(6)[0]), ValueError, "more than 1 sample"),
        (lambda: sx.PCA().fit([[1.5e308] * 2, [-1.5e308] * 2]), ValueError, "too large"),
        (lambda: sx.Moments().merge(X), TypeError, "only Moments"),
        (lambda: sx.eigh(X), np.linalg.LinAlgError, "square"),
        (lambda: sx.eigh(X[:3], "lower"), ValueError, "UPLO"),
        (lambda: sx.eigh(X[:3], method="fast"), ValueError, "method must be one of"),
        (lambda: sx.eigh(X[:3], subset_by_index=2), ValueError, "pair"),
        (lambda: sx.eigh(X[:3], subset_by_index=(1, 3)), ValueError, "between 1 and 2"),
        (lambda: sx.eigh(X[:3], subset_by_index=(2, 1)), ValueError, "between 2 and 2"),
        (lambda: sx.eigh(X[:3], subset_by_index=(-1, 1)), ValueError, "between 0 and 2"),
        (lambda: sx.eigh([[1, 0], [complex(0, np.inf), 1]]), ValueError, "infinity at row 1"),
        (lambda: sx.power_iteration(np.ones((0, 0))), ValueError, "empty"),
        (lambda: sx.power_iteration(X[:3], start=[0, 0, 0]), ValueError, "all zeros"),
        (lambda: sx.power_iteration(X[:3], start=[1, 2]), ValueError, r"shape \(3,\)"),
        (lambda: sx.power_iteration(X[:3], start=[1, 2, np.nan]), ValueError, "start holds NaN"),
        (lambda: sx.power_iteration(X[:3], max_iter=0), ValueError, "max_iter must be at least 1"),
    ],
)
def test_bad_parameters(call, error, cause):
    with pytest.raises(error, match=cause):
        call()


def test_a_model_with_mismatched_arrays_raises():
    for name in ("components_", "mean_"):
        pca = sx.PCA(2).fit(X)
        setattr(pca, name, getattr(pca, name)[..., :2])
        with pytest.raises(ValueError, match=r"match|feature|broadcast"):
            pca.transform(X)


@pytest.mark.filterwarnings("ignore:overflow encountered")
@given(
    npst.arrays(
        npst.floating_dtypes() | npst.integer_dtypes() | npst.boolean_dtypes(),
        npst.array_shapes(min_dims=2, max_dims=2, min_side=0, max_side=9)
        | st.sampled_from([(3, 3), (12, 12)]),
    )
)
def test_any_array_gives_a_result_without_nan_or_else_an_error(data):
    for name, call in TAKES_ANY_ARRAY.items():
        with contextlib.suppress(ValueError, sx.ConvergenceError):
            result = call(data)
            parts = vars(result).values() if hasattr(result, "__dict__") else result
            assert not any(np.isnan(p).any() for p in parts if isinstance(p, np.ndarray)), name
