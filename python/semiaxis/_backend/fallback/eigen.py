"""The eigen-solvers of the NumPy backend."""

import numpy as np

from ..._errors import ConvergenceError
from ..._precision import DOUBLE, SINGLE, Array
from ..protocol import Operand
from .blocks import row_blocks

MOST_JACOBI_SWEEPS = 100
JACOBI_EXPONENT = 900  # A large norm leaves the most room below it for a graded matrix.


def oriented(rows: Array, single: bool, /) -> Array:
    precision = SINGLE if single else DOUBLE
    rows = np.array(rows, dtype=precision.dtype, order="C")
    sizes = np.abs(rows)
    first = np.argmax(sizes >= sizes.max(axis=-1, keepdims=True) * (1 - precision.rtol), axis=-1)
    flipped = np.take_along_axis(rows, first[..., None], axis=-1) < 0
    return np.subtract(0, rows, out=rows, where=flipped)


def _rotate_rows(stack: Array, p: Array, q: Array, cosine: Array, sine: Array) -> None:
    first, second = stack[:, p], stack[:, q]
    stack[:, p], stack[:, q] = cosine * first - sine * second, sine * first + cosine * second


def _jacobi(lower: Array) -> tuple[Array, Array]:
    """Two-sided Jacobi, with all the disjoint rotations of a round applied at once."""
    exponent = np.frexp(np.abs(lower).max(axis=(1, 2), keepdims=True))[1] - JACOBI_EXPONENT
    A = np.ldexp(lower + np.tril(lower, -1).swapaxes(1, 2), -exponent)
    index = np.arange(A.shape[1])
    rows = np.broadcast_to(np.eye(len(index)), A.shape).copy()
    for _ in range(MOST_JACOBI_SWEEPS):
        rotated = False
        for round_number in index:
            partner = (round_number - index) % len(index)
            p, q = index[index < partner], partner[index < partner]
            a, b, off = A[:, p, p], A[:, q, q], A[:, p, q]
            active = np.abs(off) > DOUBLE.eps * np.sqrt(np.abs(a)) * np.sqrt(np.abs(b)) + 1e-300
            if not active.any():
                continue
            rotated = True
            half_gap = (b - a) / 2
            divisor = half_gap + np.copysign(np.hypot(half_gap, off), half_gap)
            tangent = np.divide(off, divisor, out=np.zeros_like(off), where=active)
            cosine = 1 / np.sqrt(1 + tangent**2)
            for target in (A, A.swapaxes(1, 2), rows):
                _rotate_rows(target, p, q, cosine[..., None], (cosine * tangent)[..., None])
            A[:, p, p], A[:, q, q] = a - tangent * off, b + tangent * off
            A[:, p, q] = A[:, q, p] = np.where(active, 0, off)
        if not rotated:
            values = np.ldexp(A[:, index, index], exponent[:, 0])
            order = np.argsort(values, axis=1, kind="stable")
            rows = np.take_along_axis(rows, order[..., None], axis=1)
            return np.take_along_axis(values, order, axis=1), rows.swapaxes(1, 2)
    raise ConvergenceError("Jacobi's method did not converge")


def _is_steeply_graded(lower: Array) -> bool:
    """LAPACK's values-only iteration works on squares, and goes wrong if they underflow."""
    sizes = np.abs(lower)
    least = DOUBLE.eps**2 * sizes.max(axis=(-1, -2), keepdims=True)
    return bool(np.any((sizes < least) & (sizes > 0)))


def eigh(
    stack: Array, method: str, first: int, count: int, vectors: bool, single: bool, threads: int, /
) -> tuple[Array, Array | None] | None:
    dtype = (SINGLE if single else DOUBLE).dtype
    wanted = slice(first, first + count)
    with np.errstate(over="ignore", under="ignore"):
        lower = np.tril(stack).astype(np.float64, copy=False)
        if not np.isfinite(lower).all():
            return None
        if method == "jacobi":
            values, columns = _jacobi(lower.reshape(-1, *lower.shape[-2:]))
            values, columns = values.reshape(lower.shape[:-1]), columns.reshape(lower.shape)
        elif vectors or _is_steeply_graded(lower):
            values, columns = np.linalg.eigh(lower)
        else:
            values = np.linalg.eigvalsh(lower)
        values = values[..., wanted].astype(dtype)
    if not vectors:
        return values, None
    rows = oriented(columns[..., wanted].swapaxes(-1, -2), single)
    return values, np.ascontiguousarray(rows.swapaxes(-1, -2))


def _normalized(vector: Array) -> tuple[Array, float]:
    peak = np.abs(vector).max()
    if not peak > 0:
        return vector, float(peak)
    length = np.linalg.norm(vector / peak)
    return vector / peak / length, float(peak * length)


def _product(matrix: Array, vector: Array) -> Array:
    if matrix.dtype == np.float64 and matrix.flags.aligned and matrix.flags.forc:
        return np.asarray(matrix @ vector)
    return np.concatenate([block @ vector for _, block in row_blocks(Operand(matrix))])


def power_iteration(
    matrix: Array, start: Array, tol: float, max_iter: int, history: bool, threads: int, /
) -> tuple[float, Array, float, int, bool, Array]:
    current = _normalized(start)[0]
    best, previous, converged, iterations = (np.nan, current, np.inf), np.nan, False, 0
    steps = []
    with np.errstate(all="ignore"):
        while not converged and iterations < max_iter:
            iterations += 1
            following, stretch = _normalized(_product(matrix, current))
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
