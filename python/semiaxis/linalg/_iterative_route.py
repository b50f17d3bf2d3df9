"""The leading singular values by iterating on the Gram matrix as an operator."""

import numpy as np

from .._inputs import Source
from .._precision import DOUBLE, SINGLE, Array, precision_of
from ._iteration import PRODUCT_ROUNDING, Iteration
from ._passes import condensed_images
from ._planner import Direct
from ._products import project
from ._request import REMAINDER_MARGIN, SINGLE_RANGE, Request, Spectrum, as_squares
from ._standardize import Standardized
from ._unsquared import unsquared, without_direction

# Squares above this share of the largest are allowed far more error than long sums drift by.
SMALL_SQUARE = 1e-8


def _suits_single(data: Standardized, total: float) -> bool:
    """The products in float32 see the columns before they are scaled."""
    spreads = data.deviations[data.deviations > 0] if data.scale is not None else np.ones(1)
    magnitudes = (total, spreads.min(initial=1) ** 2, spreads.max(initial=1) ** 2)
    return data.scatter.exponents is None and all(
        SINGLE_RANGE[0] < magnitude < SINGLE_RANGE[1] for magnitude in magnitudes
    )


def _images(request: Request, data: Standardized, columns: Array) -> Array | None:
    """The products on the longer side, with what rounding left of the means taken out too."""
    operand = data.operand
    if isinstance(request.X, Source):
        return condensed_images(operand, columns, request.center)
    samples = np.ones(operand.shape[0]) if operand.roots is None else operand.roots
    if request.is_wide:
        return project(
            operand.T, without_direction(columns.copy(), samples) if request.center else columns
        )
    images = project(operand, columns)
    return without_direction(images, samples) if request.center and images is not None else images


def complete(
    request: Request,
    data: Standardized,
    total: float,
    iteration: Iteration,
    rounding: float,
    route: str,
) -> Spectrum:
    """Iterate until the request is met. ``rounding`` is that of the values and their total."""
    keep, rank_limit = request.keep, request.rank_limit
    if isinstance(keep, int):
        pairs = iteration.largest(keep)
    else:
        pairs = iteration.share(keep, total, max(rank_limit, 1) if total > 0 else 1)
    has_small_values = len(pairs.values) > 1 and pairs.values[-1] < SMALL_SQUARE * pairs.values[0]
    if has_small_values and not precision_of(request.X).single:
        pairs = unsquared(pairs, _images(request, data, pairs.vectors.T))
    pairs = as_squares(pairs, rank_limit)
    count = len(pairs.values)
    rest = max(total - float(pairs.values.sum()), 0.0) if count < rank_limit else 0.0
    is_lost = count < rank_limit and rest < REMAINDER_MARGIN * rounding * total
    if request.remainder and is_lost and pairs.failure is None:
        rest = iteration.remaining_trace(count)
    return Spectrum(data, pairs, total, rest, route)


def iterative_route(request: Request, data: Standardized, direct: Direct) -> Spectrum:
    """Raises `TooSlow` if ``direct`` would finish sooner."""
    total = data.total()
    # The products of blocks have long sums, and reading takes their time anyway.
    is_held = not isinstance(request.X, Source)
    single = is_held and request.allows_single() and _suits_single(data, total)
    rounding = PRODUCT_ROUNDING * (SINGLE if single else DOUBLE).eps + data.scatter.rounding
    route = "power" if request.solver == "power" else "lanczos"
    iteration = request.iteration(data, single, direct)
    return complete(request, data, total, iteration, rounding, route)._replace(single=single)
