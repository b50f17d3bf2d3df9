"""Turning a tall matrix until its columns are nearly orthogonal, with products and `eigh` alone.

The eigenvectors of the Gram matrix do that for the columns within a few decades of the longest. The
others are cleared of those, and turned again by their own Gram matrix. Cosines of about 1e-8 are
left, so a first-order correction with them is exact.
"""

import math
from typing import NamedTuple

import numpy as np

from .._inputs import require_finite
from .._precision import Array
from ..linalg._products import gram_of, times
from ..linalg._symmetric import direct_pairs

STAGE_SHARE = 1e-7  # Of the largest eigenvalue in a stage.
SAFE_SQUARES = (1e-150, 1e150)


class Turned(NamedTuple):
    """``A / 2**exponent`` is ``columns @ basis[:, :rank].T``, but for the null columns."""

    columns: Array
    lengths: Array
    cosines: Array  # With a diagonal of zeros.
    basis: Array  # Orthogonal.
    exponent: int


def _in_range(A: Array) -> tuple[Array, Array, int]:
    """With its Gram matrix."""
    with np.errstate(all="ignore"):
        gram = gram_of(A)
    if SAFE_SQUARES[0] < gram.diagonal().max() < SAFE_SQUARES[1]:
        return A, gram, 0
    require_finite(A, "A")
    scaled = A.astype(np.float64)
    exponent = math.frexp(np.abs(scaled).max())[1]
    return np.ldexp(scaled, -exponent, out=scaled), gram_of(scaled), exponent


def turned(A: Array, cutoff: float) -> Turned:
    """Columns no longer than ``cutoff`` times the longest are null."""
    A, gram, exponent = _in_range(A)
    squares, vectors = direct_pairs(gram, len(gram))[:2]
    basis, least, rank = vectors.T, cutoff**2 * squares[0], 0
    columns = times(A, basis)
    while count := int(np.count_nonzero(squares > max(STAGE_SHARE * squares[0], least))):
        large, small, rank = slice(rank, rank + count), slice(rank + count, None), rank + count
        if rank == len(basis):
            break
        if squares[count] > STAGE_SHARE * squares[0]:  # The rest are clearly below the cut-off.
            break
        angles = times(columns[:, large].T, columns[:, small]) / squares[:count, None]
        for matrix in columns, basis:
            change = times(matrix[:, small], angles.T)
            matrix[:, small] -= times(matrix[:, large], angles)
            matrix[:, large] += change
        gram = gram_of(columns[:, small])
        if gram.trace() <= least:
            break
        squares, vectors = direct_pairs(gram, len(gram))[:2]
        for matrix in (columns, basis) if squares[0] > least else ():
            matrix[:, small] = times(matrix[:, small], vectors.T)
    columns = columns[:, :rank]
    cosines = gram_of(columns) if rank else np.empty((0, 0))
    lengths = np.sqrt(cosines.diagonal())
    cosines /= lengths
    cosines /= lengths[:, None]
    np.fill_diagonal(cosines, 0)
    return Turned(columns, lengths, cosines, basis, exponent)
