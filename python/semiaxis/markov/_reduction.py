"""Taking states out of a sparse chain, as the dense elimination does: with no subtraction.

A round takes out states that have few links, and none with each other, in one sparse product.
"""

from typing import Any

import numpy as np

from .. import _tuning
from .._patternless import patternless
from .._precision import Array

LEAST_EXIT = 1e-100  # Dividing by less could overflow.
LEAST_FLOW = 1e-150


def off_diagonal(matrix: Any) -> Any:
    """In CSR, with no stored zeros. The input is not changed."""
    flows = matrix.tocsr().astype(np.float64)
    rows = np.repeat(np.arange(flows.shape[0], dtype=flows.indices.dtype), np.diff(flows.indptr))
    flows.data[rows == flows.indices] = 0
    flows.eliminate_zeros()
    return flows


class Reduction:
    """``flows`` are those among the states that are left, of a chain with one class."""

    def __init__(self, flows: Any) -> None:
        self.flows = flows
        self.may_have_underflowed = False
        self._rounds: list[tuple[Array, Any]] = []

    def _cheapest(self, exits: Array) -> tuple[Array, float]:
        """Which states to take out, and the most entries that this adds."""
        flows, size = self.flows, len(exits)
        leaving = np.diff(flows.indptr)
        fills = np.bincount(flows.indices, minlength=size) * leaving.astype(np.float64)
        # Nearly equal states must not hold each other up.
        keys = np.log1p(fills) + patternless(size, len(self._rounds) * size)
        keys[exits < LEAST_EXIT] = np.inf
        rows = np.repeat(np.arange(size), leaving)
        taken = np.isfinite(keys)
        taken[np.where(keys[rows] > keys[flows.indices], rows, flows.indices)] = False
        return taken, float(fills[taken].sum())

    def shrink(self, most_entries: float) -> bool:
        """Whether it got so far that the dense elimination is the quicker way on."""
        while True:
            flows, size = self.flows, self.flows.shape[0]
            exits = flows @ np.ones(size)
            taken, added = self._cheapest(exits)
            if (
                int(taken.sum()) * size**2
                < _tuning.REDUCTION_ROUND_COST + _tuning.REDUCTION_ENTRY_COST * flows.nnz
            ):
                return True
            if flows.nnz + added / 4 > most_entries:
                return False
            self.may_have_underflowed |= bool(flows.data.min() < LEAST_FLOW)
            kept = flows[~taken]
            inflows = kept[:, taken]
            inflows.data /= exits[taken][inflows.indices]
            self.flows = off_diagonal(kept[:, ~taken] + inflows @ flows[taken][:, ~taken])
            self._rounds.append((taken, inflows))

    def expanded(self, distribution: Array) -> Array:
        """That of all the states, from that of those left."""
        for taken, inflows in reversed(self._rounds):
            masses = np.empty(len(taken))
            masses[~taken], masses[taken] = distribution, inflows.T @ distribution
            distribution = masses / masses.sum()
        return distribution
