"""The forms in which matrices, weights and operators reach a backend."""

from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np

from .._precision import Array

# As `Backend.moments` describes them.
type Moments = tuple[Array, Array, Array | None, Array, float]


class Weights(NamedTuple):
    """Finite, non-negative sample weights, with their sum and their maximum."""

    values: Array
    total: float
    largest: float


def roots_of(weights: Array) -> Array:
    """In float64, whatever their type."""
    return np.asarray(np.sqrt(weights, dtype=np.float64, casting="unsafe"))


class Sparse(NamedTuple):
    """A CSR or CSC matrix whose indices are in range and rise strictly within each line."""

    values: Array
    indices: Array  # Contiguous int32 or int64.
    starts: Array  # Contiguous int64.
    shape: tuple[int, int]
    by_rows: bool

    @property
    def T(self) -> Sparse:
        return self._replace(shape=self.shape[::-1], by_rows=not self.by_rows)

    @property
    def dtype(self) -> Any:
        return self.values.dtype

    @classmethod
    def from_scipy(cls, matrix: Any) -> Self:
        """For a CSR or CSC matrix that is known to be canonical."""
        starts = matrix.indptr.astype(np.int64)
        entries = slice(starts[-1])
        by_rows = matrix.format == "csr"
        return cls(matrix.data[entries], matrix.indices[entries], starts, matrix.shape, by_rows)

    def to_scipy(self) -> Any:
        """Shares the values and the indices where SciPy can."""
        from scipy import sparse  # Optional: only sparse input gets here.

        values = self.values
        if values.dtype.char == "e" or not values.dtype.isnative:
            values = values.astype(np.result_type(values.dtype, np.float32))
        is_short = self.indices.dtype == np.int32 and len(self.indices) < 2**31
        starts = self.starts.astype(np.int32) if is_short else self.starts
        kind = sparse.csr_array if self.by_rows else sparse.csc_array
        return kind((values, self.indices, starts), shape=self.shape)


class Operand(NamedTuple):
    """The matrix ``(data * unit - mean - mean_low) * scale * roots[:, None]``, or its transpose.

    ``roots`` has an entry for each row of ``data``, and the other vectors one for each column. None
    leaves a term out. Sparse data is only for `Gram`, and has no ``unit`` or ``mean_low``.
    """

    data: Any  # An array or `Sparse`. Above the backends, it may be a source of blocks.
    unit: Array | None = None
    mean: Array | None = None
    mean_low: Array | None = None
    scale: Array | None = None
    roots: Array | None = None
    transposed: bool = False

    @property
    def T(self) -> Operand:
        return self._replace(transposed=not self.transposed)

    @property
    def shape(self) -> tuple[int, int]:
        rows, cols = self.data.shape
        return (cols, rows) if self.transposed else (rows, cols)


class Gram(NamedTuple):
    """The operator ``Z.T @ Z``, which is never formed."""

    operand: Operand

    @property
    def size(self) -> int:
        return self.operand.shape[1]


class Square(NamedTuple):
    """A stored matrix as an operator. If it is ``symmetric``, either triangle may be read."""

    matrix: Array | Sparse
    symmetric: bool

    @property
    def size(self) -> int:
        return int(self.matrix.shape[0])


class Callback(NamedTuple):
    """An operator given by its product with float64 columns."""

    size: int
    multiply: Callable[[Array], Array]


class Walk(NamedTuple):
    """The operator ``x -> links @ (shares * x) + stay * x + (jumps @ x) * targets``."""

    links: Array | Sparse
    shares: Array
    stay: float = 0.0
    jumps: Array | None = None
    targets: Array | None = None

    @property
    def size(self) -> int:
        return len(self.shares)


type Operator = Gram | Square | Callback | Walk
