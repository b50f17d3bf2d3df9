"""The loops behind distances, missing values and varimax, in NumPy."""

import numpy as np

from ..._precision import DOUBLE, Array
from ..blocks import row_blocks
from ..forms import Operand
from .jacobi import pair_rounds, rotate_rows

FLAT_SLOPE = 1e-14


def split_squares(
    operand: Operand, matrix: Array, back: Array | None, keeps_residuals: bool, threads: int, /
) -> tuple[Array, Array]:
    rows, features = operand.shape
    squares, residuals = np.zeros((2, rows)), np.empty((rows * keeps_residuals, features))
    with np.errstate(all="ignore"):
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
    moments = noise * (inverses @ inverses.swapaxes(1, 2)) + right[:, None] * right[..., None]
    systems[:, : len(rows)], systems[:, -1] = moments[:, rows, cols], 1
    return np.asarray(2 * np.log(np.einsum("nii->ni", factors)).sum(axis=1))


def varimax_sweep(
    factors: Array, variables: int, stretch: float, least_angle: float, threads: int, /
) -> bool:
    rotated = False
    for p, q in pair_rounds(len(factors)):
        squares = (factors[p, :variables] + 1j * factors[q, :variables]) ** 2
        spread = (squares**2).sum(axis=1) - squares.sum(axis=1) ** 2 / variables
        noise = FLAT_SLOPE * (squares.real**2 + squares.imag**2).sum(axis=1)
        angles = np.angle(spread) / 4
        is_flat = (abs(spread.imag) <= noise) & (spread.real >= -noise)
        angles[is_flat | (abs(angles) <= least_angle)] = 0
        rotated = rotated or bool(angles.any())
        turns = stretch * angles[:, None]
        rotate_rows(factors[None], p, q, np.cos(turns), -np.sin(turns))
    return rotated
