"""The largest eigenvalues of a symmetric matrix."""

import numpy as np

from .._backend import Sparse, Square, active, kernels
from .._errors import ConvergenceError
from .._inputs import (
    LinearMap,
    MatrixLike,
    OperatorLike,
    Stopping,
    Stored,
    as_integer,
    as_matrix_or_operator,
    as_stopping,
    non_finite_error,
)
from .._patternless import patternless
from .._precision import Array, precision_of
from ._eigh import EighResult
from ._iteration import Iteration, NotFinite, Pairs
from ._matrix_free import operator_eigenpairs
from ._planner import Problem
from ._symmetric import dense_pairs, sharpened
from ._tolerance import Tolerance

# The share of the promised accuracy that may go to rounding between the two triangles.
ASYMMETRY_SHARE = 0.25

# Norms between these keep products in float32 in range.
SINGLE_NORMS = (1e-25, 1e30)


def _both_products(A: Stored, vector: Array) -> Array:
    """With A and with its transpose, in rows."""
    found, threads = active(A.shape[0] ** 2)
    products = np.vstack([found.apply(Square(x, False), vector[None], threads) for x in (A, A.T)])
    if not np.isfinite(products).all():
        raise non_finite_error(A, "A")
    return products


def _asymmetry_error(A: Stored, row: int) -> ValueError:
    down, across = _both_products(A, np.eye(1, A.shape[0], row)[0])
    col = int(np.argmax(np.abs(across - down)))
    return ValueError(
        f"A is not symmetric: A[{row}, {col}] is {float(across[col])!r}, but A[{col}, {row}] is "
        f"{float(down[col])!r}. If that is only rounding, pass (A + A.T) / 2"
    )


def _probed_size(A: Stored) -> float:
    """About the length of the longest row, found while comparing ``A x`` with ``A' x``."""
    n = A.shape[0]
    signs = np.where(patternless(n, n) < 0.5, -1.0, 1.0)
    probe = (patternless(n) + 1) * signs / (2 * n)
    image, other = _both_products(A, probe)
    peak = float(max(np.abs(image).max(), np.abs(other).max()))
    if peak > 0:
        gaps, limit = (image - other) / peak, ASYMMETRY_SHARE * precision_of(A).rtol
        if np.square(gaps).sum() > limit**2 * np.square(image / peak).sum():
            raise _asymmetry_error(A, int(np.argmax(np.abs(gaps))))
    return peak * len(probe)


def _stored_pairs(A: Stored, k: int, stopping: Stopping) -> Pairs:
    size, precision = _probed_size(A), precision_of(A)
    tolerance = Tolerance.of(precision, stopping, squared=False)
    if isinstance(A, Sparse):
        problem = Problem(A.shape[0], 0, tolerance.rtol, entries=len(A.values))
        return Iteration(Square(A, True), problem, tolerance, stopping).largest(k)
    single = precision.single and SINGLE_NORMS[0] < size < SINGLE_NORMS[1]
    pairs = dense_pairs(A, k, tolerance, stopping, single)
    if precision.single:  # The direct solver works in float64.
        return pairs
    norm = max(abs(float(pairs.values[0])), size * len(A) ** 0.5)
    return sharpened(A, pairs, tolerance.rtol, norm)


def top_eigh(
    A: MatrixLike | OperatorLike, k: int, *, tol: float | None = None, max_iter: int | None = None
) -> EighResult:
    """The ``k`` largest eigenvalues of a symmetric matrix, with their eigenvectors.

    They are the most positive ones, and a repeated one appears as often as it occurs.

    Parameters
    ----------
    A : array_like, sparse matrix or LinearOperator of shape (n, n)
        Its triangles may differ by rounding only.
    k : int
        From 1 to ``n``.
    tol : float, optional
        A relative error that would do, in place of the accuracy contract's.
    max_iter : int, optional
        The most products of ``A`` with a block of vectors. For a dense matrix, the direct solver
        takes over from there.

    Returns
    -------
    eigenvalues : ndarray of shape (k,)
        Descending.
    eigenvectors : ndarray of shape (n, k)
        In columns. The largest entry of each is positive.

    Raises
    ------
    ConvergenceError
        If ``max_iter`` is too few.

    Examples
    --------
    >>> values, vectors = top_eigh([[9, 4], [4, 3]], 1)
    >>> values.round(12), (vectors[:, 0] * 5**0.5).round(12)
    (array([11.]), array([2., 1.]))
    """
    matrix = as_matrix_or_operator(A, "A", square=True)
    n, precision = matrix.shape[0], precision_of(matrix)
    k, stopping = as_integer(k, "k", 1, n, f" for a {n} x {n} matrix"), as_stopping(tol, max_iter)
    try:
        if isinstance(matrix, LinearMap):
            pairs = operator_eigenpairs(matrix, k, stopping)
        else:
            pairs = _stored_pairs(matrix, k, stopping)
    except NotFinite:
        raise non_finite_error(matrix, "A") from None
    with np.errstate(over="ignore"):
        values = pairs.values.astype(precision.dtype)
    result = EighResult(values, kernels().oriented(pairs.vectors, precision.single).T)
    if pairs.failure is not None:
        raise ConvergenceError(pairs.failure, result)
    return result
