"""A fitted Gaussian, given the entries of each row that were seen."""

import math
from collections.abc import Iterator

import numpy as np

from .._backend import Operand
from .._backend.blocks import row_blocks
from .._inputs import Stored, dense, missing_entries
from .._precision import DOUBLE, Array
from ..linalg import truncated_svd
from ..linalg._products import times
from ._gaussian import Gaussian
from ._posterior import (
    LEAST_BLOCK_ROWS,
    TOKEN_NOISE,
    Factors,
    Posterior,
    misfits,
    posteriors,
    require_few_factors,
)


def _factors_of(gaussian: Gaussian) -> tuple[Factors, Array]:
    """With the unit of each column. One without noise is rewritten as having some."""
    loadings, noise = gaussian.factors().T, gaussian.noise**2
    features, count = loadings.shape
    require_few_factors(count, features, "truncate the model")
    units = np.ones(features)
    if not noise:
        noise, lengths = TOKEN_NOISE, np.sqrt(np.square(loadings).sum(axis=1))
        units = np.where(lengths > DOUBLE.floor * lengths.max(), lengths, 1)
        if count:
            directions, spreads, _ = truncated_svd(loadings / units[:, None], count)
            noise = max(noise, float(spreads[-1]) ** 2 * (count == features))
            loadings = directions * np.sqrt(np.maximum(spreads**2 - noise, 0))
    return Factors(np.column_stack([loadings, np.zeros(features)]), noise), units


class Conditioned:
    def __init__(self, gaussian: Gaussian, X: Stored) -> None:
        self._gaussian, self._X = gaussian, dense(X)
        self._gaps = missing_entries(self._X)
        self._rows = np.flatnonzero(self._gaps.any(axis=1))
        if len(self._rows):
            self._factors, self._units = _factors_of(gaussian)

    def _blocks(self) -> Iterator[tuple[Array, Array, Array, Posterior]]:
        """The numbers of some rows with gaps, their masks and values, and their posterior."""
        operand = Operand(self._X[self._rows], *self._gaussian.terms[1:])
        for place, values in row_blocks(operand, outputs=4 * LEAST_BLOCK_ROWS):
            rows = self._rows[place]
            seen = ~self._gaps[rows]
            values = np.where(seen, values / self._units, 0)
            for posterior in posteriors(seen, values, self._factors):
                yield rows[posterior.place], seen, values, posterior

    def imputed(self, dtype: np.dtype[np.floating]) -> Array:
        result = self._X.astype(dtype)
        for rows, _, _, posterior in self._blocks():
            guesses = times(posterior.means, self._factors.loadings.T * self._units)
            result[rows] = np.where(
                self._gaps[rows], self._gaussian.restored(guesses), result[rows]
            )
        return result

    def log_densities(self) -> Array:
        gaussian, densities = self._gaussian, np.empty(len(self._X))
        if len(self._rows) and gaussian.is_flat:
            raise ValueError(
                f"row {self._rows[0]} has missing values, and the model has no noise, so the row "
                "has no density; impute it first"
            )
        if (is_whole := ~self._gaps.any(axis=1)).any():
            densities[is_whole] = gaussian.log_densities(self._X[is_whole])
        for rows, seen, values, posterior in self._blocks():
            noise, residuals = self._factors.noise, misfits(seen, values, self._factors, posterior)
            widths = np.log(self._units * math.sqrt(2 * math.pi * noise)) + gaussian.log_units()
            deviances = np.einsum("ij,ij->i", residuals, residuals) / noise
            deviances += np.square(posterior.means[:, :-1]).sum(axis=1)
            deviances += posterior.log_determinants - self._factors.size * math.log(noise)
            densities[rows] = -deviances / 2 - np.einsum("ij,j", seen[posterior.place], widths)
        return densities
