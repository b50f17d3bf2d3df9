"""Turning what users pass into checked arrays and numbers."""

from .arrays import as_array, as_matrix, as_square, non_finite_error, require_finite
from .parameters import as_flag, as_integer, as_real
from .weights import as_weights

__all__ = [
    "as_array",
    "as_flag",
    "as_integer",
    "as_matrix",
    "as_real",
    "as_square",
    "as_weights",
    "non_finite_error",
    "require_finite",
]
