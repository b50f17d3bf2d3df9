"""Products with an operand, dense or sparse."""

import numpy as np

from .._backend import Operand, Sparse, active, require_result_memory
from .._inputs import non_finite_error
from .._patternless import patternless
from .._precision import Array
from ._sparse import sparse_project


def project(
    operand: Operand,
    matrix: Array,
    bias: Array | None = None,
    single: bool = False,
    factors: Array | None = None,
) -> Array | None:
    """``Z @ matrix * factors + bias``, or None if that is not finite. Sparse data takes no bias."""
    rows, count = operand.data.shape[operand.transposed], matrix.shape[1]
    require_result_memory(rows, count, 4 if single else 8)
    if isinstance(operand.data, Sparse):
        return sparse_project(operand, matrix if factors is None else matrix * factors, single)
    kernels, threads = active(operand.data.size * count)
    return kernels.project(operand, matrix, factors, bias, single, threads)


def images(operand: Operand, vectors: Array, single: bool) -> Array:
    """The products with the rows of ``vectors``, in columns."""
    result = project(operand, vectors.T, single=single)
    if result is None:
        raise non_finite_error(operand.data, "X")
    return result


def times(left: Array, right: Array) -> Array:
    """``left @ right`` in float64, without waking the threads of NumPy's BLAS."""
    return images(Operand(left), right.T, False)


def gram_of(rows: Array) -> Array:
    """``rows.T @ rows`` in float64."""
    kernels, threads = active(rows.size * rows.shape[1])
    return kernels.row_gram(Operand(rows.T), False, threads)[0]


def orthonormal_basis(columns: Array, count: int) -> Array:
    """``count`` rows. The first span the columns, and the others are fixed by that span."""
    size, given = columns.shape
    if count > given:
        extra = patternless((count - given) * size).reshape(-1, size).T - 0.5
        columns = np.hstack([columns, extra])
    kernels, threads = active()
    return kernels.orthonormalize(columns, threads)
