"""Which directions have variance to whiten, and which hold only rounding error."""

from typing import NamedTuple

import numpy as np

from .._precision import DOUBLE, Array, precision_of

# What float64 products leave in a null singular value of float32 data, over the largest.
SINGLE_SOLVER_NOISE = 3 * 2.0**-23


class Resolution(NamedTuple):
    """The spreads that rounding alone explains, in units of the largest spread.

    Storing a value rounds it by up to eps times its size, mean included. The solver adds its own.
    """

    features: Array
    solver: float
    largest: float

    @classmethod
    def of(
        cls,
        mean: Array,
        deviations: Array,
        scale: Array | None,
        largest: float,
        samples: float,
        refined: bool,
    ) -> Resolution:
        precision, features = precision_of(mean), len(mean)
        divisors = 1.0 if scale is None else scale
        with np.errstate(over="ignore", under="ignore"):
            sizes = deviations / divisors / largest
            offsets = mean.astype(np.float64) / divisors / largest
            rounding = np.minimum(precision.eps * np.sqrt(offsets**2 + sizes**2), sizes)
        # The widest of many directions of pure noise is wider than a typical one.
        rounding *= 1 + (features / samples) ** 0.5
        if precision.single and not refined:
            return cls(rounding, SINGLE_SOLVER_NOISE, largest)
        if precision.single:  # What is left then goes with the size of each column.
            rounding += SINGLE_SOLVER_NOISE * np.minimum(sizes * features**0.5, 1)
        return cls(rounding, DOUBLE.floor, largest)

    def across(self, components: Array, slack: float = 0) -> float:
        """For a typical direction among those that the components leave out."""
        shares = np.maximum(1 - np.einsum("kj,kj->j", components, components), slack)
        left_out = max(len(shares) - len(components), 1)
        return float(np.sqrt((shares * self.features**2).sum() / left_out)) + self.solver

    def resolves(self, components: Array, spreads: Array) -> Array:
        """Whether each direction's spread, in the units of the data, is more than that."""
        spreads = spreads / self.largest
        resolved: Array = spreads > float(self.features.max()) + self.solver
        if not resolved.all():
            along = np.einsum("kj,kj,j->k", components, components, self.features**2)
            resolved = spreads > np.sqrt(along) + self.solver
        return resolved
