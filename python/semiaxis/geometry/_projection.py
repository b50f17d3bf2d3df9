"""Orthogonal projection on the span of any vectors."""

import numpy as np
from numpy.typing import ArrayLike

from .._backend import Operand
from .._inputs import MatrixLike, Stored, dense, require_finite
from .._precision import Array, precision_of
from ..decomposition._projection import product
from ..lowrank import pinv
from ._points import as_points


def _vectors_for(points: Stored, basis: ArrayLike) -> tuple[Array, Array, Array]:
    """In rows with a largest entry of 1; what they were divided by; and their pseudo-inverse."""
    given, features = dense(as_points(basis, "basis")[0]), points.shape[1]
    require_finite(given, "basis")
    if features not in given.shape:
        raise ValueError(
            f"the vectors of basis must have the length of X's rows, {features}; "
            f"got shape {given.shape}"
        )
    rows = (given if given.shape[1] == features else given.T).astype(np.float64)
    sizes = np.abs(rows).max(axis=1)
    sizes[sizes == 0] = 1
    rows /= sizes[:, None]
    return rows, sizes, pinv(rows, precision_of(given).floor)


def coordinates(X: MatrixLike, basis: ArrayLike) -> Array:
    """The multiples of the vectors of ``basis`` that add up to `project`'s result.

    If the vectors are dependent, it is one of many answers.

    Examples
    --------
    >>> coordinates([3, 4, 5], [[1, 0, 0], [2, 2, 0]]).round(12)
    array([-1.,  2.])
    """
    points, is_one = as_points(X)
    _, sizes, inverse = _vectors_for(points, basis)
    result = product(Operand(points), inverse / sizes, False).astype(
        precision_of(points).dtype, copy=False
    )
    return result[0] if is_one else result


def project(X: MatrixLike, basis: ArrayLike) -> Array:
    """The nearest point to each row of ``X`` in the span of ``basis``.

    Parameters
    ----------
    X : array_like or sparse matrix of shape (n, d), or one point
    basis : array_like of shape (k, d), or one vector
        Vectors in rows, or in columns if only those have the length d. They need not be
        orthogonal, of one size, or independent.

    Examples
    --------
    >>> project([3, 4, 5], [[1, 0, 0], [2, 2, 0]]).round(12) + 0
    array([3., 4., 0.])
    """
    points, is_one = as_points(X)
    rows, _, inverse = _vectors_for(points, basis)
    shares = product(Operand(points), inverse, False)
    # Large coordinates may cancel, so even a float32 result takes float64 products.
    result = product(Operand(shares), rows, False).astype(precision_of(points).dtype, copy=False)
    return result[0] if is_one else result
