"""Eigenvalues and eigenvectors of symmetric matrices."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike

from .._backend import active
from .._inputs import as_array, as_choice, as_integer, non_finite_error, require_finite
from .._precision import Array, precision_of

type Method = Literal["auto", "jacobi", "qr", "divide"]
METHODS = get_args(Method.__value__)


class EighResult(NamedTuple):
    eigenvalues: Array
    eigenvectors: Array


def _subset(subset_by_index: Sequence[int], n: int) -> tuple[int, int]:
    """The first index and the count."""
    try:
        low, high = subset_by_index
    except TypeError, ValueError:
        raise ValueError(
            f"subset_by_index must be a pair (first, last); got {subset_by_index!r}"
        ) from None
    why = f" for a {n} x {n} matrix"
    first = as_integer(low, "subset_by_index[0]", 0, n - 1, why)
    return first, as_integer(high, "subset_by_index[1]", first, n - 1, why) - first + 1


def _triangle(A: Array, lower: bool) -> Array:
    return np.tril(A) if lower else np.triu(A)


def _solve_complex(A: Array, lower: bool, wanted: slice, vectors: bool) -> tuple[Array, Any]:
    require_finite(_triangle(A, lower), "A")
    if not vectors:
        return np.linalg.eigvalsh(A, "L" if lower else "U")[..., wanted], None
    values, columns = np.linalg.eigh(A, "L" if lower else "U")
    return values[..., wanted], columns[..., wanted]


def _solve(
    data: ArrayLike, UPLO: str, subset_by_index: Sequence[int] | None, method: str, vectors: bool
) -> tuple[Array, Any]:
    lower = UPLO in ("L", "l")
    if not lower and UPLO not in ("U", "u"):
        raise ValueError(f"UPLO must be 'L' or 'U'; got {UPLO!r}")
    as_choice(method, "method", METHODS)
    A = as_array(data, "A", allow_complex=True)
    shape = A.shape
    if len(shape) < 2 or shape[-1] != shape[-2]:
        raise np.linalg.LinAlgError(  # NumPy's choice, and a ValueError.
            f"A must be a square matrix or a stack of them; got shape {shape}"
        )
    n = shape[-1]
    first, count = (0, n) if subset_by_index is None else _subset(subset_by_index, n)
    if A.dtype.kind == "c":
        return _solve_complex(A, lower, slice(first, first + count), vectors)
    precision = precision_of(A)
    if 0 in shape:
        return np.empty((*shape[:-2], count), precision.dtype), np.empty(
            (*shape[:-1], count), precision.dtype
        )

    stack, nested = A if lower else A.swapaxes(-1, -2), len(shape) > 3
    kernels, threads = active(A.size * n)
    result = kernels.eigh(
        stack.reshape(-1, n, n) if nested else stack,
        method,
        first,
        count,
        vectors,
        precision.single,
        threads,
    )
    if result is None:
        raise non_finite_error(_triangle(A, lower), "A")
    if not nested:
        return result
    values, columns = result
    return values.reshape(*shape[:-2], count), columns.reshape(
        *shape[:-1], count
    ) if vectors else None


def eigh(
    A: ArrayLike,
    UPLO: str = "L",
    *,
    subset_by_index: Sequence[int] | None = None,
    method: Method = "auto",
) -> EighResult:
    """Eigenvalues and eigenvectors of a symmetric matrix or a stack of them, as NumPy's ``eigh``.

    Parameters
    ----------
    A : array_like of shape (..., n, n)
        Complex input is passed on to NumPy.
    UPLO : {"L", "U"}
        Which triangle to use. The other one may hold anything.
    subset_by_index : (int, int), optional
        The first and the last eigenvalue wanted, counted from 0 at the smallest.
    method : {"auto", "jacobi", "qr", "divide"}
        "jacobi" is slower on large matrices, but finds the small eigenvalues of a graded positive
        definite matrix to high relative accuracy.

    Returns
    -------
    eigenvalues : ndarray of shape (..., k)
        Ascending.
    eigenvectors : ndarray of shape (..., n, k)
        In columns. For real input, the largest entry of each is positive.

    Examples
    --------
    >>> values, vectors = eigh([[9, 4], [4, 3]])
    >>> values.round(12), (vectors[:, 1] * 5**0.5).round(12)
    (array([ 1., 11.]), array([2., 1.]))
    """
    return EighResult(*_solve(A, UPLO, subset_by_index, method, vectors=True))


def eigvalsh(
    A: ArrayLike,
    UPLO: str = "L",
    *,
    subset_by_index: Sequence[int] | None = None,
    method: Method = "auto",
) -> Array:
    """The eigenvalues of `eigh`, without the cost of the eigenvectors."""
    return _solve(A, UPLO, subset_by_index, method, vectors=False)[0]
