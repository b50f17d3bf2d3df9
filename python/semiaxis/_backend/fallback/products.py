"""The functions of the NumPy backend that pass over the data."""

import numpy as np

from ..._precision import DOUBLE, SINGLE, Array
from ..blocks import BLOCK_ELEMENTS, row_blocks
from ..forms import Operand, Weights

LONGEST_UNDITHERED = 16
BLAS_RUN = 512  # Products that a BLAS may sum in one register.
SAFE_EXPONENT = 180  # Of magnitudes whose squares, and those of their last digits, can be summed.
MOST_PASSES = 8


def _dither(rows: int, cols: int) -> Array:
    """Factors that keep equal columns from rounding alike."""
    steps = 0 if rows <= LONGEST_UNDITHERED else 1265  # Near 2048 over the golden ratio.
    return 1 + np.arange(cols) * steps % 2048 / 2048


def _sweep(operand: Operand, weights: Array | None, cross: bool) -> tuple[Array, Array, float]:
    """The weighted column sums, the Gram matrix or its diagonal, and the rounding bound."""
    rows, cols = operand.shape
    dither = _dither(rows, cols)
    sums, gram, blocks = np.zeros(cols), np.zeros((cols, cols) if cross else cols), 0
    for place, block in row_blocks(operand, outputs=cols if cross else 1, weights=weights):
        roots = np.ones(len(block))
        if weights is not None:
            roots = np.sqrt(weights[place], dtype=np.float64)
            block *= roots[:, None]
        sums += roots @ block
        block *= dither
        gram += block.T @ block if cross else np.einsum("ij,ij->j", block, block)
        blocks += 1
    gram /= np.outer(dither, dither) if cross else dither**2
    return sums, gram, (min(rows, BLAS_RUN) + blocks + 6) * DOUBLE.eps / 2


def _exponents(data: Array, weights: Array | None) -> Array | None:
    """A power of two for each column whose magnitude is out of the safe range."""
    if data.dtype.kind != "f" or data.itemsize < 8:
        return None
    peaks = np.zeros(data.shape[1])
    for _, block in row_blocks(Operand(data), weights=weights):
        np.maximum(peaks, np.abs(block, out=block).max(axis=0), out=peaks)
    exponents = np.frexp(peaks)[1].clip(-1021, 1022)
    exponents[np.abs(exponents) < SAFE_EXPONENT] = 0
    return exponents if exponents.any() else None


def _guess_means(data: Array, unit: Array | float, weights: Array | None) -> Array:
    """Means of evenly spaced rows, exact for a constant column."""
    if weights is not None:
        return np.asarray(data[np.argmax(weights)], dtype=np.float64) * unit
    most_rows = min(256, 1 + BLOCK_ELEMENTS // data.shape[1])
    sample = data[:: 1 + len(data) // most_rows].astype(np.float64) * unit
    return np.asarray(sample[0] + (sample - sample[0]).mean(axis=0))


def moments(
    data: Array, weights: Weights | None, cross: bool, single: bool, threads: int, /
) -> tuple[Array, Array, Array | None, Array, float] | None:
    values, count = (None, float(len(data))) if weights is None else weights[:2]
    with np.errstate(all="ignore"):
        exponents = _exponents(data, values)
        unit = None if exponents is None else np.ldexp(1.0, -exponents)
        mean = _guess_means(data, 1.0 if unit is None else unit, values)
        for _ in range(MOST_PASSES):
            shift = mean
            sums, scatter, rounding = _sweep(Operand(data, unit, shift), values, cross)
            if not np.isfinite(sums).all():
                return None
            step = sums / count
            mean = shift + step
            squares = scatter.diagonal() if cross else scatter
            if not np.any((3 * sums * step > squares) & (mean != shift)):
                break
        offset = sums / np.sqrt(count)
        scatter -= np.outer(offset, offset) if cross else offset**2
        diagonal = np.einsum("ii->i", scatter) if cross else scatter
        np.maximum(diagonal, 0, out=diagonal)
        mean_low = step - (mean - shift)
        if unit is not None:
            mean, mean_low = mean / unit, mean_low / unit
    return mean, mean_low, exponents, scatter, rounding


def noisy_moments(data: Array, first_row: int, threads: int, /) -> None:
    """NumPy has no quick products of integers."""


def row_gram(operand: Operand, single: bool, threads: int, /) -> tuple[Array, float]:
    return _sweep(operand.T, None, cross=True)[1:]


def _triangular_factor(matrix: Array) -> Array:
    return np.asarray(np.linalg.qr(matrix, mode="r"))


def svd(operand: Operand, basis: Array, centred: bool, threads: int, /) -> tuple[Array, Array]:
    cols, extra, is_whole = basis.shape[1], int(centred), basis.shape[0] == basis.shape[1]
    # Factors merge like the digits of a counter, so that rounding grows only with their depth.
    factors: list[tuple[int, Array]] = []
    for place, block in row_blocks(operand, outputs=4 * cols):
        # A leading column of weighted ones takes up whatever is left of the means.
        ones = np.ones((len(block), extra))
        if centred and operand.roots is not None:
            ones *= operand.roots[place, None]
        depth, stacked = 0, np.hstack([ones, block if is_whole else block @ basis])
        while factors and factors[-1][0] == depth:
            depth, stacked = depth + 1, np.vstack([factors.pop()[1], stacked])
        factors.append((depth, _triangular_factor(stacked)))
    padded = [factor for _, factor in factors] + [np.zeros((extra, cols + extra))]
    triangle = _triangular_factor(np.vstack(padded))[extra:, extra:]
    _, values, vectors = np.linalg.svd(triangle)
    return values, vectors if is_whole else vectors @ basis.T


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
        matrix = matrix.astype(dtype, copy=False)
        for place, block in row_blocks(operand, dtype, outputs=matrix.shape[1]):
            scores = np.matmul(block, matrix, out=result[place])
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


def orthonormalize(columns: Array, threads: int, /) -> Array:
    basis, triangle = np.linalg.qr(columns.astype(np.float64, copy=False))
    return np.asarray(basis * np.where(triangle.diagonal() < 0, -1, 1)).T
