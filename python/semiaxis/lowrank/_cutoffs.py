"""Below what share of the largest a singular value of a float32 matrix is only rounding."""

import math
from collections.abc import Callable

import numpy as np

from .._precision import DOUBLE, SINGLE, Array
from ..linalg import eigh

# With no column shorter than this share of the longest, one cut-off serves all directions.
EVEN_UNITS = 0.01

# Of a float32 column that once had a mean hundreds of times its spread.
CENTRED_NOISE = 1e-4


def _noise_of_dependent(balanced: Callable[[], Array], sizes: Array, noise: float) -> Array | float:
    """That share of the largest column that depends on others, over the largest of all."""
    sizes = sizes / sizes.max(axis=-1, keepdims=True, initial=math.ulp(0))
    if not ((sizes > 0) & (sizes < EVEN_UNITS)).any():
        return noise
    columns = balanced()
    squares, vectors = eigh(columns.conj().mT @ columns)
    is_null = squares <= noise**2 * squares[..., -1:]
    shares = np.sqrt(np.einsum("...jk,...k->...j", abs(vectors) ** 2, is_null))
    return np.asarray(noise * (sizes * shares).max(axis=-1))


def _with_even_columns(A: Array) -> Array | float:
    magnitudes = abs(A)
    lengths = np.sqrt(np.einsum("...ij,...ij->...j", magnitudes, magnitudes, dtype=np.float64))
    divisors = np.where(lengths, lengths, 1)[..., None, :]
    return _noise_of_dependent(lambda: A / divisors, lengths, CENTRED_NOISE)


def _with_even_diagonal(A: Array) -> Array | float:
    """A covariance matrix has its units on both sides."""
    sizes = abs(A.diagonal(0, -2, -1)).astype(np.float64)
    roots = np.sqrt(np.where(sizes, sizes, 1))
    balanced = A / roots[..., None] / roots[..., None, :]
    is_bounded = abs(balanced).max(axis=(-2, -1)) < 2
    return np.where(is_bounded, _noise_of_dependent(lambda: balanced, sizes, SINGLE.floor), 1)


def single_cutoffs(A: Array) -> Array | float:
    """An entry rounds by its own size, so only columns that depend on others set the noise."""
    if not A.size or not np.isfinite(A).all():
        return SINGLE.floor
    rows, cols = A.shape[-2:]
    noise = _with_even_columns(A if rows >= cols else A.mT)
    if rows == cols:
        noise = np.minimum(noise, _with_even_columns(A.mT))
        noise = np.minimum(noise, _with_even_diagonal(A))
    return np.clip(noise, DOUBLE.floor, SINGLE.floor)
