"""The Gaussian of probabilistic PCA (Tipping and Bishop, 1999), without a d x d inverse.

Its spread is that of the scores along each component, and one noise level across all of them. If
that is null, the Gaussian lies in a plane: it has a density within the plane, and none off it.
"""

import functools
import math
from typing import Any

import numpy as np

from .._backend import Operand, require_result_memory
from .._inputs import Data
from .._precision import Array, precision_of
from ..linalg._products import gram_of, times
from ..linalg._split import Split
from ._fitted import Axes
from ._projection import standardized

# Squares of magnitudes within 2**+-this can be summed in float32.
MODERATE_EXPONENT = 45


class Gaussian:
    """Works on the standardized data, in a unit of about its largest spread."""

    def __init__(self, axes: Axes, noise: float) -> None:
        largest = float(axes.spreads.max(initial=noise))
        self.exponent = min(max(math.frexp(largest)[1], -1000), 1000)
        unit, resolution = math.ldexp(1, self.exponent), axes.resolution(noise)
        kept = resolution.resolves(axes.components, axes.spreads)
        self._axes, self._precision = axes, precision_of(axes.components)
        self._resolution, self._largest = resolution, largest / unit
        self.samples = axes.exact.samples
        self.components = axes.components[kept].astype(np.float64, copy=False)
        self.across = len(axes.mean) - len(self.components)
        is_noisy = self.across and noise > resolution.across(self.components) * largest
        self.noise = noise / unit if is_noisy else 0.0
        self.spreads = np.maximum(axes.spreads[kept] / unit, self.noise)
        self.is_flat = bool(self.across and not self.noise)

    @functools.cached_property
    def terms(self) -> Operand:
        _, mean, scale, _, exact = self._axes
        terms = standardized(np.empty(0), mean, exact.mean_low, scale)
        factors = np.ones(len(mean)) if terms.scale is None else terms.scale
        return terms._replace(scale=factors / math.ldexp(1, self.exponent))

    @functools.cached_property
    def _thickness(self) -> float:
        """One sample could hold all of the spread that counts as null."""
        null = self._resolution.across(self.components, slack=self._precision.eps)
        return null * math.sqrt(min(self.samples, 1e6) * self.across) * self._largest

    def split(self) -> Split:
        """Into whitened scores and residuals."""
        back = self.components * -self.spreads[:, None] if self.across else None
        return Split(self.terms, self.components.T / self.spreads, back)

    def rounding(self, squared_distances: Array | float) -> Array:
        """The residual that rounding could give a row so far out within the plane."""
        reach = np.sqrt(squared_distances) * self.spreads.max(initial=0)
        return np.asarray(self._thickness + self._precision.rtol * reach)

    def factors(self) -> Array:
        """Rows whose Gram matrix, with the noise, is the covariance."""
        lengths = np.sqrt((self.spreads - self.noise) * (self.spreads + self.noise))
        return np.asarray(self.components * lengths[:, None])

    def restored(self, rows: Array) -> Array:
        """Back in the units of the data. Works in place."""
        _, mean, scale, _, exact = self._axes
        rows *= np.ldexp(1.0 if scale is None else scale, self.exponent)
        rows += exact.mean_low
        rows += mean
        return rows

    def log_units(self) -> Array:
        scale = self._axes.scale
        logs = np.zeros(len(self._axes.mean)) if scale is None else np.log(scale)
        return np.asarray(logs + self.exponent * math.log(2))

    def covariance(self) -> Array:
        return self._matrix(self.factors(), 1, self.noise**2, power=1)

    def precision(self) -> Array:
        """The pseudo-inverse, if the Gaussian lies in a plane."""
        if not self.noise:
            return self._matrix(self.components / self.spreads[:, None], 1, 0, power=-1)
        lengths = np.sqrt(1 - (self.noise / self.spreads) ** 2) / self.noise
        return self._matrix(self.components * lengths[:, None], -1, self.noise**-2, power=-1)

    def _matrix(self, rows: Array, sign: int, diagonal: float, power: int) -> Array:
        scale = self._axes.scale
        fractions, exponents = np.frexp(np.ones(rows.shape[1]) if scale is None else scale)
        units, exponents = fractions**power, power * (exponents + self.exponent)
        largest = np.abs(rows).max(initial=math.sqrt(diagonal))
        is_moderate = np.abs(exponents).max() + abs(math.frexp(largest)[1]) < MODERATE_EXPONENT
        if is_moderate:  # The units then need no pass of their own.
            units = np.ldexp(units, exponents)
        rows = rows * units if len(rows) else np.zeros((1, len(units)))
        matrix = gram_of(rows)
        if sign < 0:
            np.negative(matrix, out=matrix)
        np.einsum("ii->i", matrix)[:] += diagonal * units**2
        with np.errstate(over="ignore", under="ignore"):
            if not is_moderate:
                np.ldexp(matrix, exponents + exponents[:, None], out=matrix)
            return np.asarray(matrix.astype(self._precision.dtype, copy=False))

    def log_densities(self, X: Data) -> Array:
        """In float64."""
        distances, off = self.split().squares(X)
        volume = float(self.log_units().sum() + np.log(self.spreads).sum())
        volume += (len(self.spreads) + self.across * (not self.is_flat)) * math.log(2 * math.pi) / 2
        with np.errstate(over="ignore"):
            if self.noise:
                distances += off / self.noise**2
                volume += self.across * math.log(self.noise)
            elif self.is_flat:
                distances[np.sqrt(off) > self.rounding(distances)] = np.inf
                volume -= self.across * self.exponent * math.log(2)
        return np.asarray(distances / -2 - volume)

    def sample(self, count: int, generator: Any) -> Array:
        features, factors = len(self._axes.mean), self.factors()
        require_result_memory(count, features, 16)
        rows = times(generator.standard_normal((count, len(factors))), factors)
        if self.noise:
            rows += generator.normal(0, self.noise, rows.shape)
        return self.restored(rows).astype(self._precision.dtype, copy=False)
