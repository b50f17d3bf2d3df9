"""What the seen entries of each row say about its factors, under probabilistic PCA.

A row is ``W z + mean + noise``, with z standard normal. With W cut to the seen entries, z has the
mean ``inv(W'W + noise) W' x``. The sums W'W of all rows are one product with the mask of the seen
entries. They are never the whole sum less the missing part, which could cancel.
"""

import functools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .. import _tuning
from .._backend import active, require_memory
from .._errors import ParameterError
from .._precision import Array
from ..linalg._products import times

MOST_FACTORS = 256


class Factors(NamedTuple):
    loadings: Array  # W, with the mean as one more column.
    noise: float  # A variance.

    @property
    def size(self) -> int:
        return int(self.loadings.shape[1]) - 1


class Posterior(NamedTuple):
    """For a block of rows."""

    place: slice
    moments: Array  # The lower triangle of the second moments of [z, 1], by rows.
    means: Array  # Of [z, 1]: a view of the last row of that.
    log_determinants: Array  # Of W'W + noise.
    explained: Array  # The squared length of the row, less its misfit and noise * z'z.


@functools.lru_cache(maxsize=8)
def lower_triangle(size: int) -> tuple[Array, Array]:
    return np.tril_indices(size)


def require_few_factors(count: int, features: int, remedy: str) -> None:
    if count > MOST_FACTORS:
        raise ParameterError(
            f"missing values can be handled with at most {MOST_FACTORS} components, "
            f"not {count}; {remedy}"
        )
    what = f"handling missing values in {features} features with {count} components"
    require_memory(16 * features * count**2, what, remedy)


def solve_each(systems: Array, size: int, noise: float, with_moments: bool) -> Array:
    kernels, threads = active(systems.size * (size + 8))
    return kernels.posteriors(systems, size, noise, with_moments, threads)


def posteriors(seen: Array, values: Array, factors: Factors) -> Iterator[Posterior]:
    """``values`` are zero where they were not ``seen``."""
    loadings, size = factors.loadings, factors.size
    first, second = lower_triangle(size + 1)
    products = loadings[:, first] * loadings[:, second]
    step = max(_tuning.POSTERIOR_BLOCK_MOMENTS // len(first), _tuning.LEAST_POSTERIOR_ROWS)
    for start in range(0, len(values), step):
        place = slice(start, start + step)
        systems, images = times(seen[place], products), times(values[place], loadings)
        last = systems[:, -size - 1 :]
        along_mean = images[:, -1].copy()
        images -= last
        last[:] = images
        logs = solve_each(systems, size, factors.noise, True)
        yield Posterior(
            place, systems, last, logs, np.einsum("ik,ik->i", last, images) + along_mean
        )


def misfits(seen: Array, values: Array, factors: Factors, posterior: Posterior) -> Array:
    """What the likeliest factors leave of each seen entry of a block."""
    residuals = times(posterior.means, factors.loadings.T)
    residuals -= values[posterior.place]
    residuals *= seen[posterior.place]
    return residuals
