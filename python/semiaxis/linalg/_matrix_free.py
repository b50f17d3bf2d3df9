"""The largest singular values and eigenvalues of an operator, which is known by its products alone.

Nothing guarantees that an operator is linear, symmetric or exact. So it is probed first, and the
result is checked by one more product.
"""

import math

import numpy as np

from .._backend import Callback, active
from .._inputs import LinearMap, Stopping
from .._patternless import patternless
from .._precision import Array, precision_of
from ._iteration import Iteration, Pairs
from ._planner import Problem
from ._tolerance import Tolerance
from ._unsquared import unsquared

# How many times the Frobenius norm of the centred matrix that of the means may be in float32.
LARGEST_SINGLE_MEANS = 2


def _length(array: Array) -> float:
    peak = float(np.abs(array).max())
    return peak * math.sqrt(np.square(array / peak).sum()) if peak else 0.0


def _probe(size: int, variant: int) -> Array:
    vector = patternless(size, variant * size)[:, None] - 0.5
    return np.asarray(vector / _length(vector))


def _probed_norm(A: LinearMap, symmetric: bool, rtol: float) -> float:
    """A lower bound on the norm, found while checking that ``y'(A x) == (A'y)'x``."""
    backward = A.forward if symmetric else A.backward
    x, y = _probe(A.shape[1], 0), _probe(A.shape[0], 1)
    image, other = A.forward(x), backward(y)
    norm = max(_length(image), _length(other))
    if abs(float((y * image).sum() - (other * x).sum())) > rtol * norm:
        cause = "A is not symmetric" if symmetric else "A.rmatvec is not the transpose of A.matvec"
        raise ValueError(f"{cause}, or its products are less accurate than {rtol:g}")
    return norm


def _largest_pairs(
    A: LinearMap, operator: Callback, count: int, tolerance: Tolerance, stopping: Stopping
) -> Pairs:
    problem = Problem(
        operator.size,
        max(A.shape) if tolerance.squared else 0,
        tolerance.rtol,
        A.single,
        callback="blocks" if A.takes_blocks else "vectors",
    )
    iteration = Iteration(operator, problem, tolerance, stopping)
    pairs = iteration.largest(count)
    columns = pairs.vectors.T
    residuals = operator.multiply(columns) - columns * pairs.values
    worst = max(_length(residual) for residual in residuals.T)
    allowed = float(tolerance.allowed(np.array(iteration.norm), iteration.norm))
    if pairs.failure is None and worst > allowed:
        return pairs._replace(
            failure="a residual is beyond its tolerance: A is not linear, or its products round "
            "too much, as they do beside very large means. Raise tol"
        )
    return pairs


def operator_eigenpairs(A: LinearMap, count: int, stopping: Stopping) -> Pairs:
    tolerance = Tolerance.of(precision_of(A), stopping, squared=False)
    _probed_norm(A, True, max(tolerance.rtol, precision_of(A).rtol))
    return _largest_pairs(A, Callback(A.shape[0], A.forward), count, tolerance, stopping)


def operator_svd(
    A: LinearMap, count: int, center: bool, stopping: Stopping
) -> tuple[Array, Array, Array, str | None]:
    """``U``, ``S`` and ``Vh`` in float64, and why they are not within tolerance."""
    precision, (rows, cols) = precision_of(A), A.shape
    tolerance = Tolerance.of(precision, stopping, squared=True)
    norm = _probed_norm(A, False, max(tolerance.rtol, precision.rtol))
    exponent = min(max(math.frexp(norm)[1], -1000), 1000)
    unit = math.ldexp(1.0, -exponent)

    def centred(columns: Array) -> Array:
        return columns - columns.mean(axis=0) if center else columns

    def forward(columns: Array) -> Array:
        return centred(A.forward(columns) * unit)

    def backward(columns: Array) -> Array:
        return A.backward(centred(columns)) * unit

    if center and A.single:
        # The operator rounds before the means are out. In float64 it may round less.
        means = A.backward(np.full((rows, 1), rows**-0.5)) * unit
        spread = _length(backward(_probe(rows, 2))) * math.sqrt(rows)
        A.single = _length(means) <= LARGEST_SINGLE_MEANS * spread
    first, second = (backward, forward) if rows < cols else (forward, backward)
    gram = Callback(min(A.shape), lambda columns: second(first(columns)))
    pairs = _largest_pairs(A, gram, count, tolerance, stopping)
    pairs = unsquared(pairs, first(pairs.vectors.T))

    kernels, threads = active()
    right = pairs.vectors
    if rows < cols:
        right = kernels.orthonormalize(backward(right.T), threads)
    Vh = kernels.oriented(right, precision.single)
    U = kernels.orthonormalize(forward(Vh.T), threads).T
    lengths: Array = np.sqrt(pairs.values)
    with np.errstate(over="ignore"):
        S = np.ldexp(lengths, exponent)
    return U, S, Vh, pairs.failure
