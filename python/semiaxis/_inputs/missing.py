"""Matrices in which NaN stands for a missing entry."""

import numpy as np

from .._precision import Array
from .arrays import NonFiniteError, require_finite_array


def missing_entries(X: Array) -> Array:
    """Infinity is still refused."""
    if np.isinf(X).any():
        require_finite_array(np.where(np.isnan(X), 0, X), "X")
    return np.asarray(np.isnan(X))


def empty_column_error(column: int) -> NonFiniteError:
    error = NonFiniteError(
        f"nothing can be estimated for a feature with no values: column {column}"
    )
    error.index = (0, column)
    return error
