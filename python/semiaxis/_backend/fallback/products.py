"""The functions of the NumPy backend that pass over the data."""

import numpy as np

from ... import _tuning
from ..._precision import DOUBLE, SINGLE, Array
from ..blocks import row_blocks, subtract_outer
from ..forms import Moments, Operand, Weights

LONGEST_UNDITHERED = 16
BLAS_RUN = 512  # Products that a BLAS may sum in one register.
SAFE_EXPONENT = 180  # Of magnitudes whose squares, and those of their last digits, can be summed.
MOST_PASSES = 8
MODERATE_SCALE = 4


def _dither(cols: int) -> Array:
    """Factors that keep equal columns from rounding alike, which float32 results would not show."""
    return 1 + np.arange(cols) * 1265 % 2048 / 2048  # Near 2048 over the golden ratio.


def _sweep(operand: Operand, weights: Array | None, cross: bool) -> tuple[Array, Array, float]:
    """The weighted column sums, the Gram matrix or its diagonal, and the rounding bound."""
    rows, cols = operand.shape
    is_dithered = rows > LONGEST_UNDITHERED and operand.data.dtype.char not in "ef"
    dither = _dither(cols)
    sums, gram, blocks = np.zeros(cols), np.empty(0), 0
    for place, block in row_blocks(operand, outputs=cols if cross else 1, weights=weights):
        roots = np.ones(len(block))
        if weights is not None:
            roots = np.sqrt(weights[place], dtype=np.float64)
            block *= roots[:, None]
        sums += roots @ block
        if is_dithered:
            block *= dither
        term = block.T @ block if cross else np.einsum("ij,ij->j", block, block)
        gram = np.add(gram, term, out=gram) if blocks else term
        blocks += 1
    if is_dithered:
        gram /= np.outer(dither, dither) if cross else dither**2
    return sums, gram, (min(rows, BLAS_RUN) + blocks + 6) * DOUBLE.eps / 2


def _may_be_extreme(data: Array) -> bool:
    return data.dtype.kind == "f" and data.itemsize >= 8


def _exponents(data: Array, weights: Array | None) -> Array | None:
    """A power of two for each column whose magnitude is out of the safe range."""
    if not _may_be_extreme(data):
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
    most_rows = min(256, 1 + _tuning.BLOCK_ELEMENTS // data.shape[1])
    sample = data[:: 1 + len(data) // most_rows].astype(np.float64) * unit
    return np.asarray(sample[0] + (sample - sample[0]).mean(axis=0))


def _moments(
    data: Array, weights: Weights | None, cross: bool, exponents: Array | None
) -> Moments | None:
    values, count = (None, float(len(data))) if weights is None else weights[:2]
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
    if cross:
        subtract_outer(scatter, offset, offset)
    diagonal = np.einsum("ii->i", scatter) if cross else np.subtract(scatter, offset**2, scatter)
    np.maximum(diagonal, 0, out=diagonal)
    mean_low = step - (mean - shift)
    if unit is not None:
        mean, mean_low = mean / unit, mean_low / unit
    return mean, mean_low, exponents, scatter, rounding


def _was_in_range(data: Array, found: Moments) -> bool:
    """A column with no sum of squares may have lost it by underflow."""
    mean, _, _, scatter, _ = found
    sizes = np.abs(mean) + np.sqrt(scatter.diagonal() if scatter.ndim == 2 else scatter)
    is_tiny = sizes < 2.0 ** (32 - SAFE_EXPONENT)
    return bool(sizes.max() < 2.0 ** (SAFE_EXPONENT - 2)) and not any(
        data[:, column].any() for column in np.flatnonzero(is_tiny)
    )


def moments(
    data: Array, weights: Weights | None, cross: bool, single: bool, threads: int, /
) -> Moments | None:
    with np.errstate(all="ignore"):
        # The sums nearly always show that no pass for the magnitudes was needed.
        found = _moments(data, None, cross, None) if weights is None else None
        if found is not None and (not _may_be_extreme(data) or _was_in_range(data, found)):
            return found
        exponents = _exponents(data, None if weights is None else weights.values)
        return _moments(data, weights, cross, exponents)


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
        matrix = matrix.astype(dtype, copy=False)
        for place, block in row_blocks(operand, dtype, outputs=matrix.shape[1]):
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


def orthonormalize(columns: Array, threads: int, /) -> Array:
    basis, triangle = np.linalg.qr(columns.astype(np.float64, copy=False))
    signs: Array = np.where(triangle.diagonal() < 0, -1, 1)
    return np.asarray(basis * signs).T
