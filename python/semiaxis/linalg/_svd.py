"""The truncated singular value decomposition."""

from typing import NamedTuple

import numpy as np

from .. import _tuning
from .._backend import require_memory
from .._errors import ConvergenceError
from .._inputs import (
    LinearMap,
    MatrixLike,
    OperatorLike,
    Source,
    as_data,
    as_flag,
    as_integer,
    as_matrix_or_operator,
    as_stopping,
    is_operator,
    non_finite_error,
)
from .._precision import Array, Precision, precision_of
from ._iteration import NotFinite
from ._matrix_free import operator_svd
from ._passes import collected_images
from ._products import gram_of, images, orthonormal_basis
from ._request import Request, Spectrum
from ._spectrum import leading_spectrum

# Images that are orthonormal to so many eps are left as they are.
ORTHONORMAL_EPS = 40


class SVDResult(NamedTuple):
    U: Array
    S: Array
    Vh: Array


def _rounded(U: Array, S: Array, Vh: Array) -> SVDResult:
    with np.errstate(over="ignore"):
        return SVDResult(U.astype(Vh.dtype, copy=False), S.astype(Vh.dtype), Vh)


def _left_vectors(spectrum: Spectrum, Vh: Array, precision: Precision) -> Array:
    """Taken from the final Vh, so that its signs carry over and A v = s u holds for each pair."""
    operand, squares = spectrum.data.operand, spectrum.pairs.values
    multiply = collected_images if isinstance(operand.data, Source) else images
    is_large = operand.shape[0] * len(Vh) >= _tuning.LEAST_TESTED_IMAGES
    if is_large and squares[-1] > _tuning.LEAST_TESTED_SQUARE * squares[0]:
        U = multiply(operand, Vh / np.sqrt(squares)[:, None], spectrum.single)
        if np.abs(gram_of(U) - np.eye(len(Vh))).max() <= ORTHONORMAL_EPS * precision.eps:
            return U
    else:
        U = multiply(operand, Vh, spectrum.single)
    return orthonormal_basis(U, len(Vh)).T


def singular_factors(spectrum: Spectrum, precision: Precision) -> SVDResult:
    Vh = spectrum.directions(precision)
    U = _left_vectors(spectrum, Vh, precision)
    with np.errstate(over="ignore"):
        return _rounded(U, np.ldexp(np.sqrt(spectrum.pairs.values), spectrum.data.exponent), Vh)


def truncated_svd(
    A: MatrixLike | OperatorLike,
    k: int,
    *,
    center: bool = False,
    tol: float | None = None,
    max_iter: int | None = None,
) -> SVDResult:
    """The ``k`` largest singular values of a matrix, with their vectors.

    Parameters
    ----------
    A : array_like, sparse matrix, store, Dask collection or LinearOperator of shape (n, d)
        An operator needs ``matvec`` and ``rmatvec``.
    k : int
        From 1 to ``min(n, d)``.
    center : bool
        Decompose ``A`` less its column means, without forming that matrix.
    tol : float, optional
        A relative error that would do, in place of the accuracy contract's.
    max_iter : int, optional
        The most products of ``A' A`` with a block of vectors. A direct route takes over from
        there if the input allows one.

    Returns
    -------
    U : ndarray of shape (n, k)
    S : ndarray of shape (k,)
        Descending.
    Vh : ndarray of shape (k, d)
        The largest entry of each row is positive.

    Raises
    ------
    ConvergenceError
        If ``max_iter`` is too few.

    Examples
    --------
    >>> U, S, Vh = truncated_svd([[3, 1], [0, 2]], 2)
    >>> float(S.prod().round(12))
    6.0
    """
    data = as_matrix_or_operator(A, "A") if is_operator(A) else as_data(A, "A")
    k = as_integer(k, "k", 1, min(data.shape), f" for a matrix of shape {data.shape}")
    center, stopping = as_flag(center, "center"), as_stopping(tol, max_iter)
    if isinstance(data, LinearMap):
        try:
            U, S, Vh, failure = operator_svd(data, k, center, stopping)
        except NotFinite:
            raise non_finite_error(data, "A") from None
        result = _rounded(U, S, Vh)
    else:
        require_memory(16 * data.shape[0] * k, "U", "PCA and TruncatedSVD do not make it")
        spectrum = leading_spectrum(Request(data, k, center, stopping, name="A"))
        result, failure = singular_factors(spectrum, precision_of(data)), spectrum.pairs.failure
    if failure is not None:
        raise ConvergenceError(failure, result)
    return result
