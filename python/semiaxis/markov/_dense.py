"""The stationary distribution of dense flows, by elimination."""

import numpy as np

from .._backend import active, require_memory
from .._precision import Array
from ._classes import closed_class
from ._wide import wide_distribution

MOST_REORDERINGS = 3


def _solved(flows: Array) -> Array | int:
    kernels, threads = active(flows.size * len(flows))
    return kernels.stationary(flows, threads)


def in_range_distribution(flows: Array, members: Array) -> Array | None:
    """That of the ``members`` alone. None if underflow could matter."""
    order = members.copy()
    for _ in range(MOST_REORDERINGS):
        found = _solved(flows[np.ix_(order, order)])
        if not isinstance(found, int):
            distribution = np.zeros(len(flows))
            distribution[order] = found
            return distribution
        if found == len(order) - 1:
            break
        order[[found, -1]] = order[[-1, found]]
    return None


def dense_distribution(flows: Array) -> Array:
    """``flows[i, j]`` is the rate from state i to j. The diagonal has no effect."""
    require_memory(8 * flows.size, "eliminating the states", "give a sparse matrix")
    if not isinstance(found := _solved(flows), int):
        return found
    members = closed_class(flows)
    members = np.append(members[members != found], members[members == found])
    if (distribution := in_range_distribution(flows, members)) is None:
        members.sort()
        distribution = np.zeros(len(flows))
        distribution[members] = wide_distribution(flows[np.ix_(members, members)])
    return distribution
