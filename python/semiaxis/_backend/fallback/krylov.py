"""Block Lanczos and block power iteration in NumPy, with the vectors in columns."""

import math

import numpy as np

from ..._errors import ConvergenceError
from ..._precision import Array
from ..forms import Operator
from ..protocol import Judge, LanczosSizes
from .eigen import eigh
from .operators import times

# A unit vector that projection leaves shorter than this is projected again.
WELL_SEPARATED = 0.7
MOST_PROJECTIONS = 3


class _NotFinite(Exception):
    pass


class _Solver:
    def __init__(self, operator: Operator, locked: Array, judge: Judge) -> None:
        self.operator, self.judge = operator, judge
        self.random = np.random.default_rng(len(locked))
        self.unit = 0.0  # A power of two that keeps the squares of the images in range.
        self.steps = 0

    def draw(self, count: int) -> Array:
        return self.random.standard_normal((self.operator.size, count))

    def images(self, columns: Array) -> Array:
        images = times(self.operator, columns)
        peak = float(np.abs(images).max())
        if not math.isfinite(peak):
            raise _NotFinite
        self.unit = self.unit or math.ldexp(1.0, min(max(math.frexp(peak)[1], -1020), 1020))
        self.steps += 1
        return images / self.unit

    def orthonormalized(self, columns: Array, basis: Array) -> Array:
        """As many orthonormal columns, orthogonal to ``basis``, that span what is new in these."""
        for attempt in range(1, 10 * MOST_PROJECTIONS):
            columns, triangle = np.linalg.qr(columns - basis @ (basis.T @ columns))
            if attempt > 1 and np.linalg.svd(triangle, compute_uv=False)[-1] > WELL_SEPARATED:
                return columns
            if attempt % MOST_PROJECTIONS == 0:
                lost = np.abs(triangle.diagonal()) < 1e-3
                columns[:, lost] = self.draw(int(lost.sum()))
        raise ConvergenceError("orthonormalization did not converge")

    def report(self, values: Array, residuals: Array, projected: Array) -> tuple[int, int]:
        with np.errstate(over="ignore"):
            values, lengths = values * self.unit, np.linalg.norm(residuals, axis=0) * self.unit
        return self.judge(values, lengths, float(np.abs(projected).max()) * self.unit, self.steps)


def _ritz_pairs(projected: Array, count: int) -> tuple[Array, Array]:
    result = eigh(projected, "auto", len(projected) - count, count, True, False, 1)
    if result is None or result[1] is None:
        raise _NotFinite
    return result[0][::-1], result[1][:, ::-1]


def _lanczos(solver: _Solver, locked: Array, sizes: LanczosSizes) -> Array:
    block, kept, capacity, report_at = sizes
    vectors = np.empty((locked.shape[1], len(locked) + capacity + block), order="F")
    basis, projected, size = vectors[:, len(locked) :], np.zeros((capacity, capacity)), 0
    vectors[:, : len(locked)] = locked.T
    basis[:, :block] = solver.orthonormalized(solver.draw(block), locked.T)
    while True:
        current, size = slice(size, size + block), size + block
        images = solver.images(basis[:, current])
        projected[current, current] = images.T @ basis[:, current]
        pending = solver.orthonormalized(images, vectors[:, : len(locked) + size])
        coupling, coupled = pending.T @ images, current
        is_full = size + block > capacity
        if is_full or solver.steps >= report_at:
            values, ritz = _ritz_pairs(projected[:size, :size], min(size, kept))
            residuals = coupling @ ritz[current]
            more, accepted = solver.report(values, residuals, projected[:size, :size])
            if more == 0:
                return np.asarray(ritz[:, :accepted].T @ basis[:, :size].T)
            report_at = solver.steps + more
            if is_full:
                basis[:, :kept], size = basis[:, :size] @ ritz, kept
                projected = np.diag(np.pad(values, (0, capacity - kept)))
                coupling, coupled = residuals, slice(kept)
        basis[:, size : size + block] = pending
        projected[size : size + block, coupled] = coupling


def _block_power(solver: _Solver, locked: Array, start: Array, block: int) -> Array:
    images = np.hstack([start.T, solver.draw(block - len(start))])
    while True:
        basis = solver.orthonormalized(images, locked.T)
        images = solver.images(basis)
        images -= locked.T @ (locked @ images)
        projected = basis.T @ images
        values, ritz = _ritz_pairs(projected, block)
        basis, images = basis @ ritz, images @ ritz
        more, accepted = solver.report(values, images - basis * values, projected)
        if more == 0:
            return np.ascontiguousarray(basis[:, :accepted].T)


def lanczos(
    operator: Operator,
    locked: Array,
    sizes: LanczosSizes,
    judge: Judge,
    single: bool,
    threads: int,
    /,
) -> Array | None:
    try:
        return _lanczos(_Solver(operator, locked, judge), locked, sizes)
    except _NotFinite:
        return None


def block_power(
    operator: Operator,
    locked: Array,
    start: Array,
    block: int,
    judge: Judge,
    single: bool,
    threads: int,
    /,
) -> Array | None:
    try:
        return _block_power(_Solver(operator, locked, judge), locked, start, block)
    except _NotFinite:
        return None
