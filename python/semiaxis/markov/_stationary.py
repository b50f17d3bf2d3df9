"""Where a chain settles."""

from typing import Any

import numpy as np

from .. import _tuning
from .._backend import Sparse, kernels
from .._errors import ConvergenceError
from .._inputs import MatrixLike, dense
from .._precision import Array, precision_of
from ._chain import Sums, as_chain
from ._classes import closed_class
from ._dense import dense_distribution, in_range_distribution
from ._factoring import factored, is_narrow
from ._iterative import by_gmres, by_power, iterated
from ._reduction import Reduction, off_diagonal

ALWAYS_DENSE = 400  # States.
MOST_DENSE = 20_000

MOST_ENTRIES = 3e7  # Of an elimination that is the last resort.


def _of_one_class(flows: Any) -> Array:
    reduction, narrow = (
        Reduction(flows),
        flows.nnz > _tuning.THIN_CHAIN_LINKS * flows.shape[0] and is_narrow(flows),
    )
    if narrow and (found := factored(flows)) is not None:
        return found
    if narrow or not reduction.shrink(_tuning.CHEAP_FILL * flows.nnz):
        if not narrow and (found := iterated(flows, by_gmres)) is not None:
            return found
        reduction.shrink(MOST_ENTRIES)
    if (left := reduction.flows.shape[0]) > MOST_DENSE:
        raise ConvergenceError(
            "the chain mixes too slowly for an iteration, and has too many links to eliminate "
            f"its states: {left} are left, and the limit is {MOST_DENSE}"
        )
    rest = reduction.flows.toarray()
    if not reduction.may_have_underflowed:
        return reduction.expanded(dense_distribution(rest))
    if (found := in_range_distribution(rest, np.arange(left))) is None:
        raise ConvergenceError(
            "the chain takes over 1e100 steps to pass between two of its parts, which only the "
            "dense elimination can resolve; give a dense matrix"
        )
    return reduction.expanded(found)


def _sparse_distribution(chain: Sparse) -> Array:
    flows = off_diagonal(chain.to_scipy())
    if (found := iterated(flows, by_power)) is not None:
        return found
    members, distribution = closed_class(flows), np.zeros(chain.shape[0])
    if len(members) < len(distribution):
        flows = flows[members][:, members]
        found = iterated(flows, by_power)
    distribution[members] = _of_one_class(flows) if found is None else found
    return distribution


def stationary_distribution(P: MatrixLike, *, sums: Sums = None) -> Array:
    """The distribution over the states that a step of the chain leaves as it is.

    The chain may be periodic, and may have states that it never returns to. For a dense one, each
    probability is right to its own digits, down to 1e-190. For a large sparse one, the errors add
    up to about 1e-9 at most.

    Parameters
    ----------
    P : array_like or sparse matrix of shape (n, n)
        The transition probabilities. Its rows or its columns sum to 1.
    sums : {"rows", "columns"}, optional
        Which of them. By rows, ``P[i, j]`` is for a step from i to j. If both nearly do, the
        default is rows, unless the columns do exactly and the rows do not.

    Raises
    ------
    ValueError
        If there are several closed classes, and so many answers. It names them.
    ConvergenceError
        If a large sparse chain has parts that are barely linked, and too many links to eliminate.

    Examples
    --------
    >>> stationary_distribution([[0.9, 0.1], [0.5, 0.5]]).round(4)
    array([0.8333, 0.1667])
    """
    if (
        sums is None
        and type(P) is np.ndarray
        and (found := kernels().small_stationary(P)) is not None
    ):
        return found
    chain = as_chain(P, sums)
    if isinstance(chain, Sparse) and chain.shape[0] > ALWAYS_DENSE:
        distribution = _sparse_distribution(chain)
    else:
        distribution = dense_distribution(dense(chain))
    return distribution.astype(np.float32) if precision_of(chain).single else distribution
