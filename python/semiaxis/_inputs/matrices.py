"""A matrix of any kind, with its shape checked: dense, sparse or an operator."""

from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from .._backend import Sparse, require_memory
from .._precision import Array
from .arrays import as_array, non_finite_value, not_real_error, require_finite_array
from .frames import frame_values, is_frame
from .operators import LinearMap, is_operator, wrapped_matrix
from .sparse import as_sparse, first_non_finite, is_sparse


class SparseLike(Protocol):
    def tocsr(self) -> Any: ...


class OperatorLike(Protocol):
    def matvec(self, x: Any, /) -> Any: ...


type MatrixLike = ArrayLike | SparseLike
type Stored = Array | Sparse


def require_shape(shape: tuple[int, ...], name: str, least_rows: int, square: bool = False) -> None:
    if square and (len(shape) != 2 or shape[0] != shape[1]):
        raise ValueError(f"{name} must be a square 2-D matrix; got shape {shape}")
    if len(shape) != 2:
        hint = ". Reshape your data: .reshape(-1, 1) is one feature, .reshape(1, -1) one sample"
        raise ValueError(
            f"{name} must be 2-D, with samples in rows; got shape {shape}"
            + (hint if len(shape) == 1 else "")
        )
    rows, cols = shape
    if cols == 0 or (rows == 0 and least_rows):
        raise ValueError(  # In the words that scikit-learn's checks look for.
            f"{name} is empty: it has 0 {'sample' if cols else 'feature'}(s) (shape={shape}) "
            "while a minimum of 1 is required."
        )
    if rows < least_rows:
        raise ValueError(f"{name} has {rows} sample(s), and at least {least_rows} are required")


def require_real(data: Any, name: str) -> None:
    dtype = np.dtype(getattr(data, "dtype", None))
    if dtype.kind not in "fiub":
        raise not_real_error(dtype, name)


def as_matrix(
    data: Any, name: str = "X", *, least_rows: int = 1, square: bool = False, missing: bool = False
) -> Stored:
    if type(data) is np.ndarray and data.dtype.kind in "fiub":
        require_shape(data.shape, name, least_rows, square)
        return data
    if is_frame(data):
        data = frame_values(data, name, missing)
    if is_sparse(data):
        require_shape(data.shape, name, least_rows, square)
        require_real(data, name)
        return as_sparse(data, name) if data.shape[0] else np.empty(data.shape, data.dtype)
    array = as_array(data, name, missing=missing)
    require_shape(array.shape, name, least_rows, square)
    return array


def as_matrix_or_operator(data: Any, name: str, *, square: bool = False) -> Stored | LinearMap:
    if not is_operator(data):
        return as_matrix(data, name, square=square)
    if type(matrix := wrapped_matrix(data)) is np.ndarray or is_sparse(matrix):
        return as_matrix(matrix, name, square=square)
    require_shape(tuple(data.shape), name, 1, square)
    require_real(data, name)
    return LinearMap(data, name)


def dense(matrix: Stored) -> Array:
    if not isinstance(matrix, Sparse):
        return matrix
    (rows, cols), itemsize = matrix.shape, matrix.dtype.itemsize
    require_memory(rows * cols * itemsize, f"a dense matrix of {rows} x {cols}", "use fewer rows")
    return np.asarray(matrix.to_scipy().toarray())


def require_finite(data: Stored, name: str) -> None:
    """Raise a ValueError that names the first NaN or infinity, if there is one."""
    if not isinstance(data, Sparse):
        require_finite_array(data, name)
    elif found := first_non_finite(data):
        raise non_finite_value(found[0], found[1:], name)


def non_finite_error(data: object, name: str) -> ValueError:
    """The error for a kernel that met NaN or infinity while it worked on ``data``."""
    try:
        if isinstance(data, np.ndarray | Sparse):
            require_finite(data, name)
    except ValueError as error:
        return error
    return ValueError(f"the values of {name} are out of range: the computation overflows")
