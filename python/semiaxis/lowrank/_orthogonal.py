"""Turning a tall matrix until its columns are nearly orthogonal, with products and `eigh` alone.

The eigenvectors of the Gram matrix do that for the columns within a few decades of the longest. The
others are cleared of those, and turned again by their own Gram matrix. Cosines of about 1e-8 are
left, so a first-order correction with them is exact.
"""

import math
from typing import NamedTuple

import numpy as np

from .. import _tuning
from .._inputs import require_finite
from .._precision import Array
from ..linalg._products import gram_of, times
from ..linalg._symmetric import direct_pairs

# The least eigenvalue in a stage, over the largest. An inverse may err by eps times the condition
# number, so it bears larger cosines.
STAGE_SHARE = 1e-7
INVERSE_STAGE_SHARE = 1e-9

NULL_SHARE = 1e-13
WORST_WHITENED = 3e10  # A bound on the condition number of the Gram matrix.
SAFE_SQUARES = (1e-100, 1e100)


class Turned(NamedTuple):
    """``columns`` are those of ``A @ basis / 2**exponent`` that are not null."""

    columns: Array
    lengths: Array
    cosines: Array  # With a diagonal of zeros.
    basis: Array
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


def _whitener(gram: Array, least: float) -> Array | None:
    """W with ``W.T @ gram @ W`` the identity, by Cholesky's method in blocks. None if singular."""
    if len(gram) <= _tuning.WHITENED_BLOCK:
        squares, vectors = direct_pairs(gram, len(gram))[:2]
        return vectors.T / np.sqrt(squares) if squares[-1] > least else None
    top, bottom = slice(len(gram) // 2), slice(len(gram) // 2, None)
    if (first := _whitener(gram[top, top], least)) is None:
        return None
    overlaps = times(first.T, gram[top, bottom])
    if (second := _whitener(gram[bottom, bottom] - gram_of(overlaps), least)) is None:
        return None
    whitener = np.zeros(gram.shape)
    whitener[top, top], whitener[bottom, bottom] = first, second
    whitener[top, bottom] = times(first, times(overlaps, -second))
    return whitener


def _rotated(A: Array, gram: Array, cutoff: float, share: float) -> tuple[Array, Array]:
    """The columns that are not null, and an orthogonal basis."""
    squares, vectors = direct_pairs(gram, len(gram))[:2]
    basis, top, rank = vectors.T, squares[0], 0
    columns = times(A, basis)
    while count := int(np.count_nonzero(squares > max(share * squares[0], cutoff**2 * top))):
        large, small, rank = slice(rank, rank + count), slice(rank + count, None), rank + count
        if rank == len(basis) or squares[count] > share * squares[0]:  # Clearly below the cut-off.
            break
        angles = times(columns[:, large].T, columns[:, small]) / squares[:count, None]
        change = times(basis[:, small], angles.T)
        basis[:, small] -= times(basis[:, large], angles)
        basis[:, large] += change
        rest = columns[:, small] - times(columns[:, large], angles)
        gram = gram_of(rest)
        # Against the kept columns, the change that a null rest would make is below rounding.
        if math.sqrt(np.einsum("ij,ij", gram, gram)) <= min(cutoff, NULL_SHARE) ** 2 * top:
            break
        columns[:, large] += times(columns[:, small], angles.T)
        squares, vectors = direct_pairs(gram, len(gram))[:2]
        columns[:, small], basis[:, small] = (
            times(rest, vectors.T),
            times(basis[:, small], vectors.T),
        )
    return columns[:, :rank], basis


def turned(A: Array, cutoff: float, for_inverse: bool) -> Turned:
    """Columns no longer than ``cutoff`` times the longest are null.

    The basis is orthogonal, except ``for_inverse`` if none is null: any that is regular will do.
    """
    A, gram, exponent = _in_range(A)
    basis = None
    if for_inverse and len(gram) > _tuning.WHITENED_BLOCK:
        least = math.sqrt(np.einsum("ij,ij", gram, gram)) * max(1 / WORST_WHITENED, cutoff**2)
        basis = _whitener(gram, least)
        basis = (
            basis if basis is not None and least * np.einsum("ij,ij", basis, basis) < 1 else None
        )
    if basis is None:
        share = INVERSE_STAGE_SHARE if for_inverse else STAGE_SHARE
        columns, basis = _rotated(A, gram, cutoff, share)
    else:
        columns = times(A, basis)
    cosines = gram_of(columns) if columns.size else np.empty((0, 0))
    lengths = np.sqrt(cosines.diagonal())
    cosines /= lengths
    cosines /= lengths[:, None]
    np.fill_diagonal(cosines, 0)
    return Turned(columns, lengths, cosines, basis, exponent)
