"""Reading a matrix in blocks of rows, so that nothing copies all of it."""

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from .. import _tuning
from .._precision import Array
from .forms import Operand, Sparse


@contextlib.contextmanager
def over_blocks() -> Iterator[None]:
    """With no warnings, and a buffer so short that NumPy does not copy columns through it."""
    with np.errstate(all="ignore"):  # It restores the size too.
        np.setbufsize(_tuning.LEAST_RUN)
        yield


def suits_blas(data: Array, dtype: DTypeLike) -> bool:
    """Whether a product in that type can read it in place."""
    return bool(data.dtype == dtype and data.flags.forc and data.flags.aligned)


def _narrowed(term: Array | None, dtype: DTypeLike) -> Array | None:
    """Arithmetic in mixed types is several times slower."""
    if term is None or term.dtype == dtype:
        return term
    with np.errstate(over="ignore", under="ignore"):
        narrow = term.astype(dtype)
    return narrow if (narrow == term).all() else term


def _narrowed_mean(operand: Operand, dtype: DTypeLike) -> tuple[Array | None, Array | None]:
    """Its two parts in that type, unless that would lose digits to the type's range."""
    mean, mean_low = operand.mean, operand.mean_low
    if mean is None or mean_low is None or dtype == np.float64:
        return _narrowed(mean, dtype), mean_low
    try:
        with np.errstate(all="raise"):
            high = mean.astype(dtype)
            return high, ((mean - high) + mean_low).astype(dtype)
    except FloatingPointError:
        return mean, mean_low


def dense_parts(
    X: Array | Sparse, elements: int = 8 * _tuning.BLOCK_ELEMENTS
) -> Iterator[tuple[slice, Array]]:
    """Blocks of rows as they are stored, each with its place. Those of an array are views."""
    rows: Any = X.to_scipy().tocsr() if isinstance(X, Sparse) else X
    step = elements // max(X.shape[1], 1) + 1
    for first in range(0, X.shape[0], step):
        place = slice(first, first + step)
        yield place, rows[place].toarray() if isinstance(X, Sparse) else rows[place]


def row_blocks(
    operand: Operand,
    dtype: DTypeLike = np.float64,
    *,
    outputs: int = 1,
    weights: Array | None = None,
) -> Iterator[tuple[slice, Array]]:
    """Each block of the operand's rows, as a new array, with its place.

    If each block meets a matrix with ``outputs`` columns, it gets about as many rows, which repays
    reading that matrix and needs no more memory than it. Rows whose ``weights`` are zero start as
    zeros, so that their values cannot overflow; NaN and infinity still show.
    """
    count, width = operand.shape
    step = max(
        _tuning.BLOCK_ELEMENTS // max(width, 1), min(outputs, _tuning.MOST_ROWS_FOR_A_PRODUCT), 1
    )
    down, across = map(abs, operand.data.strides[:: -1 if operand.transposed else 1])
    if down < across:
        step = max(step, min(_tuning.LEAST_RUN, _tuning.MOST_BLOCK_ELEMENTS // max(width, 1)))
    mean, mean_low = _narrowed_mean(operand, dtype)
    steps = [
        (np.multiply, _narrowed(operand.unit, dtype)),
        (np.subtract, mean),
        (np.subtract, mean_low),
        (np.multiply, operand.scale),
    ]
    for first in range(0, count, step):
        rows = slice(first, first + step)
        samples, features = (slice(None), rows) if operand.transposed else (rows, slice(None))
        values = operand.data[samples, features]
        block = np.empty_like(values, dtype, subok=False)
        if values.dtype != dtype:
            block[...], values = values, block
        for factors in weights, operand.roots:
            if factors is not None:
                counts: Array = factors[samples, None] > 0
                values = np.multiply(values, counts, out=block)
        for operation, term in steps:
            if term is not None:
                values = operation(values, term[features], out=block)
        if operand.roots is not None:
            block *= operand.roots[samples, None]
        if values is not block:
            block[...] = values
        yield rows, block.T if operand.transposed else block


def subtract_outer(matrix: Array, left: Array, right: Array) -> None:
    """``matrix -= outer(left, right)``, in blocks that stay in the cache."""
    step = max(1, _tuning.OUTER_BLOCK_ELEMENTS // max(len(right), 1))
    for first in range(0, len(left), step):
        matrix[first : first + step] -= left[first : first + step, None] * right
