"""Dense Markov chains in NumPy."""

import numpy as np

from ..._precision import Array

BLOCK = 64
TINY = np.finfo(np.float64).tiny


def margins(matrix: Array, /) -> tuple[float, float, float]:
    with np.errstate(all="ignore"):
        rows, cols = (float(abs(matrix.sum(axis, np.float64) - 1).max()) for axis in (1, 0))
    return rows, cols, float(matrix.min(initial=0)) + 0 * rows


def _substitute(chain: Array) -> Array:
    """The masses are held as fractions and exponents, since they may span more than any float."""
    fractions, exponents = np.ones(len(chain)), np.zeros(len(chain), np.int64)
    for i in reversed(range(len(chain) - 1)):
        terms, powers = np.frexp(fractions[i + 1 :] * chain[i + 1 :, i])
        powers = powers + exponents[i + 1 :]
        top = powers.max(where=terms > 0, initial=-(2**30))
        leaving, below = np.frexp(chain[i, i])
        fractions[i], power = np.frexp(np.ldexp(terms, powers - top).sum() / leaving)
        exponents[i] = top + power - below
    masses = np.ldexp(fractions, exponents - exponents.max())
    return np.asarray(masses / masses.sum())


def stationary(transitions: Array, threads: int, /) -> Array | int:
    chain, n = transitions.astype(np.float64, order="C"), len(transitions)
    with np.errstate(under="ignore"):
        for first in range(0, n - 1, BLOCK):
            end = min(first + BLOCK, n - 1)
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
