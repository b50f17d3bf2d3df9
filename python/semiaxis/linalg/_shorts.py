"""Scatter matrices of float32 data from 16-bit products, and when those meet the contract.

They give the scatter of the data plus independent noise. If its variance in any entry is at most
g, then even d equal singular values move by only sqrt(2 d g), however many rows there are. So the
error is within the contract's floor, for every value, once the largest value is large enough.
"""

import zlib

import numpy as np

from .. import _tuning
from .._backend import Square, active
from .._patternless import patternless
from .._precision import SINGLE, Array
from ._scatter import Scatter

# Of the floor. The variance below is the mean over where values fall, and may be half as much more.
SHARE = 0.75
VARIANCE_OF_A_STEP = 1 / 6


SIGNATURE_ROWS = 8


def measure_in_shorts(X: Array, first_row: int = 0) -> tuple[Scatter, Array] | None:
    """With each column's grain, the g above. None if the backend cannot, or X is not finite."""
    kernels, threads = active()
    # Models that will be merged all start at row 0, and must not round related rows alike.
    signature = np.ascontiguousarray(X[:: 1 + len(X) // SIGNATURE_ROWS], np.float32)
    found = kernels.noisy_moments(X, zlib.crc32(signature.data, first_row % 2**32), threads)
    if found is None:
        return None
    return Scatter(*found[0], len(X), len(X) * (len(X) - 1)), VARIANCE_OF_A_STEP * found[1] ** 2


def over_squares(values: Array, squares: Array) -> Array:
    """A constant column is left as it is."""
    return np.asarray(values / np.where(squares > 0, squares, 1))


def correlations(gram: Array) -> Array:
    factors = np.sqrt(over_squares(np.ones(len(gram)), gram.diagonal()))
    scaled: Array = gram * factors
    scaled *= factors[:, None]
    np.fill_diagonal(scaled, 1)
    return scaled


def allowed_grain(largest: float, mean: float, features: int) -> float:
    """For a Gram matrix with that largest and mean eigenvalue.

    The residuals are about twice the move times the root of the mean, which binds only if the
    spectrum is flat.
    """
    return (SHARE * SINGLE.floor) ** 2 * (largest - mean / 3) / (2 * features)


def grain_borne_by(gram: Array) -> float:
    return allowed_grain(_largest_at_least(gram), float(gram.diagonal().mean()), len(gram))


def _largest_at_least(gram: Array) -> float:
    """A quick lower bound on the largest eigenvalue."""
    kernels, threads = active(gram.size)
    start = patternless(len(gram)) - 0.5
    found = kernels.power_iteration(Square(gram, True), start, 0.1, 8, False, threads)[0]
    return max(float(gram.diagonal().max()), found)


def shorts_look_promising(X: Array, scaled: bool) -> bool:
    rows, features = X.shape
    if features < _tuning.LEAST_SHORT_FEATURES or rows < _tuning.LEAST_SHORT_SAMPLES * max(
        _tuning.SHORT_SAMPLE_ROWS, features / 2
    ):
        return False
    step = rows // _tuning.SHORT_SAMPLE_ROWS
    found = measure_in_shorts(X[: step * _tuning.SHORT_SAMPLE_ROWS : step])
    if found is None or found[0].exponents is not None:
        return False
    gram, grain = found[0].products, found[1]
    if scaled:
        gram, grain = correlations(gram), over_squares(grain, gram.diagonal())
    # Chance alone would give a sample a value of about this size.
    chance = float(gram.trace()) / _tuning.SHORT_SAMPLE_ROWS
    largest = max(_largest_at_least(gram) - chance, float(gram.diagonal().max()))
    return bool(
        _tuning.SHORT_SAMPLE_MARGIN * grain.max()
        <= step * allowed_grain(largest, float(gram.diagonal().mean()), features)
    )
