"""Mapping data to scores and back, given the arrays of a fitted model."""

import numpy as np

from .._backend import Operand, Sparse
from .._inputs import Stored, non_finite_error, require_finite
from .._precision import Array, precision_of
from ..linalg._products import project
from ..linalg._sparse import conditioned
from ._fitted import Axes

# With spreads between these, the scores are in range before whitening, even in float32.
MODERATE_SPREADS = (1e-15, 1e15)


def standardized(X: Stored, mean: Array, mean_low: Array, scale: Array | None) -> Operand:
    if scale is None:
        return Operand(X, None, mean, mean_low)
    # The reciprocal of a scale may be out of range, but its two factors are not.
    unit = np.ldexp(1.0, -np.frexp(scale)[1].clip(-1000, 1000))
    return Operand(X, unit, mean * unit, mean_low * unit, 1 / (scale * unit))


def product(
    operand: Operand,
    matrix: Array,
    single: bool,
    deviations: Array | None = None,
    factors: Array | None = None,
    bias: Array | None = None,
) -> Array:
    """``single`` is for the model. ``deviations``, of the features, help to centre sparse data."""
    X = operand.data
    single = single and precision_of(X).single
    if isinstance(X, Sparse):
        operand = conditioned(operand, np.zeros(X.shape[1]) if deviations is None else deviations)
    if matrix.size == 0:
        require_finite(X, "X")  # With no scores, none can show it.
    result = project(operand, matrix, bias, single, factors)
    if result is None and single:
        # A step on the way may overflow float32 where the result does not.
        require_finite(X, "X")
        wider = project(operand, matrix, bias, False, factors)
        if wider is not None and np.abs(wider).max() <= np.finfo(np.float32).max:
            result = wider.astype(np.float32)
    if result is None:
        raise non_finite_error(X, "X")
    return result


def whitened(X: Stored, axes: Axes, zca: bool) -> Array:
    components, mean, scale, spreads, exact = axes
    resolved, single = axes.resolved(), precision_of(components).single
    matrix, divisors, factors = components.T, np.where(resolved, spreads, np.inf), None
    if (
        MODERATE_SPREADS[0] < divisors.min(initial=1)
        and spreads.max(initial=1) < MODERATE_SPREADS[1]
    ):
        factors = 1 / divisors
    else:
        with np.errstate(over="ignore"):
            matrix = matrix / divisors
    operand, (k, d) = standardized(X, mean, exact.mean_low, scale), components.shape
    if zca and factors is not None and X.shape[0] * (2 * k - d) > k * d:
        matrix = product(Operand(matrix * factors), components, False)  # One pass is then cheaper.
        return product(operand, matrix, single, exact.deviations)
    scores = product(operand, matrix, single, exact.deviations, factors)
    return product(Operand(scores), components, single) if zca else scores


def restored(scores: Array, axes: Axes, whiten: bool, zca: bool) -> Array:
    matrix, single = axes.components, precision_of(axes.components).single
    if zca:
        scores = product(Operand(scores), matrix.T, single)
    if whiten:
        matrix = matrix * axes.spreads[:, None]
    if axes.scale is not None:
        matrix = matrix * axes.scale
    return product(Operand(scores), matrix, single, bias=axes.mean)
