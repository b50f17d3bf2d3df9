"""LAPACK's eigen-solver and SVD, kept within the contract on steeply graded matrices."""

import numpy as np

from ..._errors import ConvergenceError
from ..._patternless import patternless
from ..._precision import DOUBLE, Array

LARGEST_UNDIVIDED = 25  # Up to this size LAPACK uses only the QR iteration, which needs no check.
MOST_ATTEMPTS = 4
SMALL_VALUE = 0.01  # Of the largest. Above this, the relative tolerance covers any blur.


def _is_accurate(A: Array, values: Array, vectors: Array) -> bool:
    """Tests one combination of all the vectors, which costs only n^2."""
    mix = patternless(len(A)) + 0.5
    combined = vectors @ mix
    residual = np.linalg.norm(A @ combined - vectors @ (values * mix))
    overlap = np.abs(combined @ vectors - mix).max()
    allowed = 4 * len(A) * DOUBLE.eps
    return bool(residual <= allowed * np.abs(values).max() and overlap <= allowed)


def _reflected_eigh(A: Array, variant: int) -> tuple[Array, Array]:
    normal = patternless(len(A), variant) + 0.5
    reflection = np.eye(len(A)) - np.outer(normal, normal * (2 / (normal @ normal)))
    values, vectors = np.linalg.eigh(reflection @ A @ reflection)
    return values, reflection @ vectors


def _checked_eigh(lower: Array) -> tuple[Array, Array]:
    """Divide and conquer can miss by far. A reflection gives it another tridiagonal matrix."""
    A = lower + np.tril(lower, -1).T
    for attempt in range(MOST_ATTEMPTS):
        values, vectors = _reflected_eigh(A, attempt) if attempt else np.linalg.eigh(A)
        if _is_accurate(A, values, vectors):
            return values, vectors
    raise np.linalg.LinAlgError


def lapack_eigh(lower: Array, vectors: bool) -> tuple[Array, Array | None]:
    """Solves a stack of lower triangles whose largest entries are near 1, and overwrites it."""
    # Negligible entries would underflow when squared, which derails LAPACK's iterations.
    lower[np.abs(lower) < DOUBLE.eps**1.5] = 0
    try:
        if not vectors:
            return np.linalg.eigvalsh(lower), None
        if lower.shape[1] <= LARGEST_UNDIVIDED:
            return np.linalg.eigh(lower)
        values = np.empty(lower.shape[:2])
        for number, matrix in enumerate(lower):
            values[number], lower[number] = _checked_eigh(matrix)
    except np.linalg.LinAlgError as error:
        raise ConvergenceError("LAPACK's eigen-solver did not converge") from error
    return values, lower


def right_svd(matrix: Array) -> tuple[Array, Array]:
    """The values and the right vectors.

    Divide and conquer blurs a cluster by hundreds of eps times the largest value. So the small ones
    are found again, without the large.
    """
    left, values, right = np.linalg.svd(matrix)
    if (first := np.count_nonzero(values >= SMALL_VALUE * values[0])) == len(values):
        return values, right
    _, values[first:], turn = np.linalg.svd(left[:, first:].T @ matrix @ right[first:].T)
    right[first:] = turn @ right[first:]
    order = np.argsort(-values, kind="stable")
    return values[order], right[order]
