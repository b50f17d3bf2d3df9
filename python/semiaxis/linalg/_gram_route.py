"""The leading singular values from the Gram matrix of the shorter side.

That squares the condition number. So after each attempt an error estimate says whether the kept
values meet the contract, and if not, the next step runs: 16-bit or float32 products, then float64
ones, and then a backward-stable SVD or an iteration on what is left, whichever is cheaper.
"""

import math

import numpy as np

from .. import _tuning
from .._backend import Operand, Sparse, active
from .._inputs import BY_CONTRACT, NonFiniteError, Store, as_matrix, holds_sparse
from .._precision import SINGLE, Array, precision_of
from ._iteration import Pairs, count_for_share
from ._iterative_route import complete
from ._planner import NO_ALTERNATIVE, prefers_rotation, repays_risking_single
from ._refining import refined
from ._request import SINGLE_RANGE, Request, Spectrum, as_squares
from ._resolving import (
    count_resolved,
    has_a_faint_column,
    hides_a_column,
    is_resolved_rest,
)
from ._shorts import correlations, grain_borne_by, measure_in_shorts, shorts_look_promising
from ._sparse import sparse_row_gram
from ._standardize import Standardized, standardize
from ._symmetric import SOLVER_ROUNDING, dense_pairs, direct_pairs, direct_values, sharpened_squares
from ._tolerance import Tolerance

# With the Gram matrix and its rounding.
type Formed = tuple[Standardized, Array, float]


def _count_kept(squares: Array, total: float, keep: int | float) -> int:
    if isinstance(keep, int):
        return keep
    return min(count_for_share(squares / total, keep), len(squares)) if total > 0 else 1


def _noisy_gram(request: Request) -> Formed | None:
    """From 16-bit products, if their noise is within the contract."""
    X, scaled = request.X, request.scale
    if scaled and not request.center:  # The noise in a column's scale would multiply its mean.
        return None
    if not isinstance(X, np.ndarray) or not shorts_look_promising(X, scaled):
        return None
    if (found := measure_in_shorts(X)) is None:
        return None
    data = standardize(X, found[0], request.center, scaled, None)
    gram, grain = data.column_gram(), found[1]
    for factors in data.operand.unit, data.operand.scale:
        grain = grain if factors is None else grain * factors * factors
    is_fine = grain.max() <= grain_borne_by(gram)
    return (data, gram, data.scatter.rounding) if is_fine else None


def _row_gram_of_bytes(operand: Operand) -> tuple[Array, float]:
    """Whole shifts keep the products exact. The rest of the means is then taken from the result."""
    kernels, threads = active()
    if operand.mean is None:
        return kernels.row_gram(operand, True, threads)
    shifts = np.rint(operand.mean)
    gram, rounding = kernels.row_gram(
        Operand(operand.data, None, shifts, 0 * shifts), True, threads
    )
    means = gram.mean(axis=1)
    means -= means.mean() / 2
    for first in range(0, len(gram), _tuning.CENTRED_BAND_ROWS):
        gram[first : first + _tuning.CENTRED_BAND_ROWS] -= (
            means[first : first + _tuning.CENTRED_BAND_ROWS, None] + means
        )
    return gram, rounding


def gram_matrix(request: Request, data: Standardized | None, is_wide: bool, single: bool) -> Formed:
    if not is_wide:
        if single and (noisy := _noisy_gram(request)):
            return noisy
        data = request.standardized(cross=True, single=single)
        return data, data.column_gram(), data.scatter.rounding
    data = data or request.standardized()
    if isinstance(request.X, Sparse):
        return data, *sparse_row_gram(data.operand)
    if request.sums_exactly():
        return data, *_row_gram_of_bytes(data.operand)
    kernels, threads = active()
    return data, *kernels.row_gram(data.operand, single, threads)


def _solved(gram: Array, wanted: int, rtol: float) -> Pairs:
    """Takes no steps over the data."""
    if len(gram) <= _tuning.LARGEST_UNPLANNED:
        return sharpened_squares(gram, direct_pairs(gram, wanted), rtol)
    tolerance = Tolerance(rtol, SOLVER_ROUNDING, False)
    found = dense_pairs(gram, wanted, tolerance, BY_CONTRACT)
    return sharpened_squares(gram, Pairs(*found[:2]), rtol)


def _solved_without_constants(gram: Array, wanted: int, varying: int, rtol: float) -> Pairs:
    """The axis of a constant column is a null direction that needs no refining."""
    if wanted <= varying:
        return _solved(gram, wanted, rtol)
    order = np.argsort(gram.diagonal() == 0, kind="stable")
    found = _solved(gram[order[:varying]][:, order[:varying]], varying, rtol)
    values, vectors = np.zeros(wanted), np.zeros((wanted, len(gram)))
    values[:varying], vectors[:varying, order[:varying]] = found.values, found.vectors
    vectors[np.arange(varying, wanted), order[varying:wanted]] = 1
    return Pairs(values, vectors)


def single_spectrum(gram: Array, keep: int | float, data: Standardized) -> Spectrum | None:
    """A float32 result from a float64 Gram matrix, unless a column is too faint for that."""
    total = math.fsum(gram.diagonal().tolist())
    found = _solved(gram, max(keep, 1) if isinstance(keep, int) else len(gram), SINGLE.rtol / 10)
    pairs = as_squares(found.first(_count_kept(found.values, total, keep)), len(gram))
    rest = max(total - math.fsum(pairs.values.tolist()), 0.0) * (len(pairs.values) < len(gram))
    if hides_a_column(gram, pairs, rest, total):
        return None
    return Spectrum(data, pairs, total, rest, "gram")


