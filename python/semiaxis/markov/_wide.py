"""The elimination with an exponent of its own for each number, which is slow but has no underflow.

It is for a chain whose way between two likely states is less likely than a float can hold.
"""

import numpy as np

from .._precision import Array

type Wide = tuple[Array, Array]  # Fractions and exponents.

NOTHING = -(2**28)  # The exponent of zero.


def _wide(fractions: Array, exponents: Array | int) -> Wide:
    fractions, powers = np.frexp(fractions)
    return fractions, np.where(fractions > 0, powers + exponents, NOTHING)


def _sum(fractions: Array, exponents: Array) -> Wide:
    """Along the first axis."""
    top = exponents.max(axis=0)
    return _wide(np.ldexp(fractions, exponents - top).sum(axis=0), top)


def wide_distribution(flows: Array) -> Array:
    """Of a chain with one class."""
    size = len(flows)
    fractions, exponents = _wide(flows.astype(np.float64), 0)
    with np.errstate(under="ignore"):
        for i in range(size - 1):
            sources = i + 1 + np.flatnonzero(fractions[i + 1 :, i])
            targets = i + 1 + np.flatnonzero(fractions[i, i + 1 :])
            leaving, power = _sum(fractions[i, targets], exponents[i, targets])
            fractions[sources, i] /= leaving
            exponents[sources, i] -= power
            block = np.ix_(sources, targets)
            through: Array = fractions[sources, i, None] * fractions[i, targets]
            its_powers: Array = exponents[sources, i, None] + exponents[i, targets]
            fractions[block], exponents[block] = _sum(
                np.array([fractions[block], through]), np.array([exponents[block], its_powers])
            )
        masses, powers = np.ones(size), np.zeros(size, exponents.dtype)
        for i in reversed(range(size - 1)):
            later = slice(i + 1, size)
            masses[i], powers[i] = _sum(
                masses[later] * fractions[later, i], powers[later] + exponents[later, i]
            )
        masses = np.ldexp(masses, powers - powers.max())
        return np.asarray(masses / masses.sum())
