"""Turning what users pass into checked matrices and numbers."""

from .arrays import NonFiniteError, as_array
from .batches import detached, is_batches
from .data import as_data, dask_collection
from .frames import is_frame
from .matrices import (
    MatrixLike,
    OperatorLike,
    Stored,
    as_matrix,
    as_matrix_or_operator,
    dense,
    non_finite_error,
    require_finite,
)
from .missing import empty_column_error, missing_entries
from .names import (
    NamedColumns,
    are_positions,
    column_names,
    feature_labels,
    plain_label,
    require_matching,
    require_same_labels,
    require_same_names,
    require_same_rows,
    row_labels,
)
from .operators import LinearMap, is_operator
from .overlap import overlapped
from .parameters import BY_CONTRACT, Stopping, as_choice, as_flag, as_integer, as_real, as_stopping
from .sources import Data, Source, Work, feature_count, holds_sparse, located, merged, values_of
from .sparse import is_sparse
from .stores import Store
from .weights import are_counts, as_weights, has_weight, repeated_rows, weights_of_block

__all__ = [
    "BY_CONTRACT",
    "Data",
    "LinearMap",
    "MatrixLike",
    "NamedColumns",
    "NonFiniteError",
    "OperatorLike",
    "Source",
    "Stopping",
    "Store",
    "Stored",
    "Work",
    "are_counts",
    "are_positions",
    "as_array",
    "as_choice",
    "as_data",
    "as_flag",
    "as_integer",
    "as_matrix",
    "as_matrix_or_operator",
    "as_real",
    "as_stopping",
    "as_weights",
    "column_names",
    "dask_collection",
    "dense",
    "detached",
    "empty_column_error",
    "feature_count",
    "feature_labels",
    "has_weight",
    "holds_sparse",
    "is_batches",
    "is_frame",
    "is_operator",
    "is_sparse",
    "located",
    "merged",
    "missing_entries",
    "non_finite_error",
    "overlapped",
    "plain_label",
    "repeated_rows",
    "require_finite",
    "require_matching",
    "require_same_labels",
    "require_same_names",
    "require_same_rows",
    "row_labels",
    "values_of",
    "weights_of_block",
]
