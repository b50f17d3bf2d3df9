"""Markov chains in NumPy."""

import numpy as np

from ... import _tuning
from ..._precision import Array
from ..forms import Operator
from .operators import times

LONGEST_TIME = 1e100
TINY = np.finfo(np.float64).tiny


def margins(matrix: Array, /) -> tuple[float, float, float]:
    with np.errstate(all="ignore"):
        rows, cols = (float(abs(matrix.sum(axis, np.float64) - 1).max()) for axis in (1, 0))
    return rows, cols, float(matrix.min(initial=0)) + 0 * rows


def _substitute(chain: Array) -> Array | int:
    masses, times = np.ones((2, len(chain)))
    for i in reversed(range(len(chain) - 1)):
        inflow = masses[i + 1 :] @ chain[i + 1 :, i]
        if inflow > chain[i, i] * LONGEST_TIME:
            masses *= chain[i, i] / inflow
            inflow, times[-1] = chain[i, i], np.inf
        masses[i] = inflow / chain[i, i]
        times[i] = (1 + times[i + 1 :] @ chain[i + 1 :, i]) / chain[i, i]
    return masses / masses.sum() if times.sum() <= LONGEST_TIME else int(masses.argmax())


def stationary(transitions: Array, threads: int, /) -> Array | int:
    chain, n = transitions.astype(np.float64, order="C"), len(transitions)
    with np.errstate(all="ignore"):
        for first in range(0, n - 1, _tuning.CHAIN_BLOCK):
            end = min(first + _tuning.CHAIN_BLOCK, n - 1)
            for i in range(first, end):
                done, later = slice(first, i), slice(i + 1, n)
                chain[i, later] += chain[i, done] @ chain[done, later]
                chain[later, i] += chain[later, done] @ chain[done, i]
                chain[i, i] = chain[i, later].sum()
                if chain[i, i] < TINY:
                    return i
                chain[i, later] /= chain[i, i]
            chain[end:, end:] += chain[end:, first:end] @ chain[first:end, end:]
        return _substitute(chain)


def small_stationary(transitions: object, /) -> None:
    """The general way is as quick here."""


def advance(operator: Operator, start: Array, steps: int, history: bool, threads: int, /) -> Array:
    path = np.empty((1 + steps * history, len(start)))
    path[0] = start
    for done in range(steps):
        path[(done + 1) * history] = times(operator, path[done * history, :, None])[:, 0]
    return path
