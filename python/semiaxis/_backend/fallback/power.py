"""Power iteration in NumPy."""

import numpy as np

from ..._precision import DOUBLE, Array
from ..forms import Operator
from .operators import times


def _normalized(vector: Array) -> tuple[Array, float]:
    peak = np.abs(vector).max()
    if not peak > 0:
        return vector, float(peak)
    length = np.linalg.norm(vector / peak)
    return vector / peak / length, float(peak * length)


def power_iteration(
    operator: Operator, start: Array, tol: float, max_iter: int, history: bool, threads: int, /
) -> tuple[float, Array, float, int, bool, Array]:
    current = _normalized(start)[0]
    best, previous, converged, iterations = (np.nan, current, np.inf), np.nan, False, 0
    steps = []
    with np.errstate(all="ignore"):
        while not converged and iterations < max_iter:
            iterations += 1
            following, stretch = _normalized(times(operator, current[:, None])[:, 0])
            if not np.isfinite(stretch):
                best = (np.nan, current, np.inf)
                break
            cosine = float(current @ following)
            eigenvalue = stretch * cosine
            residual = float(np.linalg.norm(following - cosine * current))
            movement = abs(eigenvalue - previous) * min(iterations, tol / (16 * DOUBLE.eps))
            converged = stretch == 0 or (residual <= tol and movement <= tol * stretch)
            if converged or residual < best[2]:
                best = (eigenvalue, current, residual)
            if history:
                steps.append([eigenvalue, residual, *current])
            previous, current = eigenvalue, following
    return *best, iterations, converged, np.reshape(steps, (-1, len(start) + 2))
