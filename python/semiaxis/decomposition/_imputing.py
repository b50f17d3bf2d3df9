"""A fitted Gaussian, given the entries of each row that were seen."""

import math
from collections.abc import Iterator

import numpy as np

from .. import _tuning
from .._backend import Operand
from .._backend.blocks import row_blocks
from .._inputs import Stored, dense, missing_entries
from .._precision import DOUBLE, Array
from ..linalg import truncated_svd
from ..linalg._products import times
from ._gaussian import Gaussian
from ._posterior import Factors, Posterior, misfits, posteriors, require_few_factors

# Of a column's variance. Less noise would be lost in rounding, and more would bias the result.
LEAST_NOISE = 1e-10

# Added noise above this share of a column's variance, given the others, changes a density.
NOTICEABLE_NOISE = 1e-4


def _factors_of(gaussian: Gaussian) -> tuple[Factors, Array, bool]:
    """With the unit of each column, which is its noise; and whether noise had to be added."""
    loadings = gaussian.factors().T
    features, count = loadings.shape
    require_few_factors(count, features, "truncate the model")
    lengths = np.sqrt(np.square(loadings).sum(axis=1))
    floors = LEAST_NOISE**0.5 * np.where(lengths > DOUBLE.floor * lengths.max(), lengths, 0)
    units = np.maximum(floors, gaussian.noise)
    units[units == 0] = 1
    loadings, noise, is_thin = loadings / units[:, None], 1.0, gaussian.is_flat
    if count and (is_raised := floors > gaussian.noise).any():
        directions, spreads, _ = truncated_svd(loadings, count)
        if count == features and spreads[-1] > 1:  # Its least variance can serve as the noise.
            noise = float(spreads[-1] ** 2)
            loadings = directions * np.sqrt((spreads - spreads[-1]) * (spreads + spreads[-1]))
        else:
            shares = 1 - (directions**2 * (spreads**2 / (1 + spreads**2))).sum(axis=1)
            is_thin = is_thin or bool(shares[is_raised].max() > NOTICEABLE_NOISE)
    return Factors(np.column_stack([loadings, np.zeros(features)]), noise), units, is_thin


class Conditioned:
    def __init__(self, gaussian: Gaussian, X: Stored) -> None:
        self._gaussian, self._X = gaussian, dense(X)
        self._gaps = missing_entries(self._X)
        self._rows = np.flatnonzero(self._gaps.any(axis=1))
        if len(self._rows):
            self._factors, self._units, self._is_thin = _factors_of(gaussian)

    def _blocks(self) -> Iterator[tuple[Array, Array, Array, Posterior]]:
        """The numbers of some rows with gaps, their masks and values, and their posterior."""
        operand = Operand(self._X[self._rows], *self._gaussian.terms[1:])
        for place, values in row_blocks(operand, outputs=4 * _tuning.LEAST_POSTERIOR_ROWS):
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
        if len(self._rows) and self._is_thin:
            raise ValueError(
                f"row {self._rows[0]} has missing values, and the model has no noise, or too "
                "little to give such a row a density; impute it first"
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
