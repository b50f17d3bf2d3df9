"""Dense symmetric matrices: their largest eigenpairs, by Lanczos or directly, and square roots."""

import math
import sys
from typing import NamedTuple

import numpy as np

from .. import _tuning
from .._backend import Square, active
from .._inputs import Stopping
from .._precision import DOUBLE, Array
from ._iteration import Iteration, NotFinite, Pairs
from ._judge import TooSlow
from ._planner import Problem, plan_symmetric
from ._products import times
from ._tolerance import Tolerance

# A sum of squares below this has lost digits to underflow, and its correlations could exceed 1.
LEAST_SQUARE = 1e-290

# The eigen-solver's usual error in an eigenvalue, over the Frobenius norm.
SOLVER_ROUNDING = 6 * DOUBLE.eps

# Equal entries round alike, and the solver may then err by this share of the norm for each row.
COHERENT_ROUNDING = DOUBLE.eps / 8


def direct_pairs(matrix: Array, count: int) -> Pairs:
    kernels, threads = active(len(matrix) ** 3)
    result = kernels.eigh(matrix, "auto", len(matrix) - count, count, True, False, threads)
    if result is None:
        raise NotFinite
    return Pairs(result[0][::-1], result[1][:, ::-1].T)


def direct_values(matrix: Array) -> Array:
    """All of them, descending."""
    kernels, threads = active(len(matrix) ** 3)
    result = kernels.eigh(matrix, "auto", 0, len(matrix), False, False, threads)
    if result is None:
        raise NotFinite
    return result[0][::-1]


def sharpened(matrix: Array, pairs: Pairs, rtol: float, norm: float, least: float = 0) -> Pairs:
    """Rayleigh quotients replace the values, from ``least`` up, that could be off by over rtol."""
    error = COHERENT_ROUNDING * len(matrix)
    if error <= SOLVER_ROUNDING or rtol * float(pairs.values[-1]) >= error * norm:
        return pairs
    sizes = np.abs(pairs.values)
    doubtful = (least <= sizes) & (rtol * sizes < error * norm)
    if not doubtful.any():
        return pairs
    values, vectors = pairs.values.copy(), pairs.vectors[doubtful]
    unit = math.ldexp(1, -math.frexp(min(norm, sys.float_info.max))[1] // 2)  # Keeps them in range.
    values[doubtful] = np.einsum("ki,ik->k", vectors, times(matrix, vectors.T * unit)) / unit
    order = np.argsort(-values, kind="stable")
    return pairs._replace(values=values[order], vectors=pairs.vectors[order])


def sharpened_squares(gram: Array, pairs: Pairs, rtol: float) -> Pairs:
    """Those that even the usual error leaves unresolved are not worth it."""
    largest = float(pairs.values[0])
    return sharpened(gram, pairs, rtol, largest, SOLVER_ROUNDING * largest / (4 * rtol))


class Root(NamedTuple):
    rows: Array
    correlation_values: Array  # The eigenvalues, descending, with each column scaled to length 1.


def square_root(gram: Array) -> Root:
    """Rows whose Gram matrix this is. A short column keeps its digits beside long ones."""
    lengths = np.sqrt(np.where(gram.diagonal() > LEAST_SQUARE, gram.diagonal(), 0))
    units = np.where(lengths > 0, lengths, 1)
    scaled = gram / units / units[:, None]
    values, vectors = sharpened_squares(scaled, direct_pairs(scaled, len(gram)), DOUBLE.rtol)[:2]
    return Root(np.sqrt(np.maximum(values, 0))[:, None] * vectors * lengths, values)


def dense_pairs(
    matrix: Array, count: int, tolerance: Tolerance, stopping: Stopping, single: bool = False
) -> Pairs:
    if len(matrix) > _tuning.LARGEST_UNPLANNED:
        in_place = matrix.dtype.char == ("f" if single else "d")
        problem = Problem(len(matrix), 0, tolerance.rtol, single, in_place=in_place)
        if direct := plan_symmetric(problem, count):
            iteration = Iteration(Square(matrix, True), problem, tolerance, stopping, direct=direct)
            try:
                return iteration.largest(count)
            except TooSlow:
                pass
    return direct_pairs(matrix, count)
