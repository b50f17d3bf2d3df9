"""The matrix that PCA decomposes: the data centred, scaled and brought into range, implicitly."""

import math
from typing import NamedTuple

import numpy as np

from .._backend import Operand, Sparse, Weights
from .._backend.blocks import subtract_outer
from .._backend.forms import roots_of
from .._inputs import Data
from .._precision import Array
from ._scatter import Scatter, require_rows
from ._sparse import conditioned


class Standardized(NamedTuple):
    """The centred, scaled and weighted data is ``operand * 2**exponent``."""

    operand: Operand
    exponent: int
    deviations: Array  # Of the columns as given.
    scale: Array | None  # What they were divided by.
    scatter: Scatter
    divisor: float  # Turns a sum of squares into a variance.
    factors: Array | None  # Turn the scatter's columns into the operand's.

    def column_gram(self) -> Array:
        """``Z.T @ Z`` of the operand. It takes over the memory of the scatter."""
        gram = self.scatter.products
        if self.operand.mean is None:
            offset = self._offset()
            subtract_outer(gram, -offset, offset)
        if self.factors is not None:
            gram *= self.factors
            gram *= self.factors[:, None]
        return gram

    def total(self) -> float:
        """The trace of that, as long as it has not been formed."""
        squares = self.scatter.squares
        if self.operand.mean is None:
            squares = squares + self._offset() ** 2
        if self.factors is not None:
            squares = squares * self.factors * self.factors
        return float(squares.sum())

    def mean_square(self) -> float:
        """What the operand's own subtraction of the means takes from the total."""
        _, _, mean, _, scale, roots, _ = self.operand
        if mean is None:
            return 0.0
        weight = self.scatter.weight if roots is None else float(np.square(roots).sum())
        return weight * float(np.square(mean if scale is None else mean * scale).sum())

    def _offset(self) -> Array:
        mean = np.ldexp(self.scatter.mean, -self.scatter.powers)
        return np.asarray(mean * math.sqrt(self.scatter.weight))


def _rescaled(X: Data, scatter: Scatter, center: bool, scale: bool, dof: float) -> Standardized:
    # Each column is multiplied by factor * 2**power, which may be out of range as one number.
    powers, factors, divisors = scatter.powers, np.ones(X.shape[1]), None
    unit, deviations = np.ldexp(1.0, -powers), scatter.deviations(dof)
    if scale:
        varies = scatter.squares > 0
        spreads = np.where(varies, np.sqrt(scatter.squares / dof), 1)
        divisors = np.where(varies, np.maximum(deviations, math.ulp(0)), 1)
        powers, factors = np.where(varies, 0, powers), 1 / spreads
    mean = scatter.mean * unit
    widths: Array = np.sqrt(scatter.squares / scatter.weight)
    sizes: Array = factors * (widths if center else np.hypot(widths, mean))
    present = sizes > 0
    exponent = int(np.max((np.frexp(sizes)[1] + powers)[present])) if present.any() else 0
    factors = np.ldexp(factors * present, powers - exponent)
    operand = Operand(X, unit, scale=factors)
    if center:
        operand = operand._replace(mean=mean, mean_low=scatter.mean_low * unit)
    return Standardized(operand, exponent, deviations, divisors, scatter, dof, factors)


def _weighted(data: Standardized, weights: Weights) -> Standardized:
    """Moves a power of two from the weights into the exponent, so the largest is near 1."""
    power = math.frexp(weights.largest)[1] // 2
    roots = np.ldexp(roots_of(weights.values), -power)
    factors = np.ones(len(data.deviations)) if data.factors is None else data.factors
    return data._replace(
        operand=data.operand._replace(roots=roots),
        exponent=data.exponent + power,
        factors=np.ldexp(factors, -power),
    )


def standardize(
    X: Data, scatter: Scatter, center: bool, scale: bool, weights: Weights | None
) -> Standardized:
    dof = (
        max(scatter.weight - 1.0, 1.0)
        if weights is None
        else require_rows(scatter).degrees_of_freedom()
    )
    if scatter.exponents is None and not scale:
        operand = Operand(X, None, scatter.mean, scatter.mean_low) if center else Operand(X)
        data = Standardized(operand, 0, scatter.deviations(dof), None, scatter, dof, None)
    else:
        data = _rescaled(X, scatter, center, scale, dof)
    if weights is not None:
        data = _weighted(data, weights)
    if isinstance(X, Sparse):
        data = data._replace(operand=conditioned(data.operand, data.deviations))
    return data
