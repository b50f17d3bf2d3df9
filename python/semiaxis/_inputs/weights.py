"""Sample weights."""

import numpy as np
from numpy.typing import ArrayLike

from .._backend import Weights
from .._precision import Array
from .arrays import as_array
from .matrices import Stored, require_finite

LARGEST_WEIGHT = 1e100  # Above this, weighted sums of squares could overflow.


def as_weights(weights: ArrayLike, samples: int, name: str = "weights") -> Weights:
    """All may be zero: only the caller knows whether that leaves too little data."""
    values = as_array(weights, name)
    if values.shape != (samples,):
        raise ValueError(
            f"{name} must have one entry for each of the {samples} samples; "
            f"got shape {values.shape}"
        )
    smallest, largest = float(values.min(initial=0)), float(values.max(initial=0))
    if not np.isfinite(largest - smallest):
        require_finite(values, name)
    if smallest < 0:
        first = int(np.argmax(values < 0))
        raise ValueError(f"{name} must not be negative; got {values[first]} at index {first}")
    if largest > LARGEST_WEIGHT:
        raise ValueError(f"{name} must be at most {LARGEST_WEIGHT}; got {largest}. Rescale them")
    return Weights(values, float(values.sum(dtype=np.float64)), largest)


def weights_of_block(values: Array | None) -> Weights | None:
    return None if values is None else as_weights(values, len(values))


def has_weight(X: Stored, weights: Weights | None) -> bool:
    """If not, it checks the values, since no kernel will."""
    if X.shape[0] > 0 and (weights is None or weights.total > 0):
        return True
    require_finite(X, "X")
    return False


def are_counts(weights: Weights | None) -> bool:
    if weights is None or weights.values.dtype.kind != "f":
        return True
    return weights.total % 1 == 0 and bool((weights.values.round() == weights.values).all())


def repeated_rows(rows: int, weights: Weights | None) -> int:
    """The rows that integer weights stand for. Other weights count each row that has any."""
    if weights is None:
        return rows
    return int(weights.total if are_counts(weights) else np.count_nonzero(weights.values))
