"""The means and the Gram matrices of the NumPy backend."""

import numpy as np

from ... import _tuning
from ..._precision import Array, precision_of, unit_exponents
from ..blocks import over_blocks, row_blocks, subtract_outer
from ..forms import Moments, Operand, Weights
from .sweeps import double_sweep, single_sweep

# Of magnitudes whose squares, and those of their last digits, can be summed.
SAFE_EXPONENT = 180
DOUBLE_RANGE = (2.0 ** (32 - SAFE_EXPONENT), 2.0 ** (SAFE_EXPONENT - 2))
SINGLE_RANGE = (2.0**-20, 2.0**30)
MOST_PASSES = 8


def _may_be_extreme(data: Array) -> bool:
    return data.dtype.kind == "f" and data.itemsize >= 8


def _exponents(data: Array, weights: Array | None) -> Array | None:
    """A power of two for each column whose magnitude is out of the safe range."""
    if not _may_be_extreme(data):
        return None
    peaks = np.zeros(data.shape[1])
    for _, block in row_blocks(Operand(data), weights=weights):
        np.maximum(peaks, np.abs(block, out=block).max(axis=0), out=peaks)
    exponents = unit_exponents(peaks)
    exponents[np.abs(exponents) < SAFE_EXPONENT] = 0
    return exponents if exponents.any() else None


def _guess_means(data: Array, unit: Array | float, weights: Array | None) -> Array:
    """Means of evenly spaced rows, exact for a constant column."""
    if weights is not None:
        return np.asarray(data[np.argmax(weights)], dtype=np.float64) * unit
    most_rows = min(_tuning.SHIFT_SAMPLE_ROWS, 1 + _tuning.BLOCK_ELEMENTS // data.shape[1])
    sample = data[:: 1 + len(data) // most_rows].astype(np.float64) * unit
    return np.asarray(sample[0] + (sample - sample[0]).mean(axis=0))


def _moments(
    data: Array, weights: Weights | None, cross: bool, single: bool, exponents: Array | None
) -> Moments | None:
    values, count = (None, float(len(data))) if weights is None else weights[:2]
    unit = None if exponents is None else np.ldexp(1.0, -exponents)
    mean = _guess_means(data, 1.0 if unit is None else unit, values)
    rounded = np.float32 if single else np.float64
    for _ in range(MOST_PASSES):
        shift = mean.astype(rounded).astype(np.float64)
        operand = Operand(data, unit, shift)
        swept = single_sweep(operand) if single else double_sweep(operand, values, cross)
        if swept is None or not np.isfinite(swept[0]).all():
            return None
        sums, scatter, rounding = swept
        step = sums / count
        mean = shift + step
        squares = scatter.diagonal() if cross else scatter
        if not np.any((3 * sums * step > squares) & (mean.astype(rounded) != shift)):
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


def _was_in_range(data: Array, found: Moments, least: float, most: float) -> bool:
    """A column with no sum of squares may have lost it by underflow."""
    mean, _, _, scatter, _ = found
    sizes = np.abs(mean) + np.sqrt(scatter.diagonal() if scatter.ndim == 2 else scatter)
    return bool(sizes.max() < most) and not any(
        data[:, column].any() for column in np.flatnonzero(sizes < least)
    )


def moments(
    data: Array, weights: Weights | None, cross: bool, single: bool, threads: int, /
) -> Moments | None:
    with over_blocks():
        if single and cross and weights is None:
            found = _moments(data, None, True, True, None)
            if found is not None and _was_in_range(data, found, *SINGLE_RANGE):
                return found
        # The sums nearly always show that no pass for the magnitudes was needed.
        found = _moments(data, None, cross, False, None) if weights is None else None
        if found is not None and (
            not _may_be_extreme(data) or _was_in_range(data, found, *DOUBLE_RANGE)
        ):
            return found
        exponents = _exponents(data, None if weights is None else weights.values)
        return _moments(data, weights, cross, False, exponents)


def noisy_moments(data: Array, first_row: int, threads: int, /) -> None:
    """NumPy has no quick products of integers."""


def row_gram(operand: Operand, single: bool, threads: int, /) -> tuple[Array, float]:
    with over_blocks():
        swept = single_sweep(operand.T) if single and precision_of(operand.data).single else None
    return (swept or double_sweep(operand.T, None, cross=True))[1:]
