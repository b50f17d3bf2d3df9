"""Singular values that a Gram matrix has lost, from the data times its eigenvectors."""

import numpy as np

from .._backend import Gram, Operand, active
from .._inputs import Source
from .._precision import SINGLE, Array, precision_of
from ._iteration import Pairs
from ._passes import condensed_images
from ._planner import repays_trusting
from ._products import times
from ._request import Request
from ._resolving import errors_along
from ._standardize import Standardized
from ._unsquared import unsquared

# A tilt changes a value by its square, so values this far above the error do not feel it.
CLEAR_OF_TILTS = 1e6


def _svd(tall: Operand, basis: Pairs, centred: bool) -> Pairs:
    if isinstance(tall.data, Source):
        return unsquared(basis, condensed_images(tall, basis.vectors.T, centred))
    kernels, threads = active()
    values, vectors = kernels.svd(tall, basis.vectors.T, centred, threads)
    return Pairs(values**2, vectors)


def _untilted(tall: Operand, large: Pairs, small: Pairs) -> tuple[Pairs, Pairs]:
    """Rounding tilts the small directions towards the large ones. One product shows how far."""
    kernels, threads = active()
    images = kernels.apply(Gram(tall), small.vectors, threads)
    tilts = times(images, large.vectors.T) / large.values
    return (
        Pairs(large.values, large.vectors + times(tilts.T, small.vectors)),
        Pairs(small.values, small.vectors - times(tilts, large.vectors)),
    )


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
    count, shape = len(basis.values), tall.shape
    wants_every_digit = request.solver == "full" and not precision_of(request.X).single
    # Blocks would have to be read once more.
    if (
        wants_every_digit
        or isinstance(request.X, Source)
        or not repays_trusting(shape, count, count)
    ):
        return _svd(tall, basis, centred)
    error = float(errors_along(basis.vectors, gram, rounding).max())
    trusted = int(np.count_nonzero(basis.values * min(request.tolerance.rtol, SINGLE.eps) > error))
    feels_tilts = basis.first(max(request.rank_limit, 1)).values[-1] < CLEAR_OF_TILTS * error
    if trusted == count:
        return basis
    if not repays_trusting(shape, count, trusted, feels_tilts):
        return _svd(tall, basis, centred)
    large, small = basis.first(trusted), Pairs(basis.values[trusted:], basis.vectors[trusted:])
    if feels_tilts:
        large, small = _untilted(tall, large, small)
    return _joined(large, _svd(tall, small, centred))
