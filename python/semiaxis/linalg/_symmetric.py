"""The largest eigenpairs of a dense symmetric matrix, by Lanczos or directly."""

from .._backend import Square, active
from .._inputs import Stopping
from .._precision import Array
from ._iteration import Iteration, NotFinite, Pairs
from ._judge import TooSlow
from ._planner import LARGEST_UNPLANNED, Problem, plan_symmetric
from ._tolerance import Tolerance


def direct_pairs(matrix: Array, count: int) -> Pairs:
    kernels, threads = active(len(matrix) ** 3)
    result = kernels.eigh(matrix, "auto", len(matrix) - count, count, True, False, threads)
    if result is None:
        raise NotFinite
    return Pairs(result[0][::-1], result[1][:, ::-1].T)


def dense_pairs(
    matrix: Array, count: int, tolerance: Tolerance, stopping: Stopping, single: bool = False
) -> Pairs:
    if len(matrix) > LARGEST_UNPLANNED:
        in_place = matrix.dtype.char == ("f" if single else "d")
        problem = Problem(len(matrix), 0, tolerance.rtol, single, in_place=in_place)
        if direct := plan_symmetric(problem, count):
            iteration = Iteration(Square(matrix, True), problem, tolerance, stopping, direct=direct)
            try:
                return iteration.largest(count)
            except TooSlow:
                pass
    return direct_pairs(matrix, count)
