"""Singular values that a Gram matrix has lost, from the data times its eigenvectors."""

import math

import numpy as np

from .. import _tuning
from .._backend import Gram, Operand, active
from .._backend.blocks import dense_parts
from .._inputs import Source
from .._precision import DOUBLE, SINGLE, Array, precision_of
from ._iteration import Pairs
from ._passes import condensed_images
from ._planner import Refining
from ._products import times
from ._request import Request
from ._resolving import errors_along
from ._split import Split
from ._standardize import Standardized
from ._symmetric import SOLVER_ROUNDING, direct_pairs, square_root
from ._tolerance import Tolerance
from ._unsquared import unsquared

# A tilt changes a value by its square, so values this far above the error do not feel it.
CLEAR_OF_TILTS = 1e4

# Of the error that the least value is allowed, the share for the solver of the second Gram matrix.
SLACK_SHARE = 0.4


def _svd(tall: Operand, basis: Pairs, centred: bool, slack: float = 0) -> Pairs:
    if isinstance(tall.data, Source):
        return unsquared(basis, condensed_images(tall, basis.vectors.T, centred))
    kernels, threads = active()
    values, vectors = kernels.svd(tall, basis.vectors.T, centred, slack / SOLVER_ROUNDING, threads)
    return Pairs(values**2, vectors)


def _stand_in(gram: Array, values: Array, rounding: float, rtol: float) -> Array | None:
    """A few rows with the data's singular values, if only the units of its columns make any small.

    An entry of the Gram matrix errs in proportion to the lengths of its two columns. So every value
    errs by at most the share of itself that the least value of the correlations does (Demmel and
    Veselic, 1992).
    """
    count = len(values)
    rounding *= math.sqrt(count)
    # Each value is at least that one times a squared length, in the same order (Ostrowski).
    least: Array = np.sort(gram.diagonal())[::-1][:count] * rounding / rtol
    if (values + (rounding + SOLVER_ROUNDING) * values[0] < least).any():
        return None
    rows, scaled = square_root(gram)
    error = rounding + SOLVER_ROUNDING * math.hypot(*scaled)
    return rows[:count] if error <= rtol * scaled[count - 1] else None


def _from_residuals(tall: Operand, large: Array, small: Array, slack: float) -> Pairs | None:
    """From the Gram matrix of what the ``large`` directions leave, unless it errs by over slack."""
    kernels, threads = active()
    side = tall.shape[1]
    gram, rounding, blocks = np.zeros((side, side)), 0.0, 0
    elements = max(_tuning.RESIDUAL_BLOCK_ELEMENTS, _tuning.RESIDUAL_ROWS_PER_COLUMN * side**2)
    for place, part in dense_parts(tall.data, elements):
        roots = None if tall.roots is None else tall.roots[place]
        rest = Split(tall._replace(roots=roots), large.T, -large).residuals(part)
        term, its_rounding = kernels.row_gram(Operand(rest.T), False, threads)
        gram += term
        rounding, blocks = max(rounding, its_rounding), blocks + 1
    if errors_along(small, gram, rounding + blocks * DOUBLE.eps / 2).max() > slack:
        return None
    found = direct_pairs(times(times(small, gram), small.T), len(small))
    return Pairs(found.values, times(found.vectors, small))


def _untilted(tall: Operand, basis: Pairs, trusted: int, clear: int) -> Pairs:
    """One product shows how rounding has tilted those after ``clear`` to the ``trusted`` ones."""
    kernels, threads = active()
    vectors, large, tiny = basis.vectors.copy(), basis.vectors[:trusted], basis.vectors[clear:]
    tilts = times(kernels.apply(Gram(tall), tiny, threads), large.T) / basis.values[:trusted]
    vectors[:trusted] += times(tilts.T, tiny)
    vectors[clear:] -= times(tilts, large)
    return Pairs(basis.values, vectors)


def _joined(large: Pairs, small: Pairs) -> Pairs:
    values = np.concatenate([large.values, small.values])
    vectors = np.concatenate([large.vectors, small.vectors])
    if small.values[0] <= large.values[-1]:
        return Pairs(values, vectors)
    order = np.argsort(-values, kind="stable")
    return Pairs(values[order], vectors[order])


def refined(
    request: Request, data: Standardized, basis: Pairs, gram: Array, rounding: float
) -> Pairs:
    """``basis`` holds the eigenpairs of ``gram``. Those far above its error are kept."""
    tall, centred = (data.operand.T, False) if request.is_wide else (data.operand, request.center)
    count, is_source = len(basis.values), isinstance(tall.data, Source)
    wants_every_digit = request.solver == "full" and not precision_of(request.X).single
    if wants_every_digit or not (is_source or Refining(count, count).repays_trusting(tall.shape)):
        return _svd(tall, basis, centred)
    goal = Tolerance(min(request.tolerance.rtol, SINGLE.eps), DOUBLE.floor, True)
    error = float(errors_along(basis.vectors, gram, rounding).max())
    trusted = int(np.count_nonzero(basis.values * goal.rtol > error))
    if trusted == count:
        return basis
    clear = int(np.count_nonzero(basis.values > CLEAR_OF_TILTS * error))
    tilted = (count - clear) * (clear < request.rank_limit)
    sizes = Refining(count, trusted, tilted)
    least = basis.first(max(request.rank_limit, 1)).values[-1] - error
    slack = SLACK_SHARE * float(goal.allowed(least, basis.values[0]))
    may_stand_in = not request.is_wide and (is_source or sizes.repays_root(tall.shape))
    if may_stand_in and (rows := _stand_in(gram, basis.values, rounding, goal.rtol)) is not None:
        tall, centred = Operand(rows), False
    elif is_source or not sizes.repays_trusting(tall.shape):  # Blocks would be read once more.
        return _svd(tall, basis, centred)

    values, vectors = (_untilted(tall, basis, trusted, clear) if tilted else basis)[:2]
    large, small = (
        Pairs(values[:trusted], vectors[:trusted]),
        Pairs(values[trusted:], vectors[trusted:]),
    )
    found = None
    # The second Gram matrix should err by the same share of itself as the first.
    is_promising = error * small.values[0] < slack * large.values[0]
    if is_promising and not request.is_wide and sizes.repays_residuals(tall.shape):
        found = _from_residuals(tall, large.vectors, small.vectors, slack)
    return _joined(large, found or _svd(tall, small, centred, slack))
