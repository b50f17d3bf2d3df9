"""Turning what users pass into checked matrices and numbers."""

from .arrays import NonFiniteError, as_array
from .frames import column_names, name_column, require_same_names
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
from .parameters import BY_CONTRACT, Stopping, as_choice, as_flag, as_integer, as_real, as_stopping
from .weights import are_counts, as_weights, repeated_rows

__all__ = [
    "BY_CONTRACT",
    "LinearMap",
    "MatrixLike",
    "NonFiniteError",
    "OperatorLike",
    "Stopping",
    "Stored",
    "are_counts",
    "as_array",
    "as_choice",
    "as_flag",
    "as_integer",
    "as_matrix",
    "as_matrix_or_operator",
    "as_real",
    "as_stopping",
    "as_weights",
    "column_names",
    "name_column",
    "non_finite_error",
    "repeated_rows",
    "require_finite",
    "require_same_names",
]
