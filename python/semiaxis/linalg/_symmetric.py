"""Dense symmetric matrices: their largest eigenpairs, by Lanczos or directly, and square roots."""

from typing import NamedTuple

import numpy as np

from .. import _tuning
from .._backend import Square, active
from .._inputs import Stopping
from .._precision import Array
from ._iteration import Iteration, NotFinite, Pairs
from ._judge import TooSlow
from ._planner import Problem, plan_symmetric
from ._tolerance import Tolerance

# A sum of squares below this has lost digits to underflow, and its correlations could exceed 1.
LEAST_SQUARE = 1e-290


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


class Root(NamedTuple):
    rows: Array
    correlation_values: Array  # The eigenvalues, descending, with each column scaled to length 1.


def square_root(gram: Array) -> Root:
    """Rows whose Gram matrix this is. A short column keeps its digits beside long ones."""
    lengths = np.sqrt(np.where(gram.diagonal() > LEAST_SQUARE, gram.diagonal(), 0))
    units = np.where(lengths > 0, lengths, 1)
    values, vectors = direct_pairs(gram / units / units[:, None], len(gram))[:2]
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
