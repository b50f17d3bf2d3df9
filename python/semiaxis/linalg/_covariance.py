"""Covariance and correlation matrices, at once or from a stream."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from .._format import FORMAT, require_known_format
from .._inputs import (
    Data,
    MatrixLike,
    Source,
    are_positions,
    as_data,
    as_real,
    as_weights,
    feature_count,
    feature_labels,
    has_weight,
    require_matching,
    require_same_rows,
    values_of,
)
from .._precision import DOUBLE, SINGLE, Array, Precision, precision_of
from ._scatter import Scatter, combine, measure, measure_blocks, require_rows


def _scatter_of(X: Data, weights: ArrayLike | None, single: bool) -> Scatter | None:
    """None if no row has any weight."""
    checked = None if weights is None else as_weights(weights, X.shape[0])
    single = single and checked is None  # Weights can span more than the range of float32.
    if isinstance(X, Source):
        return measure_blocks(X, values_of(checked), True, single)
    return measure(X, checked, cross=True, single=single) if has_weight(X, checked) else None


def _covariance_of(
    scatter: Scatter, ddof: float, precision: Precision, out: Array | None = None
) -> Array:
    matrix = np.divide(scatter.products, scatter.divisor(ddof), out=out)
    with np.errstate(over="ignore"):
        if scatter.exponents is not None:
            np.ldexp(matrix, scatter.exponents[:, None] + scatter.exponents, out=matrix)
        return matrix.astype(precision.dtype, copy=False)


def covariance(X: MatrixLike, *, ddof: float = 1, weights: ArrayLike | None = None) -> Array:
    """The covariance matrix of the columns of ``X``.

    Parameters
    ----------
    X : array_like, sparse matrix, array store or Dask collection of shape (n, d)
        Samples in rows. An array is read in place, whatever its dtype and strides.
    ddof : float
        The divisor is ``n - ddof``.
    weights : array_like of shape (n,), optional
        Non-negative weights. The divisor is then ``sum(w) - ddof * min(1, sum(w**2) / sum(w))``:
        integer weights act as repeated rows, and weights that sum to 1 as NumPy's ``aweights``.

    Returns
    -------
    ndarray of shape (d, d)
        Exactly symmetric.

    Examples
    --------
    >>> covariance([[0, 1], [3, 2], [6, 6]])
    array([[9. , 7.5],
           [7.5, 7. ]])
    """
    data, ddof = as_data(X), as_real(ddof, "ddof")
    precision = precision_of(data)
    require_same_rows(X, weights, "weights")
    scatter = require_rows(_scatter_of(data, weights, precision.single))
    return _covariance_of(scatter, ddof, precision, out=scatter.products)


def correlation(X: MatrixLike, *, weights: ArrayLike | None = None) -> Array:
    """The Pearson correlation matrix of the columns of ``X``, with arguments as for `covariance`.

    The diagonal is 1. A constant column has a correlation of 0 with every other column.

    Examples
    --------
    >>> correlation([[1, 6, 5], [2, 4, 5], [3, 2, 5]]).round(6)
    array([[ 1., -1.,  0.],
           [-1.,  1.,  0.],
           [ 0.,  0.,  1.]])
    """
    data = as_data(X, least_rows=2)
    precision = precision_of(data)
    require_same_rows(X, weights, "weights")
    scatter = require_rows(_scatter_of(data, weights, precision.single))
    scatter.divisor(ddof=1)  # One sample has no correlation.
    lengths = np.sqrt(scatter.squares)
    lengths[lengths == 0] = np.inf
    matrix = scatter.products
    matrix /= np.outer(lengths, lengths)
    np.clip(matrix, -1, 1, out=matrix)
    np.fill_diagonal(matrix, 1)
    return matrix.astype(precision.dtype, copy=False)


class Moments:
    """The running mean and covariance of a stream of batches.

    The result is that of `covariance` on all rows at once. The sums are float64, whatever the
    batches are; results are float32 if every batch was. It can be pickled, and a batch that is
    refused leaves it as it was. Data frames must all have the same column names, in the same order.

    Examples
    --------
    >>> moments = Moments().update([[0, 1], [3, 2]]).merge(Moments().update([[6, 6]]))
    >>> moments.count, moments.mean
    (3, array([3., 3.]))
    """

    def __init__(self) -> None:
        self._scatter: Scatter | None = None
        self._single = True
        self._names: Array | None = None

    def __getstate__(self) -> dict[str, Any]:
        scatter = None if self._scatter is None else self._scatter._asdict()
        return {"format": FORMAT, "scatter": scatter, "single": self._single, "names": self._names}

    def __setstate__(self, state: dict[str, Any]) -> None:
        require_known_format(state["format"], "the pickle")
        self._scatter = None if state["scatter"] is None else Scatter(**state["scatter"])
        self._single, self._names = state["single"], state["names"]

    @property
    def count(self) -> float:
        """The number of rows so far, as an int; with weights, their sum."""
        return 0 if self._scatter is None else self._scatter.weight

    @property
    def mean(self) -> Array:
        """The column means."""
        return require_rows(self._scatter).mean.astype(self._precision.dtype)

    def covariance(self, ddof: float = 1) -> Array:
        """The covariance matrix of the rows so far."""
        return _covariance_of(require_rows(self._scatter), as_real(ddof, "ddof"), self._precision)

    def update(self, X: MatrixLike, weights: ArrayLike | None = None) -> Self:
        """Add a batch of any number of rows."""
        data, names = as_data(X, least_rows=0), feature_labels(X)
        self._require_columns(feature_count(data), names)
        require_same_rows(X, weights, "weights")
        scatter = _scatter_of(data, weights, single=False)
        return self._add(scatter, precision_of(data).single, names)

    def merge(self, other: Moments) -> Self:
        """Add all the rows that ``other`` has seen, and leave it unchanged."""
        if not isinstance(other, Moments):
            raise TypeError(f"only Moments can be merged; got {type(other).__name__}")
        if other._scatter is not None:
            self._require_columns(len(other._scatter.mean), other._names)
        return self._add(other._scatter, other._single, other._names)

    @property
    def _precision(self) -> Precision:
        return SINGLE if self._single else DOUBLE

    def _require_columns(self, features: int, names: Array | None) -> None:
        require_matching(self._names, names, "of the earlier batches")
        if self._scatter is not None and features != len(self._scatter.mean):
            raise ValueError(
                f"the new rows have {features} features, "
                f"but the earlier ones had {len(self._scatter.mean)}"
            )

    def _add(self, scatter: Scatter | None, single: bool, names: Array | None) -> Self:
        if scatter is not None:
            total = scatter if self._scatter is None else combine(self._scatter, scatter)
            self._scatter, self._single = total, self._single and single
            if names is not None and (self._names is None or are_positions(self._names)):
                self._names = names
        return self
