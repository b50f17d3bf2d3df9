"""All the singular values of data, as the rules that choose a rank see them."""

from typing import NamedTuple, Self

import numpy as np

from .._precision import Array
from ._standardize import Standardized
from ._symmetric import direct_values


class Scree(NamedTuple):
    """Constant columns hold no noise, so they are left out."""

    squares: Array  # Descending, and as many as can be more than zero.
    samples: float  # Less the one that centring takes.
    lengths: Array  # Of the columns, in the same unit.
    exponent: int  # That unit, as a power of two.

    @classmethod
    def of(cls, squares: Array, data: Standardized, center: bool) -> Self:
        scatter = data.scatter
        sizes = data.deviations * (data.divisor / scatter.weight) ** 0.5
        sizes = sizes if center else np.hypot(sizes, scatter.mean)
        sizes = (sizes if data.scale is None else sizes / data.scale)[sizes > 0]
        samples = scatter.effective_samples() - center
        padded = np.zeros(min(max(round(samples), 1), len(sizes)))
        padded[: len(squares)] = np.maximum(squares[: len(padded)], 0)
        if len(sizes):
            sizes /= sizes.max()
            sizes *= np.sqrt(padded.sum() / np.square(sizes).sum())
        return cls(padded, samples, sizes, data.exponent)

    @classmethod
    def from_gram(cls, gram: Array, data: Standardized, center: bool) -> Self:
        return cls.of(direct_values(gram), data, center)

    @property
    def sides(self) -> tuple[float, float]:
        """The shorter and the longer."""
        return min(self.samples, len(self.lengths)), max(self.samples, len(self.lengths))
