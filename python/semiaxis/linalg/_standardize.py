"""The matrix that PCA decomposes: the data centred, scaled and brought into range, implicitly."""

from typing import NamedTuple

import numpy as np

from .._backend import Operand
from .._precision import Array
from ._scatter import Scatter


class Standardized(NamedTuple):
    """The centred and scaled data is ``operand * 2**exponent``."""

    operand: Operand
    exponent: int
    deviations: Array  # Of the columns as given.
    scale: Array | None  # What they were divided by.
    scatter: Scatter

    def column_gram(self) -> Array:
        """``Z.T @ Z`` of the operand. It takes over the memory of the scatter."""
        operand, gram = self.operand, self.scatter.products
        if operand.mean is None:
            mean = np.ldexp(self.scatter.mean, -self.scatter.powers)
            gram += np.outer(mean, mean) * self.scatter.weight
        if operand.scale is not None:
            gram *= operand.scale
            gram *= operand.scale[:, None]
        return gram


def standardize(X: Array, scatter: Scatter, center: bool, scale: bool) -> Standardized:
    dof = max(scatter.weight - 1, 1)
    deviations = scatter.deviations(dof)
    if scatter.exponents is None and not scale:
        means = (scatter.mean, scatter.mean_low) if center else (None, None)
        return Standardized(Operand(X, None, *means), 0, deviations, None, scatter)

    # Each column is multiplied by factor * 2**power, which may be out of range as one number.
    powers, factors, divisors = scatter.powers, np.ones(X.shape[1]), None
    unit = np.ldexp(1.0, -powers)
    if scale:
        varies = scatter.squares > 0
        spreads = np.where(varies, np.sqrt(scatter.squares / dof), 1)
        divisors = np.where(varies, deviations, 1)
        powers, factors = np.where(varies, 0, powers), 1 / spreads
    mean = scatter.mean * unit
    sizes = factors * np.hypot(np.sqrt(scatter.squares / scatter.weight), 0 if center else mean)
    present = sizes > 0
    exponent = int(np.max((np.frexp(sizes)[1] + powers)[present])) if present.any() else 0
    factors = np.ldexp(factors * present, powers - exponent)
    operand = Operand(X, unit, scale=factors)
    if center:
        operand = operand._replace(mean=mean, mean_low=scatter.mean_low * unit)
    return Standardized(operand, exponent, deviations, divisors, scatter)
