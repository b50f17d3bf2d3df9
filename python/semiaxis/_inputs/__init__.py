"""Turning what users pass into checked matrices and numbers."""

from .arrays import as_array
from .matrices import (
    MatrixLike,
    OperatorLike,
    Stored,
    as_matrix,
    as_matrix_or_operator,
    non_finite_error,
    require_finite,
)
from .operators import LinearMap
from .parameters import Stopping, as_flag, as_integer, as_real, as_stopping
from .weights import as_weights

__all__ = [
    "LinearMap",
    "MatrixLike",
    "OperatorLike",
    "Stopping",
    "Stored",
    "as_array",
    "as_flag",
    "as_integer",
    "as_matrix",
    "as_matrix_or_operator",
    "as_real",
    "as_stopping",
    "as_weights",
    "non_finite_error",
    "require_finite",
]
