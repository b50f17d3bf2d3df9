"""The stationary distribution of a sparse chain with small cross-sections, by SuperLU.

With one state held fixed, the balance of the others is a regular system. Its pivots are
differences, and may lose digits. That acts as a leak, and shows: the chance of reaching the fixed
state, solved with the same factors, is then not 1.
"""

from typing import Any

import numpy as np

from .. import _tuning
from .._precision import Array

MOST_LEAK = 1e-9


def is_narrow(flows: Any) -> bool:
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    places = np.argsort(reverse_cuthill_mckee(flows))
    rows, cols = flows.nonzero()
    width = int(np.abs(places[rows] - places[cols]).max(initial=0))
    return len(places) * width**2 < _tuning.MOST_BANDED_WORK and width < len(places) / 8


def _pinned(flows: Any, exits: Array, state: int) -> tuple[Array, float] | None:
    """The masses beside that of ``state``, and the leak."""
    from scipy import sparse
    from scipy.sparse.linalg import splu

    others = np.arange(len(exits)) != state
    system = (sparse.diags_array(exits) - flows).tocsr()[others][:, others].T
    try:
        factors = splu(system, "MMD_AT_PLUS_A", 0.0, options={"SymmetricMode": True})
    except RuntimeError:  # A pivot has cancelled entirely.
        return None
    arrivals = factors.solve(flows[:, [state]].toarray()[others, 0], "T")
    masses = np.insert(factors.solve(flows[[state]].toarray()[0, others]), state, 1)
    return masses, float(np.abs(arrivals - 1).max())


def factored(flows: Any) -> Array | None:
    """None if too many digits are lost. A likely state is reached soonest, so it leaks least."""
    exits = flows @ np.ones(flows.shape[0])
    state = len(exits) // 2
    for _ in range(2):
        if (found := _pinned(flows, exits, state)) is None or not np.isfinite(found[0]).all():
            break
        masses, leak = found
        if leak <= MOST_LEAK:
            return np.asarray(masses / masses.sum())
        # Even a solution that has lost its digits points to where the mass is.
        if state == (state := int(np.abs(masses).argmax())):
            break
    return None
