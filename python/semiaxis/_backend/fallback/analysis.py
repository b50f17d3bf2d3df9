"""The loops behind distances, missing values and varimax, in NumPy."""

import numpy as np

from ..._precision import DOUBLE, Array
from ..blocks import over_blocks, row_blocks
from ..forms import Operand
from .jacobi import pair_rounds

FLAT_SLOPE = 1e-14


def split_squares(
    operand: Operand, matrix: Array, back: Array | None, keeps_residuals: bool, threads: int, /
) -> tuple[Array, Array]:
    rows, features = operand.shape
    squares, residuals = np.zeros((2, rows)), np.empty((rows * keeps_residuals, features))
    with over_blocks():
        for place, block in row_blocks(operand, outputs=matrix.shape[1]):
            scores = block @ matrix
            squares[0, place] = np.einsum("ij,ij->i", scores, scores)
            if back is not None:
                block += scores @ back
                squares[1, place] = np.einsum("ij,ij->i", block, block)
            if keeps_residuals:
                residuals[place] = block
    return squares, residuals


def posteriors(
    systems: Array, size: int, noise: float, with_moments: bool, threads: int, /
) -> Array:
    rows, cols = np.tril_indices(size)
    matrices = np.zeros((len(systems), size, size))
    matrices[:, rows, cols] = systems[:, : len(rows)]
    diagonals = np.einsum("nii->ni", matrices)
    diagonals += noise + 4 * size * DOUBLE.eps * diagonals
    factors = np.linalg.cholesky(matrices)
    inverses = np.linalg.inv(factors).swapaxes(1, 2)
    right = systems[:, len(rows) : -1]
    right[:] = (inverses @ (right[:, None] @ inverses).swapaxes(1, 2))[..., 0]
    if not with_moments:
        return np.empty(0)
    moments: Array = inverses @ inverses.swapaxes(1, 2)
    moments *= noise
    moments += right[:, None] * right[..., None]
    systems[:, : len(rows)], systems[:, -1] = moments[:, rows, cols], 1
    return np.asarray(2 * np.log(np.einsum("nii->ni", factors)).sum(axis=1))


def varimax_sweep(
    factors: Array, variables: int, stretch: float, least_angle: float, threads: int, /
) -> bool:
    rotated = False
    for p, q in pair_rounds(len(factors)):
        pairs = np.empty((len(p), factors.shape[1]), np.complex128)
        pairs.real, pairs.imag = factors[p], factors[q]
        squares: Array = np.square(pairs[:, :variables])
        fourths: Array = (squares[:, None] @ squares[..., None]).ravel()
        spread: Array = fourths - np.square(squares.sum(axis=1)) / variables
        noise: Array = FLAT_SLOPE * np.vecdot(squares, squares).real
        angles: Array = np.arctan2(spread.imag, spread.real) / 4
        is_flat: Array = (abs(spread.imag) <= noise) & (spread.real >= -noise)
        angles[is_flat | (abs(angles) <= least_angle)] = 0
        if angles.any():
            rotated = True
            pairs *= np.exp(-1j * stretch * angles)[:, None]
            factors[p], factors[q] = pairs.real, pairs.imag
    return rotated
