"""The stationary distribution of dense flows, by elimination."""

import numpy as np

from .._backend import active, require_memory
from .._precision import Array
from ._classes import closed_class


def _solved(flows: Array) -> Array | int:
    kernels, threads = active(flows.size * len(flows))
    return kernels.stationary(flows, threads)


def dense_distribution(flows: Array) -> Array:
    """``flows[i, j]`` is the rate from state i to j. The diagonal has no effect."""
    require_memory(8 * flows.size, "eliminating the states", "give a sparse matrix")
    found = _solved(flows)
    if not isinstance(found, int):
        return found
    members = closed_class(flows)
    # A state may also be cut off by underflow. It is then by far the likeliest, and can be last.
    for _ in range(2):
        found = _solved(flows[np.ix_(members, members)])
        if not isinstance(found, int):
            distribution = np.zeros(len(flows))
            distribution[members] = found
            return distribution
        members[[found, -1]] = members[[-1, found]]
    raise ValueError(
        "the chain passes between two of its parts with a probability below 1e-308, so their "
        "shares are out of range"
    )
