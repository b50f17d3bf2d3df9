"""Power iteration."""

import math
import sys
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._backend import Callback, Operator, Square, active, kernels
from .._errors import ConvergenceError
from .._inputs import (
    LinearMap,
    MatrixLike,
    OperatorLike,
    as_array,
    as_flag,
    as_integer,
    as_matrix_or_operator,
    as_real,
    non_finite_error,
    require_finite,
)
from .._patternless import patternless
from .._precision import Array, Precision, precision_of

# Also for float32: a looser one can be met before a faint dominant direction has had time to grow.
DEFAULT_TOLERANCE = 1e-11
SINGLE_OPERATOR_TOLERANCE = 2e-6


class PowerHistory(NamedTuple):
    """An entry for each iteration, the start first. The vectors have unit length."""

    eigenvalues: Array
    residuals: Array
    vectors: Array


@dataclass(frozen=True)
class PowerResult:
    """``residual`` is ``norm(A v - eigenvalue v) / norm(A v)``; an iteration is one product."""

    eigenvalue: np.floating[Any]
    eigenvector: Array
    iterations: int
    residual: float
    history: PowerHistory | None


class _Run(NamedTuple):
    eigenvalue: float
    vector: Array
    residual: float
    iterations: int
    converged: bool
    history: Array


def _as_start(start: ArrayLike, n: int) -> Array:
    vector = as_array(start, "start")
    if vector.shape != (n,):
        raise ValueError(f"start must have shape ({n},); got {vector.shape}")
    require_finite(vector, "start")
    if not vector.any():
        raise ValueError("start must not be all zeros")
    return vector.astype(np.float64)


def _generic_start(n: int) -> Array:
    """Fixed, with no pattern and no small entry, so that in practice it misses no eigenvector."""
    return patternless(n) + 0.25


def _result(run: _Run, history: bool, precision: Precision) -> PowerResult:
    vector = kernels().oriented(run.vector[None], precision.single)[0]
    steps = None
    if history:
        table = run.history.astype(precision.dtype, copy=False)
        steps = PowerHistory(table[:, 0], table[:, 1], table[:, 2:])
    value = precision.dtype.type(run.eigenvalue)
    return PowerResult(value, vector, run.iterations, run.residual, steps)


def power_iteration(
    A: MatrixLike | OperatorLike,
    *,
    start: ArrayLike | None = None,
    tol: float | None = None,
    max_iter: int = 10_000,
    history: bool = False,
) -> PowerResult:
    """The eigenvalue of largest magnitude of a square matrix, and its eigenvector.

    Parameters
    ----------
    A : array_like, sparse matrix or LinearOperator of shape (n, n)
        It need not be symmetric.
    start : array_like of shape (n,), optional
        The first iterate. It might miss the dominant eigenvector, so a second run from the default
        start checks the answer; if that finds a larger eigenvalue, the result continues with it.
    tol : float, optional
        The relative residual to reach: by default 1e-11, since the arithmetic is float64. For a
        float32 operator, which does its own, the default is 2e-6.
    max_iter : int
        The most products with ``A`` in a run.
    history : bool
        Keep every iterate, with its eigenvalue estimate and its residual.

    Raises
    ------
    ConvergenceError
        If no single real eigenvalue dominates, or it dominates by too little for ``max_iter``.

    Examples
    --------
    >>> result = power_iteration([[9, 4], [4, 3]])
    >>> round(float(result.eigenvalue), 9), (result.eigenvector * 5**0.5).round(9)
    (11.0, array([2., 1.]))
    """
    matrix = as_matrix_or_operator(A, "A", square=True)
    precision, n = precision_of(matrix), matrix.shape[0]
    operator: Operator
    if isinstance(matrix, LinearMap):
        operator = Callback(n, matrix.forward)
        default = SINGLE_OPERATOR_TOLERANCE if precision.single else DEFAULT_TOLERANCE
    else:
        operator, default = Square(matrix, False), DEFAULT_TOLERANCE
    tolerance = (0.0 if tol is None else as_real(tol, "tol")) or default
    limit = min(as_integer(max_iter, "max_iter", 1), sys.maxsize)
    history = as_flag(history, "history")
    backend, threads = active()

    def run_from(vector: Array) -> _Run:
        run = _Run(*backend.power_iteration(operator, vector, tolerance, limit, history, threads))
        if math.isnan(run.eigenvalue):
            raise non_finite_error(matrix, "A")
        return run

    run = run_from(_generic_start(n) if start is None else _as_start(start, n))
    if start is not None and run.converged:
        check = run_from(_generic_start(n))
        if not check.converged or abs(check.eigenvalue) > abs(run.eigenvalue) * (1 + 4 * tolerance):
            run = check._replace(
                iterations=run.iterations + check.iterations,
                history=np.vstack([run.history, check.history]),
            )
    with np.errstate(over="ignore"):
        result = _result(run, history, precision)
    if not run.converged:
        raise ConvergenceError(
            f"power iteration did not converge in {limit} iterations: the residual (at best "
            f"{run.residual:.2g}) and the movement of the eigenvalue must both be within "
            f"{tolerance:g}. The largest eigenvalues may be a complex pair, opposite in sign, or "
            "too close in magnitude for max_iter",
            result,
        )
    return result
