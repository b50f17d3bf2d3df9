"""The Gaussian of probabilistic PCA (Tipping and Bishop, 1999), without a d x d inverse.

Its spread is that of the scores along each component, and one noise level across all of them. If
that is null, the Gaussian lies in a plane: it has a density within the plane, and none off it.
"""

import math
from collections.abc import Iterator

import numpy as np

from .._backend import Operand, Sparse, active
from .._backend.blocks import BLOCK_ELEMENTS, row_blocks
from .._inputs import Stored, non_finite_error
from .._precision import Array, precision_of
from ..linalg._products import project
from ._fitted import Axes
from ._projection import standardized


def _dense_parts(X: Stored) -> Iterator[Array]:
    if not isinstance(X, Sparse):
        yield X
        return
    by_rows, step = X.to_scipy().tocsr(), max(8 * BLOCK_ELEMENTS // X.shape[1], 1)
    for first in range(0, X.shape[0], step):
        yield by_rows[first : first + step].toarray()


def _row_squares(rows: Array) -> Array:
    return np.asarray(np.einsum("ij,ij->i", rows, rows))


class Gaussian:
    """Works on the standardized data, in a unit of about its largest spread."""

    def __init__(self, axes: Axes, noise: float) -> None:
        largest = max(float(axes.spreads.max(initial=0)), noise)
        self._exponent = min(max(math.frexp(largest)[1], -1000), 1000)
        unit, kept = math.ldexp(1, self._exponent), axes.resolved()
        resolution = axes.resolution(largest or 1)
        self._axes, self._precision = axes, precision_of(axes.components)
        self._components = axes.components[kept].astype(np.float64)
        self._across = len(axes.mean) - len(self._components)
        is_noisy = self._across and noise > resolution.across(self._components) * largest
        self._noise = noise / unit if is_noisy else 0.0
        self._spreads = np.maximum(axes.spreads[kept] / unit, self._noise)
        # One sample could hold all of the spread that counts as null.
        most = min(axes.exact.samples, 1e6) * self._across
        null = resolution.across(self._components, slack=self._precision.eps)
        self._thickness = null * math.sqrt(most) * largest / unit

    def covariance(self) -> Array:
        lengths = np.sqrt((self._spreads - self._noise) * (self._spreads + self._noise))
        return self._matrix(lengths, 1, self._noise**2, power=1)

    def precision(self) -> Array:
        """The pseudo-inverse, if the Gaussian lies in a plane."""
        if not self._noise:
            return self._matrix(1 / self._spreads, 1, 0, power=-1)
        lengths = np.sqrt(1 - (self._noise / self._spreads) ** 2) / self._noise
        return self._matrix(lengths, -1, self._noise**-2, power=-1)

    def _matrix(self, lengths: Array, sign: int, diagonal: float, power: int) -> Array:
        rows = self._components * lengths[:, None]
        kernels, threads = active()
        padded = rows if len(rows) else np.zeros((1, rows.shape[1]))
        matrix = kernels.row_gram(Operand(padded.T), False, threads)[0]
        matrix *= sign
        np.einsum("ii->i", matrix)[:] += diagonal
        exponents: Array | int = 2 * self._exponent
        if self._axes.scale is not None:
            fractions, powers = np.frexp(self._axes.scale)
            matrix *= np.outer(fractions**power, fractions**power)
            exponents = exponents + powers + powers[:, None]
        with np.errstate(over="ignore", under="ignore"):
            np.ldexp(matrix, power * exponents, out=matrix)
            return np.asarray(matrix.astype(self._precision.dtype, copy=False))

    def log_densities(self, X: Stored) -> Array:
        """In float64."""
        _, mean, scale, _, exact = self._axes
        operand, parts = standardized(X, mean, exact.mean_low, scale), []
        with np.errstate(all="ignore"):
            for part in _dense_parts(X):
                blocks = row_blocks(operand._replace(data=part), outputs=len(self._components))
                for _, block in blocks:
                    block *= math.ldexp(1, -self._exponent)
                    distances = self._squared_distances(block)
                    if distances is None:
                        raise non_finite_error(X, "X")
                    parts.append(distances)
        dimensions = len(self._spreads) + (self._across if self._noise else 0)
        volume = dimensions * (math.log(2 * math.pi) / 2 + self._exponent * math.log(2))
        volume += float(np.log(self._spreads).sum()) + self._across * math.log(self._noise or 1)
        volume += 0 if scale is None else float(np.log(scale).sum())
        return np.asarray(np.concatenate(parts) / -2 - volume)

    def _squared_distances(self, block: Array) -> Array | None:
        """Mahalanobis's. The residual is formed: as a difference of squares it would cancel."""
        scores = project(Operand(block), self._components.T)
        if scores is None:
            return None
        distances = _row_squares(scores / self._spreads)
        if not self._across:
            return distances
        within = project(Operand(scores), self._components)
        if within is None or (scores.size == 0 and not np.isfinite(block).all()):
            return None
        off = _row_squares(np.subtract(block, within, out=within))
        if self._noise:
            return np.asarray(distances + off / self._noise**2)
        allowed = self._thickness + self._precision.rtol * np.sqrt(_row_squares(scores))
        return np.where(np.sqrt(off) <= allowed, distances, np.inf)
