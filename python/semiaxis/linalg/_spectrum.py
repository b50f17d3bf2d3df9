"""The leading singular values and vectors of data, by the cheapest accurate route."""

import functools

import numpy as np

from .. import _tuning
from .._backend import require_memory
from .._inputs import Source, non_finite_error
from ._gram_route import gram_route
from ._iteration import NotFinite
from ._iterative_route import iterative_route
from ._judge import TooSlow
from ._planner import held_vectors, plan_svd
from ._request import Request, Spectrum
from ._sampling import sampled_decay

# Multiply-adds in the Gram matrix below which no route could run out of memory.
LEAST_CHECKED_WORK = 1e10


def _require_room(request: Request, held: int, side: int) -> None:
    rows, cols = request.X.shape
    count = request.keep if isinstance(request.keep, int) else 1
    # Blocks have a sum and a term of their own. The directions are made in two steps.
    copies = 4 if isinstance(request.X, Source) else 1
    needed = 8 * (copies * held * side + 2 * count * cols)
    what = f"finding {count} component(s) of {rows} x {cols} data"
    require_memory(needed, what, "keep fewer components, with svd_solver='auto'")


def leading_spectrum(request: Request) -> Spectrum:
    X, direct, data = request.X, None, None
    (rows, cols), is_streamed = X.shape, isinstance(X, Source)
    is_large = rows * cols * cols > LEAST_CHECKED_WORK
    if (
        request.solver != "auto"
        or min(rows, cols) > _tuning.LARGEST_UNPLANNED
        or is_streamed
        or is_large
    ):
        problem = request.problem(request.allows_single())
        is_plain = isinstance(X, np.ndarray) and request.weights is None
        find_decay = functools.partial(sampled_decay, request) if is_plain else None
        direct = plan_svd(problem, request.keep, request.solver, find_decay)
        held = held_vectors(problem, request.keep, direct) if is_streamed or is_large else 0
        if isinstance(X, Source) and rows < held:  # The data is smaller than the work on it.
            return leading_spectrum(request._replace(X=X.load()))
        _require_room(request, held, problem.side)
    try:
        if direct is not None:
            data = request.standardized()
            try:
                return iterative_route(request, data, direct)
            except TooSlow:
                pass
        return gram_route(request, data)
    except NotFinite:
        raise non_finite_error(X, request.name) from None
