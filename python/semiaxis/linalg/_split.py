"""Rows split into scores and what those leave: the loop behind every distance and residual."""

import functools
import math
from typing import NamedTuple

import numpy as np

from .._backend import Operand, Sparse, active, require_result_memory
from .._backend.blocks import dense_parts
from .._inputs import Data, Source, Stored, dense, non_finite_error, require_finite
from .._precision import Array
from ._products import images


def _on_block(split: Split, method: str, block: Stored, _: Array | None) -> Array:
    result: Array = getattr(split, method)(block)
    return result.T if method == "squares" else result


class Split(NamedTuple):
    """With Z the data under ``terms``, the scores are ``Z @ matrix``.

    The residuals are ``Z + scores @ back``, or zero if that is None. They are formed, since as a
    difference of squares their lengths would cancel.
    """

    terms: Operand
    matrix: Array
    back: Array | None

    def _run(self, X: Array, keeps_residuals: bool) -> tuple[Array, Array]:
        kernels, threads = active(X.size * (self.matrix.shape[1] + 8))
        operand = Operand(X, *self.terms[1:])
        return kernels.split_squares(operand, self.matrix, self.back, keeps_residuals, threads)

    def squares(self, X: Data) -> Array:
        """Two rows: the squared lengths of the scores and of the residuals. They may overflow."""
        if isinstance(X, Source):
            return X.collect(functools.partial(_on_block, self, "squares"), np.empty((0, 2))).T
        if isinstance(X, Sparse):
            squares = np.hstack([self._run(part, False)[0] for _, part in dense_parts(X)])
        else:
            squares = self._run(X, False)[0]
        if not math.isfinite(squares.max()):
            require_finite(X, "X")
            squares[np.isnan(squares)] = np.inf
        return squares

    def scores(self, X: Data) -> Array:
        if isinstance(X, Source):
            empty = np.empty((0, self.matrix.shape[1]))
            return X.collect(functools.partial(_on_block, self, "scores"), empty)
        require_finite(X, "X")
        operands = (Operand(part, *self.terms[1:]) for _, part in dense_parts(X))
        return np.vstack([images(operand, self.matrix.T, False) for operand in operands])

    def residuals(self, X: Data) -> Array:
        if isinstance(X, Source):
            return X.collect(
                functools.partial(_on_block, self, "residuals"), np.empty((0, X.features))
            )
        require_result_memory(X.shape[0], X.shape[1], 8)
        if self.back is None:
            require_finite(X, "X")
            return np.zeros(X.shape)
        squares, residuals = self._run(dense(X), True)
        if not math.isfinite(squares[1].max()) and not np.isfinite(residuals).all():
            raise non_finite_error(X, "X")
        return residuals
