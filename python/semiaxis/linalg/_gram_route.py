"""The leading singular values from the Gram matrix of the shorter side.

That squares the condition number. So after each attempt an error estimate says whether the kept
values meet the contract, and if not, the next step runs: 16-bit or float32 products, then float64
ones, and then a backward-stable SVD or an iteration on what is left, whichever is cheaper.
"""

import math

import numpy as np

from .._backend import Operand, Sparse, active
from .._inputs import BY_CONTRACT, Source, Store, as_matrix, holds_sparse
from .._precision import DOUBLE, SINGLE, Array, precision_of
from ._iteration import Pairs, count_for_share
from ._iterative_route import complete
from ._passes import condensed_images
from ._planner import LARGEST_UNPLANNED, NO_ALTERNATIVE, prefers_rotation
from ._request import REMAINDER_MARGIN, SINGLE_RANGE, Request, Spectrum, as_squares
from ._shorts import grain_borne_by, measure_in_shorts, shorts_look_promising
from ._sparse import sparse_row_gram
from ._standardize import Standardized, standardize
from ._symmetric import dense_pairs, direct_pairs
from ._tolerance import Tolerance
from ._unsquared import unsquared

# The eigen-solver's error in an eigenvalue, over the Frobenius norm.
SOLVER_ROUNDING = 6 * DOUBLE.eps

# Shares of the total. In float32, a value below the first is taken for rounding error, unless it
# is refined. That is worth doing only if a column is below the second.
FAINT_SQUARE = 1e-12
FAINT_COLUMN = 1e-10

# Multiply-adds below which float32 products save too little to risk a second attempt.
LEAST_SINGLE_WORK = 1e6

# So few rows round as badly as any block can.
FORETELLING_ROWS = 512
LEAST_FORETOLD_WORK = 5e9

BAND_ROWS = 64


def _count_kept(squares: Array, total: float, keep: int | float) -> int:
    if isinstance(keep, int):
        return keep
    return min(count_for_share(squares / total, keep), len(squares)) if total > 0 else 1


def _count_resolved(
    pairs: Pairs,
    gram: Array,
    total: float,
    rounding: float,
    mean_square: float | None,
    goal: Tolerance,
) -> int:
    """How many eigenvalues of a rounded Gram matrix give singular values within tolerance.

    Sparse data has a ``mean_square``, which was subtracted after the sums.
    """
    squares = pairs.values
    if len(squares) == 0 or total == 0:
        return len(squares)
    largest, smallest = float(squares[0]), float(squares[-1])
    solver_error = SOLVER_ROUNDING * math.sqrt(largest * total)  # At least the Frobenius norm.
    errors: Array | float = rounding * largest + solver_error
    if mean_square is not None:
        errors += rounding * mean_square
    elif errors <= 2 * (goal.rtol * smallest + goal.floor * math.sqrt(smallest * largest)):
        return len(squares)
    else:
        # Entries err independently and in proportion to their size, which gives |E v| for each v.
        row_squares = np.einsum("ij,ij->i", gram, gram)
        vectors = pairs.vectors
        errors = rounding * np.sqrt(np.einsum("ki,ki,i->k", vectors, vectors, row_squares))
        errors += SOLVER_ROUNDING * math.sqrt(row_squares.sum())
    unresolved = errors > goal.allowed(squares, largest)
    return int(np.argmax(unresolved)) if unresolved.any() else len(squares)


def _is_resolved_rest(rest: float, gram: Array, total: float, rounding: float) -> bool:
    """Whether the total less the kept eigenvalues has digits left."""
    if rest >= REMAINDER_MARGIN * (rounding + SOLVER_ROUNDING) * total:
        return True
    error = rounding * math.hypot(*gram.diagonal()) + SOLVER_ROUNDING * total
    return rest >= REMAINDER_MARGIN * error


def _hides_a_column(gram: Array, pairs: Pairs, rest: float, total: float) -> bool:
    """Whether a value is lost that a column in a tiny unit could explain, and whitening needs."""
    left_out = len(gram) - len(pairs.values)
    least = rest / left_out if left_out else pairs.values[-1]
    if least > FAINT_SQUARE * total:
        return False
    squares = gram.diagonal()
    return bool(((squares > 0) & (squares < FAINT_COLUMN * total)).any())


def _noisy_gram(request: Request) -> tuple[Standardized, Array, float] | None:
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
    for first in range(0, len(gram), BAND_ROWS):
        gram[first : first + BAND_ROWS] -= means[first : first + BAND_ROWS, None] + means
    return gram, rounding


def gram_matrix(
    request: Request, data: Standardized | None, is_wide: bool, single: bool
) -> tuple[Standardized, Array, float]:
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
    tolerance = Tolerance(rtol, SOLVER_ROUNDING, False)
    return Pairs(*dense_pairs(gram, wanted, tolerance, BY_CONTRACT)[:2])


