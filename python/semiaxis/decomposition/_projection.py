"""Mapping data to scores and back, given the arrays of a fitted model."""

from typing import NamedTuple

import numpy as np

from .._backend import Operand, Sparse
from .._inputs import Stored, non_finite_error, require_finite
from .._precision import Array, precision_of
from ..linalg._products import project
from ..linalg._sparse import conditioned
from ._whitening import Whitening


class Projection(NamedTuple):
    """``scores = (X - mean - mean_low) / scale @ components.T``, whitened if asked."""

    components: Array
    mean: Array
    mean_low: Array
    scale: Array | None  # In float64.
    deviations: Array  # Of the features.
    whitening: Whitening | None

    def forward(self, X: Stored) -> Array:
        if len(self.components) == 0:
            require_finite(X, "X")  # With no scores, none can show it.
        operand, matrix = Operand(X, None, self.mean, self.mean_low), self.components.T
        if self.whitening is not None:
            divisors = self.whitening.divisors(self.components, self.mean, self.scale)
            with np.errstate(over="ignore"):
                matrix = matrix / divisors
        if self.scale is not None:
            # The reciprocal of a scale may be out of range, but its two factors are not.
            unit = np.ldexp(1.0, -np.frexp(self.scale)[1].clip(-1000, 1000))
            operand = Operand(
                X, unit, self.mean * unit, self.mean_low * unit, 1 / (self.scale * unit)
            )
        return self._apply(operand, matrix, None)

    def backward(self, scores: Array) -> Array:
        matrix = self.components
        if self.whitening is not None:
            matrix = matrix * self.whitening.scores[:, None]
        if self.scale is not None:
            matrix = matrix * self.scale
        return self._apply(Operand(scores), matrix, self.mean)

    def _apply(self, operand: Operand, matrix: Array, bias: Array | None) -> Array:
        single = precision_of(operand.data).single and precision_of(self.components).single
        if isinstance(operand.data, Sparse):
            operand = conditioned(operand, self.deviations)
        result = project(operand, matrix, bias, single)
        if result is None and single:
            # A step on the way may overflow float32 where the result does not.
            require_finite(operand.data, "X")
            wider = project(operand, matrix, bias)
            if wider is not None and np.abs(wider).max() <= np.finfo(np.float32).max:
                result = wider.astype(np.float32)
        if result is None:
            raise non_finite_error(operand.data, "X")
        return result
