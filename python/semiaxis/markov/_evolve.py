"""A distribution after some steps of a chain."""

import numbers
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._backend import Sparse, require_result_memory
from .._inputs import MatrixLike, as_array, as_flag, as_integer, require_finite, require_same_labels
from .._precision import Array, precision_of
from ._chain import Sums, as_chain, row_sums

# In multiply-adds of a matrix product: a call, and an entry that is read for a single vector.
CALL_COST = 5e4
DENSE_ENTRY_COST = 12
SPARSE_ENTRY_COST = 60
LARGEST_SQUARED = 10_000


def _as_state(state: Any, size: int) -> Array:
    if isinstance(state, numbers.Integral):
        return np.eye(1, size, as_integer(state, "state", 0, size - 1, ", as a number")).ravel()
    masses = as_array(state, "state")
    if masses.ndim not in (1, 2) or masses.shape[-1] != size:
        raise ValueError(
            f"state must be a state's number, or have an entry for each of the {size} states; "
            f"got shape {masses.shape}"
        )
    require_finite(masses, "state")
    return masses.astype(np.float64)


def _step(matrix: Any, sums: Array, masses: Array) -> Array:
    """Sums that are off by a little must not add up over the steps."""
    return np.asarray((masses / sums) @ matrix)


def evolve(
    P: MatrixLike, state: ArrayLike, steps: int, *, sums: Sums = None, history: bool = False
) -> Array:
    """Where the chain is after so many steps. Up to 10,000 states, very many cost little.

    Parameters
    ----------
    P, sums
        As for `stationary_distribution`.
    state : int, or array_like of shape (n,) or (m, n)
        The number of the state to start in, or probabilities or counts. Their sum is kept.
    steps : int
    history : bool
        Give the state at every step, the start first, along a new first axis.

    Examples
    --------
    >>> evolve([[0.9, 0.1], [0.5, 0.5]], [1, 0], 2).round(12)
    array([0.86, 0.14])
    """
    chain, left = as_chain(P, sums), as_integer(steps, "steps", 0)
    require_same_labels(P, state)
    size, dtype, totals = chain.shape[0], precision_of(chain).dtype, row_sums(chain)
    masses, is_sparse = _as_state(state, size), isinstance(chain, Sparse)
    matrix: Any = chain.to_scipy() if isinstance(chain, Sparse) else chain
    matrix = matrix.astype(np.float64, copy=False)
    if (
        precision_of(chain).single
        and np.abs(masses).sum(axis=-1).max(initial=0) > np.finfo(dtype).max
    ):
        raise ValueError("the sum of state is out of the range of P's float32; give P in float64")
    if as_flag(history, "history"):
        require_result_memory(left + 1, masses.size, dtype.itemsize)
        path = np.empty((left + 1, *masses.shape), dtype)
        for step in range(left):
            path[step], masses = masses, _step(matrix, totals, masses)
        path[-1] = masses
        return path

    def step_cost() -> float:
        vectors = masses.size // size
        if is_sparse:
            return float(30 * CALL_COST + SPARSE_ENTRY_COST * matrix.nnz * vectors)
        return float(CALL_COST + size**2 * (DENSE_ENTRY_COST + vectors))

    while size <= LARGEST_SQUARED and left // 2 > (size**3 + 3 * CALL_COST) / step_cost():
        masses = _step(matrix, totals, masses) if left % 2 else masses
        matrix, is_sparse = matrix.toarray() if is_sparse else matrix, False
        matrix = matrix / totals[:, None]
        matrix, left = matrix @ matrix, left // 2
        totals = row_sums(matrix)
    for _ in range(left):
        masses = _step(matrix, totals, masses)
    return masses.astype(dtype, copy=False)