def single_spectrum(gram: Array, keep: int | float, data: Standardized) -> Spectrum | None:
    """A float32 result from a float64 Gram matrix, unless a column is too faint for that."""
    total = math.fsum(gram.diagonal().tolist())
    found = _solved(gram, max(keep, 1) if isinstance(keep, int) else len(gram), SINGLE.rtol / 10)
    pairs = as_squares(found.first(_count_kept(found.values, total, keep)), len(gram))
    rest = max(total - math.fsum(pairs.values.tolist()), 0.0) * (len(pairs.values) < len(gram))
    if _hides_a_column(gram, pairs, rest, total):
        return None
    return Spectrum(data, pairs, total, rest, "gram")


def _rotated(
    request: Request, data: Standardized, basis: Pairs, total: float, route: str
) -> Spectrum:
    if isinstance(request.X, Source):
        images = condensed_images(data.operand, basis.vectors.T, request.center)
        pairs = unsquared(basis, images)
    else:
        kernels, threads = active()
        tall, centred = (
            (data.operand.T, False) if request.is_wide else (data.operand, request.center)
        )
        values, vectors = kernels.svd(tall, basis.vectors.T, centred, threads)
        pairs = Pairs(values**2, vectors)
    squares, vectors = as_squares(pairs, request.rank_limit)[:2]
    count = _count_kept(squares, total, request.keep)
    pairs = Pairs(squares[:count], vectors[:count])
    return Spectrum(data, pairs, total, float(squares[count:].sum()), f"refined_{route}")


def _first_rows_bear_single(request: Request) -> bool:
    """Foretells whether a large store would have to be read again after float32 products."""
    X = request.X
    if not isinstance(X, Store) or X.known_rows * X.features**2 < LEAST_FORETOLD_WORK:
        return False
    if request.weights is not None or not precision_of(X).single:
        return False
    rows = as_matrix(X.read(0, max(FORETELLING_ROWS, X.features)), request.name)
    return gram_route(request._replace(X=rows), None).single


def gram_route(
    request: Request,
    data: Standardized | None,
    formed: tuple[Standardized, Array, float] | None = None,
) -> Spectrum:
    """``data`` saves a pass, if an earlier route has made it. So does a float64 `gram_matrix`."""
    X, keep, goal, rank_limit = request.X, request.keep, request.tolerance, request.rank_limit
    rows, cols = X.shape
    is_wide, is_dense = (
        rows < cols and request.is_wide,
        type(X) is np.ndarray or not holds_sparse(X),
    )
    side, route = (rows, "row_gram") if is_wide else (cols, "gram")
    rotates, hides_a_column = is_dense and request.solver == "full", False
    try_single = rows * cols * side >= LEAST_SINGLE_WORK and not rotates and not formed
    try_single = try_single and (request.allows_single() or _first_rows_bear_single(request))
    is_small = side <= LARGEST_UNPLANNED
    wanted = max(keep, 1) if isinstance(keep, int) and not rotates else side

    for single in (True, False) if try_single else (False,):
        data, gram, rounding = formed or gram_matrix(request, data, is_wide, single)
        total = math.fsum(gram.diagonal().tolist())
        if single and is_wide and not SINGLE_RANGE[0] < total < SINGLE_RANGE[1]:
            continue
        found = direct_pairs(gram, wanted) if is_small else _solved(gram, wanted, goal.rtol)
        count = _count_kept(found.values, total, keep)
        pairs = as_squares(found.first(count), rank_limit)
        rest = max(total - math.fsum(pairs.values.tolist()), 0.0) if count < rank_limit else 0.0
        if rotates:
            break
        if is_dense and precision_of(X).single:
            hides_a_column = not is_wide and _hides_a_column(gram, pairs, rest, total)
            if hides_a_column:
                continue
            if not single:  # float64 products leave an error far below the contract's floor.
                return Spectrum(data, pairs, total, rest, route)
        nonzero = pairs.first(rank_limit)
        mean_square = None if is_dense else data.mean_square()
        resolved = _count_resolved(nonzero, gram, total, rounding, mean_square, goal)
        if resolved == len(nonzero.values) and (
            not request.remainder
            or count >= rank_limit
            or _is_resolved_rest(rest, gram, total, rounding)
        ):
            return Spectrum(data, pairs, total, rest, route, single)

    assert data is not None
    if rotates or hides_a_column or prefers_rotation(request.problem(False), resolved, count):
        basis = found if wanted == side else direct_pairs(gram, side)
        return _rotated(request, data, basis, total, route)
    iteration = request.iteration(data, single=False, direct=NO_ALTERNATIVE)
    iteration.lock(pairs.values[:resolved], pairs.vectors[:resolved])
    return complete(
        request, data, total, iteration, rounding + SOLVER_ROUNDING, f"deflated_{route}"
    )
