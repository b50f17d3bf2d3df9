"""The leading singular values and vectors of stored data, by the cheapest accurate route."""

from .._inputs import non_finite_error
from ._gram_route import gram_route
from ._iteration import NotFinite
from ._iterative_route import iterative_route
from ._judge import TooSlow
from ._planner import LARGEST_UNPLANNED, plan_svd
from ._request import Request, Spectrum


def leading_spectrum(request: Request) -> Spectrum:
    direct = data = None
    if request.solver != "auto" or min(request.X.shape) > LARGEST_UNPLANNED:
        problem = request.problem(request.allows_single())
        direct = plan_svd(problem, request.keep, request.solver)
    try:
        if direct is not None:
            data = request.standardized()
            try:
                return iterative_route(request, data, direct)
            except TooSlow:
                pass
        return gram_route(request, data)
    except NotFinite:
        raise non_finite_error(request.X, request.name) from None
