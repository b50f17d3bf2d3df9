"""Which directions have variance to whiten, and which hold only rounding error."""

from typing import NamedTuple

import numpy as np

from .._precision import Array, precision_of

# What float64 products leave in a null singular value of float32 data, over the largest.
SINGLE_SOLVER_NOISE = 3 * 2.0**-23


class Resolution(NamedTuple):
    """The spreads that rounding alone explains, in units of the largest spread.

    Storing a value rounds it by up to eps times its size, mean included. The solver adds its own.
    """

    features: Array
    solver: float

    @classmethod
    def of(
        cls, mean: Array, deviations: Array, scale: Array | None, largest: float, samples: float
    ) -> "Resolution":
        precision = precision_of(mean)
        rounding = np.hypot(precision.eps * mean.astype(np.float64), precision.eps * deviations)
        rounding = np.minimum(rounding, deviations) / (1 if scale is None else scale) / largest
        # The widest of many directions of pure noise is wider than a typical one.
        rounding *= 1 + (len(mean) / samples) ** 0.5
        return cls(rounding, SINGLE_SOLVER_NOISE if precision.single else precision.floor)

    @property
    def typical(self) -> float:
        return float(np.sqrt(np.square(self.features).mean())) + self.solver

    @property
    def worst(self) -> float:
        return float(self.features.max()) + self.solver

    def resolves(self, components: Array, spreads: Array) -> Array:
        """Whether each direction's spread is more than that."""
        resolved: Array = spreads > self.worst
        if not resolved.all():
            along = np.einsum("kj,kj,j->k", components, components, self.features**2)
            resolved = spreads > np.sqrt(along) + self.solver
        return resolved
