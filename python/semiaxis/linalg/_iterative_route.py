"""The leading singular values by iterating on the Gram matrix as an operator."""

import numpy as np

from .._precision import DOUBLE, SINGLE
from ._iteration import PRODUCT_ROUNDING, Iteration
from ._planner import Direct
from ._request import REMAINDER_MARGIN, SINGLE_RANGE, Request, Spectrum, as_squares
from ._standardize import Standardized


def _suits_single(data: Standardized, total: float) -> bool:
    """The products in float32 see the columns before they are scaled."""
    spreads = data.deviations[data.deviations > 0] if data.scale is not None else np.ones(1)
    magnitudes = (total, spreads.min(initial=1) ** 2, spreads.max(initial=1) ** 2)
    return data.scatter.exponents is None and all(
        SINGLE_RANGE[0] < magnitude < SINGLE_RANGE[1] for magnitude in magnitudes
    )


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
        pairs = iteration.share(keep * total, max(rank_limit, 1) if total > 0 else 1)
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
    single = request.allows_single() and _suits_single(data, total)
    rounding = PRODUCT_ROUNDING * (SINGLE if single else DOUBLE).eps + data.scatter.rounding
    route = "power" if request.solver == "power" else "lanczos"
    iteration = request.iteration(data, single, direct)
    return complete(request, data, total, iteration, rounding, route)._replace(single=single)