def _refined(request: Request, formed: Formed, basis: Pairs, varying: int) -> Spectrum:
    data, gram, rounding = formed
    pairs = refined(request, data, basis.first(varying), gram, rounding)
    if varying < len(gram):
        values = np.pad(pairs.values, (0, len(gram) - varying))
        pairs = Pairs(values, np.concatenate([pairs.vectors, basis.vectors[varying:]]))
    pairs, total = as_squares(pairs, request.rank_limit), math.fsum(gram.diagonal().tolist())
    count = _count_kept(pairs.values, total, request.keep)
    route = "refined_row_gram" if request.is_wide else "refined_gram"
    return Spectrum(data, pairs.first(count), total, float(pairs.values[count:].sum()), route)


def _first_rows_bear_single(request: Request) -> bool:
    """Foretells whether a large store would have to be read again after float32 products."""
    X = request.X
    if not isinstance(X, Store) or X.known_rows * X.features**2 < _tuning.LEAST_FORETOLD_WORK:
        return False
    if request.weights is not None or not precision_of(X).single:
        return False
    rows = as_matrix(X.read(0, max(_tuning.FORETELLING_ROWS, X.features)), request.name)
    return _attempted(request._replace(X=rows), None, None, (True, False)).single


def _looks_singular(request: Request, side: int) -> bool:
    """Foretells whether some of all the values are lost to float32 products, if that is quick."""
    lines = _tuning.FORETELLING_LINES * side
    if not isinstance(request.X, np.ndarray) or request.is_wide:
        return False
    if len(request.X) < _tuning.LEAST_FORETELLING_SAMPLES * lines:
        return False
    sample = request._replace(X=request.X[:: len(request.X) // lines])
    try:
        gram = gram_matrix(sample, None, False, False)[1]
    except NonFiniteError:
        return True  # The fit will find the first.
    least, total = float(direct_values(correlations(gram))[-1]), float(gram.trace())
    return least < _tuning.LEAST_SINGLE_CORRELATION or has_a_faint_column(gram, total)


def _tries_single(request: Request) -> bool:
    rows, cols = request.X.shape
    side = rows if rows < cols and request.is_wide else cols
    if rows * cols * side < _tuning.LEAST_SINGLE_WORK or request.solver == "full":
        return False
    if not request.allows_single():
        return _first_rows_bear_single(request)
    if request.keep < side:
        return True
    return repays_risking_single(rows * cols // side, side) and not _looks_singular(request, side)


def gram_route(
    request: Request, data: Standardized | None, formed: Formed | None = None
) -> Spectrum:
    """``data`` saves a pass, if an earlier route has made it. So does a float64 `gram_matrix`."""
    singles = (True, False) if not formed and _tries_single(request) else (False,)
    return _attempted(request, data, formed, singles)


def _attempted(
    request: Request, data: Standardized | None, formed: Formed | None, singles: tuple[bool, ...]
) -> Spectrum:
    X, keep, goal = request.X, request.keep, request.tolerance
    rows, cols = X.shape
    is_wide = rows < cols and request.is_wide
    is_dense = type(X) is np.ndarray or not holds_sparse(X)
    side, route = (rows, "row_gram") if is_wide else (cols, "gram")
    rotates = is_dense and request.solver == "full"
    wanted = max(keep, 1) if isinstance(keep, int) and not rotates else side

    for single in singles:
        data, gram, rounding = formed or gram_matrix(request, data, is_wide, single)
        squares = gram.diagonal().tolist()
        total = math.fsum(squares)
        if single and is_wide and not SINGLE_RANGE[0] < total < SINGLE_RANGE[1]:
            continue
        if single and keep == side and not is_wide and has_a_faint_column(gram, total):
            continue
        varying = side - squares.count(0) if is_dense and total and not is_wide else side
        rank_limit = min(request.rank_limit, varying)
        found = _solved_without_constants(gram, wanted, varying, goal.rtol)
        count = _count_kept(found.values, total, keep)
        pairs = as_squares(found.first(count), rank_limit)
        rest = max(total - math.fsum(pairs.values.tolist()), 0.0) if count < rank_limit else 0.0
        if rotates:
            break
        if is_dense and precision_of(X).single:
            if not is_wide and hides_a_column(gram, pairs, rest, total):
                rotates = not single
                continue
            if not single:  # float64 products leave an error far below the contract's floor.
                return Spectrum(data, pairs, total, rest, route)
        nonzero = pairs.first(rank_limit)
        mean_square = None if is_dense else data.mean_square()
        resolved = count_resolved(nonzero, gram, total, rounding, mean_square, goal)
        if resolved == len(nonzero.values) and (
            not request.remainder
            or count >= rank_limit
            or is_resolved_rest(rest, gram, total, rounding)
        ):
            return Spectrum(data, pairs, total, rest, route, single)

    assert data is not None
    if rotates or prefers_rotation(request.problem(False), resolved, count, wanted == side):
        basis = (
            found if wanted == side else _solved_without_constants(gram, side, varying, goal.rtol)
        )
        return _refined(request, (data, gram, rounding), basis, varying)
    iteration = request.iteration(data, single=False, direct=NO_ALTERNATIVE)
    iteration.lock(pairs.values[:resolved], pairs.vectors[:resolved])
    return complete(
        request, data, total, iteration, rounding + SOLVER_ROUNDING, f"deflated_{route}"
    )
