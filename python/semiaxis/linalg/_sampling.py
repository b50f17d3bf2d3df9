"""A look at the spectrum of a sample, for when the planner finds two routes close in cost."""

import math

import numpy as np

from .. import _tuning
from .._inputs import NonFiniteError, Stopping
from ._gram_route import gram_route
from ._planner import sample_sizes
from ._request import Request

ROUGHLY = Stopping(0.01)


def sampled_decay(request: Request, count: int) -> float:
    """The p for which the squared values after the ``count`` largest fall like ``i**-p``."""
    X, (lines, values) = request.X, sample_sizes(count)
    assert isinstance(X, np.ndarray)
    step = max(X.shape) // lines
    sample = X[:, : step * lines : step] if request.is_wide else X[: step * lines : step]
    try:
        found = gram_route(Request(sample, values, request.center, ROUGHLY, request.scale), None)
    except NonFiniteError:
        return 1.0  # The fit will find the first.
    kept, later = found.pairs.values[[count - 1, -1]]
    decay = math.log(kept / later) / math.log(values / count) if later > 0 else 1.0
    chance = _tuning.CHANCE_DECAY * values / math.sqrt(lines * min(X.shape))
    return math.sqrt(max(decay**2 - chance**2, _tuning.LEAST_DECAY**2))
