"""The stationary distribution of a sparse chain that mixes quickly, by iteration.

It runs on the chain of the moves alone, so that a state which is rarely left costs nothing. A small
residual proves little: between parts that are barely linked, mass moves too slowly to show in it.
So an answer counts only if a different start leads to the same one.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from .. import _tuning
from .._backend import Sparse, Walk, active
from .._patternless import patternless
from .._precision import Array

RESIDUAL = 1e-13

# Two starts differ by about one state's mass in any part. The answers must agree to this share of
# it, and the second is only taken far enough to tell.
AGREEMENT = 1e-3
MOST_DISAGREEMENT = 3e-9
CHECKING_SHARE = 3e-3

STAY = 0.25  # Ends the cycling of a periodic chain.
MOST_POWER_STEPS = 2000
GMRES_RESTARTS = 25

type Solver = Callable[[Any, Array, Array, float], Array | None]


def by_power(flows: Any, exits: Array, start: Array, goal: float) -> Array | None:
    """None as soon as its rate shows that it would take too long."""
    kernels, threads = active()
    links, vector, previous, stay = Sparse.from_scipy(flows).T, start, math.inf, 0.0
    for done in range(0, MOST_POWER_STEPS, _tuning.CHAIN_STEPS_BETWEEN_CHECKS):
        _, vector, residual, *_ = kernels.power_iteration(
            Walk(links, (1 - stay) / exits, stay),
            vector,
            goal,
            _tuning.CHAIN_STEPS_BETWEEN_CHECKS,
            False,
            threads,
        )
        if residual <= goal:
            return vector
        rate = min(residual / previous, 1) ** (1 / _tuning.CHAIN_STEPS_BETWEEN_CHECKS)
        if not residual * rate ** ((MOST_POWER_STEPS - done) / _tuning.CHAIN_SLOWING) <= goal:
            if stay:
                break
            stay, residual = STAY, math.inf
        previous = residual
    return None


def by_gmres(flows: Any, exits: Array, start: Array, goal: float) -> Array | None:
    """For a chain with a few slow modes. The sum is added, to make the system regular.

    It goes well past any ``goal``, since slow modes magnify the residual.
    """
    from scipy.sparse.linalg import LinearOperator, gmres

    mean, inflows = np.full(len(start), 1 / len(start)), flows.T

    def imbalance(vector: Array) -> Array:
        return np.asarray(vector - inflows @ (vector / exits) + mean * vector.sum())

    system = LinearOperator(flows.shape, imbalance, dtype=np.float64)
    vector, failed = gmres(
        system,
        mean,
        start / start.sum(),
        rtol=min(goal, RESIDUAL) / 10,
        restart=_tuning.GMRES_BASIS,
        maxiter=GMRES_RESTARTS,
    )
    return None if failed else np.maximum(vector, 0)


def iterated(flows: Any, solver: Solver) -> Array | None:
    """None unless two starts agree."""
    exits, answers = flows @ np.ones(flows.shape[0]), []
    if exits.min() < 1e-290:
        return None
    allowed = min(AGREEMENT / len(exits), MOST_DISAGREEMENT)
    checking = max(CHECKING_SHARE * allowed, RESIDUAL)
    for start, goal in (np.ones(len(exits)), RESIDUAL), (patternless(len(exits)), checking):
        if (visits := solver(flows, exits, start, goal)) is None:
            return None
        # The masses alone could hide a difference, if a few states hold nearly all of them.
        both = np.array([visits, visits / exits])
        answers.append(both / both.sum(axis=1, keepdims=True))
    agrees = np.abs(answers[0] - answers[1]).sum(axis=1).max() <= allowed
    return answers[0][1].copy() if agrees else None
