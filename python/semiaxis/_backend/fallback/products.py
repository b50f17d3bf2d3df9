"""The products and factorizations of the NumPy backend that pass over the data."""

import math

import numpy as np
from numpy.typing import DTypeLike

from ... import _tuning
from ..._patternless import patternless
from ..._precision import DOUBLE, SINGLE, Array
from ..blocks import dense_parts, over_blocks, row_blocks, suits_blas
from ..forms import Operand
from .lapack import right_svd

MODERATE_SCALE = 4

# The means may stay in the rows if their terms in a score add up to at most so many typical scores.
MODERATE_MEAN = 12

# Beyond so many features, the terms of centred rows outgrow their scores too. float64 has digits
# enough to follow them.
FEW_FEATURES = 64


def _triangular_factor(matrix: Array) -> Array:
    return np.asarray(np.linalg.qr(matrix, mode="r"))


def svd(
    operand: Operand, basis: Array, centred: bool, plain_norm: float, threads: int, /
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
    values, vectors = right_svd(triangle)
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
    if not suits_blas(data, dtype):
        return False
    if mean is None or len(data) < _tuning.LEAST_SAMPLED_ROWS:
        return mean is None
    # Evenly spaced rows could follow a period in the data.
    places = patternless(min(len(data) // _tuning.ROWS_PER_SAMPLED, _tuning.SCORE_SAMPLE_ROWS))
    scores: Array = (data[(places * len(data)).astype(int)] - mean) @ matrix
    typical: Array = np.sort(np.abs(scores), axis=0)[len(scores) // 2]
    room = math.sqrt(max(len(mean) / FEW_FEATURES, 1)) if dtype == np.float64 else 1
    return bool((np.abs(mean) @ np.abs(matrix) <= MODERATE_MEAN * room * typical).all())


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
    with over_blocks():
        operand, matrix, offset = _with_fewer_passes(operand, matrix)
        blocks = row_blocks(operand, dtype, outputs=matrix.shape[1])
        if _is_usable_as_stored(operand, matrix, dtype):
            # Only the scores fill the cache.
            rows = max(
                _tuning.BLOCK_ELEMENTS // max(matrix.shape[1], 1), _tuning.MOST_ROWS_FOR_A_PRODUCT
            )
            blocks = dense_parts(operand.data, rows * len(matrix))
            if operand.mean is not None:
                shift = operand.mean.astype(np.float64) @ matrix
                offset = shift if offset is None else shift + offset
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
