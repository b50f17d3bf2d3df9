"""How far an eigenvalue may be off, under the accuracy contract or a given ``tol``."""

import math
from typing import NamedTuple, Self

import numpy as np

from .._inputs import Stopping
from .._precision import Array, Precision


class Tolerance(NamedTuple):
    rtol: float
    floor: float
    squared: bool  # Whether the eigenvalues are squares of the singular values that are promised.
    overshoots: bool = False  # Whether an iteration goes on a little once it is within tolerance.

    @classmethod
    def of(cls, precision: Precision, stopping: Stopping, squared: bool) -> Self:
        return cls(stopping.tol or precision.rtol, precision.floor, squared)

    def null(self, norm: float) -> float:
        """The eigenvalues below this cannot be told from zero."""
        return self.floor ** (2 if self.squared else 1) * norm

    def allowed(self, values: Array, norm: float) -> Array:
        """A residual within this satisfies the promises for both a value and its direction."""
        if not self.squared:
            return np.asarray(self.rtol * np.abs(values) + self.null(norm))
        squares = np.maximum(values, 0)
        spread = 2 * math.sqrt(self.null(norm)) * np.sqrt(squares) + self.null(norm)
        return np.asarray(self.rtol * np.minimum(2 * squares, norm) + spread)

    def noise(self, rounding: float, top: float, norm: float) -> float:
        """The error of a product in a space whose largest eigenvalue is ``top``."""
        return rounding * (math.sqrt(norm) * math.sqrt(max(top, 0)) if self.squared else norm)
