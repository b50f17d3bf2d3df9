"""Which directions have variance to whiten, and which hold only rounding error."""

from typing import NamedTuple

import numpy as np

from .._precision import Array, precision_of

# What float64 products leave in a null singular value of float32 data, over the largest.
SINGLE_SOLVER_NOISE = 3 * 2.0**-23


class Whitening(NamedTuple):
    """Standard deviations in float64, since the variances may be out of range."""

    scores: Array
    features: Array  # Before any scaling.
    samples: int

    def divisors(self, components: Array, mean: Array, scale: Array | None) -> Array:
        """The deviations of the scores, with infinity for the null directions.

        Storing a value rounds it by up to eps times its size, mean included. A direction is null
        if that alone explains its spread, or if the solver cannot tell it from zero.
        """
        if not self.scores.any():
            return np.full_like(self.scores, np.inf)
        precision, largest = precision_of(components), self.scores[0]
        rounding = np.hypot(precision.eps * mean.astype(np.float64), precision.eps * self.features)
        rounding = np.minimum(rounding, self.features) / (1 if scale is None else scale) / largest
        along = np.sqrt(np.einsum("kj,kj,j->k", components, components, rounding**2))
        # The widest of many directions of pure noise is wider than a typical one.
        along *= 1 + (len(mean) / self.samples) ** 0.5
        noise = along + (SINGLE_SOLVER_NOISE if precision.single else precision.floor)
        return np.where(self.scores / largest > noise, self.scores, np.inf)
