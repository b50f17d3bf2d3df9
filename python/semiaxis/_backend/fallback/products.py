"""The products and factorizations of the NumPy backend that pass over the data."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import DTypeLike

from ... import _tuning
from ..._precision import DOUBLE, SINGLE, Array
from ..blocks import row_blocks
from ..forms import Operand

MODERATE_SCALE = 4

# The means may stay in the rows if their terms in a score add up to at most so many typical scores.
MODERATE_MEAN = 12


def _triangular_factor(matrix: Array) -> Array:
    return np.asarray(np.linalg.qr(matrix, mode="r"))


def svd(
    operand: Operand, basis: Array, centred: bool, slack: float, threads: int, /
) -> tuple[Array, Array]:
    cols, extra = basis.shape[1], int(centred)
    # Factors merge like the digits of a counter, so that rounding grows only with their depth.
    factors: list[tuple[int, Array]] = []
    for place, block in row_blocks(operand, outputs=4 * cols):
        # A leading column of weighted ones takes up whatever is left of the means.
        ones = np.ones((len(block), extra))
        if centred and operand.roots is not None:
            ones *= operand.roots[place, None]
        # Even a whole basis helps: long sums drift, but then only by a share of each small column.
        depth, stacked = 0, np.hstack([ones, block @ basis])
        while factors and factors[-1][0] == depth:
            depth, stacked = depth + 1, np.vstack([factors.pop()[1], stacked])
        factors.append((depth, _triangular_factor(stacked)))
    padded = [factor for _, factor in factors] + [np.zeros((extra, cols + extra))]
    triangle = _triangular_factor(np.vstack(padded))[extra:, extra:]
    _, values, vectors = np.linalg.svd(triangle)
    return values, vectors @ basis.T


def _with_fewer_passes(operand: Operand, matrix: Array) -> tuple[Operand, Array, Array | None]:
    """Moves the scale into the matrix, and the low part of the mean into an offset of the rows."""
    mean_low, scale = operand.mean_low, operand.scale
    if operand.transposed or operand.roots is not None or len(operand.data) < matrix.shape[1]:
        return operand, matrix, None
    if scale is not None:
        if not 1 / MODERATE_SCALE < scale.min() <= scale.max() < MODERATE_SCALE:
            return operand, matrix, None
        matrix = matrix * scale[:, None]
    offset = None if mean_low is None else mean_low @ matrix
    return operand._replace(mean_low=None, scale=None), matrix, offset


def _is_usable_as_stored(operand: Operand, matrix: Array, dtype: DTypeLike) -> bool:
    """Whether BLAS can read the rows in place, and the means can be taken from the scores."""
    data, unit, mean, mean_low, scale, roots, transposed = operand
    if transposed or any(term is not None for term in (unit, mean_low, scale, roots)):
        return False
    if data.dtype != dtype or not (data.flags.forc and data.flags.aligned):
        return False
    if mean is None or len(data) < _tuning.LEAST_SAMPLED_ROWS:
        return mean is None
    scores: Array = (data[:: len(data) // _tuning.SCORE_SAMPLE_ROWS] - mean) @ matrix
    typical: Array = np.sort(np.abs(scores), axis=0)[len(scores) // 2]
    return bool((np.abs(mean) @ np.abs(matrix) <= MODERATE_MEAN * typical).all())


def _views(data: Array, outputs: int) -> Iterator[tuple[slice, Array]]:
    """As `row_blocks`. Only the scores need to fit the cache."""
    step = max(_tuning.BLOCK_ELEMENTS // max(outputs, 1), _tuning.MOST_ROWS_FOR_A_PRODUCT)
    for first in range(0, len(data), step):
        yield slice(first, first + step), data[first : first + step]


def project(
    operand: Operand,
    matrix: Array,
    factors: Array | None,
    bias: Array | None,
    single: bool,
    threads: int,
    /,
) -> Array | None:
    dtype = (SINGLE if single else DOUBLE).dtype
    result = np.empty((operand.shape[0], matrix.shape[1]), dtype)
    with np.errstate(all="ignore"):
        operand, matrix, offset = _with_fewer_passes(operand, matrix)
        blocks = row_blocks(operand, dtype, outputs=matrix.shape[1])
        if _is_usable_as_stored(operand, matrix, dtype):
            blocks = _views(operand.data, matrix.shape[1])
            if operand.mean is not None:
                offset = operand.mean.astype(np.float64) @ matrix + (
                    0 if offset is None else offset
                )
        matrix = matrix.astype(dtype, copy=False)
        for place, block in blocks:
            scores = np.matmul(block, matrix, out=result[place])
            if offset is not None:
                scores -= offset.astype(dtype)
            if factors is not None:
                scores *= factors
            if bias is not None:
                scores += bias
            if not np.isfinite(scores).all():
                return None
    return result


def project_row(row: Array, matrix: Array, mean: Array, mean_low: Array, /) -> Array | None:
    fits = row.shape == (1, *mean.shape) == (1, *mean_low.shape) == (1, *matrix.shape[:-1])
    if not (
        fits and matrix.size and row.dtype is matrix.dtype is mean.dtype and row.dtype.char in "fd"
    ):
        return None
    with np.errstate(all="ignore"):
        scores: Array = (row - mean - mean_low.astype(row.dtype)) @ matrix
    return scores if np.isfinite(scores).all() else None


def matvec(matrix: Array, vector: Array, threads: int, /) -> Array:
    with np.errstate(all="ignore"):
        return np.asarray(matrix @ vector.astype(np.float64, copy=False))


def orthonormalize(columns: Array, threads: int, /) -> Array:
    basis, triangle = np.linalg.qr(columns.astype(np.float64, copy=False))
    signs: Array = np.where(triangle.diagonal() < 0, -1, 1)
    return np.asarray(basis * signs).T
