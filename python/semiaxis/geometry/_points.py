"""Checks of points, vectors and small matrices."""

from typing import Any

import numpy as np

from .._inputs import Stored, as_array, as_matrix, is_frame, is_sparse, require_finite
from .._precision import Array


def as_points(X: Any, name: str = "X") -> tuple[Stored, bool]:
    """Points in rows, and whether there was just one, given as a vector."""
    is_plain = type(X) is np.ndarray or not (is_frame(X) or is_sparse(X))
    if is_plain and (X := as_array(X, name)).ndim == 1:
        return as_matrix(X[None], name), True
    return as_matrix(X, name), False


def require_features(points: Stored, features: int) -> None:
    if points.shape[1] != features:
        raise ValueError(f"X must have {features} features in each row; got {points.shape[1]}")


def as_vector(data: Any, name: str, size: int) -> Array:
    vector = as_array(data, name)
    if vector.shape not in ((size,), (1, size), (size, 1)) and (vector.size, size) != (1, 1):
        raise ValueError(f"{name} must be a vector of length {size}; got shape {vector.shape}")
    require_finite(vector.reshape(-1), name)
    return vector.reshape(-1)


def as_square(data: Any, name: str) -> Array:
    """A number is a matrix of size 1, as NumPy's ``cov`` of one variable is."""
    matrix = as_array(data, name)
    matrix = matrix.reshape(1, 1) if matrix.ndim == 0 else matrix
    as_matrix(matrix, name, square=True)
    require_finite(matrix, name)
    return matrix


def proper(rotation: Array) -> Array:
    """Makes the determinant of an orthogonal matrix +1, by the sign of its last column."""
    rotation[:, -1] *= np.linalg.slogdet(rotation)[0]
    return rotation
