"""Jacobi's method on a stack, for the small eigenvalues that LAPACK would lose."""

from collections.abc import Iterator

import numpy as np

from ..._errors import ConvergenceError
from ..._precision import DOUBLE, Array

MOST_SWEEPS = 100


def pair_rounds(count: int) -> Iterator[tuple[Array, Array]]:
    """Every pair once, in rounds of disjoint ones."""
    index = np.arange(count)
    for round_number in index:
        partner = (round_number - index) % count
        yield index[index < partner], partner[index < partner]


def _rotate_rows(stack: Array, p: Array, q: Array, cosine: Array, sine: Array) -> None:
    first, second = stack[:, p], stack[:, q]
    stack[:, p], stack[:, q] = cosine * first - sine * second, sine * first + cosine * second


def jacobi_eigh(lower: Array) -> tuple[Array, Array]:
    """Two-sided Jacobi, with all the disjoint rotations of a round applied at once."""
    A = lower + np.tril(lower, -1).swapaxes(1, 2)
    index = np.arange(A.shape[1])
    rows = np.broadcast_to(np.eye(len(index)), A.shape).copy()
    for _ in range(MOST_SWEEPS):
        rotated = False
        for p, q in pair_rounds(len(index)):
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
            values = A[:, index, index]
            order = np.argsort(values, axis=1, kind="stable")
            rows = np.take_along_axis(rows, order[..., None], axis=1)
            return np.take_along_axis(values, order, axis=1), rows.swapaxes(1, 2)
    raise ConvergenceError("Jacobi's method did not converge")
