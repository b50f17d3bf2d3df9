"""A distribution after some steps of a chain."""

import numbers
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import _tuning
from .._backend import Sparse, Walk, active, require_result_memory
from .._inputs import (
    MatrixLike,
    Stored,
    as_array,
    as_flag,
    as_integer,
    dense,
    require_finite,
)
from .._precision import Array, precision_of
from ..linalg._products import times
from ._chain import Sums, as_chain, entry_count, row_sums, state_labels

LARGEST_SQUARED = 10_000
MOST_STEPS = 10**8
_WHY = f" for over {LARGEST_SQUARED} states or a history"


def _as_state(state: Any, size: int, labels: Array | None) -> Array:
    if isinstance(state, numbers.Integral):
        named = [] if labels is None else np.flatnonzero(labels == str(state)).tolist()
        if named and named[0] != state:
            raise ValueError(
                f"state={state} could be the state at that position, or the one with that label, "
                f"which is at position {named[0]}; give a vector such as P.columns == {state}"
            )
        return np.eye(1, size, as_integer(state, "state", 0, size - 1, ", as a number")).ravel()
    masses = as_array(state, "state")
    if masses.ndim not in (1, 2) or not masses.size or masses.shape[-1] != size:
        raise ValueError(
            f"state must be a state's number, or have an entry for each of the {size} states; "
            f"got shape {masses.shape}"
        )
    require_finite(masses, "state")
    return masses.astype(np.float64)


def _advanced(chain: Stored, masses: Array, steps: int, history: bool) -> Array:
    """With a first axis for the steps. Sums that are off by a little must not add up over them."""
    shares = 1 / row_sums(chain)
    if masses.ndim == 2 and not isinstance(chain, Sparse):
        path = [masses]
        for _ in range(steps):
            path[len(path) * history :] = [times(path[-1] * shares, chain)]
        return np.array(path)
    kernels, threads = active(entry_count(chain))
    walk = Walk(chain.T, shares)
    if masses.ndim == 1:
        return kernels.advance(walk, masses, steps, history, threads)
    return np.stack([kernels.advance(walk, row, steps, history, threads) for row in masses], 1)


def _repays_squaring(chain: Stored, vectors: int, steps: int) -> bool:
    size, cost = chain.shape[0], _tuning.CALL_COST if vectors > 1 else _tuning.CHAIN_STEP_COST
    if isinstance(chain, Sparse):
        cost += _tuning.SPARSE_ENTRY_COST * len(chain.values) * vectors
    else:
        cost += size**2 * (_tuning.DENSE_ENTRY_COST + vectors)
    return bool(size <= LARGEST_SQUARED and steps // 2 > (size**3 + 3 * _tuning.CALL_COST) / cost)


def evolve(
    P: MatrixLike, state: ArrayLike, steps: int, *, sums: Sums = None, history: bool = False
) -> Array:
    """Where the chain is after so many steps. Up to 10,000 states, very many cost little.

    Parameters
    ----------
    P, sums
        As for `stationary_distribution`.
    state : int, or array_like of shape (n,) or (m, n)
        The position of the state to start in, or probabilities or counts. Their sum is kept.
    steps : int
    history : bool
        Give the state at every step, the start first, along a new first axis.

    Examples
    --------
    >>> evolve([[0.9, 0.1], [0.5, 0.5]], [1, 0], 2).round(12)
    array([0.86, 0.14])
    """
    chain, left = as_chain(P, sums), as_integer(steps, "steps", 0)
    masses = _as_state(state, chain.shape[0], state_labels(P, state))
    precision = precision_of(chain)
    if history := as_flag(history, "history"):
        require_result_memory(left + 1, masses.size, 8)
    while not history and _repays_squaring(chain, masses.size // chain.shape[0], left):
        square = dense(chain) / row_sums(chain)[:, None]
        masses = times(np.atleast_2d(masses), square).reshape(masses.shape) if left % 2 else masses
        chain, left = times(square, square), left // 2
    path = _advanced(chain, masses, as_integer(left, "steps", 0, MOST_STEPS, _WHY), history)
    result = path if history else path[0]
    if not precision.single:
        return result
    with np.errstate(over="ignore"):
        return result.astype(np.float32)
